#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/platforms.hpp"
#include "model/resources.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

TEST(Version, ComparesPartByPart) {
  EXPECT_LT(Version::parse("5.4.230"), Version::parse("5.5"));
  EXPECT_LT(Version::parse("535.104.05"), Version::parse("535.183.01"));
  EXPECT_EQ(Version::parse("12"), Version::of(12, 0, 0));
  EXPECT_EQ(to_string(Version::from_prefix("7.0.14r161095").value()), "7.0.14");
  EXPECT_EQ(Version::from_prefix("1.2(Aug 17 2014 20:29:07)"), Version::of(1, 2));
  for (const char* bad : {"", "v1", "1.", "1..2", "-1", "1.2.3.4.5", "99999999999"}) {
    EXPECT_EQ(Version::parse(bad), std::nullopt) << bad;
  }
}

TEST(Device, UsableVersionIsTheLowerOfPlatformAndDevice) {
  EXPECT_EQ(usable_opencl_version({.platform_version = "OpenCL 1.0 (Dec 26 2010 12:52:21)",
                                   .device_version = "OpenCL 1.1 "}),
            Version::of(1, 0));
  EXPECT_EQ(usable_opencl_version({.device_version = "OpenCL 3.0 NEO"}), Version::of(3, 0));
  EXPECT_EQ(usable_opencl_version({.platform_version = "OpenCL 3.0"}), std::nullopt);
}

TEST(Device, MakerComesFromTheDeviceAndDriverFromThePlatform) {
  const OpenclDevice pocl{
      .vendor = "AuthenticAMD", .vendor_id = 0x8086, .platform_vendor = "The pocl project"};
  EXPECT_EQ(vendor_of(pocl), Vendor::amd);
  EXPECT_EQ(driver_of(pocl), Driver::pocl);
  EXPECT_EQ(
      driver_of({.vendor = "NVIDIA", .platform_version = "OpenCL 1.2 (Aug 17 2014 20:29:07)"}),
      Driver::apple);
  EXPECT_EQ(driver_of({.vendor = "AMD", .platform_version = "OpenCL 1.1 Mesa 24.0.8"}),
            Driver::mesa);
  EXPECT_EQ(driver_of({.vendor = "Intel(R) Corporation", .platform_version = "OpenCL 3.0 "}),
            Driver::intel);
  EXPECT_EQ(driver_of({.vendor = "GenuineIntel", .platform_vendor = "Somebody Else"}),
            Driver::other);
  EXPECT_EQ(vendor_of({.vendor = "Imagination Technologies"}), Vendor::other);
}

TEST(Device, EveryAppleModelIsOneResource) {
  EXPECT_EQ(resource_name({.type = "Apple M1 Max"}), "apple_gpu");
  EXPECT_EQ(resource_name({.vendor = Vendor::apple}), "apple_gpu");
  EXPECT_EQ(resource_name({.type = "Mali-G52"}), "Mali-G52");
}

TEST(Platforms, AreInferredAsTheClientWouldNameThem) {
  // Nothing in these reports shows the platform that they name.
  const std::vector<std::string> silent = {"facts-missing.xml", "linux-alpine-musl-docker.xml",
                                           "linux-hd6450-garbled-cal-version.xml",
                                           "anonymous-platform-gtx970.xml"};
  for (const auto& file : files_in(source_path("tests/data/golden/hosts"))) {
    if (std::ranges::count(silent, file.filename().string()) != 0) continue;
    const Host host = read_host_file(file);
    const std::vector<std::string> inferred = infer_platforms(host);
    EXPECT_EQ(inferred.empty() ? "" : inferred[0], host.platforms[0]) << file;
  }
}

TEST(Platforms, AThirtyTwoBitSystemOnASixtyFourBitArmCoreIsThirtyTwoBit) {
  Host host;
  host.os_name = "Linux Raspbian";
  host.cpu.model = "ARMv8 Processor rev 4 (v8l)";
  host.cpu.features = "half thumb fastmult vfp edsp neon vfpv3";
  EXPECT_EQ(infer_platforms(host), std::vector<std::string>{"arm-unknown-linux-gnueabihf"});
}

