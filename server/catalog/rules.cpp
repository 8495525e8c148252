#include "catalog/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "catalog/boinc_listing.hpp"
#include "catalog/class_files.hpp"
#include "catalog/undefined_classes.hpp"
#include "catalog/version_needs.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/files.hpp"

namespace hostfit::server {

namespace fs = std::filesystem;

namespace {

/// BOINC's database as it will be once the versions that only `after` has are added to it.
BoincListing with_new_versions(BoincListing listing, const Project& before, const Project& after) {
  const auto is_old = [&](const AppVersion& version) {
    const auto app = std::ranges::find(before.apps, version.app, &App::name);
    return app != before.apps.end() &&
           std::ranges::any_of(app->versions, [&](const AppVersion& old) {
             return label_of(old) == label_of(version);
           });
  };
  for (const App& app : after.apps) {
    for (const AppVersion& version : app.versions) {
      if (is_old(version) || find_listed(listing, version) != nullptr) continue;
      auto listed = std::ranges::find(listing.apps, app.name, &ListedApp::name);
      if (listed == listing.apps.end()) {
        listed = listing.apps.insert(
            listed, {app.name, app.friendly_name, false, app.beta, app.min_version});
      }
      listed->versions.push_back(
          {version.number, version.platform, version.plan_class, false, version.beta});
    }
  }
  return listing;
}

}  // namespace

Project with_classes(Project project, const ClassSet& classes) {
  std::erase_if(project.faults, [&](const Diagnostic& fault) {
    return std::ranges::count(project.classes.faults(), fault) > 0;
  });
  project.faults.insert(project.faults.begin(), classes.faults().begin(), classes.faults().end());
  project.classes = classes;
  for (App& app : project.apps) {
    for (AppVersion& version : app.versions) {
      if (!version.plan_class.empty()) set_rules(version, classes.find(version.plan_class));
    }
  }
  return project;
}

Project load_rules(const fs::path& path, Dialect dialect, Loading loading) {
  if (fs::is_directory(path)) return load_project(path, dialect, std::move(loading));
  const ClassSet classes = read_classes(read_file(path, max_class_file_bytes), path, dialect);
  return {
      .name = path.filename(), .dialect = dialect, .classes = classes, .faults = classes.faults()};
}

std::pair<Project, Project> load_sides(const fs::path& before, const fs::path& after,
                                       Dialect dialect, Loading loading) {
  Project first = load_rules(before, dialect, loading);
  if (!first.lacks_programs && !offered_platforms(first).empty()) loading.strict = true;
  if (loading.database && !first.folder.empty()) {
    const Loading folders_alone{.sent_by_boinc = true};
    loading.database = std::make_shared<const BoincListing>(
        with_new_versions(*loading.database, load_rules(before, dialect, folders_alone),
                          load_rules(after, dialect, folders_alone)));
  }
  Project second = load_rules(after, dialect, loading);
  if (first.folder.empty() && !second.folder.empty()) first = with_classes(second, first.classes);
  if (second.folder.empty() && !first.folder.empty()) second = with_classes(first, second.classes);
  return {std::move(first), std::move(second)};
}

std::vector<std::string> classes_in_use(const Project& project) {
  // Without a file, `names` lists the stock classes, which a project's versions may never use.
  const std::vector<std::string> listed = project.classes.names();
  const bool has_own = project.apps.empty() || listed != ClassSet::stock(project.dialect).names();
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  if (has_own) std::ranges::for_each(listed, add);
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!version.plan_class.empty()) add(version.plan_class);
    }
  }
  return names;
}

std::vector<std::string> faults_of(const Project& project) {
  std::vector<std::string> faults;
  faults.reserve(project.faults.size());
  for (const Diagnostic& fault : project.faults) faults.push_back(to_string(fault));
  for (const AppVersion* version : versions_without_class(project)) {
    const std::string fault = fmt::format("versions use the class {}: {}", version->plan_class,
                                          class_fault(*version->rules));
    if (std::ranges::count(faults, fault) == 0) faults.push_back(fault);
  }
  return faults;
}

}  // namespace hostfit::server
