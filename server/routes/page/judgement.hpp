#pragma once

#include "decide/question.hpp"
#include "support/json.hpp"

namespace hostfit::server::web {

/// The machine, what the project would send it, and how it fares on each condition of each class.
Json judgement_to_json(const Question& question);

}  // namespace hostfit::server::web
