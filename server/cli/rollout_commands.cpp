#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "decide/answer_json.hpp"
#include "decide/rollout.hpp"
#include "decide/setbacks.hpp"
#include "hostfit/common/errors.hpp"
#include "releases/experience.hpp"
#include "releases/rollout_review.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

// `rollouts`, which shows how each rollout stands, and `resume`, which ends a halt.
namespace hostfit::server {
namespace {

struct RolloutsOptions {
  StoreOptions store;
  std::string project;
  bool json = false;
};

struct ResumeOptions : RolloutsOptions {
  std::string app;
  std::string version;
  std::optional<std::string> platform;
  std::optional<std::string> plan_class;
};

void declare_rollouts(cli::Command command, RolloutsOptions& options) {
  options.store.declare(command);
  command.option("PROJECT", options.project, "The project's folder").required();
  command.flag("--json", options.json, "Print JSON");
}

void declare_resume(cli::Command command, ResumeOptions& options) {
  declare_rollouts(command, options);
  command.option("APP", options.app, "The app's name").required();
  command.option("VERSION", options.version, "The version's number, such as 1.01").required();
  command.option("--platform", options.platform, "Only the build for this platform")
      .placeholder("NAME");
  command.option("--class", options.plan_class, "Only the build of this class").placeholder("NAME");
}

std::string release_title(const AppVersion& version) {
  return printable(version.app + ' ' + label_of(version));
}

Json release_to_json(const AppVersion& version) {
  Json object = Json::object();
  add_version_keys(object, key_of(build_of(version)));
  return object;
}

Json polls_to_json(const Polls& polls) {
  return {{"accounts", std::llround(polls.accounts.votes)},
          {"failing_accounts", polls.accounts.failing},
          {"networks", std::llround(polls.networks.votes)},
          {"failing_networks", polls.networks.failing}};
}

/// A version that is in rollout, or was halted in one.
struct RolloutState {
  const AppVersion* version = nullptr;
  const HaltRecord* halt = nullptr;  ///< Null unless it is halted now.
  std::vector<RolloutEvidence> evidence;
};

std::vector<RolloutState> rollout_states(const Store& store, const Project& project,
                                         const Experience& experience) {
  const std::vector<RolloutEvidence> evidence = review_rollouts(store, project, experience);
  std::vector<RolloutState> states;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      const bool is_halted = experience.is_halted(version);
      if (is_withdrawn(app, version) || (!version.rollout_percent && !is_halted)) continue;
      states.push_back({&version, is_halted ? experience.last_halt_of(version) : nullptr});
      std::ranges::copy_if(evidence, std::back_inserter(states.back().evidence),
                           [&](const RolloutEvidence& one) { return one.version == &version; });
    }
  }
  return states;
}

std::string rollout_to_text(const RolloutState& state) {
  const std::string title = release_title(*state.version);
  if (state.halt != nullptr) {
    return fmt::format("{} was halted at {}\n  {}\n", title, minute_text(state.halt->since),
                       printable(state.halt->reason));
  }
  std::string text =
      fmt::format("{} goes to {}% of hosts\n", title, *state.version->rollout_percent);
  for (const RolloutEvidence& one : state.evidence) text += "  " + evidence_text(one) + '\n';
  return state.evidence.empty() ? text + "  no host has reported an outcome yet\n" : text;
}

Json rollout_to_json(const RolloutState& state) {
  Json object = release_to_json(*state.version);
  object["rollout_percent"] = state.version->rollout_percent.value_or(100);
  object["halted"] = state.halt != nullptr;
  if (state.halt != nullptr) {
    object["halted_since"] = state.halt->since.time_since_epoch().count();
    object["reason"] = state.halt->reason;
  }
  for (const RolloutEvidence& one : state.evidence) {
    object[one.of_real_jobs ? "real_jobs" : "trials"] = {{"version", polls_to_json(one.polls)},
                                                         {"before", polls_to_json(one.before)}};
  }
  return object;
}

cli::ExitStatus run_rollouts(const RolloutsOptions& options) {
  const Store store(options.store.location(options.project), Store::Mode::existing);
  const Project project = options.store.load(options.project, store);
  const Experience experience = load_experience(store);
  const std::vector<RolloutState> states = rollout_states(store, project, experience);
  if (options.json) {
    Json list = Json::array();
    for (const RolloutState& state : states) list.push_back(rollout_to_json(state));
    fmt::print("{}\n", to_json_line({{"rollouts", list}}));
  } else {
    for (const RolloutState& state : states) fmt::print("{}", rollout_to_text(state));
    if (states.empty()) fmt::print("No version is in rollout.\n");
  }
  const bool any_halted = std::ranges::any_of(states, &RolloutState::halt);
  return any_halted ? cli::ExitStatus::findings : cli::ExitStatus::done;
}

bool is_named_by(const ResumeOptions& options, const AppVersion& version) {
  const std::string_view number = trim(options.version);
  return (number == version_text(version.number) || number == std::to_string(version.number)) &&
         options.platform.value_or(version.platform) == version.platform &&
         options.plan_class.value_or(version.plan_class) == version.plan_class;
}

std::string nothing_to_resume(const Store& store, const Project& project, const App& app) {
  std::vector<std::string> labels;
  for (const AppVersion* version : halted_versions(project, load_experience(store))) {
    if (version->app == app.name) labels.push_back(label_of(*version));
  }
  if (labels.empty()) return fmt::format("no version of {} is halted", app.name);
  return fmt::format("that version of {} is not halted; the halted ones are {}", app.name,
                     fmt::join(labels, ", "));
}

cli::ExitStatus run_resume(const ResumeOptions& options) {
  Store store(options.store.location(options.project), Store::Mode::existing);
  const Project project = options.store.load(options.project, store);
  const App& app = find_app(project, options.app);
  const std::vector<const AppVersion*> resumed =
      resume_versions(store, project, [&](const AppVersion& version) {
        return version.app == app.name && is_named_by(options, version);
      });
  if (resumed.empty()) throw InputError(nothing_to_resume(store, project, app));
  if (options.json) {
    Json list = Json::array();
    for (const AppVersion* version : resumed) list.push_back(release_to_json(*version));
    fmt::print("{}\n", to_json_line({{"resumed", list}}));
  } else {
    for (const AppVersion* version : resumed) fmt::print("Resumed {}.\n", release_title(*version));
  }
  return cli::ExitStatus::done;
}

}  // namespace

void add_rollout_commands(cli::Program& program) {
  program.add("rollouts", "Show how each version in rollout fares, and which have halted",
              declare_rollouts, run_rollouts);
  program.add("resume", "Let a halted rollout go on", declare_resume, run_resume);
}

}  // namespace hostfit::server
