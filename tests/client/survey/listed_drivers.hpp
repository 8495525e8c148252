#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

// Scripts of fake drivers, with all the facts that BOINC's client asks for, or it would drop them.
namespace hostfit::test {

inline std::string fake_platform(std::string_view name, std::string_view vendor) {
  return fmt::format(
      "platform\nCL_PLATFORM_NAME = {}\nCL_PLATFORM_VENDOR = {}\n"
      "CL_PLATFORM_VERSION = OpenCL 1.2 {}\n",
      name, vendor, name);
}

/// `type` is 2 for a CPU and 4 for a GPU.
inline std::string fake_device(int type, std::string_view name, std::string_view vendor,
                               std::uint64_t gibibytes, std::string_view more = "") {
  return fmt::format(R"(device
CL_DEVICE_TYPE = {}
CL_DEVICE_NAME = {}
CL_DEVICE_VENDOR = {}
CL_DEVICE_VENDOR_ID = 0
CL_DEVICE_VERSION = OpenCL 1.2
CL_DRIVER_VERSION = 1214.3
CL_DEVICE_AVAILABLE = 1
CL_DEVICE_MAX_COMPUTE_UNITS = {}
CL_DEVICE_MAX_CLOCK_FREQUENCY = 1000
CL_DEVICE_GLOBAL_MEM_SIZE = {}
CL_DEVICE_LOCAL_MEM_SIZE = 32768
CL_DEVICE_HALF_FP_CONFIG = 0
CL_DEVICE_SINGLE_FP_CONFIG = 191
CL_DEVICE_DOUBLE_FP_CONFIG = 0
CL_DEVICE_ENDIAN_LITTLE = 1
CL_DEVICE_EXECUTION_CAPABILITIES = 1
CL_DEVICE_EXTENSIONS = cl_khr_icd
{}
)",
                     type, name, vendor, 4 * gibibytes, gibibytes << 30U, more);
}

inline constexpr std::string_view amd_vendor = "Advanced Micro Devices, Inc.";

/// Intel's runtime of 2013 on a CPU that is no Xeon.
inline std::string failing_intel_cpu_driver() {
  return fake_platform("Intel(R) OpenCL", "Intel(R) Corporation") +
         fake_device(2, "Core i7", "Intel(R) Corporation", 2,
                     "on clCreateContext = CL_DEVICE_NOT_AVAILABLE");
}

/// BOINC's client takes the two for alike, and uses both.
inline std::string unlike_radeons() {
  return fake_platform("AMD Accelerated Parallel Processing", amd_vendor) +
         fake_device(4, "Baffin", amd_vendor, 3) + fake_device(4, "Ellesmere", amd_vendor, 4);
}

}  // namespace hostfit::test
