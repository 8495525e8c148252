#pragma once

#include <span>
#include <string_view>

// The names of CPU features. All are in lower case, and spaces separate the words of a list.
namespace hostfit {

/// One row for each well-known feature: Linux's spelling first, then what clients on Windows and
/// macOS, compilers or people write for it.
std::span<const std::string_view> feature_spellings();

/// A CPU that lists all of `listed` also has `implied`, which some systems leave out.
struct ImpliedFeatures {
  std::string_view listed;
  std::string_view implied;
};

/// A row may depend on those before it.
std::span<const ImpliedFeatures> implied_features();
/// The last of those rows: what a 64-bit ARM core guarantees, by the names of 32-bit systems.
std::span<const ImpliedFeatures> implied_arm32_features();

}  // namespace hostfit
