#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hostfit {

/// An encoding, as iconv and Windows know it.
struct Encoding {
  const char* name;
  unsigned code_page;
};

inline constexpr Encoding utf16_little{"UTF-16LE", 1200};
inline constexpr Encoding utf16_big{"UTF-16BE", 1201};

/// Appends `bytes` to `text` as UTF-8, and returns how many of them it took, which is fewer than
/// all when some are no character. Each operating system's folder defines this with its own call.
std::size_t append_as_utf8(std::string& text, std::string_view bytes, const Encoding& encoding);

}  // namespace hostfit
