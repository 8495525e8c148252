#include <fmt/format.h>
#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "client/survey/listed_drivers.hpp"
#include "harness/paths.hpp"
#include "harness/stock_client.hpp"
#include "server/routes/fixtures.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

// BOINC's own client against our server. It spends most of a case waiting on its own timers, so
// all cases are started together, and each test then waits for its own.
namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using server::TrialRecord;
using server::TrialState;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const fs::path pocl_icd = "/etc/OpenCL/vendors/pocl.icd";

/// With all the facts that BOINC's client asks for, or it would drop the device.
constexpr std::string_view nvidia_driver = R"(
platform
  CL_PLATFORM_NAME = NVIDIA CUDA
  CL_PLATFORM_VENDOR = NVIDIA Corporation
  CL_PLATFORM_VERSION = OpenCL 1.2 CUDA 6.0.1
  device
    CL_DEVICE_TYPE = 4
    CL_DEVICE_NAME = GeForce GTX 680
    CL_DEVICE_VENDOR = NVIDIA Corporation
    CL_DEVICE_VENDOR_ID = 4318
    CL_DEVICE_VERSION = OpenCL 1.2 CUDA
    CL_DRIVER_VERSION = 331.20
    CL_DEVICE_AVAILABLE = 1
    CL_DEVICE_MAX_COMPUTE_UNITS = 8
    CL_DEVICE_MAX_CLOCK_FREQUENCY = 1058
    CL_DEVICE_GLOBAL_MEM_SIZE = 2147483648
    CL_DEVICE_LOCAL_MEM_SIZE = 49152
    CL_DEVICE_HALF_FP_CONFIG = 0
    CL_DEVICE_SINGLE_FP_CONFIG = 191
    CL_DEVICE_DOUBLE_FP_CONFIG = 63
    CL_DEVICE_ENDIAN_LITTLE = 1
    CL_DEVICE_EXECUTION_CAPABILITIES = 1
    CL_DEVICE_EXTENSIONS = cl_nv_device_attribute_query
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 3
    CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0
)";

bool is_installed(const std::string& program) {
  return run({"sh", "-c", "command -v " + program}).status == 0;
}

/// A project, its server, and one client on a machine of its own.
class Case {
 public:
  void attach(const std::vector<std::string>& server_flags = {}) {
    server.emplace(project.path(), server_flags);
    start_client({"--no_gui_rpc", "--attach_project", server->url(), "any-key-will-do"});
  }

  /// The client then takes commands on a port of the loopback address.
  void await_commands(const std::vector<std::string>& server_flags) {
    server.emplace(project.path(), server_flags);
    port_ = std::to_string(free_port());
    data_.write("gui_rpc_auth.cfg", "password");
    start_client({"--gui_rpc_port", port_});
  }

  Finished command(const std::vector<std::string>& arguments) const {
    std::vector<std::string> line{"boinccmd", "--host", "127.0.0.1:" + port_, "--passwd",
                                  "password"};
    line.insert(line.end(), arguments.begin(), arguments.end());
    return run(line, {.folder = data_.path()});
  }

  /// Adds a preference, once the client takes commands.
  void prefer(const std::string& tag) const {
    EXPECT_TRUE(eventually([&] { return command({"--client_version"}).status == 0; }));
    const std::string name = "global_prefs_override.xml";
    const std::string end = "</global_preferences>";
    data_.write(name, replaced(contents_of(data_ / name), end, tag + '\n' + end));
    command({"--read_global_prefs_override"});
  }

  [[nodiscard]] std::string log() const { return client_->out() + client_->err(); }

  /// The trials that the server has stored, once `count` of them have ended.
  [[nodiscard]] std::vector<TrialRecord> trials(int count) const {
    const server::Store store(project.path() / "hostfit.db", server::Store::Mode::existing);
    std::vector<TrialRecord> ended;
    const auto have_ended = [&] {
      ended = store.find_host(1).value_or(server::HostRecord{}).trials;
      std::erase_if(ended, [](const TrialRecord& trial) { return !trial.finished; });
      return std::ssize(ended) >= count;
    };
    EXPECT_TRUE(eventually(have_ended)) << log() << server->log();
    EXPECT_THAT(log(), Not(HasSubstr("[unparsed_xml]")));
    return ended;
  }

  TestProject project;
  FakeMachine machine;
  std::optional<TestServer> server;

 private:
  void start_client(const std::vector<std::string>& flags) {
    client_ = start_stock_client("boinc", data_, flags, machine.launch);
  }

  TempDir data_;
  std::string port_;
  std::unique_ptr<Process> client_;
};

