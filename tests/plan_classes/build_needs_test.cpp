#include "engine/build_needs.hpp"

#include "judging.hpp"

namespace hostfit::test {
namespace {

/// Why a build with these needs is refused, and the way out. Empty when it is not.
std::string refusal_for(const std::vector<Need>& needs, const Host& host,
                        std::string_view tags = "") {
  const auto plan_class = ClassSet::read(class_file(tags), "f.xml", Dialect::corrected).find("c");
  const auto rules = with_needs(plan_class, needs, host.platforms.empty() ? "" : host.platforms[0]);
  const HostFacts facts(host, Dialect::corrected);
  std::string text;
  for (const Reason& reason : reasons(*rules, facts, {})) text += reason.message + "; ";
  return text + explain(*rules, facts, {}).way_out;
}

std::string refusal_for(NeedKind kind, const std::string& value, const Host& host,
                        std::string_view tags = "") {
  return refusal_for({{kind, value, true}}, host, tags);
}

Host with_features(std::string_view name, std::string features, Version client) {
  Host host = recorded_host(name);
  host.cpu.features = std::move(features);
  host.client.version = client;
  return host;
}

constexpr std::string_view nvidia_class = "<gpu_type>nvidia</gpu_type>";

TEST(BuildNeeds, GlibcRefusesOnlyHostsThatAreKnownToLackIt) {
  const auto on = [](const char* host) {
    return refusal_for(NeedKind::glibc, "2.34", recorded_host(host));
  };
  EXPECT_EQ(on("linux-xeon-four-cpu-drivers"),
            "this build needs glibc 2.34, and the host has 2.17; upgrade to a system with glibc "
            "2.34 or later");
  EXPECT_EQ(on("linux-alpine-musl-docker"),
            "this build needs glibc 2.34, and the host has musl; ask the project for a build that "
            "runs on this machine");
  EXPECT_THAT(on("linux-32bit-gtx260"), testing::HasSubstr("kernel is too old"));
  EXPECT_EQ(on("linux-fpga-and-asic"), "");
  EXPECT_EQ(on("linux-core-i5-amd-cpu-driver-only"), "");
  EXPECT_EQ(on("facts-missing"), "");
  EXPECT_EQ(
      refusal_for({{NeedKind::glibc, "2.34", false}}, recorded_host("linux-alpine-musl-docker")),
      "");
  EXPECT_EQ(refusal_for(NeedKind::musl, "", recorded_host("linux-alpine-musl-docker")), "");
  EXPECT_NE(refusal_for(NeedKind::musl, "", recorded_host("linux-fpga-and-asic")), "");
}

TEST(BuildNeeds, SystemsAreComparedByRelease) {
  EXPECT_THAT(
      refusal_for(NeedKind::windows, "6.2", recorded_host("win7-hd7970-cal-opencl")),
      testing::StartsWith("this build needs Windows 8, and the host has Windows 7; update"));
  EXPECT_EQ(refusal_for(NeedKind::windows, "10.0", recorded_host("win10-wsl-refused")), "");
  // Windows 10 tells such a client that it is 8.1.
  EXPECT_EQ(refusal_for(NeedKind::windows, "10.0",
                        with_features("win81-32bit-vbox-no-accel", "", Version::of(7, 4, 42))),
            "");
  const Host monterey = recorded_host("mac-m1-older-client-no-opencl");
  EXPECT_EQ(refusal_for(NeedKind::macos, "12.3", monterey), "");
  EXPECT_THAT(refusal_for(NeedKind::macos, "13.0", monterey),
              testing::HasSubstr("the host has macOS 12; update to macOS 13"));
}

TEST(BuildNeeds, FeatureIsMissingOnlyWhereTheClientWouldHaveListedIt) {
  const std::string nehalem = "fpu mmx sse sse2 pni ssse3 sse4_1 sse4_2 popcnt cx16";
  const std::string haswell = nehalem + " avx fma f16c movbe";
  const Version recent = Version::of(8, 0, 2);
  struct Case {
    const char* host;
    std::string features;
    Version client;
    const char* need;
    bool refused;
  };
  for (const Case& each : std::vector<Case>{
           {"linux-fpga-and-asic", haswell, recent, "avx2", true},
           {"linux-fpga-and-asic", "", recent, "avx2", false},
           {"linux-fpga-and-asic", nehalem + std::string(1023 - nehalem.size(), ' '), recent,
            "avx2", false},
           {"linux-xeon-four-cpu-drivers", haswell + " avx2 avx512f", recent, "avx512_vnni", false},
           {"win10-wsl-refused", haswell, recent, "avx2", true},
           {"win10-wsl-refused", nehalem, Version::of(7, 0, 64), "avx2", false},
           {"win10-wsl-refused", haswell + " avx2", Version::of(7, 24, 1), "avx512f", false},
           {"win10-wsl-refused", haswell + " avx2", recent, "avx512f", true},
           {"win10-wsl-refused", nehalem, Version::of(7, 24, 1), "avx512f", true},
           {"win10-wsl-refused", haswell + " avx2", recent, "sha_ni", false},
           {"mac-2012-three-devices", haswell, recent, "avx2", false},
           {"mac-2012-three-devices", nehalem + " AVX1.0", recent, "avx2", true},
           {"mac-m2-max-podman", "neon arm64", recent, "sse4_2", false}}) {
    const Host host = with_features(each.host, each.features, each.client);
    EXPECT_EQ(!refusal_for(NeedKind::cpu_feature, each.need, host).empty(), each.refused)
        << each.host << ": " << each.features << ": " << each.need;
  }
}

TEST(BuildNeeds, KernelsDecideWhichCardsAndDriversWillDo) {
  const auto on = [](const char* host, const char* codes) {
    return refusal_for({{NeedKind::cuda_version, "12.0", true}, {NeedKind::cuda_code, codes, true}},
                       recorded_host(host), nvidia_class);
  };
  EXPECT_EQ(on("linux-rtx3090-driver-535-104", "sm_80 compute_80@12.8"), "");
  EXPECT_THAT(on("linux-three-vendors", "sm_80"),
              testing::HasSubstr("needs compute capability 8.x, and the card has 7.5; it takes"));
  EXPECT_THAT(
      on("linux-h200-epyc-two-cpu-drivers", "sm_80"),
      testing::EndsWith("the card has 9.0; ask the project for a build that runs on this machine"));
  EXPECT_EQ(on("linux-h200-epyc-two-cpu-drivers", "compute_80@12.8"), "");
  EXPECT_THAT(on("linux-rtx3090-driver-535-104", "compute_80@12.8"),
              testing::HasSubstr("the host's offers 12.2; install driver 570"));
  EXPECT_THAT(on("win10-gtx1060-wsl-no-docker", "sm_61 compute_61@12.8"),
              testing::HasSubstr("the host's offers 11.4; install driver 525"));
  // In a CPU class the kernels may never be launched.
  EXPECT_EQ(refusal_for(NeedKind::cuda_code, "sm_80", recorded_host("linux-three-vendors")), "");
  EXPECT_NE(refusal_for(NeedKind::cuda_driver, "", recorded_host("linux-rx6800-rocm-podman")), "");

  const Host radeon = recorded_host("linux-rx6800-rocm-podman");
  const std::string_view on_amd = "<gpu_type>amd</gpu_type>";
  EXPECT_EQ(refusal_for(NeedKind::amd_code, "gfx90a gfx1030", radeon, on_amd), "");
  EXPECT_THAT(refusal_for(NeedKind::amd_code, "gfx1100", radeon, on_amd),
              testing::HasSubstr("needs the chip gfx1100, and the card is gfx1030"));
}

TEST(BuildNeeds, ClassKeepsItsOwnMessageForItsOwnRefusals) {
  EXPECT_THAT(refusal_for(NeedKind::glibc, "2.34", recorded_host("linux-xeon-four-cpu-drivers"),
                          "<refusal_message>Too small.</refusal_message>"),
              testing::StartsWith("this build needs"));
}

}  // namespace
}  // namespace hostfit::test
