#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "catalog/launcher.hpp"
#include "harness/paths.hpp"
#include "protocol/launching.hpp"
#include "server/routes/fixtures.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr std::string_view gpu_host = "gpus/1-request.xml";

std::vector<std::string> classes_tried(const std::string& reply) {
  std::vector<std::string> classes;
  for (const std::string& job : all_of(reply, "result"))
    classes.push_back(first_of(job, "plan_class"));
  return classes;
}

std::string job_in(const std::string& reply) { return first_of(first_of(reply, "result"), "name"); }

class Scheduler : public testing::Test {
 protected:
  TestProject project;
  BoincPeer peer;
};

TEST_F(Scheduler, SendsTheChosenVersionWithItsUsageAndCommandLine) {
  project.add("sum");
  project.add("sum", "mt", "<trial><command_line>--size \"1 &lt; 2\"</command_line></trial>");
  const TestServer server(project.path(), {"--trial-seconds", "77"});
  const std::string reply = peer.call(server);

  const std::string version = first_of(reply, "app_version");
  EXPECT_THAT(classes_tried(reply), ElementsAre("mt"));
  EXPECT_EQ(first_of(version, "avg_ncpus"), "2");
  EXPECT_EQ(first_of(version, "cmdline"), "--nthreads 2");
  EXPECT_EQ(first_of(version, "api_version"), "7.5.0");
  EXPECT_THAT(all_of(version, "file_ref"),
              ElementsAre(AllOf(HasSubstr(server::launcher_name()), HasSubstr("<main_program/>")),
                          AllOf(HasSubstr("sum_mt"), HasSubstr("<copy_file/>"))));
  EXPECT_EQ(first_of(reply, "command_line"), "--size \"1 &lt; 2\"");
  EXPECT_THAT(first_of(reply, "workunit"), HasSubstr("hostfit_program.77"));
  EXPECT_GT(std::stod(first_of(reply, "rsc_fpops_bound")) / std::stod(first_of(version, "flops")),
            120);
  EXPECT_THAT(reply, Not(HasSubstr("master_url")));
}

TEST_F(Scheduler, WindowsProgramGetsTheLauncherThatLiesAmongTheKeys) {
  project.write("apps/sum/1.00/windows_x86_64/sum.exe", "MZ program");
  project.write("apps/sum/1.00/windows_x86_64/version.xml", "<version><trial/></version>");
  EXPECT_THAT(TestServer(project.path()).log(), HasSubstr("keys/hostfit-launcher.exe is missing"));

  const std::string program = "MZ " + std::string(launching::unverified_message);
  project.write("keys/hostfit-launcher.exe", program);
  const TestServer server(project.path());
  peer.request.host.platforms = {"windows_x86_64"};
  const std::string reply = peer.call(server);
  const std::string launcher = first_of(reply, "file_info");
  const std::string name = first_of(launcher, "name");
  EXPECT_THAT(name, testing::MatchesRegex("hostfit_launcher_[0-9a-f]{8}.exe"));
  EXPECT_THAT(launcher, HasSubstr("<file_signature>"));
  EXPECT_THAT(first_of(reply, "file_ref"), AllOf(HasSubstr(name), HasSubstr("<main_program/>")));
  EXPECT_THAT(first_of(reply, "workunit"), HasSubstr("hostfit_program."));
  EXPECT_EQ(server.get("download/" + name).body, program);
}

TEST_F(Scheduler, ProgramThatLinksBoincsLibraryNeedsNoLauncher) {
  project.add("sum", "", with_trial, "#" + std::string(65515, ' ') + "API_VERSION_7.20.5");
  const TestServer server(project.path());
  const std::string reply = peer.call(server);
  EXPECT_THAT(all_of(reply, "file_ref"), ElementsAre(HasSubstr("<main_program/>")));
  EXPECT_EQ(first_of(reply, "api_version"), "7.20.5");
  EXPECT_THAT(reply, Not(HasSubstr("launcher")));
}

