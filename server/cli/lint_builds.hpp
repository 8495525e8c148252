#pragma once

#include <vector>

#include "catalog/project.hpp"
#include "cli/lint_project.hpp"

namespace hostfit::server {

/// Compares the folder, the class and the files of each version that can be sent.
/// `Dialect::boinc_exact` says that BOINC's own scheduler sends them, which enforces no need.
std::vector<LocatedFinding> lint_builds(const Project& project, Dialect dialect);

}  // namespace hostfit::server
