#pragma once

#include <vector>

#include "catalog/project.hpp"
#include "cli/lint_project.hpp"

namespace hostfit::server {

/// What the gateway cannot steer as the rules mean it, and where the exported file has drifted.
std::vector<LocatedFinding> lint_steering(const Project& project);

/// Rollouts that would not work behind the gateway.
std::vector<LocatedFinding> lint_steered_rollouts(const Project& project);

}  // namespace hostfit::server
