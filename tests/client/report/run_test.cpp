#include <nlohmann/json.hpp>

#include "client/report/mock_project.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Trial : public MockProject {
 protected:
  Trial() { offer().trial = {"t1", "", 120}; }

  Finished run_it() { return report({"--run"}); }
  report::TrialOutcome last_outcome() { return reports().back().outcomes.at(0); }
};

class Trust : public Trial {
 protected:
  Trust() { add_script("touch '" + (home / "ran").string() + "'"); }

  void expect_not_run(const std::string& cause) {
    const Finished done = run_it();
    EXPECT_EQ(done.status, 3);
    EXPECT_THAT(done.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists(home / "ran"));
  }

  void strip_signatures() { reply.public_key = program().signature = ""; }
};

TEST(CommandLine, IsSplitAsBoincSplitsIt) {
  EXPECT_THAT(report::split_command_line(" \t"), IsEmpty());
  EXPECT_THAT(report::split_command_line(R"( -a  "b c" 'd "e"' "" it's "open end)"),
              ElementsAre("-a", "b c", "d \"e\"", "", "it's", "open end"));
}

TEST_F(Trial, OutcomeIsShownAndReported) {
  add_script("echo result; echo 'hostfit-trial: flops=4e9 seconds=2' >&2");
  const Finished done = run_it();
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, HasSubstr("  | result\n"));
  EXPECT_THAT(done.out, HasSubstr(", at 2 GFLOPS.\n"));
  EXPECT_TRUE(reports().at(0).runs_trials);
  EXPECT_FALSE(reports().at(0).shows_all_drivers);
  EXPECT_EQ(last_outcome().trial, "t1");
  EXPECT_TRUE(last_outcome().success);
  EXPECT_EQ(last_outcome().stderr_tail, "hostfit-trial: flops=4e9 seconds=2\n");
}

TEST_F(Trial, MissingTemporaryFolderIsNamedAndNotHeldAgainstTheVersion) {
  add_script("true");
  fs::remove(home / "tmp");
  const Finished done = run_it();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("$TMPDIR: cannot use this folder"));
  EXPECT_THAT(done.err, HasSubstr("Set TMPDIR"));
  EXPECT_TRUE(last_outcome().local_fault);
}

TEST_F(Trial, WithJsonTheProgramsOutputGoesToStderr) {
  add_script(R"(printf 'red \033[31m\n'; printf '\377' >&2)");
  const Finished done = report({"--run", "--json"});
  EXPECT_THAT(done.err, HasSubstr("| red \\x1b[31m"));
  EXPECT_EQ(Json::parse(done.out)["selections"][0]["run"]["success"], true);
}

TEST_F(Trial, ArgumentsAreTheTrialsThenTheClasssAndMeetNoShell) {
  add_script(R"(printf '[%s]' "$@")");
  offer().trial->command_line = "--short \"two words\"";
  offer().cmdline = " $HOME * ;true";
  offer().cmdline_forms = {offer().cmdline};
  sign();
  EXPECT_THAT(run_it().out, HasSubstr("[--short][two words][$HOME][*][;true]"));
}

TEST_F(Trial, RunsOnCopiesInAScratchFolderThatIsRemoved) {
  add_script("cat input/table; echo changed > input/table; mkdir out; touch out/file; pwd");
  add_file("table_1.08", "rows\n").open_name = "input/table";
  sign();
  EXPECT_THAT(run_it().out, HasSubstr("| rows\n  | " + (home / "tmp").string()));
  EXPECT_EQ(contents_of(home / "downloads/table_1.08"), "rows\n");
  EXPECT_TRUE(fs::is_empty(home / "tmp"));
}

TEST_F(Trial, OpenNameCanNeitherLeaveTheScratchFolderNorReplaceTheProgram) {
  add_script("true");
  add_file("data", "data");
  for (const std::string& name :
       {std::string("../../escaped"), (home / "escaped").string(), std::string("app")}) {
    offer().files.back().open_name = name;
    sign();
    EXPECT_THAT(run_it().err, HasSubstr("cannot be given the name"));
  }
  EXPECT_FALSE(fs::exists(home / "escaped"));
}

