#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::filesystem::path hosts = source_path("tests/data/golden/hosts");
const std::string three_vendors = hosts / "linux-three-vendors.xml";

Finished server(std::vector<std::string> arguments, const Launch& launch = {}) {
  arguments.insert(arguments.begin(), program_path("hostfit-server"));
  return run(std::move(arguments), launch);
}

TEST(Check, PrintsOneObjectForEachHostAndClass) {
  const Finished done = server({"check", "--json", "--class", "opencl_cpu", "--class", "mtt", "-"},
                               {.input = contents_of(three_vendors)});
  ASSERT_EQ(done.status, 0) << done.err;
  const auto lines = split(trim(done.out), '\n');
  ASSERT_EQ(lines.size(), 2U);
  const Json match = Json::parse(lines[0]);
  EXPECT_EQ(match.at("match"), true);
  EXPECT_EQ(match.at("opencl_driver"), "intel");
  for (const char* key : {"host", "class", "resource", "avg_ncpus", "gpu_usage", "gpu_ram",
                          "mem_usage", "projected_flops", "peak_flops", "cmdline", "devices"}) {
    EXPECT_TRUE(match.contains(key)) << key;
  }
  EXPECT_THAT(Json::parse(lines[1]).at("reasons").dump(), HasSubstr("there is no plan class"));
}

TEST(Check, TakesACaptureAsTheClientWouldReplayIt) {
  for (const auto& capture : files_in(source_path("tests/data/captures"), ".json")) {
    const Finished replayed =
        run({program_path("hostfit"), "detect", "--from", capture, "--format", "json"});
    const Finished expected = server({"check", "--json", "-"}, {.input = replayed.out});
    ASSERT_THAT(expected.out, HasSubstr("H200")) << expected.err;
    const std::string pasted = "```json\n" + contents_of(capture) + "```\n";
    EXPECT_EQ(server({"check", "--json", "-"}, {.input = pasted}).out, expected.out);
  }
}

TEST(Check, RefusesACaptureWithTooManyDevices) {
  Json driver;
  driver["listing"]["platforms"] = std::vector(250, Json::object());
  const Json capture{{"hostfit_capture", 1}, {"drivers", std::vector(5, driver)}};
  const Finished done = server({"check", "-"}, {.input = capture.dump()});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("more devices than a host may have"));
}

TEST(Check, ReportsABadHostAndAnswersTheRest) {
  const Finished done = server({"check", "--class", "mt", "missing.xml", three_vendors});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("missing.xml"));
  EXPECT_THAT(done.out, HasSubstr("--nthreads"));
}

TEST(Check, TakesFromFlagsWhatNoRequestCarries) {
  const TempDir folder;
  const Finished done = server(
      {"check",
       "--json",
       "--classes",
       source_path("tests/data/golden/specs/account-and-job.xml"),
       "--class",
       "user",
       "--class",
       "min_wu",
       "--class",
       "min_batch",
       "--class",
       "prefs",
       "--user-id",
       "42",
       "--job-id",
       "1",
       "--batch",
       "1",
       "--project-prefs",
       folder.write("p.xml", "<project_preferences><use_big>1</use_big></project_preferences>"),
       three_vendors});
  ASSERT_EQ(done.status, 0) << done.err;
  for (const auto line : split(trim(done.out), '\n'))
    EXPECT_EQ(Json::parse(line).at("match"), true) << line;
}

TEST(Lint, FindsAVersionThatNamesNoClass) {
  const TempDir project;
  project.write("apps/a/1.00/windows_x86_64__mt/a_mt.exe", "x");
  EXPECT_EQ(server({"lint", project.path()}).status, 0);
  project.write("apps/a/1.00/windows_x86_64__big/a_big.exe", "x");
  const Finished done = server({"lint", project.path()});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out,
              AllOf(HasSubstr("windows_x86_64__big:1: error"), HasSubstr("no plan class \"big\"")));
  // BOINC projects keep the folders of versions whose classes are long gone.
  project.write("apps/a/1.00/windows_x86_64__big/version.xml", "<version><deprecated/></version>");
  EXPECT_EQ(server({"lint", project.path()}).status, 0);
}

TEST(Lint, PrintsFindingsAsJsonAndTellsThemFromAMissingFile) {
  const Finished done =
      server({"lint", "--json", source_path("tests/data/golden/specs/bad-regex.xml")});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out, HasSubstr(R"("severity":"error","code":"bad-regex","class":"broken")"));
  EXPECT_EQ(server({"lint", "missing.xml"}).status, 2);
}

/// Each `xml` block of the guide is saved as classes.xml, and each `console` block is run on it.
TEST(Guide, EveryExampleGivesWhatItShows) {
  const TempDir folder;
  for (const auto& host : files_in(hosts))
    std::filesystem::create_symlink(host, folder / host.filename().string());
  const std::string guide = contents_of(source_path("docs/plan-classes.md"));
  int commands = 0;
  for (std::size_t at = guide.find("```"); at != std::string::npos; at = guide.find("```", at)) {
    const std::size_t end = guide.find("```", at + 3);
    std::string_view block = std::string_view(guide).substr(at + 3, end - at - 3);
    at = end + 3;
    if (block.starts_with("xml\n")) folder.write("classes.xml", block.substr(4));
    constexpr std::string_view prompt = "console\n$ hostfit-server ";
    if (!block.starts_with(prompt)) continue;
    block.remove_prefix(prompt.size());
    const std::string_view command = block.substr(0, block.find('\n'));
    const auto words = split_words(command);
    EXPECT_EQ(server({words.begin(), words.end()}, {.folder = folder.path()}).out,
              block.substr(command.size() + 1))
        << command;
    ++commands;
  }
  EXPECT_GE(commands, 5);
}

}  // namespace
}  // namespace hostfit::test
