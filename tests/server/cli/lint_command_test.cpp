#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Finished run_lint(const TempDir& project, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {program_path("hostfit-server"), "lint", project.path()});
  return run(std::move(flags));
}

void write_class(const TempDir& project, const std::string& name, const std::string& tags) {
  project.write("plan_class_spec.xml", "<plan_classes><plan_class><name>" + name + "</name>" +
                                           tags + "</plan_class></plan_classes>");
}

TEST(LintCommand, StrictFailsOnAWarning) {
  const TempDir project;
  write_class(project, "c", "<os_regex>Linux</os_regex>");
  EXPECT_EQ(run_lint(project).status, 0);
  EXPECT_EQ(run_lint(project, {"--strict"}).status, 1);
  write_class(project, "c", "");
  EXPECT_EQ(run_lint(project, {"--strict", "--boinc-exact"}).status, 0);
}

TEST(LintCommand, FindsMisspeltPlatformsInFoldersAndInProjectXml) {
  for (const auto& [folder, expected] : std::vector<std::pair<std::string, std::string>>{
           {"x86_64-pc-linux_gnu", "did you mean x86_64-pc-linux-gnu?"},
           {"Windows_x86_64__mt", "did you mean windows_x86_64?"},
           {"windows_x86_64_mt", "windows_x86_64__mt"},
           {"x86_64-unknown-linux-gnu", "did you mean x86_64-pc-linux-gnu?"},
           {"aarch64-apple-darwin", "did you mean arm64-apple-darwin?"}}) {
    const TempDir project;
    project.write("apps/a/1.00/" + folder + "/a", "x");
    const Finished done = run_lint(project, {"--strict"});
    EXPECT_EQ(done.status, 1) << folder;
    EXPECT_THAT(done.out, HasSubstr(expected));
  }
  const TempDir project;
  project.write("project.xml", "<boinc>\n<platform><name>windows_x86-64</name></platform></boinc>");
  EXPECT_THAT(run_lint(project).out, HasSubstr("project.xml:2: error"));
}

TEST(LintCommand, AWithheldVersionIsAnError) {
  const TempDir project;
  project.write("apps/a/1.00/windows_x86_64/a.exe", "x");
  project.write("apps/a/1.00/windows_x86_64/README", "x");
  const Finished done = run_lint(project);
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out, AllOf(HasSubstr("windows_x86_64"), HasSubstr("error")));
}

TEST(LintCommand, AFolderThatBoincRunsFromIsLintedForBoincToo) {
  const TempDir project;
  project.write("apps/a/1.00/windows_x86_64__opencl_nvidia/a.exe", "x");
  write_class(project, "opencl_nvidia", "<extends>opencl_nvidia</extends>");
  EXPECT_EQ(run_lint(project).status, 0);
  EXPECT_THAT(run_lint(project, {"--boinc-exact"}).out, HasSubstr("as a CPU app"));
  project.write("cgi-bin/cgi", "x");
  EXPECT_EQ(run_lint(project).status, 1);
}

TEST(LintCommand, FindsStockClassesThatBoincWouldNotUse) {
  const TempDir project;
  project.write("apps/a/1.00/windows_x86_64__mt/a.exe", "x");
  EXPECT_EQ(run_lint(project, {"--boinc-exact"}).status, 0);
  project.write("apps/a/1.00/windows_x86_64__opencl_amd/b.exe", "x");
  EXPECT_THAT(run_lint(project, {"--boinc-exact"}).out, HasSubstr("no stock class of this name"));
  write_class(project, "c", "");
  EXPECT_THAT(run_lint(project, {"--boinc-exact"}).out,
              HasSubstr("__mt:1: error: BOINC's scheduler has no stock classes once"));
}

}  // namespace
}  // namespace hostfit::test
