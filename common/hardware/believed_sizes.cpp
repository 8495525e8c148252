#include <algorithm>
#include <array>
#include <cmath>

#include "hardware/believed.hpp"
#include "hardware/boinc_peak.hpp"
#include "hardware/listed_devices.hpp"
#include "hardware/peak_flops.hpp"

// The believed memory, units and speed.
namespace hostfit {
namespace {

bool is_possible_card_memory(const std::optional<Bytes>& size) {
  return size && is_plausible_gpu_memory(*size);
}

const OpenclDevice* first_with_memory(const Gpu& gpu) {
  const auto found =
      std::ranges::find_if(gpu.opencl, is_possible_card_memory, &OpenclDevice::global_memory);
  return found == gpu.opencl.end() ? nullptr : &*found;
}

/// Whether the peak is a count of units, times their clock, times a guess at the operations in a
/// cycle. BOINC's client guesses wrongly for hardware and drivers that are newer than itself. Any
/// other figure has a source that we cannot see, and may know better than our tables.
bool is_guessed_from_units(Flops peak, const Gpu& gpu) {
  const auto fits = [&](std::optional<std::uint32_t> units, double hertz) {
    constexpr std::array<double, 10> guesses{8, 16, 32, 64, 80, 96, 128, 256, 384, 512};
    const double unit_hertz = units.value_or(0) * hertz;
    return std::ranges::any_of(guesses, [&](double guess) {
      return std::abs(guess * unit_hertz - peak.value) < 0.01 * peak.value;
    });
  };
  if (gpu.cuda && fits(gpu.cuda->multiprocessors, 1e3 * gpu.cuda->clock_khz.value_or(0))) {
    return true;
  }
  return std::ranges::any_of(gpu.opencl, [&](const OpenclDevice& device) {
    return fits(device.compute_units, 1e6 * device.clock_mhz.value_or(0));
  });
}

/// Whether BOINC's figure is good enough to keep. Projects have tuned their classes to two of its
/// habits, so those count as right: it gives Intel's older GPUs half their peak, and its scheduler
/// makes a rough figure for a card that comes without one.
bool is_near_enough(Flops stated, Flops worked_out, const Gpu& gpu) {
  const double share = stated / worked_out;
  const bool is_habit = gpu.vendor == Vendor::intel || !gpu.peak_flops;
  return share > (is_habit ? 0.49 : 0.9) && share < 1.1;
}

/// For a card whose drivers give no true clock.
std::optional<Flops> least_peak(const Gpu& gpu) {
  std::optional<Flops> least;
  for (const OpenclDevice& device : gpu.opencl) {
    if (device.measured_flops && boinc_believes(*device.measured_flops)) {
      least = std::max(least, device.measured_flops);
    }
    if (has_placeholder_clock(device)) least = std::max(least, peak_at_reported_clock(device));
  }
  return least;
}

}  // namespace

std::optional<Bytes> believed_memory(const Host& host) {
  return host.memory && is_plausible_host_memory(*host.memory) ? host.memory : std::nullopt;
}

std::optional<Flops> believed_speed(const Cpu& cpu) {
  return cpu.fpops > Flops{} && cpu.fpops <= Flops{1e12} ? cpu.fpops : std::nullopt;
}

bool is_real_gpu(const Gpu& gpu) {
  // Of the makers that BOINC knows, only Intel has an emulator, which it ships with its CPU driver.
  const bool may_pose = gpu.vendor == Vendor::intel || gpu.vendor == Vendor::other;
  return !may_pose || gpu.opencl.empty() || !omission_by_name(gpu.opencl.front());
}

bool has_capped_memory(const Gpu& gpu) {
  if (!gpu.cuda || gpu.cuda->memory < 4 * gibibyte - Bytes{1} || gpu.cuda->memory > 4 * gibibyte) {
    return false;
  }
  const OpenclDevice* const opencl = first_with_memory(gpu);
  return opencl != nullptr && opencl->global_memory > gpu.cuda->memory;
}

bool has_impossible_memory(const Gpu& gpu) {
  const auto impossible = [](const std::optional<Bytes>& size) {
    return size && !is_plausible_gpu_memory(*size);
  };
  return (gpu.cuda && impossible(gpu.cuda->memory)) || (gpu.cal && impossible(gpu.cal->memory)) ||
         impossible(gpu.available_memory) ||
         std::ranges::any_of(gpu.opencl, impossible, &OpenclDevice::global_memory);
}

std::optional<Bytes> believed_memory(const Gpu& gpu, const OpenclDevice* through) {
  if (through != nullptr && is_possible_card_memory(through->global_memory)) {
    return through->global_memory;
  }
  if (gpu.cuda && is_possible_card_memory(gpu.cuda->memory) && !has_capped_memory(gpu)) {
    return gpu.cuda->memory;
  }
  if (const OpenclDevice* opencl = first_with_memory(gpu)) return opencl->global_memory;
  if (gpu.cal && is_possible_card_memory(gpu.cal->memory)) return gpu.cal->memory;
  return is_possible_card_memory(gpu.available_memory) ? gpu.available_memory : std::nullopt;
}

std::optional<Bytes> believed_free_memory(const Gpu& gpu) {
  if (has_capped_memory(gpu)) return believed_memory(gpu);
  if (is_possible_card_memory(gpu.available_memory)) return gpu.available_memory;
  // AMD's early OpenCL drivers offered only a part of what CAL could use.
  if (gpu.cal && is_possible_card_memory(gpu.cal->memory)) return gpu.cal->memory;
  return believed_memory(gpu);
}

std::optional<std::uint32_t> believed_compute_units(const Gpu& gpu) {
  const auto is_possible = [](const std::optional<std::uint32_t>& units) {
    return is_plausible_unit_count(units.value_or(0));
  };
  if (gpu.cuda && is_possible(gpu.cuda->multiprocessors)) return gpu.cuda->multiprocessors;
  if (gpu.metal && is_possible(gpu.metal->cores)) return gpu.metal->cores;
  for (const OpenclDevice& device : gpu.opencl) {
    if (const auto units = compute_units_of(device)) return units;
  }
  return gpu.cal && is_possible(gpu.cal->simd_count) ? gpu.cal->simd_count : std::nullopt;
}

std::optional<Flops> believed_peak(const Gpu& gpu) {
  const std::optional<Flops> by_driver =
      gpu.opencl.empty() ? std::nullopt : gpu.opencl[0].peak_flops;
  const Flops stated = gpu.peak_flops || !by_driver ? boinc_peak_flops(gpu) : *by_driver;
  const bool possible = boinc_believes(stated);
  if (possible && stated != boinc_stand_in_peak && !is_guessed_from_units(stated, gpu)) {
    return stated;
  }
  if (const std::optional<Flops> worked_out = gpu_peak_flops(gpu)) {
    return is_near_enough(stated, *worked_out, gpu) ? stated : *worked_out;
  }
  // A figure that rests on a placeholder says nothing of the card.
  const bool stands = possible && std::ranges::none_of(gpu.opencl, has_placeholder_clock);
  return std::max(least_peak(gpu), stands ? std::optional(stated) : std::nullopt);
}

}  // namespace hostfit
