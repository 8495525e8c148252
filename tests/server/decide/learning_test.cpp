#include "decide/history.hpp"

#include <fmt/format.h>

#include "server/store/store_fixture.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using std::chrono::days;
using testing::AllOf;

constexpr std::string_view gpu_class = "opencl_nvidia";
const TrialOutcome failure{TrialState::failed, 1};
const TrialOutcome success{TrialState::succeeded};
const TrialOutcome aborted{TrialState::inconclusive, 203};
const TrialOutcome not_downloaded{TrialState::inconclusive, status_not_downloaded};
const TrialOutcome not_started{TrialState::inconclusive, status_not_started};

Host gpu_host(const std::string& model, const std::string& driver) {
  Host host = host_with("Ryzen 5", model);
  host.cpu.count = 4;
  host.gpus.front().peak_flops = Flops{1e13};
  host.gpus.front().opencl.push_back({.name = model,
                                      .vendor = "NVIDIA Corporation",
                                      .global_memory = 8 * gibibyte,
                                      .device_version = "OpenCL 3.0 CUDA",
                                      .driver_version = driver});
  return host;
}

Verdict verdict_for(const Host& host) {
  return {.outcome = Outcome::pass,
          .usage = {.resource = "nvidia", .projected_flops = Flops{1e12}},
          .gpu = &host.gpus.front(),
          .opencl = &host.gpus.front().opencl.front()};
}

AppVersion version_numbered(std::uint32_t number) {
  return {.app = "nbody",
          .number = number,
          .platform = "x86_64-pc-linux-gnu",
          .plan_class = std::string(gpu_class),
          .trial = Trial{}};
}

TEST(Outcomes, OnlyWhatTheProgramDidCountsAgainstIt) {
  const auto state = [](int client_state, int exit_status) {
    return outcome_of({.state = client_state, .exit_status = exit_status}).state;
  };
  EXPECT_EQ(state(5, 0), TrialState::succeeded);
  for (const auto& [client_state, status] :
       {std::pair{3, 3}, {3, 11}, {3, -226}, {3, 202}, {6, 197}}) {
    EXPECT_EQ(state(client_state, status), TrialState::failed) << status;
  }
  for (const auto& [client_state, status] :
       {std::pair{1, -186}, {3, -186}, {6, 194}, {6, 200}, {6, 201}, {6, 202}, {6, 203}, {0, 0}}) {
    EXPECT_EQ(state(client_state, status), TrialState::inconclusive) << status;
  }
}

TEST(Outcomes, OfALongOutputTheEndIsKeptWithoutItsPaths) {
  const std::string filler(9 * max_detail_bytes, 'x');
  const auto detail = [](const std::string& output) {
    return outcome_of({.state = 3, .exit_status = 1, .stderr_out = output}).detail;
  };
  EXPECT_EQ(detail(filler + "\n" + filler + "\nno /home/ann/in.txt"),
            filler.substr(0, max_detail_bytes - 14) + "\nno .../in.txt");
  EXPECT_EQ(detail("no /home/" + filler + "/ann/in.txt"), "no .../in.txt");
}

TEST(Outcomes, AProgramThatTheHostKeptFromStartingIsNotAtFault) {
  const auto status = [](int exit_status, const std::string& output) {
    return outcome_of({.state = 3, .exit_status = exit_status, .stderr_out = output}).exit_status;
  };
  const auto exec_failure = [](int code, std::string_view words) {
    return fmt::format("Process creation (../../app) failed: Error -1, errno={}\nexecv: {}\n", code,
                       words);
  };
  EXPECT_EQ(status(13, exec_failure(13, "Permission denied")), status_not_started);
  EXPECT_EQ(status(26, exec_failure(26, "Text file busy")), status_not_started);
  EXPECT_EQ(status(126, "setsid: failed to execute ./app: Permission denied"), status_not_started);
  EXPECT_EQ(status(13, "the program's own status"), 13);
  EXPECT_EQ(status(8, exec_failure(8, "Exec format error")), 8);
  EXPECT_EQ(status(2, exec_failure(2, "No such file or directory")), 2);

  const auto state = [](const std::string& output) {
    return outcome_of({.state = 3, .exit_status = -185, .stderr_out = output}).state;
  };
  EXPECT_EQ(state("couldn't start app: Can't write init file: fwrite() failed"),
            TrialState::inconclusive);
  EXPECT_EQ(state("CreateProcess() failed - Access is denied. (0x5)"), TrialState::inconclusive);
  EXPECT_EQ(state("CreateProcess() failed - not a valid Win32 application. (0xc1)"),
            TrialState::failed);

  EXPECT_EQ(outcome_of_run({.exit_status = 126, .local_fault = true}), not_started);
  EXPECT_EQ(outcome_of_run({.exit_status = 126, .download_failed = true}), not_downloaded);
}

