#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/rows.hpp"
#include "store/store.hpp"

namespace hostfit::server {

/// One host's trials and ended jobs, while a transaction changes them.
class HostHistory {
 public:
  /// Nothing is written before `save`. `rows` are all that the host has.
  HostHistory(sql::Connection& database, HostId host, TrialRows rows);

  /// The oldest first.
  [[nodiscard]] const std::vector<TrialRecord>& trials() const& { return rows_.trials; }
  [[nodiscard]] std::vector<TrialRecord> trials() && { return std::move(rows_.trials); }

  void add(TrialRecord trial);
  /// Returns the trials and jobs that the outcomes ended. Only a host of BOINC's has real jobs.
  std::vector<TrialRecord> record(std::span<const ReportedOutcome> outcomes, UnixTime time,
                                  bool has_real_jobs);
  /// Nothing unless the host has such a trial, and this is its first outcome.
  std::optional<TrialRecord> finish_trial(std::string_view name, const TrialOutcome& outcome,
                                          UnixTime time);
  /// Nothing unless the job was sent to the host, or `unrecorded` describes it, and this is its
  /// first outcome.
  std::optional<TrialRecord> finish_job(std::string_view name, const TrialOutcome& outcome,
                                        UnixTime time,
                                        const std::optional<SentJob>& unrecorded = {});
  /// Turns an ended job into a failure. Nothing when no record tells what it ran on.
  std::optional<TrialRecord> invalidate(std::string_view name, const VersionKey& version,
                                        const TrialOutcome& outcome, UnixTime time);
  void forgive();

  /// Trims, and posts all changes. False when there were none.
  bool save();

 private:
  /// Drops what the host has no room for.
  void trim();
  TrialRecord* find(std::string_view name);
  void note_change(const TrialRecord& trial);

  sql::Connection& database_;
  HostId host_;
  TrialRows rows_;
  std::int64_t first_new_place_ = 0;
  std::int64_t next_place_ = 0;
  std::vector<bool> changed_;  ///< For each of `rows_`.
  std::vector<std::int64_t> dropped_places_;
  std::set<std::string, std::less<>> ended_jobs_;
};

}  // namespace hostfit::server
