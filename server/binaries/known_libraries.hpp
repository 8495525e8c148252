#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/version.hpp"
#include "model/platforms.hpp"

// The libraries that hosts have, and those that say something about GPUs.
namespace hostfit::binaries {

enum class LibraryKind : std::uint8_t {
  of_system,          ///< Every host of the system has it.
  universal_runtime,  ///< Microsoft's C library: part of Windows 10, and an update before that.
  opencl,
  cuda_driver,
  other,
};

/// `name` is as a program names it: on macOS, a path.
LibraryKind kind_of_library(std::string_view name, Os os);
/// Whether it is the dynamic loader of the system's usual C library, or of musl.
bool is_usual_loader(std::string_view path);
/// The Windows that brought a library, for the few that programs commonly import.
std::optional<Version> windows_with_library(std::string_view name);

/// The version in a name such as "libcudart.so.11.0" or "cudart64_110.dll".
std::optional<Version> cuda_runtime_in_name(std::string_view name);
/// NVRTC or hipRTC.
bool is_kernel_compiler(std::string_view name);
/// Such as cuBLAS or rocFFT, which hold kernels for every card of their day.
bool is_gpu_vendors_library(std::string_view name);

/// What is left of a path after its last slash.
std::string_view base_name(std::string_view path);

}  // namespace hostfit::binaries
