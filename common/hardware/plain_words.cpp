#include "hardware/plain_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "hardware/feature_names.hpp"
#include "hardware/nvidia.hpp"
#include "hardware/program_targets.hpp"
#include "support/text.hpp"

namespace hostfit::plain_words {
namespace {

struct CardRange {
  Version capability;
  std::string_view from;    ///< The cards from this capability on.
  std::string_view newest;  ///< The newest well-known cards below the next row.
};

// A series is named only if all its desktop cards belong, and some low-end ones are a generation
// behind their numbers. Hence "GTX".
constexpr auto card_ranges = std::to_array<CardRange>({
    {Version::of(1, 0), "the GeForce 8 series and later", "the GeForce 8800 GTX"},
    {Version::of(1, 1), "the GeForce 9 series and later", "the GeForce 9 series"},
    {Version::of(1, 3), "a GeForce GTX 260 and later GTX cards", "the GeForce 200 series"},
    {Version::of(2, 0), "the GeForce GTX 400 series and later", "the GeForce GTX 480 and 580"},
    {Version::of(2, 1), "a GeForce GTX 460 or 560, or the GTX 600 series and later",
     "the GeForce 500 series"},
    {Version::of(3, 0), "the GeForce GTX 600 series and later", "the GeForce GTX 600 series"},
    {Version::of(3, 5), "a GeForce GTX 750 or 780, or the 900 series and later",
     "the GeForce GTX 760 to 780"},
    {Version::of(5, 0), "a GeForce GTX 750, or the 900 series and later", "the GeForce 700 series"},
    {Version::of(5, 2), "the GeForce GTX 900 series and later", "the GeForce 900 series"},
    {Version::of(6, 1), "the GeForce 10 series and later", "the GeForce 10 series"},
    {Version::of(7, 0), "a Titan V, or the GeForce 16 and 20 series and later", "the Titan V"},
    {Version::of(7, 5), "the GeForce 16 and 20 series and later", "the GeForce 16 and 20 series"},
    {Version::of(8, 0), "an A100, or the GeForce 30 series and later",
     "the A100, the GeForce 20 series"},
    {Version::of(8, 6), "the GeForce 30 series and later", "the GeForce 30 series"},
    {Version::of(8, 9), "the GeForce 40 series and later", "the GeForce 40 series"},
    {Version::of(9, 0), "an H100, or the GeForce 50 series and later",
     "the H100, the GeForce 40 series"},
    {Version::of(12, 0), "the GeForce 50 series and later", ""},
});

struct FeatureTitle {
  std::string_view name;  ///< Linux's spelling.
  std::string_view title;
};

/// Other well-known features are their names in capitals.
constexpr auto feature_titles = std::to_array<FeatureTitle>({
    {"pni", "SSE3"},
    {"sse4_1", "SSE4.1"},
    {"sse4_2", "SSE4.2"},
    {"sse4a", "SSE4a"},
    {"fma", "FMA"},
    {"abm", "LZCNT"},
    {"cx16", "CMPXCHG16B"},
    {"lm", "64-bit mode"},
    {"sha_ni", "SHA-NI"},
    {"3dnow", "3DNow!"},
    {"vmx", "Intel VT-x"},
    {"svm", "AMD-V"},
    {"asimd", "64-bit NEON"},
    {"asimddp", "NEON dot products"},
    {"asimdhp", "NEON half precision"},
    {"atomics", "LSE atomics"},
});

std::string letters_and_digits(std::string_view text) {
  std::string kept = to_lower(text);
  std::erase_if(kept, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return kept;
}

std::string in_capitals(std::string_view name) {
  std::string title(name);
  for (char& c : title) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    if (c == '_') c = '-';
  }
  if (title.starts_with("AVX512")) title.insert(3, "-");
  return title;
}

}  // namespace

std::string_view cards_from(const Version& capability) {
  const auto* const first =
      std::ranges::lower_bound(card_ranges, capability, {}, &CardRange::capability);
  return first == card_ranges.end() ? "" : first->from;
}

std::string cards_up_to(const Version& capability) {
  const auto* const next =
      std::ranges::upper_bound(card_ranges, capability, {}, &CardRange::capability);
  if (next == card_ranges.begin() || next == card_ranges.end()) return {};
  return fmt::format("{} and earlier", (next - 1)->newest);
}

std::string drivers_for_cuda(const Version& cuda) {
  const std::optional<std::uint32_t> line = nvidia::least_line_for_cuda(cuda);
  return line ? fmt::format("NVIDIA driver {} or later", *line) : "";
}

std::string windows(const Version& kernel) {
  const std::uint32_t build = kernel.parts[2];
  constexpr std::uint32_t first_of_10 = 10240;
  constexpr std::uint32_t first_of_11 = 22000;
  const bool is_first =
      build == 0 || (kernel.parts[0] >= 10 && build <= first_of_10) || build == first_of_11;
  return is_first ? windows_title(kernel)
                  : fmt::format("{} (build {})", windows_title(kernel), build);
}

std::string system_with_kernel(const Version& kernel) {
  const std::uint32_t major = kernel.parts[0];
  // Darwin 8 and 9 are long gone, and Linux will get there.
  if (major < 10) return fmt::format("{}kernel {}", major < 8 ? "Linux " : "", to_string(kernel));
  if (kernel == Version::of(major)) return macos_with_kernel(major);
  return fmt::format("{} (Darwin {})", macos_with_kernel(major), to_string(kernel));
}

std::string feature(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const std::string_view spellings : feature_spellings()) {
    if (!contains_word(spellings, lower)) continue;
    const std::string_view standard = spellings.substr(0, spellings.find(' '));
    const auto* const row = std::ranges::find(feature_titles, standard, &FeatureTitle::name);
    return row != feature_titles.end() ? std::string(row->title) : in_capitals(standard);
  }
  return std::string(name);
}

std::string feature_as_written(std::string_view name) {
  const std::string title = feature(name);
  if (letters_and_digits(title) == letters_and_digits(name)) return std::string(name);
  return fmt::format("{} ({})", title, name);
}

std::string_view feature_of_level(std::uint32_t level) {
  constexpr auto features =
      std::to_array<std::string_view>({"", "SSE2", "SSE4.2", "AVX2", "AVX-512"});
  return level < features.size() ? features[level] : "";
}

}  // namespace hostfit::plain_words