TEST(Resources, OnlyAnEmptyCoprocessorTypeIsTheCpu) {
  EXPECT_EQ(resource_of_boinc_type(""), "cpu");
  EXPECT_EQ(resource_of_boinc_type("CUDA"), "nvidia");
  EXPECT_EQ(resource_of_boinc_type("ATI"), "amd");
  EXPECT_EQ(resource_of_boinc_type("Apple M2"), "apple_gpu");
  EXPECT_EQ(resource_of_boinc_type("Mali-G52"), "Mali-G52");
  EXPECT_EQ(title_of_resource("intel_gpu"), "Intel GPU");
  EXPECT_EQ(title_of_vendor(Vendor::amd), "AMD");
}

TEST(Platforms, EveryWellKnownNameGivesItsCpuAndBits) {
  for (const std::string_view name : well_known_platforms()) {
    EXPECT_EQ(traits_of_platform(name).bits == 0, name == anonymous_platform) << name;
  }
  EXPECT_EQ(traits_of_platform("windows_intelx86"),
            (PlatformTraits{Os::windows, CpuFamily::x86, 32}));
  EXPECT_EQ(traits_of_platform("aarch64-android-linux-gnu"),
            (PlatformTraits{Os::android, CpuFamily::arm, 64}));
  EXPECT_EQ(os_named("Linux Ubuntu"), Os::gnu_linux);
  EXPECT_EQ(os_named("WINDOWS"), Os::windows);
  EXPECT_EQ(os_named("OS/2"), Os::unknown);
}

TEST(Platforms, AMachineMightAlsoRunOnlyWhatItsSystemAndCpuAllow) {
  const auto might = [](const char* own, const char* other, const char* os_version = "") {
    return might_also_run({.platforms = {own}, .os_version = os_version}, other);
  };
  EXPECT_TRUE(might("armv7l-unknown-linux-gnueabihf", "arm-unknown-linux-gnueabihf"));
  EXPECT_TRUE(might("aarch64-unknown-linux-gnu", "arm-unknown-linux-gnueabihf"));
  EXPECT_TRUE(might("x86_64-pc-linux-gnu", "i686-pc-linux-gnu"));
  EXPECT_TRUE(might("arm64-apple-darwin", "x86_64-apple-darwin"));
  EXPECT_TRUE(might("x86_64-apple-darwin", "i686-apple-darwin", "18.7.0"));
  EXPECT_FALSE(might("x86_64-apple-darwin", "i686-apple-darwin", "19.6.0"));
  EXPECT_FALSE(might("windows_x86_64", "x86_64-pc-linux-gnu"));
  EXPECT_FALSE(might("aarch64-android-linux-gnu", "aarch64-unknown-linux-gnu"));
  EXPECT_FALSE(might("aarch64-unknown-linux-gnu", "x86_64-pc-linux-gnu"));
  EXPECT_FALSE(might("i686-pc-linux-gnu", "x86_64-pc-linux-gnu"));
  EXPECT_FALSE(might("x86_64-pc-linux-musl", "x86_64-pc-linux-gnu"));
  EXPECT_FALSE(might("arm-unknown-linux-gnueabi", "arm-unknown-linux-gnueabihf"));
  EXPECT_FALSE(might("powerpc64le-unknown-linux-gnu", "ppc64-linux-gnu"));
}

TEST(Files, APipeIsWrittenToAndNotReplaced) {
  const TempDir folder;
  const std::filesystem::path pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::jthread writer([&] { write_file(pipe, "text"); });
  EXPECT_EQ(contents_of(pipe), "text");
  writer.join();
  EXPECT_TRUE(is_fifo(pipe));
}

TEST(Text, OthersWordsCannotSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\nb\xC2\x9B é"), "a\\x1b[2J b\\x9b é");
}

TEST(Text, AmountsAreShownInTheirNaturalUnit) {
  EXPECT_EQ(to_string(Bytes{150'109'880'320}), "140 GiB");
  EXPECT_EQ(to_string(1000 * mebibyte), "1000 MiB");
  EXPECT_EQ(to_string(Flops{65.8e12}), "65.8 TFLOPS");
}

}  // namespace
}  // namespace hostfit::test
