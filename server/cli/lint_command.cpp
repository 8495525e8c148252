#include "cli/commands.hpp"
#include "hostfit/plan_classes/lint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "catalog/project.hpp"
#include "catalog/undefined_classes.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

struct LintOptions {
  std::string path;
  bool json = false;
};

struct Located {
  std::string file;
  LintFinding finding;
};

void declare(cli::Command command, LintOptions& options) {
  command.flag("--json", options.json, "Print one JSON object a line");
  command.option("FILE|PROJECT", options.path, "A plan_class_spec.xml, or a project's folder")
      .required();
}

std::vector<Located> lint_file(const std::string& file) {
  std::vector<Located> all;
  for (LintFinding& finding : lint_classes(read_file(file, max_class_file_bytes))) {
    all.push_back({file, std::move(finding)});
  }
  return all;
}

Located located(const Diagnostic& diagnostic, Severity severity, std::string code) {
  return {diagnostic.file, {diagnostic.line, severity, std::move(code), {}, diagnostic.message}};
}

void add_unknown_classes(const Project& project, std::vector<Located>& all) {
  for (const AppVersion* version : versions_without_class(project)) {
    all.push_back(
        {version->folder.string(),
         {0, Severity::error, "unknown-class", version->plan_class, class_fault(*version->rules),
          "no host gets this version until the class exists"}});
  }
}

std::vector<Located> lint_project(const fs::path& folder) {
  const fs::path spec = folder / "plan_class_spec.xml";
  std::vector<Located> all;
  if (fs::exists(spec)) all = lint_file(spec.string());
  // The project cannot be loaded without its classes.
  if (!all.empty() && all.front().finding.code == "bad-file") return all;

  const Project project = load_project(folder, Dialect::corrected);
  add_unknown_classes(project, all);
  const auto add = [&](const std::vector<Diagnostic>& diagnostics, Severity severity) {
    for (const Diagnostic& each : diagnostics) {
      const bool said = fs::path(each.file) == spec;
      if (!said) all.push_back(located(each, severity, "project"));
    }
  };
  add(project.faults, Severity::error);
  add(project.warnings, Severity::warning);
  return all;
}

void print(const Located& each, bool json) {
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
  const std::vector<Located> all = fs::is_directory(options.path, unreadable)
                                       ? lint_project(options.path)
                                       : lint_file(options.path);
  std::size_t errors = 0;
  for (const Located& each : all) {
    print(each, options.json);
    if (each.finding.severity == Severity::error) ++errors;
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}\n",
             all.empty()
                 ? "no mistakes found"
                 : counted(errors, "error") + ", " + counted(all.size() - errors, "warning"));
  return errors == 0 ? cli::ExitStatus::done : cli::ExitStatus::findings;
}

}  // namespace

void add_lint_command(cli::Program& program) {
  program.add("lint", "Find mistakes in plan classes, or in a project", declare, lint);
}

}  // namespace hostfit::server
