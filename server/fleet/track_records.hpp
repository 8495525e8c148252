#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "decide/question.hpp"
#include "fleet/sweep.hpp"
#include "fleet/symptoms.hpp"

// How each version has fared on one host, in trials and in real jobs.
namespace hostfit::server {

/// The runs of one version, with the files that it has now, on one setup of one host.
struct TrackRecord {
  const App* app = nullptr;
  const AppVersion* version = nullptr;
  const DeviceSetup* setup = nullptr;  ///< Its resource is empty when no run names a device.
  int successes = 0;
  int failures = 0;
  int invalid_results = 0;
  const TrialRecord* last_failure = nullptr;
  bool ends_with_failure = false;
  std::optional<Flops> trial_speed;  ///< The best.
  Flops sum_of_job_speeds;
  int timed_jobs = 0;

  /// False when the version works there, even with a failure now and then.
  [[nodiscard]] bool fails() const;
  [[nodiscard]] std::optional<Flops> speed(bool of_real_jobs) const;
};

/// In the order of their first runs. They point into both arguments.
std::vector<TrackRecord> track_records_of(const Project& project,
                                          std::span<const TrialRecord> history);

/// Stands in for a project that is not at hand. It has each version that a stored host has run,
/// with the files that were run last, and neither classes nor a folder.
Project project_of_history(const Store& store, const Sweep& sweep = {});
inline bool is_from_history(const Project& project) { return project.folder.empty(); }

/// The last line of the error output of one such failure on that host. Empty if none.
std::string example_of(const Store& store, HostId host, const AppVersion& version,
                       const Symptom& symptom);

}  // namespace hostfit::server
