#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "harness/paths.hpp"
#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"
#include "server/routes/fixtures.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

// Releases as an admin and volunteers meet them: through the server and its commands.
namespace hostfit::test {
namespace {

using testing::HasSubstr;

class Releasing : public testing::Test {
 protected:
  Releasing() { project.add("sum"); }

  void add_rollout(const std::string& percent = "100") const {
    const std::string folder = fmt::format("apps/sum/1.01/{}/", linux_platform);
    project.write(folder + "sum_1.01", "#!/bin/sh\nexit 1\n");
    project.write(folder + "version.xml",
                  "<version><trial/><rollout_percent>" + percent + "</rollout_percent></version>");
  }

  static report::Request new_volunteer() {
    report::Request request{.host_key = random_hex(report::host_key_bytes),
                            .host = BoincPeer().request.host,
                            .runs_trials = true};
    request.host.source = Source::hostfit;
    return request;
  }

  static report::Offer offer_for(const TestServer& server, const report::Request& request,
                                 int network = 0) {
    const HttpReply reply = server.post("api/v1/report", write_request(request),
                                        {fmt::format("X-Forwarded-For: 10.0.{}.1", network)});
    return report::read_reply(reply.body, "reply").selections.at(0);
  }

  static void run_trial(const TestServer& server, report::Request request,
                        report::TrialOutcome outcome, int network = 0) {
    outcome.trial = offer_for(server, request, network).trial.value().name;
    request.outcomes = {outcome};
    request.runs_trials = false;
    offer_for(server, request, network);
  }

  [[nodiscard]] Finished admin(const std::string& command,
                               std::vector<std::string> words = {}) const {
    words.insert(words.begin(),
                 {program_path("hostfit-server"), command, "--db", database, project.path()});
    return run(words);
  }

  TestProject project;
  TempDir scratch;
  std::string database = scratch / "fleet.db";
};

TEST_F(Releasing, ABadVersionHaltsStaysHaltedOverARestartAndIsResumed) {
  add_rollout();
  {
    const TestServer server(project.path(), {"--db", database});
    EXPECT_THAT(admin("rollouts").out, HasSubstr("goes to 100% of hosts"));
    for (int network = 0; network < 8; ++network) {
      run_trial(server, new_volunteer(), {.exit_status = 1}, network);
    }
    ASSERT_TRUE(eventually([&] { return contains(server.log(), "rollout_halted"); }));
    EXPECT_THAT(server.log(), HasSubstr("its trials failed for 100% of 8 accounts on 8 networks"));
    EXPECT_EQ(
        metric(server, fmt::format("hostfit_version_outcomes_total{{app=\"sum\",version=\"1.01\","
                                   "platform=\"{}\",plan_class=\"\",kind=\"trial\","
                                   "outcome=\"failed\",cause=\"other\"}}",
                                   linux_platform)),
        8);
  }
  const TestServer server(project.path(), {"--db", database});
  const report::Offer offer = offer_for(server, new_volunteer());
  EXPECT_EQ(offer.version, 100U);
  EXPECT_EQ(offer.losers.at(0).reasons.at(0).tag, "halted");
  EXPECT_EQ(metric(server, "hostfit_halted_versions"), 1);
  EXPECT_THAT(server.post("api/v1/select", recorded_request("success/1-request.xml")).body,
              HasSubstr("its rollout was halted"));
  const Finished shown = admin("rollouts", {"--json"});
  EXPECT_EQ(shown.status, 1);
  EXPECT_EQ(Json::parse(shown.out)["rollouts"][0]["halted"], true);

  EXPECT_THAT(admin("resume", {"sum", "1.00"}).err, HasSubstr("the halted ones are 1.01"));
  EXPECT_EQ(admin("resume", {"sum", "1.01"}).status, 0);
  ASSERT_TRUE(eventually([&] { return contains(server.log(), "rollout_resumed"); }));
  EXPECT_EQ(offer_for(server, new_volunteer()).version, 101U);
  EXPECT_EQ(metric(server, "hostfit_halted_versions"), 0);
}

TEST_F(Releasing, AMistypedShareIsReportedAndItsVersionIsNotSent) {
  add_rollout("10%");
  const TestServer server(project.path(), {"--db", database});
  EXPECT_EQ(offer_for(server, new_volunteer()).version, 100U);
  EXPECT_THAT(admin("rollouts").err, HasSubstr("not a number from 0 to 100"));
}

TEST_F(Releasing, ALocalFaultBarsNothingAndAVolunteerCanAskForANewTrial) {
  const TestServer server(project.path());
  report::Request request = new_volunteer();
  for (int trial = 0; trial < 4; ++trial) {
    run_trial(server, request, {.exit_status = 126, .local_fault = true});
  }
  for (int trial = 0; trial < 3; ++trial) run_trial(server, request, {.exit_status = 1});
  EXPECT_THAT(offer_for(server, request).way_out, HasSubstr("--try-again"));
  request.asks_for_retry = true;
  EXPECT_NE(offer_for(server, request).trial.value().name, "");
}

TEST_F(Releasing, ABoincClientThatAttachesAgainGetsANewTrial) {
  const TestServer server(project.path());
  BoincPeer peer;
  for (int trial = 0; trial < 3; ++trial) {
    peer.call(server);
    peer.finish(1);
  }
  EXPECT_THAT(peer.call(server), HasSubstr("remove this project in BOINC and add it again"));
  EXPECT_THAT(BoincPeer().call(server), HasSubstr("Trying sum 1.00"));
  EXPECT_EQ(metric(server, "hostfit_hosts"), 1);
}

TEST_F(Releasing, ABadVersionHaltsOnASyntheticFleet) {
  add_rollout();
  const auto generate = [&](const std::string& version) {
    return run({program_path("hostfit-server"), "generate", "--db", database, "--hosts", "200",
                "--project", project.path(), "--failing", version});
  };
  EXPECT_THAT(generate("1.02").err, HasSubstr("has no version"));
  ASSERT_EQ(generate("1.01").status, 0);
  const TestServer server(project.path(), {"--db", database});
  EXPECT_TRUE(eventually([&] { return metric(server, "hostfit_halted_versions") == 1; }));
}

}  // namespace
}  // namespace hostfit::test