TEST_F(Scheduler, EachVersionIsTriedOnceAndIdAndKeyAreSentOnce) {
  project.add("sum");
  TestServer server(project.path());
  EXPECT_THAT(peer.call(server), AllOf(HasSubstr("<hostid>"), HasSubstr("<code_sign_key>")));

  const std::string while_running = peer.call(server);
  EXPECT_THAT(while_running, AllOf(Not(HasSubstr("<hostid>")), Not(HasSubstr("code_sign_key"))));
  EXPECT_THAT(classes_tried(while_running), IsEmpty());
  EXPECT_THAT(first_of(while_running, "message"), HasSubstr("still in progress"));

  peer.finish(0);
  EXPECT_THAT(all_of(peer.call(server), "message"), ElementsAre(HasSubstr("has had its trial")));
  EXPECT_THAT(peer.request.results, IsEmpty());

  project.add("sum", "mt");
  kill(server.process().id(), SIGHUP);
  EXPECT_TRUE(eventually([&] { return !classes_tried(peer.call(server)).empty(); }));
}

TEST_F(Scheduler, LostReplyCostsNeitherASecondHostNorASecondTrial) {
  project.add("sum");
  const TestServer server(project.path());
  const std::string lost = peer.call_and_lose_reply(server);
  const std::string again = peer.call(server);
  EXPECT_EQ(first_of(again, "hostid"), first_of(lost, "hostid"));
  EXPECT_EQ(job_in(again), job_in(lost));

  peer.request.unfinished_results.clear();
  EXPECT_EQ(job_in(peer.call(server)), job_in(lost));
  EXPECT_EQ(metric(server, "hostfit_hosts"), 1);
}

TEST_F(Scheduler, RepeatedReportIsAcknowledgedEachTimeAndCountsOnce) {
  project.add("sum");
  const TestServer server(project.path());
  peer.call(server);
  peer.finish(3);
  for (int repeat = 0; repeat < 4; ++repeat) {
    EXPECT_THAT(all_of(peer.call_and_lose_reply(server), "result_ack"), SizeIs(1));
  }
  EXPECT_EQ(metric(server, R"(hostfit_trial_outcomes_total{outcome="failed"})"), 1);
}

TEST_F(Scheduler, StaysWithinTheWorkRequest) {
  project.add("one");
  project.add("two");
  project.add("two", "opencl_nvidia");
  const TestServer server(project.path());
  BoincPeer host(gpu_host);
  host.request.dont_send_work = true;
  EXPECT_THAT(host.call(server), AllOf(Not(HasSubstr("<app")), Not(HasSubstr("<message"))));

  host.request.dont_send_work = false;
  host.request.work = {{"nvidia", 0, 1}};
  EXPECT_THAT(classes_tried(host.call(server)), ElementsAre("opencl_nvidia"));
  host.request.work = {{"cpu", 1, 0}};
  EXPECT_THAT(all_of(host.call(server), "app_name"), Each("one"));
  EXPECT_THAT(all_of(host.call(server), "app_name"), ElementsAre("two", "two"));
}

TEST_F(Scheduler, AMultithreadedTrialFillsAllTheCpusThatItUses) {
  for (int app = 0; app < 10; ++app) project.add(fmt::format("app{}", app), "mt");
  const TestServer server(project.path());
  peer.request.host.cpu.count = 4;
  peer.request.work = {{"cpu", 240, 4}};
  EXPECT_THAT(classes_tried(peer.call(server)), SizeIs(2));
}

TEST_F(Scheduler, InfeasibleRandomRefusesItsShareOfRequests) {
  project.set_classes(plan_class("rare", "<infeasible_random>0.75</infeasible_random>"));
  project.add("sum", "rare");
  const TestServer server(project.path());
  std::size_t admitted = 0;
  for (int request = 0; request < 200; ++request) {
    peer.request.host_cpid = std::to_string(request);
    admitted += classes_tried(peer.call_and_lose_reply(server)).size();
  }
  // 50 are expected, and this is more than six standard deviations either way.
  EXPECT_THAT(admitted, AllOf(testing::Gt(10), testing::Lt(90)));
}

