#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hostfit {

/// "Cortex-A72" for "0x41" and "0xd08", as /proc/cpuinfo writes them. Empty for an unknown core.
std::string_view arm_core_name(std::string_view implementer, std::string_view part);

/// The CPU's model with the core's name in it, as our client writes it, for a model that gives only
/// the core's numbers: "BCM2712 [Impl 0x41 … Part 0xd0b …]" becomes "BCM2712, Cortex-A76 [Impl …]".
/// Empty when the model needs no change.
std::optional<std::string> with_arm_core_named(std::string_view model);

}  // namespace hostfit
