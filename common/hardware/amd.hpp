#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/device.hpp"

// AMD's chips, and the many names that drivers give them.
namespace hostfit {

/// The instruction set that a ROCm or HIP program is compiled for, such as gfx1100. Its number is
/// 10000 * major + 100 * minor + stepping, as in Linux's gfx_target_version: gfx90a is 90010.
struct GfxTarget {
  std::uint32_t number = 0;

  /// Reads "gfx1100" in any letter case. Features after a colon, as in "gfx90a:xnack-", are
  /// skipped.
  static std::optional<GfxTarget> parse(std::string_view text);
  [[nodiscard]] constexpr std::uint32_t generation() const { return number / 10000; }
  auto operator<=>(const GfxTarget&) const = default;
};

std::string to_string(GfxTarget target);

/// The target that a device's name tells: by itself, by the chip's code name, or by the product.
/// Cards before the Radeon HD 7700 have none.
std::optional<GfxTarget> gfx_target_in(std::string_view name);
/// The card's target, from the most exact of all its drivers' names for it, else from CAL.
std::optional<GfxTarget> gfx_target_of(const Gpu& gpu);

}  // namespace hostfit
