#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/groups.hpp"
#include "fleet/sweep.hpp"
#include "fleet/symptoms.hpp"

// How each version fares over the fleet. Only the runs of the files that it has now count.
namespace hostfit::server {

enum class ReleaseState : std::uint8_t {
  live,
  rollout,
  halted,
  retired,
  unknown,  ///< The project is not at hand.
};

constexpr auto names_of(ReleaseState /*tag*/) {
  return name_list("live", "rollout", "halted", "retired", "unknown");
}

/// The trials of a version, or those of its real jobs that the store has kept.
struct RunFigures {
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t inconclusive = 0;
  std::optional<Flops> speed;  ///< The median, with one vote for each account.
};

/// The failures of a version that have one symptom.
struct FailureGroup {
  Symptom symptom;
  std::uint64_t runs = 0;
  std::uint64_t hosts = 0;
  std::uint64_t refused_now = 0;  ///< Those of `hosts` that the project's rules now refuse.
  std::string example;            ///< A line of one host's error output.
  std::vector<SampleHost> samples;
};

/// Two versions of an app for one resource, on the hosts that have timed both.
struct Rivalry {
  VersionKey rival;
  bool of_real_jobs = false;
  std::uint64_t hosts = 0;
  std::uint64_t faster_on = 0;  ///< The hosts on which the version beats this rival.
  double speed_ratio = 0;       ///< The median of its speed over the rival's.
};

struct VersionFigures {
  VersionKey version;
  ReleaseState state = ReleaseState::live;
  std::optional<double> rollout_percent;
  std::string halt_reason;
  std::uint64_t chosen = 0;         ///< Hosts that would be sent it now.
  std::uint64_t hosts = 0;          ///< Hosts on which it has succeeded or failed,
  std::uint64_t failing_hosts = 0;  ///< and those on which it fails with their latest driver.
  RunFigures trials;
  RunFigures jobs;
  std::vector<FailureGroup> failures;  ///< The commonest, and those first.
  std::vector<Rivalry> rivals;         ///< The one with the most hosts first.

  /// Of trials and jobs together, from 0 to 1. Empty when none has succeeded or failed.
  [[nodiscard]] std::optional<double> success_rate() const;
};

struct VersionsReport {
  Extent extent;
  /// In the project's order. A retired version is left out unless some host has run it.
  std::vector<VersionFigures> versions;
};

VersionsReport report_versions(const Store& store, const Project& project, Sweep sweep = {});

/// The `hosts` of a `VersionFigures`, or its `failing_hosts`.
HostTest has_track_record(const Project& project, const AppVersion& version, bool must_fail);

/// The `hosts` of a `FailureGroup`, or those `refused_now`. It needs `Sweep::in_detail`.
HostTest has_symptom(const Project& project, const AppVersion& version, Symptom symptom,
                     bool must_be_refused);

/// The `hosts` of a `Rivalry`, or those that it is `faster_on`.
HostTest has_timed_both(const Project& project, const AppVersion& version, const AppVersion& rival,
                        bool of_real_jobs, bool must_be_faster);

}  // namespace hostfit::server
