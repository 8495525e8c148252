#include <regex>

#include "harness/property.hpp"
#include "plan_classes/judging.hpp"
#include "support/text.hpp"

// Advice must be safe to follow.
namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string advice(std::string_view tags, const Host& host) {
  const auto plan_class = ClassSet::read(class_file(tags), "f", Dialect::corrected).find("c");
  EXPECT_EQ(class_fault(*plan_class), "");
  return explain(*plan_class, HostFacts(host, Dialect::corrected), {}).way_out;
}

std::string advice(std::string_view tags, const char* host) {
  return advice(tags, recorded_host(host));
}

std::string for_cuda(std::string_view tags) {
  return fmt::format("<gpu_type>nvidia</gpu_type><cuda/>{}", tags);
}

std::string least_driver(std::string_view version) {
  return for_cuda(fmt::format("<min_driver>{}</min_driver>", version));
}

TEST(WayOut, EveryFailureIsNamedAndMended) {
  const Answer answer = ask(
      "<gpu_type>nvidia</gpu_type><min_driver_version>52560</min_driver_version><docker/><cuda/>",
      "anonymous-platform-gtx970");
  EXPECT_THAT(answer.why, AllOf(HasSubstr("470.82"), HasSubstr("525.60"), HasSubstr("Docker")));
  EXPECT_EQ(
      answer.way_out,
      "install driver 525.60 or later, but none after the 580 series, which is the last for this "
      "card, and install Docker or Podman, and update the BOINC client to 8.2.0 or later");
  EXPECT_THAT(ask("opencl_cpu_intel", "linux-core-i5-amd-cpu-driver-only").way_out,
              HasSubstr("install Intel's"));
  EXPECT_EQ(ask("<min_ncpus>16</min_ncpus>", "linux-three-vendors").way_out,
            "let BOINC use at least 100% of the CPUs");
}

