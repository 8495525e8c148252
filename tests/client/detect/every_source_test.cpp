#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hardware/amd.hpp"
#include "hardware/believed.hpp"
#include "plan_classes/judging.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr Dialect as_boinc = Dialect::boinc_exact;

/// A stock client's request with one GPU. `tags` are the card's own, and `opencl` its driver's.
Host request_with(std::string_view element, std::string_view tags, std::string_view opencl) {
  return read_host(
      fmt::format("<scheduler_request><platform_name>x86_64-pc-linux-gnu</platform_name>"
                  "<host_info><p_ncpus>8</p_ncpus><os_name>Linux</os_name></host_info>"
                  "<coprocs><{0}><count>1</count><have_opencl>1</have_opencl>{1}"
                  "<coproc_opencl><available>1</available>{2}</coproc_opencl></{0}></coprocs>"
                  "</scheduler_request>",
                  element, tags, opencl),
      "request.xml");
}

/// What a driver says of a card.
struct Described {
  std::string name;
  std::string vendor;
  std::string platform_version;
  std::string device_version;
  std::string driver;
  unsigned units = 1;
  unsigned mhz = 1000;

  [[nodiscard]] std::string as_tags() const {
    return fmt::format(
        "<name>{}</name><vendor>{}</vendor><opencl_platform_version>{}</opencl_platform_version>"
        "<opencl_device_version>{}</opencl_device_version>"
        "<opencl_driver_version>{}</opencl_driver_version><max_compute_units>{}</max_compute_units>"
        "<max_clock_frequency>{}</max_clock_frequency>",
        name, vendor, platform_version, device_version, driver, units, mhz);
  }

  [[nodiscard]] std::string as_clinfo(std::string_view platform_vendor) const {
    return fmt::format(
        "Platform Name {0}\nPlatform Vendor {0}\nPlatform Version {1}\nNumber of devices 1\n"
        "Device Name {2}\nDevice Vendor {3}\nDevice Version {4}\nDriver Version {5}\n"
        "Device Type GPU\nMax compute units {6}\nMax clock frequency {7}MHz\n"
        "Device Extensions cl_khr_icd\n",
        platform_vendor, platform_version, name, vendor, device_version, driver, units, mhz);
  }

  /// With the peak that BOINC's client works out, at so many operations a unit and cycle.
  [[nodiscard]] Host as_request(std::string_view element, double operations,
                                const std::string& more = "") const {
    return request_with(element,
                        fmt::format("<peak_flops>{}</peak_flops>", 1e6 * operations * units * mhz),
                        as_tags() + more);
  }
};

constexpr const char* amd_inc = "Advanced Micro Devices, Inc.";
const Described rusticl_890m{"AMD Radeon 890M Graphics (radeonsi, gfx1150, LLVM 19.1.1, DRM 3.64)",
                             "AMD",
                             "OpenCL 3.0 ",
                             "OpenCL 3.0 ",
                             "25.2.8-1~24.04-tux1",
                             16,
                             2900};
const Described rusticl_a750{"Mesa Intel(R) Arc(tm) A750 Graphics (DG2)",
                             "Intel",
                             "OpenCL 3.0 ",
                             "OpenCL 3.0 ",
                             "25.1.7",
                             28,
                             400};
const Described neo_a750{"Intel(R) Arc(TM) A750 Graphics",
                         "Intel(R) Corporation",
                         "OpenCL 3.0 ",
                         "OpenCL 3.0 NEO ",
                         "25.01.34666",
                         448,
                         2400};
const Described nvidias_own{"NVIDIA GeForce GTX 1060",
                            "NVIDIA Corporation",
                            "OpenCL 3.0 CUDA 12.2.138",
                            "OpenCL 3.0 CUDA",
                            "535.183.01",
                            10,
                            1708};

double teraflops_of(const Host& host) {
  const HostFacts facts(host, Dialect::corrected);
  const Flops peak = facts.peak_flops(resource_name(host.gpus.at(0)));
  EXPECT_EQ(believed_peak(host.gpus.at(0)), peak);
  return peak.value / 1e12;
}

bool has_feature(const Host& host, std::string_view word, Dialect dialect = Dialect::corrected) {
  return ask(fmt::format("<cpu_feature>{}</cpu_feature>", word), host, dialect).passes();
}