TEST_F(Scheduler, HostIsLastToldOnlyWhatItWasSent) {
  project.add("sum");
  project.add("sum", "opencl_nvidia");
  const TestServer server(project.path());
  BoincPeer host(gpu_host);
  host.request.work = {{"nvidia", 1, 0}};
  host.call(server);
  const std::string token(trim(contents_of(project.path() / "keys/admin_token")));
  const std::string page =
      server.get("api/page/host?id=1", {"Authorization: Bearer " + token}).body;
  const Json told = parse_json(page, "page").at("history").at("told");
  ASSERT_THAT(told, SizeIs(1));
  EXPECT_EQ(told[0].at("plan_class"), "opencl_nvidia");
}

TEST_F(Scheduler, StaysWithinTheVolunteersShareOfCpusAndFreeDisk) {
  project.add("sum", "mt");
  const TestServer server(project.path());
  peer.request.host.cpu.count = 16;
  peer.request.host.preferences.max_ncpus_pct = 25;
  peer.request.host.disk_free = Bytes{5};
  EXPECT_THAT(all_of(peer.call(server), "message"),
              ElementsAre(HasSubstr("more disk space"), HasSubstr("Way out: free some")));
  peer.request.host.disk_free = gibibyte;
  EXPECT_EQ(first_of(peer.call(server), "avg_ncpus"), "4");
}

TEST_F(Scheduler, StaysWithinEachOfTheVolunteersLimitsOnDiskSpace) {
  project.add("sum");
  const TestServer server(project.path());
  for (const auto& [tag, tight] : {std::pair{"disk_max_used_gb", "0.00001"},
                                   {"disk_max_used_pct", "0.000001"},
                                   {"disk_min_free_gb", "1000"}}) {
    const std::string recorded = recorded_request(gpu_host);
    const std::string request =
        replaced(recorded, fmt::format("<{}>{}", tag, first_of(recorded, tag)),
                 fmt::format("<{}>{}", tag, tight));
    EXPECT_THAT(first_of(server.post("cgi", request).body, "message"), HasSubstr("more disk space"))
        << tag;
  }
}

TEST_F(Scheduler, VersionWithoutATrialIsNamedButNeverRun) {
  project.add("sum", "", "");
  const TestServer server(project.path());
  const std::string reply = peer.call(server);
  EXPECT_THAT(all_of(reply, "app_version"), SizeIs(1));
  EXPECT_THAT(all_of(reply, "workunit"), IsEmpty());
  EXPECT_THAT(first_of(reply, "message"), HasSubstr("offers no trial"));
}

TEST_F(Scheduler, FailingVersionGivesWayUntilTheDriverChanges) {
  project.set_classes(plan_class("fast",
                                 "<opencl_driver>pocl</opencl_driver>"
                                 "<projected_flops_scale>9</projected_flops_scale>"));
  project.add("sum");
  project.add("sum", "fast");
  const TestServer server(project.path());
  for (int failure = 0; failure < 3; ++failure) {
    EXPECT_THAT(classes_tried(peer.call(server)), ElementsAre("fast"));
    peer.finish(3);
  }
  EXPECT_THAT(classes_tried(peer.call(server)), ElementsAre(""));
  peer.finish(0);
  peer.request.host.opencl_cpu_prop.at(0).driver_version = "4.0";
  EXPECT_THAT(classes_tried(peer.call(server)), ElementsAre("fast"));
}

TEST_F(Scheduler, TrialThatProvesSlowLetsTheNextVersionTry) {
  project.add("sum");
  project.add("sum", "mt");
  const TestServer server(project.path());
  EXPECT_THAT(classes_tried(peer.call(server)), ElementsAre("mt"));
  peer.finish(0, "hostfit-trial: flops=1e8 seconds=1\n");
  EXPECT_THAT(classes_tried(peer.call(server)), ElementsAre(""));
}

TEST_F(Scheduler, GpuJobsNameTheirCoprocessorAndNeverAskForAMissingInterface) {
  project.set_classes(
      plan_class("native", "<gpu_type>nvidia</gpu_type><opencl/><ngpus>0.5</ngpus>") +
      plan_class("opencl_ati", "<gpu_type>amd</gpu_type><opencl/>"));
  project.add("sum", "native");
  project.add("sum", "opencl_ati");
  const TestServer server(project.path());
  const std::string reply = BoincPeer(gpu_host).call(server);
  EXPECT_THAT(all_of(reply, "plan_class"),
              ElementsAre("nATIve", "nATIve", "opencl_ati", "opencl_ati"));
  EXPECT_THAT(all_of(reply, "type"), ElementsAre("NVIDIA", "ATI"));
  EXPECT_THAT(all_of(reply, "count"), ElementsAre("0.5", "1"));
  EXPECT_THAT(all_of(reply, "file_info"), SizeIs(3));
}

