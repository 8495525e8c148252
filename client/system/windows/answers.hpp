#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "system/system.hpp"

// Reading the answers that machine.cpp describes.
namespace hostfit::client::windows {

/// An answer's lines, in their order.
inline std::vector<std::string> lines_of(const System& system, std::string_view verb) {
  const std::string answer = system.ask(verb).value_or("");
  std::vector<std::string> lines;
  for (const std::string_view line : split(answer, '\n')) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

/// Exactly `Count` numbers. Zero stands for one that is missing.
template <std::size_t Count>
std::array<std::uint64_t, Count> numbers_in(std::string_view text, int base = 10) {
  const std::vector<std::string_view> words = split_words(text);
  std::array<std::uint64_t, Count> numbers{};
  for (std::size_t at = 0; at < std::min(Count, words.size()); ++at) {
    numbers[at] = parse_unsigned(words[at], base).value_or(0);
  }
  return numbers;
}

}  // namespace hostfit::client::windows
