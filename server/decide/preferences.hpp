#pragma once

#include <optional>
#include <string_view>

#include "decide/question.hpp"

// What the volunteer has asked for, or ruled out.
namespace hostfit::server {

bool takes_beta(const Question& question);

/// The account's preference that turns the resource off, if one does.
std::optional<std::string_view> preference_against(const Question& question,
                                                   std::string_view resource);

}  // namespace hostfit::server
