#include "routes/boinc/work_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "decide/bars.hpp"
#include "decide/learned_query.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t max_reasons_per_refusal = 3;
constexpr std::size_t max_refusals = 8;

/// Why an app has no job for a resource that was asked for. The first kinds decide most.
enum class Hindrance {
  disk_space,
  paused,
  in_progress,
  tried,
  no_trial,
  refused,
  platform,
  no_version
};

struct Shortfall {
  const App* app = nullptr;
  std::string_view resource;
  std::optional<Choice> choice;
  Hindrance hindrance = Hindrance::refused;
  std::size_t record = 0;  ///< Its place in `Decision::selections`.
  std::vector<Reason> reasons;
  std::string way_out;
};

std::vector<WorkRequest> work_wanted(const SchedulerRequest& request) {
  if (request.dont_send_work) return {};
  std::vector<WorkRequest> wanted = request.work;
  if (wanted.empty()) wanted.push_back({"cpu", request.work_req_seconds});
  std::erase_if(wanted, [](const WorkRequest& w) { return w.seconds <= 0 && w.instances <= 0; });
  return wanted;
}

/// The least that the disk and each of the volunteer's limits leave.
Bytes disk_room(const SchedulerRequest& request) {
  const Host& host = request.host;
  const DiskBudget& budget = request.disk;
  const Bytes used = budget.used.value_or(Bytes{});
  Bytes room{std::numeric_limits<double>::infinity()};
  if (host.disk_free > Bytes{}) room = *host.disk_free - budget.min_free_gb.value_or(0) * gibibyte;
  if (budget.max_used_gb > 0) room = std::min(room, *budget.max_used_gb * gibibyte - used);
  if (budget.max_used_pct > 0 && host.disk_total > Bytes{}) {
    room = std::min(room, *budget.max_used_pct / 100 * *host.disk_total - used);
  }
  return room;
}

/// A host's own build is tried as the project's nearest version would be.
AppVersion stand_in_for(const App& app, const OwnAppVersion& own) {
  AppVersion stand_in{.app = app.name,
                      .number = own.version,
                      .platform = own.platform,
                      .plan_class = own.plan_class};
  for (const AppVersion& version : app.versions) {
    if (version.deprecated || !version.trial) continue;
    if (!stand_in.trial || version.plan_class == own.plan_class) stand_in.trial = version.trial;
    if (version.plan_class == own.plan_class) break;
  }
  return stand_in;
}

std::string label_of(const Choice& choice) {
  return server::label_of(choice.number(), choice.platform(), choice.plan_class());
}

std::string why_no_job(const Shortfall& shortfall) {
  const std::string label = label_of(*shortfall.choice);
  switch (shortfall.hindrance) {
    case Hindrance::disk_space:
      return fmt::format("{} needs more disk space than is free and allowed", label);
    case Hindrance::paused:
      return fmt::format(
          "the last trials of {} were aborted, lost or not downloaded; the next is due within a "
          "day",
          label);
    case Hindrance::in_progress:
      return fmt::format("the trial of {} is still in progress on this host", label);
    case Hindrance::no_trial:
      return fmt::format("{} is chosen, but the project offers no trial of it", label);
    default:
      return fmt::format("{} is chosen, and this host has had its trial", label);
  }
}

class Planner {
 public:
  Planner(const Snapshot& snapshot, const SchedulerRequest& request, const HostFacts& facts,
          const Visit& visit, UnixTime now)
      : snapshot_(snapshot),
        request_(request),
        visit_(visit),
        now_(now),
        history_(request.host, visit.trials),
        query_(learned_query(snapshot.project, facts, context_, history_)),
        wanted_(work_wanted(request)) {}

  WorkPlan plan() && {
    const std::vector<std::string_view> resources = query_.facts.resources();
    for (const App& app : snapshot_.project.apps) {
      for (const std::string_view resource : resources) consider(app, resource);
    }
    give_up_lost_trials();
    // Whoever brings their own apps needs to hear which are missing, even while others run.
    if (!sent_a_trial_ || is_anonymous(request_.host)) explain();
    return std::move(plan_);
  }

 private:
  void consider(const App& app, std::string_view resource) {
    const std::optional<Choice> choice = choose(query_, app, resource);
    const std::size_t record = plan_.decision.selections.size();
    plan_.decision.selections.push_back(record_of(app, resource, choice));
    const auto found = std::ranges::find(wanted_, resource, &WorkRequest::resource);
    WorkRequest* const wanted = found == wanted_.end() ? nullptr : &*found;

    std::optional<Hindrance> hindrance = Hindrance::refused;
    if (choice && choice->own != nullptr) {
      hindrance = assign(app, *choice, stand_in_for(app, *choice->own), wanted);
    } else if (choice) {
      hindrance = assign(app, *choice, *choice->version, wanted);
    }
    if (hindrance && wanted != nullptr) {
      shortfalls_.push_back({&app, resource, choice, *hindrance, record});
    }
  }