TEST(EverySource, MesaIsKnownWithoutThePlatformsVendor) {
  const Described adreno{"Adreno (TM) 690", "Qualcomm", "OpenCL 3.0", "OpenCL 3.0", "25.0.1"};
  for (const Described& card : {rusticl_890m, rusticl_a750, adreno}) {
    const Host host = card.as_request("coproc_ati", 80);
    EXPECT_EQ(ask("<gpu_type>amd</gpu_type><opencl/>", host).driver, "mesa") << card.name;
    EXPECT_FALSE(ask("<gpu_type>amd</gpu_type><opencl_driver>amd</opencl_driver>", host).passes());
  }
  EXPECT_EQ(driver_of(neo_a750.as_request("coproc_ati", 8).gpus.at(0).opencl.at(0)), Driver::intel);
  // A statistics export keeps the name alone.
  EXPECT_EQ(driver_of({.name = rusticl_890m.name, .vendor = "AMD"}), Driver::mesa);
  EXPECT_EQ(driver_of({.name = "AMD Radeon Pro 580 Compute Engine", .vendor = "AMD"}),
            Driver::apple);
}

TEST(EverySource, RusticlsPlaceholdersNeverBecomeTheCards) {
  const Host pasted = read_host("Number of platforms 2\n" + rusticl_a750.as_clinfo("Mesa/X.org") +
                                    neo_a750.as_clinfo("Intel(R) Corporation"),
                                "paste.txt");
  for (const Host& host : {pasted, read_host(write_host_json(pasted), "host.json"),
                           read_host(write_host_xml(pasted), "host.xml")}) {
    ASSERT_EQ(host.gpus.size(), 1U);
    EXPECT_EQ(host.gpus[0].name, neo_a750.name);
    EXPECT_EQ(ask("<gpu_type>intel</gpu_type><opencl/>", host).driver, "intel");
    EXPECT_NEAR(teraflops_of(host), 17.2, 0.01);
  }

  // An earlier release stored the card so.
  Host stored = pasted;
  std::swap(stored.gpus[0].opencl[0], stored.gpus[0].opencl[1]);
  stored.gpus[0].peak_flops = Flops{0.1792e12};
  EXPECT_NEAR(teraflops_of(stored), 17.2, 0.01);
}

TEST(EverySource, RusticlAloneGivesTheUnitsAndALowerBoundOfThePeak) {
  const Host host = rusticl_a750.as_request("coproc_intel_gpu", 8);
  EXPECT_EQ(believed_compute_units(host.gpus.at(0)), 448U);
  EXPECT_NEAR(teraflops_of(host), 2.87, 0.01);
  const Host pasted = read_host("Number of platforms 1\n" + rusticl_a750.as_clinfo("Mesa"), "p");
  EXPECT_EQ(pasted.gpus.at(0).peak_flops, std::nullopt);
}

TEST(EverySource, APeakThatBoincsClientMiscountsIsWorkedOutAfresh) {
  Described h200 = nvidias_own;
  h200.units = 132;
  h200.mhz = 1980;
  const Host hopper = h200.as_request(
      "coproc_cuda", 128, "<nv_compute_capability_major>9</nv_compute_capability_major>");
  EXPECT_NEAR(teraflops_of(hopper), 66.9, 0.01);
  EXPECT_NEAR(HostFacts(hopper, as_boinc).peak_flops("nvidia").value, 33.45e12, 1e10);

  const Described xtx{"Radeon RX 7900 XTX",
                      amd_inc,
                      "OpenCL 2.1 AMD-APP (3513.0)",
                      "OpenCL 2.0",
                      "3513.0 (HSA1.1,LC)",
                      48,
                      2304};
  EXPECT_NEAR(teraflops_of(xtx.as_request("coproc_ati", 256)), 56.6, 0.03);
  EXPECT_NEAR(teraflops_of(rusticl_890m.as_request("coproc_ati", 80)), 11.9, 0.03);
  const Described b580{"Intel(R) Arc(TM) B580 Graphics", "Intel", "", "", "", 160, 2670};
  EXPECT_NEAR(teraflops_of(b580.as_request("coproc_intel_gpu", 8)), 13.7, 0.05);
  const Described m1{"Apple M1", "Apple", "", "OpenCL 1.2", "1.2 1.0", 8, 1000};
  EXPECT_NEAR(teraflops_of(m1.as_request("coproc_apple_gpu", 8)), 2.048, 0.001);
}

