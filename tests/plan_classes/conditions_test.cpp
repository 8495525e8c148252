#include "harness/process.hpp"
#include "hostfit/plan_classes/functions.hpp"
#include "plan_classes/judging.hpp"

namespace hostfit::test {
namespace {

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

TEST(Conditions, OnTheOsNameComputeUnitsAndGfxTarget) {
  const char* const on_linux = "<os_name_regex>^Linux</os_name_regex>";
  EXPECT_TRUE(ask(on_linux, "linux-rx6800-rocm-podman").passes());
  EXPECT_THAT(ask(on_linux, "win10-wsl-refused").why,
              HasSubstr("OS name is \"Microsoft Windows 10"));
  EXPECT_EQ(ask(on_linux, Host{.source = Source::clinfo}).outcome, Outcome::unknown);

  const auto with_units = [](int units) {
    return ask(
        fmt::format("<gpu_type>nvidia</gpu_type><min_compute_units>{}</min_compute_units>", units),
        "linux-rtx3090-driver-535-104");
  };
  EXPECT_TRUE(with_units(82).passes());
  EXPECT_FALSE(with_units(83).passes());

  const char* const rdna2 = "<gpu_type>amd</gpu_type><gfx_target>gfx90a, GFX1030</gfx_target>";
  EXPECT_TRUE(ask(rdna2, "linux-rx6800-rocm-podman").passes());
  EXPECT_THAT(ask(rdna2, "win11-rx7900-wsl-disallowed").why,
              HasSubstr("is gfx1100; it must be gfx90a or gfx1030"));
  EXPECT_THAT(
      ask("<gpu_type>amd</gpu_type><gfx_target>1030</gfx_target>", "linux-rx6800-rocm-podman").why,
      HasSubstr("faulty"));
}

TEST(Conditions, TheHostSummaryIsTheLineThatOlderServersKeep) {
  const char* const rules =
      R"(<host_summary_regex>^\[BOINC\|[0-9.]+]\[CUDA\|[^|]*3090\|2\|[0-9]+MB\|53599\|300]</host_summary_regex>)";
  EXPECT_TRUE(ask(rules, "linux-rtx3090-driver-535-104").passes());
  const Host other = recorded_host("linux-rx6800-rocm-podman");
  EXPECT_THAT(ask(rules, other).why, HasSubstr("][CAL|"));
  EXPECT_TRUE(ask(rules, other, Dialect::boinc_exact).passes());
}

TEST(Conditions, ACudaClassReadsCudasDriverBesideAnotherMakersOpencl) {
  Host host = own_host();
  Gpu& gpu = host.gpus.at(0);
  gpu.cuda->driver_version = "551.23";
  gpu.opencl = {{.platform_vendor = "The pocl project", .driver_version = "5.0"}};
  const std::string rules = "<gpu_type>nvidia</gpu_type><min_driver>525.60</min_driver>";
  EXPECT_TRUE(ask(rules + "<cuda/>", host).passes());
  EXPECT_FALSE(ask(rules + "<opencl/>", host).passes());
}

TEST(RefusalMessage, StartsTheDecidingReasonAndKeepsItsCondition) {
  const std::string message = "<refusal_message>Needs {0} &lt;b&gt;\n   AVX-512.</refusal_message>";
  const std::string needs = "<cpu_feature>avx512f</cpu_feature><docker/>";
  EXPECT_EQ(ask(message + needs, "linux-three-vendors").why,
            "cpu_feature: Needs {0} <b> AVX-512. (CPU feature avx512f is missing)\n"
            "docker: Docker or Podman is not installed\n");
  EXPECT_TRUE(ask(message, "linux-three-vendors").passes());
  EXPECT_THAT(ask(message + needs, Host{.source = Source::clinfo}).why,
              testing::Not(HasSubstr("Needs")));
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