TEST_F(Scheduler, CommandLineTooLongForAVersionGoesWithTheJob) {
  const std::string arguments = "--seed " + std::string(245, '7');
  project.set_classes(plan_class(
      "long",
      "<max_threads>2</max_threads><nthreads_cmdline/><cmdline>" + arguments + "</cmdline>"));
  project.add("sum", "long", "<trial><command_line>--quick</command_line></trial>");
  const TestServer server(project.path());
  const std::string reply = peer.call(server);
  EXPECT_THAT(
      first_of(reply, "command_line"),
      AllOf(testing::StartsWith("--quick "), HasSubstr(arguments), HasSubstr("--nthreads 2")));
  EXPECT_THAT(all_of(reply, "cmdline"), IsEmpty());
}

TEST_F(Scheduler, DecidingReasonComesFirstAndUnaskedResourcesGoUnmentioned) {
  project.set_classes(plan_class("big_amd",
                                 "<gpu_type>amd</gpu_type><opencl/>"
                                 "<min_gpu_ram_mb>900000</min_gpu_ram_mb>"));
  project.add("a_cpu_app");
  project.add("a_cpu_app", "opencl_nvidia");
  project.add("b_large", "big_amd");
  project.add("c_small", "opencl_ati");
  const TestServer server(project.path());
  BoincPeer host(gpu_host);
  host.request.work = {{"amd", 167077.55, 0}};
  EXPECT_THAT(classes_tried(host.call(server)), ElementsAre("opencl_ati"));
  EXPECT_THAT(
      all_of(host.call(server), "message"),
      AllOf(Each(Not(HasSubstr("nvidia"))), Each(Not(HasSubstr("No cpu"))),
            Contains(HasSubstr("Way out: it takes a")),
            testing::ResultOf([](const auto& all) { return all.at(0) + all.at(1); },
                              testing::ContainsRegex("still in progress.*big_amd.*GPU memory"))));
}

TEST_F(Scheduler, RefusalComesWithItsWayOut) {
  project.add("sum", "", "<min_core_version>8.0.2</min_core_version><trial/>");
  const TestServer server(project.path());
  const std::string reply = peer.call(server);
  EXPECT_THAT(all_of(reply, "message"), ElementsAre(HasSubstr("needs at least 8.0.2"),
                                                    HasSubstr("Way out: with BOINC 8.0.2")));
  EXPECT_THAT(reply, HasSubstr("<message priority=\"notice\">"));
}

TEST_F(Scheduler, HostWithoutTheGpuThatAnAppNeedsIsToldWhich) {
  project.add("sum", "opencl_nvidia");
  project.add("sum", "opencl_ati");
  const TestServer server(project.path());
  EXPECT_THAT(all_of(peer.call(server), "message"),
              ElementsAre(HasSubstr("needs a GPU of type amd or nvidia"),
                          HasSubstr("Way out: if this machine has such a GPU")));

  BoincPeer with_gpus(gpu_host);
  with_gpus.request.work = {{"cpu", 1, 0}};
  EXPECT_THAT(all_of(with_gpus.call(server), "message"),
              ElementsAre(testing::EndsWith("sum has no version for cpu")));
}

TEST_F(Scheduler, HostWhoseDownloadsKeepFailingIsToldOfThePause) {
  project.add("sum");
  const TestServer server(project.path());
  for (int failure = 0; failure < 3; ++failure) {
    EXPECT_THAT(classes_tried(peer.call(server)), SizeIs(1));
    peer.finish(-186);
  }
  EXPECT_THAT(all_of(peer.call(server), "message"),
              ElementsAre(HasSubstr("keep failing to download"),
                          HasSubstr("Way out: it is tried again after")));
}