TEST(EverySource, APeakStandsWhereClassesCountOnItOrItsOriginIsUnknown) {
  EXPECT_NEAR(teraflops_of(neo_a750.as_request("coproc_intel_gpu", 8)), 8.6, 0.01);
  EXPECT_NEAR(teraflops_of(request_with("coproc_cuda", "<peak_flops>7e12</peak_flops>",
                                        nvidias_own.as_tags())),
              7, 0.001);
}

TEST(EverySource, ComputeUnitsAreTheMakersWhicheverDriverCounted) {
  const auto units = [](const Host& host) { return believed_compute_units(host.gpus.at(0)); };
  Described card{"AMD Radeon(TM) Graphics", amd_inc, "OpenCL 2.1 AMD-APP (3608.0)", "", "", 6};
  EXPECT_EQ(units(card.as_request("coproc_ati", 1, "<amd_simd_width>32</amd_simd_width>")), 12U);
  EXPECT_EQ(units(card.as_request("coproc_ati", 1, "<amd_simd_width>16</amd_simd_width>")), 6U);
  card.name = "AMD Radeon(TM) 780M";
  EXPECT_EQ(units(card.as_request("coproc_ati", 1)), 12U);
  EXPECT_EQ(units(rusticl_890m.as_request("coproc_ati", 1)), 16U);
  const Described layer{"NVIDIA RTX 3060", "NVIDIA", "OpenCL 3.0 D3D12 Implementation", "", "", 1};
  EXPECT_EQ(units(layer.as_request("coproc_cuda", 1)), std::nullopt);
}

TEST(EverySource, AmdsTargetComesFromAnyNameOfTheChip) {
  for (const auto& [name, target] : std::initializer_list<std::pair<std::string, std::string>>{
           {"gfx90a:sramecc+:xnack-", "gfx90a"},
           {rusticl_890m.name, "gfx1150"},
           {"AMD Radeon 780M (radeonsi, gfx1103_r1, LLVM 17.0.6, DRM 3.57)", "gfx1103"},
           {"AMD DIMGREY_CAVEFISH (DRM 3.42.0, 5.11.0-34-generic, LLVM 12.0.0)", "gfx1032"},
           {"AMD Radeon RX 6700 XT (navi23, LLVM 15.0.7)", "gfx1032"},
           {"Ellesmere", "gfx803"},
           {"Radeon (TM) RX 480 Graphics", "gfx803"},
           {"AMD Radeon RX 6800", "gfx1030"},
           {"AMD Radeon RX 6800M", "gfx1031"},
           {"Radeon RX Vega", "gfx900"},
           {"AMD Radeon(TM) RX Vega 11 Graphics", "gfx902"},
           {"AMD Radeon Pro 5500M Compute Engine", "gfx1012"},
           {"AMD Radeon HD 7870/7950/7970/R9 280/R9 280X series (Tahiti)", "gfx600"},
           {"AMD Radeon HD 6800 Series", "none"},
           {"AMD Radeon(TM) Graphics", "none"},
           {"gfx", "none"}}) {
    const std::optional<GfxTarget> found = gfx_target_of({.vendor = Vendor::amd, .name = name});
    EXPECT_EQ(found ? to_string(*found) : "none", target) << name;
  }
  EXPECT_EQ(gfx_target_of({.vendor = Vendor::amd, .cal = CalFacts{.target = 26}}),
            GfxTarget::parse("gfx704"));
  EXPECT_EQ(gfx_target_of({.vendor = Vendor::amd, .cal = CalFacts{.target = 23}}), std::nullopt);
  EXPECT_LT(GfxTarget::parse("GFX90C"), GfxTarget::parse("gfx1010"));
}

