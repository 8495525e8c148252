#include "harness/process.hpp"
#include "hostfit/plan_classes/functions.hpp"
#include "plan_classes/judging.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// As hostfit's client reports a machine with PoCL and Intel's runtime, the latter 11 times as
/// fast.
Host own_host() {
  Host host = recorded_host("linux-h200-epyc-two-cpu-drivers");
  host.source = Source::hostfit;
  host.client = {};
  host.cpu.fpops.reset();
  host.cpu.physical_cores = 64;
  for (OpenclDevice& device : host.opencl_cpu_prop) {
    device.verified = true;
    device.measured_flops = Flops{driver_of(device) == Driver::intel ? 11e11 : 1e11};
  }
  return host;
}

TEST(CpuDrivers, StockClassesHaveBothSpellingsForEveryCombinationOfDrivers) {
  const std::array<std::pair<std::string, std::string>, 3> makers{
      {{"intel", "Intel(R) Corporation"},
       {"amd", "Advanced Micro Devices, Inc."},
       {"nvidia", "NVIDIA Corporation"}}};
  for (unsigned installed = 0; installed < 8; ++installed) {
    Host host = own_host();
    host.opencl_cpu_prop.clear();
    for (unsigned at = 0; at < 3; ++at) {
      if ((installed >> at & 1U) == 0) continue;
      host.opencl_cpu_prop.push_back(
          {.platform_vendor = makers[at].second, .device_version = "OpenCL 1.2"});
    }
    EXPECT_EQ(ask("opencl_cpu", host).passes(), installed != 0);
    for (unsigned at = 0; at < 3; ++at) {
      const std::string& name = makers[at].first;
      const std::string expected = (installed >> at & 1U) != 0 ? name : "";
      EXPECT_EQ(ask("opencl_cpu_" + name, host).driver, expected);
      EXPECT_EQ(ask("opencl_" + name + "_cpu_102", host).driver, expected);
      EXPECT_FALSE(ask("opencl_cpu_" + name + "_200", host).passes());
    }
  }
}

TEST(CpuDrivers, TheFastestProvenOneWinsUnlessTheClassPrefersAnother) {
  Host host = own_host();
  EXPECT_EQ(ask("<opencl/><cmdline>-d {opencl_driver}</cmdline>", host).cmdline, "-d intel");
  EXPECT_EQ(ask("<prefer_opencl_driver>pocl</prefer_opencl_driver>", host).driver, "pocl");
  EXPECT_GT(ask("opencl_cpu_intel", host).usage.projected_flops,
            10 * ask("opencl_cpu_pocl", host).usage.projected_flops);
  host.opencl_cpu_prop.at(0).measured_flops = Flops{2e12};
  EXPECT_EQ(ask("opencl_cpu", host).driver, "pocl");
}

TEST(CpuDrivers, AFailedOneIsNeverChosen) {
  Host host = own_host();
  OpenclDevice& intel = host.opencl_cpu_prop.at(1);
  intel.verified = false;
  intel.failed_step = ProofStep::create_context;
  intel.error = "CL_DEVICE_NOT_AVAILABLE";
  EXPECT_EQ(ask("<prefer_opencl_driver>intel</prefer_opencl_driver>", host).driver, "pocl");
  const Answer answer = ask("opencl_cpu_intel", host);
  EXPECT_THAT(answer.why.substr(0, answer.why.find('\n')),
              HasSubstr("create_context (CL_DEVICE_NOT_AVAILABLE)"));
  EXPECT_THAT(answer.way_out, HasSubstr("repair or update the intel OpenCL driver"));
}

TEST(CpuDrivers, AChainOfTiesNeverEndsAtAClearlySlowerOne) {
  Host host = own_host();
  host.opencl_cpu_prop.clear();
  for (const auto& [maker, speed] :
       {std::pair{"pocl", 1.16e11}, {"AMD", 1.08e11}, {"Intel", 1e11}}) {
    host.opencl_cpu_prop.push_back(
        {.platform_vendor = maker, .verified = true, .measured_flops = Flops{speed}});
  }
  EXPECT_EQ(ask("opencl_cpu", host).driver, "amd");
}

TEST(CpuDrivers, AHiddenOneIsChosenOnlyWhenItWillBeIsolated) {
  Host host = own_host();
  host.opencl_cpu_prop.at(1).hidden = true;
  EXPECT_EQ(ask("opencl_cpu", host).driver, "intel");
  EXPECT_EQ(ask("opencl_cpu", host, Dialect::corrected, {.isolates_driver = false}).driver, "pocl");
}

