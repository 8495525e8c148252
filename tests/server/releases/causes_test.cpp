#include "fleet/causes.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "decide/ranking.hpp"
#include "fleet/versions.hpp"

#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "server/fleet/test_fleet.hpp"
#include "steering/loaded_versions.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// As a BOINC client reports it.
TrialOutcome failure_with(int status, const std::string& output = {}) {
  return outcome_of(ReportedResult{.state = 3, .exit_status = status, .stderr_out = output});
}

constexpr double job_operations = 1e12;

TrialOutcome success_at(double gigaflops) {
  const Flops speed{gigaflops * 1e9};
  return {TrialState::succeeded, 0, speed, "", job_operations / speed.value};
}

TEST(Symptoms, AreToldFromEachSystemsOwnWords) {
  for (const auto& [status, output, expected] :
       std::vector<std::tuple<int, std::string, std::string>>{
           {1,
            "./a: /lib/libc.so.6: version `GLIBC_2.34' not found (required by ./a)\n"
            "./a: /lib/libm.so.6: version `GLIBC_2.29' not found (required by ./a)",
            "missing_symbol GLIBC_2.34"},
           {1, "libstdc++.so.6: version `GLIBCXX_3.4.29' not found",
            "missing_symbol GLIBCXX_3.4.29"},
           {127, "a: symbol lookup error: a: undefined symbol: clFoo", "missing_symbol clFoo"},
           {127, "a: error while loading shared libraries: libgomp.so.1: cannot open shared object",
            "missing_library libgomp.so.1"},
           {6, "dyld: Library not loaded: @rpath/libomp.dylib", "missing_library libomp.dylib"},
           {-1073741515, "", "missing_library "},
           {-1073741795, "", "illegal_instruction "},
           {132, "", "illegal_instruction "},
           {4, "<message>\nprocess got signal 4</message>", "illegal_instruction "},
           {193, "SIGILL: illegal instruction\nStack trace", "illegal_instruction "},
           {4, "<message>\nprocess exited with code 4 (0x4, -252)</message>",
            "other exit status 4"},
           {11, "<message>\nprocess got signal 11</message>", "crash "},
           {1, "no kernel image is available for execution on the device", "no_kernel_image "},
           {1, "CUDA driver version is insufficient for CUDA runtime version", "old_driver "},
           {1, "clBuildProgram failed: -11", "kernel_build "},
           {134, "terminate called after throwing an instance of 'std::bad_alloc'", "memory "},
           {198, "", "memory "},
           {197, "", "time "},
           {124, "", "time "},
           {1, "built against GLIBC_2.17", "other exit status 1"}}) {
    const Symptom symptom = symptom_of(failure_with(status, output));
    EXPECT_EQ(fmt::format("{} {}", name_of(symptom.kind), symptom.subject), expected) << output;
  }
  EXPECT_EQ(symptom_of({.state = TrialState::failed, .invalid = true}).kind,
            FailureKind::invalid_result);
}

TEST(Symptoms, AreNotLostBehindACrashDumpOrLongOutput) {
  const std::string filler(3 * max_detail_bytes, 'x');
  const auto kind_of_output = [](int status, const std::string& output) {
    return symptom_of(failure_with(status, output)).kind;
  };
  EXPECT_EQ(kind_of_output(193, "SIGILL: illegal instruction\nStack trace (40 frames):\n" + filler),
            FailureKind::illegal_instruction);
  EXPECT_EQ(kind_of_output(4, "<message>\nprocess got signal 4</message>\n" + filler),
            FailureKind::illegal_instruction);
  EXPECT_EQ(
      kind_of_output(3, "no kernel image\nEngaging BOINC Windows Runtime Debugger...\n" + filler),
      FailureKind::no_kernel_image);
}

Host pc_with_glibc(const std::string& glibc) {
  Host host = pc();
  host.os_version = "Debian [5.10.0|libc " + glibc + "]";
  return host;
}

