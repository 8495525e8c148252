#pragma once

#include "decide/grounds.hpp"

// Selection for a host of the anonymous platform, which brings its own app versions.
namespace hostfit::server {

std::optional<Choice> choose_own(const Question& question, const App& app,
                                 std::string_view resource);

Grounds grounds_of_own(const Question& question, const Ruling& ruling);

}  // namespace hostfit::server
