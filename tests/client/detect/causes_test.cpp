#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "detect/detect.hpp"

namespace hostfit::test {
namespace {

using client::CauseKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// By way of a capture, which must keep them too.
std::vector<CauseKind> causes_on(const FakeMachine& machine) {
  const std::string file = machine.folder / "capture.json";
  EXPECT_EQ(machine.hostfit({"capture", file}).status, 0);
  std::vector<CauseKind> kinds;
  for (const client::Cause& cause : client::detect({.from = file}).causes) {
    kinds.push_back(cause.kind);
  }
  return kinds;
}

TEST(TrueCause, DriverThatLoadsOnlyIntoCProgramsNamesTheCppLibrary) {
  const FakeMachine machine("three-vendors", {"amd"});
  machine.add_icd("newer", HOSTFIT_NEWER_DRIVER);
  const Host host = machine.detect({"--no-verify"});

  EXPECT_EQ(report_of(host, "newer").status, DriverStatus::failed);
  EXPECT_THAT(report_of(host, "newer").detail, HasSubstr("needs a newer libstdc++ than /"));
  EXPECT_FALSE(report_of(host, "amd").hidden);
  EXPECT_THAT(causes_on(machine), ElementsAre(CauseKind::old_cxx_library));
}

TEST(TrueCause, DriverThatCanOpenNoCardIsNotBroken) {
  const FakeMachine machine;
  machine.add_driver("intel", "on load = CL_OUT_OF_HOST_MEMORY\n");

  EXPECT_EQ(report_of(machine.detect(), "intel").status, DriverStatus::ok);
  EXPECT_THAT(causes_on(machine), ElementsAre(CauseKind::opens_no_device));
}

TEST(TrueCause, DriverWithoutDevicesIsQuoted) {
  const FakeMachine machine;
  machine.add_driver("acme", "on load = print\nplatform\nCL_PLATFORM_NAME = Acme\n");

  EXPECT_EQ(report_of(machine.detect(), "acme").detail, "offers no device: { <noise>");
}

TEST(TrueCause, DeviceWithoutACompilerIsNotCalledBroken) {
  const FakeMachine machine;
  machine.add_driver("acme", two_gpus("", "on clBuildProgram = CL_COMPILER_NOT_AVAILABLE"));

  EXPECT_THAT(machine.hostfit({"detect"}).out,
              testing::AllOf(HasSubstr("has no compiler"), Not(HasSubstr("FAILS"))));
  EXPECT_THAT(causes_on(machine), ElementsAre(CauseKind::no_compiler));
}

TEST(TrueCause, VariableThatTheLoaderIgnoresIsNoConflict) {
  FakeMachine machine("three-vendors", {"amd", "nvidia"});
  std::filesystem::remove(machine.folder / "vendors/nvidia.icd");
  machine.launch.environment["OCL_ICD_FILENAMES"] = machine.library_of("nvidia");

  EXPECT_THAT(machine.hostfit({"detect", "--no-verify"}).out,
              HasSubstr("the OpenCL loader does not follow OCL_ICD_FILENAMES"));
  EXPECT_THAT(causes_on(machine), ElementsAre(CauseKind::not_read_by_loader));
}

TEST(TrueCause, FaultyFolderIsNotBlamedForADriverThatFailsAnywhere) {
  FakeMachine machine;
  machine.add_driver("acme", two_gpus("", "computes nothing = yes"));
  machine.launch.environment["POCL_CACHE_DIR"] = machine.folder.write("not-a-folder", "");

  EXPECT_THAT(causes_on(machine), IsEmpty());
}

TEST(TrueCause, ProbeThatCannotStartIsNoDriversFault) {
  const TempDir folder;
  const client::Detection found =
      client::detect({.no_cache = true, .probe = folder.write("hostfit-probe", "")});

  EXPECT_THAT(found.probe_error, HasSubstr("hostfit-probe could not start"));
  EXPECT_THAT(found.host.drivers, IsEmpty());
}

TEST(TrueCause, SoftwareRendererThatIsListedAsTheCpuGetsNoWork) {
  const FakeMachine machine;
  machine.add_driver("rusticl",
                     "platform\nCL_PLATFORM_NAME = rusticl\ndevice\nCL_DEVICE_TYPE = 2\n"
                     "CL_DEVICE_NAME = llvmpipe (LLVM 15.0.6, 256 bits)\n");

  EXPECT_THAT(machine.detect().opencl_cpu_prop, IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
