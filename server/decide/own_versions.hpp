#pragma once

#include "decide/selection.hpp"

// Selection for a host of the anonymous platform, which brings its own app versions.
namespace hostfit::server {

std::optional<Choice> choose_own(const Query& query, const App& app, std::string_view resource);

/// Fills in the losers and reasons of a selection whose choice is made.
void explain_own(const Query& query, Selection& selection);

}  // namespace hostfit::server
