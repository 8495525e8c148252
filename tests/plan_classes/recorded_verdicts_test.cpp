#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "plan_classes/judging.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

// verdicts.jsonl holds BOINC's answers. corrected_verdicts.jsonl holds hostfit's own for each line
// that a correction touches, in the same form, with the correction's name. To draft that file
// anew, run with HOSTFIT_UPDATE_VERDICTS=1; then check each changed line, and name its correction.
namespace hostfit::test {
namespace {

const std::filesystem::path corrected_file =
    source_path("tests/plan_classes/corrected_verdicts.jsonl");

std::vector<Json> lines_of(const std::filesystem::path& file, std::optional<bool> real_files = {}) {
  const std::string text = contents_of(file);
  std::vector<Json> lines;
  for (const std::string_view row : split(trim(text), '\n')) {
    const bool is_real = contains(row, "/real-");
    if (!row.empty() && is_real == real_files.value_or(is_real)) lines.push_back(Json::parse(row));
  }
  return lines;
}

/// Of our own files, of other people's, or of both.
std::vector<Json> recorded_lines(std::optional<bool> real_files) {
  std::vector<Json> lines = lines_of(source_path("tests/data/golden/verdicts.jsonl"), real_files);
  EXPECT_GT(lines.size(), 500U);
  return lines;
}

std::string question_of(const Json& line) {
  return line["spec"].dump() + line["class"].dump() + line["host"].dump();
}

std::map<std::string, Json> corrected_lines(std::optional<bool> real_files) {
  std::map<std::string, Json> lines;
  for (const Json& line : lines_of(corrected_file, real_files))
    lines.emplace(question_of(line), line);
  return lines;
}

/// Answers the questions of recorded lines, in their form.
class Replay {
 public:
  explicit Replay(Dialect dialect) : dialect_(dialect), sets_{{"", ClassSet::stock(dialect)}} {}

  Json answer(const Json& line) {
    const std::string spec = line["spec"].is_null() ? "" : line["spec"].get<std::string>();
    const auto host = line["host"].get<std::string>();
    if (!sets_.contains(spec))
      sets_[spec] = ClassSet::read(contents_of(path_of(spec)), spec, dialect_);
    if (!hosts_.contains(host)) hosts_[host] = read_host_file(path_of(host));

    const auto plan_class = sets_[spec].find(line["class"].get<std::string>());
    const HostFacts facts(hosts_[host], dialect_);
    const Verdict verdict = evaluate(*plan_class, facts, {});
    const bool passes = verdict.outcome == Outcome::pass;
    EXPECT_EQ(assess(*plan_class, facts, {}).outcome(), verdict.outcome) << line;
    EXPECT_NE(verdict.outcome, Outcome::unknown) << line;
    EXPECT_EQ(reasons(*plan_class, facts, {}).empty(), passes) << line;

    Json answer{
        {"spec", line["spec"]}, {"class", line["class"]}, {"host", host}, {"match", passes}};
    if (!passes) return answer;
    const Usage& usage = verdict.usage;
    answer.update({{"resource", usage.resource},
                   {"avg_ncpus", usage.avg_ncpus},
                   {"gpu_usage", usage.gpu_usage},
                   {"gpu_ram", usage.gpu_ram.value},
                   {"mem_usage", usage.mem_usage.value},
                   {"projected_flops", usage.projected_flops.value},
                   {"peak_flops", usage.peak_flops.value},
                   {"cmdline", command_line(*plan_class, verdict)}});
    return answer;
  }

 private:
  static std::filesystem::path path_of(const std::string& file) {
    return contains(file, "real-") ? shared_path("golden/" + file)
                                   : source_path("tests/data/golden/" + file);
  }

  Dialect dialect_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, ClassSet> sets_;
};

bool agrees(const Json& answer, const Json& expected) {
  for (const auto& [key, value] : answer.items()) {
    if (!expected.contains(key)) return false;
    const bool same = value.is_number()
                          ? std::abs(expected[key].get<double>() - value.get<double>()) <=
                                1e-9 * std::abs(value.get<double>())
                          : expected[key] == value;
    if (!same) return false;
  }
  return true;
}

void expect_boincs_answers(bool real_files) {
  Replay replay(Dialect::boinc_exact);
  for (const Json& line : recorded_lines(real_files)) {
    const Json answer = replay.answer(line);
    EXPECT_TRUE(agrees(answer, line)) << answer << "\nrecorded: " << line;
  }
}

void expect_corrected_answers(bool real_files) {
  Replay replay(Dialect::corrected);
  const std::map<std::string, Json> corrected = corrected_lines(real_files);
  std::set<std::string> used;
  for (const Json& line : recorded_lines(real_files)) {
    const auto pinned = corrected.find(question_of(line));
    const bool is_pinned = pinned != corrected.end();
    const Json& expected = is_pinned ? pinned->second : line;
    const Json answer = replay.answer(line);
    EXPECT_TRUE(agrees(answer, expected)) << answer << "\nexpected: " << expected;
    EXPECT_TRUE(is_pinned || !line.contains("defect")) << "no right answer is pinned for " << line;
    if (!is_pinned) continue;
    used.insert(pinned->first);
    EXPECT_NE(expected["correction"], "") << "name the correction of " << expected;
  }
  EXPECT_EQ(used.size(), corrected.size());
}

void draft_corrected_file() {
  Replay replay(Dialect::corrected);
  const std::map<std::string, Json> before = corrected_lines({});
  std::string text;
  for (const Json& line : recorded_lines({})) {
    Json answer = replay.answer(line);
    if (agrees(answer, line) && !line.contains("defect")) continue;
    const auto old = before.find(question_of(line));
    const bool is_unchanged = old != before.end() && agrees(answer, old->second);
    answer["correction"] = old == before.end() ? line.value("defect", "") : "";
    text += (is_unchanged ? old->second : answer).dump() + '\n';
  }
  write_file(corrected_file, text);
}

TEST(RecordedVerdicts, BoincExactGivesEveryOne) { expect_boincs_answers(false); }

TEST(RecordedVerdicts, BoincExactGivesEveryOneOnRealFiles) {
  SKIP_WITHOUT_SHARED("golden");
  expect_boincs_answers(true);
}

TEST(RecordedVerdicts, EachIsKeptOrCorrectedToItsPinnedAnswer) {
  if (std::getenv("HOSTFIT_UPDATE_VERDICTS") != nullptr) draft_corrected_file();
  expect_corrected_answers(false);
}

TEST(RecordedVerdicts, TheSameHoldsOnRealFiles) {
  SKIP_WITHOUT_SHARED("golden");
  expect_corrected_answers(true);
}

}  // namespace
}  // namespace hostfit::test
