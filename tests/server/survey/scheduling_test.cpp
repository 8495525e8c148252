#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "routes/boinc/survey_call.hpp"
#include "server/routes/fixtures.hpp"
#include "server/survey/stand_in_client.hpp"
#include "support/text.hpp"

// A host that plays BOINC's client and the survey's job against the scheduler's own functions, with
// a clock that the test moves.
namespace hostfit::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

OpenclDevice cpu_driver(const std::string& vendor, const std::string& version) {
  return {.name = "Test CPU",
          .vendor = vendor,
          .platform_vendor = vendor,
          .platform_version = "OpenCL 1.2",
          .device_version = "OpenCL 1.2",
          .driver_version = version};
}

Gpu radeon(const std::string& name, double gibibytes) {
  return {.vendor = Vendor::amd,
          .name = name,
          .peak_flops = Flops{gibibytes * 1e12},
          .have_opencl = true,
          .opencl = {{.name = name,
                      .vendor = "Advanced Micro Devices, Inc.",
                      .global_memory = gibibytes * gibibyte,
                      .platform_version = "OpenCL 2.0",
                      .device_version = "OpenCL 2.0",
                      .driver_version = "3000.1"}}};
}

class Surveying : public testing::Test {
 protected:
  Surveying() {
    add_survey(project.path(), {write_stand_in_client(work)});
    request.host.opencl_cpu_prop = {cpu_driver("Intel(R) Corporation", "1.2"),
                                    cpu_driver("Advanced Micro Devices, Inc.", "1214.3")};
    machine.cpu.physical_cores = 1;
    machine.opencl_cpu_prop = request.host.opencl_cpu_prop;
    machine.opencl_cpu_prop[0].icd = "intel.icd";
    machine.opencl_cpu_prop[1].icd = "amd.icd";
  }

  void add_version(const std::string& name, const std::string& tags) {
    classes_ += plan_class(name, tags);
    project.set_classes(classes_);
    project.add("sum", name);
  }

  void add_opencl_version(const std::string& tags = "") {
    add_version("cl", "<opencl/><cmdline>--driver {opencl_driver}</cmdline>" + tags);
  }

  /// The client describes the first card, and counts them all.
  void add_cards(std::vector<Gpu> cards) {
    request.host.gpus = {cards.front()};
    request.host.gpus[0].count = static_cast<std::uint32_t>(cards.size());
    request.work.push_back({"amd", 86400, 1});
    for (std::uint32_t number = 0; Gpu& card : cards) {
      card.opencl[0].device_index = number;
      card.boinc_numbers = {number++};
    }
    machine.gpus = std::move(cards);
  }

  /// One request and its reply. Returns the command lines of the versions that it sends.
  std::vector<std::string> call() {
    if (!snapshot) snapshot = server::load_snapshot(project.path());
    server::SurveyCall survey(*snapshot, request, stored, now, is_off);
    server::WorkPlan plan =
        server::plan_work(snapshot->project, request, {}, {}, now, survey, nullptr);
    survey.add_to(plan.decision);
    stored = plan.decision.survey.value_or(stored);
    judged = survey.host();
    next_call = survey.next_call();
    reply = survey.reply_xml("http://project/");
    for (const server::Message& message : plan.messages) reply += message.text + '\n';
    jobs.clear();
    for (const std::string& result : all_of(reply, "result")) {
      jobs.push_back(first_of(result, "plan_class"));
      request.unfinished_results.push_back(first_of(result, "name"));
    }
    request.host_id = 1;
    reported = std::exchange(request.results, {});
    now += 1s;
    std::vector<std::string> sent;
    sent.reserve(plan.assignments.size());
    for (const server::Assignment& each : plan.assignments) {
      sent.emplace_back(trim(each.choice.plan_class() + ' ' + each.choice.command_line()));
    }
    return sent;
  }