TEST_F(Trial, ProgramSeesTheChosenDriverAloneAndIsToldItsDevice) {
  add_script(
      R"(cat "$OCL_ICD_VENDORS"/*; echo; env | grep -E '^HOSTFIT_(RES|NCP|DEV|OPEN)' | sort)");
  offer().opencl_driver = "pocl";
  offer().device = {"Card", "second.icd", "Platform", 1, "", PciAddress{0, 0x83, 0, 0}};
  launch.environment["HOSTFIT_DEVICE_UUID"] = "inherited";
  const Finished done = run_it();
  EXPECT_THAT(done.out, HasSubstr("| libsecond.so\n"));
  EXPECT_THAT(done.out, Not(HasSubstr("libfirst")));
  EXPECT_THAT(done.out, HasSubstr(R"(  | HOSTFIT_DEVICE_NAME=Card
  | HOSTFIT_DEVICE_PCI=0000:83:00.0
  | HOSTFIT_NCPUS=2
  | HOSTFIT_OPENCL_DEVICE_INDEX=1
  | HOSTFIT_OPENCL_DRIVER=pocl
  | HOSTFIT_OPENCL_PLATFORM=Platform
  | HOSTFIT_RESOURCE=cpu
)"));
}

TEST_F(Trial, FailureIsAFindingAndReportsTheEndOfStderr) {
  add_script("seq 5000 >&2; exit 7");
  const Finished done = run_it();
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out, HasSubstr("exited with status 7"));
  EXPECT_FALSE(last_outcome().success);
  EXPECT_EQ(last_outcome().exit_status, 7);
  EXPECT_THAT(last_outcome().stderr_tail, testing::EndsWith("5000\n"));
}

TEST_F(Trial, CrashIsReportedWithItsSignal) {
  add_script("kill -SEGV $$");
  EXPECT_EQ(run_it().status, 1);
  EXPECT_EQ(last_outcome().exit_status, 128 + SIGSEGV);
}

TEST_F(Trial, ProgramForAnotherSystemFailsWithTheReason) {
  add_file("app.exe", "MZ is not for Linux");
  EXPECT_EQ(run_it().status, 1);
  EXPECT_EQ(last_outcome().exit_status, 126);
  EXPECT_THAT(last_outcome().stderr_tail, HasSubstr("could not start"));
}

TEST_F(Trial, ProgramThatThisMachineForbidsIsNoFaultOfTheVersion) {
  // Nobody may run this interpreter, so the program fails to start as it does under noexec.
  add_file("app", "#!" + home.write("shell", "").string() + "\n");
  const Finished done = run_it();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("Set TMPDIR"));
  EXPECT_TRUE(last_outcome().local_fault);
}

TEST_F(Trial, ProjectHearsOfADownloadThatFails) {
  add_script("true");
  contents.clear();
  EXPECT_EQ(run_it().status, 3);
  EXPECT_TRUE(last_outcome().download_failed);
  EXPECT_FALSE(last_outcome().local_fault);
}

TEST_F(Trial, NewTrialIsAskedForOnlyBeforeTheRun) {
  add_script("false");
  EXPECT_EQ(report({"--run", "--try-again"}).status, 1);
  EXPECT_TRUE(reports().at(0).asks_for_retry);
  EXPECT_FALSE(reports().at(1).asks_for_retry);
  EXPECT_FALSE(last_outcome().local_fault);
}

TEST_F(Trial, IsStoppedAtTheServersTimeLimitOrTheVolunteers) {
  add_script("sleep 1000");
  offer().trial->time_limit_seconds = 0.2;
  EXPECT_EQ(run_it().status, 1);
  EXPECT_TRUE(last_outcome().timed_out);
  offer().trial->time_limit_seconds = 1000;
  EXPECT_EQ(report({"--run", "--time-limit", "0.2"}).status, 1);
  EXPECT_TRUE(last_outcome().timed_out);
}

TEST_F(Trial, ProgramRunsEvenWhenNoOutcomeIsWanted) {
  add_script("echo got \"$@\"");
  offer().trial = {"", "--short", 120};
  sign();
  EXPECT_THAT(run_it().out, HasSubstr("| got --short\n"));
  offer().trial.reset();
  sign();
  EXPECT_THAT(run_it().out, HasSubstr("| got\n"));
  EXPECT_EQ(reports().size(), 2U);
}

TEST_F(Trial, OutcomeThatCouldNotBeSentGoesWithTheNextReportOnly) {
  add_script("true");
  report_answers = {std::nullopt, answer(503)};
  const Finished done = report({"--run", "--retries", "0"});
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.err, HasSubstr("kept for the next report"));
  report();
  EXPECT_EQ(last_outcome().trial, "t1");
  report();
  EXPECT_THAT(reports().back().outcomes, IsEmpty());
}

