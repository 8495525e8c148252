#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "doctor/finding.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "support/json.hpp"

namespace hostfit::client {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The real program, loader and PoCL, with a vendors folder of its own.
class DoctorCommand : public testing::Test {
 protected:
  DoctorCommand() {
    home.write("vendors/pocl.icd", test::contents_of("/etc/OpenCL/vendors/pocl.icd"));
  }

  [[nodiscard]] test::Finished hostfit(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), test::program_path("hostfit"));
    return test::run(arguments, {.environment = {{"OCL_ICD_VENDORS", home / "vendors"},
                                                 {"XDG_CACHE_HOME", home / "cache"}}});
  }

  static Json finding_in(const test::Finished& run, std::string_view code) {
    const Json root = parse_json(run.out, "output");
    for (const Json& finding : root.at("findings")) {
      if (finding.at("code") == code) return finding;
    }
    ADD_FAILURE() << "no " << code << " in " << run.out;
    return {};
  }

  test::TempDir home;
};

TEST_F(DoctorCommand, WorkingDriverIsProvenAndTheStatusFollowsTheProblems) {
  const test::Finished run = hostfit({"doctor"});
  EXPECT_THAT(run.out, testing::ContainsRegex("works: .*Portable Computing Language"));
  // This machine may have a GPU, whose driver the folder leaves out.
  const bool has_problem = run.out.find("\nerror: ") != std::string::npos;
  EXPECT_EQ(run.status, has_problem ? 1 : 0) << run.out << run.err;
  EXPECT_EQ(run.out.ends_with("No problems found.\n"), !has_problem);
}

TEST_F(DoctorCommand, FileThatPointsNowhereIsAProblemLiveAndFromACapture) {
  home.write("vendors/gone.icd", "/nowhere/libgone.so\n");
  const test::Finished live = hostfit({"doctor", "--json", "--no-verify", "--timeout", "100"});
  EXPECT_EQ(live.status, 1);
  const Json finding = finding_in(live, "icd_points_nowhere");
  EXPECT_EQ(finding.at("severity"), "error");
  EXPECT_THAT(finding.at("message").get<std::string>(), HasSubstr("/nowhere/libgone.so"));
  EXPECT_THAT(finding.at("remedy").get<std::string>(), HasSubstr("gone.icd"));

  ASSERT_EQ(hostfit({"capture", "--no-verify", home / "machine.json"}).status, 0);
  std::filesystem::remove_all(home / "vendors");
  const test::Finished replay = hostfit({"doctor", "--json", "--from", home / "machine.json"});
  EXPECT_EQ(replay.status, 1);
  EXPECT_EQ(finding_in(replay, "icd_points_nowhere").at("severity"), "error");
}

TEST_F(DoctorCommand, FileNamesReachNeitherTheTerminalNorTheShell) {
  home.write("vendors/it's $(odd)\x1b[2J.icd", "libgone.so\n");
  const test::Finished run = hostfit({"doctor", "--no-verify"});
  EXPECT_THAT(run.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(run.out, HasSubstr("sudo mv '" + (home / "vendors/it").string() + "'\\''s $(odd)"));
}

TEST_F(DoctorCommand, VariableThatNamesOneDriverIsNotTakenForAFolder) {
  home.write("lib/libamdocl-orca64.so", "");
  const test::Finished run =
      test::run({test::program_path("hostfit"), "doctor", "--json", "--no-verify"},
                {.environment = {{"OCL_ICD_VENDORS", home / "vendors/pocl.icd"},
                                 {"LD_LIBRARY_PATH", home / "lib"}}});
  EXPECT_THAT(run.out, HasSubstr("OCL_ICD_VENDORS names one driver"));
  EXPECT_THAT(run.out, Not(HasSubstr("mkdir")));
}

TEST_F(DoctorCommand, FileInTheLoadersPlaceIsNoDriversFaultAndNoPackageIsAdvised) {
  const std::string no_loader = test::contents_of(HOSTFIT_FAKE_DRIVER);
  const std::string cut_short = no_loader.substr(0, 4096);
  for (const std::string& bytes : {std::string(), no_loader, cut_short}) {
    home.write("lib/libOpenCL.so.1", bytes);
    const test::Finished run =
        test::run({test::program_path("hostfit"), "doctor", "--json", "--no-verify"},
                  {.environment = {{"OCL_ICD_VENDORS", home / "vendors"},
                                   {"LD_LIBRARY_PATH", home / "lib"}}});
    EXPECT_THAT(finding_in(run, "no_loader").at("remedy").get<std::string>(),
                testing::AllOf(HasSubstr("LD_LIBRARY_PATH"), Not(HasSubstr("apt install"))));
    EXPECT_THAT(run.out,
                Not(testing::AnyOf(HasSubstr("driver_failed"), HasSubstr("driver_crashed"))));
  }
}

TEST_F(DoctorCommand, CaptureThatCannotBeReadIsBadInput) {
  const test::Finished run = hostfit({"doctor", "--from", home.write("bad.json", "{\n]")});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("bad.json:2"));
}

TEST_F(DoctorCommand, DriverThatBoincsOwnClientDidNotFindIsNamedUntilItDoes) {
  const std::filesystem::path data =
      home.write("boinc/cc_config.xml",
                 "<cc_config><options><dont_contact_ref_site/></options></cc_config>")
          .parent_path();
  const auto after_boinc_looked_in = [&](const std::filesystem::path& vendors) {
    // With --detect_gpus the client writes coproc_info.xml, and does nothing else.
    const test::Finished looked = test::run(
        {"/usr/bin/boinc", "--no_info_fetch", "--detect_gpus", "--dir", data},
        {.environment = {{"OCL_ICD_VENDORS", vendors}, {"XDG_CACHE_HOME", home / "cache"}}});
    EXPECT_EQ(looked.status, 0) << looked.err;
    return hostfit({"doctor", "--no-verify", "--boinc-dir", data}).out;
  };
  EXPECT_THAT(after_boinc_looked_in(data), testing::AllOf(HasSubstr("error: boinc_misses_device"),
                                                          HasSubstr("clGetPlatformIDs")));
  EXPECT_THAT(
      after_boinc_looked_in(home / "vendors"),
      testing::AllOf(HasSubstr("found: OpenCL on the CPU"), Not(HasSubstr("the CPU through"))));
}

TEST_F(DoctorCommand, FolderThatIsNotBoincsIsBadInput) {
  for (const char* folder : {"vendors", "nowhere", "vendors/pocl.icd"}) {
    const test::Finished run = hostfit({"doctor", "--boinc-dir", home / folder});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(folder));
  }
}

TEST(DoctorManual, ListsEveryCode) {
  const std::string manual = test::contents_of(test::source_path("docs/volunteers.md"));
  for (const FindingKind& kind : finding_kinds) {
    EXPECT_THAT(manual, HasSubstr("| `" + std::string(kind.name) + "` |"));
  }
}

}  // namespace
}  // namespace hostfit::client
