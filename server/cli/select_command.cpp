#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "decide/selection_output.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

struct SelectOptions {
  std::string project;
  std::vector<std::string> hosts;
  std::string app;
  bool json = false;
  std::optional<double> job_memory_mb;
  JudgingOptions judging;
};

void declare(cli::Command command, SelectOptions& options) {
  command.option("PROJECT", options.project, "The project's folder").required();
  command.option("HOST", options.hosts, "Host descriptions; - is standard input").required();
  command.option("--app", options.app, "Only this app").placeholder("NAME");
  command.flag("--json", options.json, "Print one JSON object a line");
  command
      .option("--job-memory-mb", options.job_memory_mb,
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

std::string json_line_of(const std::string& path, const Selection& selection) {
  Json line = Json::object();
  line["host"] = path;
  line.update(selection_to_json(selection));
  return to_json_line(line) + '\n';
}

cli::ExitStatus run(const SelectOptions& options) {
  const Project project = load_project(options.project, options.judging.dialect());
  const Context context = options.judging.context();
  if (!options.app.empty()) find_app(project, options.app);
  print_problems(project);
  const auto answer = [&](const std::string& path, const Host& host) {
    const HostFacts facts(host, project.dialect, project.settings);
    Query query{.project = project, .facts = facts, .context = context};
    if (options.job_memory_mb) query.job_memory = *options.job_memory_mb * mebibyte;
    if (!options.json && options.hosts.size() > 1) fmt::print("== {}\n", printable(path));
    for (const Selection& selection : select_all(query, options.app)) {
      fmt::print("{}", options.json ? json_line_of(path, selection) : selection_to_text(selection));
    }
  };
  return for_each_host(options.hosts, options.judging, answer);
}

}  // namespace

void add_select_command(cli::Program& program) {
  program.add("select",
              "Choose the best version of each app for a host, and say why the others lost",
              declare, run);
}

}  // namespace hostfit::server
