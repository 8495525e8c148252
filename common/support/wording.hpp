#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Pieces of messages.
namespace hostfit {

/// "1,204".
std::string with_commas(std::uint64_t number);
/// "1 host", "1,204 hosts".
std::string counted(std::uint64_t number, std::string_view noun);
/// "1 GPU", "0.931 CPUs".
std::string share_of(double number, std::string_view noun);

/// The candidate that `word` is probably a slip for, or empty.
std::string_view nearest_word(std::string_view word,
                              const std::vector<std::string_view>& candidates);

}  // namespace hostfit
