#include "steering/views.hpp"

#include <functional>
#include <vector>

#include "catalog/boinc_listing.hpp"
#include "steering/class_export.hpp"
#include "steering/loaded_versions.hpp"

namespace hostfit::server {
namespace {

Project view_of(const Project& project, const std::function<void(AppVersion&, bool)>& adapt) {
  Project view = project;
  view.survey.reset();
  view.boinc_classes.reset();
  for (App& app : view.apps) {
    const std::vector<bool> loaded = loaded_by_boinc(project, app);
    for (std::size_t place = 0; place < loaded.size(); ++place) {
      AppVersion& version = app.versions[place];
      // One that is not loaded keeps its successor, which tells why it is not.
      if (loaded[place]) version.successor.reset();
      version.download_bytes = 0;  // BOINC minds the disk, and knows what the host has fetched.
      adapt(version, loaded[place]);
      if (version.rules) version.rules = hostfit_part_of(version.rules);
    }
  }
  return view;
}

}  // namespace

Project steered_view(const Project& project) {
  return view_of(project, [](AppVersion& version, bool is_loaded) {
    if (!is_loaded) version.deprecated = true;
  });
}

std::optional<Project> unsteered_view(const Project& project) {
  if (has_export_in_place(project)) return std::nullopt;
  ClassSet classes = ClassSet::stock(Dialect::boinc_exact);
  try {
    if (project.boinc_classes) {
      classes = ClassSet::read(*project.boinc_classes, boinc_class_file, Dialect::boinc_exact);
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  Project view = view_of(project, [&](AppVersion& version, bool is_loaded) {
    version.rules = version.plan_class.empty() ? nullptr : classes.find(version.plan_class);
    version.fault.clear();
    version.rollout_percent.reset();
    // BOINC takes bounds on the client from its database, and never from version.xml.
    version.min_client.reset();
    version.max_client.reset();
    if (project.database) apply_listing(*project.database, version);
    version.deprecated = !is_loaded;
  });
  view.dialect = Dialect::boinc_exact;
  view.classes = classes;
  return view;
}

}  // namespace hostfit::server
