#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "catalog/rules.hpp"
#include "cli/commands.hpp"
#include "cli/diff_gate.hpp"
#include "cli/fleet_csv.hpp"
#include "cli/fleet_text.hpp"
#include "cli/inputs.hpp"
#include "cli/remarks.hpp"
#include "fleet/json_output.hpp"
#include "fleet/synthetic/populate.hpp"
#include "fleet/wording.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"
#include "terminal/progress_bar.hpp"

namespace hostfit::server {
namespace {

using cli::ExitStatus;

constexpr double most_hosts = 1e9;

Progress shown_on(cli::ProgressBar& bar) {
  return [&bar](std::uint64_t done, std::uint64_t total) {
    const double share = done < total ? static_cast<double>(done) / static_cast<double>(total) : 1;
    bar.show(share, hosts_text(done));
  };
}

/// What `fleet` and `diff` share.
struct SweepOptions {
  StoreOptions store;
  ActivityOption activity;
  bool json = false;
  bool csv = false;
  bool all = false;
  bool boinc_exact = false;
  std::int64_t sample = 0;
  int threads = static_cast<int>(usual_threads());

  void declare(cli::Command command) {
    store.declare(command);
    activity.declare(command);
    command.flag("--json", json, "Print one JSON object");
    command.flag("--csv", csv, "Print one CSV table");
    command.flag("--all", all, "Cut no list short in the text");
    command.flag("--boinc-exact", boinc_exact, "Give BOINC's own answers, defects included");
    command.option("--sample", sample, "Estimate from about this many hosts")
        .placeholder("HOSTS")
        .between(1, most_hosts);
    command.option("--threads", threads, "Threads to use; the answer is the same with any number")
        .placeholder("N")
        .between(1, 64);
  }

  void check() const {
    if (json && csv) throw InputError("give --json or --csv, not both");
  }
  [[nodiscard]] Dialect dialect() const {
    return boinc_exact ? Dialect::boinc_exact : Dialect::corrected;
  }
  [[nodiscard]] Detail detail() const { return all ? Detail::all : Detail::summary; }