/// Intel's CPU driver is listed first and cannot make a context, PoCL works, and only one of two
/// Radeons has the memory that the GPU version needs.
void prepare_survey(Case& run) {
  run.machine.add_driver("intel", failing_intel_cpu_driver());
  run.machine.add_icd("pocl", contents_of(pocl_icd));
  run.machine.add_driver("radeons", unlike_radeons());
  run.project.set_classes(
      plan_class("proven", "<opencl/><require_proof/><cmdline>--driver {opencl_driver}</cmdline>") +
      plan_class("large",
                 "<gpu_type>amd</gpu_type><opencl/><min_gpu_ram_mb>3500</min_gpu_ram_mb>"));
  run.project.add("sum", "proven", with_trial, R"sh([ "$*" = "--driver pocl" ])sh");
  run.project.add("sum", "large");

  // Debugging information would make the downloads many times larger.
  const TempDir client;
  for (const char* name : {"hostfit", "hostfit-probe"}) {
    EXPECT_EQ(test::run({"strip", "-o", client / name, program_path(name)}).status, 0);
  }
  const Finished added =
      test::run({program_path("hostfit-server"), "add-survey", run.project.path(), client.path()});
  EXPECT_EQ(added.status, 0) << added.err;
}

struct Cases {
  Cases() {
    if (fs::exists(pocl_icd)) {
      prepare_survey(surveyed);
      // With no socket to listen on, the client checks a file as large as a sanitized program at
      // only 64 KiB a second.
      surveyed.await_commands({});
      fs::copy(build_path("example-project"), example.project.path(),
               fs::copy_options::recursive | fs::copy_options::skip_existing);
      example.machine.add_icd("pocl", contents_of(pocl_icd));
      example.attach();
    }

    failing.project.add("sum", "mt", with_trial, "echo \"broken with $*\" >&2; exit 3");
    const fs::path program = failing.project.add(
        "sum", "",
        "<file><physical_name>sum</physical_name><logical_name>run</logical_name><main_program/></"
        "file>"
        "<file><physical_name>table_1</physical_name><logical_name>table</logical_name></file>"
        "<trial><command_line>\"two words\"</command_line></trial>",
        R"sh([ "$(cat table)" = 42 ] && [ "$1" = "two words" ])sh");
    failing.project.write((program.parent_path() / "table_1").string(), "42\n");
    failing.attach();

    endless.project.add("sum", "", with_trial, "sleep 600");
    endless.attach({"--trial-seconds", "2"});

    refused.project.add("a_retired_app", "", "<deprecated/>");
    refused.project.add("sum", "", "<min_core_version>99.0.0</min_core_version><trial/>");
    refused.attach();

    gpu.machine.add_driver("nvidia", nvidia_driver);
    gpu.project.set_classes(plan_class(
        "native", "<gpu_type>nvidia</gpu_type><opencl/><gpu_ram_used_mb>64</gpu_ram_used_mb>"));
    gpu.project.add("sum", "native", with_trial,
                    "[ $# = 0 ] && grep -q '<gpu_type>NVIDIA' init_data.xml");
    gpu.attach();

    // The program looks at itself from outside, through a child that is not in its process group.
    throttled.project.add("sum", "", with_trial, R"sh(
        setsid sh -c "while grep -q 'State:.[^T]' /proc/$$/status; do sleep 0.1; done; : >seen" &
        until [ -f seen ]; do sleep 0.1; done)sh");
    throttled.await_commands({});

    swapped.project.add("sum");
    swapped.await_commands({});

    newcomer.project.add("sum");
    newcomer.await_commands({"--registered-only"});

    throttled.prefer("<cpu_usage_limit>50</cpu_usage_limit>");
    for (const Case* run : {&throttled, &swapped, &surveyed}) {
      if (!run->server) continue;
      eventually([&] {
        return run->command({"--project_attach", run->server->url(), "key"}).status == 0;
      });
    }
  }

  Case example, failing, endless, refused, gpu, throttled, swapped, newcomer, surveyed;
};

class StockClient : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_installed("boinc") || !is_installed("boinccmd"))
      GTEST_SKIP() << "boinc is not installed";
    if (!cases) cases = std::make_unique<Cases>();
  }
  static void TearDownTestSuite() { cases.reset(); }

  static inline std::unique_ptr<Cases> cases;
};

// First, since its client waits for these commands while the others work.
TEST_F(StockClient, GetsAKeyThroughAccountLookUpAndWorksWithIt) {
  const Case& run = cases->newcomer;
  const std::string url = run.server->url();
  ASSERT_TRUE(eventually([&] { return run.command({"--client_version"}).status == 0; }))
      << run.log();
  EXPECT_THAT(run.command({"--get_project_config", url}).out, HasSubstr("min_passwd_length: 6"));
  const auto key_from = [&](const std::vector<std::string>& arguments) {
    const std::string answer = run.command(arguments).out;
    const std::size_t at = answer.find("account key: ");
    return at == std::string::npos ? "" : std::string(trim(answer.substr(at + 13)));
  };
  const std::string key = key_from({"--create_account", url, "ann@example.org", "secret", "Ann"});
  ASSERT_EQ(key.size(), 32);
  EXPECT_EQ(key_from({"--lookup_account", url, "ann@example.org", "secret"}), key);
  EXPECT_EQ(key_from({"--lookup_account", url, "ann@example.org", "wrong"}), "");
  EXPECT_EQ(run.command({"--project_attach", url, key}).status, 0);
  EXPECT_EQ(run.trials(1).at(0).outcome.state, TrialState::succeeded);
}

