#pragma once

namespace hostfit {

/// One measured speed beats another only by more than this factor, which is above their noise.
inline constexpr double speed_tie = 1.1;

}  // namespace hostfit