TEST_F(Trial, VolunteerLearnsWhenTheChoiceHasChanged) {
  add_script("false");
  report::Reply next = reply;
  next.selections[0].plan_class = "sse3";
  report_answers = {std::nullopt, answer(200, report::write_reply(next))};
  EXPECT_THAT(run_it().out, HasSubstr("On the CPU it now offers search 1.08 (sse3)."));
}

TEST_F(Trust, NothingRunsWithoutBeingAsked) {
  EXPECT_EQ(report().status, 0);
  EXPECT_FALSE(fs::exists(home / "ran"));
  EXPECT_EQ(run_it().status, 0);
  EXPECT_TRUE(fs::exists(home / "ran"));
}

TEST_F(Trust, UnsignedFilesAreFetchedButNeverRun) {
  strip_signatures();
  EXPECT_EQ(report().status, 0);
  EXPECT_THAT(downloaded(), ElementsAre("app"));
  expect_not_run("unsigned");
}

TEST_F(Trust, SignedFileCannotBePassedOffUnderAnotherName) {
  program().name = "other";
  expect_not_run("lacks a good signature");
  EXPECT_THAT(downloaded(), IsEmpty());
}

TEST_F(Trust, OneUnsignedFileStopsTheWholeVersion) {
  add_file("library.so", "code").signature = "";
  expect_not_run("\"library.so\" lacks a good signature");
}

TEST_F(Trust, ArgumentsThatNobodySignedAreNotObeyed) {
  offer().trial->command_line = "--output /elsewhere";
  expect_not_run("not those that the project signed");
  offer().trial->command_line = "";
  offer().cmdline = "--output /elsewhere";
  expect_not_run("not those that the project signed");
  offer().cmdline_forms = {offer().cmdline};
  expect_not_run("not those that the project signed");
  offer().signature = "";
  expect_not_run("not the version with its arguments");
}

TEST_F(Trust, SignedFilesCannotBeMixedBetweenVersions) {
  const report::Offer alone = offer();
  const report::OfferedFile library = add_file("library.so", "code");
  offer() = alone;
  offer().files.push_back(library);
  expect_not_run("not those that the project signed");
}

TEST_F(Trust, APlaceholderTakesOnlyANumberOrOneOfTheHostsOwnWords) {
  offer().cmdline_forms = {"-t {ncpus}0 -d {opencl_driver} -u {device_uuid} {x}"};
  sign();
  for (const char* line : {"-t 2 --evil 20 -d pocl -u 0a-1b {x}", "-t -20 -d pocl -u 0a-1b {x}",
                           "-t 20 -d ../pocl -u 0a-1b {x}", "-t 20 -d pocl -u ff {x}",
                           "-t 20 -d pocl -u 0a-1b y", "-t 20 -d pocl -u 0a-1b {x} more", ""}) {
    offer().cmdline = line;
    expect_not_run("not those that the project signed");
  }
  offer().cmdline = "-t 120 -d pocl -u 0a-1b {x}";
  EXPECT_EQ(run_it().status, 0);
}

TEST_F(Trial, NoTextOfTheServersOwnReachesTheEnvironment) {
  add_script("env");
  offer().resource = offer().opencl_driver = "planted";
  offer().device = {.name = "planted", .platform_name = "planted", .uuid = "planted"};
  EXPECT_THAT(run_it().out,
              testing::AllOf(HasSubstr("HOSTFIT_NCPUS="), Not(HasSubstr("=planted"))));
}

TEST_F(Trust, ChangedKeyIsRefusedUntilTheVolunteerAcceptsIt) {
  report();
  key = SigningKey::generate();
  sign();
  expect_not_run("--trust-key " + key.public_key());
  expect_not_run("has changed");
  EXPECT_EQ(report({"--trust-key", key.public_key()}).status, 0);
  EXPECT_EQ(run_it().status, 0);
}

TEST_F(Trust, DroppingTheKeyDoesNotUnpinIt) {
  report();
  strip_signatures();
  expect_not_run("now its files are unsigned");
  key = SigningKey::generate();
  sign();
  expect_not_run("has changed");
}

TEST_F(Trust, KeyCanBePinnedBeforeTheFirstContact) {
  EXPECT_EQ(report({"--trust-key", SigningKey::generate().public_key()}).status, 3);
  EXPECT_THAT(downloaded(), IsEmpty());
}

TEST_F(Trust, ServerCannotNameADriverThatTheHostDidNotReport) {
  offer().device = {.icd = home.write("planted.icd", "libplanted.so")};
  expect_not_run("did not report");
}

}  // namespace
}  // namespace hostfit::test
