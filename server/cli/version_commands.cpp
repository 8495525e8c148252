#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/fleet_text.hpp"
#include "cli/inputs.hpp"
#include "decide/builds.hpp"
#include "engine/exporting.hpp"
#include "fleet/json_output.hpp"
#include "fleet/track_records.hpp"
#include "fleet/wording.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

// `versions`, which shows how each version fares, and `exclusions`, which says why some fail.
namespace hostfit::server {
namespace {

struct OutcomeOptions {
  StoreOptions store;
  ActivityOption activity;
  std::string project;
  CauseThresholds least;
  bool json = false;

  [[nodiscard]] Sweep sweep() const {
    return {.threads = usual_threads(), .heard_since = activity.heard_since()};
  }
  [[nodiscard]] Project load(const Store& fleet) const {
    return project.empty() ? project_of_history(fleet, sweep()) : store.load(project, fleet);
  }
};

void declare_outcomes(cli::Command command, OutcomeOptions& options) {
  options.store.declare(command);
  options.activity.declare(command);
  command.flag("--json", options.json, "Print one JSON object");
  command.option("--min-hosts", options.least.hosts, "Failing hosts that a cause needs")
      .placeholder("N")
      .between(1, 1e9);
  command.option("--min-accounts", options.least.accounts, "Accounts that a cause needs")
      .placeholder("N")
      .between(1, 1e9);
  command.option("PROJECT", options.project,
                 "The project's folder, which tells what is retired or refused already");
}

std::string indented_line(std::string_view text) {
  return text.empty() ? "" : fmt::format("  {}\n", printable(text));
}

std::string cause_to_text(const FailureCause& cause) {
  std::string text = printable(cause.summary) + '\n';
  text += fmt::format("  {} on {}, from {} and {}\n", counted(cause.failures, "failure"),
                      hosts_text(cause.hosts.size()), counted(cause.accounts, "account"),
                      counted(cause.addresses, "address range"));
  if (!cause.example.empty()) text += indented_line("One of them printed: " + cause.example);
  text += indented_line(cause.advice) + indented_line(cause.refusal_text);
  const Proposal& proposal = cause.proposal;
  if (proposal.paste.empty()) return text;
  text += printable(proposal.instruction) + '\n';
  for (const std::string_view line : split(proposal.paste, '\n')) {
    if (!line.empty()) text += printable(line) + '\n';
  }
  return proposal.then.empty() ? text : text + printable(proposal.then) + '\n';
}

void note_missing_project(const Project& project) {
  if (!is_from_history(project) || project.apps.empty()) return;
  fmt::print("Name the PROJECT to leave out what it has retired or refuses already.\n");
}

/// Failures on hosts that the rules refuse have no proposal, but they go on until BOINC obeys.
void note_unsteered(const OutcomeOptions& options, const Project& project, const Store& store) {
  if (is_from_history(project) || is_exported(project.boinc_classes.value_or(""))) return;
  if (!options.store.loading(options.project, store).sent_by_boinc) return;
  fmt::print(
      "BOINC is not steered, so it may send versions to hosts that hostfit refuses. "
      "`versions` counts their failures.\n");
}

cli::ExitStatus run_exclusions(const OutcomeOptions& options) {
  const Store store(options.store.location(options.project), Store::Mode::existing);
  const Project project = options.load(store);
  const std::vector<FailureCause> causes =
      find_causes(store, project, options.least, options.sweep());
  if (options.json) {
    fmt::print("{}\n", to_json_line(causes_to_json(causes)));
    return cli::ExitStatus::done;
  }
  if (causes.empty()) {
    fmt::print("There is no exclusion to propose.\n");
    note_unsteered(options, project, store);
    return cli::ExitStatus::done;
  }
  for (const FailureCause& cause : causes) fmt::print("{}\n", cause_to_text(cause));
  if (const std::int64_t synthetic = store.state().synthetic_hosts; synthetic > 0) {
    fmt::print("The fleet has {}, whose failures are made up.\n",
               counted(synthetic, "synthetic host"));
  }
  note_missing_project(project);
  note_unsteered(options, project, store);
  fmt::print("Nothing was changed. Hosts can lie, so weigh the number of address ranges.\n");
  if (std::ranges::count(causes, Blame::hosts, &FailureCause::blame) > 1) {
    fmt::print("Paste one proposal at a time, and run this command again after each.\n");
  }
  return cli::ExitStatus::done;
}

std::string state_to_text(const VersionFigures& figures) {
  if (figures.state == ReleaseState::unknown) return "";
  const std::string chosen = fmt::format("chosen for {}", hosts_text(figures.chosen));
  if (figures.state == ReleaseState::live) return ": " + chosen;
  if (figures.state == ReleaseState::retired) return ": retired";
  if (figures.state == ReleaseState::halted) return ": halted, and still " + chosen;
  return fmt::format(": in rollout to {}% of hosts, {}", *figures.rollout_percent, chosen);
}

std::string runs_to_text(const RunFigures& runs, std::string_view noun) {
  const std::uint64_t ended = runs.succeeded + runs.failed;
  if (ended + runs.inconclusive == 0) return {};
  std::string text =
      fmt::format("  {} of {} succeeded", with_commas(runs.succeeded), counted(ended, noun));
  if (ended > 0) text += fmt::format(" ({})", percent_text(runs.succeeded, ended));
  if (runs.speed) text += ", at a median of " + to_string(*runs.speed);
  if (runs.inconclusive > 0)
    text += fmt::format("; {} more proved nothing", with_commas(runs.inconclusive));
  return text + '\n';
}

std::string figures_to_text(const VersionFigures& figures) {
  std::string text = printable(figures.version.app + ' ' + label_of(figures.version)) +
                     state_to_text(figures) + '\n' + indented_line(figures.halt_reason);
  if (figures.hosts > 0) {
    text += fmt::format("  it has run on {}, and fails on {}\n", hosts_text(figures.hosts),
                        with_commas(figures.failing_hosts));
  }
  text += runs_to_text(figures.trials, "trial") + runs_to_text(figures.jobs, "real job");
  for (const FailureGroup& group : figures.failures) {
    std::string line = fmt::format("{} on {}: {}", counted(group.runs, "failure"),
                                   hosts_text(group.hosts), text_of(group.symptom));
    if (group.refused_now > 0)
      line += fmt::format("; the rules now refuse {} of them", with_commas(group.refused_now));
    text += indented_line(line);
  }
  for (const Rivalry& rivalry : figures.rivals) {
    text += indented_line(fmt::format(
        "its {} run at {:.3g} times the speed of {}, and are faster on {} of {} that ran both",
        rivalry.of_real_jobs ? "jobs" : "trials", rivalry.speed_ratio, label_of(rivalry.rival),
        with_commas(rivalry.faster_on), hosts_text(rivalry.hosts)));
  }
  return text;
}

cli::ExitStatus run_versions(const OutcomeOptions& options) {
  const Store store(options.store.location(options.project), Store::Mode::existing);
  const Project project = options.load(store);
  const VersionsReport report = report_versions(store, project, options.sweep());
  const std::vector<FailureCause> causes =
      find_causes(store, project, options.least, options.sweep());
  if (options.json) {
    Json object = versions_to_json(report);
    object["causes"] = causes_to_json(causes).at("causes");
    fmt::print("{}\n", to_json_line(object));
    return cli::ExitStatus::done;
  }
  fmt::print("{}", heading_of(report.extent));
  for (const VersionFigures& figures : report.versions)
    fmt::print("\n{}", figures_to_text(figures));
  if (report.versions.empty()) fmt::print("There is no version to show.\n");
  if (!causes.empty()) fmt::print("\nCauses, for which `exclusions` says what to do\n");
  for (const FailureCause& cause : causes) fmt::print("{}", indented_line(cause.summary));
  note_missing_project(project);
  return cli::ExitStatus::done;
}

}  // namespace

void add_version_commands(cli::Program& program) {
  program.add("versions", "Show each version's hosts, success rate, failures and speed",
              declare_outcomes, run_versions);
  program.add("exclusions", "Say why versions fail, and propose the conditions that would end it",
              declare_outcomes, run_exclusions);
}

}  // namespace hostfit::server
