#include "doctor/hardware_knowledge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "doctor/wording.hpp"
#include "hardware/nvidia.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

struct Age {
  Support support;
  std::string_view advice;
};

constexpr Age console{Support::display_only};
constexpr Age before_radeon_hd_4000{Support::never,
                                    "AMD's cards compute from the Radeon HD 4000 series on."};
constexpr Age radeon_hd_4000{
    Support::abandoned, "Only AMD's Catalyst Legacy driver of 2013 offers it, with OpenCL 1.0."};
constexpr Age radeon_terascale{
    Support::legacy,
    "Install Mesa's OpenCL drivers: ROCm leaves this card out. Clover, which Mesa has up to 25.1, "
    "offers it with OpenCL 1.1. Rusticl's support for it is experimental."};
constexpr Age before_ivy_bridge{Support::never, "Intel's GPUs compute from Ivy Bridge (2012) on."};
constexpr Age intel_gen7{
    Support::abandoned_on_linux,
    "Its only driver for Linux was Beignet, which current distributions no longer carry."};
constexpr Age intel_gen8_to_11{
    Support::legacy,
    "Install Intel's compute runtime 24.35 or earlier (Intel's packages call it legacy1), since "
    "later ones leave this GPU out. Mesa's Rusticl offers it too."};

struct IdRange {
  Vendor vendor;
  std::uint32_t first;
  std::uint32_t last;
  Age age;
};

/// PCI device ids; those of NVIDIA are in hardware/nvidia.cpp. The first range that holds an id
/// decides, and one in none is a current card.
constexpr auto id_ranges = std::to_array<IdRange>({
    {Vendor::amd, 0x4752, 0x4752, console},  // Rage XL
    {Vendor::amd, 0x515e, 0x515e, console},  // ES1000
    {Vendor::amd, 0x9440, 0x94bf, radeon_hd_4000},
    {Vendor::amd, 0x9540, 0x957f, radeon_hd_4000},
    {Vendor::amd, 0x3150, 0x5fff, before_radeon_hd_4000},
    {Vendor::amd, 0x7100, 0x72bf, before_radeon_hd_4000},
    {Vendor::amd, 0x7830, 0x796f, before_radeon_hd_4000},
    {Vendor::amd, 0x9400, 0x961f, before_radeon_hd_4000},
    {Vendor::amd, 0x9700, 0x971f, before_radeon_hd_4000},
    {Vendor::amd, 0x6700, 0x677f, radeon_terascale},
    {Vendor::amd, 0x6840, 0x685f, radeon_terascale},
    {Vendor::amd, 0x6880, 0x68ff, radeon_terascale},
    {Vendor::amd, 0x9640, 0x964f, radeon_terascale},
    {Vendor::amd, 0x9802, 0x980f, radeon_terascale},
    {Vendor::amd, 0x9900, 0x99ff, radeon_terascale},

    {Vendor::intel, 0x0042, 0x0126, before_ivy_bridge},
    {Vendor::intel, 0x0be0, 0x0bef, before_ivy_bridge},
    {Vendor::intel, 0x2562, 0x2e93, before_ivy_bridge},
    {Vendor::intel, 0x3577, 0x358e, before_ivy_bridge},
    {Vendor::intel, 0x8108, 0x8182, before_ivy_bridge},
    {Vendor::intel, 0xa001, 0xa012, before_ivy_bridge},
    {Vendor::intel, 0x0152, 0x0176, intel_gen7},
    {Vendor::intel, 0x0402, 0x042e, intel_gen7},
    {Vendor::intel, 0x0a02, 0x0a2e, intel_gen7},
    {Vendor::intel, 0x0c02, 0x0f33, intel_gen7},
    {Vendor::intel, 0x22b0, 0x22b3, intel_gen7},
    {Vendor::intel, 0x1602, 0x193d, intel_gen8_to_11},
    {Vendor::intel, 0x3184, 0x3185, intel_gen8_to_11},
    {Vendor::intel, 0x3e90, 0x3ea9, intel_gen8_to_11},
    {Vendor::intel, 0x4541, 0x4571, intel_gen8_to_11},
    {Vendor::intel, 0x4e51, 0x4e71, intel_gen8_to_11},
    {Vendor::intel, 0x5902, 0x5a85, intel_gen8_to_11},
    {Vendor::intel, 0x87c0, 0x8a71, intel_gen8_to_11},
    {Vendor::intel, 0x9b21, 0x9bf6, intel_gen8_to_11},
});

