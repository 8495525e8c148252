#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "harness/files.hpp"
#include "hostfit/common/host_io.hpp"

namespace hostfit {
namespace {

using test::replaced;
using testing::HasSubstr;

const std::string output = R"(Number of platforms                   2
  Platform Name                       NVIDIA CUDA
  Platform Vendor                     NVIDIA Corporation
  Platform Version                    OpenCL 3.0 CUDA 12.2.138
  Platform Extensions                 cl_khr_icd
  Platform Extensions function suffix NV

  Platform Name                       Portable Computing Language
  Platform Vendor                     The pocl project
  Platform Version                    OpenCL 3.0 PoCL 5.0 Linux, Release

  Platform Name                       NVIDIA CUDA
Number of devices                     1
  Device Name                         NVIDIA GeForce GTX 980
  Device Vendor                       NVIDIA Corporation
  Device Vendor ID                    0x10de
  Device Version                      OpenCL 3.0 CUDA
  Driver Version                      535.113.01
  Device Type                         GPU
  Device Topology (NV)                PCI-E, ffffff83:00.0
  Device Available                    Yes
  Max compute units                   16
  Max clock frequency                 1216MHz
  Compute Capability (NV)             5.2
  Half-precision Floating-point support (n/a)
  Double-precision Floating-point support (cl_khr_fp64)
    Denormals                         Yes
    Round to zero                     No
    IEEE754-2008 fused multiply-add   Yes
  Global memory size                  4294967296 (4GiB)
  Device Extensions                   cl_khr_fp64 cl_nv_device_attribute_query

  Platform Name                       Portable Computing Language
Number of devices                     1
  Device Name                         cpu-skylake-avx512-11th Gen Intel(R) Core(TM) i7-1165G7
  Device Version                      OpenCL 3.0 PoCL HSTR: cpu-x86_64-pc-linux-gnu-skylake
  Device Type                         CPU, Default
  Max compute units                   8
  Device Extensions                   cl_khr_fp64

NULL platform behavior
    Platform Name                     NVIDIA CUDA
    Device Name                       NVIDIA GeForce GTX 980
)";

Host host_in(const std::string& text) { return read_host(text, "paste.txt"); }

std::string error_in(const std::string& text) {
  try {
    host_in(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(PastedClinfo, DevicesAndMachineAreRead) {
  const Host host = host_in(output);
  ASSERT_EQ(host.gpus.size(), 1U);
  const OpenclDevice& gpu = host.gpus[0].opencl.at(0);
  EXPECT_EQ(gpu.platform_version, "OpenCL 3.0 CUDA 12.2.138");
  EXPECT_EQ(gpu.vendor, "NVIDIA Corporation");
  EXPECT_EQ(gpu.pci_address, PciAddress::parse("83:00.0"));
  EXPECT_EQ(gpu.global_memory, 4 * gibibyte);
  EXPECT_EQ(gpu.half_fp_config, 0U);
  EXPECT_EQ(gpu.double_fp_config, 0x21U);
  EXPECT_EQ(gpu.peak_flops, Flops{2048 * 2 * 1216e6});
  EXPECT_EQ(driver_of(host.opencl_cpu_prop.at(0)), Driver::pocl);
  EXPECT_EQ(host.cpu.model, "11th Gen Intel(R) Core(TM) i7-1165G7");
  EXPECT_EQ(host.cpu.count, 8U);
  EXPECT_EQ(host.platforms.at(0), "x86_64-pc-linux-gnu");
}

TEST(PastedClinfo, WhatItDoesNotShowStaysUnknown) {
  const Host host = host_in(output);
  EXPECT_EQ(host.memory, std::nullopt);
  EXPECT_EQ(host.cpu.features, "");
  EXPECT_EQ(host.os_version, "");
  EXPECT_EQ(host.gpus.at(0).cuda, std::nullopt);
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).verified, std::nullopt);
}

TEST(PastedClinfo, ForumsAndEditorsChangeNothing) {
  const std::vector<std::string> pastes{
      "\xef\xbb\xbf" + replaced(output, "\n", "\r\n"),
      replaced(output, "\n", "\r"),
      "Here is mine:\n\n```text\n[me@box ~]$ clinfo\n" + output + "```\nAny idea?",
      "[code]" + output + "[/code]",
      "<pre>" + output + "</pre>",
      "> " + replaced(output, "\n", "\n> "),
      "    " + replaced(output, "\n", "  \n\n    "),
      std::regex_replace(output, std::regex(" +"), " "),
      std::regex_replace(output, std::regex("  +"), "\t"),
      replaced(output, "  ", "\xc2\xa0 "),
      replaced(output, "Max compute units", "MAX COMPUTE UNITS"),
      replaced(output, "cl_khr_fp64 cl_nv", "cl_khr_fp64\ncl_nv"),
      replaced(output, "  Driver Version", "libEGL warning: failed to open\n  Driver Version"),
      output.substr(output.find("  Platform Vendor")),
      output.substr(0, output.find("\n\nNULL")),
  };
  for (const std::string& paste : pastes) EXPECT_TRUE(host_in(paste) == host_in(output)) << paste;
}

TEST(PastedClinfo, ErrorInPlaceOfAValueLeavesItUnknown) {
  const Host host = host_in(replaced(output, "1216MHz", "<printDeviceInfo:9: get : error -30>"));
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).clock_mhz, std::nullopt);
  EXPECT_EQ(host.gpus.at(0).peak_flops, std::nullopt);
}

