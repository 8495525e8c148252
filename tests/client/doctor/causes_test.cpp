#include "client/doctor/staged_machine.hpp"

namespace hostfit::client {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using TrueCauses = StagedMachine;

TEST_F(TrueCauses, DriversThatCrashOnlyTogetherAreOneFinding) {
  add_card("0000:03:00.0", "1002:73ff", "amdgpu");
  add_gpu(add_driver("amdocl64.icd", "libamdocl64.so", "AMD APP"), "AMD", "gfx1032");
  add_driver("mesa.icd", "libMesaOpenCL.so.1", "Clover");
  raw.together = ProbeListing{DriverStatus::crashed, "crashed (SIGABRT)"};
  EXPECT_THAT(verdicts(), ElementsAre("error drivers_conflict", "info driver_without_devices"));
  EXPECT_THAT(words_of(Code::drivers_conflict),
              AllOf(HasSubstr("crash together: crashed (SIGABRT)"), Not(HasSubstr("hidden"))));
  follow(Code::drivers_conflict);
  EXPECT_TRUE(std::filesystem::exists(root / "etc/OpenCL/vendors/amdocl64.icd"));
  EXPECT_TRUE(std::filesystem::exists(root / "etc/OpenCL/vendors/mesa.icd.off"));
  raw.together->status = DriverStatus::timeout;
  EXPECT_THAT(words_of(Code::drivers_conflict), HasSubstr("hang together"));
}

TEST_F(TrueCauses, CardInWslHasCudaAlone) {
  given["kernel release"] = "5.15.146.1-microsoft-standard-WSL2";
  raw.cuda.emplace().platforms.push_back({{}, {{{{"name", "NVIDIA GeForce RTX 3060 Ti"}}}}});
  EXPECT_THAT(verdicts(), ElementsAre("info cuda_only"));
  EXPECT_THAT(words_of(Code::cuda_only),
              AllOf(HasSubstr("3060 Ti has CUDA alone"), HasSubstr("WSL")));
}

TEST_F(TrueCauses, OldCxxLibraryIsTheOnlyFindingAndKeepsOtherPreloads) {
  add_pocl();
  add_cpu(add_driver("intel64.icd", "libintelocl.so", "Intel(R) OpenCL"), "Xeon");
  drivers.back().causes = {{.kind = CauseKind::old_cxx_library,
                            .subject = "/usr/lib/libstdc++.so.6",
                            .working = "/opt/conda/libstdc++.so.6"}};
  given["environment LD_PRELOAD"] = "/opt/other.so";
  EXPECT_THAT(verdicts(), ElementsAre("error missing_dependency"));
  EXPECT_THAT(words_of(Code::missing_dependency),
              HasSubstr("export LD_PRELOAD=/opt/other.so:/opt/conda/libstdc++.so.6"));
}

TEST_F(TrueCauses, FolderIsBlamedAndNotTheDriver) {
  add_pocl();
  drivers.back().listing.platforms[0].devices[0].proof = {{"step", "build_program"}};
  for (const CauseKind kind : {CauseKind::folder_not_writable, CauseKind::folder_forbids_programs,
                               CauseKind::folder_full}) {
    drivers.back().causes = {{.kind = kind,
                              .subject = "/srv/cache",
                              .variable = "XDG_CACHE_HOME",
                              .working = "/var/tmp"}};
    EXPECT_THAT(verdicts(), ElementsAre("error folder_unusable"));
    EXPECT_THAT(words_of(Code::folder_unusable),
                AllOf(HasSubstr("/srv/cache"), HasSubstr("mktemp -d -p /var/tmp")));
  }
}

TEST_F(TrueCauses, MissingLinkerIsInstalledAndTheDriverIsLeftAlone) {
  add_pocl();
  drivers.back().listing.platforms[0].devices[0].proof = {{"step", "run_kernel"}};
  drivers.back().causes = {{.kind = CauseKind::no_linker, .variable = "PATH"}};
  EXPECT_THAT(verdicts(), ElementsAre("error missing_dependency"));
  EXPECT_EQ(findings().at(0).remedy.command, "sudo apt install binutils");
  drivers.back().causes[0].working = "/usr/bin";
  EXPECT_EQ(findings().at(0).remedy.command, R"(export PATH="$PATH":/usr/bin)");
}

TEST_F(TrueCauses, NothingIsToBeWrittenIntoNixsFolders) {
  add_pocl();
  drivers.back().causes = {
      {.kind = CauseKind::not_read_by_loader, .subject = "/etc/OpenCL/vendors"}};
  raw.loader_folders = {"/run/opengl-driver/etc/OpenCL/vendors"};
  EXPECT_THAT(words_of(Code::driver_unregistered),
              AllOf(HasSubstr("extraPackages"), Not(HasSubstr("tee"))));
}

TEST_F(TrueCauses, ProbeThatDoesNotStartAccusesNoDriver) {
  add_card("0000:03:00.0", "1002:73ff", "amdgpu");
  root.write("usr/lib/libamdocl64.so", "");
  raw.probe_error = "hostfit-probe does not start: Permission denied";
  EXPECT_THAT(verdicts(), ElementsAre("error probe_failed"));
}

TEST_F(TrueCauses, DriverThatOpensNoCardIsNotToBeReinstalled) {
  add_pocl();
  RawDriver& intel = add_driver("intel.icd", "libigdrcl.so");
  intel.listing = {DriverStatus::failed, "CL_OUT_OF_HOST_MEMORY"};
  intel.causes = {{.kind = CauseKind::opens_no_device}};
  EXPECT_THAT(verdicts(), ElementsAre("info driver_without_devices"));
  add_card("0000:00:02.0", "8086:a780", "i915");
  given["open /dev/dri/renderD128"] = "EACCES";
  given["mode /dev/dri/renderD128"] = "denies render";
  EXPECT_THAT(verdicts(), ElementsAre("error no_permission"));
}

TEST_F(TrueCauses, WhatADriverWithoutDevicesPrintedIsShown) {
  add_pocl();
  add_driver("amdocl64.icd", "libamdocl64.so").listing.detail = "libclc failed to load";
  EXPECT_EQ(findings().at(0).detail, "libclc failed to load");
  add_card("0000:03:00.0", "1002:73ff", "amdgpu");
  EXPECT_THAT(verdicts(), ElementsAre("error card_not_offered"));
  EXPECT_EQ(findings().at(0).detail, "libclc failed to load");
}

TEST_F(TrueCauses, PoclThatAVariableEmptiesIsNotToBeInstalled) {
  add_driver("pocl.icd", "libpocl.so.2");
  given["environment POCL_DEVICES"] = "cpu";
  EXPECT_THAT(verdicts(), ElementsAre("error hidden_by_variable"));
  EXPECT_EQ(findings().at(0).remedy.command, "unset POCL_DEVICES");
}

TEST_F(TrueCauses, DriverThatDiesForLackOfMemoryIsNotToBeReinstalled) {
  add_driver("pocl.icd", "libpocl.so.2").listing = {DriverStatus::crashed,
                                                    "crashed (SIGABRT): std::bad_alloc"};
  EXPECT_THAT(words_of(Code::driver_crashed),
              AllOf(HasSubstr("ulimit -v"), Not(HasSubstr("reinstall"))));
}

TEST_F(TrueCauses, DeviceWithoutACompilerIsNotCalledBroken) {
  add_gpu(add_driver("dsp.icd", "libdsp.so"), "TI", "C66").proof = {
      {"step", "build_program"}, {"error", "CL_COMPILER_NOT_AVAILABLE"}};
  EXPECT_THAT(verdicts(), ElementsAre("info no_compiler"));
}

TEST_F(TrueCauses, DriverIsRegisteredWhereTheLoaderReallyLooks) {
  add_pocl();
  drivers.back().causes = {
      {.kind = CauseKind::not_read_by_loader, .subject = "/etc/OpenCL/vendors"}};
  raw.together = ProbeListing{};
  raw.loader_folders = {"/opt/conda/etc/OpenCL/vendors"};
  EXPECT_THAT(verdicts(), ElementsAre("error driver_unregistered"));
  follow(Code::driver_unregistered);
  EXPECT_EQ(test::contents_of(root / "opt/conda/etc/OpenCL/vendors/pocl.icd"), "libpocl.so.2\n");
}

TEST_F(TrueCauses, LoaderThatNeedsASlashGetsItInTheVariable) {
  add_pocl();
  drivers.back().causes = {{.kind = CauseKind::not_read_by_loader,
                            .variable = "OCL_ICD_VENDORS",
                            .working = "/opt/vendors/"}};
  EXPECT_EQ(findings().at(0).remedy.command, "export OCL_ICD_VENDORS=/opt/vendors/");
}

TEST_F(TrueCauses, MachineWithoutADynamicLinkerIsToldSo) {
  add_pocl();
  given["kernel machine"] = "x86_64";
  EXPECT_THAT(verdicts(), ElementsAre("error no_dynamic_linker"));
}

using SafeRemedies = StagedMachine;

TEST_F(SafeRemedies, RegisteringOverwritesNoOtherDriversFile) {
  add_card("0000:00:02.0", "8086:a780", "i915");
  add_cpu(add_driver("intel.icd", "libintelocl.so"), "Core i7");
  root.write("usr/lib/libigdrcl.so", "");
  follow(Code::driver_unregistered);
  EXPECT_EQ(test::contents_of(root / "etc/OpenCL/vendors/intel.icd"), "libintelocl.so\n");
  EXPECT_EQ(test::contents_of(root / "etc/OpenCL/vendors/intel-2.icd"), "/usr/lib/libigdrcl.so\n");
}

TEST_F(SafeRemedies, StaleFileIsNotPointedAtADriverThatIsRegisteredAlready) {
  add_cpu(add_driver("new.icd", "libamdocl64.so"), "Ryzen");
  root.write("usr/lib/libamdocl64.so", "");
  add_driver("old.icd", "/gone/libamdocl64.so").listing = {
      DriverStatus::failed, "/gone/libamdocl64.so: cannot open shared object file: No such file"};
  follow(Code::icd_points_nowhere);
  EXPECT_FALSE(std::filesystem::exists(root / "etc/OpenCL/vendors/old.icd"));
  EXPECT_EQ(test::contents_of(root / "etc/OpenCL/vendors/old.icd.off"), "/gone/libamdocl64.so\n");
}

TEST_F(SafeRemedies, OneValueOfRusticlEnableServesEveryCard) {
  add_card("0000:00:02.0", "8086:a780", "i915");
  add_card("0000:03:00.0", "1002:747e", "amdgpu");
  RawDriver& rusticl = add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl");
  EXPECT_THAT(verdicts(), ElementsAre("error rusticl_disabled"));
  EXPECT_EQ(findings().at(0).remedy.command, "export RUSTICL_ENABLE=iris,radeonsi");
  // A card that is on by the distribution's default would be lost to a value without it.
  add_gpu(rusticl, "AMD", "Radeon RX 7800 XT");
  EXPECT_EQ(findings().at(0).remedy.command, "export RUSTICL_ENABLE=iris,radeonsi");
  given["environment RUSTICL_ENABLE"] = "zink,radeonsi";
  EXPECT_EQ(findings().at(0).remedy.command, "export RUSTICL_ENABLE=zink,radeonsi,iris");
}

TEST_F(SafeRemedies, Debian12sOwnMesaIsNotAdvisedForARadeon) {
  root.write("etc/os-release", "ID=debian\nVERSION_CODENAME=bookworm\n");
  add_card("0000:03:00.0", "1002:73ff", "amdgpu");
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("-t bookworm-backports"));
  add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl");
  EXPECT_THAT(words_of(Code::rusticl_disabled), IsEmpty());
  EXPECT_THAT(words_of(Code::card_not_offered),
              AllOf(HasSubstr("Mesa 22.3 is too old"), HasSubstr("backports")));
  root.write("var/lib/dpkg/status",
             "Package: mesa-opencl-icd\nStatus: install ok installed\nVersion: 25.0.7-2~bpo12+1\n");
  EXPECT_THAT(verdicts(), ElementsAre("error rusticl_disabled"));
}

TEST_F(SafeRemedies, PackagesThatAreGoneAreNotAdvised) {
  root.write("etc/os-release", "ID=debian\nVERSION_CODENAME=trixie\n");
  add_card("0000:00:02.0", "8086:a780", "i915");
  EXPECT_EQ(findings().at(0).remedy.command, "sudo apt install mesa-opencl-icd");
  root.write("sys/bus/pci/devices/0000:00:02.0/device", "0x0412\n");
  EXPECT_THAT(words_of(Code::hardware_too_old), HasSubstr("no longer carry"));
}

}  // namespace
}  // namespace hostfit::client
