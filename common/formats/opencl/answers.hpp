#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/version.hpp"

// Reading a driver's raw answers. One that is absent or garbled is unknown.
namespace hostfit {

/// Answers by the name of the query, such as "CL_DEVICE_NAME". Numbers are in decimal, with spaces
/// between them. A refused answer is absent.
using Answers = std::map<std::string, std::string, std::less<>>;

std::string text_in(const Answers& answers, std::string_view key);
std::vector<std::uint64_t> numbers_in(const Answers& answers, std::string_view key);
std::optional<std::uint64_t> number_in(const Answers& answers, std::string_view key);
std::optional<std::uint32_t> small_number_in(const Answers& answers, std::string_view key);
/// As 32 hexadecimal digits in five groups; empty for the UUID of all zeros.
std::string uuid_in(const Answers& answers, std::string_view key);
std::optional<Version> version_in(const Answers& answers, std::string_view major_key,
                                  std::string_view minor_key);

template <class Amount>
std::optional<Amount> amount_in(const Answers& answers, std::string_view key) {
  const std::optional<std::uint64_t> number = number_in(answers, key);
  return number ? std::optional(Amount{static_cast<double>(*number)}) : std::nullopt;
}

}  // namespace hostfit
