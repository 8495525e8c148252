#include "catalog/project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "catalog/file_cache.hpp"
#include "catalog/project_files.hpp"
#include "protocol/crypto.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// "1.08" and "1.8" are both 108, and "7" is 7.
std::optional<std::uint32_t> parse_version_number(std::string_view name) {
  const std::optional<Version> version = Version::parse(name);
  constexpr std::uint32_t largest_part = 1'000'000;
  if (!version || version->length > 2 || std::ranges::max(version->parts) > largest_part) {
    return std::nullopt;
  }
  return version->length == 1 ? version->parts[0] : (100 * version->parts[0]) + version->parts[1];
}

bool allows(const std::vector<std::string>& list, const std::string& name) {
  return list.empty() || std::ranges::find(list, name) != list.end();
}

std::string content_id_of(const AppVersion& version) {
  std::vector<std::string> parts;
  parts.reserve(version.files.size());
  for (const AppFile& file : version.files) {
    parts.push_back(fmt::format("{} {:d}{:d} {}", file.facts->sha256, file.main_program,
                                file.executable,
                                file.open_name.empty() ? file.name : file.open_name));
  }
  std::ranges::sort(parts);
  constexpr std::size_t digits = 16;
  const std::string arguments = version.trial ? version.trial->command_line : "";
  return sha256_hex(fmt::format("{}\n\n{}", fmt::join(parts, "\n"), arguments)).substr(0, digits);
}

std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : visible_entries(folder)) {
    if (entry.is_directory()) found.push_back(entry.path());
  }
  return found;
}

void link_successors(App& app) {
  std::map<std::pair<std::string, std::string>, std::size_t> lowest_so_far;
  for (std::size_t place = 0; place < app.versions.size(); ++place) {
    AppVersion& version = app.versions[place];
    if (version.deprecated || !version.fault.empty()) continue;
    const auto [entry, first] =
        lowest_so_far.try_emplace({version.platform, version.plan_class}, place);
    if (!first) version.successor = std::exchange(entry->second, place);
  }
}

void index_by_platform(App& app) {
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < app.versions.size(); ++place) {
    places[app.versions[place].platform].push_back(place);
  }
  for (auto& [platform, list] : places) app.by_platform.push_back({platform, std::move(list)});
}

void arrange(App& app) {
  std::ranges::stable_sort(app.versions, [](const AppVersion& a, const AppVersion& b) {
    if (a.number != b.number) return a.number > b.number;
    return a.folder.filename() < b.folder.filename();
  });
  link_successors(app);
  index_by_platform(app);
}

/// Reads the `apps` tree into a project whose other files are already read.
class CatalogReader {
 public:
  CatalogReader(Project& project, Loading loading) : project_(project), loading_(loading) {}

  void read(Listing listing) {
    project_.apps = std::move(listing.apps);
    const bool listed_only = !project_.apps.empty();
    const fs::path root = project_.folder / "apps";
    for (const fs::path& folder : fs::exists(root) ? subfolders(root) : std::vector<fs::path>{}) {
      const auto listed = std::ranges::find(project_.apps, folder.filename().string(), &App::name);
      if (listed != project_.apps.end()) {
        read_app(folder, *listed);
      } else if (listed_only) {
        warn(folder, "skipped: project.xml lists no such app");
      } else {
        read_app(folder, project_.apps.emplace_back(App{.name = folder.filename()}));
      }
    }
    for (const std::string& name : listing.deprecated_apps) {
      std::erase_if(project_.apps, [&](const App& app) { return app.name == name; });
    }
    for (App& app : project_.apps) {
      if (app.friendly_name.empty()) app.friendly_name = app.name;
    }
    std::ranges::sort(project_.apps, {}, &App::name);
    check_all_files();
    for (App& app : project_.apps) arrange(app);
  }

 private:
  void warn(const fs::path& path, std::string message) {
    project_.warnings.push_back({path.string(), 0, std::move(message)});
  }

  void withhold(AppVersion& version, const InputError& error) {
    // Hosts are told of the fault, and have no business with the server's paths.
    version.fault = error.diagnostic().message;
    project_.faults.push_back(error.diagnostic());
  }

  void read_app(const fs::path& app_folder, App& app) {
    for (const fs::path& numbered : subfolders(app_folder)) {
      const std::optional<std::uint32_t> number =
          parse_version_number(numbered.filename().string());
      if (!number) {
        warn(numbered, "skipped: the name is not a version such as 1.08");
        continue;
      }
      for (const fs::path& folder : subfolders(numbered)) add_version(app, *number, folder);
    }
  }

