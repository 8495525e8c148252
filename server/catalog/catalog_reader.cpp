#include "catalog/catalog_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "catalog/boinc_listing.hpp"
#include "catalog/class_files.hpp"
#include "catalog/project_files.hpp"
#include "catalog/rule_files.hpp"
#include "catalog/signature_check.hpp"
#include "catalog/version_needs.hpp"
#include "protocol/crypto.hpp"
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

  void read(ProjectListing listing) {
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
    if (project_.database) follow(*project_.database);
    if (reading_.loading.sent_by_boinc) {
      study_files();
    } else {
      if (!project_.lacks_programs) check_files();
      if (project_.dialect != Dialect::boinc_exact) add_needs();
    }
    for (Found& found : found_) admit(std::move(found));
    for (App& app : project_.apps) arrange(app);
  }

  void read_survey() {
    project_.apps = {{.name = std::string(survey_app_name),
                      .friendly_name = "hostfit survey: a short test of this computer's drivers"}};
    read_app(project_.folder / survey_folder, project_.apps.front().name);
    check_files();
    // Only a server chooses among the builds, and reading the programs would slow other commands.
    if (reading_.loading.strict) add_needs();
    for (Found& found : found_) admit(std::move(found));
    arrange(project_.apps.front());
  }

 private:
  struct Found {
    AppVersion version;
    std::optional<Diagnostic> fault;
    bool is_last_good = false;  ///< Its files have been studied already.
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
        warn(folder, project_.database ? "skipped: BOINC's database has no such app"
                                       : "skipped: project.xml lists no such app");
      } else if (std::ranges::count(deprecated_apps, name) == 0) {
        read_app(folder, name);
      }
    }
  }

  void read_app(const fs::path& app_folder, const std::string& app) {
    for (const fs::path& numbered : subfolders(app_folder)) {
      const std::optional<std::uint32_t> number =
          parse_version_number(numbered.filename().string());
      if (!number) {
        warn(numbered, "skipped: the name is not a version such as 1.08");
        continue;
      }
      for (const fs::path& folder : subfolders(numbered)) {
        add_version(app, *number, folder);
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
      if (take_last_good(found)) return;
      // Hosts are told of a version's fault, and have no business with the text of the file.
      const int line = error.diagnostic().line;
      found.version.fault = line == 0 ? "its version.xml cannot be read"
                                      : fmt::format("line {} of its version.xml is wrong", line);
      found.fault = error.diagnostic();
    }
    if (project_.dialect == Dialect::boinc_exact) found.version.rollout_percent.reset();
  }

  bool take_last_good(Found& found) const {
    if (reading_.last_good == nullptr) return false;
    for (const App& app : reading_.last_good->apps) {
      const auto good = std::ranges::find(app.versions, found.version.folder, &AppVersion::folder);
      if (good == app.versions.end() || !is_live_with_same_files(*good)) continue;
      found = {.version = *good, .is_last_good = true};
      found.version.successor.reset();
      return true;
    }
    return false;
  }

  /// Admins remove the folders of versions that BOINC goes on sending.
  void add_versions_without_folder(const BoincListing& database) {
    for (const ListedApp& app : database.apps) {
      if (app.deprecated) continue;
      for (const ListedVersion& row : app.versions) {
        if (row.deprecated && !app.homogeneous_app_version) continue;
        AppVersion version{app.name, row.number, row.platform, row.plan_class};
        if (!seen_.insert(app.name + '/' + label_of(version)).second) continue;
        if (!version.plan_class.empty()) version.rules = find_class(version.plan_class);
        found_.push_back({std::move(version)});
      }
    }
  }

  void follow(const BoincListing& database) {
    if (reading_.loading.sent_by_boinc) add_versions_without_folder(database);
    for (Found& found : found_) apply_listing(database, found.version);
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

  /// Learns what it can from the files of versions that BOINC sends, and withholds none.
  void study_files() {
    for (auto& [version, fault, is_last_good] : found_) {
      const App& app = *std::ranges::lower_bound(project_.apps, version.app, {}, &App::name);
      if (fault || is_last_good || (version.deprecated && !app.homogeneous_app_version)) continue;
      if (!project_.lacks_programs && !version.folder.empty()) study_files_of(version);
      if (project_.dialect == Dialect::boinc_exact) continue;
      version.needs = needs_of(version);
      set_rules(version, version.rules);
    }
  }

  void study_files_of(AppVersion& version) {
    try {
      complete_files(version, project_.warnings);
      if (project_.dialect != Dialect::boinc_exact) read_binaries(version, reading_.files);
      if (!reading_.loading.content_ids) return;
      for (AppFile& file : version.files) file.facts = reading_.files.read(file.path);
      version.content_id = content_id_of(version);
    } catch (const InputError& error) {
      version.files.clear();
      warn(version.folder, "what its programs need is unknown: " + error.diagnostic().message);
    }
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
    App& app = *std::ranges::lower_bound(project_.apps, version.app, {}, &App::name);
    if (reading_.must_wait && reading_.must_wait(version)) {
      warn(version.folder,
           "is not sent yet, for it may still be arriving; once it is whole, run `hostfit-server "
           "sign` or, if the server's user owns the files, send it SIGHUP" +
               (found.fault ? " (" + found.fault->message + ")" : ""));
      app.waiting.push_back(std::move(version));
      return;
    }
    if (found.fault) project_.faults.push_back(std::move(*found.fault));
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

/// The database's apps take the place of project.xml's.
void overrule(ProjectListing& listing, const BoincListing& database) {
  listing.deprecated_apps.clear();
  for (const ListedApp& row : database.apps) {
    std::erase_if(listing.apps, [&](const App& app) { return app.name == row.name; });
    listing.apps.push_back({.name = row.name,
                            .friendly_name = row.friendly_name,
                            .min_version = row.min_version,
                            .beta = row.beta,
                            .homogeneous_app_version = row.homogeneous_app_version});
    if (row.deprecated) listing.deprecated_apps.push_back(row.name);
    for (const ListedVersion& version : row.versions) {
      if (!allows(listing.platforms, version.platform))
        listing.platforms.push_back(version.platform);
    }
  }
}

/// hostfit sends the survey itself, whatever project.xml and BOINC's database list.
void add_survey_app(Project& project, const Reading& reading) {
  Project own{.folder = project.folder, .classes = project.classes};
  CatalogReader(own, reading).read_survey();
  project.survey = std::move(own.apps.front());
  // A fault stops every reload, and a gateway must keep up with what BOINC publishes.
  std::vector<Diagnostic>& faults =
      reading.loading.sent_by_boinc ? project.warnings : project.faults;
  faults.insert(faults.end(), own.faults.begin(), own.faults.end());
  project.warnings.insert(project.warnings.end(), own.warnings.begin(), own.warnings.end());
}

void require_project(const fs::path& folder) {
  for (const std::string_view sign : std::to_array<std::string_view>(
           {"apps", "project.xml", boinc_class_file, hostfit_class_file})) {
    if (fs::exists(folder / sign)) return;
  }
  throw InputError({folder.string(), 0,
                    fs::is_directory(folder)
                        ? "is not a project: it has no apps folder; `hostfit-server init` makes one"
                        : "is not a folder"});
}

void obey(std::shared_ptr<const RuleFiles> rules, Project& project) {
  project.class_file = project.folder / rules->class_file;
  project.classes = rules->classes
                        ? read_classes(*rules->classes, project.class_file, project.dialect)
                        : ClassSet::stock(project.dialect);
  const ProjectConfig& config = rules->config;
  if (!config.long_name.empty()) project.name = config.long_name;
  project.prefer_primary_platform = config.prefer_primary_platform;
  project.settings.max_ncpus = config.max_ncpus;
  project.rule_files = std::move(rules);
}

}  // namespace

Project read_project(const fs::path& folder, Dialect dialect, const Reading& reading) {
  require_project(folder);
  Project project{.folder = folder,
                  .name = fs::canonical(folder).filename(),
                  .dialect = dialect,
                  .boinc_classes = read_boinc_classes(folder),
                  .database = reading.loading.database};
  obey(reading.rule_files ? reading.rule_files
                          : std::make_shared<RuleFiles>(read_rule_files(folder, project.warnings)),
       project);
  ProjectListing listing = project.rule_files->listing;
  project.faults = project.classes.faults();
  if (project.database) overrule(listing, *project.database);
  project.settings.known_platforms = listing.platforms;
  CatalogReader(project, reading).read(std::move(listing));
  if (reading.last_good != nullptr) {
    project.survey = reading.last_good->survey;
  } else if (fs::is_directory(folder / survey_folder)) {
    add_survey_app(project, reading);
  }
  return project;
}

}  // namespace hostfit::server
