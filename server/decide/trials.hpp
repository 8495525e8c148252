#pragma once

#include <span>

#include "decide/answer.hpp"

namespace hostfit::server {

/// Settles which of the chosen versions a calling client is to try now, and which of its pending
/// trials are lost. `apps` are those that it asked about.
void plan_trials(const Question& question, std::span<const App> apps, Answer& answer);

}  // namespace hostfit::server
