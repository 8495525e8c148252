#include "cli/inputs.hpp"

#include <fmt/format.h>

#include "catalog/rules.hpp"
#include "decide/terms.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

void tell(std::string_view kind, const Diagnostic& diagnostic) {
  fmt::print(stderr, "{}: {}\n", kind, printable(to_string(diagnostic)));
}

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
    for (const Diagnostic& note : description.notes) tell("note", note);
    return description;
  } catch (const InputError& error) {
    tell("error", error.diagnostic());
    return std::nullopt;
  }
}

}  // namespace

void add_database_option(cli::Command command, std::string& location) {
  command.option("--db", location, "An SQLite file, or mariadb://USER:PASSWORD@HOST:PORT/DATABASE")
      .placeholder("DB")
      .environment("HOSTFIT_DB")
      .required();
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
      tell("note", {config.string(), 0, "is not read; --project judges as the scheduler does"});
    }
  }
  for (const Diagnostic& fault : rules.classes.faults()) tell("warning", fault);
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
