#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/lint_project.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

struct LintOptions {
  std::string path;
  bool json = false;
  bool strict = false;
  bool boinc_exact = false;
  bool steer = false;
  BoincDbOption boinc_db;
};

void declare(cli::Command command, LintOptions& options) {
  command.flag("--json", options.json, "Print one JSON object a line");
  command.flag("--strict", options.strict, "Fail on warnings too");
  command.flag("--boinc-exact", options.boinc_exact,
               "Also report all that BOINC's own scheduler would ignore or misread");
  command.flag("--steer", options.steer,
               "Judge a BOINC project as if the gateway steered it already");
  options.boinc_db.declare(command);
  command.option("FILE|PROJECT", options.path, "A plan_class_spec.xml, or a project's folder")
      .required();
}

void print(const LocatedFinding& each, bool json) {
  const LintFinding& finding = each.finding;
  // Editors want a line, even for what concerns a whole file or folder.
  const int line = std::max(finding.line, 1);
  if (json) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    fmt::print("{}\n", to_json_line({{"file", each.file},
                                     {"line", line},
                                     {"severity", to_string(finding.severity)},
                                     {"code", finding.code},
                                     {"class", or_null(finding.plan_class)},
                                     {"message", finding.message},
                                     {"fix", or_null(finding.fix)}}));
    return;
  }
  std::string text = finding.message;
  if (finding.line != 0 && !finding.plan_class.empty()) {
    text = fmt::format("class {}: {}", in_quotes(finding.plan_class), text);
  }
  if (!finding.fix.empty()) text += "; " + finding.fix;
  fmt::print("{}:{}: {}: {}\n", printable(each.file), line, to_string(finding.severity),
             printable(text));
}

cli::ExitStatus lint(const LintOptions& options) {
  std::error_code unreadable;
  const Dialect dialect = options.boinc_exact ? Dialect::boinc_exact : Dialect::corrected;
  const bool is_project = std::filesystem::is_directory(options.path, unreadable) ||
                          options.steer || options.boinc_db.reads;
  const std::vector<LocatedFinding> all = is_project
                                              ? lint_project(options.path, dialect, options.steer,
                                                             options.boinc_db.loading(options.path))
                                              : lint_class_file(options.path, dialect);
  for (const LocatedFinding& each : all) print(each, options.json);
  std::fflush(stdout);
  const auto count = [&](Severity severity) {
    return static_cast<std::size_t>(std::ranges::count(
        all, severity, [](const LocatedFinding& each) { return each.finding.severity; }));
  };
  const std::size_t errors = count(Severity::error);
  const std::size_t warnings = count(Severity::warning);
  const std::size_t notes = count(Severity::note);
  fmt::print(stderr, "{}{}\n",
             errors + warnings == 0
                 ? "no mistakes found"
                 : counted(errors, "error") + ", " + counted(warnings, "warning"),
             notes == 0 ? "" : ", " + counted(notes, "note"));
  const bool passes = errors == 0 && (!options.strict || warnings == 0);
  return passes ? cli::ExitStatus::done : cli::ExitStatus::findings;
}

}  // namespace

void add_lint_command(cli::Program& program) {
  program.add("lint", "Find mistakes in plan classes, or in a project", declare, lint);
}

}  // namespace hostfit::server