  /// The answer of `question`, which takes a `Sweep`.
  auto ask(const auto& question) const {
    cli::ProgressBar bar("Judging");
    return question({.sample = static_cast<std::uint64_t>(sample),
                     .threads = static_cast<unsigned>(threads),
                     .progress = shown_on(bar),
                     .heard_since = activity.heard_since()});
  }
};

void warn_of_skipped_files(const Project& project) {
  for (const Diagnostic& warning : project.warnings) print_warning(to_string(warning));
  if (project.lacks_programs) {
    print_warning(project.folder.string() +
                  " holds no programs, so its versions are judged as if it did");
  }
}

/// The text says these itself, but JSON and CSV may go where nobody reads them.
void warn_of_faults(std::string_view rules, const std::vector<std::string>& faults) {
  for (const std::string& fault : faults)
    print_warning(fmt::format("fault in {}: {}", rules, fault));
}

void warn_of_extent(const Extent& extent, const ActivityOption& activity) {
  if (extent.hosts == 0) {
    print_warning(activity.days ? "no host was heard from in that time"
                                : "the fleet is empty; `import` and `generate` add hosts");
  }
  if (extent.unreadable > 0) {
    print_warning(
        fmt::format("the stored reports of {} are damaged", hosts_text(extent.unreadable)));
  }
}

struct FleetOptions {
  SweepOptions sweep;
  std::string project;
};

void declare_fleet(cli::Command command, FleetOptions& options) {
  options.sweep.declare(command);
  command.option("PROJECT", options.project, "A project folder or a plan class file").required();
}

ExitStatus run_fleet(const FleetOptions& options) {
  const SweepOptions& how = options.sweep;
  how.check();
  const Store store(how.store.location(options.project), Store::Mode::existing);
  const Loading loading = how.store.loading(options.project, store);
  const Project project =
      as_scheduled(load_rules(options.project, how.dialect(), loading), loading);
  warn_of_skipped_files(project);
  const Coverage coverage =
      how.ask([&](const Sweep& sweep) { return measure_coverage(store, project, sweep); });
  warn_of_faults("the rules", coverage.faults);
  warn_of_extent(coverage.extent, how.activity);
  fmt::print("{}", how.json  ? to_json_line(coverage_to_json(coverage)) + '\n'
                   : how.csv ? coverage_to_csv(coverage)
                             : coverage_to_text(coverage, how.detail()));
  return ExitStatus::done;
}

struct DiffOptions {
  SweepOptions sweep;
  std::string before;
  std::string after;
  DiffGate gate;
};

void declare_diff(cli::Command command, DiffOptions& options) {
  options.sweep.declare(command);
  options.gate.declare(command);
  command.option("OLD", options.before, "A project folder or a plan class file").required();
  command.option("NEW", options.after, "The same after the change").required();
}

std::string diff_as_json(const Diff& diff, const std::optional<Losses>& losses) {
  Json object = diff_to_json(diff);
  if (losses) object["losses"] = losses_to_json(*losses);
  return to_json_line(object) + '\n';
}

ExitStatus run_diff(const DiffOptions& options) {
  const SweepOptions& how = options.sweep;
  how.check();
  options.gate.check();
  const std::string& folder =
      std::filesystem::is_directory(options.before) ? options.before : options.after;
  const Store store(how.store.location(folder), Store::Mode::existing);
  const Loading loading = how.store.loading(folder, store);
  auto sides = load_sides(options.before, options.after, how.dialect(), loading);
  sides = {as_scheduled(std::move(sides.first), loading),
           as_scheduled(std::move(sides.second), loading)};
  if (sides.first.folder != sides.second.folder) warn_of_skipped_files(sides.first);
  warn_of_skipped_files(sides.second);
  const Diff diff = how.ask(
      [&](const Sweep& sweep) { return diff_fleet(store, sides.first, sides.second, sweep); });
  std::optional<Losses> losses;
  if (options.gate.needs_losses()) {
    losses = how.ask([&](const Sweep& sweep) {
      return measure_losses(store, sides.first, sides.second, sweep);
    });
  }
  warn_of_faults("the old rules", diff.old_faults);
  warn_of_faults("the new rules", diff.new_faults);
  warn_of_extent(diff.extent, how.activity);
  fmt::print(
      "{}", how.json  ? diff_as_json(diff, losses)
            : how.csv ? diff_to_csv(diff)
                      : diff_to_text(diff, how.detail()) + (losses ? losses_to_text(*losses) : ""));
  return options.gate.judge(diff, losses);
}

struct GenerateOptions {
  std::string database;
  std::int64_t hosts = 0;
  std::int64_t seed = 1;
  std::string project;
  std::optional<std::string> failing;
};

void declare_generate(cli::Command command, GenerateOptions& options) {
  add_database_option(command, options.database);
  command.option("--hosts", options.hosts, "How many hosts to make up")
      .placeholder("N")
      .between(1, most_hosts)
      .required();
  command.option("--seed", options.seed, "The same seed gives the same hosts").placeholder("N");
  command.option("--project", options.project, "Also make up trials of this project's versions")
      .placeholder("PROJECT");
  command
      .option("--failing", options.failing, "Make most trials of this version fail, such as 1.01")
      .placeholder("VERSION");
}

std::uint32_t failing_number(const std::optional<Project>& project, std::string_view text) {
  if (!project) throw InputError("--failing needs --project");
  for (const App& app : project->apps) {
    for (const AppVersion& version : app.versions) {
      if (version_text(version.number) == text) return version.number;
    }
  }
  throw InputError("the project has no version " + in_quotes(text));
}

ExitStatus run_generate(const GenerateOptions& options) {
  std::optional<Project> project;
  if (!options.project.empty())
    project = load_project(options.project, Dialect::corrected, {.content_ids = true});
  SyntheticFleet fleet{static_cast<std::uint64_t>(options.hosts),
                       static_cast<std::uint64_t>(options.seed), project ? &*project : nullptr};
  if (options.failing) fleet.failing_version = failing_number(project, *options.failing);
  Store store(options.database, Store::Mode::create);
  cli::ProgressBar bar("Generating");
  const ImportCount count = populate(store, fleet, shown_on(bar));
  bar.clear();
  const FleetState state = store.state();
  fmt::print("Added {} from seed {}. The fleet has {}, {} of them synthetic.\n",
             hosts_text(count.added), options.seed, hosts_text(state.hosts),
             with_commas(state.synthetic_hosts));
  return ExitStatus::done;
}

}  // namespace

void add_fleet_commands(cli::Program& program) {
  program.add("fleet", "Show which hosts each class and version reaches, and which none does",
              declare_fleet, run_fleet);
  program.add("diff", "Show who gains and loses between two projects or two class files",
              declare_diff, run_diff);
  program.add("generate", "Add made-up hosts to the fleet, labelled as synthetic", declare_generate,
              run_generate);
}

}  // namespace hostfit::server