TEST_F(Scheduler, NewCudaDriverIsANewDriverThoughOpenclsStaysTheSame) {
  project.add("sum", "opencl_nvidia");
  const TestServer server(project.path());
  BoincPeer host(gpu_host);
  const auto trials_under = [&](std::uint32_t cuda_driver) {
    host.request.host.gpus.at(0).cuda.value().driver_number = cuda_driver;
    const std::size_t count = classes_tried(host.call(server)).size();
    host.finish(0);
    return count;
  };
  EXPECT_EQ(trials_under(53599), 1);
  EXPECT_EQ(trials_under(53599), 0);
  EXPECT_EQ(trials_under(55054), 1);
}

TEST_F(Scheduler, MisspeltPlatformIsToldWhatIsOnOfferAndAboutAltPlatform) {
  project.write("apps/sum/1.00/arm-unknown-linux-gnueabihf/sum", "#!/bin/sh\n");
  const TestServer server(project.path());
  peer.request.host.platforms = {"armv7l-unknown-linux-gnueabihf"};
  EXPECT_THAT(all_of(peer.call(server), "message"),
              ElementsAre(HasSubstr("only for arm-unknown-linux-gnueabihf"),
                          HasSubstr("&lt;alt_platform&gt;")));
}

TEST_F(Scheduler, HostWithItsOwnAppsGetsWorkOnlyForThoseAndAReasonForTheRest) {
  project.add("S5R3");
  project.add("einstein_S5R4");
  const TestServer server(project.path());
  peer.request.host.platforms = {"anonymous"};
  peer.request.host.client.own_versions = {
      {.app = "S5R3", .version = 438, .platform = std::string(linux_platform)}};
  for (int lost_replies = 0; lost_replies < 2; ++lost_replies) {
    const std::string reply = peer.call_and_lose_reply(server);
    EXPECT_THAT(all_of(reply, "app_name"), ElementsAre("S5R3"));
    EXPECT_THAT(all_of(reply, "version_num"), ElementsAre("438"));
    EXPECT_THAT(all_of(reply, "file_info"), IsEmpty());
    EXPECT_THAT(all_of(reply, "message"), Contains(HasSubstr("No cpu work for einstein_S5R4")));
  }
}

TEST_F(Scheduler, UnclosedVenueCostsNoWorkAndIsNoted) {
  project.add("sum");
  const TestServer server(project.path());
  const std::string request =
      replaced(recorded_request("success/1-request.xml"), "</global_preferences>",
               "<venue name=\"work\">\n</global_preferences>");
  EXPECT_THAT(classes_tried(server.post("cgi", request).body), SizeIs(1));
  EXPECT_THAT(server.log(), HasSubstr("<venue> is not closed"));
}

TEST_F(Scheduler, ResultsAreAcknowledgedThoughUnknownOrIllFormed) {
  const TestServer server(project.path());
  const std::string reply = server.post("cgi", recorded_request("failures/2-request.xml")).body;
  const SchedulerRequest sent =
      read_scheduler_request(recorded_request("failures/2-request.xml"), "");
  ASSERT_THAT(sent.results, Not(IsEmpty()));
  EXPECT_THAT(all_of(reply, "result_ack"), SizeIs(sent.results.size()));
  EXPECT_THAT(first_of(reply, "message"), HasSubstr("no apps yet"));
}

TEST_F(Scheduler, EveryRecordedHostGetsWorkOrAReason) {
  project.add_pulsar_search();
  const TestServer server(project.path());
  for (const std::filesystem::path& file : files_in(source_path("tests/data/golden/hosts"))) {
    const std::string reply = server.post("cgi", contents_of(file)).body;
    EXPECT_THAT(first_of(reply, "message"), testing::ContainsRegex("^(Trying|No .* work for)"))
        << file;
  }
  EXPECT_GT(metric(server, "hostfit_trials_sent_total"), 40);
}

TEST_F(Scheduler, MessagesStayTextAndShortEnoughForTheClientToShow) {
  project.add("sum");
  const TestServer server(project.path());
  peer.request.host.platforms.assign(60, "</message><project_is_down/> & more");
  const std::string reply = peer.call(server);
  EXPECT_THAT(reply, Not(HasSubstr("<project_is_down")));
  EXPECT_THAT(first_of(reply, "message"),
              AllOf(SizeIs(testing::Lt(1000)), HasSubstr("&lt;/message")));
}

