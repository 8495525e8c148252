#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "catalog/project.hpp"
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

/// What a trial is of: one of the project's versions, or one that the volunteer installed.
struct Build {
  std::string_view app;
  std::uint32_t number = 0;
  std::string_view platform;
  std::string_view plan_class;
  std::string_view content_id;  ///< Empty when unknown.
};

Build build_of(const AppVersion& version);
Build build_of(const OwnAppVersion& own);
VersionKey key_of(const Build& build);

/// The device and driver that a passing verdict picked.
DeviceSetup setup_of(const Host& host, const Verdict& verdict);

/// Why a host's own trials make a version give way to the next best.
enum class Setback {
  keeps_failing,
  paused,  ///< Too many of the last day's trials proved nothing, as when downloads fail.
};

/// What the trials of one build on the host's present setup add up to.
struct Standing {
  const TrialRecord* pending = nullptr;
  const TrialRecord* success = nullptr;  ///< The last one, unless a failure followed.
  int failures_in_a_row = 0;
  int recent_inconclusive = 0;

  [[nodiscard]] std::optional<Setback> setback() const;
  /// The speed that the trial measured, within bounds, or else the projected one.
  [[nodiscard]] Flops speed(Flops projected) const;
};

Reason reason_for(Setback setback);
std::string way_out_of(Setback setback);

/// A host with its trials, the oldest first. Both must outlive it.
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

}  // namespace hostfit::server