Host pc_with_nvidia(const std::string& model, const std::string& driver, int capability = 8,
                    double gibibytes = 8) {
  Host host = with_card(pc(), Vendor::nvidia, gibibytes);
  Gpu& gpu = host.gpus.front();
  gpu.name = gpu.opencl.front().name = model;
  gpu.opencl.front().vendor = "NVIDIA Corporation";
  gpu.opencl.front().driver_version = driver;
  gpu.cuda.emplace().compute_capability = Version::of(capability, 0);
  return host;
}

/// The parameter tells whether the runs are real jobs, as a gateway stores them, or trials.
class Causes : public testing::TestWithParam<bool> {
 protected:
  /// Adds a version of the app "a". The hosts that are added next run it.
  void release(std::uint32_t number, const std::string& plan_class, const std::string& tags = {},
               const std::string& platform = linux64) {
    folder.add(fmt::format("a/{}/{}{}{}", version_text(number), platform,
                           plan_class.empty() ? "" : "__", plan_class),
               tags);
    key = {"a", number, platform, plan_class};
    reload();
  }
  void reload() {
    project = folder.load(Dialect::corrected, {.content_ids = true});
    ASSERT_THAT(project.faults, IsEmpty());
  }

  /// Each host has an account and a network of its own, unless `account` is given.
  void add_hosts(int count, const Host& host, const std::vector<TrialOutcome>& outcomes,
                 int account = 0) {
    for (int n = 0; n < count; ++n) run_on(++hosts, host, outcomes, account);
  }
  void run_on(int id, const Host& host, const std::vector<TrialOutcome>& outcomes,
              int account = 0) {
    const AppVersion& version = *find_version(project, key, {});
    const Question question(project, host);
    const DeviceSetup setup = setup_of(host, class_verdict(question, version));
    KeptDecision decision;
    std::vector<ReportedOutcome> jobs;
    for (const TrialOutcome& outcome : outcomes) {
      const std::string name = std::to_string(++runs);
      if (GetParam()) {
        jobs.push_back(
            {name, outcome,
             SentJob{name, key, setup, current_time(), version.content_id, job_operations}});
      } else {
        decision.new_trials.push_back(
            {name, key, setup, current_time(), {}, outcome, version.content_id});
      }
    }
    const int owner = account != 0 ? account : id;
    const std::string text = fmt::format("10.{}.{}.1", owner / 256, owner % 256);
    fleet.store.check_in({.account_key = text, .address = text, .boinc = BoincIdentity{id, owner}},
                         host, jobs, [&](const Visit&) { return decision; });
  }

  [[nodiscard]] std::vector<FailureCause> causes(CauseThresholds least = {}) const {
    return find_causes(fleet.store, project, least, {.threads = 2});
  }
  [[nodiscard]] FailureCause only_cause() const {
    const std::vector<FailureCause> found = causes();
    EXPECT_EQ(found.size(), 1);
    return found.at(0);
  }

  /// Does what the instruction says.
  void paste(const Proposal& proposal) {
    if (contains(proposal.instruction, "copy that file")) {
      std::filesystem::copy_file(project.class_file, proposal.file);
    }
    std::string text = proposal.paste;
    if (!contains(proposal.instruction, "Save this")) {
      const std::string end = contains(proposal.instruction, "</version>") ? "</version>"
                              : contains(proposal.instruction, "</plan_classes>")
                                  ? "</plan_classes>"
                                  : "</plan_class>";
      text = replaced(contents_of(proposal.file), end, text + end);
    }
    folder.write(std::filesystem::relative(proposal.file, folder.path()).string(), text);
    reload();
  }
  [[nodiscard]] bool admits(const Host& host) const {
    const Question question(project, host);
    return class_verdict(question, *find_version(project, key, {})).outcome == Outcome::pass;
  }

