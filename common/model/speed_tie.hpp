#pragma once

#include "hostfit/common/device.hpp"

namespace hostfit {

/// One measured speed beats another only by more than this factor, which is above their noise.
inline constexpr double speed_tie = 1.1;

/// Orders drivers for one device: proven before untried before failed, then the clearly faster.
bool is_better(const OpenclDevice& a, const OpenclDevice& b);

}  // namespace hostfit
