#pragma once

#include "hostfit/common/device.hpp"

// A card's peak speed as BOINC reckons it, right or wrong.
namespace hostfit {

/// What BOINC's client and scheduler put in place of a figure that they do not believe.
inline constexpr Flops boinc_stand_in_peak{1e11};

constexpr bool boinc_believes(Flops peak) { return peak > Flops{} && peak <= Flops{1e15}; }

/// As reported, or else by BOINC's own formulas. It is 0 when those have nothing to go on.
Flops boinc_peak_flops(const Gpu& gpu);

}  // namespace hostfit