TEST(Gpus, EachIsJudgedOnItsOwnAndTheBestComesFirst) {
  Host host = own_host();
  host.gpus.insert(host.gpus.begin(), recorded_host("win10-gtx1060-wsl-no-docker").gpus.at(0));
  host.gpus.back().opencl.push_back(host.gpus.back().opencl.front());
  EXPECT_THAT(ask("opencl_nvidia", host).devices, ElementsAre("NVIDIA H200", HasSubstr("1060")));
  EXPECT_THAT(
      ask("<gpu_type>nvidia</gpu_type><max_nvidia_compcap>700</max_nvidia_compcap>", host).devices,
      ElementsAre(HasSubstr("1060")));
}

TEST(Sources, OurOwnClientGetsOrdinaryAndStockClasses) {
  for (const char* rules :
       {"mt", "cuda_fermi", "opencl_nvidia_102",
        "<min_core_client_version>70000</min_core_client_version>",
        "<opencl/><require_proof/><min_measured_flops>1e12</min_measured_flops>",
        "<min_physical_cores>64</min_physical_cores>"}) {
    EXPECT_TRUE(ask(rules, own_host()).passes()) << rules;
  }
  EXPECT_EQ(ask("<min_physical_cores>65</min_physical_cores>", own_host()).outcome, Outcome::fail);
}

TEST(Sources, AFactThatTheSourceNeverCarriesIsUnknownAndAFailureStillDecides) {
  EXPECT_EQ(ask("<opencl/><require_proof/>", "linux-three-vendors").outcome, Outcome::unknown);
  const Host exported{.source = Source::statistics_export, .cpu = {.count = 4}};
  const std::string avx = "<cpu_feature>avx</cpu_feature>";
  EXPECT_EQ(ask(avx, exported).outcome, Outcome::unknown);
  EXPECT_EQ(ask("opencl_cpu", exported).outcome, Outcome::unknown);
  EXPECT_EQ(ask("<none_of>" + avx + "</none_of>", exported).outcome, Outcome::unknown);
  EXPECT_EQ(ask(avx + "<min_ncpus>8</min_ncpus>", exported).outcome, Outcome::fail);
  EXPECT_EQ(ask("<any_of>" + avx + "<min_ncpus>2</min_ncpus></any_of>", exported).outcome,
            Outcome::pass);
  EXPECT_EQ(ask(avx, "facts-missing").outcome, Outcome::fail);
}

TEST(Account, PreferencesLimitCpusPickClassesAndShareGpus) {
  const Context context{read_project_preferences(
      "<project_preferences><max_cpus>3</max_cpus><project_specific><big>1</big><share>.25</share>"
      "</project_specific><venue name=\"work\"><small>1</small></venue></project_preferences>",
      "p")};
  const Host host = own_host();
  const auto with = [&](std::string_view rules) {
    return ask(rules, host, Dialect::corrected, context);
  };
  const std::string wants =
      "<project_prefs_tag>big</project_prefs_tag><project_prefs_regex>^1$</project_prefs_regex>";
  EXPECT_EQ(with("mt").usage.avg_ncpus, 3);
  EXPECT_TRUE(with(wants).passes());
  EXPECT_FALSE(with(replaced(wants, "big", "small")).passes());
  EXPECT_EQ(with("<gpu_type>nvidia</gpu_type><gpu_utilization_tag>share</gpu_utilization_tag>")
                .usage.gpu_usage,
            0.25);
}

TEST(WayOut, EveryFailureIsNamedAndMended) {
  const Answer answer = ask(
      "<gpu_type>nvidia</gpu_type><min_driver_version>52560</min_driver_version><docker/><cuda/>",
      "anonymous-platform-gtx970");
  EXPECT_THAT(answer.why, AllOf(HasSubstr("470.82"), HasSubstr("525.60"), HasSubstr("Docker")));
  EXPECT_EQ(answer.way_out, "install driver 525.60 or later, and install Docker or Podman");
  EXPECT_THAT(ask("opencl_cpu_intel", "linux-core-i5-amd-cpu-driver-only").way_out,
              HasSubstr("install Intel's"));
  EXPECT_EQ(ask("<min_ncpus>16</min_ncpus>", "linux-three-vendors").way_out,
            "let BOINC use at least 100% of the CPUs");
}

TEST(WayOut, NoneIsOfferedThatWouldNotWork) {
  for (const char* also : {"<min_gpu_ram_mb>9000</min_gpu_ram_mb>",
                           "<max_driver_version>50000</max_driver_version>"}) {
    const std::string rules =
        "<gpu_type>nvidia</gpu_type><min_driver_version>52560</min_driver_version>";
    EXPECT_EQ(ask(rules + also, "anonymous-platform-gtx970").way_out, "") << also;
  }
  EXPECT_EQ(ask("opencl_cpu_intel", "linux-raspberry-pi5").way_out, "");
}

