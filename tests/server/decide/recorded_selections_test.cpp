#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "server/catalog/project_folder.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;

const std::filesystem::path golden = source_path("tests/data/golden");

Project recorded_project(const std::string& name, Dialect dialect) {
  const ProjectFolder folder;
  const std::filesystem::path recorded = golden / "projects" / name;
  const std::string table = contents_of(recorded / "versions.tsv");
  for (const std::string_view row :
       split(std::string_view(table).substr(table.find('\n') + 1), '\n')) {
    const std::vector<std::string_view> cells = split(row, '\t');
    if (cells.size() < 4) continue;
    folder.add(fmt::format("{}/{}/{}{}{}", cells[0], cells[1], cells[2],
                           cells[3].empty() ? "" : "__", cells[3]));
  }
  if (exists(recorded / "plan_class_spec.xml")) {
    folder.write("plan_class_spec.xml", contents_of(recorded / "plan_class_spec.xml"));
  }
  return folder.load(dialect);
}

/// The first recorded key on which our answer differs, or nothing.
std::string first_difference(const Json& recorded, const Json& ours, Dialect dialect) {
  for (const auto& [key, value] : recorded.items()) {
    if (key == "project" || key == "host" || key == "defect") continue;
    if (key == "projected_flops" && dialect == Dialect::corrected) continue;
    const Json found = ours.value(key, Json());
    const bool close =
        value.is_number() && found.is_number() &&
        std::abs(value.get<double>() - found.get<double>()) <= 1e-9 * std::abs(value.get<double>());
    if (!close && found != value) return key;
  }
  return {};
}

/// Calls `check` with each recorded line whose host is ours, or other people's, and our answer.
void replay(Dialect dialect, bool real_hosts,
            const std::function<void(const Json&, const Json&)>& check) {
  std::map<std::string, Project> projects;
  std::map<std::string, Host> hosts;
  const std::string lines = contents_of(golden / "selections.jsonl");
  int replayed = 0;
  for (const std::string_view text : split(trim(lines), '\n')) {
    const Json line = Json::parse(text);
    const std::string name = line["project"];
    const std::string file = line["host"];
    if (contains(file, "real-") != real_hosts) continue;
    if (!projects.contains(name)) projects[name] = recorded_project(name, dialect);
    if (!hosts.contains(file))
      hosts[file] = read_host_file((real_hosts ? shared_path("golden") : golden) / file);
    const Project& project = projects[name];
    const Question question(project, hosts[file]);
    const Answer answer = decide(question, apps_named(project, line["app"].get<std::string>()));
    const auto ruling =
        std::ranges::find(answer.rulings, line["resource"].get<std::string>(), &Ruling::resource);
    ASSERT_NE(ruling, answer.rulings.end()) << text;
    check(line, ruling_to_json(*ruling, grounds_of(question, *ruling)));
    ++replayed;
  }
  EXPECT_GT(replayed, real_hosts ? 10 : 500);
}

void expect_exact(const Json& recorded, const Json& ours) {
  EXPECT_EQ(first_difference(recorded, ours, Dialect::boinc_exact), "") << recorded << '\n' << ours;
}

TEST(RecordedSelections, AllAgreeInBoincsDialect) {
  replay(Dialect::boinc_exact, false, expect_exact);
}

TEST(RecordedSelections, RealHostsAgreeInBoincsDialect) {
  SKIP_WITHOUT_SHARED("golden/hosts");
  replay(Dialect::boinc_exact, true, expect_exact);
}

TEST(RecordedSelections, CorrectedOnesDifferExactlyWhereBoincIsWrong) {
  // Two corrections cancel out here. One card's memory now counts, but its OpenCL version is
  // unknown; one coprocessor now passes, but no longer competes for the CPU; and one card's unknown
  // driver would now fail a minimum, but OpenCL tells it.
  const std::vector<std::pair<std::string, std::string>> cancelled = {
      {"hosts/linux-absurd-gpu-figures.xml", "D5"},
      {"hosts/android13-mali.xml", "D7"},
      {"hosts/linux-gt430-little-free-ram.xml", "D13"}};
  replay(Dialect::corrected, false, [&](const Json& recorded, const Json& ours) {
    const std::pair<std::string, std::string> line(recorded["host"], recorded.value("defect", ""));
    if (std::ranges::count(cancelled, line) != 0) return;
    // BOINC does not know that a 64-bit ARM core's asimd is NEON.
    if (line.first == "hosts/android13-mali.xml" &&
        recorded.value("plan_class", "") == "android_pie") {
      EXPECT_EQ(ours.at("plan_class"), "neon");
      return;
    }
    EXPECT_EQ(!first_difference(recorded, ours, Dialect::corrected).empty(),
              recorded.contains("defect"))
        << recorded << '\n'
        << ours;
  });
}

}  // namespace
}  // namespace hostfit::test
