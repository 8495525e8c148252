#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "catalog/project_files.hpp"
#include "cli/commands.hpp"
#include "cli/fleet_text.hpp"
#include "cli/inputs.hpp"
#include "cli/remarks.hpp"
#include "fleet/json_output.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "steering/class_export.hpp"
#include "steering/installation.hpp"
#include "steering/loaded_versions.hpp"
#include "steering/views.hpp"
#include "store/store.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

Project load_boinc_project(const std::string& folder, Loading loading) {
  loading.sent_by_boinc = true;
  return load_project(folder, Dialect::corrected, loading);
}

struct ExportOptions {
  std::string project;
  BoincDbOption boinc_db;
  bool install = false;
  bool uninstall = false;
  bool json = false;
};

void declare_export(cli::Command command, ExportOptions& options) {
  command.flag("--install", options.install,
               "Put the file in place of BOINC's plan_class_spec.xml, which is kept");
  command.flag("--uninstall", options.uninstall, "Give BOINC its own plan_class_spec.xml back");
  options.boinc_db.declare(command);
  command.flag("--json", options.json, "Print one JSON object");
  command.option("PROJECT", options.project, "The BOINC project's folder").required();
}

Json export_to_json(const ClassExport& exported, bool is_refused) {
  Json object = Json::object();
  object["text"] = is_refused ? Json() : Json(exported.text);
  Json classes = Json::array();
  for (const std::string& name : exported.names) {
    classes.push_back({{"name", name}, {"mark", mark_of(name)}});
  }
  Json problems = Json::array();
  for (const ExportProblem& problem : exported.problems) {
    problems.push_back({{"class", problem.plan_class},
                        {"message", problem.message()},
                        {"fix", problem.limit.remedy},
                        {"forbids_export", problem.forbids_export()}});
  }
  object["classes"] = std::move(classes);
  object["problems"] = std::move(problems);
  return object;
}

/// Nothing tells us whether a project has changed BOINC's built-in classes in its scheduler's code.
void remark_on_stock_classes(const Project& project, const ClassExport& exported) {
  std::vector<std::string> stock = exported.names;
  if (is_there(project.class_file)) {
    const std::vector<std::string> defined = project.classes.names();
    std::erase_if(stock,
                  [&](const std::string& name) { return std::ranges::count(defined, name); });
  }
  if (stock.empty()) return;
  print_note(
      fmt::format("these are exported as hostfit's stock classes: {}; if you have changed "
                  "any of them in sched_customize.cpp, define it in {} first",
                  fmt::join(stock, ", "), hostfit_class_file));
}

void install_and_tell(const Project& project, const ClassExport& exported) {
  const bool was_steered = has_export_in_place(project);
  install_export(project, exported.text);
  fmt::print(
      stderr, "{} now holds the export, with {}. The rules are in {}.\n", boinc_class_file,
      exported.names.size() == 1 ? "1 class" : with_commas(exported.names.size()) + " classes",
      hostfit_class_file);
  if (!was_steered) {
    fmt::print(stderr,
               "From now on a host gets a version with a class only through a gateway that runs "
               "with --steer. To go back, run this command with --uninstall.\n");
  }
}

/// BOINC's own file may have fallen behind while the project was steered.
void remark_on_lost_classes(const Project& project) {
  const std::optional<Project> own = unsteered_view(project);
  if (!own) return print_warning("BOINC cannot read that file; `lint` shows why");
  for (const AppVersion* version : loaded_by_boinc(*own)) {
    if (!version->rules || class_fault(*version->rules).empty()) continue;
    print_warning(
        fmt::format("BOINC will not send {} {}, unless its class is C++ code in the "
                    "scheduler; define it in {}, with BOINC's tags",
                    version->app, label_of(*version), boinc_class_file));
  }
}

cli::ExitStatus uninstall_and_tell(const ExportOptions& options) {
  if (options.install) throw InputError("give --install or --uninstall, not both");
  if (!std::filesystem::is_directory(options.project)) {
    throw InputError({options.project, 0, "is not a project's folder"});
  }
  const bool was_there = uninstall_export(options.project);
  if (options.json) fmt::print("{}\n", to_json_line({{"uninstalled", was_there}}));
  fmt::print(stderr, "{}\n",
             was_there ? "BOINC goes by its own classes again."
                       : "No export is in place, so nothing was changed.");
  try {
    if (was_there) {
      remark_on_lost_classes(
          load_boinc_project(options.project, options.boinc_db.loading(options.project)));
    }
  } catch (const std::runtime_error& error) {
    print_warning(fmt::format("the project could not be checked: {}", error.what()));
  }
  return cli::ExitStatus::done;
}

cli::ExitStatus run_export(const ExportOptions& options) {
  if (options.uninstall) return uninstall_and_tell(options);
  const Project project =
      load_boinc_project(options.project, options.boinc_db.loading(options.project));
  const ClassExport exported = export_classes(project);
  for (const ExportProblem& problem : exported.problems) {
    const auto print = problem.forbids_export() ? print_error : print_warning;
    print(fmt::format("{}; {}", problem.message(), problem.limit.remedy));
  }
  const bool is_refused = !exported.objections().empty();
  if (options.json) fmt::print("{}\n", to_json_line(export_to_json(exported, is_refused)));
  if (is_refused) {
    fmt::print(stderr, "Nothing was exported, since no host could then get those versions.\n");
    if (!project.database) {
      fmt::print(stderr, "If they are deprecated in BOINC's database, add --boinc-db.\n");
    }
    return cli::ExitStatus::findings;
  }
  remark_on_stock_classes(project, exported);
  if (options.install) {
    install_and_tell(project, exported);
  } else if (!options.json) {
    fmt::print("{}", exported.text);
  }
  return cli::ExitStatus::done;
}

struct CompareOptions {
  StoreOptions store;
  std::string project;
  bool json = false;
  bool all = false;
};

void declare_compare(cli::Command command, CompareOptions& options) {
  options.store.declare(command);
  command.flag("--json", options.json, "Print one JSON object");
  command.flag("--all", options.all, "Cut no list short in the text");
  command.option("PROJECT", options.project, "The BOINC project's folder").required();
}

cli::ExitStatus run_compare(const CompareOptions& options) {
  const Store store(options.store.location(options.project), Store::Mode::existing);
  const Project project = with_own_class_file(
      load_boinc_project(options.project, options.store.loading(options.project, store)));
  for (const Diagnostic& warning : project.warnings) print_warning(to_string(warning));
  const Sweep sweep{.threads = usual_threads()};
  const Forecast forecast = forecast_steering(store, project, sweep);
  if (forecast.extent.hosts == forecast.not_judged) {
    print_warning(
        "the store holds no host of a scheduler request; let the gateway watch for a while, or "
        "import saved requests");
  }
  fmt::print("{}", options.json
                       ? to_json_line(forecast_to_json(forecast)) + '\n'
                       : forecast_to_text(forecast, options.all ? Detail::all : Detail::summary));
  return cli::ExitStatus::done;
}

}  // namespace

void add_steering_commands(cli::Program& program) {
  program.add("compare", "Show what steering would change for the hosts that the gateway has seen",
              declare_compare, run_compare);
  program.add("export-classes",
              "Print the plan_class_spec.xml that a steered BOINC scheduler needs", declare_export,
              run_export);
}

}  // namespace hostfit::server
