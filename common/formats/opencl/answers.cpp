#include "formats/opencl/answers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace hostfit {

std::string text_in(const Answers& answers, std::string_view key) {
  const auto found = answers.find(key);
  return found != answers.end() ? found->second : "";
}

std::vector<std::uint64_t> numbers_in(const Answers& answers, std::string_view key) {
  const std::string text = text_in(answers, key);
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : split_words(text)) {
    const std::optional<std::uint64_t> number = parse_unsigned(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<std::uint64_t> number_in(const Answers& answers, std::string_view key) {
  const std::vector<std::uint64_t> numbers = numbers_in(answers, key);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

std::optional<std::uint32_t> small_number_in(const Answers& answers, std::string_view key) {
  const std::optional<std::uint64_t> number = number_in(answers, key);
  if (!number || *number > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(*number);
}

std::string uuid_in(const Answers& answers, std::string_view key) {
  const std::vector<std::uint64_t> bytes = numbers_in(answers, key);
  if (bytes.size() != 16 || std::ranges::count(bytes, 0U) == 16) return {};
  const std::string hex = fmt::format("{:02x}", fmt::join(bytes, ""));
  return fmt::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                     hex.substr(16, 4), hex.substr(20));
}

std::optional<Version> version_in(const Answers& answers, std::string_view major_key,
                                  std::string_view minor_key) {
  const std::optional<std::uint32_t> first = small_number_in(answers, major_key);
  const std::optional<std::uint32_t> second = small_number_in(answers, minor_key);
  if (first.value_or(0) == 0 || !second) return std::nullopt;
  return Version::of(*first, *second);
}

}  // namespace hostfit