TEST_F(Scheduler, BadRequestIsA200ThatNamesTheCause) {
  const TestServer server(project.path());
  const std::string good = recorded_request("success/1-request.xml");
  for (const auto& [body, cause] : std::map<std::string, std::string>{
           {"hello", "is not XML"},
           {good.substr(0, 3000), "request:"},
           {replaced(good, "<p_ncpus>2", "<p_ncpus>two"), "p_ncpus"},
           {replaced(good, "authenticator", "other"), "no account key"}}) {
    const HttpReply reply = server.post("cgi", body);
    EXPECT_EQ(reply.status, 200);
    EXPECT_THAT(first_of(reply.body, "message"), AllOf(HasSubstr("Refused"), HasSubstr(cause)));
  }
  EXPECT_EQ(metric(server, "hostfit_hosts"), 0);
}

TEST_F(Scheduler, AnotherAccountCanNeitherTakeOverAHostNorFinishItsTrial) {
  project.add("sum");
  const TestServer server(project.path());
  const std::string job = job_in(peer.call(server));
  BoincPeer other = peer;
  other.request.authenticator = "another key";
  other.request.rpc_seqno = 50;
  other.finish(3);
  EXPECT_NE(job_in(other.call(server)), job);
  EXPECT_NE(other.request.host_id, peer.request.host_id);
  EXPECT_THAT(first_of(peer.call(server), "message"), HasSubstr("still in progress"));
}

std::string account(const TestServer& server, std::string_view route, std::string_view email,
                    std::string_view password) {
  const std::string reply =
      server.get(fmt::format("{}_account.php?email_addr={}&passwd_hash={}", route, email, password))
          .body;
  return first_of(reply, "authenticator") + first_of(reply, "error_num");
}

TEST_F(Scheduler, AccountKeyComesFromTheCredentialsOnEveryServerWithTheKeys) {
  const TestServer server(project.path());
  const TestServer twin(project.path(), {"--db", project.path() / "twin.db"});
  const TestProject elsewhere;
  const std::string key = account(server, "create", "ann%40example.org", "abc1");
  EXPECT_THAT(key, testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_EQ(account(server, "lookup", "%20Ann%40Example.org", "ABC1"), key);
  EXPECT_EQ(account(twin, "lookup", "ann%40example.org", "abc1"), key);
  EXPECT_NE(account(TestServer(elsewhere.path()), "create", "ann%40example.org", "abc1"), key);
  EXPECT_EQ(account(server, "lookup", "ann%40example.org", "abc2"), "-206");
  EXPECT_EQ(account(server, "create", "ann%40example.org", "abc2"), "-137");
  EXPECT_EQ(account(server, "create", "", "abc2"), "-205");
}

TEST_F(Scheduler, RegisteredOnlyProjectTakesOnlyKeysThatItGaveOut) {
  project.add("sum");
  const TestServer server(project.path(), {"--registered-only"});
  EXPECT_THAT(first_of(peer.call(server), "message"), HasSubstr("not known here"));
  EXPECT_EQ(account(server, "lookup", "ann%40example.org", "abc1"), "-136");
  peer.request.authenticator = account(server, "create", "ann%40example.org", "abc1");
  EXPECT_THAT(classes_tried(peer.call(server)), SizeIs(1));
}

TEST_F(Scheduler, KeysAndCredentialsReachNeitherTheLogNorTheStore) {
  project.add("sum");
  TestServer server(project.path());
  const std::string password = "30edd632168bccef";
  const std::string key = account(server, "create", "ann%40example.org", password);
  peer.request.authenticator = key;
  peer.call(server);
  peer.finish(3, "init_data.xml says " + key);
  peer.call(server);
  server.post("cgi", key);
  server.post("api/v1/report", R"({"host_key": ")" + key);
  server.post("api/v1/report", R"({"host_key": ")" + key + R"(", "host": {}})");
  server.process().stop(SIGKILL);

  std::string kept = server.log();
  for (const std::filesystem::path& file : files_in(project.path())) kept += contents_of(file);
  for (const std::string& secret : {key, password, std::string("example.org")}) {
    EXPECT_FALSE(contains(kept, secret)) << secret;
  }
}

}  // namespace
}  // namespace hostfit::test
