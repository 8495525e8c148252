#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hostfit/common/host.hpp"

// What the store keeps, as plain values.
namespace hostfit::server {

/// Positive, and never given out twice.
using HostId = std::int64_t;
/// The id that BOINC's own server gave a host; 0 for a host that has none.
using BoincHostId = std::int64_t;
using UnixTime = std::chrono::sys_seconds;

/// Longer texts in a trial are cut to these sizes.
inline constexpr std::size_t max_name_bytes = 255;
inline constexpr std::size_t max_detail_bytes = 1000;

UnixTime current_time();

/// What tells one app version from another.
struct VersionKey {
  std::string app;
  std::uint32_t number = 0;  ///< 108 for 1.08.
  std::string platform;
  std::string plan_class;

  auto operator<=>(const VersionKey&) const = default;
};

/// What a version runs on. What is learned about a version holds for one setup only.
struct DeviceSetup {
  std::string resource;  ///< "cpu", or a `resource_name`.
  std::string device;
  std::string driver;  ///< Its maker, such as "pocl"; empty for plain CPU code.
  std::string driver_version;

  auto operator<=>(const DeviceSetup&) const = default;
};

/// The numbers are stored.
enum class TrialState {
  pending = 0,
  succeeded = 1,
  failed = 2,
  inconclusive = 3,  ///< Aborted, not downloaded or lost: no fault of the version.
};

struct TrialOutcome {
  TrialState state = TrialState::pending;
  int exit_status = 0;
  /// As a trial itself claimed. For a real job, BOINC's estimate of its work over its run time.
  std::optional<Flops> measured_flops;
  std::string detail;          ///< The end of its error output.
  double elapsed_seconds = 0;  ///< 0 when unknown.
  /// It ended well on the host, and failed because BOINC's validator rejected its output.
  bool invalid = false;

  bool operator==(const TrialOutcome&) const = default;
};

/// One run of a version on a host: a short trial of ours, or a real job that has ended.
struct TrialRecord {
  std::string name;  ///< Unique for its host.
  VersionKey version;
  DeviceSetup setup;
  UnixTime issued;
  std::optional<UnixTime> finished;
  TrialOutcome outcome;
  /// The `AppVersion::content_id` of what was run. Empty when unknown, as for a volunteer's own
  /// build.
  std::string content_id;
  bool is_real_job = false;  ///< BOINC's own scheduler sent it, through the gateway.
  /// It did not succeed, and the volunteer has since asked for a new try.
  bool forgiven = false;

  bool operator==(const TrialRecord&) const = default;
};

/// A real job that BOINC's scheduler has sent to a host.
struct SentJob {
  std::string name;
  VersionKey version;
  DeviceSetup setup;
  UnixTime issued;
  std::string content_id;
  double estimated_operations = 0;  ///< Its `rsc_fpops_est`; 0 when unknown.

  bool operator==(const SentJob&) const = default;
};

/// A version in rollout that stopped by itself.
struct HaltRecord {
  VersionKey version;
  std::string content_id;  ///< The files that it had then.
  UnixTime since;
  std::string reason;
  std::optional<UnixTime> resumed;  ///< When the admin let it go on, if they have.

  bool operator==(const HaltRecord&) const = default;
};

/// What a host was last told, for one app and resource.
struct SelectionRecord {
  VersionKey version;  ///< Only `app` is set when nothing was chosen.
  std::string resource;
  std::string reason;  ///< Why nothing was chosen; empty when something was.

  bool operator==(const SelectionRecord&) const = default;
};

/// What a host's client can do and accept, beyond what the `Host` says of the machine.
/// An empty member was not told.
struct ClientTerms {
  /// Whether the app will be shown its own OpenCL driver alone, which a hidden driver needs.
  std::optional<bool> isolates_driver;
  /// The least that the disk and the volunteer's limits leave for downloads.
  std::optional<Bytes> disk_room;
  /// The number from 0 to 1 that was drawn for `infeasible_random`, if a class asked for one.
  std::optional<double> random_draw;
  bool takes_beta = false;
  /// Behind the gateway: the account's id, and its preferences for this host's venue, as
  /// `Context::project_preferences` has them. Both come from BOINC's replies.
  std::int64_t user_id = 0;
  std::optional<std::map<std::string, std::string, std::less<>>> project_preferences;

  bool operator==(const ClientTerms&) const = default;
};

struct HostRecord {
  HostId id = 0;
  Host host;
  std::string account;  ///< The hash of its key, in hex; empty for an imported host.
  std::string network;  ///< Such as "192.0.2.0/24": a whole address is never kept.
  UnixTime first_seen;
  UnixTime last_seen;
  std::vector<SelectionRecord> selections;
  std::vector<TrialRecord> trials;  ///< The oldest first.
  bool synthetic = false;
  ClientTerms terms;
  BoincHostId boinc_id = 0;
  std::vector<SentJob> open_jobs;  ///< The latest of those that it has not reported, newest first.
};

/// How one version fared on one setup, over the whole fleet.
struct TrialCount {
  VersionKey version;
  DeviceSetup setup;
  std::int64_t successes = 0;
  std::int64_t failures = 0;
  std::int64_t failing_hosts = 0;
};

}  // namespace hostfit::server
