#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hostfit/common/version.hpp"

// What is known of NVIDIA's cards, drivers and CUDA versions. Nothing here allocates.
// A driver's "line" is its first number on Linux, such as 470. Windows counts on from there, so its
// 472.12 and 475.14 belong to the 470 line too.
namespace hostfit::nvidia {

/// BOINC's `drvVersion`: 52560 for 525.60. It keeps two digits after the dot, so 535.183 is 53599.
constexpr std::uint32_t driver_number(const Version& driver) {
  return 100 * driver.parts[0] + std::min(driver.parts[1], 99U);
}
constexpr Version driver_of_number(std::uint32_t number) {
  return Version::of(number / 100, number % 100);
}

/// CUDA's own number for a version, which BOINC sends as `cudaVersion`: 12020 for 12.2.
constexpr std::uint32_t cuda_number(const Version& cuda) {
  return 1000 * cuda.parts[0] + 10 * cuda.parts[1];
}
constexpr Version cuda_of_number(std::uint32_t number) {
  return Version::of(number / 1000, number % 1000 / 10);
}

/// The last drivers for cards or systems that later ones leave out.
struct LastDriver {
  std::uint32_t line = 0;
  Version on_linux;
  Version on_windows;
};

/// The cards from one compute capability up to the next row's.
struct Generation {
  Version capability;
  std::string_view name;   ///< Such as "Kepler".
  std::string_view cards;  ///< Its first cards, such as "the GeForce 600 series".
  unsigned lanes = 0;      ///< Multiply-adds that one multiprocessor completes in a cycle.
  std::uint32_t first_line = 0;
  std::optional<LastDriver> last;  ///< Empty while NVIDIA's newest drivers have it.
  Version opencl;                  ///< The most that any driver offers for it.
};

/// Oldest first.
std::span<const Generation> generations();
/// A card that is newer than the table counts as its latest row. Null below capability 1.0.
const Generation* generation_of(const Version& capability);
/// Null for a card that computes with NVIDIA's newest drivers, or that cannot compute at all.
const Generation* legacy_generation_of_pci_id(std::uint32_t device_id);
/// Whether the card is older than the GeForce 8 series, the first that computes.
bool is_pci_id_before_cuda(std::uint32_t device_id);
/// The compute capability of a GeForce card, where its name leaves no doubt of the generation.
std::optional<Version> capability_of_name(std::string_view name);
/// The first line that has this very card, which may be later than its generation's first.
std::uint32_t first_line_for(const Generation& generation, std::string_view name);
/// Whether it is part of a Jetson board, whose driver comes only with the board's system.
bool is_on_jetson(const Version& capability);

inline constexpr LastDriver last_for_32_bit_systems{390, Version::of(390, 157),
                                                    Version::of(391, 35)};
/// Windows only, from here on. The first is for Kepler cards in notebooks, such as the GTX 770M.
inline constexpr LastDriver last_for_notebook_kepler{418, {}, Version::of(425, 31)};
inline constexpr LastDriver last_for_windows_7_and_8{470, {}, Version::of(475, 14)};
inline constexpr LastDriver last_for_windows_xp_and_vista{364, {}, Version::of(365, 19)};

/// A version of CUDA, and the first line of drivers that reports it.
struct CudaRelease {
  Version cuda;
  std::uint32_t first_line = 0;
};

/// Oldest first.
std::span<const CudaRelease> cuda_releases();
/// The first line that offers at least that CUDA. Empty when it is newer than the table.
std::optional<std::uint32_t> least_line_for_cuda(const Version& cuda);
/// The CUDA that a driver offers. One that is newer than the table gives its latest row.
std::optional<Version> cuda_of_driver(const Version& driver);
/// The OpenCL version that a driver offers for a generation's cards. Empty when it offers none.
std::optional<Version> opencl_of_driver(const Version& driver, const Generation& generation);

}  // namespace hostfit::nvidia
