// The survey through the gateway.
#include "engine/exporting.hpp"
#include "server/gateway/gateway_fixture.hpp"
#include "server/survey/stand_in_client.hpp"
#include "steering/class_export.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class GatewaySurvey : public GatewayTest {
 protected:
  GatewaySurvey() {
    init_project(project.path());
    project.write("hostfit_classes.xml",
                  fmt::format("<plan_classes>{}</plan_classes>",
                              plan_class("v3", "<min_physical_cores>2</min_physical_cores>")));
    project.write(
        "plan_class_spec.xml",
        server::export_classes(server::load_project(project.path(), Dialect::corrected)).text);
    add_survey(project.path(), {write_stand_in_client(work)});
    boinc.reply_with(reply_without_work());
  }

  /// The host's next request, which reports the job that `reply` sent.
  [[nodiscard]] std::string report_to(const std::string& reply, const std::string& output) const {
    return replaced(
        replaced(first_request, "<hostid>0<", fmt::format("<hostid>{}<", recorded_host)),
        "</scheduler_request>",
        fmt::format("<result>\n<name>{}</name>\n<exit_status>0</exit_status>\n"
                    "<state>5</state>\n<stderr_out>\n<![CDATA[\n{}\n]]>\n</stderr_out>\n"
                    "</result>\n</scheduler_request>",
                    first_of(first_of(reply, "result"), "name"), output));
  }

  [[nodiscard]] bool was_marked() const {
    return contains_word(first_of(boinc.last_request().body, "p_features"), mark_of("v3"));
  }

  TempDir work;
  const std::string first_request = recorded_round("1-request.xml");
  const std::string report = write_survey_report(
      {.cpu = {.physical_cores = 2}, .findings = {{"no_driver", "A card has no driver."}}});
};

TEST_F(GatewaySurvey, IsServedAndKeptFromBoincAndItsFactsSteer) {
  start({"--steer"});
  const std::string offer = call(first_request);
  EXPECT_FALSE(was_marked());
  EXPECT_THAT(offer, Not(HasSubstr("physical cores")));
  const std::string file = first_of(offer, "file_info");
  EXPECT_THAT(file, HasSubstr("<file_signature>"));
  EXPECT_EQ(http_get(first_of(file, "url")).body, contents_of(work / "client/hostfit"));

  const std::string reply = call(report_to(offer, report));
  EXPECT_TRUE(was_marked());
  EXPECT_THAT(boinc.last_request().body, Not(HasSubstr("hostfit_survey")));
  EXPECT_THAT(first_of(reply, "result_ack"), HasSubstr("hostfit_survey"));
  EXPECT_THAT(reply, HasSubstr("A card has no driver."));
  EXPECT_THAT(reply, Not(HasSubstr("<workunit>")));
  EXPECT_EQ(stored_host().value().host.cpu.physical_cores, 2U);
  EXPECT_EQ(metric(*gateway, R"(hostfit_survey_outcomes_total{outcome="succeeded"})"), 1);
}

TEST_F(GatewaySurvey, ThatBringsNoReportIsLoggedAndCountedOnce) {
  start();
  const std::string failed = report_to(call(first_request), "Segmentation fault");
  call(failed);
  call(failed);
  EXPECT_EQ(metric(*gateway, R"(hostfit_survey_outcomes_total{outcome="failed"})"), 1);
  EXPECT_THAT(gateway->log(), HasSubstr(R"("level":"warning","event":"survey_outcome")"));
}

TEST_F(GatewaySurvey, BehindAWebServerIsSentOnlyWithAPublicUrl) {
  const auto call_by_proxy = [&] {
    return gateway->post("cgi", first_request, {"X-Forwarded-For: 192.0.2.7"}).body;
  };
  start({"--steer"});
  EXPECT_THAT(call_by_proxy(), Not(HasSubstr("survey")));
  EXPECT_THAT(gateway->log(), HasSubstr("--public-url"));

  start({"--steer", "--public-url", "https://project.example.org/hostfit/"});
  EXPECT_THAT(first_of(first_of(call_by_proxy(), "file_info"), "url"),
              testing::StartsWith("https://project.example.org/hostfit/download/"));
}

TEST_F(GatewaySurvey, WhileWatchingChangesNothingThatBoincSees) {
  start();
  const std::string offer = call(first_request);
  EXPECT_EQ(boinc.last_request().body, first_request);
  call(report_to(offer, report));
  EXPECT_EQ(boinc.last_request().body,
            replaced(first_request, "<hostid>0<", fmt::format("<hostid>{}<", recorded_host)));
  EXPECT_TRUE(stored_host().value().host.surveyed);
}

TEST_F(GatewaySurvey, ReportUnderAnotherAccountsKeyDoesNotReachTheHost) {
  start({"--steer"});
  const std::string offer = call(first_request);
  boinc.reply_with(
      "<scheduler_reply>\n<message>Invalid account key</message>\n</scheduler_reply>\n");
  call(replaced(report_to(offer, report), recorded_key, std::string(32, 'f')));
  EXPECT_FALSE(was_marked());
  EXPECT_FALSE(stored_host().value().host.surveyed);
}

}  // namespace
}  // namespace hostfit::test
