#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "support/encoding.hpp"

namespace hostfit {
namespace {

bool same_letter(char a, char b) { return to_lower(a) == to_lower(b); }

template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base...);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

std::string in_units(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= step; ++unit) value /= step;
  if (std::abs(value) >= 999.5) return fmt::format("{:.0f} {}", value, units[unit]);
  return fmt::format("{:.3g} {}", value, units[unit]);
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

bool equals_any_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, same_letter);
}

bool contains_any_case(std::string_view text, std::string_view part) {
  return part.empty() || !std::ranges::search(text, part, same_letter).empty();
}

bool contains_word(std::string_view list, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || is_space(list[at - 1])) && (end == list.size() || is_space(list[end]))) {
      return true;
    }
  }
  return false;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
  }
  return words;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  return parse_whole<std::int64_t>(text, base);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  return parse_whole<std::uint64_t>(text, base);
}

std::optional<double> parse_real(std::string_view text) { return parse_whole<double>(text); }

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const char byte : bytes) {
    hex += digits[static_cast<unsigned char>(byte) / 16];
    hex += digits[static_cast<unsigned char>(byte) % 16];
  }
  return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    unsigned char byte = 0;
    const char* const first = &hex[at];
    if (std::from_chars(first, first + 2, byte, 16).ptr != first + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_letter = to_lower(c) >= 'a' && to_lower(c) <= 'z';
    if (is_letter || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
    const auto last = static_cast<unsigned char>(character.back());
    // Terminals also obey U+0080 to U+009F, which UTF-8 writes as C2 80 to C2 9F.
    const bool is_control = last < 0x20 || last == 0x7F || (text.front() == '\xC2' && last < 0xA0);
    if (is_space(text.front())) {
      shown += ' ';
    } else if (is_control || length == 0) {
      shown += fmt::format("\\x{:02x}", last);
    } else {
      shown += character;
    }
    text.remove_prefix(character.size());
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("\"{}{}\"", printable(utf8_prefix(text, longest)),
                     text.size() > longest ? "..." : "");
}

std::string to_string(Bytes size) {
  static constexpr std::array<std::string_view, 6> units{"bytes", "KiB", "MiB",
                                                         "GiB",   "TiB", "PiB"};
  return in_units(size.value, 1024, units);
}

std::string to_string(Flops speed) {
  static constexpr std::array<std::string_view, 7> units{"FLOPS",  "kFLOPS", "MFLOPS", "GFLOPS",
                                                         "TFLOPS", "PFLOPS", "EFLOPS"};
  return in_units(speed.value, 1000, units);
}

std::string to_string(BytesPerSecond rate) {
  static constexpr std::array<std::string_view, 5> units{"B/s", "kB/s", "MB/s", "GB/s", "TB/s"};
  return in_units(rate.value, 1000, units);
}

}  // namespace hostfit
