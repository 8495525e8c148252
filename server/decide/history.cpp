#include "decide/history.hpp"

#include <algorithm>
#include <chrono>

#include "model/sources.hpp"

namespace hostfit::server {
namespace {

constexpr std::chrono::seconds one_hour = std::chrono::hours(1);
constexpr std::chrono::seconds one_day = std::chrono::days(1);
constexpr std::chrono::seconds one_week = std::chrono::weeks(1);

/// Outcomes of one kind, as a rule in a row.
struct Streak {
  int count = 0;
  UnixTime first;
  UnixTime last;
  bool ends_with_real_job = false;

  void add(const TrialRecord& trial) {
    const UnixTime time = end_time_of(trial);
    first = count++ == 0 ? time : std::min(first, time);
    last = std::max(last, time);
    ends_with_real_job = trial.is_real_job;
  }

  /// As long as the streak has lasted, so that a passing fault, such as a bad batch of jobs, is
  /// over for the host soon after it is over for the project.
  [[nodiscard]] std::chrono::seconds back_off() const {
    return std::clamp(last - first, one_hour, one_day);
  }
  /// A trial is the same each time, so nothing but the version or the host can be at fault.
  [[nodiscard]] std::chrono::seconds wait(std::chrono::seconds after_trial) const {
    return ends_with_real_job ? back_off() : after_trial;
  }
};

/// Adds up the records of one build on one setup, the oldest first.
class Reckoning {
 public:
  Reckoning(const Host& host, UnixTime now)
      : now_(now), retries_unattended_(!traits_of(host.source).is_own_client) {}

  void add(const TrialRecord& trial) {
    const TrialState state = trial.outcome.state;
    if (state == TrialState::pending) standing_.pending = &trial;
    if (state == TrialState::succeeded) add_success(trial);
    if (trial.forgiven) return;
    if (state == TrialState::failed) add_failure(trial);
    if (state == TrialState::inconclusive) add_inconclusive(trial);
  }

  [[nodiscard]] Standing standing() {
    standing_.failures_in_a_row = failures_.count;
    if (timed_jobs_ > 0) standing_.job_speed = sum_of_job_speeds_ / timed_jobs_;
    hold(Setback::keeps_failing, failures_, failures_.wait(one_week));
    // The validator lags, so the newest jobs look good, and invalid ones are seldom in a row.
    hold(Setback::invalid_results, invalid_, one_day);
    if (standing_.pending != nullptr) return standing_;
    // Whoever runs our own client mends the cause and runs it again at once.
    if (retries_unattended_) hold(Setback::cannot_start, not_started_, not_started_.back_off());
    // A host that has run the version holds its files, so it was a job's input that failed.
    if (!has_worked_) hold(Setback::not_downloaded, not_downloaded_, not_downloaded_.wait(one_day));
    if (standing_.success == nullptr) hold(Setback::paused, given_up_, one_day, given_up_.first);
    return standing_;
  }

 private:
  void add_success(const TrialRecord& trial) {
    has_worked_ = true;
    failures_ = not_started_ = not_downloaded_ = {};
    if (!trial.is_real_job) {
      standing_.success = &trial;
      standing_.trial_speed = std::max(standing_.trial_speed, trial.outcome.measured_flops);
      ++standing_.successful_trials;
      return;
    }
    if (const std::optional<Flops>& speed = trial.outcome.measured_flops; speed > Flops{}) {
      sum_of_job_speeds_ = sum_of_job_speeds_ + *speed;
      ++timed_jobs_;
    }
  }

  void add_failure(const TrialRecord& trial) {
    standing_.success = nullptr;
    standing_.trial_speed.reset();
    not_started_ = not_downloaded_ = {};
    failures_.add(trial);
    if (trial.outcome.invalid) invalid_.add(trial);
  }

  void add_inconclusive(const TrialRecord& trial) {
    const bool is_recent_trial = !trial.is_real_job && end_time_of(trial) > now_ - one_day;
    if (is_recent_trial) ++standing_.recent_inconclusive;
    if (trial.outcome.exit_status == status_not_started) {
      not_started_.add(trial);
    } else if (trial.outcome.exit_status == status_not_downloaded) {
      not_downloaded_.add(trial);
    } else if (is_recent_trial) {
      // Trials are not to be sent without end. Real jobs the volunteer may abort at will.
      given_up_.add(trial);
    }
  }

  /// Of several holds, the one that ends last counts.
  void hold(Setback setback, const Streak& streak, std::chrono::seconds wait,
            std::optional<UnixTime> from = std::nullopt) {
    const UnixTime until = from.value_or(streak.last) + wait;
    if (streak.count < failures_to_give_way || until <= now_) return;
    if (!standing_.hold || standing_.hold->until < until) standing_.hold = Hold{setback, until};
  }

  UnixTime now_;
  bool retries_unattended_;
  Standing standing_;
  Streak failures_;
  Streak invalid_;
  Streak not_started_;
  Streak not_downloaded_;
  Streak given_up_;
  bool has_worked_ = false;
  int timed_jobs_ = 0;
  Flops sum_of_job_speeds_;
};

}  // namespace

Standing TrialHistory::standing(const Build& build, const Verdict& verdict) const {
  std::optional<DeviceSetup> setup;  // Most versions have no trials, and need none built.
  Reckoning reckoning(host_, now_);
  for (const TrialRecord& trial : trials_) {
    if (!is_build(trial.version, trial.content_id, build)) continue;
    if (!setup) setup = setup_of(host_, verdict);
    // What is learned from BOINC's database alone names no device, and holds for any.
    if (trial.setup == *setup || trial.setup.resource.empty()) reckoning.add(trial);
  }
  return setup ? reckoning.standing() : Standing{};
}

bool TrialHistory::holds_files_of(const Build& build) const {
  return std::ranges::any_of(trials_, [&](const TrialRecord& trial) {
    return trial.outcome.state != TrialState::inconclusive &&
           is_build(trial.version, trial.content_id, build);
  });
}

}  // namespace hostfit::server
