#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

Cpu cpu_of(const std::string& cpuinfo) {
  return describe_system(System::replay({{"read /proc/cpuinfo", cpuinfo}})).cpu;
}

struct RealCpu {
  std::string file;
  std::string vendor;
  std::string model;
  std::string feature;
  std::uint32_t count;
  std::optional<std::uint32_t> cores;
};

TEST(Cpuinfo, EveryRealFileGivesItsModelFeaturesAndCounts) {
  SKIP_WITHOUT_SHARED("corpus/cpuinfo");
  const std::vector<RealCpu> cpus{
      {"arm32-android-galaxy-s3", "ARM",
       "ARMv7 Processor rev 4 (v7l), Krait [Impl 0x51 Arch 7 Variant 0x1 Part 0x04d Rev 4]", "neon",
       2, 2},
      {"arm32-raspberry-pi-2", "ARM",
       "ARMv7 Processor rev 5 (v7l), Cortex-A7 [Impl 0x41 Arch 7 Variant 0x0 Part 0xc07 Rev 5]",
       "vfpv4", 4, 4},
      {"arm64-android-nexus9", "ARM", "Denver [Impl 0x4e Arch 8 Variant 0x0 Part 0x000 Rev 0]",
       "asimd", 2, 2},
      {"arm64-four-core-kinds", "ARM",
       "Cortex-A510 + Cortex-A715 + Cortex-A710 + Cortex-X3 "
       "[Impl 0x41 Arch 8 Variant 0x1 Part 0xd46 Rev 1]",
       "bf16", 8, 8},
      {"arm64-graviton3", "ARM", "Neoverse-V1 [Impl 0x41 Arch 8 Variant 0x1 Part 0xd40 Rev 1]",
       "sve", 1, 1},
      {"ppc64-power7", "pSeries", "POWER7 (architected)", "altivec", 16, std::nullopt},
      {"riscv64-visionfive2", "RISC-V", "sifive,u74-mc [rv64imafdc]", "zbb", 4, 4},
      {"x86-amd-epyc-7451", "AuthenticAMD",
       "AMD EPYC 7451 24-Core Processor [Family 23 Model 1 Stepping 2]", "avx2", 96, 48},
      {"x86-amd-opteron-vmware-guest", "AuthenticAMD",
       "AMD Opteron(tm) Processor 6328 [Family 21 Model 2 Stepping 0]", "fma4", 16, 8},
      {"x86-atom-android-zenfone2", "GenuineIntel",
       "Intel(R) Atom(TM) CPU  Z3580  @ 1.33GHz [Family 6 Model 90 Stepping 0]", "sse4_2", 4, 4},
      {"x86-intel-core-i5-m560", "GenuineIntel",
       "Intel(R) Core(TM) i5 CPU       M 560  @ 2.67GHz [Family 6 Model 37 Stepping 5]", "aes", 4,
       2},
      {"x86-intel-core-i7-1165g7", "GenuineIntel",
       "11th Gen Intel(R) Core(TM) i7-1165G7 @ 2.80GHz [Family 6 Model 140 Stepping 1]",
       "avx512_vnni", 8, 4},
      {"x86-intel-xeon-x7550", "GenuineIntel",
       "Intel(R) Xeon(R) CPU           X7550  @ 2.00GHz [Family 6 Model 46 Stepping 6]", "ssse3",
       64, 32},
      {"x86-virtualbox-guest", "GenuineIntel",
       "Intel(R) Core(TM) i5-3317U CPU @ 1.70GHz [Family 6 Model 58 Stepping 9]", "sse2", 2, 2},
  };
  for (const RealCpu& real : cpus) {
    SCOPED_TRACE(real.file);
    const Cpu cpu =
        cpu_of(test::contents_of(test::shared_path("corpus/cpuinfo/" + real.file + ".txt")));
    EXPECT_EQ(cpu.vendor, real.vendor);
    EXPECT_EQ(cpu.model, real.model);
    EXPECT_TRUE(contains_word(cpu.features, real.feature)) << cpu.features;
    EXPECT_EQ(cpu.count, real.count);
    EXPECT_EQ(cpu.physical_cores, real.cores);
  }
}

TEST(Cpuinfo, OnlyFeaturesThatEveryCoreHasAreOffered) {
  const Cpu cpu = cpu_of(
      "processor : 0\nFeatures : fp asimd atomics crc32\nCPU implementer : 0x41\nCPU part : 0xd05\n"
      "processor : 1\nFeatures : fp asimd crc32\nCPU implementer : 0x53\nCPU part : 0x002\n");
  EXPECT_EQ(cpu.features, "fp asimd crc32");
  EXPECT_EQ(cpu.model, "Cortex-A55 + Exynos M3 [Impl 0x41 Part 0xd05]");
}

TEST(Cpuinfo, OldArmKernelThatNumbersNoProcessorHasOne) {
  const Cpu cpu = cpu_of(
      "Processor\t: ARMv6-compatible processor rev 7 (v6l)\nFeatures\t: vfp\n"
      "CPU implementer\t: 0x41\nHardware\t: BCM2708\n");
  EXPECT_EQ(cpu.model, "ARMv6-compatible processor rev 7 (v6l) [Impl 0x41]");
  EXPECT_EQ(cpu.count, 1U);
}

TEST(Cpuinfo, RaspberryPiThatCallsItselfBcm2835IsKnownByItsCores) {
  const Cpu cpu =
      cpu_of("processor : 0\nCPU implementer : 0x41\nCPU part : 0xd08\n\nHardware : BCM2835\n");
  EXPECT_EQ(cpu.model, "BCM2835, Cortex-A72 [Impl 0x41 Part 0xd08]");
}

TEST(Cpuinfo, ThreadsOfOneArmCoreCountAsOneCore) {
  const std::string topology = "read /sys/devices/system/cpu/cpu";
  const Host host = describe_system(System::replay(
      {{"read /proc/cpuinfo", "processor : 0\nCPU implementer : 0x43\nprocessor : 1\n"},
       {topology + "0/topology/thread_siblings_list", "0-1\n"},
       {topology + "1/topology/thread_siblings_list", "0-1\n"}}));
  EXPECT_EQ(host.cpu.count, 2U);
  EXPECT_EQ(host.cpu.physical_cores, 1U);
}

TEST(Cpuinfo, X86IsNamedAsBoincNamesIt) {
  const Cpu cpu = cpu_of(
      "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 97\n"
      "model name\t: AMD Ryzen 9 7950X\nstepping\t: 2\ncache size\t: 1024 KB\nflags\t\t: fpu "
      "sse2\n");
  EXPECT_EQ(cpu.model, "AMD Ryzen 9 7950X [Family 25 Model 97 Stepping 2]");
  EXPECT_EQ(cpu.cache, mebibyte);
}

TEST(Cpuinfo, UnreadableFileLeavesTheCpuUnknown) {
  EXPECT_EQ(cpu_of(""), Cpu{});
  EXPECT_EQ(cpu_of("::\n\nprocessor : many\n"), Cpu{});
}

}  // namespace
}  // namespace hostfit::client
