// What --steer changes in requests and replies.
#include "engine/exporting.hpp"
#include "harness/paths.hpp"
#include "http/compression.hpp"
#include "server/gateway/gateway_fixture.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Steered : public GatewayTest {
 protected:
  void steer_by(std::string_view tags, std::vector<std::string> flags = {}) {
    set_rules(tags);
    export_classes();
    flags.emplace_back("--steer");
    start(std::move(flags));
  }

  void set_rules(std::string_view tags) const {
    project.write("hostfit_classes.xml",
                  fmt::format("<plan_classes>\n{}</plan_classes>\n", plan_class("v3", tags)));
  }

  void export_classes() const {
    project.write("plan_class_spec.xml", exported_classes(project.path()));
  }

  bool is_marked(std::string_view request, std::string_view name = "v3") {
    call(request);
    return contains_word(first_of(boinc.last_request().body, "p_features"), mark_of(name));
  }

  static constexpr std::string_view level_3 = "<min_x86_64_level>3</min_x86_64_level>";
  const std::string able = recorded_round("1-request.xml");
  const std::string unable = without_avx2(able);
};

TEST_F(Steered, OnlyAHostThatPassesIsMarkedAndTheOtherReadsWhy) {
  steer_by(level_3);
  boinc.reply_with(reply_without_work());
  EXPECT_TRUE(is_marked(able));
  const std::string seen = boinc.last_request().body;
  EXPECT_EQ(replaced(seen, first_of(seen, "p_features"), first_of(able, "p_features")), able);
  EXPECT_EQ(call(able), reply_without_work());

  EXPECT_THAT(first_of(call(unable), "message"), HasSubstr("x86-64"));
  EXPECT_EQ(boinc.last_request().body, unable);
  EXPECT_EQ(health()["status"], "ok");
}

TEST_F(Steered, AClientCannotMarkItself) {
  steer_by(level_3);
  const std::string forged = replaced(unable, "<p_features>", "<p_features>" + mark_of("v3") + ' ');
  EXPECT_FALSE(is_marked(forged));
  gateway->post("cgi", forged, {"Content-Encoding: gzip"});
  EXPECT_THAT(boinc.last_request().body, Not(HasSubstr(mark_of("v3"))));
  EXPECT_EQ(boinc.last_request().header("Content-Encoding"), "");
  // Nor can one whose request is past hostfit's limits.
  boinc.reply_with(reply_without_work());
  const std::string reply =
      call(replaced(forged, "<p_vendor>", "<p_vendor>" + std::string(5000, 'x')));
  EXPECT_THAT(boinc.last_request().body, Not(HasSubstr(mark_of("v3"))));
  EXPECT_THAT(reply, HasSubstr("could not read this computer"));
}

