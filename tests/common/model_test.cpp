#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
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