TEST(EverySource, NvidiasFactsComeFromOpenclWhereCudaGivesNone) {
  const Host host =
      request_with("coproc_cuda", "<have_cuda>0</have_cuda>",
                   nvidias_own.as_tags() +
                       "<nv_compute_capability_major>6</nv_compute_capability_major>"
                       "<nv_compute_capability_minor>1</nv_compute_capability_minor>");
  const auto passes = [&](std::string_view tags, Dialect dialect = Dialect::corrected) {
    return ask(fmt::format("<gpu_type>nvidia</gpu_type>{}", tags), host, dialect).passes();
  };
  EXPECT_TRUE(passes("<min_nvidia_compcap>500</min_nvidia_compcap>"));
  EXPECT_FALSE(passes("<min_nvidia_compcap>500</min_nvidia_compcap>", as_boinc));
  EXPECT_FALSE(passes("<max_nvidia_compcap>600</max_nvidia_compcap>"));
  EXPECT_TRUE(passes("<min_driver_version>53599</min_driver_version>"));
  EXPECT_FALSE(passes("<max_driver_version>53000</max_driver_version>"));
  EXPECT_FALSE(passes("<cuda/>"));
  EXPECT_EQ(believed_cuda_version(host.gpus.at(0)), std::nullopt);

  const Host pasted = read_host("Number of platforms 1\n" + nvidias_own.as_clinfo("NVIDIA"), "p");
  EXPECT_EQ(believed_cuda_version(pasted.gpus.at(0)), 12020U);
}

TEST(EverySource, EachInterfaceHasItsOwnDriverVersionInItsMostExactForm) {
  const Described pocl{"NVIDIA GeForce RTX 3060 Ti", "NVIDIA Corporation", "OpenCL 3.0 PoCL 5.0",
                       "OpenCL 3.0 PoCL HSTR: CUDA-sm_86", "5.0"};
  const Host wsl = request_with(
      "coproc_cuda", "<have_cuda>1</have_cuda><drvVersion>55123</drvVersion>", pocl.as_tags());
  const Gpu& gpu = wsl.gpus.at(0);
  EXPECT_EQ(believed_driver_version(&gpu, nullptr), Version::of(551, 23));
  EXPECT_EQ(believed_driver_version(&gpu, gpu.opencl.data()), Version::of(5, 0));
  EXPECT_EQ(believed_capability(gpu), Version::of(8, 6));
  const std::string floor = "<gpu_type>nvidia</gpu_type><min_driver>525.60</min_driver>";
  EXPECT_TRUE(ask(floor + "<cuda/>", wsl).passes());
  EXPECT_FALSE(ask(floor + "<opencl/>", wsl).passes());

  const Host clamped =
      request_with("coproc_cuda", "<drvVersion>53599</drvVersion>", nvidias_own.as_tags());
  EXPECT_EQ(believed_driver_version(clamped.gpus.data(), nullptr), Version::of(535, 183, 1));
  const Host without_cuda = request_with("coproc_cuda", "", pocl.as_tags());
  EXPECT_EQ(believed_driver_number(without_cuda.gpus.at(0)), std::nullopt);
}

TEST(EverySource, DoublePrecisionCountsWhereOnlyTheExtensionsTell) {
  const Host host = nvidias_own.as_request(
      "coproc_cuda", 256,
      "<double_fp_config>0</double_fp_config><extensions>cl_khr_fp64</extensions>");
  const char* const rules = "<gpu_type>nvidia</gpu_type><opencl/><double_precision_fp/>";
  EXPECT_TRUE(ask(rules, host).passes());
  EXPECT_FALSE(ask(rules, host, as_boinc).passes());
}

TEST(EverySource, AnEmulatorThatAStockClientListsIsNoGpu) {
  const Described emulator{"Intel(R) FPGA Emulation Device",
                           "Intel(R) Corporation",
                           "OpenCL 1.2",
                           "OpenCL 1.2",
                           "2023.16",
                           8};
  const Host host = emulator.as_request("coproc_intel_gpu", 8);
  EXPECT_FALSE(ask("opencl_intel_gpu", host).passes());
  EXPECT_TRUE(ask("opencl_intel_gpu", host, as_boinc).passes());
}

Host arm_host(const std::string& platform, const std::string& features) {
  return {
      .source = Source::scheduler_request, .platforms = {platform}, .cpu = {.features = features}};
}

