#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "cli/answer_text.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/remarks.hpp"
#include "decide/answer_json.hpp"
#include "decide/builds.hpp"
#include "decide/setbacks.hpp"
#include "fleet/hardware.hpp"
#include "releases/experience.hpp"
#include "steering/prospects.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t most_failures_shown = 5;

struct WhyOptions {
  StoreOptions store;
  std::string project;
  std::optional<std::int64_t> host;
  std::optional<std::int64_t> boinc_id;
  std::string app;
  bool json = false;
};

void declare_why(cli::Command command, WhyOptions& options) {
  command.option("PROJECT", options.project, "The project's folder").required();
  options.store.declare(command);
  command.option("--host", options.host, "The host's id in hostfit's store").placeholder("ID");
  command.option("--boinc-id", options.boinc_id, "The host's id on the project's web site")
      .placeholder("ID");
  command.option("--app", options.app, "Only this app").placeholder("NAME");
  command.flag("--json", options.json, "Print one JSON object");
}

HostId host_with_boinc_id(const Store& store, BoincHostId boinc_id) {
  const std::vector<HostId> ids = store.hosts_with_boinc_id(boinc_id);
  if (ids.empty()) {
    throw InputError(fmt::format(
        "no stored host has the BOINC id {}. A host is stored once it has called through the "
        "gateway or was imported, so ask its owner to select the project in BOINC and click Update",
        boinc_id));
  }
  if (ids.size() > 1) {
    print_note(fmt::format("the same BOINC id is also that of --host {}",
                           fmt::join(ids.begin() + 1, ids.end(), ", ")));
  }
  return ids.front();
}

HostRecord host_in_question(const Store& store, const WhyOptions& options) {
  const HostId id =
      options.host ? *options.host : host_with_boinc_id(store, options.boinc_id.value_or(0));
  if (std::optional<HostRecord> record = store.find_host(id)) return std::move(*record);
  const bool is_boinc_id = !store.hosts_with_boinc_id(id).empty();
  throw InputError(
      fmt::format("the store has no host {}{}", id,
                  is_boinc_id ? "; for BOINC's host of that number, use --boinc-id" : ""));
}

/// The latest first.
std::vector<const TrialRecord*> latest_failures(const HostRecord& record) {
  std::vector<const TrialRecord*> failures;
  for (const TrialRecord& run : record.trials) {
    if (run.outcome.state == TrialState::failed) failures.push_back(&run);
  }
  std::ranges::reverse(failures);
  failures.resize(std::min(failures.size(), most_failures_shown));
  return failures;
}

std::string version_text(const VersionKey& key) { return printable(key.app + ' ' + label_of(key)); }

void print_heading(const HostRecord& record) {
  std::vector<std::string_view> parts{record.host.os_name, record.host.cpu.model};
  for (const Gpu& gpu : record.host.gpus) parts.push_back(shown_name_of(gpu));
  std::erase(parts, "");
  fmt::print("Host {}{}: {}\n", record.id,
             record.boinc_id > 0 ? fmt::format(" (BOINC's host {})", record.boinc_id) : "",
             printable(fmt::format("{}", fmt::join(parts, ", "))));
  fmt::print(
      "{} {}.\n",
      record.account.empty() ? "It was imported, and its record dates from" : "It last called at",
      minute_text(record.last_seen));
}

void print_prospects(const Prospects& prospects) {
  const bool steers = prospects.mode == GatewayMode::steer;
  fmt::print("\nIts work comes from BOINC's scheduler, which hostfit {}.\n",
             steers ? "steers" : "only watches");
  for (const AppVersion* version : prospects.candidates) {
    fmt::print("  BOINC may send {}.\n", version_text(key_of(build_of(*version))));
  }
  for (const NoWork& refusal : prospects.refusals) fmt::print("  {}\n", printable(refusal.message));
  if (!prospects.unrefused.empty()) {
    fmt::print(
        "  If it gets no {} work, no plan class is known to be the cause. BOINC also sends "
        "nothing\n"
        "  when it has no version or no jobs, when a quota is used up, or when a preference "
        "forbids it.\n",
        printable(fmt::format("{}", fmt::join(prospects.unrefused, " or "))));
  }
  fmt::print("\n{}\n", steers ? "hostfit's verdicts, with its own choice among those that pass:"
                              : "hostfit's verdicts, which are not in force until it steers:");
}

