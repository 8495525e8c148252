#pragma once

#include <optional>
#include <string_view>

#include "hostfit/common/units.hpp"

namespace hostfit::report {

/// The speed that a trial measured of itself. It says so in a line on stderr,
///
///     hostfit-trial: flops=1.2e9 seconds=0.4
///
/// where `flops` counts the floating-point operations that it did in `seconds`. The last such
/// line counts. Empty when there is none, or its figures are not positive and finite.
std::optional<Flops> read_trial_speed(std::string_view stderr_text);

}  // namespace hostfit::report
