#include <fmt/format.h>

#include "client/doctor/staged_machine.hpp"

namespace hostfit::client {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Drivers : public StagedMachine {
 protected:
  void add_broken(const std::string& library, DriverStatus status, const std::string& detail) {
    add_driver("broken.icd", library).listing = {status, detail};
  }
};

TEST_F(Drivers, AnyMixOfWorkingCpuDriversIsHealthy) {
  for (unsigned mix = 1; mix < 8; ++mix) {
    drivers.clear();
    unsigned bit = 1;
    for (const std::string maker : {"intel", "amd", "nvidia"}) {
      if ((mix & bit) != 0) add_cpu(add_driver(maker + ".icd", "lib" + maker, maker), "Core i7");
      bit *= 2;
    }
    EXPECT_THAT(verdicts(), IsEmpty()) << mix;
  }
}

TEST_F(Drivers, CpuThatIsListedButGivesNoContextFailsWhileTheOtherDriverIsUsed) {
  add_cpu(add_driver("intel64.icd", "libintelocl.so", "Intel(R) OpenCL"), "Core i5").proof = {
      {"step", "create_context"}, {"error", "CL_DEVICE_NOT_AVAILABLE"}};
  add_cpu(add_driver("amdocl64.icd", "libamdocl64.so", "AMD APP"), "Core i5");
  EXPECT_THAT(verdicts(), ElementsAre("error device_failing"));
  EXPECT_THAT(words_of(Code::device_failing),
              AllOf(HasSubstr("intel64.icd"), HasSubstr("create_context: CL_DEVICE_NOT_AVAILABLE"),
                    HasSubstr("Meanwhile AMD APP")));
}

TEST_F(Drivers, EachGpuThatFailsOnOnePlatformIsNamedWithItsStep) {
  RawDriver& apple = add_driver("apple.icd", "OpenCL", "Apple");
  add_cpu(apple, "i7-3635QM");
  const Answers failure{{"step", "query_work_group"}, {"error", "CL_INVALID_DEVICE"}};
  add_gpu(apple, "Intel", "HD Graphics 4000").proof = failure;
  add_gpu(apple, "NVIDIA", "GeForce GT 650M").proof = failure;
  EXPECT_THAT(verdicts(), ElementsAre("error device_failing", "error device_failing"));
  EXPECT_THAT(words_of(Code::device_failing),
              HasSubstr("GeForce GT 650M, but fails at query_work_group: CL_INVALID_DEVICE"));
}

TEST_F(Drivers, BuildLogReachesTheVolunteer) {
  const std::string log = "compiling\nerror: no backend\nstopped";
  add_gpu(add_driver("apple.icd", "OpenCL", "Apple"), "NVIDIA", "GeForce 9400").proof = {
      {"step", "build_program"}, {"error", "CL_BUILD_PROGRAM_FAILURE"}, {"build_log", log}};
  const Finding finding = findings().at(0);
  EXPECT_THAT(finding.message, HasSubstr("CL_BUILD_PROGRAM_FAILURE (error: no backend)"));
  EXPECT_EQ(finding.detail, log);
}

TEST_F(Drivers, DriverThatVanishesBesideAnotherIsReported) {
  add_pocl();
  add_cpu(add_driver("intel64.icd", "libintelocl.so", "Intel(R) OpenCL"), "AMD EPYC");
  raw.together = drivers.front().listing;
  EXPECT_THAT(verdicts(), ElementsAre("error drivers_conflict"));
  EXPECT_THAT(words_of(Code::drivers_conflict),
              AllOf(HasSubstr("intel64.icd (libintelocl.so) works alone"), HasSubstr("pocl.icd")));
}

TEST_F(Drivers, IcdFileWithAWindowsLineEndIsNoConflict) {
  add_pocl();
  root.write("etc/OpenCL/vendors/pocl.icd", "libpocl.so.2\r\n");
  raw.together = ProbeListing{};
  EXPECT_THAT(verdicts(), ElementsAre("error icd_malformed"));
}

TEST_F(Drivers, CloverAndRusticlAreToldApartAndTheCardCountsOnce) {
  add_card("0000:03:00.0", "1002:744c", "amdgpu");
  const std::string name = "AMD Radeon RX 7900 XTX (radeonsi, navi31)";
  add_gpu(add_driver("mesa.icd", "libMesaOpenCL.so.1", "Clover"), "AMD", name);
  add_gpu(add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl"), "AMD", name)
      .answers["CL_DEVICE_VERSION"] = "OpenCL 3.0 ";
  EXPECT_THAT(verdicts(), ElementsAre("info several_drivers"));
  EXPECT_THAT(words_of(Code::several_drivers),
              HasSubstr("rusticl (/etc/OpenCL/vendors/rusticl.icd) with OpenCL 3.0 and Clover"));
}

TEST_F(Drivers, PlatformThatIsRegisteredFiveTimesIsPointedOutOnce) {
  for (int copy = 0; copy < 5; ++copy) {
    add_gpu(add_driver(fmt::format("amd{}.icd", copy), "libamdocl64.so", "AMD APP"), "AMD",
            "gfx1012:xnack-");
  }
  EXPECT_THAT(verdicts(), ElementsAre("info repeated_platform"));
  EXPECT_THAT(words_of(Code::repeated_platform),
              AllOf(HasSubstr("5 copies"), HasSubstr("amd4.icd")));
}

TEST_F(Drivers, EmulatorIsOnlyARemark) {
  add_pocl();
  add_gpu(add_driver("fpga.icd", "libintelocl_emu.so"), "Intel", "Intel(R) FPGA Emulation Device")
      .answers["CL_DEVICE_TYPE"] = "8";
  EXPECT_THAT(verdicts(), ElementsAre("info emulator"));
}

TEST_F(Drivers, SoftwareRasteriserNeverStandsForTheCard) {
  add_card("0000:00:02.0", "8086:a780", "i915");
  add_gpu(add_driver("rusticl.icd", "libRusticlOpenCL.so.1"), "Mesa", "llvmpipe (LLVM 15.0.6)");
  given["environment RUSTICL_ENABLE"] = "llvmpipe";
  EXPECT_THAT(verdicts(), ElementsAre("error rusticl_disabled", "error software_renderer"));
}

TEST_F(Drivers, SlowDriverIsNamedWithTheTimeLimitAsTheCause) {
  add_pocl();
  add_broken("libslow.so", DriverStatus::timeout, "no answer in 10 s");
  EXPECT_THAT(verdicts(), ElementsAre("error driver_timeout"));
  EXPECT_THAT(words_of(Code::driver_timeout),
              AllOf(HasSubstr("libslow.so"), HasSubstr("--timeout"), HasSubstr("later start")));
}

TEST_F(Drivers, CrashingDriverIsTheCauseOfItsCardsAbsence) {
  add_card("0000:03:00.0", "1002:747e", "amdgpu");
  add_broken("libamdocl64.so", DriverStatus::crashed, "crashed (SIGSEGV)");
  EXPECT_THAT(verdicts(), ElementsAre("error driver_crashed", "error card_not_offered"));
  EXPECT_THAT(words_of(Code::driver_crashed), HasSubstr("SIGSEGV"));
}

TEST_F(Drivers, FileThatPointsNowhereIsPointedAtTheLibraryThatMoved) {
  const std::string gone = "/opt/rocm-4.5/lib/libamdocl64.so";
  add_broken(gone, DriverStatus::failed,
             gone + ": cannot open shared object file: No such file or directory");
  EXPECT_THAT(words_of(Code::icd_points_nowhere),
              HasSubstr("mv /etc/OpenCL/vendors/broken.icd /etc/OpenCL/vendors/broken.icd.off"));
  root.write("opt/rocm-6.1/lib/libamdocl64.so", "");
  EXPECT_THAT(words_of(Code::icd_points_nowhere),
              HasSubstr("echo /opt/rocm-6.1/lib/libamdocl64.so | sudo tee"));
}

TEST_F(Drivers, AnOldLibraryFromTheLibraryPathIsNoFaultOfTheDriver) {
  given["environment LD_LIBRARY_PATH"] = "/opt/other:/opt/conda/lib";
  const std::string too_old = "/opt/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found";
  add_broken("libpocl.so.2", DriverStatus::failed, too_old + " (required by /lib/libpocl.so.2)");
  EXPECT_THAT(words_of(Code::missing_dependency),
              HasSubstr("Take /opt/conda/lib out of LD_LIBRARY_PATH"));
  drivers.back().listing.detail = too_old + " (required by /opt/conda/lib/libpocl.so.2)";
  EXPECT_THAT(words_of(Code::missing_dependency), HasSubstr("Install the build of this driver"));
}

TEST_F(Drivers, MissingDependencyIsNotAMissingDriver) {
  add_broken("libintelocl.so", DriverStatus::failed,
             "libtbb.so.12: cannot open shared object file: No such file or directory");
  EXPECT_THAT(words_of(Code::missing_dependency), HasSubstr("needs the library libtbb.so.12"));
  drivers.back().listing.detail = "/lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found";
  EXPECT_THAT(words_of(Code::missing_dependency), HasSubstr("GLIBCXX_3.4.32"));
  drivers.back().listing.detail = "libintelocl.so: wrong ELF class: ELFCLASS32";
  EXPECT_THAT(verdicts(), ElementsAre("error driver_failed"));
}

TEST_F(Drivers, LeftoversOfACardThatIsGoneAreOnlyRemarks) {
  add_pocl();
  add_driver("nvidia.icd", "libnvidia-opencl.so.1");
  raw.cuda = ProbeListing{DriverStatus::failed, "cuInit gives CUDA_ERROR_UNKNOWN"};
  root.write("opt/rocm/lib/libamdocl64.so", "");
  EXPECT_THAT(verdicts(), ElementsAre("info driver_without_devices", "info driver_unregistered",
                                      "info driver_failed"));
}

TEST_F(Drivers, VariableThatHidesTheSystemsDriversIsNamedOnlyWhenTheyAreMissed) {
  root.write("usr/lib/libpocl.so.2", "");
  root.write("etc/OpenCL/vendors/pocl.icd", "libpocl.so.2\n");
  given["environment OCL_ICD_VENDORS"] = "/opt/vendors";
  EXPECT_THAT(words_of(Code::driver_unregistered), HasSubstr("unset OCL_ICD_VENDORS"));
  add_cpu(add_driver("other.icd", "libother.so"), "A CPU");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Drivers, LoadersOtherVariableIsNamedToo) {
  root.write("usr/lib/libpocl.so.2", "");
  root.write("etc/OpenCL/vendors/pocl.icd", "libpocl.so.2\n");
  given["environment OPENCL_VENDOR_PATH"] = "/opt/vendors";
  EXPECT_THAT(words_of(Code::driver_unregistered), HasSubstr("unset OPENCL_VENDOR_PATH"));
}

TEST_F(Drivers, ContainersCpuLimitAndImpossibleFiguresAreRemarks) {
  std::string cpuinfo;
  for (int cpu = 0; cpu < 24; ++cpu) cpuinfo += fmt::format("processor : {}\n", cpu);
  root.write("proc/cpuinfo", cpuinfo);
  root.write("sys/fs/cgroup/cpu.max", "600000 100000\n");
  given["affinity"] = "0-23";
  add_gpu(add_driver("amdocl64.icd", "libamdocl64.so"), "AMD", "Vega 8")
      .answers["CL_DEVICE_MAX_CLOCK_FREQUENCY"] = "42949672";
  EXPECT_THAT(verdicts(), ElementsAre("info cpus_limited", "info detection_remark"));
  EXPECT_THAT(words_of(Code::cpus_limited), HasSubstr("6 of this machine's 24 CPUs"));
}

}  // namespace
}  // namespace hostfit::client
