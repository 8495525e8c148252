#include <algorithm>
#include <string_view>

#include "hardware/believed.hpp"
#include "hardware/nvidia.hpp"
#include "support/text.hpp"

// The believed versions of a card and its drivers.
namespace hostfit {
namespace {

/// "CAL 1.4.1734" gives 1.4.1734.
std::optional<Version> first_version_in(std::string_view text) {
  return Version::from_prefix({std::ranges::find_if(text, is_digit), text.end()});
}

std::optional<Version> version_after_sign(std::string_view text, std::string_view sign) {
  const std::size_t at = text.find(sign);
  if (at == std::string_view::npos) return std::nullopt;
  return Version::from_prefix(text.substr(at + sign.size()));
}

const OpenclDevice* under_nvidias_driver(const Gpu& gpu) {
  const auto found = std::ranges::find(gpu.opencl, Driver::nvidia, driver_of);
  return found == gpu.opencl.end() ? nullptr : &*found;
}

bool is_third_partys(const OpenclDevice& device) {
  const Driver driver = driver_of(device);
  return driver == Driver::mesa || driver == Driver::pocl || driver == Driver::microsoft;
}

/// On macOS, BOINC's number is the packed version of a library, and far larger than any driver's.
std::optional<std::uint32_t> tagged_driver_number(const Gpu& gpu) {
  constexpr std::uint32_t beyond_any_driver = 100'000;
  if (!gpu.cuda || gpu.cuda->driver_number >= beyond_any_driver) return std::nullopt;
  return gpu.cuda->driver_number;
}

/// The most exact form in which the report holds the version of NVIDIA's own driver.
std::optional<Version> nvidias_driver_version(const Gpu& gpu) {
  if (gpu.cuda) {
    if (const auto whole = Version::from_prefix(gpu.cuda->driver_version)) return whole;
  }
  const OpenclDevice* const opencl = under_nvidias_driver(gpu);
  const std::optional<Version> by_opencl =
      opencl != nullptr ? first_version_in(opencl->driver_version) : std::nullopt;
  const std::optional<std::uint32_t> number = tagged_driver_number(gpu);
  if (!number || (by_opencl && nvidia::driver_number(*by_opencl) == *number)) return by_opencl;
  return nvidia::driver_of_number(*number);
}

/// PoCL names its target in the device's version: "OpenCL 3.0 PoCL HSTR: CUDA-sm_86".
std::optional<Version> capability_under_pocl(const OpenclDevice& device) {
  const std::optional<Version> target = version_after_sign(device.device_version, "CUDA-sm_");
  if (!target) return std::nullopt;
  return Version::of(target->parts[0] / 10, target->parts[0] % 10);
}

}  // namespace

std::optional<Version> believed_driver_version(const Gpu* gpu, const OpenclDevice* opencl) {
  if (opencl != nullptr) {
    if (const auto version = first_version_in(opencl->driver_version)) return version;
  }
  if (gpu == nullptr) return std::nullopt;
  if (gpu->vendor == Vendor::nvidia) {
    if (const auto version = nvidias_driver_version(*gpu)) return version;
    // Mesa's or PoCL's version says nothing about the driver that CUDA would use.
    if (gpu->opencl.empty() || is_third_partys(gpu->opencl.front())) return std::nullopt;
  }
  if (opencl == nullptr && !gpu->opencl.empty()) {
    if (const auto version = first_version_in(gpu->opencl.front().driver_version)) return version;
  }
  return gpu->cal ? Version::from_prefix(gpu->cal->version) : std::nullopt;
}

std::optional<Version> believed_capability(const Gpu& gpu) {
  if (gpu.cuda && gpu.cuda->compute_capability > Version{}) return gpu.cuda->compute_capability;
  for (const OpenclDevice& device : gpu.opencl) {
    if (device.nv_compute_capability > Version{}) return device.nv_compute_capability;
  }
  return gpu.opencl.empty() ? std::nullopt : capability_under_pocl(gpu.opencl.front());
}

std::optional<std::uint32_t> believed_cuda_version(const Gpu& gpu) {
  if (gpu.cuda && (gpu.cuda->cuda_version || gpu.cuda->usable == false)) {
    return gpu.cuda->cuda_version;
  }
  // NVIDIA's platform names it: "OpenCL 3.0 CUDA 12.4.131".
  const OpenclDevice* const opencl = under_nvidias_driver(gpu);
  const std::optional<Version> version =
      opencl != nullptr ? version_after_sign(opencl->platform_version, "CUDA ") : std::nullopt;
  return version ? std::optional(nvidia::cuda_number(*version)) : std::nullopt;
}

std::optional<std::uint32_t> believed_driver_number(const Gpu& gpu) {
  if (gpu.cuda && gpu.cuda->driver_number) return gpu.cuda->driver_number;
  const std::optional<Version> version = nvidias_driver_version(gpu);
  return version ? std::optional(nvidia::driver_number(*version)) : std::nullopt;
}

}  // namespace hostfit