void print_history(const HostRecord& record) {
  if (!record.selections.empty()) fmt::print("\nWhat it was last told:\n");
  for (const auto& [version, resource, reason] : record.selections) {
    fmt::print("  {}: {}\n", printable(resource),
               reason.empty() ? version_text(version)
                              : printable(fmt::format("nothing of {}: {}", version.app, reason)));
  }
  if (!record.open_jobs.empty()) {
    fmt::print("\nThe latest job that it has not reported yet was sent at {}.\n",
               minute_text(record.open_jobs.front().issued));
  }
  const std::vector<const TrialRecord*> failures = latest_failures(record);
  if (!failures.empty()) fmt::print("\nIts latest failures:\n");
  for (const TrialRecord* run : failures) {
    const TrialOutcome& outcome = run->outcome;
    fmt::print(
        "  {}: {}, {}\n", minute_text(run->finished.value_or(run->issued)),
        version_text(run->version),
        outcome.invalid ? "invalid result" : fmt::format("exit status {}", outcome.exit_status));
    const std::string_view output = trim(outcome.detail);
    if (!output.empty()) fmt::print("    {}\n", printable(output.substr(output.rfind('\n') + 1)));
  }
}

Json record_to_json(const HostRecord& record) {
  Json object = Json::object();
  object["host"] = record.id;
  object["boinc_id"] = record.boinc_id > 0 ? Json(record.boinc_id) : Json();
  object["imported"] = record.account.empty();
  object["last_seen"] = record.last_seen.time_since_epoch().count();
  object["told"] = Json::array();
  for (const auto& [version, resource, reason] : record.selections) {
    Json told = Json::object();
    if (reason.empty()) {
      add_version_keys(told, version);
    } else {
      told = {{"app", version.app}, {"version", nullptr}, {"reason", reason}};
    }
    told["resource"] = resource;
    object["told"].push_back(std::move(told));
  }
  object["failures"] = Json::array();
  for (const TrialRecord* run : latest_failures(record)) {
    Json failure = Json::object();
    add_version_keys(failure, run->version);
    failure["time"] = run->finished.value_or(run->issued).time_since_epoch().count();
    failure["exit_status"] = run->outcome.exit_status;
    failure["invalid"] = run->outcome.invalid;
    failure["detail"] = run->outcome.detail;
    object["failures"].push_back(std::move(failure));
  }
  return object;
}

void print_why(const WhyOptions& options, const HostRecord& record, const Question& question,
               const std::optional<Prospects>& prospects) {
  const std::span<const App> apps = apps_named(question.project(), options.app);
  if (options.json) {
    Json object = record_to_json(record);
    object["selections"] = selections_to_json(question, apps);
    object["gateway"] = prospects ? prospects_to_json(*prospects) : Json();
    fmt::print("{}\n", to_json_line(object));
    return;
  }
  print_heading(record);
  prospects ? print_prospects(*prospects) : fmt::print("\n");
  if (apps.empty()) fmt::print("The project has no apps.\n");
  for (const Ruling& ruling : decide(question, apps).rulings) {
    fmt::print("{}", ruling_to_text(ruling, grounds_of(question, ruling)));
  }
  for (const Reason& assumption : assumptions_of(question))
    fmt::print("Note: {}.\n", assumption.message);
  print_history(record);
}

cli::ExitStatus run_why(const WhyOptions& options) {
  if (options.host.has_value() == options.boinc_id.has_value()) {
    throw InputError("name the host with either --host or --boinc-id");
  }
  const Store store(options.store.location(options.project), Store::Mode::existing);
  const HostRecord record = host_in_question(store, options);
  Loading loading = options.store.loading(options.project, store);
  loading.sent_by_boinc |= calls_through_gateway(record);
  const Project project = load_project(options.project, Dialect::corrected, loading);
  const Experience experience = load_experience(store);
  const Question question(
      project, record.host,
      stored_circumstances(record.id, record.terms, record.trials, current_time(), &experience));
  if (calls_through_gateway(record)) {
    const Steering steering(project);
    print_why(options, record, Question(steering.steered(), question),
              prospects_of(steering, question));
  } else {
    print_why(options, record, question, std::nullopt);
  }
  return cli::ExitStatus::done;
}

}  // namespace

void add_why_command(cli::Program& program) {
  program.add("why", "Say what a stored host gets, and why", declare_why, run_why);
}

}  // namespace hostfit::server
