#include "hardware/peak_flops.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "support/text.hpp"

// A lane completes one multiply-add in each cycle.
namespace hostfit {
namespace {

struct NvidiaGeneration {
  Version first_capability;
  unsigned lanes;
};

// Newest first, so that a card newer than the table counts as its latest row.
constexpr auto nvidia_generations = std::to_array<NvidiaGeneration>({
    {Version::of(8, 6), 128},  // GeForce Ampere, Ada, Hopper, Blackwell
    {Version::of(7, 0), 64},   // Volta, Turing, A100
    {Version::of(6, 1), 128},  // GeForce Pascal
    {Version::of(6, 0), 64},   // P100
    {Version::of(5, 0), 128},  // Maxwell
    {Version::of(3, 0), 192},  // Kepler
    {Version::of(2, 1), 48},   // Fermi
    {Version::of(2, 0), 32},
    {Version::of(1, 0), 8},  // Tesla
});

/// Devices whose name holds one of the `signs`, which '|' separates.
struct Family {
  std::string_view signs;
  unsigned lanes;
  bool paired = false;  ///< AMD's own driver counts two units of this family as one.
};

// For drivers that give no compute capability: Apple's, Mesa and Microsoft's.
constexpr auto nvidia_families = std::to_array<Family>({
    {"Quadro RTX|TITAN RTX|RTX 206|RTX 207|RTX 208|GTX 16|V100|P100|Tesla T4|A100-|A100 ", 64},
    {"RTX |GTX 10|GTX 750|GTX 95|GTX 96|GTX 97|GTX 980|H100|H200|B200", 128},
    {"GT 650M|GT 750M|GT 755M|GTX 680|GTX 77|GTX 78", 192},
    {"GT 120|GT 130|GT 330M|9400M|9600M|8800", 8},
});

// AMD's driver names the chip, Mesa adds its code name, and BOINC sends the name of the board.
constexpr auto amd_families = std::to_array<Family>({
    // RDNA 3 and 4 issue two instructions at once.
    {"gfx11|gfx12|navi3|navi4|phoenix|RX 76|RX 77|RX 78|RX 79|RX 90|PRO W75|PRO W76|PRO W77|"
     "PRO W78|PRO W79|PRO R9|Radeon 740M|Radeon 760M|Radeon 780M|Radeon 840M|Radeon 860M|"
     "Radeon 880M|Radeon 890M|8050S|8060S",
     128, true},
    // RDNA 1 and 2.
    {"gfx10|navi1|navi2|RX 5300|RX 5500|RX 5600|RX 5700|RX 63|RX 6400|RX 65|RX 66|RX 67|RX 68|"
     "RX 69|PRO W55|PRO W57|PRO W64|PRO W66|PRO W68|Radeon 610M|Radeon 660M|Radeon 680M",
     64, true},
    {"gfx94|gfx95|Instinct MI3", 128},  // CDNA 3 and 4
    // TeraScale.
    {"Cedar|Loveland|RV710|RV730|HD 43|HD 45|HD 46|HD 54|HD 62|HD 63", 40},
    {"Cypress|Hemlock|Juniper|Redwood|Barts|Turks|Caicos|BeaverCreek|WinterPark|RV740|RV770|RV790|"
     "HD 47|HD 48|HD 55|HD 56|HD 57|HD 58|HD 59|HD 64|HD 65|HD 66|HD 67|HD 68",
     80},
});
constexpr unsigned gcn_lanes = 64;

// Intel's drivers count vector engines. Those of Xe-HPC, Xe2 and Xe3 are twice as wide.
constexpr auto intel_families = std::to_array<Family>({
    {"Arc(TM) B|Arc(TM) Pro B|Arc B|Arc Pro B|130V|140V|GPU Max|[0xe2|[0x64a0|[0xb0|[0x0bd", 16},
});
constexpr std::string_view wide_intel_extension = "cl_intel_subgroup_2d_block_io";
constexpr unsigned narrow_intel_lanes = 8;
constexpr unsigned wide_intel_lanes = 16;

constexpr unsigned apple_lanes = 128;

// For one core with two vector pipes. The first feature that the CPU has decides.
constexpr auto cpu_families = std::to_array<Family>({
    {"avx512f", 32},
    {"fma", 16},
    {"avx", 8},
    {"asimd", 8},
    {"sse", 4},
});

bool names(const Family& family, std::string_view name) {
  for (std::string_view rest = family.signs; !rest.empty();) {
    const std::string_view sign = rest.substr(0, rest.find('|'));
    if (contains_any_case(name, sign)) return true;
    rest.remove_prefix(std::min(sign.size() + 1, rest.size()));
  }
  return false;
}

const Family* find_family(std::span<const Family> families, std::string_view name) {
  for (const Family& family : families) {
    if (names(family, name)) return &family;
  }
  return nullptr;
}

std::optional<unsigned> nvidia_lanes(const std::optional<Version>& capability) {
  for (const NvidiaGeneration& generation : nvidia_generations) {
    if (capability >= generation.first_capability) return generation.lanes;
  }
  return std::nullopt;
}

std::optional<unsigned> nvidia_lanes(const OpenclDevice& device) {
  if (const auto lanes = nvidia_lanes(device.nv_compute_capability)) return lanes;
  const Family* family = find_family(nvidia_families, device.name);
  return family != nullptr ? std::optional(family->lanes) : std::nullopt;
}

bool counts_pairs(const OpenclDevice& device) {
  const Family* family = find_family(amd_families, device.name);
  // A stock client does not name the platform, but only Mesa puts the DRM version in the name.
  const bool own_driver = device.name.starts_with("gfx") ||
                          (driver_of(device) == Driver::amd && !contains(device.name, "DRM "));
  return family != nullptr && family->paired && own_driver;
}

unsigned amd_lanes(const OpenclDevice& device) {
  const Family* family = find_family(amd_families, device.name);
  return family != nullptr ? family->lanes : gcn_lanes;
}

unsigned intel_lanes(const OpenclDevice& device) {
  if (contains(device.extensions, wide_intel_extension)) return wide_intel_lanes;
  const Family* family = find_family(intel_families, device.name);
  return family != nullptr ? family->lanes : narrow_intel_lanes;
}

std::optional<unsigned> lanes_in_each_unit(const OpenclDevice& device) {
  switch (vendor_of(device)) {
    case Vendor::nvidia:
      return nvidia_lanes(device);
    case Vendor::amd:
      return amd_lanes(device);
    case Vendor::intel:
      return intel_lanes(device);
    case Vendor::apple:
      return apple_lanes;
    default:
      return std::nullopt;
  }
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

std::optional<std::uint32_t> compute_units_of(const OpenclDevice& device) {
  if (!is_plausible_unit_count(device.compute_units.value_or(0))) return std::nullopt;
  const bool paired = vendor_of(device) == Vendor::amd && counts_pairs(device);
  return *device.compute_units * (paired ? 2 : 1);
}

std::optional<Flops> gpu_peak_flops(const OpenclDevice& device) {
  return peak_of(compute_units_of(device), lanes_in_each_unit(device), device.clock_mhz);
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
