#include "catalog/undefined_classes.hpp"

#include <algorithm>

#include "hostfit/plan_classes/inspection.hpp"

namespace hostfit::server {

std::vector<const AppVersion*> versions_without_class(const Project& project) {
  const std::vector<std::string> defined = project.classes.names();
  std::vector<const AppVersion*> found;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated || !version.rules || class_fault(*version.rules).empty()) continue;
      if (std::ranges::count(defined, version.plan_class) == 0) found.push_back(&version);
    }
  }
  return found;
}

}  // namespace hostfit::server