TEST_F(StockClient, RunsNothingButTheFilesThatItVerifiedForTheVersion) {
  Case& run = cases->swapped;
  const std::string url = run.server->url();
  ASSERT_EQ(run.trials(1).at(0).outcome.state, TrialState::succeeded);

  // The client keeps the version as it first heard of it, and takes the new file as a mere input.
  const fs::path folder = run.project.path() / "apps/sum/1.00" / linux_platform;
  fs::remove(folder / "sum");
  run.project.write((folder / "other").string(),
                    fmt::format("#!/bin/sh\n: >'{}/ran'\n", run.project.path().string()));
  kill(run.server->process().id(), SIGHUP);
  ASSERT_TRUE(eventually([&] { return contains(run.server->log(), "new version number"); }));
  run.command({"--project", url, "update"});
  const TrialRecord trial = run.trials(2).at(1);
  EXPECT_EQ(trial.outcome.exit_status, 213);
  EXPECT_EQ(trial.outcome.state, TrialState::inconclusive);
  EXPECT_FALSE(fs::exists(run.project.path() / "ran"));
}

TEST_F(StockClient, ThrottleSuspendsAndResumesAnOrdinaryProgram) {
  const TrialRecord trial = cases->throttled.trials(1).at(0);
  EXPECT_EQ(trial.outcome.state, TrialState::succeeded) << trial.outcome.detail;
}

TEST_F(StockClient, RunsTheExampleOnTheChosenOpenclCpuDriver) {
  if (!cases->example.server) GTEST_SKIP() << "PoCL is not installed";
  const TrialRecord trial = cases->example.trials(1).at(0);
  EXPECT_EQ(trial.version.plan_class, "opencl_cpu");
  EXPECT_EQ(trial.setup.driver, "pocl");
  EXPECT_EQ(trial.outcome.state, TrialState::succeeded) << trial.outcome.detail;
  EXPECT_GT(trial.outcome.measured_flops, Flops{});
}

TEST_F(StockClient, FailingVersionGivesWayToOneThatReadsItsFilesAndArguments) {
  std::vector<std::string> story;
  for (const TrialRecord& trial : cases->failing.trials(4)) {
    story.push_back(fmt::format("{} {} {}", trial.version.plan_class, trial.outcome.exit_status,
                                trial.outcome.detail));
  }
  const auto failed = AllOf(HasSubstr("mt 3 "), HasSubstr("broken with --nthreads"));
  EXPECT_THAT(story, ElementsAre(failed, failed, failed, " 0 "));
}

TEST_F(StockClient, EndlessTrialIsEndedAtItsTimeLimit) {
  const TrialRecord trial = cases->endless.trials(1).at(0);
  EXPECT_EQ(trial.outcome.state, TrialState::failed);
  EXPECT_THAT(trial.outcome.detail, HasSubstr("time limit of 2 s"));
}

TEST_F(StockClient, LogsTheDecidingReasonFirstAndTheWayOut) {
  const Case& run = cases->refused;
  ASSERT_TRUE(eventually([&] { return contains(run.log(), "deprecated"); })) << run.log();
  EXPECT_THAT(run.log(), ContainsRegex("got 0 new tasks\n[^\n]*needs at least 99.0.0\n"
                                       "[^\n]*Way out: with BOINC 99.0.0"));
  EXPECT_THAT(run.log(), Not(HasSubstr("[unparsed_xml]")));
}

TEST_F(StockClient, RunsAGpuJobWhoseClassNameWouldMakeItAbort) {
  const TrialRecord trial = cases->gpu.trials(1).at(0);
  EXPECT_EQ(trial.setup.device, "GeForce GTX 680");
  EXPECT_EQ(trial.outcome.state, TrialState::succeeded) << trial.outcome.detail << cases->gpu.log();
}

TEST_F(StockClient, IsSurveyedAndTellsTheFirstJobTheDriverThatWorks) {
  const Case& run = cases->surveyed;
  if (!run.server) GTEST_SKIP() << "PoCL is not installed";
  const TrialRecord trial = run.trials(1).at(0);
  EXPECT_EQ(trial.version.plan_class, "proven");
  EXPECT_EQ(trial.outcome.state, TrialState::succeeded) << trial.outcome.detail << run.log();

  const std::string log = run.log();
  EXPECT_THAT(log, HasSubstr("Sending the hostfit survey"));
  EXPECT_THAT(log, ContainsRegex("found a problem: [^\n]*CL_DEVICE_NOT_AVAILABLE"));
  EXPECT_EQ(log.find("found a problem"), log.rfind("found a problem")) << log;
}

TEST_F(StockClient, IsToldHowToKeepAnAppOffTheLesserOfTwoCards) {
  const Case& run = cases->surveyed;
  if (!run.server) GTEST_SKIP() << "PoCL is not installed";
  const std::string lines = fmt::format(
      "<exclude_gpu><url>{}</url><type>ATI</type><device_num>0</device_num>"
      "<app>sum</app></exclude_gpu>",
      run.server->url());
  EXPECT_TRUE(eventually([&] { return contains(run.log(), lines); })) << run.log();
  EXPECT_THAT(run.log(), Not(ContainsRegex("Trying sum[^\n]*large")));
}

}  // namespace
}  // namespace hostfit::test
