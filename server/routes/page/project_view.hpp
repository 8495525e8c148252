#pragma once

#include <memory>
#include <vector>

#include "catalog/project.hpp"
#include "decide/experience.hpp"
#include "support/json.hpp"

namespace hostfit::server::web {

/// The classes that the project's versions name, then the others that it defines.
std::vector<std::shared_ptr<const PlanClass>> classes_of(const Project& project);

/// What anyone may know: apps, versions and requirements, but no fault, since those name files.
Json project_to_json(const Project& project, const Experience* experience);

}  // namespace hostfit::server::web
