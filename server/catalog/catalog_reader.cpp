#include "catalog/catalog_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "catalog/project_files.hpp"
#include "catalog/signature_check.hpp"
#include "catalog/version_needs.hpp"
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
                                file.executable, opened_name(file)));
  }
  std::ranges::sort(parts);
  constexpr std::size_t digits = 16;
  const std::string arguments = version.trial ? version.trial->command_line : "";
  return sha256_hex(fmt::format("{}\n\n{}", fmt::join(parts, "\n"), arguments)).substr(0, digits);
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
  if (app.friendly_name.empty()) app.friendly_name = app.name;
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
  CatalogReader(Project& project, const Reading& reading) : project_(project), reading_(reading) {}

  void read(Listing listing) {
    project_.apps = std::move(listing.apps);
    find_versions(listing.deprecated_apps);
    std::erase_if(project_.apps, [&](const App& app) {
      return std::ranges::count(listing.deprecated_apps, app.name) > 0;
    });
    std::ranges::sort(project_.apps, {}, &App::name);

    if (reading_.is_served) {
      std::ranges::stable_partition(found_, reading_.is_served, &Found::version);
    }
    const auto has_files = [](const Found& found) { return has_any_file(found.version); };
    project_.lacks_programs =
        !reading_.loading.strict && !found_.empty() && std::ranges::none_of(found_, has_files);
    if (!project_.lacks_programs) check_files();
    if (project_.dialect != Dialect::boinc_exact) add_needs();
    for (Found& found : found_) admit(std::move(found));
    for (App& app : project_.apps) arrange(app);
  }

 private:
  struct Found {
    AppVersion version;
    std::optional<Diagnostic> fault;
  };

  void warn(const fs::path& path, std::string message) {
    project_.warnings.push_back({path.string(), 0, std::move(message)});
  }

  std::vector<fs::path> subfolders(const fs::path& folder) {
    std::vector<fs::path> folders;
    for (const fs::directory_entry& entry : visible_entries(folder)) {
      if (!entry.is_directory()) continue;
      if (is_leftover(entry.path().filename().string())) {
        warn(entry.path(), "skipped: the name is that of a back-up or of an unfinished copy");
      } else {
        folders.push_back(entry.path());
      }
    }
    return folders;
  }

  void find_versions(const std::vector<std::string>& deprecated_apps) {
    const bool listed_only = !project_.apps.empty();
    const fs::path root = project_.folder / "apps";
    if (!is_there(root)) return;
    for (const fs::path& folder : subfolders(root)) {
      const std::string name = folder.filename();
      if (!listed_only) project_.apps.push_back({.name = name});
      if (std::ranges::count(project_.apps, name, &App::name) == 0) {
        warn(folder, "skipped: project.xml lists no such app");
      } else if (std::ranges::count(deprecated_apps, name) == 0) {
        read_app(folder);
      }
    }
  }

  void read_app(const fs::path& app_folder) {
    for (const fs::path& numbered : subfolders(app_folder)) {
      const std::optional<std::uint32_t> number =
          parse_version_number(numbered.filename().string());
      if (!number) {
        warn(numbered, "skipped: the name is not a version such as 1.08");
        continue;
      }
      for (const fs::path& folder : subfolders(numbered)) {
        add_version(app_folder.filename(), *number, folder);
      }
    }
  }

  void add_version(const std::string& app, std::uint32_t number, const fs::path& folder) {
    const std::string name = folder.filename();
    const std::size_t separator = name.find("__");
    AppVersion version{.app = app, .number = number, .platform = name.substr(0, separator)};
    if (separator != std::string::npos) version.plan_class = name.substr(separator + 2);
    version.folder = folder;
    if (!allows(project_.settings.known_platforms, version.platform)) {
      warn(folder, "skipped: project.xml lists no such platform");
      return;
    }
    if (!seen_.insert(app + '/' + label_of(version)).second) {
      warn(folder, fmt::format("skipped: another folder is also {}", label_of(version)));
      return;
    }
    if (!version.plan_class.empty()) version.rules = find_class(version.plan_class);
    Found& found = found_.emplace_back(Found{std::move(version)});
    try {
      read_version_xml(found.version, project_.warnings);
    } catch (const InputError& error) {
      // Hosts are told of a version's fault, and have no business with the text of the file.
      const int line = error.diagnostic().line;
      found.version.fault = line == 0 ? "its version.xml cannot be read"
                                      : fmt::format("line {} of its version.xml is wrong", line);
      found.fault = error.diagnostic();
    }
  }

  std::shared_ptr<const PlanClass> find_class(const std::string& name) {
    std::shared_ptr<const PlanClass>& found = classes_[name];
    if (!found) found = project_.classes.find(name);
    return found;
  }

  /// Takes a step with each version that can still be sent, and withholds those that fail it.
  void for_each_sendable(const std::function<void(AppVersion&)>& step) {
    for (Found& found : found_) {
      try {
        if (!found.version.deprecated && !found.fault) step(found.version);
      } catch (const InputError& error) {
        found.version.fault = error.diagnostic().message;
        found.fault = error.diagnostic();
      }
    }
  }

  void check_files() {
    SignatureCheck signatures(reading_.keys, reading_.files, project_.dialect);
    const fs::path key_folder = fs::absolute(project_.folder / "keys");
    for_each_sendable([&](AppVersion& version) {
      complete_files(version, project_.warnings);
      for (AppFile& file : version.files) {
        require_no_key(file, key_folder);
        if (reading_.loading.content_ids) file.facts = reading_.files.read(file.path);
        claim_name(file, version);
      }
      signatures.collect(version);
    });
    for_each_sendable([&](AppVersion& version) {
      signatures.require(version);
      if (reading_.loading.content_ids) version.content_id = content_id_of(version);
    });
  }

  void add_needs() {
    for_each_sendable([&](AppVersion& version) {
      if (!project_.lacks_programs) read_binaries(version, reading_.files);
      version.needs = needs_of(version);
      set_rules(version, version.rules);
    });
  }

  static void require_no_key(const AppFile& file, const fs::path& key_folder) {
    std::error_code absent;
    if (fs::equivalent(fs::canonical(file.path, absent).parent_path(), key_folder, absent)) {
      throw InputError({file.path.string(), 0, in_quotes(file.name) + " is a link to a key"});
    }
  }

  void claim_name(const AppFile& file, const AppVersion& version) {
    const auto [entry, is_new] = holders_.try_emplace(file.name, &file, &version);
    const auto [other, holder] = entry->second;
    if (is_new || have_same_contents(*other, file)) return;
    throw InputError(
        {file.path.string(), 0,
         fmt::format("{} of {} {} has the same name but other contents; clients keep files by "
                     "name, so give this one a name of its own",
                     in_quotes(file.name), holder->app, label_of(*holder))});
  }

  bool have_same_contents(const AppFile& a, const AppFile& b) {
    if (a.size != b.size) return false;
    return fs::equivalent(a.path, b.path) ||
           reading_.files.read(a.path)->sha256 == reading_.files.read(b.path)->sha256;
  }

  void admit(Found found) {
    AppVersion& version = found.version;
    if (reading_.must_wait && reading_.must_wait(version)) {
      warn(version.folder,
           "is not sent yet, for it may still be arriving; once it is whole, run `hostfit-server "
           "sign` or, if the server's user owns the files, send it SIGHUP" +
               (found.fault ? " (" + found.fault->message + ")" : ""));
      return;
    }
    if (found.fault) project_.faults.push_back(std::move(*found.fault));
    App& app = *std::ranges::lower_bound(project_.apps, version.app, {}, &App::name);
    app.versions.push_back(std::move(version));
  }

  Project& project_;
  const Reading& reading_;
  std::vector<Found> found_;
  std::set<std::string> seen_;
  /// The first file of each name, and its version.
  std::map<std::string, std::pair<const AppFile*, const AppVersion*>> holders_;
  std::map<std::string, std::shared_ptr<const PlanClass>> classes_;
};

ClassSet read_classes(const fs::path& file, Dialect dialect) {
  if (!is_there(file)) return ClassSet::stock(dialect);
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

Project read_project(const fs::path& folder, Dialect dialect, const Reading& reading) {
  require_project(folder);
  Project project{.folder = folder,
                  .name = fs::canonical(folder).filename(),
                  .dialect = dialect,
                  .classes = read_classes(folder / "plan_class_spec.xml", dialect)};
  project.faults = project.classes.faults();
  if (is_there(folder / "config.xml")) read_config(folder / "config.xml", project);
  Listing listing;
  if (is_there(folder / "project.xml"))
    listing = read_listing(folder / "project.xml", project.warnings);
  project.settings.known_platforms = listing.platforms;
  CatalogReader(project, reading).read(std::move(listing));
  return project;
}

}  // namespace hostfit::server
