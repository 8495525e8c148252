#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class DriverFault : public testing::Test {
 protected:
  /// Detects with one more driver, "bad", and checks that the sound one does not suffer.
  Host detect_with(const std::string& script, std::vector<std::string> flags = {"--no-verify"}) {
    if (!script.empty()) machine.add_driver("bad", script);
    Host host = machine.detect(std::move(flags));
    EXPECT_EQ(report_of(host, "amd").status, DriverStatus::ok);
    EXPECT_FALSE(cpu_device(host, Driver::amd).hidden);
    EXPECT_TRUE(std::filesystem::is_empty(machine.folder / "tmp"));
    return host;
  }

  void expect_no_process_left() const {
    const std::vector<std::string> processes = machine.notes_of("bad", "pids");
    EXPECT_THAT(processes, testing::Not(IsEmpty()));
    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(processes, is_running); }));
  }

  FakeMachine machine{"three-vendors", {"amd"}};
};

TEST_F(DriverFault, CrashWhileLoadingIsNamed) {
  const Host host = detect_with(two_gpus("on load = crash"));

  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::crashed);
  EXPECT_TRUE(tells_of_crash(host, report_of(host, "bad").detail));
  EXPECT_THAT(host.remarks, Contains(HasSubstr("bad.icd also stops any app")));
}

TEST_F(DriverFault, ExitWithStatusZeroIsNoSuccess) {
  const Host host = detect_with(two_gpus("on clGetDeviceIDs = exit"));
  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::crashed);
}

TEST_F(DriverFault, HangEndsAtTheTimeLimit) {
  const Host host = detect_with(two_gpus("on load = hang"), {"--no-verify", "--timeout", "4"});

  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::timeout);
  EXPECT_THAT(report_of(host, "bad").detail, HasSubstr("within 4 s"));
  expect_no_process_left();
}

TEST_F(DriverFault, NoiseOnAnyDescriptorAndForksDisturbNothing) {
  const Host host =
      detect_with(two_gpus("on load = print\non clGetDeviceIDs = daemon\non CL_DEVICE_NAME = "
                           "fork\non clFinish = print"));

  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::ok);
  EXPECT_THAT(host.gpus, SizeIs(2));
  expect_no_process_left();
}

TEST_F(DriverFault, RegistrationThatLeadsNowhereSaysWhy) {
  machine.add_icd("missing", "/nowhere/libgone.so\n");
  machine.add_icd("empty", "\n");
  machine.add_icd("stranger", "libm.so.6\n");
  const Host host = detect_with(two_gpus("on clGetDeviceIDs = CL_OUT_OF_HOST_MEMORY"));

  for (const auto& [name, cause] : {std::pair("missing", "libgone.so: cannot open shared object"),
                                    {"empty", "names no library"},
                                    {"stranger", "is no OpenCL driver"},
                                    {"bad", "CL_OUT_OF_HOST_MEMORY"}}) {
    EXPECT_EQ(report_of(host, name).status, DriverStatus::failed) << name;
    EXPECT_THAT(report_of(host, name).detail, HasSubstr(cause));
  }
}

TEST_F(DriverFault, IcdFileFromAWindowsEditorIsReadButItsDriverIsHiddenFromApps) {
  machine.add_driver("bad", two_gpus());
  machine.add_icd("bad", "\xEF\xBB\xBF " + machine.library_of("bad") + " \r\n\r\n");
  const Host host = detect_with("");

  EXPECT_THAT(host.gpus, SizeIs(2));
  EXPECT_TRUE(report_of(host, "bad").hidden);
}

TEST_F(DriverFault, CrashOnALateQueryKeepsWhatWasListed) {
  const Host host = detect_with(two_gpus("", "on CL_DEVICE_HALF_FP_CONFIG = crash"));

  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::crashed);
  EXPECT_EQ(host.gpus.at(0).name, "first");
}

TEST_F(DriverFault, WhatWasListedBeforeAHangIsStillProved) {
  const Host host =
      detect_with(two_gpus("", "computes nothing = yes\non CL_DEVICE_HALF_FP_CONFIG = hang"),
                  {"--timeout", "4"});

  EXPECT_EQ(report_of(host, "bad").status, DriverStatus::timeout);
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).verified, false);
}

TEST_F(DriverFault, UnterminatedGarbageStillGivesReadableOutput) {
  machine.add_driver(
      "bad", two_gpus("CL_DEVICE_VENDOR = <unterminated>", "CL_DEVICE_NAME = a\x1b[2J <b> & \xff"));
  for (const std::string format : {"json", "xml"}) {
    const std::string text = machine.hostfit({"detect", "--no-verify", "--format", format}).out;
    EXPECT_THAT(read_host(text, format).gpus, SizeIs(2));
  }
  EXPECT_THAT(machine.hostfit({"detect", "--no-verify"}).out, testing::Not(HasSubstr("\x1b")));
}

TEST_F(DriverFault, CudaThatCrashesCostsOnlyItsOwnFacts) {
  machine.add_driver("cuda", "on cuInit = crash\nplatform\n");
  const Host host = detect_with("");
  ASSERT_EQ(host.remarks.size(), 1U);
  EXPECT_TRUE(tells_of_crash(host, host.remarks[0], "CUDA: "));
}

TEST_F(DriverFault, KillingHostfitLeavesNoProcessAndNoFolder) {
  machine.add_driver("bad", two_gpus("on clGetDeviceIDs = hang"));
  Process hostfit({program_path("hostfit"), "detect", "--timeout", "600"}, machine.launch);
  // It hangs alone, and again among all drivers.
  ASSERT_TRUE(eventually([&] { return machine.notes_of("bad", "pids").size() == 2; }));

  hostfit.stop(SIGKILL);
  expect_no_process_left();
  EXPECT_TRUE(eventually([&] { return std::filesystem::is_empty(machine.folder / "tmp"); }));
}

TEST(DriverRegistration, VariablesNameAFolderAFileOrALibrary) {
  FakeMachine machine("three-vendors");
  const auto drivers_with = [&](const std::string& vendors, const std::string& filenames = "") {
    machine.launch.environment["OCL_ICD_VENDORS"] = vendors;
    machine.launch.environment["OCL_ICD_FILENAMES"] = filenames;
    const Host host = machine.detect({"--no-verify"});
    EXPECT_EQ(host.opencl_cpu_prop.size() + host.gpus.size(), host.drivers.size());
    return host.drivers.size();
  };
  EXPECT_EQ(drivers_with(machine.folder / "vendors/"), 3U);
  EXPECT_EQ(drivers_with(machine.folder / "vendors/amd.icd"), 1U);
  EXPECT_EQ(drivers_with(machine.library_of("nvidia")), 1U);
  EXPECT_EQ(drivers_with(machine.folder / "absent"), 0U);
  EXPECT_EQ(drivers_with(machine.folder / "vendors", machine.library_of("amd")), 3U);
  EXPECT_EQ(drivers_with(machine.folder / "tmp",
                         machine.library_of("amd") + ':' + machine.library_of("intel")),
            2U);
}

TEST(DriverRegistration, MachineWithoutALoaderStillGetsAReport) {
  const FakeMachine machine("three-vendors", {"amd"});
  machine.folder.write("lib/libOpenCL.so.1", "no library");
  const Host host = machine.detect();

  EXPECT_GT(host.memory, Bytes{});
  EXPECT_EQ(report_of(host, "amd").status, DriverStatus::failed);
  EXPECT_THAT(report_of(host, "amd").detail, HasSubstr("the OpenCL loader does not load"));
}

}  // namespace
}  // namespace hostfit::test
