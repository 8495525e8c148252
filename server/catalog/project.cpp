#include "catalog/project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "catalog/catalog_reader.hpp"
#include "support/text.hpp"

namespace hostfit::server {

Project load_project(const std::filesystem::path& folder, Dialect dialect, Loading loading) {
  // Rules can be studied by somebody who may not read the keys.
  std::vector<Diagnostic> warnings;
  const ProjectKeys keys = usable_keys(folder / "keys", loading.sent_by_boinc, warnings);
  FileCache files;
  Project project = read_project(folder, dialect, {std::move(loading), keys, files});
  std::ranges::move(warnings, std::back_inserter(project.warnings));
  return project;
}

const App& find_app(const Project& project, std::string_view name) {
  std::vector<std::string_view> names;
  for (const App& app : project.apps) {
    if (app.name == name) return app;
    names.push_back(app.name);
  }
  throw InputError(fmt::format("the project has no app {}; its apps are: {}", in_quotes(name),
                               fmt::join(names, ", ")));
}

std::vector<std::string> offered_platforms(const Project& project) {
  std::set<std::string> platforms;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!version.deprecated && version.fault.empty()) platforms.insert(version.platform);
    }
  }
  return {platforms.begin(), platforms.end()};
}

std::string version_text(std::uint32_t number) {
  return fmt::format("{}.{:02}", number / 100, number % 100);
}

std::string label_of(std::uint32_t number, std::string_view platform, std::string_view plan_class) {
  if (plan_class.empty()) return fmt::format("{} {}", version_text(number), platform);
  return fmt::format("{} {} ({})", version_text(number), platform, plan_class);
}

std::string label_of(const AppVersion& version) {
  return label_of(version.number, version.platform, version.plan_class);
}

}  // namespace hostfit::server
