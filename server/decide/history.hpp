#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "decide/selection.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "records/records.hpp"

// What a host's own trials teach about each version. Nothing here touches the store.
namespace hostfit::server {

/// A version gives way to the next best after this many failures in a row on one setup.
inline constexpr int failures_to_give_way = 3;

/// The outcome of a job that a BOINC client reported.
TrialOutcome outcome_of(const ReportedResult& result);
/// The outcome of a trial that started and ended; `error_output` is what it wrote to stderr.
TrialOutcome outcome_of_run(bool succeeded, int exit_status, std::string_view error_output);

VersionKey key_of(const AppVersion& version);
/// The device and driver that a passing verdict picked.
DeviceSetup setup_of(const Host& host, const Verdict& verdict);

/// A host with its trials, the oldest first. Both must outlive it.
class TrialHistory {
 public:
  TrialHistory(const Host& host, std::span<const TrialRecord> trials)
      : host_(host), trials_(trials) {}

  /// For `Query::experience`.
  [[nodiscard]] Experience experience(const AppVersion& version, const Verdict& verdict) const;

  /// The trial of this version that the host was given and has not reported, or null.
  [[nodiscard]] const TrialRecord* pending(const AppVersion& version, const Verdict& verdict) const;

  /// Whether too many of the last day's trials proved nothing, as when downloads fail.
  [[nodiscard]] bool is_paused(const AppVersion& version, const Verdict& verdict,
                               UnixTime now) const;

  /// A new trial, named at random, if one is due: the version offers one, none is pending, and
  /// it has neither succeeded nor kept failing on this device and driver.
  [[nodiscard]] std::optional<TrialRecord> due_trial(const AppVersion& version,
                                                     const Verdict& verdict, UnixTime now) const;

 private:
  const Host& host_;
  std::span<const TrialRecord> trials_;
};

}  // namespace hostfit::server
