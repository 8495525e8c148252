#pragma once

#include <cstdint>
#include <optional>

#include "hostfit/common/host.hpp"

// What hostfit takes a host's figures to be, whichever source described it. A `Host` keeps what was
// reported, which may be capped, overflowed, miscounted or in another place than the usual one.
// Rules, the page and the fleet's sums all read these instead. An empty result means that nothing
// in the report can be believed. See also `driver_of`, `gfx_target_of` and `with_arm_core_named`.
namespace hostfit {

std::optional<Bytes> believed_memory(const Host& host);
/// The speed of one CPU.
std::optional<Flops> believed_speed(const Cpu& cpu);

/// False for a software renderer or an emulator, which a stock client lists as a GPU.
bool is_real_gpu(const Gpu& gpu);

/// The card's memory, or what one of its OpenCL drivers offers of it.
std::optional<Bytes> believed_memory(const Gpu& gpu, const OpenclDevice* through = nullptr);
/// The memory that was free when the client started, or else all of it.
std::optional<Bytes> believed_free_memory(const Gpu& gpu);
/// Whether CUDA's figure is the 4 GiB at which clients that use its 32-bit calls stop.
bool has_capped_memory(const Gpu& gpu);
/// Whether any of the card's memory figures is one that no card has.
bool has_impossible_memory(const Gpu& gpu);

/// The peak speed of one card, in single precision.
std::optional<Flops> believed_peak(const Gpu& gpu);
/// As `compute_units_of` counts them, from any of the card's interfaces.
std::optional<std::uint32_t> believed_compute_units(const Gpu& gpu);

/// The version of the driver behind `opencl`. Without that, it is the version of NVIDIA's own
/// driver for NVIDIA's cards, and otherwise of the best OpenCL driver or of CAL. `gpu` is null for
/// the CPU.
std::optional<Version> believed_driver_version(const Gpu* gpu, const OpenclDevice* opencl);

// For NVIDIA's cards: CUDA's figure, or else the same fact as OpenCL gives it.
std::optional<Version> believed_capability(const Gpu& gpu);
std::optional<std::uint32_t> believed_cuda_version(const Gpu& gpu);   ///< 12020 for 12.2.
std::optional<std::uint32_t> believed_driver_number(const Gpu& gpu);  ///< 52560 for 525.60.

}  // namespace hostfit