  /// Three hosts fail and three work. The proposal must part them, and then be gone.
  void expect_proposal(const Host& failing, const Host& working, const TrialOutcome& outcome,
                       const std::string& condition) {
    add_hosts(3, failing, {outcome});
    add_hosts(3, working, {good});
    const FailureCause cause = only_cause();
    EXPECT_THAT(cause.proposal.xml, HasSubstr(condition));
    EXPECT_EQ(cause.refused_hosts, 3);
    paste(cause.proposal);
    EXPECT_FALSE(admits(failing));
    EXPECT_TRUE(admits(working));
    EXPECT_THAT(causes(), IsEmpty());
  }

  [[nodiscard]] std::string printed(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, {"--db", fleet.database()});
    words.insert(words.begin(), program_path("hostfit-server"));
    const Finished done = run(words);
    EXPECT_EQ(done.status, 0) << done.err;
    return done.out;
  }

  const std::string gpu_class = "opencl_nvidia";
  const TrialOutcome good{TrialState::succeeded};
  const TrialOutcome bad = failure_with(1, "oops");
  TestFleet fleet;
  ProjectFolder folder;
  Project project;
  VersionKey key;
  int hosts = 0;
  int runs = 0;
};

INSTANTIATE_TEST_SUITE_P(, Causes, testing::Bool(),
                         [](const auto& tested) { return tested.param ? "RealJobs" : "Trials"; });

TEST_P(Causes, AVersionThatFailsEverywhereIsBlamedItselfUntilItIsRetired) {
  const auto host = [](int id) {
    return pc_with_nvidia(fmt::format("RTX {}", id % 4), fmt::format("{}.1", 535 + (id % 6 * 5)));
  };
  release(100, gpu_class);
  for (int id = 1; id <= 36; ++id) run_on(id, host(id), {good});
  release(101, gpu_class);
  for (int id = 1; id <= 36; ++id) run_on(id, host(id), {bad, bad, bad});

  const FailureCause cause = only_cause();
  EXPECT_EQ(cause.blame, Blame::build);
  EXPECT_EQ(cause.failures, 108);
  EXPECT_THAT(cause.proposal.paste, IsEmpty());
  EXPECT_THAT(printed({"exclusions"}), AllOf(HasSubstr("The build itself is at fault"),
                                             testing::Not(HasSubstr("<exclude_driver>"))));

  release(101, gpu_class, "<deprecated/>");
  EXPECT_EQ(printed({"exclusions", folder.path()}), "There is no exclusion to propose.\n");
  EXPECT_THAT(printed({"versions", folder.path()}),
              AllOf(HasSubstr("(opencl_nvidia): retired"), HasSubstr("0 of 108 ")));
}

