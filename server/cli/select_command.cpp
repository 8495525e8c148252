#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/answer_text.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "decide/answer_json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct SelectOptions {
  std::string project;
  std::vector<std::string> hosts;
  std::string app;
  bool json = false;
  JudgingOptions judging;
};

void declare(cli::Command command, SelectOptions& options) {
  command.option("PROJECT", options.project, "The project's folder").required();
  command.option("HOST", options.hosts, "Host descriptions; - is standard input").required();
  command.option("--app", options.app, "Only this app").placeholder("NAME");
  command.flag("--json", options.json, "Print one JSON object a line");
  command
      .option("--job-memory-mb", options.judging.job_memory_mb,
              "What a job needs; a 32-bit version may lack the room")
      .placeholder("MB")
      .between(0, 1e9);
  options.judging.declare(command);
}

void print_problems(const Project& project) {
  for (const auto* list : {&project.faults, &project.warnings}) {
    for (const Diagnostic& problem : *list)
      fmt::print(stderr, "{}\n", printable(to_string(problem)));
  }
  if (project.apps.empty())
    fmt::print(stderr, "{}: the project has no apps\n", project.folder.string());
}

void print_lines(const std::string& path, const Json& selections) {
  for (const Json& selection : selections) {
    Json line = Json::object();
    line["host"] = path;
    line.update(selection);
    fmt::print("{}\n", to_json_line(line));
  }
}

cli::ExitStatus select_versions(const SelectOptions& options) {
  const Project project = load_project(options.project, options.judging.dialect());
  const std::span<const App> apps = apps_named(project, options.app);
  print_problems(project);
  std::set<std::string> assumed;
  const auto print = [&](const std::string& path, const Question& question) {
    if (options.json) return print_lines(path, selections_to_json(question, apps));
    if (options.hosts.size() > 1) fmt::print("== {}\n", printable(path));
    for (const Ruling& ruling : decide(question, apps).rulings) {
      fmt::print("{}", ruling_to_text(ruling, grounds_of(question, ruling)));
    }
    for (Reason& each : assumptions_of(question)) assumed.insert(std::move(each.message));
  };
  const cli::ExitStatus status = for_each_host(project, options.hosts, options.judging, print);
  for (const std::string& message : assumed) fmt::print("Note: {}.\n", message);
  return status;
}

}  // namespace

void add_select_command(cli::Program& program) {
  program.add("select",
              "Choose the best version of each app for a host, and say why the others lost",
              declare, select_versions);
}

}  // namespace hostfit::server
