#include <fmt/format.h>

#include <regex>

#include "client/doctor/staged_machine.hpp"
#include "doctor/hardware_knowledge.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Cards : public StagedMachine {
 protected:
  RawDriver& add_nvidia_driver() { return add_driver("nvidia.icd", "libnvidia-opencl.so.1"); }
  void add_radeon_with_idle_driver() {
    add_card("0000:03:00.0", "1002:747e", "amdgpu");
    add_driver("amdocl64.icd", "libamdocl64.so");
  }
};

TEST_F(Cards, HealthyMachineHasNoFindings) {
  add_card("0000:01:00.0", "10de:2204", "nvidia");
  add_gpu(add_nvidia_driver(), "NVIDIA Corporation", "NVIDIA GeForce RTX 3090");
  add_pocl();
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Cards, ServerConsolesAndVirtualScreensAreNoProblem) {
  add_card("0000:01:00.0", "1a03:2000", "ast");
  add_card("0000:02:00.0", "1002:515e", "radeon");
  add_card("0000:03:00.0", "1234:1111", "");
  EXPECT_THAT(verdicts(), ElementsAre("info no_opencl"));
  add_pocl();
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Cards, MissingLoaderIsAProblemOnlyWhereOpenclCouldRun) {
  std::filesystem::remove(root / "usr/lib/x86_64-linux-gnu/libOpenCL.so.1");
  EXPECT_THAT(verdicts(), ElementsAre("info no_loader", "info no_opencl"));
  add_card("0000:00:02.0", "8086:a780", "i915");
  EXPECT_THAT(verdicts(), ElementsAre("error no_loader", "error no_driver"));
  EXPECT_THAT(words_of(Code::no_loader), HasSubstr("apt install ocl-icd-libopencl1"));
}

TEST_F(Cards, CardWithoutADriverGetsItsDistributionsPackage) {
  add_card("0000:00:02.0", "8086:a780", "i915");
  root.write("etc/os-release", "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n");
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("sudo apt install intel-opencl-icd"));
  root.write("etc/os-release", "ID=unheard-of\n");
  EXPECT_THAT(words_of(Code::no_driver),
              AllOf(HasSubstr("compute runtime"), Not(HasSubstr("sudo"))));
}

TEST_F(Cards, RadeonThatRocmHasDroppedGetsMesa) {
  add_card("0000:03:00.0", "1002:67df", "amdgpu");
  root.write("etc/os-release", "ID=arch\n");
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("pacman -S opencl-mesa"));
  add_driver("amdocl64.icd", "libamdocl64.so", "AMD APP");
  EXPECT_THAT(words_of(Code::card_not_offered), HasSubstr("pacman -S opencl-mesa"));
}

TEST_F(Cards, CardOnNouveauGetsTheKernelModuleToo) {
  add_card("0000:01:00.0", "10de:2684", "nouveau");
  root.write("etc/os-release", "ID=arch\n");
  EXPECT_THAT(words_of(Code::no_kernel_driver), HasSubstr("pacman -S nvidia-open opencl-nvidia"));
}

TEST_F(Cards, CardThatItsDriverDoesNotListIsNamedByVendorAndId) {
  add_card("0000:01:00.0", "10de:0656", "nvidia");
  add_nvidia_driver();
  add_pocl();
  EXPECT_THAT(verdicts(), ElementsAre("error card_not_offered"));
  EXPECT_THAT(words_of(Code::card_not_offered),
              AllOf(HasSubstr("No driver offers NVIDIA G96 [GeForce GT 120] (10de:0656 at"),
                    HasSubstr("340 driver")));
}

TEST_F(Cards, NoDriverHelpsARadeonBeforeTheHd4000) {
  add_card("0000:01:00.0", "1002:9589", "radeon");
  add_card("0000:02:00.0", "1002:9501", "radeon");
  EXPECT_THAT(verdicts(), ElementsAre("error hardware_too_old"));
  EXPECT_THAT(words_of(Code::hardware_too_old),
              AllOf(HasSubstr("1002:9589"), HasSubstr("1002:9501"),
                    HasSubstr("no driver will help"), HasSubstr("HD 4000")));
}

TEST_F(Cards, OldCardBesideOneThatWorksIsOnlyARemark) {
  add_card("0000:01:00.0", "1002:9589", "radeon");
  add_card("0000:01:00.1", "1002:9589", "");
  add_card("0000:02:00.0", "1002:747e", "amdgpu");
  add_gpu(add_driver("amdocl64.icd", "libamdocl64.so"), "AMD", "gfx1101");
  EXPECT_THAT(verdicts(), ElementsAre("info hardware_too_old"));
  EXPECT_THAT(words_of(Code::hardware_too_old), Not(HasSubstr("01:00.1")));
}

