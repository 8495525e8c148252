#include "support/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace hostfit {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replace = diagonal + (to_lower(letter) == to_lower(b[at - 1]) ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replace, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string share_of(double number, std::string_view noun) {
  return fmt::format("{:.3g} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string_view nearest_word(std::string_view word,
                              const std::vector<std::string_view>& candidates) {
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>(word.size() / 3, 4) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= word.size() + least || word.size() >= candidate.size() + least)
      continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace hostfit
