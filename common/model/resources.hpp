#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "hostfit/common/device.hpp"

// A resource is what a job runs on: the CPU, or one maker's GPUs. Any other coprocessor, such as a
// Mali-G52, is a resource of its own, which goes by BOINC's type name and has no row here.
namespace hostfit {

inline constexpr std::string_view cpu_resource = "cpu";
inline constexpr std::string_view nvidia_resource = "nvidia";
inline constexpr std::string_view amd_resource = "amd";
inline constexpr std::string_view intel_resource = "intel_gpu";
inline constexpr std::string_view apple_resource = "apple_gpu";

struct KnownResource {
  std::string_view name;
  Vendor vendor;                    ///< `Vendor::other` for the CPU.
  std::string_view boinc_type;      ///< BOINC's name of the coprocessor; empty for the CPU.
  std::string_view old_boinc_type;  ///< The same in clients before 7.0.
  std::string_view off_preference;  ///< The project preference that turns it off.
  std::string_view article;         ///< "a" or "an", before the title.
  std::string_view title;
};

inline constexpr auto known_resources = std::to_array<KnownResource>({
    {cpu_resource, Vendor::other, "", "", "no_cpu", "a", "CPU"},
    {nvidia_resource, Vendor::nvidia, "NVIDIA", "CUDA", "no_cuda", "an", "NVIDIA GPU"},
    {amd_resource, Vendor::amd, "ATI", "ATI", "no_ati", "an", "AMD GPU"},
    {intel_resource, Vendor::intel, "intel_gpu", "intel_gpu", "no_intel_gpu", "an", "Intel GPU"},
    {apple_resource, Vendor::apple, "apple_gpu", "apple_gpu", "no_apple_gpu", "an", "Apple GPU"},
});

/// The project preference that turns off every GPU whose own preference is not set.
inline constexpr std::string_view no_gpus_preference = "no_gpus";

/// Null for a resource that has no row.
constexpr const KnownResource* find_resource(std::string_view name) {
  const auto found = std::ranges::find(known_resources, name, &KnownResource::name);
  return found == known_resources.end() ? nullptr : &*found;
}

/// The resource of a maker's GPUs, or null for `Vendor::other`.
constexpr const KnownResource* find_resource(Vendor vendor) {
  if (vendor == Vendor::other) return nullptr;
  return &*std::ranges::find(known_resources, vendor, &KnownResource::vendor);
}

/// The resource that BOINC's coprocessor type stands for. Only an empty type is the CPU, and a
/// type without a row is returned as it is.
constexpr std::string_view resource_of_boinc_type(std::string_view type) {
  for (const KnownResource& row : known_resources) {
    if (type == row.boinc_type || type == row.old_boinc_type) return row.name;
  }
  // Clients up to 7.24 give each Apple model a type of its own.
  return type.starts_with("Apple M") ? apple_resource : type;
}

/// The type by which a BOINC client of 7.0 or later knows the card, such as "ATI" or "Apple M1".
inline std::string_view boinc_type_of(const Gpu& gpu) {
  const KnownResource* row = find_resource(gpu.vendor);
  return row != nullptr ? row->boinc_type : gpu.type;
}

/// Words for people, such as "NVIDIA GPU". A resource without a row keeps its name, which is the
/// host's own text.
constexpr std::string_view title_of_resource(std::string_view name) {
  const KnownResource* row = find_resource(name);
  return row != nullptr ? row->title : name;
}

/// "NVIDIA", "AMD", "Intel" or "Apple"; empty for `Vendor::other`.
constexpr std::string_view title_of_vendor(Vendor vendor) {
  const KnownResource* row = find_resource(vendor);
  return row != nullptr ? row->title.substr(0, row->title.find(' ')) : std::string_view();
}

}  // namespace hostfit