TEST(EverySource, ArmsFeaturesMatchByEachSystemsNameForThem) {
  const Host phone = arm_host("aarch64-android-linux-gnu", "fp asimd aes pmull sha1 sha2 crc32");
  const Host mac = arm_host("arm64-apple-darwin", "arm64 armv8_2_sha3 floatingpoint neon");
  const Host windows = arm_host("windows_arm64", "vfp32 neon v8 crypto crc32 atomic");
  for (const Host& host : {phone, mac, windows}) {
    for (const char* word : {"neon", "asimd", "fp", "vfpv4", "aes", "crypto", "crc32"}) {
      EXPECT_TRUE(has_feature(host, word)) << word << " on " << host.platforms[0];
    }
    EXPECT_FALSE(has_feature(host, "sve"));
  }
  EXPECT_TRUE(has_feature(mac, "sha3") && has_feature(mac, "asimddp"));
  EXPECT_TRUE(has_feature(windows, "atomics"));
  EXPECT_FALSE(has_feature(phone, "atomics"));
  EXPECT_FALSE(has_feature(phone, "neon", as_boinc));
  EXPECT_TRUE(has_feature(arm_host("arm64-apple-darwin", ""), "neon"));
  EXPECT_FALSE(has_feature(arm_host("arm-unknown-linux-gnueabihf", "vfp neon"), "asimd"));
  EXPECT_FALSE(has_feature(arm_host("arm-unknown-linux-gnueabihf", "vfp"), "neon"));
}

TEST(EverySource, FeaturesThatWindowsNeverListsFollowFromTheRest) {
  Host host{.platforms = {"windows_x86_64"}, .cpu = {.features = "sse4_2 lm avx avx2 bmi1 bmi2"}};
  for (const char* word : {"lzcnt", "xsave", "lahf_lm"}) EXPECT_TRUE(has_feature(host, word));
  host.cpu.features = "sse2 lm";
  for (const char* word : {"lzcnt", "xsave", "lahf_lm"}) EXPECT_FALSE(has_feature(host, word));
}

TEST(EverySource, AnArmCoreIsNamedFromItsNumbers) {
  const auto matches = [](const char* model, const char* regex, Dialect dialect) {
    const Host host{.source = Source::statistics_export, .cpu = {.model = model}};
    return ask(fmt::format("<cpu_model_regex>{}</cpu_model_regex>", regex), host, dialect).passes();
  };
  const char* const pi = "BCM2712 [Impl 0x41 Arch 8 Variant 0x4 Part 0xd0b Rev 1]";
  EXPECT_TRUE(matches(pi, "^BCM2712, Cortex-A76 .Impl 0x41", Dialect::corrected));
  EXPECT_FALSE(matches(pi, "Cortex", as_boinc));
  EXPECT_TRUE(matches("[Impl 0x41 Part 0xd05]", "^Cortex-A55 .Impl", Dialect::corrected));
  EXPECT_TRUE(matches("Cortex-A55 [Impl 0x41 Part 0xd05]", "^Cortex-A55 .I", Dialect::corrected));
  EXPECT_TRUE(matches("[Impl 0x99 Part 0xd05]", "^.Impl", Dialect::corrected));
  EXPECT_TRUE(matches("cortex-a55", "Cortex-A55", Dialect::corrected));
}

TEST(EverySource, RecentRealHostsGetWhatOurClientWouldSay) {
  SKIP_WITHOUT_SHARED("corpus/recent");
  const auto real = [](const std::string& name) {
    return read_host_file(shared_path("corpus/recent/" + name));
  };
  const Host phone = real("android16-moto-g56-state.xml");
  EXPECT_THAT(
      ask("<cpu_feature>neon</cpu_feature><cpu_model_regex>Cortex-A55</cpu_model_regex>", phone)
          .why,
      IsEmpty());
  const Host mac = real("mac-m1-8.2.11-apple-gpu-request.xml");
  EXPECT_TRUE(has_feature(mac, "asimd"));
  EXPECT_NEAR(teraflops_of(mac), 2.048, 0.001);
  const Host radeons = real("clinfo-two-rx6600xt-clover-and-rocm.txt");
  ASSERT_EQ(radeons.gpus.size(), 3U);
  for (const Gpu& card : {radeons.gpus[0], radeons.gpus[1]}) {
    EXPECT_EQ(gfx_target_of(card), GfxTarget::parse("gfx1032"));
    EXPECT_EQ(believed_compute_units(card), 32U);
  }
  EXPECT_EQ(radeons.gpus[1].opencl.size(), 2U) << "ROCm lists the card that runs at 2900 MHz";
  EXPECT_THAT(radeons.gpus[2].name, HasSubstr("RAVEN2"));
}

}  // namespace
}  // namespace hostfit::test