TEST_F(Cards, UnregisteredDriverIsFoundWithTheLineThatRegistersIt) {
  add_card("0000:19:00.0", "10de:2335", "nvidia");
  root.write("usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1", "");
  add_pocl();
  EXPECT_THAT(verdicts(), ElementsAre("error driver_unregistered", "error card_not_offered"));
  EXPECT_THAT(words_of(Code::card_not_offered), HasSubstr("offers NVIDIA H200 (10de:2335"));
  EXPECT_EQ(findings().front().remedy.command,
            "sudo mkdir -p /etc/OpenCL/vendors && "
            "echo /usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1 | "
            "sudo tee /etc/OpenCL/vendors/nvidia.icd");

  add_gpu(add_nvidia_driver(), "NVIDIA Corporation", "NVIDIA H200");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Cards, ThreeOfFourAreNamedThoughTheFourthHasANegativeBus) {
  for (const char* bus : {"02", "03", "83", "84"}) {
    add_card(fmt::format("0000:{}:00.0", bus), "10de:13c0", "nvidia");
  }
  RawDevice& seen = add_gpu(add_nvidia_driver(), "NVIDIA Corporation", "GeForce GTX 980");
  seen.answers["CL_DEVICE_PCI_BUS_ID_NV"] = std::to_string(static_cast<std::uint32_t>(-125));
  EXPECT_THAT(verdicts(), ElementsAre("error card_not_offered"));
  EXPECT_THAT(words_of(Code::card_not_offered),
              AllOf(HasSubstr("0000:02:00.0"), HasSubstr("0000:03:00.0"), HasSubstr("0000:84:00.0"),
                    Not(HasSubstr("0000:83:00.0"))));
}

TEST_F(Cards, UnlikeCardsWithoutAddressesAreToldApartByModel) {
  add_card("0000:01:00.0", "10de:2204", "nvidia");
  add_card("0000:02:00.0", "10de:13c0", "nvidia");
  add_gpu(add_nvidia_driver(), "NVIDIA Corporation", "NVIDIA GeForce GTX 980");
  EXPECT_THAT(words_of(Code::card_not_offered),
              AllOf(HasSubstr("RTX 3090"), Not(HasSubstr("GTX 980"))));
}

TEST_F(Cards, SelinuxDenialNamesTheNodesAndBlamesNoDriver) {
  add_radeon_with_idle_driver();
  root.write("sys/fs/selinux/enforce", "1");
  root.write("proc/self/attr/current", std::string("system_u:system_r:boinc_t:s0") + '\0');
  given["open /dev/kfd"] = given["open /dev/dri/renderD128"] = "EACCES";
  EXPECT_THAT(verdicts(), ElementsAre("error denied_by_policy"));
  EXPECT_THAT(words_of(Code::denied_by_policy),
              AllOf(HasSubstr("SELinux domain boinc_t"), HasSubstr("/dev/kfd (EACCES)"),
                    HasSubstr("/dev/dri/renderD128 (EACCES)")));
}

TEST_F(Cards, UserOutsideTheNodesGroupIsToldToJoinIt) {
  add_radeon_with_idle_driver();
  given["open /dev/dri/renderD128"] = "EACCES";
  given["mode /dev/dri/renderD128"] = "denies render";
  EXPECT_THAT(verdicts(), ElementsAre("error no_permission"));
  EXPECT_THAT(words_of(Code::no_permission),
              AllOf(HasSubstr("/dev/dri/renderD128"), HasSubstr("usermod -aG render")));
  drivers.clear();
  EXPECT_THAT(verdicts(), ElementsAre("error no_permission", "error no_driver"));
}

TEST_F(Cards, ContainerWithoutTheNodesGetsTheFlagsThatPassThemIn) {
  add_radeon_with_idle_driver();
  root.write(".dockerenv", "");
  std::filesystem::remove_all(root / "dev");
  EXPECT_THAT(verdicts(), ElementsAre("error device_not_in_sandbox"));
  EXPECT_THAT(words_of(Code::device_not_in_sandbox),
              HasSubstr("--device /dev/kfd --device /dev/dri/renderD128"));
}

TEST_F(Cards, ContainerThatHasOneOfTwoCardsIsSound) {
  add_card("0000:01:00.0", "10de:2204", "nvidia");
  add_card("0000:02:00.0", "10de:2204", "nvidia");
  add_gpu(add_nvidia_driver(), "NVIDIA Corporation", "NVIDIA GeForce RTX 3090");
  root.write("run/.containerenv", "");
  std::filesystem::remove(root / "dev/nvidia0");
  EXPECT_THAT(verdicts(), ElementsAre("info device_not_in_sandbox"));
  EXPECT_THAT(words_of(Code::device_not_in_sandbox), HasSubstr("0000:01:00.0"));
}

