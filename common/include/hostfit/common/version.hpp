// A public header: code written against it keeps working in every later release.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hostfit {

/// A dotted version of up to four numbers, compared part by part. A missing part counts as 0.
struct Version {
  std::array<std::uint32_t, 4> parts{};
  std::size_t length = 0;  ///< How many parts were written.

  template <class... Parts>
  static constexpr Version of(Parts... numbers) {
    return {{static_cast<std::uint32_t>(numbers)...}, sizeof...(numbers)};
  }

  /// The version that `text` starts with: "7.0.14r161095" gives 7.0.14.
  static std::optional<Version> from_prefix(std::string_view text);
  /// The version that is all of `text`.
  static std::optional<Version> parse(std::string_view text);

  friend constexpr bool operator==(const Version& a, const Version& b) {
    return a.parts == b.parts;
  }
  friend constexpr auto operator<=>(const Version& a, const Version& b) {
    return a.parts <=> b.parts;
  }
};

std::string to_string(const Version& version);

}  // namespace hostfit