TEST_F(Steered, ACompressedRequestIsMarkedToo) {
  steer_by(level_3);
  gateway->post("cgi", server::http::gzipped(able), {"Content-Encoding: gzip"});
  EXPECT_THAT(server::http::inflated(boinc.last_request().body, 100'000).value(),
              HasSubstr(mark_of("v3")));
}

TEST_F(Steered, TheAppIsToldItsDriverAfterBoincsOwnWords) {
  steer_by("<opencl/>\n<cmdline>--driver {opencl_driver}</cmdline>");
  EXPECT_EQ(first_of(first_of(replay(1), "app_version"), "cmdline"), "--driver pocl");
  boinc.reply_with(replaced(recorded_round("1-reply.xml"), "</app_version>",
                            "    <cmdline>--nthreads 2</cmdline>\n</app_version>"));
  EXPECT_THAT(all_of(call(able), "cmdline"), testing::ElementsAre("--nthreads 2 --driver pocl"));
  EXPECT_EQ(stored_host().value().open_jobs.at(0).setup.driver, "pocl");
}

TEST_F(Steered, TheRequestThatReportsAThirdFailureIsNoLongerMarked) {
  steer_by(level_3);
  replay(1);
  replay(2);
  std::string failures = replaced(recorded_round("3-request.xml"), "<state>5<", "<state>3<");
  failures = replaced(failures, "<exit_status>0<", "<exit_status>4<");
  boinc.reply_with(reply_without_work());
  EXPECT_TRUE(is_marked(recorded_round("3-request.xml")));
  EXPECT_FALSE(is_marked(failures));
  // Another account cannot borrow that history, or learn of it.
  EXPECT_TRUE(is_marked(replaced(failures, recorded_key, "another_key")));
}

TEST_F(Steered, ALostJobThatIsBoundToARefusedVersionIsNotOfferedForResending) {
  project.write("project.xml",
                "<boinc><app><name>sieve</name><homogeneous_app_version>1</"
                "homogeneous_app_version></app></boinc>");
  steer_by(level_3);
  const std::string job = first_of(first_of(replay(1), "result"), "name");
  const std::string again = replaced(able, "<hostid>0<", fmt::format("<hostid>{}<", recorded_host));
  boinc.reply_with(reply_without_work());

  call(again);
  EXPECT_THAT(boinc.last_request().body, Not(HasSubstr(job)));
  call(without_avx2(again));
  EXPECT_THAT(first_of(boinc.last_request().body, "other_results"), HasSubstr(job));
}

TEST_F(Steered, RealJobsThatFailHaltARollout) {
  add_version("1.02", "next");
  project.write("hostfit_classes.xml",
                fmt::format("<plan_classes>\n{}{}</plan_classes>\n", plan_class("v3", level_3),
                            plan_class("next", "<rollout_percent>99</rollout_percent>")));
  export_classes();
  start({"--steer"});
  const auto gets_rollout = [&] {
    boinc.reply_with(reply_without_work());
    return is_marked(recorded_round("2-request.xml"), "next");
  };
  EXPECT_FALSE(gets_rollout()) << "a host has no place in a rollout before it is stored";
  ASSERT_TRUE(gets_rollout());

  const std::string usual = recorded_round("2-request.xml");
  std::string failure = replaced(first_of(usual, "result"), "<state>5<", "<state>3<");
  failure = replaced(replaced(failure, "<exit_status>0<", "<exit_status>4<"), ">101<", ">102<");
  failure = replaced(replaced(failure, ">v3<", ">next<"), "b305_0", "new_0");
  const std::string both = replaced(usual, "<app_versions>",
                                    fmt::format("<result>{}</result>\n<app_versions>", failure));
  for (int user = 2; user < 14; ++user) {
    std::string reply =
        replaced(reply_without_work(), "<userid>1<", fmt::format("<userid>{}<", user));
    reply = replaced(reply, "<hostid>331<", fmt::format("<hostid>{}<", user));
    boinc.reply_with(with_elements(reply,
                                   "<result_ack><name>b305_0</name></result_ack>"
                                   "<result_ack><name>new_0</name></result_ack>"));
    gateway->post("cgi", replaced(both, "<hostid>331<", fmt::format("<hostid>{}<", user)),
                  {fmt::format("X-Forwarded-For: 198.18.{}.1", user)});
  }
  ASSERT_TRUE(eventually([&] { return metric(*gateway, "hostfit_halted_versions") == 1; }));
  EXPECT_FALSE(gets_rollout());
  EXPECT_TRUE(is_marked(usual));
}

TEST_F(Steered, ARuleIsNamedForTheResourceThatGotNoWork) {
  add_version("1.01", "big_card");
  project.write("hostfit_classes.xml",
                fmt::format("<plan_classes>\n{}{}</plan_classes>\n", plan_class("v3", ""),
                            plan_class("big_card",
                                       "<gpu_type>nvidia</gpu_type><opencl/>"
                                       "<min_gpu_ram_mb>900000</min_gpu_ram_mb>")));
  export_classes();
  start({"--steer"});
  const std::string reply = call(recorded_request("gpus/1-request.xml"));
  EXPECT_THAT(reply, HasSubstr("b305_0"));
  EXPECT_THAT(all_of(reply, "message"), testing::ElementsAre(HasSubstr("No nvidia work")));
}

TEST_F(Steered, WithoutTheStoreTheRulesAloneDecide) {
  steer_by(level_3, {"--db", project.path() / "missing/fleet.db"});
  boinc.reply_with(reply_without_work());
  const std::string known = recorded_round("2-request.xml");
  EXPECT_TRUE(is_marked(known));
  EXPECT_FALSE(is_marked(without_avx2(known)));
  EXPECT_THAT(call(without_avx2(known)), HasSubstr("x86-64"));
}

TEST_F(Steered, AJobThatWasNotMarkedIsDeliveredAndReported) {
  project.write("keys/admin_token", "the-admins-long-enough-token\n");
  steer_by(level_3);
  EXPECT_EQ(call(unable), recorded_round("1-reply.xml"));
  EXPECT_EQ(health()["status"], "unmarked_jobs");
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_unmarked_jobs_total"), 1);
  EXPECT_THAT(gateway->log(), HasSubstr("\"event\":\"unmarked_jobs\",\"boinc_host\":331"));
  EXPECT_EQ(gateway->get("api/page/gateway").status, 401);
  EXPECT_THAT(
      gateway->get("api/page/gateway", {"Authorization: Bearer the-admins-long-enough-token"}).body,
      HasSubstr(R"("app":"sieve")"));
}

TEST_F(Steered, AVersionThatArrivesWhileAnEditIsRefusedIsJudged) {
  steer_by(level_3);
  project.write("hostfit_classes.xml", "<plan_classes><plan_class>");
  ASSERT_TRUE(eventually([&] { return !health()["reload_error"].is_null(); }));
  EXPECT_TRUE(is_marked(able));

  project.write(fmt::format("apps/sieve/1.02/{}__v3/version.xml", linux_platform),
                "<version><rollout_percent>0</rollout_percent></version>");
  add_version("1.02", "v3");
  EXPECT_TRUE(eventually([&] { return !is_marked(able); }));
  EXPECT_FALSE(health()["reload_error"].is_null());

  project.write(fmt::format("apps/sieve/1.03/{}__v3/version.xml", linux_platform), "<version>");
  EXPECT_TRUE(eventually([&] { return contains(gateway->log(), R"("event":"project_fault")"); }));
}

TEST_F(Steered, ARestartGoesOnWithTheLastGoodRulesWhateverFileIsBroken) {
  project.write("config.xml",
                "<boinc><config><db_passwd>hunter2</db_passwd><max_ncpus>3</max_ncpus>"
                "<long_name>Sieve</long_name></config></boinc>");
  project.write("project.xml", "<boinc><app><name>sieve</name></app></boinc>");
  steer_by(level_3);
  const auto kept = [&] {
    return server::Store(database(), server::Store::Mode::existing).memo("rules");
  };
  ASSERT_TRUE(eventually([&] { return kept().has_value(); }));
  EXPECT_THAT(kept().value(), Not(HasSubstr("hunter2")));
  boinc.reply_with(reply_without_work());

  for (const std::string name :
       {"hostfit_classes.xml", "config.xml", "project.xml", "keys/code_sign_public"}) {
    SCOPED_TRACE(name);
    gateway.reset();
    const std::filesystem::path file = project.path() / name;
    const std::string good = std::filesystem::exists(file) ? contents_of(file) : "";
    project.write(name, "<half><typed");
    start({"--steer"});
    EXPECT_TRUE(is_marked(able));
    EXPECT_THAT(first_of(call(unable), "message"), HasSubstr("x86-64"));
    EXPECT_FALSE(health()["reload_error"].is_null());
    EXPECT_THAT(gateway->log(), HasSubstr(name));

    project.write(name, good);
    if (good.empty()) std::filesystem::remove(file);
    EXPECT_TRUE(eventually([&] { return health()["reload_error"].is_null(); }));
  }
}

TEST_F(Steered, ARestartRefusesTheEditsThatARunningGatewayRefuses) {
  project.write("config.xml", "<boinc></boinc>");
  project.write("project.xml", "<boinc><app><name>sieve</name></app></boinc>");
  steer_by(level_3);
  ASSERT_TRUE(eventually([&] {
    return server::Store(database(), server::Store::Mode::existing).memo("rules").has_value();
  }));
  const std::string classes = contents_of(project.path() / "hostfit_classes.xml");
  const std::vector<std::pair<std::string, std::optional<std::string>>> edits{
      {"hostfit_classes.xml", replaced(classes, ">3<", ">three<")},
      {"hostfit_classes.xml", replaced(classes, ">v3<", ">v33<")},
      {"hostfit_classes.xml", std::nullopt},
      {"config.xml", std::nullopt},
      {"project.xml", std::nullopt}};
  for (const auto& [name, text] : edits) {
    SCOPED_TRACE(text.value_or(name));
    gateway.reset();
    const std::string good = contents_of(project.path() / name);
    std::filesystem::remove(project.path() / name);
    if (text) project.write(name, *text);
    start({"--steer"});
    EXPECT_TRUE(is_marked(able));
    EXPECT_FALSE(is_marked(unable));
    EXPECT_FALSE(health()["reload_error"].is_null());
    EXPECT_THAT(gateway->log(), AllOf(HasSubstr(name), Not(HasSubstr("restart the server"))));

    project.write(name, good);
    EXPECT_TRUE(eventually([&] { return health()["reload_error"].is_null(); }));
  }

  gateway.reset();
  set_rules("");
  start({"--steer"});
  EXPECT_TRUE(is_marked(unable)) << "a good edit is taken";
}

TEST_F(Steered, AFirstStartWithBrokenRulesNamesTheFile) {
  project.write("hostfit_classes.xml", "<plan_classes><plan_class>");
  const Finished done = run({program_path("hostfit-server"), "serve", project.path(), "--listen",
                             "127.0.0.1:0", "--upstream", boinc.url(), "--steer"});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("hostfit_classes.xml"));
  EXPECT_FALSE(std::filesystem::exists(database()));
}

TEST_F(Steered, DriftIsReportedWhileSteeringGoesOn) {
  steer_by(level_3);
  set_rules(std::string(level_3) + "<projected_flops_scale>7</projected_flops_scale>");
  EXPECT_TRUE(eventually([&] { return health()["status"] == "drift"; }));
  EXPECT_TRUE(eventually([&] { return contains(gateway->log(), "\"event\":\"drift\""); }));
  EXPECT_TRUE(is_marked(able));
  export_classes();
  EXPECT_TRUE(eventually([&] { return health()["status"] == "ok"; }));
}

}  // namespace
}  // namespace hostfit::test