  /// Ends the oldest job.
  void end_job(const std::string& output, int status = 0) {
    request.results.push_back(
        {.name = request.unfinished_results.at(0), .exit_status = status, .stderr_out = output});
    request.unfinished_results.erase(request.unfinished_results.begin());
  }

  /// Intel's driver fails, and AMD's works.
  [[nodiscard]] Host cpu_report() const {
    Host report = machine;
    report.opencl_cpu_prop[0].verified = false;
    report.opencl_cpu_prop[0].failed_step = ProofStep::create_context;
    report.opencl_cpu_prop[1].verified = true;
    report.opencl_cpu_prop[1].measured_flops = Flops{1e9};
    return report;
  }

  void report_cpu() { end_job(write_survey_report(cpu_report())); }

  void report_card(std::size_t card, bool works = true) {
    Host report = machine;
    report.gpus.at(card).opencl[0].verified = works;
    end_job(write_survey_report(report));
  }

  TestProject project;
  TempDir work;
  SchedulerRequest request = BoincPeer().request;
  Host machine;  ///< As a survey lists it.
  std::shared_ptr<server::Snapshot> snapshot;
  server::ResourceIsOff is_off;
  server::UnixTime now{1'800'000'000s};
  std::string stored;

  // Of the last call.
  std::string reply;
  std::vector<std::string> jobs;
  std::vector<ReportedResult> reported;
  std::optional<std::chrono::seconds> next_call;
  Host judged;

 private:
  std::string classes_;
};

TEST_F(Surveying, FirstJobIsToldTheDriverThatWorks) {
  add_opencl_version();
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(jobs, ElementsAre("survey_cpu"));
  EXPECT_THAT(reply, HasSubstr("Sending the hostfit survey"));
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(jobs, IsEmpty());
  EXPECT_EQ(next_call, server::longest_survey_wait - 1s);

  report_cpu();
  EXPECT_THAT(call(), ElementsAre("cl --driver amd"));
  EXPECT_EQ(next_call, std::nullopt);
  EXPECT_EQ(judged.cpu.physical_cores, 1U);
  EXPECT_EQ(judged.opencl_cpu_prop.size(), 2);
}

TEST_F(Surveying, VersionThatNoSurveyCanRefuseDoesNotWait) {
  project.add("sum");
  EXPECT_THAT(call(), ElementsAre(""));
  EXPECT_EQ(jobs.size(), 1);
}

TEST_F(Surveying, ProofHoldsAndAMeasuredSpeedRefusesNobody) {
  add_opencl_version("<require_proof/><min_measured_flops>2e9</min_measured_flops>");
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(reply, Not(HasSubstr("No cpu work")));
  report_cpu();
  EXPECT_THAT(call(), ElementsAre("cl --driver amd"));
}

TEST_F(Surveying, HappensOnceAndAgainWhenADriverChanges) {
  add_opencl_version();
  call();
  Host report = cpu_report();
  report.opencl_cpu_prop[0].verified = true;
  report.opencl_cpu_prop[0].failed_step.reset();
  end_job(write_survey_report(report));
  call();

  const std::string before = stored;
  now += std::chrono::days(400);
  request.client_start_time += 1e7;
  request.host.disk_free = 9 * gibibyte;
  request.host.cpu.fpops = Flops{3e9};
  request.host.opencl_cpu_prop[0].clock_mhz = 800;
  std::ranges::reverse(request.host.opencl_cpu_prop);
  call();
  EXPECT_EQ(stored, before);
  EXPECT_TRUE(judged.surveyed);

  request.host.opencl_cpu_prop[0].driver_version = "2000.1";
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_EQ(jobs.size(), 1);
  EXPECT_EQ(judged, request.host);
}

TEST_F(Surveying, FindsCpuDriversThatARestartedClientNoLongerLists) {
  add_opencl_version();
  request.host.opencl_cpu_prop.clear();
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(reply, Not(HasSubstr("No cpu work")));
  report_cpu();
  EXPECT_THAT(call(), ElementsAre("cl --driver amd"));

  request.client_start_time += 100;
  EXPECT_THAT(call(), ElementsAre("cl --driver amd"));
  ASSERT_THAT(jobs, ElementsAre("survey_cpu"));
  Host without_amd = cpu_report();
  without_amd.opencl_cpu_prop.pop_back();
  end_job(write_survey_report(without_amd));
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(jobs, IsEmpty());
}

TEST_F(Surveying, RestartAloneBringsNoneWhereNoVersionUsesCpuDrivers) {
  project.add("sum");
  call();
  report_cpu();
  call();
  request.client_start_time += 100;
  request.host.opencl_cpu_prop.clear();
  call();
  EXPECT_THAT(jobs, IsEmpty());
  EXPECT_EQ(judged.opencl_cpu_prop.size(), 2);
}

TEST_F(Surveying, CardIsProvedOnceItsExclusionIsLifted) {
  add_version("gpu", "<gpu_type>amd</gpu_type><opencl/><require_proof/>");
  add_cards({radeon("Ellesmere", 8), radeon("Ellesmere", 8)});
  machine.gpus[1].unused = true;
  call();
  report_cpu();
  report_card(0);
  report_card(0);
  EXPECT_THAT(call(), ElementsAre("gpu"));

  request.client_start_time += 100;
  call();
  machine.gpus[1].unused = false;
  report_cpu();
  EXPECT_THAT(call(), IsEmpty());
  ASSERT_THAT(jobs, ElementsAre("survey_amd", "survey_amd"));
  report_card(0);
  report_card(1);
  EXPECT_THAT(call(), ElementsAre("gpu"));
}

TEST_F(Surveying, ThatGoesWrongLeavesTheHostAsItWas) {
  add_opencl_version();
  const std::string good = write_survey_report(cpu_report());
  const std::string mark(survey_mark);
  const std::vector<std::pair<std::string, int>> endings{
      {good, 1},
      {"", 0},
      {good.substr(0, good.size() / 2), 0},
      {good.substr(good.size() / 2), 0},
      {mark + "[]", 0},
      {mark + std::string(50'000, '['), 0},
      {mark + R"({"gpus":7})", 0},
      {replaced(good, "Test CPU", std::string(70'000, 'x')), 0},
  };
  for (const auto& [output, status] : endings) {
    stored.clear();
    request.unfinished_results.clear();
    call();
    end_job(output, status);
    EXPECT_THAT(call(), ElementsAre("cl --driver intel")) << output.substr(0, 80);
    EXPECT_EQ(judged, request.host);
    EXPECT_THAT(jobs, IsEmpty());
  }
  now += 25h;
  EXPECT_THAT(call(), ElementsAre("cl --driver intel"));
  EXPECT_EQ(jobs.size(), 1);
}

TEST_F(Surveying, ThatNeverReturnsHoldsWorkBackOnlyBriefly) {
  add_opencl_version();
  call();
  now += server::longest_survey_wait;
  EXPECT_THAT(call(), ElementsAre("cl --driver intel"));
  now += 48h;
  report_cpu();
  EXPECT_THAT(call(), ElementsAre("cl --driver amd"));
}

TEST_F(Surveying, ThatIsLostIsSentAgainTwiceAndHoldsNothingBack) {
  add_opencl_version();
  call();
  std::size_t sent = 0;
  for (int round = 0; round < 5; ++round) {
    request.unfinished_results.clear();
    EXPECT_THAT(call(), ElementsAre("cl --driver intel"));
    sent += jobs.size();
  }
  EXPECT_EQ(sent, 2);
}

TEST_F(Surveying, ReportOfAJobThatWasNeverSentCountsForNothing) {
  add_opencl_version();
  call();
  request.results.push_back(
      {.name = "hostfit_survey_1_1", .stderr_out = write_survey_report(cpu_report())});
  call();
  EXPECT_EQ(judged, request.host);
}

TEST_F(Surveying, ReportCannotAddGpusOrProveWhatItsJobWasNotGiven) {
  add_cards({radeon("Ellesmere", 4)});
  request.work.pop_back();
  call();
  Host report = cpu_report();
  report.gpus[0].opencl[0].verified = true;
  report.gpus.push_back({.vendor = Vendor::nvidia, .name = "GeForce"});
  report.opencl_cpu_prop.pop_back();
  report.memory = 4096 * gibibyte;
  end_job(write_survey_report(report));
  call();
  ASSERT_EQ(judged.gpus.size(), 1);
  EXPECT_EQ(judged.gpus[0].opencl[0].verified, std::nullopt);
  EXPECT_EQ(judged.opencl_cpu_prop.size(), 2);
  EXPECT_EQ(judged.memory, request.host.memory);
}

TEST_F(Surveying, NoDamageToAReportOrToTheStoredTextStopsARequest) {
  add_opencl_version();
  add_cards({radeon("Baffin", 2), radeon("Ellesmere", 8)});
  const std::string good = write_survey_report(cpu_report());
  std::mt19937 dice(17);  // NOLINT(bugprone-random-generator-seed)
  const auto damaged = [&](std::string text) {
    text[dice() % text.size()] = "0123456789abcdef\"{}[],:-"[dice() % 24];
    return text;
  };
  for (int round = 0; round < 100; ++round) {
    stored.clear();
    request.unfinished_results.clear();
    call();
    end_job(damaged(good));
    ASSERT_NO_THROW(call());
    stored = damaged(stored);
    ASSERT_NO_THROW(call());
  }
}

TEST_F(Surveying, HostThatChangesAtEveryCallIsSoonLeftAlone) {
  add_opencl_version();
  std::size_t sent = 0;
  for (int round = 0; round < 20; ++round) {
    request.host.opencl_cpu_prop[1].driver_version = std::to_string(round);
    call();
    sent += jobs.size();
  }
  EXPECT_EQ(sent, 6);
  EXPECT_EQ(call().size(), 1);
}

TEST_F(Surveying, IsNotSentWhereItIsUnwantedOrCannotRun) {
  add_opencl_version();
  const SchedulerRequest usual = request;
  const std::vector<std::function<void()>> changes{
      [&] { request.dont_send_work = true; },
      [&] { request.work.clear(), request.work_req_seconds = 0; },
      [&] { request.host.platforms = {"anonymous"}; },
      [&] { request.host.platforms = {"x86_64-apple-darwin"}; },
      [&] { request.host.os_version = "CentOS 5 [2.6.18|libc 2.5]"; },
      [&] { request.host.disk_free = Bytes{1000}; },
      [&] { request.code_sign_key = "another project's"; },
      [&] { is_off = [](std::string_view) { return true; }; },
  };
  for (std::size_t at = 0; at < changes.size(); ++at) {
    request = usual;
    stored.clear();
    changes[at]();
    call();
    EXPECT_THAT(jobs, IsEmpty()) << at;
    EXPECT_EQ(next_call, std::nullopt) << at;
  }
}

TEST_F(Surveying, DriverIsSaidToHangOnlyTheSecondTime) {
  add_opencl_version("<opencl_driver>intel</opencl_driver>");
  Host report = cpu_report();
  report.drivers = {{.icd = "intel.icd", .status = DriverStatus::timeout}};
  call();
  end_job(write_survey_report(report));
  call();
  EXPECT_EQ(judged.opencl_cpu_prop[0].verified, std::nullopt);
  ASSERT_EQ(jobs.size(), 1);
  end_job(write_survey_report(report));
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_EQ(judged.opencl_cpu_prop[0].verified, false);
  EXPECT_THAT(jobs, IsEmpty());
}

TEST_F(Surveying, FirstFindingIsToldOnceUnlessTheReplyIsLost) {
  machine.findings = {{"device_failing", "Intel's driver fails.", "Remove it.", "apt remove x"},
                      {"no_driver", "A second matter."}};
  call();
  report_cpu();
  call();
  EXPECT_THAT(reply, AllOf(HasSubstr("Intel's driver fails."), HasSubstr("Remove it."),
                           HasSubstr(": apt remove x<"), HasSubstr("notice"),
                           Not(HasSubstr("second matter"))));
  request.results = reported;
  call();
  EXPECT_THAT(reply, HasSubstr("driver fails"));
  call();
  EXPECT_THAT(reply, Not(HasSubstr("driver fails")));

  // It may have been mended since.
  now += 25h;
  call();
  ASSERT_EQ(jobs.size(), 1);
  report_cpu();
  call();
  EXPECT_THAT(reply, Not(HasSubstr("driver fails")));
  EXPECT_EQ(judged.findings.size(), 2);
}

TEST_F(Surveying, CommandThatWouldBeCutIsNotShown) {
  machine.findings = {{"device_failing", "It fails.", "Mend it.", "rm a " + std::string(900, 'b')}};
  call();
  report_cpu();
  call();
  EXPECT_THAT(reply, AllOf(HasSubstr("Mend it."), Not(HasSubstr("rm a"))));
}

TEST_F(Surveying, MissingLibraryRefusesAVersionUntilItIsInstalled) {
  project.add("sum", "", "<trial/><needs><library>libgomp.so.1</library></needs>");
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_EQ(first_of(reply, "command_line"), "survey --libraries=libgomp.so.1");
  machine.libraries = {{"libgomp.so.1", false}};
  report_cpu();
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(reply, AllOf(HasSubstr("needs the library libgomp.so.1"),
                           HasSubstr("install the library libgomp.so.1 and restart BOINC")));

  request.client_start_time += 100;
  call();
  machine.libraries[0].found = true;
  report_cpu();
  EXPECT_THAT(call(), ElementsAre(""));
}

TEST_F(Surveying, NewVersionWaitsUntilItsLibraryWasLookedFor) {
  project.add("plain");
  call();
  report_cpu();
  call();
  project.add("sum", "", "<trial/><needs><library>libfftw3.so.3</library></needs>");
  snapshot.reset();
  EXPECT_EQ(call().size(), 1);
  machine.libraries = {{"libfftw3.so.3", true}};
  report_cpu();
  EXPECT_EQ(call().size(), 2);
  EXPECT_THAT(jobs, IsEmpty());
}

TEST_F(Surveying, EachCardIsProvedInAJobOfItsOwn) {
  add_version("gpu", "<gpu_type>amd</gpu_type><opencl/><require_proof/>");
  add_cards({radeon("Ellesmere", 8), radeon("Ellesmere", 8)});
  call();
  EXPECT_THAT(jobs, ElementsAre("survey_cpu", "survey_amd", "survey_amd"));
  EXPECT_EQ(all_of(reply, "app_version").size(), 2);
  EXPECT_EQ(first_of(first_of(reply, "coproc"), "type"), "ATI");
  report_cpu();
  report_card(0);
  report_card(0);
  EXPECT_THAT(call(), IsEmpty());
  ASSERT_EQ(jobs.size(), 2);
  report_card(1);
  report_card(0);
  EXPECT_THAT(call(), ElementsAre("gpu"));
  EXPECT_THAT(jobs, IsEmpty());
  EXPECT_EQ(judged.opencl_cpu_prop[1].verified, true);
}

TEST_F(Surveying, UnlikeCardsGetTheLinesThatKeepAnAppOffTheLesser) {
  add_version("gpu", "<gpu_type>amd</gpu_type><opencl/><min_gpu_ram_mb>4096</min_gpu_ram_mb>");
  add_cards({radeon("Baffin", 2), radeon("Ellesmere", 8)});
  machine.client.project_url = "https://project.example/";
  call();
  report_cpu();
  report_card(0);
  report_card(1);
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(reply, HasSubstr("device 0, Baffin ("));
  EXPECT_THAT(reply, HasSubstr("<exclude_gpu><url>https://project.example/</url><type>ATI</type>"
                               "<device_num>0</device_num><app>sum</app></exclude_gpu>"));

  request.client_start_time += 100;
  call();
  machine.gpus[0].excluded_apps = {"sum"};
  report_cpu();
  EXPECT_THAT(call(), ElementsAre("gpu"));
}

TEST_F(Surveying, CardThatBoincDoesNotUseNeitherHelpsNorHinders) {
  add_version("gpu",
              "<gpu_type>amd</gpu_type><opencl/><max_gpu_peak_flops>3e12</max_gpu_peak_flops>");
  add_version("big", "<gpu_type>amd</gpu_type><opencl/><min_gpu_ram_mb>4096</min_gpu_ram_mb>");
  add_cards({radeon("Baffin", 2), radeon("Ellesmere", 8)});
  request.host.gpus[0].count = 1;
  machine.gpus[1].unused = true;
  call();
  report_cpu();
  report_card(0);
  EXPECT_THAT(call(), ElementsAre("gpu"));
  EXPECT_THAT(jobs, IsEmpty());
}

TEST_F(Surveying, RestartLooksAgainForAnExcludedCardAndNotForALesserOne) {
  add_cards({radeon("Ellesmere", 8), radeon("Baffin", 2)});
  machine.gpus[1].unused = true;
  for (const std::uint32_t counted : {1U, 2U}) {
    request.host.gpus[0].count = counted;
    call();
    report_cpu();
    while (!request.unfinished_results.empty()) report_card(0);
    call();
    request.client_start_time += 100;
    call();
    EXPECT_EQ(jobs.size(), counted - 1);
  }
}

TEST_F(Surveying, FailingCardGetsNoVersion) {
  add_version("gpu", "<gpu_type>amd</gpu_type><opencl/>");
  add_cards({radeon("Ellesmere", 8)});
  EXPECT_THAT(call(), IsEmpty());
  report_cpu();
  EXPECT_THAT(call(), IsEmpty());
  report_card(0, false);
  EXPECT_THAT(call(), IsEmpty());
  EXPECT_THAT(reply, HasSubstr("No amd work for sum"));
}

TEST_F(Surveying, SchedulerKeepsEachHostsSurveyApartAndOverARestart) {
  add_opencl_version();
  BoincPeer first;
  BoincPeer second;
  first.request.host = second.request.host = request.host;
  second.request.authenticator = "another account";
  {
    const TestServer server(project.path());
    EXPECT_THAT(first.call(server), HasSubstr("<next_rpc_delay>"));
    second.call(server);
    first.finish(0, write_survey_report(cpu_report()));
    second.finish(1);
    EXPECT_EQ(first_of(first.call(server), "cmdline"), "--driver amd");
    EXPECT_EQ(first_of(second.call(server), "cmdline"), "--driver intel");
    EXPECT_THAT(first.request.results, IsEmpty());
    EXPECT_EQ(metric(server, R"(hostfit_survey_outcomes_total{outcome="succeeded"})"), 1);
    EXPECT_EQ(metric(server, R"(hostfit_survey_outcomes_total{outcome="failed"})"), 1);
  }
  const TestServer server(project.path());
  EXPECT_THAT(first.call(server), Not(HasSubstr("hostfit_survey")));
  const server::Store store(project.path() / "hostfit.db", server::Store::Mode::existing);
  EXPECT_TRUE(store.find_host(first.request.host_id).value().host.surveyed);
  EXPECT_FALSE(store.find_host(second.request.host_id).value().host.surveyed);
}

}  // namespace
}  // namespace hostfit::test