TEST(PastedClinfo, CutAnywhereGivesAnErrorOrANoteAndNeverHalfANumber) {
  for (std::size_t size = output.find('\n'); size < output.rfind("  Device Extensions"); ++size) {
    std::vector<Diagnostic> notes;
    try {
      const Host host = read_host(output.substr(0, size), "paste.txt", &notes);
      ASSERT_EQ(notes.size(), 1U) << size;
      EXPECT_THAT(notes[0].message, HasSubstr("cut short"));
      EXPECT_EQ(host.gpus.at(0).opencl.at(0).global_memory.value_or(4 * gibibyte), 4 * gibibyte);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("cut short"));
      EXPECT_LE(size, output.find("  Device Topology"));
    }
  }
}

TEST(PastedClinfo, RawOutputGivesNvidiasAddressAndCapability) {
  const Host host = host_in(
      "#PLATFORMS 1\n  CL_PLATFORM_NAME  NVIDIA CUDA\n  CL_PLATFORM_VENDOR  NVIDIA Corporation\n"
      "[NV/*]  CL_PLATFORM_NAME  NVIDIA CUDA\n[NV/*]  #DEVICES  1\n[NV/0]  CL_DEVICE_NAME  T4\n"
      "[NV/0]  CL_DEVICE_TYPE  CL_DEVICE_TYPE_GPU\n[NV/0]  CL_DEVICE_AVAILABLE  CL_FALSE\n"
      "[NV/0]  CL_DEVICE_PCI_BUS_ID_NV  26\n[NV/0]  CL_DEVICE_PCI_SLOT_ID_NV  9\n"
      "[NV/0]  CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV  7\n"
      "[NV/0]  CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV  5\n[NV/0]  CL_DEVICE_EXTENSIONS  cl_a\n");
  const OpenclDevice& device = host.gpus.at(0).opencl.at(0);
  EXPECT_EQ(device.pci_address, PciAddress::parse("1a:09.0"));
  EXPECT_EQ(device.nv_compute_capability, Version::of(7, 5));
  EXPECT_FALSE(device.available);
}

TEST(PastedClinfo, ATerminatorAfterAValueIsNoPartOfIt) {
  const std::string name = "GeForce GTX 980";
  EXPECT_EQ(host_in(replaced(output, name, name + '\0')), host_in(output));
}

TEST(PastedClinfo, JsonWithSortedKeysIsRead) {
  const Host host = host_in(R"({"devices": [{"online": [{"CL_DEVICE_EXTENSIONS": "cl_a",
      "CL_DEVICE_NAME": "T4", "CL_DEVICE_TYPE": {"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]}}]}],
      "platforms": [{"CL_PLATFORM_NAME": "NVIDIA CUDA"}]})");
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).platform_name, "NVIDIA CUDA");
}

TEST(PastedClinfo, BadInputIsNamedWithFileAndLine) {
  EXPECT_THAT(error_in(replaced(output, "1216MHz", "fast")),
              HasSubstr("paste.txt:23: CL_DEVICE_MAX_CLOCK_FREQUENCY must be a number"));
  EXPECT_THAT(error_in(output + output), HasSubstr("paste.txt:44: a second clinfo output"));
  std::string crowd = "Number of platforms 1\n";
  for (std::size_t count = 0; count <= max_host_devices; ++count) crowd += "Device Name x\n";
  EXPECT_THAT(error_in(crowd), HasSubstr("paste.txt:258: has more than 256 devices"));
}

TEST(HostText, OtherTextIsToldWhatAHostMayBe) {
  const std::string error = error_in("\n\nPlatform #0: NVIDIA CUDA\n `-- Device #0: T4\n");
  EXPECT_THAT(error, HasSubstr("paste.txt:3: does not describe a computer"));
  EXPECT_THAT(error, HasSubstr("the first lines of BOINC's event log"));
}

TEST(HostText, BoincMessageThatQuotesClinfoIsStillBoincs) {
  const Host host = host_in(
      "<scheduler_request><host_info><p_ncpus>3</p_ncpus></host_info>"
      "<result><stderr_out>\n" +
      output + "</stderr_out></result></scheduler_request>");
  EXPECT_EQ(host.source, Source::scheduler_request);
}

}  // namespace
}  // namespace hostfit