TEST_F(Cards, ServiceThatMayNotOpenTheNodeGetsTheSettingThatAllowsIt) {
  add_radeon_with_idle_driver();
  root.write("proc/self/cgroup", "0::/system.slice/boinc-client.service\n");
  given["open /dev/kfd"] = "EPERM";
  EXPECT_THAT(words_of(Code::device_not_in_sandbox), HasSubstr("DeviceAllow=/dev/kfd rw"));
}

TEST_F(Cards, KernelDriverThatCannotComputeIsNamed) {
  add_card("0000:01:00.0", "10de:2204", "nouveau");
  add_card("0000:02:00.0", "1002:747e", "");
  add_card("0000:03:00.0", "10de:2204", "vfio-pci");
  EXPECT_THAT(verdicts(), ElementsAre("error no_kernel_driver", "error no_kernel_driver",
                                      "info card_passed_through"));
  EXPECT_THAT(words_of(Code::no_kernel_driver), HasSubstr("nouveau"));
}

TEST_F(Cards, UpdatedDriverAwaitsARestart) {
  add_card("0000:01:00.0", "10de:2204", "nvidia");
  add_nvidia_driver();
  root.write("sys/module/nvidia/version", "550.54.14\n");
  std::filesystem::create_symlink(root.write("usr/lib64/libnvidia-opencl.so.580.178.04", ""),
                                  root / "usr/lib64/libnvidia-opencl.so.1");
  EXPECT_THAT(words_of(Code::driver_mismatch),
              HasSubstr("module is 550.54.14, but its libraries are 580.178.04"));
}

TEST_F(Cards, VariablesThatHideACardAreNamed) {
  add_card("0000:03:00.0", "1002:747e", "amdgpu");
  add_driver("rusticl.icd", "libRusticlOpenCL.so.1");
  EXPECT_THAT(words_of(Code::rusticl_disabled), HasSubstr("RUSTICL_ENABLE=radeonsi"));
  given["environment ROCR_VISIBLE_DEVICES"] = "";
  EXPECT_THAT(words_of(Code::hidden_by_variable), HasSubstr("unset ROCR_VISIBLE_DEVICES"));
}

TEST(CardGenerations, AgreeWithTheChipNamesInTheSystemsPciList) {
  struct Family {
    std::uint32_t vendor;
    std::regex chips;
    std::string advice;
  };
  const std::vector<Family> families{
      {0x10de, std::regex("(NV[1-4][0-9]|G7[0-9]|C6[178]|C73).*\\[(GeForce|Quadro)"), "GeForce 8"},
      {0x10de, std::regex("(G[89][0-9]|GT2).*\\["), "340"},
      {0x10de, std::regex("GF1.*\\["), "390"},
      {0x10de, std::regex("GK[12].*\\["), "470"},
      {0x10de, std::regex("G[MPV][12].*\\["), "580"},
      {0x10de, std::regex("(TU|GA|AD|GH)1.*\\["), ""},
      {0x1002, std::regex("RV?[2-6][0-9]{2}.*\\[Radeon"), "HD 4000"},
      {0x1002, std::regex("RV7.*\\[Radeon"), "Catalyst"},
      {0x1002, std::regex("(Cypress|Juniper|Cedar|Barts|Cayman|Turks|Sumo).*\\[Radeon"), "Clover"},
      {0x1002, std::regex("(Tahiti|Hawaii|Ellesmere|Vega|Navi).*\\[Radeon"), ""},
      {0x8086, std::regex("(Skylake|CoffeeLake|CometLake).*\\[U?HD Graphics"), "24.35"},
      {0x8086, std::regex("(TigerLake|Alder Lake|Raptor Lake|DG2).*\\[(UHD|Iris|Arc)"), ""},
  };
  const std::string list = test::contents_of("/usr/share/misc/pci.ids");
  std::uint64_t vendor = 0;
  int checked = 0;
  for (const std::string_view line : split(list, '\n')) {
    if (line.size() < 8 || line.starts_with('#') || line.starts_with("\t\t")) continue;
    if (contains(line, "Audio") || contains(line, "NVSwitch")) continue;
    if (line[0] != '\t') vendor = parse_unsigned(line.substr(0, 4), 16).value_or(0);
    for (const Family& family : families) {
      if (line[0] != '\t' || family.vendor != vendor ||
          !std::regex_search(line.begin() + 7, line.end(), family.chips,
                             std::regex_constants::match_continuous)) {
        continue;
      }
      const auto id = static_cast<std::uint32_t>(parse_unsigned(line.substr(1, 4), 16).value());
      const std::string advice =
          generation_of({.vendor_id = family.vendor, .device_id = id}).advice;
      EXPECT_TRUE(family.advice.empty() ? advice.empty() : contains(advice, family.advice)) << line;
      ++checked;
    }
  }
  EXPECT_GT(checked, 1000);
}

}  // namespace
}  // namespace hostfit::client