TEST(Outcomes, ASuccessKeepsItsSpeedAndAFailureTheEndOfItsWords) {
  const std::string wrapped =
      "<core_client_version>7.20.5</core_client_version>\n<![CDATA[\n<message>\ngot signal "
      "11</message>\n<stderr_txt>\nhostfit-trial: flops=6e9 seconds=2\n\n</stderr_txt>\n]]>\n";

  EXPECT_EQ(outcome_of({.state = 5, .stderr_out = wrapped}),
            (TrialOutcome{TrialState::succeeded, 0, Flops{3e9}}));
  EXPECT_EQ(outcome_of({.state = 3, .exit_status = 11, .stderr_out = wrapped}),
            (TrialOutcome{TrialState::failed, 11, std::nullopt,
                          "got signal 11\nhostfit-trial: flops=6e9 seconds=2"}));
  EXPECT_THAT(
      outcome_of_run({.exit_status = 1, .stderr_tail = std::string(5000, 'x') + "end"}).detail,
      AllOf(testing::SizeIs(max_detail_bytes), testing::EndsWith("end")));
}

class Learning : public testing::Test {
 protected:
  [[nodiscard]] Standing standing(UnixTime now = noon) const {
    return TrialHistory(host, trials, now).standing(build_of(version), verdict);
  }
  void run_trials(int count, const TrialOutcome& outcome, UnixTime time = noon) {
    trials.insert(trials.end(), count,
                  {.version = key_of(build_of(version)),
                   .setup = setup_of(host, verdict),
                   .issued = time,
                   .outcome = outcome,
                   .content_id = version.content_id});
  }
  void run_jobs(int count, const TrialOutcome& outcome, UnixTime time = noon) {
    run_trials(count, outcome, time);
    for (TrialRecord& job : std::span(trials).last(count)) job.is_real_job = true;
  }

  Host host = gpu_host("RTX 3060", "535.54.03");
  Verdict verdict = verdict_for(host);
  AppVersion version = version_numbered(108);
  std::vector<TrialRecord> trials;
};

TEST_F(Learning, ASuccessEndsARunOfFailuresOfThatVersionOnly) {
  run_trials(1, {});
  EXPECT_EQ(trials[0].setup, (DeviceSetup{"nvidia", "RTX 3060", "nvidia", "535.54.03"}));
  EXPECT_EQ(standing().pending, trials.data());

  trials[0].outcome = failure;
  run_trials(1, success);
  EXPECT_EQ(standing().success, &trials[1]);
  EXPECT_EQ(standing().failures_in_a_row, 0);

  version.number = 109;
  EXPECT_EQ(standing().success, nullptr);
}

TEST_F(Learning, AVersionThatKeepsFailingGivesWayUntilTheDriverChanges) {
  run_trials(failures_to_give_way - 1, failure);
  EXPECT_EQ(standing().setback(), std::nullopt);
  run_trials(1, failure);
  EXPECT_EQ(standing().setback(), Setback::keeps_failing);

  std::string& driver = host.gpus[0].opencl[0].driver_version;
  driver = "550.67";
  EXPECT_EQ(standing().setback(), std::nullopt);
  driver = "535.54.03";
  EXPECT_EQ(standing().setback(), Setback::keeps_failing);
}

TEST_F(Learning, FailuresCountOnlyAgainstTheFilesThatFailed) {
  version.content_id = "half";
  run_trials(failures_to_give_way, failure);
  EXPECT_EQ(standing().setback(), Setback::keeps_failing);
  version.content_id = "whole";
  EXPECT_EQ(standing().setback(), std::nullopt);

  // A trial that does not say what it ran counts for any content.
  for (TrialRecord& trial : trials) trial.content_id.clear();
  EXPECT_EQ(standing().setback(), Setback::keeps_failing);
}

TEST_F(Learning, ACudaVersionFollowsTheDriverOfACardWithoutOpencl) {
  host.gpus[0].opencl.clear();
  host.gpus[0].cuda = {.driver_number = 47082};
  verdict.opencl = nullptr;

  EXPECT_EQ(setup_of(host, verdict), (DeviceSetup{"nvidia", "RTX 3060", "nvidia", "470.82"}));
  EXPECT_EQ(setup_of(host, {}), (DeviceSetup{"cpu", "Ryzen 5"}));
}

