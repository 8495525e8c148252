#pragma once

#include <array>
#include <string_view>

// The words of the two readable layouts: that of the `clinfo` in Linux distributions, and that of
// AMD's, which ends each label with a colon. A query's own labels are in opencl/queries.hpp.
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

// Lines that stand for several queries.
inline constexpr std::string_view nv_capability_line = "NVIDIA's compute capability";
inline constexpr std::string_view nv_topology_line = "NVIDIA's PCI address";

inline constexpr auto layout_labels = std::to_array<Label>({
    {"Number of platforms", Role::platform_count},
    {"#PLATFORMS", Role::platform_count},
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
    {"Device ID:", Role::device_fact, "CL_DEVICE_VENDOR_ID"},
    {"Compute Capability (NV)", Role::device_fact, nv_capability_line},
    {"Device Topology (NV)", Role::device_fact, nv_topology_line},
    {"Local memory size per CU", Role::ignored},
    {"Device Extensions with Version", Role::ignored},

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
