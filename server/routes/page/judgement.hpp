#pragma once

#include <span>

#include "catalog/project.hpp"
#include "records/records.hpp"
#include "support/json.hpp"

namespace hostfit::server::web {

/// The machine, what the project would send it, and how it fares on each condition of each class.
/// `trials` are the host's own, which may demote a version.
Json judgement_to_json(const Project& project, const Host& host,
                       std::span<const TrialRecord> trials = {});

}  // namespace hostfit::server::web
