#include "hardware/peak_flops.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "hardware/amd.hpp"
#include "hardware/nvidia.hpp"
#include "hardware/remembered.hpp"
#include "support/text.hpp"

// A lane completes one multiply-add in each cycle.
namespace hostfit {
namespace {

/// Devices whose name holds one of the `signs`, which are in lower case and separated by '|'.
struct Family {
  std::string_view signs;
  unsigned lanes;
};

// For the cards that `nvidia::capability_of_name` does not know, under drivers that give no
// compute capability: Apple's, Mesa and Microsoft's.
constexpr auto nvidia_families = std::to_array<Family>({
    {"quadro rtx|titan rtx|rtx 206|rtx 207|rtx 208|gtx 16|v100|p100|tesla t4|a100-|a100 ", 64},
    {"rtx |titan x|h100|h200|b200", 128},
    {"gt 650m|gt 750m|gt 755m", 192},
    {"gt 120|gt 130|gt 330m|9400m|9600m|8800", 8},
});

// AMD's cards before GCN, which have no gfx target. Cayman and its kin have as many lanes as GCN.
constexpr auto terascale_families = std::to_array<Family>({
    {"cedar|loveland|rv710|rv730|hd 43|hd 45|hd 46|hd 54|hd 62|hd 63", 40},
    {"cypress|hemlock|juniper|redwood|barts|turks|caicos|beavercreek|winterpark|rv740|rv770|rv790|"
     "hd 47|hd 48|hd 55|hd 56|hd 57|hd 58|hd 59|hd 64|hd 65|hd 66|hd 67|hd 68",
     80},
});
constexpr unsigned gcn_lanes = 64;
constexpr std::uint32_t first_rdna_generation = 10;
constexpr std::uint32_t rdna_simd_width = 32;

// Intel's drivers count vector engines. Those of Xe-HPC, Xe2 and Xe3 are twice as wide.
constexpr std::string_view wide_intel_signs =
    "arc(tm) b|arc(tm) pro b|arc b|arc pro b|130v|140v|gpu max|[0xe2|[0x64a0|[0xb0|[0x0bd|(bmg|"
    "(lnl|(ptl";
constexpr std::string_view wide_intel_extension = "cl_intel_subgroup_2d_block_io";
constexpr unsigned narrow_intel_lanes = 8;
constexpr unsigned wide_intel_lanes = 16;
/// Mesa counts Intel's subslices. Each has 8 engines, but 16 in these chips of the first Xe design.
constexpr std::string_view double_subslice_signs = "(tgl|(rkl|(adl|(rpl|(dg1|(dg2|(ats|(mtl|(arl";

constexpr unsigned apple_lanes = 128;

// For one core with two vector pipes. The first feature that the CPU has decides.
constexpr auto cpu_families = std::to_array<Family>({
    {"avx512f", 32},
    {"fma", 16},
    {"avx", 8},
    {"asimd", 8},
    {"sse", 4},
});

bool holds_sign(std::string_view lower_case_name, std::string_view signs) {
  while (!signs.empty()) {
    const std::string_view sign = signs.substr(0, signs.find('|'));
    if (contains(lower_case_name, sign)) return true;
    signs.remove_prefix(std::min(sign.size() + 1, signs.size()));
  }
  return false;
}

std::optional<unsigned> lanes_by_name(std::span<const Family> families, std::string_view name) {
  const std::string lower = to_lower(name);
  for (const Family& family : families) {
    if (holds_sign(lower, family.signs)) return family.lanes;
  }
  return std::nullopt;
}

std::optional<unsigned> nvidia_lanes(const std::optional<Version>& capability) {
  const nvidia::Generation* generation = capability ? nvidia::generation_of(*capability) : nullptr;
  return generation != nullptr ? std::optional(generation->lanes) : std::nullopt;
}

/// What one of the units that a driver counts is made of.
struct ReportedUnit {
  unsigned true_units = 1;        ///< 0 when the driver's count is a placeholder.
  std::optional<unsigned> lanes;  ///< In each true unit.
};

std::optional<unsigned> nvidia_lanes_by_name(std::string_view name) {
  const std::optional<unsigned> lanes = nvidia_lanes(nvidia::capability_of_name(name));
  return lanes ? lanes : lanes_by_name(nvidia_families, name);
}

ReportedUnit nvidia_unit(const OpenclDevice& device) {
  const std::optional<unsigned> lanes = nvidia_lanes(device.nv_compute_capability);
  return {.lanes = lanes ? lanes : remembered<nvidia_lanes_by_name>(device.name)};
}

unsigned terascale_lanes(std::string_view name) {
  return lanes_by_name(terascale_families, name).value_or(gcn_lanes);
}

ReportedUnit amd_unit(const OpenclDevice& device, Driver driver) {
  const std::optional<GfxTarget> target = gfx_target_in(device.name);
  // Only AMD's own driver gives the width, and it counts RDNA's units in pairs.
  const bool has_rdna_width = device.amd_simd_width == rdna_simd_width;
  if (!target) {
    if (has_rdna_width) return {2, gcn_lanes};
    return {.lanes = remembered<terascale_lanes>(device.name)};
  }
  const bool is_rdna = target->generation() >= first_rdna_generation;
  const bool own_driver = driver == Driver::amd || device.name.starts_with("gfx");
  // RDNA 3 and later issue two instructions at once, and so do CDNA 3 and later (gfx94x, gfx95x).
  const bool dual_issue =
      is_rdna ? target->generation() > first_rdna_generation : *target >= GfxTarget{90'400};
  return {is_rdna && own_driver ? 2U : 1U, dual_issue ? 2 * gcn_lanes : gcn_lanes};
}

/// A unit as Mesa counts it.
ReportedUnit intel_subslice(std::string_view name) {
  const std::string lower = to_lower(name);
  return {holds_sign(lower, double_subslice_signs) ? 16U : 8U,
          holds_sign(lower, wide_intel_signs) ? wide_intel_lanes : narrow_intel_lanes};
}

ReportedUnit intel_unit(const OpenclDevice& device, Driver driver) {
  ReportedUnit unit = remembered<intel_subslice>(device.name);
  if (driver != Driver::mesa) unit.true_units = 1;
  if (contains(device.extensions, wide_intel_extension)) unit.lanes = wide_intel_lanes;
  return unit;
}

ReportedUnit reported_unit(const OpenclDevice& device) {
  const Driver driver = driver_of(device);
  const Vendor vendor = vendor_of(device);
  // Microsoft's layer, and Mesa at first on Intel's GPUs, say 1 for every card.
  const bool never_counts =
      driver == Driver::microsoft || (driver == Driver::mesa && vendor == Vendor::intel);
  if (never_counts && device.compute_units == 1U) return {.true_units = 0};
  switch (vendor) {
    case Vendor::nvidia:
      return nvidia_unit(device);
    case Vendor::amd:
      return amd_unit(device, driver);
    case Vendor::intel:
      return intel_unit(device, driver);
    case Vendor::apple:
      return {.lanes = apple_lanes};
    default:
      return {};
  }
}

std::optional<std::uint32_t> true_count(const OpenclDevice& device, const ReportedUnit& unit) {
  const std::uint32_t reported = device.compute_units.value_or(0);
  if (!is_plausible_unit_count(reported) || unit.true_units == 0) return std::nullopt;
  return reported * unit.true_units;
}

std::optional<Flops> peak_of(std::optional<std::uint32_t> units, std::optional<unsigned> lanes,
                             std::optional<std::uint32_t> mhz) {
  if (!lanes || !is_plausible_unit_count(units.value_or(0)) ||
      !is_plausible_clock(mhz.value_or(0))) {
    return std::nullopt;
  }
  const Flops peak{2e6 * *units * *lanes * *mhz};
  return is_plausible_peak(peak) ? std::optional(peak) : std::nullopt;
}

}  // namespace

bool has_placeholder_clock(const OpenclDevice& device) {
  switch (device.clock_mhz.value_or(0)) {
    case 12:
      return driver_of(device) == Driver::microsoft;
    case 400:
      return driver_of(device) == Driver::mesa && vendor_of(device) == Vendor::intel;
    case 512:
      return driver_of(device) == Driver::mesa && vendor_of(device) == Vendor::nvidia;
    default:
      return false;
  }
}

std::optional<std::uint32_t> compute_units_of(const OpenclDevice& device) {
  return true_count(device, reported_unit(device));
}

std::optional<Flops> peak_at_reported_clock(const OpenclDevice& device) {
  const ReportedUnit unit = reported_unit(device);
  return peak_of(true_count(device, unit), unit.lanes, device.clock_mhz);
}

std::optional<Flops> gpu_peak_flops(const OpenclDevice& device) {
  return has_placeholder_clock(device) ? std::nullopt : peak_at_reported_clock(device);
}

std::optional<Flops> gpu_peak_flops(const CudaFacts& cuda) {
  return peak_of(cuda.multiprocessors, nvidia_lanes(cuda.compute_capability),
                 cuda.clock_khz.value_or(0) / 1000);
}

std::optional<Flops> gpu_peak_flops(const Gpu& gpu) {
  if (const auto peak = gpu.cuda ? gpu_peak_flops(*gpu.cuda) : std::nullopt) return peak;
  // An FPGA is no GPU of the vendor that made it.
  if (gpu.vendor == Vendor::other) return std::nullopt;
  for (const OpenclDevice& device : gpu.opencl) {
    if (const auto peak = gpu_peak_flops(device)) return peak;
  }
  return std::nullopt;
}

std::optional<Flops> cpu_peak_flops(const OpenclDevice& device, const Cpu& cpu) {
  if (!device.compute_units || driver_of(device) == Driver::oclgrind) return std::nullopt;
  // Drivers count threads, but the threads of one core share its vector pipes.
  const std::uint32_t cores =
      std::min(*device.compute_units, cpu.physical_cores.value_or(*device.compute_units));
  for (const Family& family : cpu_families) {
    if (contains_word(cpu.features, family.signs)) {
      return peak_of(cores, family.lanes, device.clock_mhz);
    }
  }
  return std::nullopt;
}

}  // namespace hostfit