TEST_F(Learning, AbortsAreNoFaultButPauseTheTrialsForADay) {
  run_trials(3, {TrialState::inconclusive});

  EXPECT_EQ(standing(noon + 23h).setback(), Setback::paused);
  EXPECT_EQ(standing(noon + 25h).setback(), std::nullopt);
}

TEST_F(Learning, FailedTrialsExpireAfterAWeekAndOneMoreRenewsThem) {
  run_trials(failures_to_give_way, failure);
  EXPECT_EQ(standing(noon + days(7) - 1s).setback(), Setback::keeps_failing);
  EXPECT_EQ(standing(noon + days(7)).setback(), std::nullopt);

  run_trials(1, failure, noon + days(8));
  EXPECT_EQ(standing(noon + days(8)).hold.value().until, noon + days(15));
}

TEST_F(Learning, WhatIsForgivenCountsNoMore) {
  host.source = Source::scheduler_request;
  for (const TrialOutcome& outcome : {failure, not_downloaded, not_started, aborted}) {
    trials.clear();
    run_trials(failures_to_give_way, outcome);
    ASSERT_NE(standing().setback(), std::nullopt);
    for (TrialRecord& trial : trials) trial.forgiven = true;
    run_trials(failures_to_give_way - 1, outcome);
    EXPECT_EQ(standing().setback(), std::nullopt) << outcome.exit_status;
  }
}

TEST_F(Learning, DownloadsThatKeepFailingGiveWayHoweverSeldomTheHostCalls) {
  for (const int day : {0, 3, 6}) run_trials(1, not_downloaded, noon + days(day));
  EXPECT_EQ(standing(noon + days(6)).setback(), Setback::not_downloaded);
  EXPECT_EQ(standing(noon + days(7)).setback(), std::nullopt);
}

TEST_F(Learning, ALocalFaultRestsABoincClientForAnHourAndOurOwnNotAtAll) {
  run_trials(9, not_started);
  host.source = Source::scheduler_request;
  EXPECT_EQ(standing().failures_in_a_row, 0);
  EXPECT_EQ(standing(noon + 59min).setback(), Setback::cannot_start);
  EXPECT_EQ(standing(noon + 60min).setback(), std::nullopt);
  host.source = Source::hostfit;
  EXPECT_EQ(standing().setback(), std::nullopt);
}

TEST_F(Learning, FailedRealJobsHoldAVersionBackForAsLongAsTheyHaveFailed) {
  run_jobs(8, failure);
  EXPECT_EQ(standing().hold.value().until, noon + 1h);
  run_jobs(1, failure, noon + 5h);
  EXPECT_EQ(standing(noon + 5h).hold.value().until, noon + 10h);
  run_jobs(1, failure, noon + days(9));
  EXPECT_EQ(standing(noon + days(9)).hold.value().until, noon + days(10));
  run_jobs(1, success, noon + days(9));
  EXPECT_EQ(standing(noon + days(9)).setback(), std::nullopt);
}

TEST_F(Learning, RealJobsThatWereAbortedOrLackedTheirInputDoNotCount) {
  run_jobs(8, aborted);
  EXPECT_EQ(standing().setback(), std::nullopt);
  run_jobs(3, not_downloaded);
  EXPECT_EQ(standing().setback(), Setback::not_downloaded);
  run_jobs(1, success);
  run_jobs(3, not_downloaded);
  EXPECT_EQ(standing().setback(), std::nullopt);
}

TEST_F(Learning, InvalidResultsCountThoughTheValidatorLags) {
  for (int round = 0; round < failures_to_give_way; ++round) {
    EXPECT_EQ(standing().setback(), std::nullopt);
    run_jobs(1, {.state = TrialState::failed, .invalid = true});
    run_jobs(1, success);
  }
  EXPECT_EQ(standing(noon + 23h).setback(), Setback::invalid_results);
  EXPECT_EQ(standing(noon + 24h).setback(), std::nullopt);
}

TEST_F(Learning, TheSpeedsOfTrialsAndOfRealJobsAreKeptApart) {
  run_trials(1, {TrialState::succeeded, 0, Flops{5e9}});
  run_jobs(1, {TrialState::succeeded, 0, Flops{1e6}});
  run_jobs(1, {TrialState::succeeded, 0, Flops{3e6}});
  EXPECT_EQ(standing().trial_speed, Flops{5e9});
  EXPECT_EQ(standing().job_speed, Flops{2e6});
}

}  // namespace
}  // namespace hostfit::test
