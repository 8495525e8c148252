#include "store/host_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/disclosure.hpp"

namespace hostfit::server {
namespace {

/// A program's error output often holds paths, and those the volunteer's name.
TrialOutcome without_private_paths(TrialOutcome outcome) {
  outcome.detail = disclosed_text(outcome.detail);
  return outcome;
}

std::optional<SentJob> find_open_job(sql::Connection& database, HostId host,
                                     std::string_view name) {
  static const std::string select =
      fmt::format("SELECT {} FROM jobs WHERE host_id = ? AND name = ?", job_columns);
  std::optional<SentJob> job;
  database.query(select, {host, fitted(name)}, [&](sql::Row& row) { job = read_job(row); });
  return job;
}

/// For each of `trials`, whether there is room for it.
std::vector<bool> trials_to_keep(const std::vector<TrialRecord>& trials) {
  std::map<std::pair<VersionKey, bool>, std::size_t> later_jobs;
  std::optional<UnixTime> last_end;
  const auto has_room_for_job = [&](const TrialRecord& job) {
    const UnixTime end = job.finished.value_or(job.issued);
    last_end = std::max(last_end.value_or(end), end);
    const bool proved_nothing = job.outcome.state == TrialState::inconclusive;
    return *last_end - end <= real_job_memory &&
           ++later_jobs[{job.version, proved_nothing}] <= max_real_jobs_per_version;
  };
  std::vector<bool> keep(trials.size());
  std::size_t kept = 0;
  for (std::size_t at = trials.size(); at-- > 0 && kept < max_trials_per_host;) {
    keep[at] = !trials[at].is_real_job || has_room_for_job(trials[at]);
    kept += keep[at] ? 1 : 0;
  }
  return keep;
}

}  // namespace

HostHistory::HostHistory(sql::Connection& database, HostId host, TrialRows rows)
    : database_(database),
      host_(host),
      rows_(std::move(rows)),
      first_new_place_(rows_.places.empty() ? 0 : rows_.places.back() + 1),
      next_place_(first_new_place_),
      changed_(rows_.trials.size()) {}

void HostHistory::add(TrialRecord trial) {
  rows_.trials.push_back(std::move(trial));
  rows_.places.push_back(next_place_++);
  changed_.push_back(true);
  // One request may report thousands of jobs, and each is looked for among those that are kept.
  if (rows_.trials.size() > 2 * max_trials_per_host) trim();
}

std::vector<TrialRecord> HostHistory::record(std::span<const ReportedOutcome> outcomes,
                                             UnixTime time, bool has_real_jobs) {
  std::vector<TrialRecord> all_ended;
  for (const auto& [name, outcome, unrecorded] : outcomes) {
    std::optional<TrialRecord> ended = finish_trial(name, outcome, time);
    if (!ended && has_real_jobs) ended = finish_job(name, outcome, time, unrecorded);
    if (ended) all_ended.push_back(std::move(*ended));
  }
  if (!all_ended.empty()) trim();
  return all_ended;
}

std::optional<TrialRecord> HostHistory::finish_trial(std::string_view name,
                                                     const TrialOutcome& outcome, UnixTime time) {
  TrialRecord* trial = find(name);
  if (trial == nullptr || trial->outcome.state != TrialState::pending ||
      outcome.state == TrialState::pending) {
    return std::nullopt;
  }
  trial->outcome = without_private_paths(outcome);
  trial->finished = time;
  note_change(*trial);
  return *trial;
}

std::optional<TrialRecord> HostHistory::finish_job(std::string_view name,
                                                   const TrialOutcome& outcome, UnixTime time,
                                                   const std::optional<SentJob>& unrecorded) {
  if (outcome.state == TrialState::pending || ended_jobs_.contains(fitted(name)))
    return std::nullopt;
  std::optional<SentJob> job = find_open_job(database_, host_, name);
  if (!job) job = unrecorded;
  if (!job) return std::nullopt;
  ended_jobs_.emplace(fitted(name));
  if (find(name) != nullptr) return std::nullopt;

  TrialRecord ended{.name = std::string(fitted(name)),
                    .version = std::move(job->version),
                    .setup = std::move(job->setup),
                    .issued = job->issued,
                    .finished = time,
                    .outcome = without_private_paths(outcome),
                    .content_id = std::move(job->content_id),
                    .is_real_job = true};
  ended.outcome.measured_flops.reset();
  if (outcome.state == TrialState::succeeded && outcome.elapsed_seconds > 0 &&
      job->estimated_operations > 0) {
    ended.outcome.measured_flops = Flops{job->estimated_operations / outcome.elapsed_seconds};
  }
  add(ended);
  return ended;
}

std::optional<TrialRecord> HostHistory::invalidate(std::string_view name, const VersionKey& version,
                                                   const TrialOutcome& outcome, UnixTime time) {
  if (TrialRecord* job = find(name)) {
    if (!job->is_real_job || job->outcome.state != TrialState::succeeded) return std::nullopt;
    job->outcome = outcome;
    note_change(*job);
    return *job;
  }
  if (std::optional<TrialRecord> ended = finish_job(name, outcome, time)) return ended;

  // Validation can take days, by when a busy host's later jobs have taken this one's place. It is
  // taken to have run as the earliest of them did.
  const auto like = std::ranges::find_if(rows_.trials, [&](const TrialRecord& trial) {
    return trial.is_real_job && trial.version == version;
  });
  if (like == rows_.trials.end()) return std::nullopt;
  return finish_job(name, outcome, time,
                    SentJob{std::string(name), version, like->setup, time, like->content_id});
}

void HostHistory::forgive() {
  for (TrialRecord& trial : rows_.trials) {
    const TrialState state = trial.outcome.state;
    if (trial.forgiven || state == TrialState::pending || state == TrialState::succeeded) continue;
    trial.forgiven = true;
    note_change(trial);
  }
}

void HostHistory::trim() {
  const std::vector<bool> keep = trials_to_keep(rows_.trials);
  if (std::ranges::count(keep, false) == 0) return;
  TrialRows kept;
  std::vector<bool> kept_changed;
  for (std::size_t at = 0; at < keep.size(); ++at) {
    if (keep[at]) {
      kept.places.push_back(rows_.places[at]);
      kept.trials.push_back(std::move(rows_.trials[at]));
      kept_changed.push_back(changed_[at]);
    } else if (rows_.places[at] < first_new_place_) {
      dropped_places_.push_back(rows_.places[at]);
    }
  }
  rows_ = std::move(kept);
  changed_ = std::move(kept_changed);
}

bool HostHistory::save() {
  for (const std::string& name : ended_jobs_) {
    database_.post("DELETE FROM jobs WHERE host_id = ? AND name = ?", {host_, name});
  }
  if (std::ranges::count(changed_, true) == 0) return false;
  trim();
  for (const std::int64_t place : dropped_places_) {
    database_.post("DELETE FROM trials WHERE host_id = ? AND place = ?", {host_, place});
  }
  for (std::size_t at = 0; at < changed_.size(); ++at) {
    if (changed_[at]) save_trial(database_, host_, rows_.places[at], rows_.trials[at]);
  }
  return true;
}

TrialRecord* HostHistory::find(std::string_view name) {
  const auto trial = std::ranges::find(rows_.trials, fitted(name), &TrialRecord::name);
  return trial == rows_.trials.end() ? nullptr : &*trial;
}

void HostHistory::note_change(const TrialRecord& trial) {
  changed_[&trial - rows_.trials.data()] = true;
}

}  // namespace hostfit::server
