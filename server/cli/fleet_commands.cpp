#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "catalog/rules.hpp"
#include "cli/commands.hpp"
#include "cli/fleet_csv.hpp"
#include "cli/fleet_text.hpp"
#include "cli/inputs.hpp"
#include "fleet/json_output.hpp"
#include "fleet/synthetic/populate.hpp"
#include "fleet/wording.hpp"
#include "support/text.hpp"
#include "terminal/progress_bar.hpp"

namespace hostfit::server {
namespace {

using cli::ExitStatus;

constexpr double most_hosts = 1e9;
/// A host's stored trials count only for the files that it ran.
constexpr Loading with_content_ids{.content_ids = true};

Progress shown_on(cli::ProgressBar& bar) {
  return [&bar](std::uint64_t done, std::uint64_t total) {
    const double share = done < total ? static_cast<double>(done) / static_cast<double>(total) : 1;
    bar.show(share, hosts_text(done));
  };
}

/// What `fleet` and `diff` share.
struct SweepOptions {
  std::string database;
  bool json = false;
  bool csv = false;
  bool all = false;
  bool boinc_exact = false;
  std::int64_t sample = 0;
  int threads = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));

  void declare(cli::Command command) {
    add_database_option(command, database);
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

  /// The answer of `question`, which takes the store and a `Sweep`.
  auto ask(const auto& question) const {
    const Store store(database, Store::Mode::existing);
    cli::ProgressBar bar("Judging");
    return question(store, {.sample = static_cast<std::uint64_t>(sample),
                            .threads = static_cast<unsigned>(threads),
                            .progress = shown_on(bar)});
  }
};

void warn(std::string_view message) { fmt::print(stderr, "warning: {}\n", printable(message)); }

void warn_of_skipped_files(const Project& project) {
  for (const Diagnostic& warning : project.warnings) warn(to_string(warning));
  if (project.lacks_programs) {
    warn(project.folder.string() + " holds no programs, so its versions are judged as if it did");
  }
}

/// The text says these itself, but JSON and CSV may go where nobody reads them.
void warn_of_faults(std::string_view rules, const std::vector<std::string>& faults) {
  for (const std::string& fault : faults) warn(fmt::format("fault in {}: {}", rules, fault));
}

void warn_of_extent(const Extent& extent) {
  if (extent.hosts == 0) warn("the fleet is empty; `import` and `generate` add hosts");
  if (extent.unreadable > 0) {
    warn(fmt::format("the stored reports of {} are damaged", hosts_text(extent.unreadable)));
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
  const Project project = load_rules(options.project, how.dialect(), with_content_ids);
  warn_of_skipped_files(project);
  const Coverage coverage = how.ask([&](const Store& store, const Sweep& sweep) {
    return measure_coverage(store, project, sweep);
  });
  warn_of_faults("the rules", coverage.faults);
  warn_of_extent(coverage.extent);
  fmt::print("{}", how.json  ? to_json_line(coverage_to_json(coverage)) + '\n'
                   : how.csv ? coverage_to_csv(coverage)
                             : coverage_to_text(coverage, how.detail()));
  return ExitStatus::done;
}

struct DiffOptions {
  SweepOptions sweep;
  std::string before;
  std::string after;
  std::optional<double> max_lost_percent;
};

void declare_diff(cli::Command command, DiffOptions& options) {
  options.sweep.declare(command);
  command
      .option("--max-lost-percent", options.max_lost_percent,
              "Exit with status 1 when more than this share of the hosts loses something, or when "
              "the fleet cannot tell")
      .placeholder("PERCENT")
      .between(0, 100);
  command.option("OLD", options.before, "A project folder or a plan class file").required();
  command.option("NEW", options.after, "The same after the change").required();
}

ExitStatus fail_gate(const std::string& message) {
  fmt::print(stderr, "{}\n", message);
  return ExitStatus::findings;
}

ExitStatus judge_loss(const Diff& diff, double max_percent) {
  const std::uint64_t hosts = diff.extent.hosts;
  if (hosts == 0) return fail_gate("the fleet has no host to judge the change on");
  // The margin keeps a loss of exactly 0.7% within a limit of 0.7, which no double holds.
  const double allowed = (max_percent / 100 * static_cast<double>(hosts)) + 1e-6;
  if (static_cast<double>(diff.lost) > allowed) {
    return fail_gate(fmt::format("{} of {} ({}) would lose work, and at most {}% may",
                                 with_commas(diff.lost), hosts_text(hosts),
                                 percent_text(diff.lost, hosts), max_percent));
  }
  const std::uint64_t unknown = diff.unknown + diff.extent.unreadable;
  if (static_cast<double>(diff.lost + unknown) <= allowed) return ExitStatus::done;
  const std::string doubt = fmt::format("the loss may pass {}%, since the effect on {} is unknown",
                                        max_percent, hosts_text(unknown));
  if (unknown > diff.concerned) {
    return fail_gate(
        fmt::format("{}, and only {} could be judged; judge it on hosts that have "
                    "called the server, or compare the class files",
                    doubt, hosts_text(diff.concerned)));
  }
  warn(doubt);
  return ExitStatus::done;
}

ExitStatus run_diff(const DiffOptions& options) {
  const SweepOptions& how = options.sweep;
  how.check();
  const auto sides = load_sides(options.before, options.after, how.dialect(), with_content_ids);
  if (sides.first.folder != sides.second.folder) warn_of_skipped_files(sides.first);
  warn_of_skipped_files(sides.second);
  const Diff diff = how.ask([&](const Store& store, const Sweep& sweep) {
    return diff_fleet(store, sides.first, sides.second, sweep);
  });
  warn_of_faults("the old rules", diff.old_faults);
  warn_of_faults("the new rules", diff.new_faults);
  warn_of_extent(diff.extent);
  fmt::print("{}", how.json  ? to_json_line(diff_to_json(diff)) + '\n'
                   : how.csv ? diff_to_csv(diff)
                             : diff_to_text(diff, how.detail()));
  return options.max_lost_percent ? judge_loss(diff, *options.max_lost_percent) : ExitStatus::done;
}

struct GenerateOptions {
  std::string database;
  std::int64_t hosts = 0;
  std::int64_t seed = 1;
  std::string project;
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
}

ExitStatus run_generate(const GenerateOptions& options) {
  std::optional<Project> project;
  if (!options.project.empty())
    project = load_project(options.project, Dialect::corrected, with_content_ids);
  Store store(options.database, Store::Mode::create);
  const SyntheticFleet fleet{static_cast<std::uint64_t>(options.hosts),
                             static_cast<std::uint64_t>(options.seed),
                             project ? &*project : nullptr};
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
