#include "decide/history.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "fleet/exclusions.hpp"
#include "harness/paths.hpp"
#include "server/store/store_fixture.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view gpu_class = "opencl_nvidia";
const TrialOutcome failure{TrialState::failed, 1};
const TrialOutcome success{TrialState::succeeded};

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

TEST(Outcomes, ASuccessKeepsItsSpeedAndAFailureTheEndOfItsWords) {
  const std::string wrapped =
      "<core_client_version>7.20.5</core_client_version>\n<![CDATA[\n<message>\ngot signal "
      "11</message>\n<stderr_txt>\nhostfit-trial: flops=6e9 seconds=2\n\n</stderr_txt>\n]]>\n";

  EXPECT_EQ(outcome_of({.state = 5, .stderr_out = wrapped}),
            (TrialOutcome{TrialState::succeeded, 0, Flops{3e9}}));
  EXPECT_EQ(outcome_of({.state = 3, .exit_status = 11, .stderr_out = wrapped}),
            (TrialOutcome{TrialState::failed, 11, std::nullopt,
                          "got signal 11\nhostfit-trial: flops=6e9 seconds=2"}));
  EXPECT_THAT(outcome_of_run(false, 1, std::string(5000, 'x') + "end").detail,
              AllOf(testing::SizeIs(max_detail_bytes), testing::EndsWith("end")));
}

