#pragma once

#include <array>
#include <string_view>

// The words of the two readable layouts: that of the `clinfo` in Linux distributions, and that of
// AMD's, which ends each label with a colon.
namespace hostfit::clinfo {

enum class Role {
  platform_count,
  platform_fact,
  device_count,
  device_start,
  device_fact,
  flags_start,  ///< A heading over lines that each say "Yes" or "No".
  flag,
  offline_devices,  ///< Devices follow that a driver can compile for, but the machine lacks.
  summary,          ///< What follows repeats the names of platforms and devices.
  loader_vendor,
  ignored,  ///< It only begins like another label.
};

struct Label {
  std::string_view words;
  Role role;
  std::string_view query;  ///< For a flag, the name of its bit.
};

inline constexpr auto labels = std::to_array<Label>({
    {"Number of platforms", Role::platform_count},
    {"#PLATFORMS", Role::platform_count},
    {"Platform Name", Role::platform_fact, "CL_PLATFORM_NAME"},
    {"Platform Vendor", Role::platform_fact, "CL_PLATFORM_VENDOR"},
    {"Platform Version", Role::platform_fact, "CL_PLATFORM_VERSION"},
    {"Platform Profile", Role::platform_fact, "CL_PLATFORM_PROFILE"},
    {"Platform Extensions", Role::platform_fact, "CL_PLATFORM_EXTENSIONS"},
    {"Platform Extensions with Version", Role::ignored},
    {"Platform Extensions function suffix", Role::ignored},
    {"Number of devices", Role::device_count},
    {"#DEVICES", Role::device_count},
    {"Number of offline devices", Role::offline_devices},
    {"#OFFDEVICES", Role::offline_devices},
    {"NULL platform behavior", Role::summary},
    {"ICD loader Vendor", Role::loader_vendor},
    {"CL_ICDL_VENDOR", Role::loader_vendor},

    {"Device Name", Role::device_start, "CL_DEVICE_NAME"},
    {"CL_DEVICE_NAME", Role::device_start, "CL_DEVICE_NAME"},
    {"Device Type:", Role::device_start, "CL_DEVICE_TYPE"},
    {"Name:", Role::device_fact, "CL_DEVICE_NAME"},
    {"Device Type", Role::device_fact, "CL_DEVICE_TYPE"},
    {"Device Vendor", Role::device_fact, "CL_DEVICE_VENDOR"},
    {"Vendor:", Role::device_fact, "CL_DEVICE_VENDOR"},
    {"Device Vendor ID", Role::device_fact, "CL_DEVICE_VENDOR_ID"},
    {"Vendor ID:", Role::device_fact, "CL_DEVICE_VENDOR_ID"},
    {"Device ID:", Role::device_fact, "CL_DEVICE_VENDOR_ID"},
    {"Device Version", Role::device_fact, "CL_DEVICE_VERSION"},
    {"Version:", Role::device_fact, "CL_DEVICE_VERSION"},
    {"Driver Version", Role::device_fact, "CL_DRIVER_VERSION"},
    {"Device UUID", Role::device_fact, "CL_DEVICE_UUID_KHR"},
    {"Device Available", Role::device_fact, "CL_DEVICE_AVAILABLE"},
    {"Available:", Role::device_fact, "CL_DEVICE_AVAILABLE"},
    {"Device Board Name (AMD)", Role::device_fact, "CL_DEVICE_BOARD_NAME_AMD"},
    {"Board name:", Role::device_fact, "CL_DEVICE_BOARD_NAME_AMD"},
    {"Device PCI bus info (KHR)", Role::device_fact, "CL_DEVICE_PCI_BUS_INFO_KHR"},
    {"Device Topology (NV)", Role::device_fact, "CL_DEVICE_PCI_BUS_INFO_KHR"},
    {"Device Topology (AMD)", Role::device_fact, "CL_DEVICE_TOPOLOGY_AMD"},
    {"Device Topology:", Role::device_fact, "CL_DEVICE_TOPOLOGY_AMD"},
    {"Max compute units", Role::device_fact, "CL_DEVICE_MAX_COMPUTE_UNITS"},
    {"Max clock frequency", Role::device_fact, "CL_DEVICE_MAX_CLOCK_FREQUENCY"},
    {"Compute Capability (NV)", Role::device_fact, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"},
    {"SIMD per compute unit (AMD)", Role::device_fact, "CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD"},
    {"SIMD width (AMD)", Role::device_fact, "CL_DEVICE_SIMD_WIDTH_AMD"},
    {"SIMD instruction width (AMD)", Role::device_fact, "CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD"},
    {"Address bits", Role::device_fact, "CL_DEVICE_ADDRESS_BITS"},
    {"Device endianess:", Role::device_fact, "CL_DEVICE_ENDIAN_LITTLE"},
    {"Global memory size", Role::device_fact, "CL_DEVICE_GLOBAL_MEM_SIZE"},
    {"Global free memory (AMD)", Role::device_fact, "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD"},
    {"Local memory size", Role::device_fact, "CL_DEVICE_LOCAL_MEM_SIZE"},
    {"Local memory size per CU", Role::ignored},
    {"Device Extensions", Role::device_fact, "CL_DEVICE_EXTENSIONS"},
    {"Extensions:", Role::device_fact, "CL_DEVICE_EXTENSIONS"},
    {"Device Extensions with Version", Role::ignored},

    {"Half-precision Floating-point support", Role::flags_start, "CL_DEVICE_HALF_FP_CONFIG"},
    {"Single-precision Floating-point support", Role::flags_start, "CL_DEVICE_SINGLE_FP_CONFIG"},
    {"Single precision floating point capability", Role::flags_start, "CL_DEVICE_SINGLE_FP_CONFIG"},
    {"Double-precision Floating-point support", Role::flags_start, "CL_DEVICE_DOUBLE_FP_CONFIG"},
    {"Execution capabilities", Role::flags_start, "CL_DEVICE_EXECUTION_CAPABILITIES"},
    {"Denormals", Role::flag, "CL_FP_DENORM"},
    {"Denorms:", Role::flag, "CL_FP_DENORM"},
    {"Infinity and NANs", Role::flag, "CL_FP_INF_NAN"},
    {"Quiet NaNs:", Role::flag, "CL_FP_INF_NAN"},
    {"Round to nearest", Role::flag, "CL_FP_ROUND_TO_NEAREST"},
    {"Round to nearest even:", Role::flag, "CL_FP_ROUND_TO_NEAREST"},
    {"Round to zero", Role::flag, "CL_FP_ROUND_TO_ZERO"},
    {"Round to infinity", Role::flag, "CL_FP_ROUND_TO_INF"},
    {"Round to +ve and infinity:", Role::flag, "CL_FP_ROUND_TO_INF"},
    {"IEEE754-2008 fused multiply-add", Role::flag, "CL_FP_FMA"},
    {"Support is emulated in software", Role::flag, "CL_FP_SOFT_FLOAT"},
    {"Correctly-rounded divide and sqrt operations", Role::flag,
     "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"},
    {"Run OpenCL kernels", Role::flag, "CL_EXEC_KERNEL"},
    {"Execute OpenCL kernels:", Role::flag, "CL_EXEC_KERNEL"},
    {"Run native kernels", Role::flag, "CL_EXEC_NATIVE_KERNEL"},
    {"Execute native function:", Role::flag, "CL_EXEC_NATIVE_KERNEL"},
});

}  // namespace hostfit::clinfo
