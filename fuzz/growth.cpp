#include "growth.hpp"

#include <algorithm>
#include <ctime>
#include <functional>
#include <random>
#include <vector>

#include "support/text.hpp"

namespace hostfit::fuzz {
namespace {

/// The places at which a tag, a value, a word or a line starts or ends.
std::vector<std::size_t> joints_of(std::string_view input) {
  const auto is_mark = [](char c) { return contains("<>{}[],|&; \n", {&c, 1}); };
  std::vector<std::size_t> joints{0};
  for (std::size_t at = 1; at < input.size(); ++at) {
    if (is_mark(input[at - 1]) || is_mark(input[at])) joints.push_back(at);
  }
  joints.push_back(input.size());
  return joints;
}

/// Readers stop at a second key, attribute or class of one name, so the copies can be numbered.
void append_copies(std::string& text, std::string_view piece, std::size_t bytes, bool numbered) {
  const std::size_t word_end = std::min(piece.find_first_of("=\"<", 2), piece.size());
  const std::size_t end = text.size() + bytes;
  for (std::size_t copy = 0; text.size() < end; ++copy) {
    text += piece.substr(0, word_end);
    if (numbered) text += std::to_string(copy);
    text += piece.substr(word_end);
  }
}

/// CPU time, since other targets run beside this one.
double seconds_for(const Target& target, std::string_view input) {
  const std::clock_t start = std::clock();
  accepts(target, input);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

std::string grown(std::string_view input, std::size_t bytes) {
  if (input.empty()) return {};
  const std::vector<std::size_t> joints = joints_of(input);
  std::mt19937_64 random(std::hash<std::string_view>{}(input));
  std::string text;
  std::size_t done = 0;
  for (int pieces = 0; pieces < 2 && done + 1 < joints.size(); ++pieces) {
    const std::size_t first = done + (random() % (joints.size() - 1 - done));
    // Most pieces are short.
    const std::size_t longest = std::size_t{1} << (random() % 7);
    const std::size_t last = std::min(first + 1 + (random() % longest), joints.size() - 1);
    text += input.substr(joints[done], joints[first] - joints[done]);
    append_copies(text, input.substr(joints[first], joints[last] - joints[first]), bytes / 2,
                  random() % 3 == 0);
    done = last;
  }
  return text += input.substr(joints[done]);
}

void check_growth(const Target& target, std::string_view input) {
  constexpr std::size_t first_size = std::size_t{200} << 10U;
  constexpr double too_quick_to_matter = 0.1;
  const double seconds = seconds_for(target, grown(input, first_size));
  if (seconds < too_quick_to_matter) return;
  require(seconds_for(target, grown(input, 4 * first_size)) <= 8 * seconds,
          "time grows no faster than the input");
}

}  // namespace hostfit::fuzz
