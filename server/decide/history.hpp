#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "decide/builds.hpp"
#include "decide/outcomes.hpp"

// What a host's own trials and real jobs teach about each version. Nothing here touches the store.
namespace hostfit::server {

/// A version gives way to the next best after this many failures in a row on one setup.
inline constexpr int failures_to_give_way = 3;

/// Why a host's own history makes a version give way to the next best.
enum class Setback {
  keeps_failing,
  invalid_results,  ///< The validator has rejected several of its last real jobs.
  cannot_start,     ///< For a cause on the host, which a BOINC client would run into without end.
  not_downloaded,
  paused,  ///< Too many of the last day's trials were aborted or lost.
};

/// Every setback ends by itself.
struct Hold {
  Setback setback;
  UnixTime until;
};

/// What the trials and real jobs of one build on the host's present setup add up to.
struct Standing {
  const TrialRecord* pending = nullptr;
  const TrialRecord* success = nullptr;  ///< The last such trial, unless a failure followed.
  /// The best timing of its trials since the last failure. Other work can only have slowed one.
  std::optional<Flops> trial_speed;
  int successful_trials = 0;
  int failures_in_a_row = 0;
  int recent_inconclusive = 0;  ///< The last day's trials that proved nothing.
  /// The mean of its real jobs. It rests on the project's estimate of their work, so it can be
  /// compared only with that of other real jobs.
  std::optional<Flops> job_speed;
  std::optional<Hold> hold;

  [[nodiscard]] std::optional<Setback> setback() const {
    return hold ? std::optional(hold->setback) : std::nullopt;
  }
};

/// A host with its trials and real jobs, the oldest first. Both must outlive it.
class TrialHistory {
 public:
  TrialHistory(const Host& host, std::span<const TrialRecord> trials, UnixTime now)
      : host_(host), trials_(trials), now_(now) {}

  [[nodiscard]] std::span<const TrialRecord> trials() const { return trials_; }
  /// On the device and driver that the passing `verdict` picked.
  [[nodiscard]] Standing standing(const Build& build, const Verdict& verdict) const;
  /// Whether the host has fetched the build's files: it is running a trial of it, or has run one.
  [[nodiscard]] bool holds_files_of(const Build& build) const;

 private:
  const Host& host_;
  std::span<const TrialRecord> trials_;
  UnixTime now_;
};

inline UnixTime end_time_of(const TrialRecord& trial) {
  return trial.finished.value_or(trial.issued);
}

}  // namespace hostfit::server
