// A public header: code written against it keeps working in every later release.
#pragma once

#include <compare>

namespace hostfit {

/// An amount in one unit. The value is a double because BOINC sends sizes and speeds as reals,
/// and because a negative or overflowed figure must survive until something can judge it.
template <class Unit>
struct Quantity {
  double value = 0;

  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return {a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return {a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, double n) { return {a.value * n}; }
  friend constexpr Quantity operator*(double n, Quantity a) { return {n * a.value}; }
  friend constexpr Quantity operator/(Quantity a, double n) { return {a.value / n}; }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.value / b.value; }
};

using Bytes = Quantity<struct BytesUnit>;
using BytesPerSecond = Quantity<struct BytesPerSecondUnit>;
using Flops = Quantity<struct FlopsUnit>;

inline constexpr Bytes mebibyte{1024.0 * 1024.0};
inline constexpr Bytes gibibyte{1024.0 * 1024.0 * 1024.0};

}  // namespace hostfit
