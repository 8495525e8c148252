#pragma once

#include <string>

#include "decide/selection.hpp"
#include "support/json.hpp"

namespace hostfit::server {

/// One line of `select --json`, without its `host` key.
Json selection_to_json(const Selection& selection);

std::string selection_to_text(const Selection& selection);

}  // namespace hostfit::server
