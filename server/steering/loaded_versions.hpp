#pragma once

#include <vector>

#include "catalog/project.hpp"

namespace hostfit::server {

/// For each of the app's versions, whether BOINC's scheduler chooses it for new jobs: it is the
/// highest live one of its platform and class.
std::vector<bool> loaded_by_boinc(const Project& project, const App& app);

/// Those versions, of all apps.
std::vector<const AppVersion*> loaded_by_boinc(const Project& project);

/// The project without the versions that a higher one of their class hides. A host that is refused
/// the higher one gets neither, which every count of a gateway's fleet must take in.
Project as_boinc_loads(Project project);

}  // namespace hostfit::server
