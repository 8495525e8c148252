#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/causes.hpp"
#include "fleet/suspects.hpp"

// From the hosts on which one version fails and works, to what sets the two apart.
// docs/releases.md states the rule.
namespace hostfit::server {

/// A trait is suspect when this many of its hosts fail for each that works.
inline constexpr std::int64_t failing_per_working = 3;

struct FailingHost {
  HostId id = 0;
  std::string account;
  std::string network;
  int failures = 0;
  Symptom symptom;          ///< Of the last.
  bool is_as_then = false;  ///< It would still run the version on that device and driver.
};

/// The hosts of one profile that have run the version.
struct Cohort {
  std::int64_t working = 0;
  std::vector<FailingHost> failing;
};

using Cohorts = std::map<HostProfile, Cohort>;

struct Diagnosis {
  Blame blame = Blame::unknown;
  std::optional<Suspect> suspect;  ///< Set when the hosts are blamed.
  std::vector<const FailingHost*> hosts;
  /// Where the version fails clearly more often, though too seldom to refuse the hosts, in words.
  std::string weak_spot;
};

/// No failing host is in two of them. They point into `cohorts`.
std::vector<Diagnosis> diagnose(const Cohorts& cohorts, bool uses_opencl, CauseThresholds least);

}  // namespace hostfit::server
