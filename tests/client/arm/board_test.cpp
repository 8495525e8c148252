#include <gmock/gmock.h>

#include <cstdlib>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"
#include "system/describe.hpp"

// The 32-bit ARM client on the board that Emulation.cmake lays out, with Debian's real loaders.
namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// Makes qemu start later programs on another model of CPU.
class OtherCpu {
 public:
  explicit OtherCpu(const char* model) : usual_(std::getenv("QEMU_CPU")) {
    setenv("QEMU_CPU", model, 1);
  }
  OtherCpu(const OtherCpu&) = delete;
  OtherCpu& operator=(const OtherCpu&) = delete;
  ~OtherCpu() { setenv("QEMU_CPU", usual_.c_str(), 1); }

 private:
  std::string usual_;
};

TEST(Board, IsDetectedWithItsCpuAndItsOnePlatform) {
  const Host host = FakeMachine().detect();
  EXPECT_EQ(host.cpu.vendor, "ARM");
  EXPECT_THAT(host.cpu.model, HasSubstr("Cortex-A7"));
  EXPECT_TRUE(contains_word(host.cpu.features, "neon"));
  EXPECT_GT(host.cpu.fpops, Flops{});
  EXPECT_THAT(host.platforms, ElementsAre("arm-unknown-linux-gnueabihf"));
}

TEST(Board, CaptureFromAnX86MachineReplaysHere) {
  const FakeMachine machine;
  const fs::path capture = files_in(source_path("tests/data/captures"), ".json").at(0);
  EXPECT_EQ(machine.detect({"--from", capture}).platforms.at(0), "x86_64-pc-linux-gnu");
}

TEST(Board, FilePast4GiBIsNamedAsTooLarge) {
  const FakeMachine machine;
  const fs::path file = machine.folder.write("huge.json", "{}");
  fs::resize_file(file, (std::uintmax_t{1} << 32U) + 2);
  const Finished done = machine.hostfit({"detect", "--from", file});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("larger than"));
}

class ArmhfLoader : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(root / "lib");
    fs::copy_file(HOSTFIT_SYSROOT "/lib/ld-linux-armhf.so.3", root / "lib/ld-linux-armhf.so.3");
    // Another loader that runs, so that no platform is offered for want of any.
    fs::permissions(root.write("lib/ld-linux.so.3", "#!/bin/sh\n"), fs::perms::owner_all);
  }

  [[nodiscard]] std::vector<std::string> platforms_on(const char* cpu, const char* machine) const {
    const OtherCpu other(cpu);
    return describe_system(client::System::live(root.path(), {{"kernel machine", machine}}))
        .platforms;
  }

  TempDir root;
};

TEST_F(ArmhfLoader, IsOfferedOnArmv7ButNotOnAnArmv6ThatItWouldCrashOn) {
  EXPECT_EQ(platforms_on("cortex-a8", "armv7l").at(0), "arm-unknown-linux-gnueabihf");
  EXPECT_EQ(platforms_on("arm1176", "armv6l").at(0), "arm-unknown-linux-gnueabi");
}

TEST_F(ArmhfLoader, UnderTheSoftFloatNameOffersNoSoftFloat) {
  fs::remove(root / "lib/ld-linux.so.3");
  fs::create_symlink("ld-linux-armhf.so.3", root / "lib/ld-linux.so.3");
  EXPECT_THAT(platforms_on("cortex-a8", "armv7l"), ElementsAre("arm-unknown-linux-gnueabihf"));
}

TEST(Board, ClientRunsOnAnArmv7WithoutNeon) {
  const OtherCpu plain("max,neon=off");
  EXPECT_GT(FakeMachine().detect().cpu.fpops, Flops{});
}

}  // namespace
}  // namespace hostfit::test
