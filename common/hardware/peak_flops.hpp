#pragma once

#include <cstdint>
#include <optional>

#include "hostfit/common/host.hpp"

// What hardware can do at best, and which figures no hardware has. Peaks are for single
// precision, with a fused multiply-add counted as two operations.
namespace hostfit {

constexpr bool is_plausible_clock(std::uint32_t mhz) { return mhz >= 10 && mhz <= 10'000; }
constexpr bool is_plausible_unit_count(std::uint32_t units) {
  return units >= 1 && units <= 16'384;
}
constexpr bool is_plausible_peak(Flops peak) { return peak.value >= 1e8 && peak.value <= 1e15; }
constexpr bool is_plausible_gpu_memory(Bytes size) {
  return size >= mebibyte && size <= 2048 * gibibyte;
}
constexpr bool is_plausible_host_memory(Bytes size) {
  return size >= mebibyte && size <= 65'536 * gibibyte;
}

/// A GPU's compute units as its maker counts them: NVIDIA's multiprocessors, AMD's compute units
/// and Intel's vector engines. Some drivers report larger groups of those.
std::optional<std::uint32_t> compute_units_of(const OpenclDevice& device);

/// Whether the driver gives this same clock for every card, as Mesa gives 400 MHz for Intel's.
bool has_placeholder_clock(const OpenclDevice& device);
/// The peak, even if the clock is a placeholder. Those are low, so it is then a lower bound.
std::optional<Flops> peak_at_reported_clock(const OpenclDevice& device);

// Each of these works from units, clock and architecture alone, and never from a reported peak.
// It is empty when one of the three is unknown or impossible.
std::optional<Flops> gpu_peak_flops(const OpenclDevice& device);
std::optional<Flops> gpu_peak_flops(const CudaFacts& cuda);
/// From CUDA, else from the first OpenCL driver that says enough.
std::optional<Flops> gpu_peak_flops(const Gpu& gpu);
std::optional<Flops> cpu_peak_flops(const OpenclDevice& device, const Cpu& cpu);

}  // namespace hostfit
