#include "cli/inputs.hpp"

#include <fmt/format.h>

#include "hostfit/common/host_io.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

void tell(std::string_view kind, const Diagnostic& diagnostic) {
  fmt::print(stderr, "{}: {}\n", kind, printable(to_string(diagnostic)));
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

Context JudgingOptions::context() const {
  Context context{.user_id = user_id, .job_id = job_id, .batch = batch};
  if (!project_prefs.empty()) {
    context.project_preferences =
        read_project_preferences(read_file(project_prefs, max_class_file_bytes), project_prefs);
  }
  return context;
}

ClassSet load_classes(const std::string& file, Dialect dialect) {
  if (file.empty()) return ClassSet::stock(dialect);
  ClassSet classes = ClassSet::read(read_file(file, max_class_file_bytes), file, dialect);
  for (const Diagnostic& fault : classes.faults()) tell("warning", fault);
  return classes;
}

Host load_host(const std::string& path, const JudgingOptions& options) {
  std::vector<Diagnostic> notes;
  Host host = read_host_file(path, &notes);
  for (const Diagnostic& note : notes) tell("note", note);
  if (options.platform.empty()) return host;
  host.platforms.clear();
  for (const std::string_view name : split(options.platform, ',')) {
    if (!trim(name).empty()) host.platforms.emplace_back(trim(name));
  }
  return host;
}

cli::ExitStatus for_each_host(
    const std::vector<std::string>& paths, const JudgingOptions& options,
    const std::function<void(const std::string& path, const Host& host)>& answer) {
  cli::ExitStatus status = cli::ExitStatus::done;
  for (const std::string& path : paths) {
    std::optional<Host> host;
    try {
      host = load_host(path, options);
    } catch (const InputError& error) {
      tell("error", error.diagnostic());
      status = cli::ExitStatus::bad_input;
    }
    if (host) answer(path, *host);
  }
  return status;
}

}  // namespace hostfit::server