class Learning : public testing::Test {
 protected:
  [[nodiscard]] Standing standing(UnixTime now = noon) const {
    return TrialHistory(host, trials, now).standing(build_of(version), verdict);
  }
  void run_trials(int count, const TrialOutcome& outcome) {
    trials.insert(trials.end(), count,
                  {.version = key_of(build_of(version)),
                   .setup = setup_of(host, verdict),
                   .issued = noon,
                   .outcome = outcome,
                   .content_id = version.content_id});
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

TEST_F(Learning, ATimingCorrectsTheProjectionWithinBounds) {
  const Flops projected{1e12};
  run_trials(1, success);
  EXPECT_EQ(standing().speed(projected), projected);
  for (const auto& [claimed, believed] : {std::pair{3e11, 3e11}, {1e30, 1e14}, {1.0, 1e10}}) {
    trials[0].outcome.measured_flops = Flops{claimed};
    EXPECT_EQ(standing().speed(projected), Flops{believed});
  }
}

class Exclusions : public testing::Test {
 protected:
  /// Each host belongs to a new account in a new network, unless `account` is given.
  void add_hosts(int count, const std::string& model, const std::string& driver,
                 const std::vector<TrialOutcome>& outcomes, const std::string& account = {}) {
    const Host host = gpu_host(model, driver);
    const AppVersion version = version_numbered(108);
    Decision decision;
    for (const TrialOutcome& outcome : outcomes) {
      decision.new_trials.push_back({.version = key_of(build_of(version)),
                                     .setup = setup_of(host, verdict_for(host)),
                                     .outcome = outcome});
    }
    for (int n = 0; n < count; ++n) {
      const std::string key = account.empty() ? std::to_string(++accounts) : account;
      const std::string address = fmt::format("10.0.{}.{}", account.empty() ? accounts : 0, n);
      check_in(store, {.account_key = key, .address = address}, decision, {}, host);
    }
  }

  std::vector<std::string> proposed(ExclusionThresholds least = {}) const {
    std::vector<std::string> ranges;
    for (const ProposedExclusion& proposal : propose_exclusions(store, least)) {
      ranges.push_back(fmt::format("{}/{}-{}", proposal.device, to_string(proposal.first_driver),
                                   to_string(proposal.last_driver)));
    }
    return ranges;
  }

  static std::string spec_with(std::string_view pasted) {
    return fmt::format(
        "<plan_classes><plan_class><name>{0}</name><extends>{0}</extends>\n{1}</plan_class>"
        "</plan_classes>",
        gpu_class, pasted);
  }

  static bool admits(std::string_view pasted, const Host& host) {
    const ClassSet classes = ClassSet::read(spec_with(pasted), "spec", Dialect::corrected);
    EXPECT_THAT(classes.faults(), IsEmpty());
    return evaluate(*classes.find(gpu_class), HostFacts(host, Dialect::corrected), {}).outcome ==
           Outcome::pass;
  }

  TempDir folder;
  std::string database = folder / "fleet.db";
  Store store{database, Store::Mode::create};
  int accounts = 0;
};

TEST_F(Exclusions, ARangeEndsWhereTheClassWorksAgain) {
  add_hosts(2, "RTX 3060", "525.60", {success});
  add_hosts(3, "RTX 3060", "535.54.03", {failure, failure});
  add_hosts(1, "RTX 3060", "535.54.03", {success});
  add_hosts(2, "RTX 3060", "535.104", {failure}, "one owner");
  add_hosts(2, "RTX 3060", "545.23", {success});
  add_hosts(3, "RTX 3060", "550.1", {failure});
  add_hosts(2, "GTX 1080", "535.104", {success});

  EXPECT_THAT(proposed(), ElementsAre("RTX 3060/535.54.3-535.104", "RTX 3060/550.1-550.1"));
  const ProposedExclusion first = propose_exclusions(store).at(0);
  EXPECT_EQ(first.failures, 8);
  EXPECT_THAT(first.hosts, ElementsAre(3, 4, 5, 7, 8));
  EXPECT_EQ(first.accounts, 4);
  EXPECT_EQ(first.addresses, 4);
  EXPECT_EQ(first.working_hosts, 1);
  EXPECT_EQ(first.working_elsewhere, 6);
}

TEST_F(Exclusions, ScatteredMendedOrOneOwnersFailuresProposeNothing) {
  add_hosts(3, "Scattered", "535.54", {failure});
  add_hosts(2, "Scattered", "535.54", {success});
  add_hosts(4, "Mended", "535.54", {failure, success});
  add_hosts(4, "Aborted", "535.54", {{TrialState::inconclusive}});
  add_hosts(9, "One owner's", "535.54", {failure}, "one owner");

  EXPECT_THAT(proposed(), IsEmpty());
  EXPECT_THAT(proposed({.accounts = 1}), ElementsAre("One owner's/535.54-535.54"));
}

TEST_F(Exclusions, ADriverThatFailsOnEveryModelIsExcludedOnAll) {
  for (const char* model : {"A", "B", "C"}) add_hosts(3, model, "535.54", {failure});
  add_hosts(1, "A", "545.1", {success});

  EXPECT_THAT(proposed(), ElementsAre("/535.54-535.54"));
  const std::string xml = exclusion_xml(propose_exclusions(store).at(0));
  EXPECT_FALSE(admits(xml, gpu_host("D", "535.54")));
  EXPECT_TRUE(admits(xml, gpu_host("A", "545.1")));
}

TEST_F(Exclusions, ThePastedXmlRefusesThoseHostsAndNoOthersWhateverTheirName) {
  const std::string model = "Odd(TM) [0x1] {2}+ a|.* ^$\\ </to> & \xc3\xa9\x1b";
  add_hosts(2, model, "535.54.03", {failure});
  add_hosts(2, model, "535.104.05 (beta)", {failure});
  const std::string xml = exclusion_xml(propose_exclusions(store).at(0));

  EXPECT_FALSE(admits(xml, gpu_host(model, "535.54.03")));
  EXPECT_FALSE(admits(xml, gpu_host(model, "535.104.05 (beta)")));
  EXPECT_TRUE(admits(xml, gpu_host(model, "535.113")));
  EXPECT_TRUE(admits(xml, gpu_host(model + " Ti", "535.54.03")));
  EXPECT_TRUE(admits(xml, gpu_host("RTX 3060", "535.54.03")));
}

TEST_F(Exclusions, TheCommandProposesUntilTheProjectHasTheExclusion) {
  add_hosts(3, "RTX 3060", "535.54", {failure});
  folder.write("project/apps/nbody/1.08/x86_64-pc-linux-gnu__opencl_nvidia/nbody", "program");
  const auto exclusions = [&](const std::string& last_argument) {
    return run({program_path("hostfit-server"), "exclusions", "--db", database, last_argument}).out;
  };

  const Json proposal = parse_json(exclusions("--json"), "output").at("exclusions").at(0);
  EXPECT_EQ(proposal.at("accounts"), 3);
  const std::string xml = proposal.at("xml");
  EXPECT_THAT(exclusions(folder / "project"),
              AllOf(HasSubstr("from 3 accounts and 3 address ranges"), HasSubstr(xml)));
  EXPECT_FALSE(std::filesystem::exists(folder / "project/plan_class_spec.xml"));

  folder.write("project/plan_class_spec.xml", spec_with(xml));
  EXPECT_EQ(exclusions(folder / "project"), "There is no exclusion to propose.\n");
}

}  // namespace
}  // namespace hostfit::test