  std::optional<Hindrance> assign(const App& app, const Choice& choice, const AppVersion& version,
                                  WorkRequest* wanted) {
    const TrialRecord* const pending = history_.pending(version, choice.verdict);
    if (pending != nullptr && version.trial) still_chosen_.push_back(pending);
    if (wanted == nullptr) return std::nullopt;
    if (pending != nullptr && is_on_host(*pending)) return Hindrance::in_progress;
    if (!fits_on_disk(choice)) return Hindrance::disk_space;
    if (!version.trial) {
      if (choice.version != nullptr) plan_.assignments.push_back({&app, choice});
      return Hindrance::no_trial;
    }
    if (wanted->seconds <= 0 && wanted->instances <= 0) return std::nullopt;

    // A pending trial that the host does not have was lost on the way, and is sent again.
    const std::optional<TrialRecord> due = history_.due_trial(version, choice.verdict, now_);
    if (pending == nullptr && !due) {
      return history_.is_paused(version, choice.verdict, now_) ? Hindrance::paused
                                                               : Hindrance::tried;
    }
    if (due) plan_.decision.new_trials.push_back(*due);
    plan_.assignments.push_back(
        {&app, choice, due ? due->name : pending->name, version.trial->command_line});
    plan_.messages.push_back({fmt::format("Trying {} {}", app.name, label_of(choice))});
    sent_a_trial_ = true;
    const Usage& usage = choice.verdict.usage;
    wanted->seconds -= expected_trial_seconds;
    wanted->instances -= usage.resource == "cpu" ? usage.avg_ncpus : usage.gpu_usage;
    return std::nullopt;
  }

  [[nodiscard]] bool is_on_host(const TrialRecord& trial) const {
    return std::ranges::count(request_.unfinished_results, trial.name) > 0;
  }

  [[nodiscard]] bool fits_on_disk(const Choice& choice) const {
    if (choice.version == nullptr) return true;
    const Bytes needed{static_cast<double>(snapshot_.deliveries.at(choice.version).bytes)};
    return needed <= disk_room(request_);
  }

  void give_up_lost_trials() {
    for (const TrialRecord& trial : visit_.trials) {
      if (trial.outcome.state == TrialState::pending && !is_on_host(trial) &&
          std::ranges::count(still_chosen_, &trial) == 0) {
        plan_.decision.lost_trials.push_back(trial.name);
      }
    }
  }

  void find_reasons(Shortfall& shortfall) {
    if (shortfall.choice) {
      shortfall.reasons = {{"", why_no_job(shortfall)}};
      if (shortfall.hindrance == Hindrance::disk_space) {
        shortfall.way_out =
            "free some disk space, or allow BOINC more in its computing preferences";
      }
      return;
    }
    Selection selection = select(query_, *shortfall.app, shortfall.resource);
    plan_.decision.selections[shortfall.record] = record_of(selection);
    const std::string tag = selection.reasons.empty() ? "" : selection.reasons.front().tag;
    if (tag == platform_tag) shortfall.hindrance = Hindrance::platform;
    if (tag == "no_version") shortfall.hindrance = Hindrance::no_version;
    selection.reasons.resize(std::min(selection.reasons.size(), max_reasons_per_refusal));
    shortfall.reasons = std::move(selection.reasons);
    // A way out is shown as a notice, and nobody is to be nagged to buy hardware.
    if (!selection.needs_hardware) shortfall.way_out = std::move(selection.way_out);
  }

  void explain() {
    for (Shortfall& shortfall : shortfalls_) find_reasons(shortfall);
    std::ranges::stable_sort(shortfalls_, {}, [](const Shortfall& shortfall) {
      return std::pair(shortfall.hindrance, shortfall.way_out.empty());
    });
    shortfalls_.resize(std::min(shortfalls_.size(), max_refusals));
    for (const Shortfall& shortfall : shortfalls_) {
      bool is_notice = !shortfall.way_out.empty();
      for (const Reason& reason : shortfall.reasons) {
        plan_.messages.push_back({fmt::format("No {} work for {}: {}", shortfall.resource,
                                              shortfall.app->name, reason.message),
                                  std::exchange(is_notice, false)});
      }
      if (!shortfall.way_out.empty()) {
        plan_.messages.push_back({"Way out: " + shortfall.way_out, true});
      }
    }
    if (snapshot_.project.apps.empty() && !wanted_.empty()) {
      plan_.messages.push_back({"No work: the project has no apps yet"});
    }
  }

  const Snapshot& snapshot_;
  const SchedulerRequest& request_;
  const Visit& visit_;
  UnixTime now_;
  const Context context_{.isolates_driver = false};
  TrialHistory history_;
  Query query_;
  std::vector<WorkRequest> wanted_;  ///< What is left of the request.
  std::vector<const TrialRecord*> still_chosen_;
  std::vector<Shortfall> shortfalls_;
  bool sent_a_trial_ = false;
  WorkPlan plan_;
};

}  // namespace

WorkPlan plan_work(const Snapshot& snapshot, const SchedulerRequest& request,
                   const HostFacts& facts, const Visit& visit, UnixTime now) {
  return Planner(snapshot, request, facts, visit, now).plan();
}

}  // namespace hostfit::server
