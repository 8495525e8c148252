#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "hostfit/common/device.hpp"

// Every OpenCL query that hostfit uses, one row each. The probe asks them, a capture keeps their
// answers, `clinfo` is read by their labels, and one decoder makes a device of them. The probe
// links nothing of ours, so this header holds no code that needs linking. The server builds without
// OpenCL's headers, so the rows hold numbers; a test compares those with the headers.
namespace hostfit::opencl {

/// What kind of value an answer is.
enum class Shape : std::uint8_t {
  text,
  number,
  truth,
  size,
  type_bits,
  precision_bits,
  execution_bits,
  uuid,
  pci_address,      ///< Domain, bus, device and function.
  amd_topology,     ///< A 1 for PCI Express, then 20 bytes, then bus, device and function.
  amd_free_memory,  ///< In KiB: all of it, then the largest block.
};

/// How a driver lays an answer out: `count` unsigned numbers of `width` bytes each, or else text.
struct Form {
  std::size_t width = 0;
  std::size_t count = 1;
};

constexpr Form form_of(Shape shape) {
  switch (shape) {
    case Shape::text:
      return {};
    case Shape::number:
    case Shape::truth:
      return {4};
    case Shape::uuid:
      return {1, 16};
    case Shape::pci_address:
      return {4, 4};
    case Shape::amd_topology:
      return {1, 24};
    case Shape::amd_free_memory:
      return {sizeof(std::size_t), 2};
    default:
      return {8};
  }
}

/// Where an answer goes. The decoder itself places those that have no member of their own.
using Member = std::variant<std::monostate, std::string OpenclDevice::*, bool OpenclDevice::*,
                            std::optional<std::uint32_t> OpenclDevice::*,
                            std::optional<std::uint64_t> OpenclDevice::*,
                            std::optional<Bytes> OpenclDevice::*>;

struct Query {
  std::string_view name;
  std::uint32_t parameter = 0;
  Shape shape = Shape::text;
  Member member;
  std::string_view label;      ///< In the `clinfo` of Linux distributions.
  std::string_view amd_label;  ///< In AMD's `clinfo`, where that differs by more than case.
  std::string_view needs;      ///< The extension without which it is not asked.
};

// clang-format off
inline constexpr auto platform_queries = std::to_array<Query>({
    {"CL_PLATFORM_NAME", 0x0902, Shape::text, &OpenclDevice::platform_name, "Platform Name"},
    {"CL_PLATFORM_VENDOR", 0x0903, Shape::text, &OpenclDevice::platform_vendor, "Platform Vendor"},
    {"CL_PLATFORM_VERSION", 0x0901, Shape::text, &OpenclDevice::platform_version,
     "Platform Version"},
});

inline constexpr std::string_view nv_attributes = "cl_nv_device_attribute_query";
inline constexpr std::string_view amd_attributes = "cl_amd_device_attribute_query";

/// The weightiest come first, in case the driver crashes on a later one.
inline constexpr auto device_queries = std::to_array<Query>({
    {"CL_DEVICE_TYPE", 0x1000, Shape::type_bits, {}, "Device Type"},
    {"CL_DEVICE_NAME", 0x102B, Shape::text, &OpenclDevice::name, "Device Name", "Name:"},
    {"CL_DEVICE_VENDOR", 0x102C, Shape::text, &OpenclDevice::vendor, "Device Vendor", "Vendor:"},
    {"CL_DEVICE_VENDOR_ID", 0x1001, Shape::number, &OpenclDevice::vendor_id,
     "Device Vendor ID", "Vendor ID:"},
    {"CL_DEVICE_VERSION", 0x102F, Shape::text, &OpenclDevice::device_version,
     "Device Version", "Version:"},
    {"CL_DRIVER_VERSION", 0x102D, Shape::text, &OpenclDevice::driver_version, "Driver Version"},
    {"CL_DEVICE_AVAILABLE", 0x1027, Shape::truth, &OpenclDevice::available,
     "Device Available", "Available:"},
    {"CL_DEVICE_MAX_COMPUTE_UNITS", 0x1002, Shape::number, &OpenclDevice::compute_units,
     "Max compute units"},
    {"CL_DEVICE_MAX_CLOCK_FREQUENCY", 0x100C, Shape::number, &OpenclDevice::clock_mhz,
     "Max clock frequency"},
    {"CL_DEVICE_GLOBAL_MEM_SIZE", 0x101F, Shape::size, &OpenclDevice::global_memory,
     "Global memory size"},
    {"CL_DEVICE_LOCAL_MEM_SIZE", 0x1023, Shape::size, &OpenclDevice::local_memory,
     "Local memory size"},
    {"CL_DEVICE_EXTENSIONS", 0x1030, Shape::text, &OpenclDevice::extensions,
     "Device Extensions", "Extensions:"},
    {"CL_DEVICE_ENDIAN_LITTLE", 0x1026, Shape::truth, &OpenclDevice::endian_little,
     "Address bits", "Device endianess:"},
    {"CL_DEVICE_EXECUTION_CAPABILITIES", 0x1029, Shape::execution_bits,
     &OpenclDevice::execution_capabilities, "Execution capabilities"},
    {"CL_DEVICE_SINGLE_FP_CONFIG", 0x101B, Shape::precision_bits, &OpenclDevice::single_fp_config,
     "Single-precision Floating-point support", "Single precision floating point capability"},
    {"CL_DEVICE_DOUBLE_FP_CONFIG", 0x1032, Shape::precision_bits, &OpenclDevice::double_fp_config,
     "Double-precision Floating-point support"},
    {"CL_DEVICE_HALF_FP_CONFIG", 0x1033, Shape::precision_bits, &OpenclDevice::half_fp_config,
     "Half-precision Floating-point support"},
    {"CL_DEVICE_UUID_KHR", 0x106A, Shape::uuid, {}, "Device UUID", "", "cl_khr_device_uuid"},
    {"CL_DEVICE_PCI_BUS_INFO_KHR", 0x410F, Shape::pci_address, {},
     "Device PCI bus info (KHR)", "", "cl_khr_pci_bus_info"},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, Shape::number, {}, "", "", nv_attributes},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, Shape::number, {}, "", "", nv_attributes},
    {"CL_DEVICE_PCI_BUS_ID_NV", 0x4008, Shape::number, {}, "", "", nv_attributes},
    {"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, Shape::number, {}, "", "", nv_attributes},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A, Shape::number, {}, "", "", nv_attributes},
    {"CL_DEVICE_BOARD_NAME_AMD", 0x4038, Shape::text, {},
     "Device Board Name (AMD)", "Board name:", amd_attributes},
    {"CL_DEVICE_TOPOLOGY_AMD", 0x4037, Shape::amd_topology, {},
     "Device Topology (AMD)", "Device Topology:", amd_attributes},
    {"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", 0x4039, Shape::amd_free_memory, {},
     "Global free memory (AMD)", "", amd_attributes},
    {"CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, Shape::number,
     &OpenclDevice::amd_simd_per_compute_unit, "SIMD per compute unit (AMD)", "", amd_attributes},
    {"CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, Shape::number,
     &OpenclDevice::amd_simd_width, "SIMD width (AMD)", "", amd_attributes},
    {"CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, Shape::number,
     &OpenclDevice::amd_simd_instruction_width, "SIMD instruction width (AMD)", "", amd_attributes},
});
// clang-format on

/// A query's name. One that the table lacks does not compile.
consteval std::string_view query(std::string_view name) {
  std::size_t row = 0;
  while (device_queries.at(row).name != name) ++row;
  return device_queries.at(row).name;
}

}  // namespace hostfit::opencl