TEST(WayOut, AStockClientWithoutCpuDriversMayOnlyHaveBeenRestarted) {
  Host host = recorded_host("linux-core-i5-amd-cpu-driver-only");
  host.opencl_cpu_prop.clear();
  EXPECT_THAT(ask("opencl_cpu", host).why, HasSubstr("missing or unreported"));
  EXPECT_THAT(ask("opencl_cpu", host).way_out, HasSubstr("ask the project for hostfit's survey"));
  host.surveyed = true;
  EXPECT_THAT(ask("opencl_cpu", host).why, testing::EndsWith("is missing\n"));
  EXPECT_THAT(ask("opencl_cpu", host).way_out, testing::EndsWith("and restart BOINC"));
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

TEST(WayOut, NamesAPreferenceOnlyWhereAccountsHaveThem) {
  constexpr std::string_view tags =
      "<project_prefs_tag>foo</project_prefs_tag><project_prefs_regex>1</project_prefs_regex>";
  const Host host = recorded_host("linux-three-vendors");
  Context account;
  account.project_preferences["bar"] = "1";
  EXPECT_EQ(advice(tags, host), "");
  EXPECT_THAT(ask(tags, host, Dialect::corrected, account).way_out, HasSubstr("preference foo"));
  EXPECT_THAT(ask(tags, host, Dialect::boinc_exact).way_out, HasSubstr("preference foo"));
}

TEST(WayOut, NamesOnlySoftwareThatIsMadeForTheSystem) {
  constexpr std::string_view vbox_7 =
      "<virtualbox/><is64bit/><min_vbox_version>70000</min_vbox_version>";
  EXPECT_EQ(advice(vbox_7, "win7-hd7970-cal-opencl"), "");
  EXPECT_EQ(advice(vbox_7, "mac-2012-three-devices"), "");
  EXPECT_THAT(advice(vbox_7, "linux-rtx3090-driver-535-104"), HasSubstr("VirtualBox"));
  EXPECT_THAT(advice("<virtualbox/><is64bit/><min_vbox_version>60150</min_vbox_version>",
                     "win7-hd7970-cal-opencl"),
              HasSubstr(" 6.1"));
  constexpr std::string_view client_8 = "<min_core_client_version>80200</min_core_client_version>";
  for (const char* name : {"winxp-client6-hd4850", "mac-106-client6-gt120"}) {
    EXPECT_EQ(advice(client_8, name), "") << name;
    const Host host = recorded_host(name);
    EXPECT_TRUE(can_have_client(HostFacts(host, Dialect::corrected), Version::of(7, 2, 0)));
  }
  EXPECT_THAT(advice(client_8, "win10-client7-old-wsl-hd530"), HasSubstr("8.2.0"));
  EXPECT_EQ(advice("<docker/>", "freebsd-amd64"), "");
}

TEST(WayOut, KnowsIntelsChipsFromBeforeXe) {
  constexpr std::string_view tags =
      "<gpu_type>intel</gpu_type><opencl/><min_driver>32.0.101</min_driver>";
  const auto advice_for = [&](const char* recorded, const char* name) {
    Host host = recorded_host(recorded);
    for (Gpu& gpu : host.gpus) {
      gpu.name = name;
      for (OpenclDevice& opencl : gpu.opencl) opencl.name = name;
    }
    return advice(tags, host);
  };
  const char* const windows_10 = "win10-client7-old-wsl-hd530";
  for (const char* name : {"Intel(R) HD Graphics", "Intel(R) Iris(TM) Pro Graphics 5200",
                           "Intel(R) Iris(R) Plus Graphics 655", "Intel(R) Iris(R) Plus Graphics",
                           "Intel(R) HD Graphics P530"}) {
    EXPECT_THAT(advice_for(windows_10, name), HasSubstr("a newer chip")) << name;
  }
  const char* const xe = "Intel(R) Iris(R) Xe Graphics";
  EXPECT_THAT(advice_for(windows_10, xe), StartsWith("install driver 32.0.101"));
  EXPECT_EQ(advice_for("win81-32bit-vbox-no-accel", xe), "");
  EXPECT_THAT(advice(tags, "win81-32bit-vbox-no-accel"), Not(HasSubstr("install")));
}

TEST(WayOut, NamesTheMakersDriverForACardThatOnlyOthersOffer) {
  const char* const mesa = "linux-rx580-mesa-bare-ampersand";
  const std::string amd = "<gpu_type>amd</gpu_type><opencl/>";
  const auto names_it = StartsWith("install the GPU maker's OpenCL driver");
  EXPECT_THAT(advice(amd + "<exclude_opencl_driver>mesa</exclude_opencl_driver>", mesa), names_it);
  EXPECT_EQ(advice(amd + "<opencl_driver>pocl</opencl_driver>", mesa), "");

  Host host = recorded_host("linux-rtx3090-driver-535-104");
  OpenclDevice& opencl = host.gpus.at(0).opencl.at(0);
  opencl.platform_vendor = "The pocl project";
  opencl.platform_version = opencl.device_version = "OpenCL 3.0 PoCL";
  EXPECT_THAT(
      advice("<gpu_type>nvidia</gpu_type><opencl/><opencl_driver>nvidia</opencl_driver>", host),
      names_it);
}

TEST(WayOut, NamesTheHardwareWhenNoSoftwareIsEnough) {
  const Host host = recorded_host("anonymous-platform-gtx970");
  EXPECT_EQ(advice("<gpu_type>nvidia</gpu_type><min_gpu_ram_mb>9000</min_gpu_ram_mb><docker/>"
                   "<min_nvidia_compcap>500</min_nvidia_compcap>",
                   host),
            "it takes an NVIDIA GPU with a compute capability of at least 5.0 (a GeForce GTX 750, "
            "or the 900 series and later) and at least "
            "9000 MiB of memory; also install Docker or Podman, and update the BOINC client to "
            "8.2.0 or later");
  EXPECT_EQ(advice("<cpu_feature>avx512f</cpu_feature><min_ncpus>60</min_ncpus>", host),
            "it takes a machine with the CPU feature avx512f and at least 60 CPUs");
  EXPECT_THAT(advice("<gpu_type>amd</gpu_type>", host),
              HasSubstr("it takes an AMD GPU; if this machine has one, `hostfit doctor`"));
}

TEST(WayOut, NamesNoHardwareThatWouldNotHelpOrMayBeThereAlready) {
  Host host = recorded_host("linux-h200-epyc-two-cpu-drivers");
  const std::string big_card = "<gpu_type>nvidia</gpu_type><min_gpu_ram_mb>2e5</min_gpu_ram_mb>";
  EXPECT_THAT(advice(big_card, host), HasSubstr("it takes"));
  EXPECT_EQ(advice(big_card + "<user_id>7</user_id>", host), "");
  host.gpus = {{.vendor = Vendor::nvidia, .name = "a card of unknown size"}};
  EXPECT_EQ(advice(big_card, host), "");
}

TEST(WayOut, AnyRecordedClassCanBeExplainedOnAnyKindOfHost) {
  const std::array hosts{recorded_host("facts-missing"), recorded_host("win10-wsl-refused"),
                         recorded_host("linux-absurd-gpu-figures"),
                         recorded_host("mac-106-client6-gt120"),
                         recorded_host("linux-h200-epyc-two-cpu-drivers")};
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

TEST(WayOut, NeverGoesPastTheLastDriverForTheCard) {
  EXPECT_THAT(advice(least_driver("590"), "win10-gtx1060-wsl-no-docker"),
              StartsWith("it takes an NVIDIA GPU with a chip of the Turing generation"));
  EXPECT_THAT(advice(least_driver("525"), "linux-gt430-little-free-ram"),
              StartsWith("it takes an NVIDIA GPU with a chip of the Maxwell generation"));
  EXPECT_EQ(
      advice(for_cuda("<min_cuda_version>12000</min_cuda_version>"), "anonymous-platform-gtx970"),
      "install driver 525 or later (for CUDA 12.0), but none after the 580 series, which is the "
      "last for this card");
  EXPECT_EQ(advice(least_driver("590"), "linux-rtx3090-driver-535-104"),
            "install driver 590 or later");
  EXPECT_EQ(advice(least_driver("999"), "linux-rtx3090-driver-535-104"), "");
}

TEST(WayOut, NeverGoesBelowTheFirstDriverForTheCard) {
  const std::string rules = for_cuda("<max_driver>470</max_driver>");
  EXPECT_EQ(advice(rules, "linux-rtx3090-driver-535-104"),
            "install driver 470 or earlier, but none before 455, which is the first for this card");
  EXPECT_EQ(advice(rules, "win11-rtx4070-wsl-podman"), "");
}

TEST(WayOut, KeepsWithinAllOfTheClassAndOutOfEveryExcludedRange) {
  const char* const host = "linux-rtx3090-driver-535-104";
  EXPECT_EQ(advice(least_driver("545") + "<max_driver>570</max_driver><exclude_driver><from>540</"
                                         "from><to>550</to></exclude_driver>",
                   host),
            "install a driver later than 550, but none after 570");
  EXPECT_THAT(advice(for_cuda("<exclude_driver><from>535</from><to>580</to></exclude_driver>"),
                     "win10-gtx1060-wsl-no-docker"),
              Not(HasSubstr("590")));
}

TEST(WayOut, KeepsTheMachinesOtherCards) {
  Host host = recorded_host("linux-rtx3090-driver-535-104");
  host.gpus.push_back(recorded_host("anonymous-platform-gtx970").gpus.at(0));
  EXPECT_THAT(advice(least_driver("550"), host), HasSubstr("none after the 580 series"));
  EXPECT_THAT(advice(least_driver("590"), host), Not(HasSubstr("install")));
}

TEST(WayOut, TakesACardOfUnknownAgeForTheOldestThatItsDriverRuns) {
  Host host = recorded_host("linux-rtx3090-driver-535-104");
  host.gpus = {
      {.vendor = Vendor::nvidia, .name = "Quadro", .cuda = CudaFacts{.driver_number = 53554}}};
  EXPECT_THAT(advice(least_driver("550"), host), HasSubstr("none after the 580 series"));
  EXPECT_EQ(advice(least_driver("590"), host), "");
}

TEST(WayOut, NamesOnlySoftwareThatExistsForTheSystem) {
  Host host = recorded_host("win10-gtx1060-wsl-no-docker");
  host.os_version = "Ultimate x64 Edition, Service Pack 1, (06.01.7601.00)";
  EXPECT_THAT(advice(least_driver("580"), host),
              HasSubstr("a system that NVIDIA still makes drivers for"));
  EXPECT_EQ(advice("<docker/>", host), "");
  EXPECT_THAT(advice(least_driver("590"), host),
              AllOf(HasSubstr("a system that"), HasSubstr("Turing")));
  EXPECT_THAT(advice(least_driver("400"), "mac-2012-three-devices"), Not(HasSubstr("install")));
  EXPECT_EQ(advice("<gpu_type>apple</gpu_type><opencl/>", "mac-m1-older-client-no-opencl"), "");
  EXPECT_EQ(advice("<virtualbox/><is64bit/>", "linux-raspberry-pi5"), "");
  EXPECT_EQ(advice("<min_os_version>210000</min_os_version>", "linux-three-vendors"), "");
  EXPECT_THAT(advice("<min_os_version>210000</min_os_version>", "mac-2012-three-devices"),
              HasSubstr("macOS 12"));
  EXPECT_EQ(advice("<gpu_type>amd</gpu_type><min_driver>3513</min_driver><opencl/>",
                   "linux-rx580-mesa-bare-ampersand"),
            "");
  EXPECT_EQ(advice("<gpu_type>amd</gpu_type><min_driver>3513</min_driver><opencl/>",
                   "win7-hd7970-cal-opencl"),
            "it takes an AMD GPU with a newer chip than this one");
}

TEST(WayOut, OffersAnotherMakersGpuOnlyALaterDriverThatStillHasIt) {
  const auto for_intel = [](std::string_view bound) {
    return advice(fmt::format("<gpu_type>intel</gpu_type>{}", bound),
                  "win10-client7-old-wsl-hd530");
  };
  EXPECT_EQ(for_intel("<min_driver>31.0.101.2125</min_driver>"),
            "install driver 31.0.101.2125 or later, if there is one for this GPU and system");
  EXPECT_THAT(for_intel("<min_driver>32.0.101</min_driver>"), HasSubstr("a newer chip"));
  EXPECT_EQ(for_intel("<max_driver>20</max_driver>"), "");
}

TEST(WayOut, NeverAsksForLesserHardwareOrForMoreThanTheServerAllows) {
  for (const char* rules :
       {"<extends>cuda23</extends>", "<extends>ati14</extends>",
        "<gpu_type>nvidia</gpu_type><max_gpu_peak_flops>1e11</max_gpu_peak_flops>",
        "<min_ncpus>100</min_ncpus>"}) {
    EXPECT_EQ(advice(rules, "linux-rtx3090-driver-535-104"), "") << rules;
  }
}

TEST(WayOut, AsksForALargerShareOfMainMemoryOnlyWhereThatIsEnough) {
  Host host{.memory = 8192 * mebibyte};
  host.preferences.ram_max_used_busy_pct = host.preferences.ram_max_used_idle_pct = 25;
  EXPECT_THAT(advice("<min_usable_ram_mb>4096</min_usable_ram_mb>", host),
              HasSubstr("at least 50% of the memory"));
  EXPECT_EQ(advice("<min_usable_ram_mb>9000</min_usable_ram_mb>", host),
            "it takes a machine with at least 9000 MiB of usable memory");
}

TEST(WayOut, FreesTheMemoryOfACardThatIsLargeEnough) {
  EXPECT_THAT(advice(for_cuda("<min_gpu_free_ram_mb>400</min_gpu_free_ram_mb>"),
                     "linux-gt430-little-free-ram"),
              StartsWith("close other programs"));
}

/// The first and last lines of drivers for a compute capability, from NVIDIA's release notes and
/// kept apart from the table that is under test.
std::pair<int, int> lines_for(const Version& capability) {
  const std::uint32_t number = 10 * capability.parts[0] + capability.parts[1];
  const int first = number >= 89   ? 520
                    : number >= 86 ? 455
                    : number >= 75 ? 410
                    : number >= 60 ? 361
                    : number >= 50 ? 334
                                   : 0;
  return {first, number < 20   ? 342
                 : number < 30 ? 391
                 : number < 50 ? 475
                 : number < 75 ? 582
                               : 999};
}

/// The first numbers of the lowest and the highest driver that the advice allows.
std::optional<std::pair<int, int>> drivers_allowed_by(const std::string& text) {
  static const std::regex step(
      R"(driver (?:(later|earlier) than (\d+)|(\d+)[.\d]* or (later|earlier))[^,]*(?:, but \D+(\d+))?)");
  std::smatch found;
  if (!std::regex_search(text, found, step)) return std::nullopt;
  const int start = std::stoi(found[found[2].matched ? 2 : 3]);
  const bool upwards = found[1] == "later" || found[4] == "later";
  const int end = found[5].matched ? std::stoi(found[5]) : upwards ? 999 : 0;
  return upwards ? std::pair(start, end) : std::pair(end, start);
}

TEST(WayOut, NoAdviceOnAnyRecordedHostLosesItsCardOrAsksForALesserOne) {
  std::vector<Host> hosts;
  for (const auto& file : files_in(source_path("tests/data/golden/hosts"))) {
    Host host = read_host_file(file);
    if (std::ranges::count(host.gpus, Vendor::nvidia, &Gpu::vendor) > 0)
      hosts.push_back(std::move(host));
  }
  std::vector<std::string> pieces{
      "<cuda/>", "<opencl/>", "<opencl/><min_opencl_version>300</min_opencl_version>",
      "<max_nvidia_compcap>500</max_nvidia_compcap>", "<min_gpu_ram_mb>3000</min_gpu_ram_mb>"};
  for (const int line : {304, 346, 396, 440, 470, 495, 525, 550, 580, 590}) {
    for (const char* form : {"<min_driver>{0}</min_driver>", "<max_driver>{0}</max_driver>",
                             "<min_driver_version>{0}10</min_driver_version>",
                             "<max_driver_version>{0}99</max_driver_version>",
                             "<exclude_driver><to>{0}</to></exclude_driver>",
                             "<exclude_driver><from>{0}</from></exclude_driver>",
                             "<any_of><min_driver>{0}</min_driver><user_id>1</user_id></any_of>"}) {
      pieces.push_back(fmt::format(fmt::runtime(form), line));
    }
  }
  for (const int cuda : {6050, 8000, 10020, 11040, 12000, 13000, 13010}) {
    for (const char* bound : {"min", "max"}) {
      pieces.push_back(fmt::format("<cuda/><{0}_cuda_version>{1}</{0}_cuda_version>", bound, cuda));
    }
  }
  int drivers_advised = 0;
  check_property(
      [&] {
        const Host& host =
            hosts.at(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, hosts.size())));
        std::string tags = "<gpu_type>nvidia</gpu_type>";
        for (int count = *rc::gen::inRange(1, 4); count > 0; --count)
          tags += *rc::gen::elementOf(pieces);
        const std::string text = advice(tags, host);
        RC_LOG() << host.os_name << tags << ": " << text;
        const Gpu& card = *std::ranges::find(host.gpus, Vendor::nvidia, &Gpu::vendor);
        const std::optional<Version> capability =
            card.cuda.value_or(CudaFacts{}).compute_capability;
        RC_ASSERT(!(host.os_name == "Darwin" && contains(text, "install")));
        RC_ASSERT(!(capability > Version::of(5, 0) && contains(text, "at most")));
        const auto allowed = drivers_allowed_by(text);
        if (!allowed || !capability || !(*capability > Version{})) return;
        ++drivers_advised;
        const auto [first, last] = lines_for(*capability);
        RC_ASSERT(allowed->first >= first && allowed->first <= allowed->second);
        RC_ASSERT(allowed->second <= last);
      },
      1500);
  EXPECT_GT(drivers_advised, 100);
}

}  // namespace
}  // namespace hostfit::test
