#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;

constexpr const char* oclgrind = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

FakeMachine& with_pocl(FakeMachine& machine) {
  machine.add_icd("pocl", contents_of("/etc/OpenCL/vendors/pocl.icd"));
  return machine;
}

/// The first value of a query in the output of `clinfo --raw`, less the padding after its name.
std::string clinfo_value(std::string_view output, const std::string& query) {
  const std::string_view rest = output.substr(output.find(query + ' ') + query.size());
  return std::string(trim(rest.substr(0, rest.find('\n'))));
}

/// Gives the machine a copy of the real loader, with one text changed to another of its length.
void change_loader(const FakeMachine& machine, std::string_view from, std::string_view to) {
  const std::string loader =
      Json::parse(machine.hostfit({"capture", "--no-verify", "-"}).out).at("loader");
  machine.folder.write("lib/libOpenCL.so.1", replaced(contents_of(loader), from, to));
}

TEST(RealDrivers, PoclAndOclgrindAreBothProvedAndNeitherIsAGpu) {
  FakeMachine machine;
  with_pocl(machine).add_icd("oclgrind", oclgrind);
  const Host host = machine.detect({"--timeout", "100"});

  EXPECT_THAT(host.gpus, testing::IsEmpty());
  ASSERT_THAT(host.opencl_cpu_prop, testing::SizeIs(2));
  EXPECT_EQ(driver_of(host.opencl_cpu_prop[0]), Driver::pocl);
  for (const OpenclDevice& device : host.opencl_cpu_prop) {
    EXPECT_EQ(device.verified, true) << device.name << ": " << device.error << device.build_log;
    EXPECT_GT(device.measured_flops, Flops{});
    EXPECT_GT(device.measured_double_flops, Flops{});
    EXPECT_GT(device.measured_bandwidth, BytesPerSecond{});
  }
  EXPECT_GT(host.cpu.fpops, Flops{});
}

TEST(RealDrivers, PoclThatFindsNoLinkerIsNotSaidToCrash) {
  FakeMachine machine;
  machine.launch.environment["PATH"] = machine.folder / "tmp";
  const Host host = with_pocl(machine).detect({"--timeout", "100"});
  EXPECT_EQ(host.drivers.at(0).status, DriverStatus::failed);
  EXPECT_THAT(host.drivers.at(0).detail, HasSubstr("the linker ld is not in PATH"));
}

TEST(RealDrivers, PoclsFieldsAgreeWithClinfo) {
  FakeMachine machine;
  const OpenclDevice device = with_pocl(machine).detect({"--no-verify"}).opencl_cpu_prop.at(0);
  const std::string clinfo = run({"/usr/bin/clinfo", "--raw"}, machine.launch).out;

  for (const auto& [query, ours] :
       {std::pair("CL_PLATFORM_VENDOR", device.platform_vendor),
        {"CL_PLATFORM_VERSION", device.platform_version},
        {"CL_DEVICE_NAME", device.name},
        {"CL_DEVICE_VENDOR", device.vendor},
        {"CL_DEVICE_VERSION", device.device_version},
        {"CL_DRIVER_VERSION", device.driver_version},
        {"CL_DEVICE_EXTENSIONS", device.extensions},
        {"CL_DEVICE_MAX_COMPUTE_UNITS", std::to_string(device.compute_units.value())},
        {"CL_DEVICE_LOCAL_MEM_SIZE", std::to_string(std::llround(device.local_memory->value))}}) {
    EXPECT_EQ(trim(ours), clinfo_value(clinfo, query));
  }
}

TEST(RealDrivers, PoclIsNotBlamedForACacheFolderThatCannotBeWritten) {
  FakeMachine machine;
  const std::string blocked = machine.folder.write("not-a-folder", "");
  with_pocl(machine).launch.environment["POCL_CACHE_DIR"] = blocked;
  const Host host = machine.detect({"--timeout", "100"});

  EXPECT_EQ(report_of(host, "pocl").status, DriverStatus::failed);
  EXPECT_EQ(report_of(host, "pocl").detail, "cannot write to its working folder, " + blocked);
}

TEST(RealDrivers, LoaderThatIsADriverItselfOffersItsDeviceAndNoOther) {
  const FakeMachine machine("three-vendors", {"nvidia"});
  std::filesystem::copy_file("/usr/lib/oclgrind/liboclgrind-rt.so",
                             machine.folder / "lib/libOpenCL.so.1");
  const Host host = machine.detect({"--no-verify"});

  EXPECT_EQ(cpu_device(host, Driver::oclgrind).icd, machine.folder / "lib/libOpenCL.so.1");
  EXPECT_THAT(host.gpus, testing::IsEmpty());
  EXPECT_THAT(report_of(host, "nvidia").detail, HasSubstr("the OpenCL loader does not"));
}

TEST(RealDrivers, LoaderThatWasBuiltForAnotherFolderIsFollowedThere) {
  FakeMachine machine("three-vendors", {"nvidia"});
  change_loader(machine, "/etc/OpenCL/vendors", "/proc/self/cwd/icds");
  std::filesystem::rename(machine.folder / "vendors", machine.folder / "icds");
  machine.launch.folder = machine.folder.path();
  machine.launch.environment["OCL_ICD_VENDORS"] = "";
  const Host host = machine.detect({"--no-verify"});

  EXPECT_FALSE(host.gpus.at(0).opencl.at(0).hidden);
  EXPECT_EQ(report_of(host, "pocl").detail, "the OpenCL loader does not read /etc/OpenCL/vendors");
}

TEST(RealDrivers, LoaderThatNeedsASlashAfterTheFolderIsNoFaultOfTheDriver) {
  FakeMachine machine("three-vendors", {"nvidia"});
  change_loader(machine, {"%s/%s\0", 6}, {"%s%s\0\0", 6});
  const DriverReport report = report_of(machine.detect({"--no-verify"}), "nvidia");

  EXPECT_EQ(report.status, DriverStatus::ok);
  EXPECT_EQ(report.detail, "the OpenCL loader finds it only if OCL_ICD_VENDORS ends with a slash");
  machine.launch.environment["OCL_ICD_VENDORS"] += '/';
  EXPECT_FALSE(report_of(machine.detect({"--no-verify"}), "nvidia").hidden);
}

TEST(Probe, LoadsNoCppLibraryThatCouldClashWithADriversOwn) {
  const std::string libraries = run({"/usr/bin/ldd", program_path("hostfit-probe")}).out;

  EXPECT_THAT(libraries, HasSubstr("libc.so"));
  EXPECT_THAT(libraries, Not(testing::ContainsRegex("stdc|libgcc|fmt|OpenCL|san\\.so")));
}

}  // namespace
}  // namespace hostfit::test
