#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "boinc_db/location.hpp"
#include "boinc_db/served_loading.hpp"
#include "catalog/rules.hpp"
#include "cli/remarks.hpp"
#include "decide/terms.hpp"
#include "hostfit/common/host_io.hpp"
#include "steering/loaded_versions.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

Circumstances circumstances_of(const JudgingOptions& options) {
  Circumstances circumstances{
      .account = {.user_id = options.user_id, .job_id = options.job_id, .batch = options.batch}};
  if (const std::string& file = options.project_prefs; !file.empty()) {
    circumstances.account.project_preferences =
        read_project_preferences(read_file(file, max_class_file_bytes), file);
  }
  if (options.job_memory_mb) circumstances.job_memory = *options.job_memory_mb * mebibyte;
  return circumstances;
}

std::optional<Description> describe(const std::string& path, std::string_view platforms) {
  try {
    Description description = read_description(read_file(path, max_host_bytes),
                                               path == "-" ? "standard input" : path, platforms);
    for (const Diagnostic& note : description.notes) print_note(to_string(note));
    return description;
  } catch (const InputError& error) {
    print_error(to_string(error.diagnostic()));
    return std::nullopt;
  }
}

cli::Argument declare_database(cli::Command command, std::string& location) {
  return command
      .option("--db", location, "An SQLite file, or mariadb://USER:PASSWORD@HOST:PORT/DATABASE")
      .placeholder("DB")
      .environment("HOSTFIT_DB");
}

}  // namespace

void add_database_option(cli::Command command, std::string& location) {
  declare_database(command, location).required();
}

void BoincDbOption::declare(cli::Command command) {
  command.flag("--boinc-db", reads,
               "Also read the BOINC database that the project's config.xml names");
}

Loading BoincDbOption::loading(const std::filesystem::path& project, const Store* store) const {
  if (reads) return {.sent_by_boinc = true, .database = read_boinc_listing(project)};
  return store != nullptr ? served_loading(*store) : Loading{};
}

void StoreOptions::declare(cli::Command command) {
  declare_database(command, database);
  boinc_db.declare(command);
}

std::string StoreOptions::location(const std::filesystem::path& project) const {
  if (!database.empty()) return database;
  const std::filesystem::path usual = project / usual_store_file;
  std::error_code ignored;
  if (!project.empty() && std::filesystem::exists(usual, ignored)) return usual.string();
  throw InputError(fmt::format("--db is required, unless PROJECT holds a {}", usual_store_file));
}

Loading StoreOptions::loading(const std::filesystem::path& project, const Store& store) const {
  Loading loading = boinc_db.loading(project, &store);
  loading.content_ids = true;
  return loading;
}

Project as_scheduled(Project project, const Loading& loading) {
  if (loading.sent_by_boinc) return as_boinc_loads(std::move(project));
  return project;
}

Project StoreOptions::load(const std::filesystem::path& project, const Store& store) const {
  const Loading how = loading(project, store);
  Project loaded = as_scheduled(load_project(project, Dialect::corrected, how), how);
  // A faulty version would else be missing without a word.
  for (const Diagnostic& fault : loaded.faults) print_warning(to_string(fault));
  return loaded;
}

unsigned usual_threads() { return std::clamp(std::thread::hardware_concurrency(), 1U, 8U); }

void ActivityOption::declare(cli::Command command) {
  command.option("--active-days", days, "Leave out hosts that have been silent for this many days")
      .placeholder("DAYS")
      .between(1, 36500);
}

std::optional<UnixTime> ActivityOption::heard_since() const {
  if (!days) return std::nullopt;
  return current_time() - std::chrono::days(*days);
}

void JudgingOptions::declare(cli::Command command) {
  command.flag("--boinc-exact", boinc_exact, "Give BOINC's own answers, defects included");
  command.option("--platform", platform, "The host's platforms, with commas, instead of its own")
      .placeholder("NAME");
  command.option("--project-prefs", project_prefs, "The account's <project_preferences>")
      .placeholder("FILE");
  command.option("--user-id", user_id, "The account's id").placeholder("N");
  command.option("--job-id", job_id, "The job's id").placeholder("N");
  command.option("--batch", batch, "The job's batch").placeholder("N");
}

Dialect JudgingOptions::dialect() const {
  return boinc_exact ? Dialect::boinc_exact : Dialect::corrected;
}

void RuleOptions::declare(cli::Command command) {
  command.option("--classes", classes, "A plan_class_spec.xml; else the stock classes")
      .placeholder("FILE");
  command.option("--project", project, "Use this project's classes and settings")
      .placeholder("PROJECT");
}

Project RuleOptions::load(Dialect dialect) const {
  Project rules{.dialect = dialect, .classes = ClassSet::stock(dialect)};
  if (!project.empty()) rules = load_project(project, dialect);
  if (!classes.empty()) {
    if (std::filesystem::is_directory(classes)) {
      throw InputError({classes, 0, "is a folder; give a project with --project"});
    }
    rules = with_classes(std::move(rules), load_rules(classes, dialect).classes);
    const std::filesystem::path config =
        std::filesystem::path(classes).replace_filename("config.xml");
    if (project.empty() && std::filesystem::exists(config)) {
      print_note(config.string() + ": is not read; --project judges as the scheduler does");
    }
  }
  for (const Diagnostic& fault : rules.classes.faults()) print_warning(to_string(fault));
  return rules;
}

cli::ExitStatus for_each_host(
    const Project& project, const std::vector<std::string>& paths, const JudgingOptions& options,
    const std::function<void(const std::string& path, const Question& question)>& answer) {
  Circumstances circumstances = circumstances_of(options);
  cli::ExitStatus status = cli::ExitStatus::done;
  for (const std::string& path : paths) {
    const std::optional<Description> description = describe(path, options.platform);
    if (!description) {
      status = cli::ExitStatus::bad_input;
      continue;
    }
    circumstances.terms = description->terms;
    answer(path, Question(project, description->host, circumstances));
  }
  return status;
}

}  // namespace hostfit::server
