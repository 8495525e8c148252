// What the gateway stores of the traffic, and the reasons that it gives.
#include "server/gateway/gateway_fixture.hpp"

namespace hostfit::test {
namespace {

using server::SentJob;
using server::TrialRecord;
using server::TrialState;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

using Watching = GatewayTest;

auto is_success_of(const std::string& name) {
  return testing::AllOf(
      Field(&TrialRecord::name, name), Field(&TrialRecord::is_real_job, true),
      Field(&TrialRecord::version,
            server::VersionKey{"sieve", 101, std::string(linux_platform), "v3"}),
      Field(&TrialRecord::outcome, Field(&server::TrialOutcome::state, TrialState::succeeded)));
}

TEST_F(Watching, HostsAndJobsAreStoredBeforeTheReplyArrives) {
  start();
  replay(1);
  const server::HostRecord first = stored_host().value();
  EXPECT_EQ(first.host.cpu.vendor, "GenuineIntel");
  EXPECT_EQ(first.terms.user_id, 1);
  EXPECT_THAT(first.open_jobs, testing::ElementsAre(Field(&SentJob::name, "b305_0")));
  EXPECT_EQ(first.selections.at(0).version.plan_class, "v3");

  replay(2);
  replay(3);
  const server::HostRecord last = stored_host().value();
  EXPECT_EQ(last.id, first.id);
  EXPECT_THAT(last.trials, UnorderedElementsAre(is_success_of("b305_0"), is_success_of("b284_0"),
                                                is_success_of("b262_0"), is_success_of("b283_0")));
  EXPECT_EQ(last.open_jobs.size(), 5);
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_jobs_sent_total"), 9);
  EXPECT_EQ(metric(*gateway, "hostfit_job_outcomes_total{outcome=\"succeeded\"}"), 4);
}

TEST_F(Watching, AJobCountsOnceBoincHasAcknowledgedItAndOnlyOnce) {
  start();
  boinc.reply_with(reply_without_work());
  call(recorded_round("2-request.xml"));
  EXPECT_TRUE(stored_host().value().trials.empty());
  // It was sent before there was a gateway.
  replay(2);
  replay(2);
  EXPECT_THAT(stored_host().value().trials, testing::ElementsAre(is_success_of("b305_0")));
}

TEST_F(Watching, NothingIsStoredOrSaidUnlessBoincAcceptsTheAccount) {
  start();
  const std::string refusal =
      "<scheduler_reply>\n<message priority=\"low\">Invalid key</message>\n</scheduler_reply>\n";
  boinc.reply_with(refusal);
  EXPECT_EQ(call(without_avx2(recorded_round("2-request.xml"))), refusal);
  EXPECT_EQ(metric(*gateway, "hostfit_hosts"), 0);
}

TEST_F(Watching, ThePreferencesOfTheHostsVenueAreKept) {
  start();
  const std::string reply =
      replaced(reply_without_work(), "<hostid>",
               "<project_preferences>\n<no_cuda>1</no_cuda>\n<venue name=\"work\">\n"
               "<no_cpu>1</no_cpu>\n</venue>\n</project_preferences>\n<hostid>");
  const auto preferences_at = [&](const std::string& venue) {
    boinc.reply_with(replaced(reply, "<host_venue>", "<host_venue>" + venue));
    call(recorded_round("1-request.xml"));
    return stored_host().value().terms.project_preferences.value();
  };
  EXPECT_THAT(preferences_at("work"), testing::ElementsAre(testing::Pair("no_cpu", "1")));
  EXPECT_THAT(preferences_at("home"), testing::ElementsAre(testing::Pair("no_cuda", "1")));
}

TEST_F(Watching, NoAccountKeyIsWrittenDown) {
  start();
  replay(1);
  std::string failure = replaced(recorded_round("2-request.xml"), "<state>5<", "<state>3<");
  failure = replaced(failure, "ran 1.01", fmt::format("my key is {}", recorded_key));
  boinc.reply_with(recorded_round("2-reply.xml"));
  call(failure);
  call(fmt::format("{} is no XML", recorded_key));
  call(replaced(failure, "<hostid>331", fmt::format("<hostid>{}", recorded_key)));
  EXPECT_THAT(stored_host().value().trials.at(0).outcome.detail, HasSubstr("my key is ****"));
  EXPECT_THAT(gateway->log(), Not(HasSubstr(recorded_key)));
  for (const std::filesystem::path& file : files_in(project.path())) {
    EXPECT_FALSE(contains(contents_of(file), recorded_key)) << file;
  }
}

TEST_F(Watching, AReasonIsAddedOnlyWhenARuleIsTheCause) {
  start();
  const std::string able = recorded_round("1-request.xml");
  const std::string reply = reply_without_work();
  boinc.reply_with(reply);
  const std::string explained = call(without_avx2(able));
  EXPECT_THAT(first_of(explained, "message"), testing::ContainsRegex("[aA][vV][xX]2"));
  EXPECT_TRUE(explained.starts_with(reply.substr(0, reply.find("</scheduler_reply>"))));
  EXPECT_THAT(stored_host().value().selections.at(0).reason, Not(testing::IsEmpty()));

  EXPECT_EQ(call(able), reply);
  EXPECT_EQ(call(replaced(without_avx2(able), "<dont_send_work>0", "<dont_send_work>1")), reply);
}

TEST_F(Watching, ARuleThatBoincIgnoresIsNoCauseButShowsWhatSteeringWouldWithhold) {
  project.set_classes(plan_class("v3", "<min_x86_64_level>3</min_x86_64_level>"));
  start();
  const std::string request = without_avx2(recorded_round("1-request.xml"));
  EXPECT_EQ(call(request), recorded_round("1-reply.xml"));
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_would_withhold_jobs_total"), 1);
  boinc.reply_with(reply_without_work());
  EXPECT_EQ(call(request), reply_without_work());
}

TEST_F(Watching, AStuckStoreHoldsNothingUpAndCatchesUpLater) {
  start();
  ASSERT_EQ(health()["status"], "ok");
  {
    const WriteLock lock(database());
    for (const int round : {1, 2, 3}) {
      EXPECT_EQ(replay(round), recorded_round(fmt::format("{}-reply.xml", round)));
    }
    boinc.reply_with(reply_without_work());
    EXPECT_THAT(call(without_avx2(recorded_round("1-request.xml"))), HasSubstr("<message"));
    EXPECT_EQ(health()["status"], "store_unavailable");
    EXPECT_EQ(metric(*gateway, "hostfit_gateway_store_backlog"), 4);
  }
  ASSERT_TRUE(eventually([&] { return metric(*gateway, "hostfit_gateway_store_backlog") == 0; }));
  EXPECT_EQ(stored_host().value().trials.size(), 4);
  EXPECT_TRUE(eventually(
      [&] { return metric(*gateway, "hostfit_job_outcomes_total{outcome=\"succeeded\"}") == 4; }));
  EXPECT_EQ(health()["status"], "ok");
}

TEST_F(Watching, AGatewayStartsWithoutItsStore) {
  const std::filesystem::path folder = project.path() / "not_mounted_yet";
  start({"--db", folder / "fleet.db"});
  EXPECT_EQ(replay(1), recorded_round("1-reply.xml"));
  EXPECT_EQ(health()["status"], "store_unavailable");
  std::filesystem::create_directory(folder);
  EXPECT_TRUE(eventually([&] { return metric(*gateway, "hostfit_hosts") == 1; }));
}

}  // namespace
}  // namespace hostfit::test
