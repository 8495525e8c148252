#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/files.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

using testing::ElementsAre;

constexpr std::string_view x86_64 = "x86_64-pc-linux-gnu";
constexpr std::string_view i686 = "i686-pc-linux-gnu";
constexpr std::string_view aarch64 = "aarch64-unknown-linux-gnu";
constexpr std::string_view armhf = "arm-unknown-linux-gnueabihf";

constexpr std::string_view runs = "#!/bin/sh\nexit 127\n";
constexpr std::string_view dies = "#!/bin/sh\nkill -ILL $$\n";
constexpr std::string_view unknown_to_the_kernel = "\177ELF";

class Platforms : public testing::Test {
 protected:
  void add_loader(std::string_view path, std::string_view contents = runs) const {
    std::filesystem::permissions(root.write(path, contents), world_executable);
  }

  /// Checks too that a capture gives the same answer.
  [[nodiscard]] Host host_on(const std::string& machine) const {
    const System system = System::live(root.path(), {{"kernel machine", machine}});
    Host host = describe_system(system);
    EXPECT_EQ(describe_system(System::replay(system.record())), host);
    return host;
  }

  [[nodiscard]] std::vector<std::string> on(const std::string& machine) const {
    return host_on(machine).platforms;
  }

  test::TempDir root;
};

TEST_F(Platforms, I686NeedsItsLoaderAndAKernelThatRunsIt) {
  add_loader("lib64/ld-linux-x86-64.so.2");
  EXPECT_THAT(on("x86_64"), ElementsAre(x86_64));
  add_loader("lib/ld-linux.so.2");
  EXPECT_THAT(on("x86_64"), ElementsAre(x86_64, i686));
  EXPECT_THAT(on("i686"), ElementsAre(i686));
  add_loader("lib/ld-linux.so.2", unknown_to_the_kernel);
  EXPECT_THAT(on("x86_64"), ElementsAre(x86_64));
}

TEST_F(Platforms, Aarch64Offers32BitArmOnlyIfItsLoaderRuns) {
  add_loader("lib/ld-linux-aarch64.so.1");
  EXPECT_THAT(on("aarch64"), ElementsAre(aarch64));
  add_loader("lib/ld-linux-armhf.so.3");
  EXPECT_THAT(on("aarch64"), ElementsAre(aarch64, armhf));
  for (const std::string_view loader : {unknown_to_the_kernel, dies}) {
    add_loader("lib/ld-linux-armhf.so.3", loader);
    EXPECT_THAT(on("aarch64"), ElementsAre(aarch64));
  }
}

TEST_F(Platforms, SystemOf32BitsGetsTheStandardNameOnAnyKernel) {
  add_loader("lib/ld-linux-armhf.so.3");
  for (const char* machine : {"armv6l", "armv7l", "armv8l", "aarch64"}) {
    EXPECT_THAT(on(machine), ElementsAre(armhf)) << machine;
  }
}

TEST_F(Platforms, SoftFloatSystemIsOfferedNoHardFloat) {
  add_loader("lib/ld-linux.so.3");
  for (const char* machine : {"armv5tel", "armv7l"}) {
    EXPECT_THAT(on(machine),
                ElementsAre("arm-unknown-linux-gnueabi", "arm-unknown-linux-gnueabisf"));
  }
}

TEST_F(Platforms, LoaderThatOnlyAnEmulatorCouldRunOffersNothing) {
  add_loader("lib64/ld-linux-x86-64.so.2");
  add_loader("lib/ld-linux-aarch64.so.1");
  EXPECT_THAT(on("x86_64"), ElementsAre(x86_64));
  EXPECT_THAT(on("aarch64"), ElementsAre(aarch64));
}

TEST_F(Platforms, WithNoLoaderInItsUsualPlaceTheKernelsOwnIsOffered) {
  EXPECT_THAT(on("armv7l"), ElementsAre(armhf));
  EXPECT_THAT(on("aarch64"), ElementsAre(aarch64));
  EXPECT_THAT(host_on("aarch64").remarks, ElementsAre(testing::HasSubstr("No dynamic linker")));
  add_loader("lib/ld-linux-aarch64.so.1");
  EXPECT_THAT(host_on("aarch64").remarks, testing::IsEmpty());
}

TEST_F(Platforms, FeaturesGetTheir32BitNamesOnlyWhere32BitProgramsRun) {
  root.write("proc/cpuinfo", "processor : 0\nFeatures : fp asimd crc32\nCPU implementer : 0x41\n");
  add_loader("lib/ld-linux-aarch64.so.1");
  EXPECT_EQ(host_on("aarch64").cpu.features, "fp asimd crc32");
  add_loader("lib/ld-linux-armhf.so.3");
  const std::string features = host_on("aarch64").cpu.features;
  for (const char* name : {"asimd", "neon", "vfp", "vfpv3", "vfpv4"}) {
    EXPECT_TRUE(contains_word(features, name)) << name;
  }
}

}  // namespace
}  // namespace hostfit::client