  void add_version(App& app, std::uint32_t number, const fs::path& folder) {
    const std::string name = folder.filename();
    const std::size_t separator = name.find("__");
    AppVersion version{.app = app.name, .number = number, .platform = name.substr(0, separator)};
    if (separator != std::string::npos) version.plan_class = name.substr(separator + 2);
    version.folder = folder;
    if (!allows(project_.settings.known_platforms, version.platform)) {
      warn(folder, "skipped: project.xml lists no such platform");
      return;
    }
    if (!seen_.insert(app.name + '/' + label_of(version)).second) {
      warn(folder, fmt::format("skipped: another folder is also {}", label_of(version)));
      return;
    }
    if (!version.plan_class.empty()) version.rules = find_class(version.plan_class);
    try {
      read_version_xml(version, project_.warnings);
    } catch (const InputError& error) {
      withhold(version, error);
    }
    app.versions.push_back(std::move(version));
  }

  std::shared_ptr<const PlanClass> find_class(const std::string& name) {
    std::shared_ptr<const PlanClass>& found = classes_[name];
    if (!found) found = project_.classes.find(name);
    return found;
  }

  void check_all_files() {
    std::vector<AppVersion*> versions;
    for (App& app : project_.apps) {
      for (AppVersion& version : app.versions) versions.push_back(&version);
    }
    const auto has_files = [](const AppVersion* version) { return has_any_file(*version); };
    project_.lacks_programs =
        !loading_.strict && !versions.empty() && std::ranges::none_of(versions, has_files);
    if (project_.lacks_programs) return;
    for (AppVersion* version : versions) {
      try {
        if (!version->deprecated && version->fault.empty()) check_files(*version);
      } catch (const InputError& error) {
        withhold(*version, error);
      }
    }
  }

  void check_files(AppVersion& version) {
    complete_files(version);
    for (const AppFile& file : version.files) claim_name(file);
    if (!loading_.content_ids) return;
    for (AppFile& file : version.files) file.facts = cache_.read(file.path);
    version.content_id = content_id_of(version);
  }

  bool same_contents(const AppFile& a, const AppFile& b) {
    if (a.size != b.size) return false;
    return fs::equivalent(a.path, b.path) ||
           cache_.read(a.path)->sha256 == cache_.read(b.path)->sha256;
  }

  void claim_name(const AppFile& file) {
    const auto [holder, is_new] = files_.try_emplace(file.name, file);
    if (is_new || same_contents(holder->second, file)) return;
    throw InputError(
        {file.path.string(), 0,
         fmt::format("{} has the same name but other contents; clients keep files by name, so "
                     "give this one a name of its own",
                     holder->second.path.lexically_relative(project_.folder).string())});
  }

  Project& project_;
  Loading loading_;
  FileCache cache_;
  std::set<std::string> seen_;
  std::map<std::string, AppFile> files_;
  std::map<std::string, std::shared_ptr<const PlanClass>> classes_;
};

ClassSet read_classes(const fs::path& file, Dialect dialect) {
  if (!fs::exists(file)) return ClassSet::stock(dialect);
  return ClassSet::read(read_file(file, max_class_file_bytes), file.string(), dialect);
}

void require_project(const fs::path& folder) {
  for (const char* sign : {"apps", "project.xml", "plan_class_spec.xml"}) {
    if (fs::exists(folder / sign)) return;
  }
  throw InputError({folder.string(), 0,
                    fs::is_directory(folder)
                        ? "is not a project: it has no apps folder; `hostfit-server init` makes one"
                        : "is not a folder"});
}

}  // namespace

Project load_project(const fs::path& folder, Dialect dialect, Loading loading) {
  require_project(folder);
  Project project{.folder = folder,
                  .name = fs::canonical(folder).filename(),
                  .dialect = dialect,
                  .classes = read_classes(folder / "plan_class_spec.xml", dialect)};
  project.faults = project.classes.faults();
  if (fs::exists(folder / "config.xml")) read_config(folder / "config.xml", project);
  Listing listing;
  if (fs::exists(folder / "project.xml")) listing = read_listing(folder / "project.xml");
  project.settings.known_platforms = listing.platforms;
  CatalogReader(project, loading).read(std::move(listing));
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