/// The first and the last PCI device id of each run of those cards.
constexpr auto gcn_ids_before_vega = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({
    {0x1304, 0x131d},
    {0x6600, 0x666f},
    {0x6780, 0x683f},
    {0x6900, 0x699f},
    {0x6fdf, 0x6fdf},
    {0x7300, 0x730f},
    {0x9830, 0x98e4},
});

struct DriverSign {
  std::string_view text;
  Vendor vendor;
};

constexpr auto driver_signs = std::to_array<DriverSign>({
    {"nvidia", Vendor::nvidia},
    {"nvopencl", Vendor::nvidia},
    {"amdocl", Vendor::amd},
    {"mesa", Vendor::amd},
    {"rusticl", Vendor::amd},
    {"rusticl", Vendor::intel},
    {"igdrcl", Vendor::intel},
    {"intelopencl", Vendor::intel},
    {"beignet", Vendor::intel},
});

const Age* age_of(const DisplayAdapter& adapter) {
  const Vendor vendor = vendor_of(adapter);
  const auto* range = std::ranges::find_if(id_ranges, [&](const IdRange& ids) {
    return ids.vendor == vendor && ids.first <= adapter.device_id && adapter.device_id <= ids.last;
  });
  return range != id_ranges.end() ? &range->age : nullptr;
}

CardGeneration nvidia_generation(std::uint32_t device_id) {
  if (nvidia::is_pci_id_before_cuda(device_id)) {
    return {Support::never, "NVIDIA's cards compute from the GeForce 8 series on."};
  }
  const nvidia::Generation* const cards = nvidia::legacy_generation_of_pci_id(device_id);
  if (cards == nullptr || !cards->last) return {Support::current};
  // The open kernel module, which some distributions install by default, has none of these cards.
  constexpr std::uint32_t first_line_with_open_module = 515;
  const std::uint32_t line = cards->last->line;
  if (line >= first_line_with_open_module) {
    return {Support::legacy,
            fmt::format("Install NVIDIA's driver of the {} line or an earlier one, with its "
                        "proprietary kernel module and its OpenCL part.",
                        line)};
  }
  const std::string limit =
      cards->opencl < Version::of(3) ? "; it offers OpenCL " + to_string(cards->opencl) : "";
  return {Support::legacy,
          fmt::format("Install NVIDIA's {} driver, the last for this card{}.", line, limit)};
}

}  // namespace

Vendor vendor_of(const DisplayAdapter& adapter) {
  return hostfit::vendor_of(OpenclDevice{.vendor_id = adapter.vendor_id});
}

CardGeneration generation_of(const DisplayAdapter& adapter) {
  const Vendor vendor = vendor_of(adapter);
  if (vendor == Vendor::other) return {Support::display_only};
  if (vendor == Vendor::nvidia) return nvidia_generation(adapter.device_id);
  const Age* age = age_of(adapter);
  if (age == nullptr) return {Support::current};
  return {age->support, std::string(age->advice)};
}

bool is_gcn_before_vega(const DisplayAdapter& adapter) {
  return vendor_of(adapter) == Vendor::amd &&
         std::ranges::any_of(gcn_ids_before_vega, [&](const auto& ids) {
           return ids.first <= adapter.device_id && adapter.device_id <= ids.second;
         });
}

bool is_gpu_driver_for(std::string_view path, Vendor vendor) {
  return std::ranges::any_of(driver_signs, [&](const DriverSign& sign) {
    return sign.vendor == vendor && contains_any_case(file_name(path), sign.text);
  });
}

std::optional<MesaDriver> rusticl_driver_for(const DisplayAdapter& adapter) {
  const Support support = generation_of(adapter).support;
  if (support < Support::legacy) return std::nullopt;
  const Vendor vendor = vendor_of(adapter);
  if (vendor == Vendor::intel) return MesaDriver{"iris", Version::of(22, 3)};
  if (vendor != Vendor::amd) return std::nullopt;
  return support == Support::legacy ? MesaDriver{"r600", Version::of(23, 2)}
                                    : MesaDriver{"radeonsi", Version::of(23, 1)};
}

std::string resource_of(const DisplayAdapter& adapter) {
  const KnownResource* row = find_resource(vendor_of(adapter));
  return row != nullptr ? std::string(row->name) : "";
}

}  // namespace hostfit::client
