#pragma once

#include <optional>

#include "decide/answer.hpp"

// Which other versions deserve a trial, once the chosen one has measured its speed.
namespace hostfit::server {

/// A rival is plausible unless it is expected to be more than this many times slower.
inline constexpr double plausible_slowdown = 10;

/// The version whose trial is due or under way in place of the ruling's choice, if any is.
std::optional<Choice> rival_to_try(const Question& question, const Ruling& ruling);

}  // namespace hostfit::server
