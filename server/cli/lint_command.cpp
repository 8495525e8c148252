#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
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
};

void declare(cli::Command command, LintOptions& options) {
  command.flag("--json", options.json, "Print one JSON object a line");
  command.flag("--strict", options.strict, "Fail on warnings too");
  command.flag("--boinc-exact", options.boinc_exact,
               "Also report all that BOINC's own scheduler would ignore or misread");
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
  const std::vector<LocatedFinding> all = std::filesystem::is_directory(options.path, unreadable)
                                              ? lint_project(options.path, dialect)
                                              : lint_class_file(options.path, dialect);
  std::size_t errors = 0;
  for (const LocatedFinding& each : all) {
    print(each, options.json);
    if (each.finding.severity == Severity::error) ++errors;
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}\n",
             all.empty()
                 ? "no mistakes found"
                 : counted(errors, "error") + ", " + counted(all.size() - errors, "warning"));
  const bool passes = options.strict ? all.empty() : errors == 0;
  return passes ? cli::ExitStatus::done : cli::ExitStatus::findings;
}

}  // namespace

void add_lint_command(cli::Program& program) {
  program.add("lint", "Find mistakes in plan classes, or in a project", declare, lint);
}

}  // namespace hostfit::server
