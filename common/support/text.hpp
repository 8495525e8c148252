#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/units.hpp"

// Small text helpers. Case is ASCII case, whatever the locale.
namespace hostfit {

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string to_lower(std::string_view text);
bool equals_any_case(std::string_view a, std::string_view b);
bool contains_any_case(std::string_view text, std::string_view part);
/// Whether `word` stands in a list that white space separates.
bool contains_word(std::string_view list, std::string_view word);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces that white space separates.
std::vector<std::string_view> split_words(std::string_view text);
std::string_view without_bom(std::string_view text);

/// The number that is all of `text`, white space aside.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);
std::optional<double> parse_real(std::string_view text);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);
/// Text made fit for one segment of a URL's path, or for a value in its query.
std::string percent_encode(std::string_view text);

/// Somebody else's text, made safe for one line of a terminal or log.
std::string printable(std::string_view text);
/// The same in quotes, shortened to fit in a message.
std::string in_quotes(std::string_view text);

/// "7.8 GiB", "65.8 TFLOPS", "3.02 TB/s".
std::string to_string(Bytes size);
std::string to_string(Flops speed);
std::string to_string(BytesPerSecond rate);

}  // namespace hostfit
