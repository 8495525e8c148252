#include "steering/loaded_versions.hpp"

#include <set>
#include <string_view>
#include <utility>

#include "catalog/boinc_listing.hpp"

namespace hostfit::server {
namespace {

/// BOINC never reads `<deprecated/>`, so that is believed only when its database is unknown.
bool is_live(const Project& project, const AppVersion& version) {
  if (!project.database) return !version.deprecated;
  const ListedVersion* const row = find_listed(*project.database, version);
  return row != nullptr && !row->deprecated;
}

}  // namespace

std::vector<bool> loaded_by_boinc(const Project& project, const App& app) {
  std::set<std::pair<std::string_view, std::string_view>> taken;
  std::vector<bool> loaded;
  loaded.reserve(app.versions.size());
  for (const AppVersion& version : app.versions) {
    loaded.push_back(version.number >= app.min_version && is_live(project, version) &&
                     taken.emplace(version.platform, version.plan_class).second);
  }
  return loaded;
}

std::vector<const AppVersion*> loaded_by_boinc(const Project& project) {
  std::vector<const AppVersion*> versions;
  for (const App& app : project.apps) {
    const std::vector<bool> loaded = loaded_by_boinc(project, app);
    for (std::size_t place = 0; place < loaded.size(); ++place) {
      if (loaded[place]) versions.push_back(&app.versions[place]);
    }
  }
  return versions;
}

Project as_boinc_loads(Project project) {
  for (App& app : project.apps) {
    const std::vector<bool> loaded = loaded_by_boinc(project, app);
    for (std::size_t place = 0; place < loaded.size(); ++place) {
      AppVersion& version = app.versions[place];
      if (loaded[place] || version.number < app.min_version) continue;
      version.is_hidden = !version.deprecated && is_live(project, version);
      version.deprecated = true;
    }
  }
  return project;
}

}  // namespace hostfit::server