std::string advice(std::string_view tags, const Host& host) {
  const auto plan_class = ClassSet::read(class_file(tags), "f", Dialect::corrected).find("c");
  return explain(*plan_class, HostFacts(host, Dialect::corrected), {}).way_out;
}

TEST(WayOut, NamesTheHardwareWhenNoSoftwareIsEnough) {
  const Host host = recorded_host("anonymous-platform-gtx970");
  EXPECT_EQ(advice("<gpu_type>nvidia</gpu_type><min_gpu_ram_mb>9000</min_gpu_ram_mb><docker/>"
                   "<min_nvidia_compcap>500</min_nvidia_compcap>",
                   host),
            "it takes an NVIDIA GPU with a compute capability of at least 5.0 (500) and at least "
            "9000 MiB of memory; also install Docker or Podman");
  EXPECT_EQ(advice("<cpu_feature>avx512f</cpu_feature><min_ncpus>60</min_ncpus>", host),
            "it takes a machine with the CPU feature avx512f and at least 60 CPUs");
  EXPECT_THAT(advice("<gpu_type>amd</gpu_type>", host),
              HasSubstr("it takes an AMD GPU; if this machine has one, `hostfit doctor`"));
}

TEST(WayOut, NamesNoHardwareThatWouldNotHelpOrMayBeThereAlready) {
  Host host = own_host();
  const std::string big_card = "<gpu_type>nvidia</gpu_type><min_gpu_ram_mb>2e5</min_gpu_ram_mb>";
  EXPECT_THAT(advice(big_card, host), HasSubstr("it takes"));
  EXPECT_EQ(advice(big_card + "<user_id>7</user_id>", host), "");
  host.gpus = {{.vendor = Vendor::nvidia, .name = "a card of unknown size"}};
  EXPECT_EQ(advice(big_card, host), "");
}

TEST(WayOut, AnyRecordedClassCanBeExplainedOnAnyKindOfHost) {
  const std::array hosts{recorded_host("facts-missing"), recorded_host("win10-wsl-refused"),
                         recorded_host("linux-absurd-gpu-figures"),
                         recorded_host("mac-106-client6-gt120"), own_host()};
  for (const auto& file : files_in(source_path("tests/data/golden/specs"))) {
    const ClassSet set = ClassSet::read(contents_of(file), "f", Dialect::corrected);
    for (const Host& host : hosts) {
      const HostFacts facts(host, Dialect::corrected);
      for (const std::string& name : set.names()) {
        const Explanation explanation = explain(*set.find(name), facts, {});
        const std::size_t on_device =
            explanation.devices.empty() ? 0 : explanation.devices[0].findings.size();
        EXPECT_EQ(explanation.host.size() + on_device, requirements(*set.find(name)).size())
            << name;
        EXPECT_TRUE(explanation.way_out.empty() || explanation.verdict.outcome == Outcome::fail)
            << name;
      }
    }
  }
}

TEST(PlanFunction, IsFoundByNameAndItsNameCannotBeTakenTwice) {
  const PlanFunction function{.name = "never", .decide = [](const HostFacts&, const Context&) {
                                return Decision{.reason = "not today"};
                              }};
  register_plan_function(function);
  EXPECT_EQ(ask("never", own_host()).why, "function: not today\n");
  EXPECT_THROW(register_plan_function(function), std::invalid_argument);
}

TEST(PlanFunction, TheExampleBuildsOutsideTheSourceTreeAndWalksTheCpuDrivers) {
  const TempDir folder;
  std::filesystem::copy(source_path("examples/plan_function"), folder / "source");
  Finished step = run({HOSTFIT_CMAKE, "-S", folder / "source", "-B", folder / "build",
                       std::string("-DCMAKE_CXX_COMPILER=") + HOSTFIT_CXX,
                       std::string("-Dhostfit_DIR=") + HOSTFIT_PACKAGE_DIR});
  ASSERT_EQ(step.status, 0) << step.err;
  step = run({HOSTFIT_CMAKE, "--build", folder / "build"});
  ASSERT_EQ(step.status, 0) << step.out << step.err;
  const auto judge = [&](const std::string& host) {
    return run({folder / "build/judge_host", "widest_cpu_driver",
                source_path("tests/data/golden/hosts/" + host)})
        .out;
  };
  EXPECT_THAT(judge("linux-h200-epyc-two-cpu-drivers.xml"), HasSubstr("yes: --driver intel"));
  EXPECT_THAT(judge("linux-raspberry-pi5.xml"), HasSubstr("no: no working OpenCL CPU driver"));
}

}  // namespace
}  // namespace hostfit::test