TEST_P(Causes, MendedFilesStartWithACleanSlate) {
  release(100, "");
  add_hosts(3, pc(), {bad});
  EXPECT_EQ(only_cause().blame, Blame::build);
  folder.write("apps/a/1.00/" + linux64 + "/a_1.00_" + linux64, "mended");
  reload();
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_P(Causes, AMissingGlibcBecomesANeedOfThatVersionAlone) {
  release(100, "mt");
  release(101, "mt", "<trial/>");
  const TrialOutcome too_old = failure_with(1, "./a: libc.so.6: version `GLIBC_2.34' not found");
  add_hosts(2, pc_with_glibc("2.27"), {too_old});
  add_hosts(2, pc_with_glibc("2.31"), {too_old});
  fleet.add(pc_with_glibc("2.17"));
  fleet.add(pc_with_glibc("2.36"));

  const FailureCause cause = only_cause();
  EXPECT_EQ(cause.proposal.paste, "<needs>\n    <glibc>2.34</glibc>\n</needs>\n");
  EXPECT_EQ(cause.refused_hosts, 5);
  EXPECT_EQ(cause.left_without, GetParam() ? 5 : 0) << "BOINC hides the version before";
  paste(cause.proposal);
  EXPECT_FALSE(admits(pc_with_glibc("2.33")));
  EXPECT_TRUE(admits(pc_with_glibc("2.34")));
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_P(Causes, AnIllegalInstructionLeadsToTheFeature) {
  release(100, "");
  expect_proposal(pc("sse2 sse4_2 avx"), pc("sse2 sse4_2 avx avx2 fma"), failure_with(132),
                  "<cpu_feature>avx2<");
}

TEST_P(Causes, AMissingEntryPointLeadsToTheSystem) {
  release(100, "mt", "", "windows_x86_64");
  const auto windows = [](const std::string& kernel) {
    Host host = pc("sse2", "windows_x86_64");
    host.os_name = "Microsoft Windows";
    host.os_version = "Professional x64 Edition, (" + kernel + ")";
    return host;
  };
  expect_proposal(windows("06.01.7601.00"), windows("10.00.19045.00"), failure_with(-1073741511),
                  "<windows>8<");
}

TEST_P(Causes, NoKernelImageLeadsToTheGenerationOfTheCard) {
  release(100, gpu_class);
  expect_proposal(pc_with_nvidia("GTX 750", "535.1", 5), pc_with_nvidia("A100", "550.1"),
                  failure_with(1, "no kernel image is available"), "<min_nvidia_compcap>502<");
}

TEST_P(Causes, TooLittleMemoryLeadsToTheSizeOfTheCard) {
  folder.define(plan_class("gpu", "<gpu_type>nvidia</gpu_type><opencl/>"));
  const std::string before = contents_of(folder / "plan_class_spec.xml");
  release(100, "gpu");
  expect_proposal(pc_with_nvidia("Small", "535.1", 8, 2), pc_with_nvidia("Large", "535.1"),
                  failure_with(1, "CL_MEM_OBJECT_ALLOCATION_FAILURE"), "<min_gpu_ram_mb>2700<");
  EXPECT_EQ(contents_of(folder / "plan_class_spec.xml") == before, GetParam())
      << "BOINC's own file is left alone behind a gateway";
}

Host with_memory(Host host, double mebibytes) {
  host.memory = mebibytes * mebibyte;
  return host;
}

TEST_P(Causes, TooLittleMainMemoryLeadsToABoundThatLeavesTheJobAsItWas) {
  release(100, "mt");
  expect_proposal(with_memory(pc(), 3900), pc(), failure_with(134, "std::bad_alloc"),
                  "<min_usable_ram_mb>4096<");
  EXPECT_FALSE(admits(with_memory(pc(), 4095)));
  EXPECT_TRUE(admits(with_memory(pc(), 4096)));
  const Host host = pc();
  const AppVersion& version = project.apps[0].versions[0];
  EXPECT_EQ(command_line(*version.rules, class_verdict(Question(project, host), version)),
            "--nthreads 4");
}

TEST_P(Causes, AVersionWithNoClassGetsOneForItsMemoryThatLintAccepts) {
  release(100, "");
  add_hosts(3, with_memory(pc(), 900), {failure_with(198)});
  add_hosts(3, pc(), {good});
  const FailureCause cause = only_cause();
  EXPECT_EQ(cause.trait, "memory");
  paste(cause.proposal);
  release(100, "cpu_v100");
  EXPECT_FALSE(admits(with_memory(pc(), 1023)));
  EXPECT_TRUE(admits(with_memory(pc(), 1024)));
  const Finished lint =
      run({program_path("hostfit-server"), "lint", "--strict", cause.proposal.file});
  EXPECT_EQ(lint.status, 0) << lint.out;
}

TEST_P(Causes, AGpuVersionThatLacksMainMemoryGetsTheSameBound) {
  release(100, gpu_class);
  const Host host = pc_with_nvidia("RTX 3060", "535.1");
  expect_proposal(with_memory(host, 3900), host, failure_with(1, "CL_OUT_OF_HOST_MEMORY"),
                  "<min_usable_ram_mb>4096<");
}

TEST_P(Causes, EachCountOfACauseLeadsToItsHostsWhileMoreReport) {
  release(100, gpu_class);
  add_hosts(3, pc_with_nvidia("RTX 3060", "535.1"), {bad});
  add_hosts(1, pc_with_nvidia("RTX 3060", "535.1"), {good});
  add_hosts(3, pc_with_nvidia("RTX 3060", "550.1"), {good});
  const std::string name = only_cause().name;
  add_hosts(1, pc_with_nvidia("RTX 3060", "535.1"), {bad});
  fleet.add(pc_with_nvidia("RTX 3060", "535.1"));

  const auto hosts_of = [&](CauseFigure figure) {
    return find_group(fleet.store, counts_for_cause(fleet.store, project, name, figure), 10).newest;
  };
  EXPECT_THAT(hosts_of(CauseFigure::failing), ElementsAre(8, 3, 2, 1));
  EXPECT_THAT(hosts_of(CauseFigure::refused), ElementsAre(9, 8, 4, 3, 2, 1));
  EXPECT_THAT(hosts_of(CauseFigure::left_without), ElementsAre(9, 8, 4, 3, 2, 1));
  EXPECT_THAT(hosts_of(CauseFigure::working), ElementsAre(4));
  EXPECT_THAT(hosts_of(CauseFigure::working_elsewhere), ElementsAre(7, 6, 5));
}

TEST_P(Causes, ThePastedNameRefusesThoseHostsWhateverItHolds) {
  const std::string model = "Odd(TM) [0x1] {2}+ a|.* ^$\\ </to> & \xc3\xa9\x1b";
  release(100, gpu_class);
  expect_proposal(pc_with_nvidia(model, "535.54.03"), pc_with_nvidia(model + " Ti", "535.54.03"),
                  {.state = TrialState::failed, .invalid = true}, "<from>535.54.3<");
  EXPECT_TRUE(admits(pc_with_nvidia(model, "535.113")));
}

TEST_P(Causes, ARangeOfDriversEndsWhereTheVersionWorksAgain) {
  release(100, gpu_class);
  add_hosts(2, pc_with_nvidia("RTX 3060", "525.60"), {good});
  add_hosts(3, pc_with_nvidia("RTX 3060", "535.54.03"), {bad, bad});
  add_hosts(1, pc_with_nvidia("RTX 3060", "535.54.03"), {good});
  add_hosts(2, pc_with_nvidia("RTX 3060", "535.104"), {bad}, 1000);
  add_hosts(2, pc_with_nvidia("RTX 3060", "545.23"), {good});
  add_hosts(3, pc_with_nvidia("RTX 3060", "550.1"), {bad});
  add_hosts(2, pc_with_nvidia("GTX 1080", "535.104"), {good});

  const Json all = parse_json(printed({"exclusions", "--json"}), "output").at("exclusions");
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[1].at("first_driver"), "550.1");
  const Json expected = {{"plan_class", gpu_class},
                         {"resource", "nvidia"},
                         {"device", "RTX 3060"},
                         {"driver", "nvidia"},
                         {"first_driver", "535.54.3"},
                         {"last_driver", "535.104"},
                         {"failures", 8},
                         {"failing_hosts", 5},
                         {"sample_hosts", {3, 4, 5, 7, 8}},
                         {"accounts", 4},
                         {"addresses", 4},
                         {"working_hosts", 1},
                         {"working_elsewhere", 6}};
  for (const auto& entry : expected.items())
    EXPECT_EQ(all[0].at(entry.key()), entry.value()) << entry.key();
}

TEST_P(Causes, AConditionSparesTheVersionBeforeWhereThatWorks) {
  const auto host = [](int id) {
    return pc_with_nvidia(std::to_string(id), id <= 4 ? "535.1" : "550.1");
  };
  release(100, gpu_class);
  for (int id = 1; id <= 8; ++id) run_on(id, host(id), {good});
  release(101, gpu_class);
  for (int id = 1; id <= 8; ++id) run_on(id, host(id), {id <= 4 ? bad : good});

  const FailureCause cause = only_cause();
  EXPECT_THAT(cause.proposal.then, HasSubstr(linux64 + "__opencl_nvidia_v101"));
  EXPECT_THAT(cause.proposal.then, HasSubstr(GetParam() ? "publish it" : "`hostfit-server sign`"));
  EXPECT_EQ(cause.left_without, 0);
  if (GetParam()) {
    project = as_boinc_loads(project);  // Which hides 1.00 while 1.01 is in its class.
    EXPECT_EQ(only_cause().proposal.paste, cause.proposal.paste);
    EXPECT_EQ(only_cause().refusal_text, cause.refusal_text);
  }
  const std::string old_folder = folder / ("apps/a/1.01/" + linux64 + "__opencl_nvidia");
  std::filesystem::rename(old_folder, old_folder + "_v101");
  paste(cause.proposal);
  key.plan_class += "_v101";
  EXPECT_FALSE(admits(host(1)));
  EXPECT_TRUE(admits(host(8)));
  key = {"a", 100, linux64, gpu_class};
  EXPECT_TRUE(admits(host(1)));
}

TEST_P(Causes, PassingOrOneOwnersFailuresAreNoCause) {
  release(100, gpu_class);
  add_hosts(4, pc_with_nvidia("Mended", "535.54"), {bad, good});
  add_hosts(4, pc_with_nvidia("Aborted", "535.54"), {{TrialState::inconclusive}});
  add_hosts(9, pc_with_nvidia("One owner's", "535.54"), {bad}, 1000);

  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_EQ(causes({.accounts = 1}).at(0).device, "One owner's");
}

TEST_P(Causes, FailuresThatStrikeAtRandomAreBlamedOnNoHardware) {
  std::mt19937 dice(GetParam() ? 1 : 2);  // NOLINT(bugprone-random-generator-seed)
  for (const std::uint32_t percent : {10, 30, 60, 85}) {
    release(100 + percent, gpu_class);
    for (int n = 0; n < 60; ++n) {
      const std::string model = fmt::format("RTX {}", dice() % 6);
      const Host host = pc_with_nvidia(model, fmt::format("{}.1", 500 + (dice() % 8)));
      add_hosts(1, host, {dice() % 100 < percent ? bad : good});
    }
    for (const FailureCause& cause : causes()) {
      EXPECT_EQ(cause.blame, Blame::build) << cause.summary;
      EXPECT_GT(percent, 50);
    }
    release(100 + percent, gpu_class, "<deprecated/>");
  }
}

TEST_P(Causes, ACardThatFailsHalfOfTheTimeIsNamedButNotRefused) {
  release(100, gpu_class);
  add_hosts(15, pc_with_nvidia("Shaky", "535.1"), {bad});
  add_hosts(15, pc_with_nvidia("Shaky", "535.1"), {good});
  add_hosts(30, pc_with_nvidia("Sound", "535.1"), {good});

  const FailureCause cause = only_cause();
  EXPECT_THAT(cause.summary, HasSubstr("on Shaky for 50.0% of hosts, against 0% of the others"));
  EXPECT_THAT(cause.proposal.paste, IsEmpty());
}

TEST_P(Causes, AFailingMakerOfDriversOrModelOfCpuIsRefusedByName) {
  const auto through = [](const std::string& platform, const std::string& version) {
    Host host = pc();
    host.opencl_cpu_prop = {{.name = "Test CPU"}};
    OpenclDevice& device = host.opencl_cpu_prop.front();
    device.platform_vendor = platform;
    device.platform_version = device.device_version = "OpenCL 3.0";
    device.driver_version = version;
    return host;
  };
  release(100, "opencl_cpu");
  add_hosts(2, through("The pocl project", "3.1"), {bad});
  add_hosts(2, through("The pocl project", "5.0"), {bad});
  add_hosts(3, through("Intel(R) Corporation", "2024.1"), {good});
  paste(only_cause().proposal);
  EXPECT_FALSE(admits(through("The pocl project", "6.0")));
  EXPECT_TRUE(admits(through("Intel(R) Corporation", "2024.1")));

  release(100, "");
  Host odd = pc();
  odd.cpu.model = "Odd(R) CPU [Family 6]";
  add_hosts(3, odd, {bad});
  add_hosts(3, pc(), {good});
  const FailureCause cause = only_cause();
  EXPECT_EQ(cause.trait, "cpu");
  paste(cause.proposal);
  release(100, "cpu_v100");
  EXPECT_FALSE(admits(odd));
  EXPECT_TRUE(admits(pc()));
}

TEST_P(Causes, OneAccountsManyHostsDoNotSwayTheSpeedsOfVersions) {
  for (const bool is_fast : {false, true}) {
    release(100, is_fast ? "mt" : "");
    for (int id = 1; id <= 3; ++id) run_on(id, pc(), {success_at(is_fast ? 30 : 10)});
    for (int id = 4; id <= 12; ++id) run_on(id, pc(), {success_at(is_fast ? 1 : 900)}, 1000);
  }

  const VersionFigures mt = report_versions(fleet.store, project, {.threads = 2}).versions.at(1);
  EXPECT_NEAR((GetParam() ? mt.jobs : mt.trials).speed.value().value, 30e9, 1e7);
  EXPECT_NEAR(mt.rivals.at(0).speed_ratio, 3, 0.001);
  EXPECT_EQ(mt.rivals.at(0).hosts, 12);
}

TEST_P(Causes, VersionsComparesSpeedsOnTheSameHostsAlone) {
  release(100, "");
  for (int id = 1; id <= 3; ++id) run_on(id, pc(), {success_at(10.0 * id)});
  run_on(4, pc(), {success_at(1000)});
  release(100, "mt");
  for (int id = 1; id <= 3; ++id) run_on(id, pc(), {success_at(30.0 * id)});
  run_on(4, pc(), {failure_with(197)});

  const Json mt =
      parse_json(printed({"versions", "--json", folder.path()}), "output").at("versions").at(1);

  EXPECT_EQ(mt.at("plan_class"), "mt");
  EXPECT_EQ(mt.at("hosts"), 4);
  EXPECT_EQ(mt.at("failing_hosts"), 1);
  EXPECT_EQ(mt.at("success_rate"), 0.75);
  EXPECT_EQ(mt.at(GetParam() ? "jobs" : "trials").at("succeeded"), 3);
  EXPECT_EQ(mt.at("failures").at(0).at("kind"), "time");
  const Json& rival = mt.at("rivals").at(0);
  EXPECT_EQ(rival.at("hosts"), 3);
  EXPECT_EQ(rival.at("of_real_jobs"), GetParam());
  EXPECT_NEAR(rival.at("speed_ratio").get<double>(), 3, 0.001);

  const AppVersion& fast = *find_version(project, key, {});
  const AppVersion& slow = *find_version(project, {"a", 100, linux64, ""}, {});
  const auto hosts_of = [&](const HostTest& test) {
    return find_group(fleet.store, test, 10, {.in_detail = true}).newest;
  };
  EXPECT_THAT(hosts_of(has_timed_both(project, fast, slow, GetParam(), true)),
              ElementsAre(3, 2, 1));
  EXPECT_THAT(hosts_of(has_timed_both(project, slow, fast, GetParam(), false)),
              ElementsAre(3, 2, 1));
  EXPECT_THAT(hosts_of(has_timed_both(project, slow, fast, GetParam(), true)), IsEmpty());
  EXPECT_THAT(hosts_of(has_symptom(project, fast, {FailureKind::time}, false)), ElementsAre(4));
  EXPECT_THAT(hosts_of(has_symptom(project, fast, {FailureKind::time}, true)), IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
