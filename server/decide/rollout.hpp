#pragma once

#include "decide/bars.hpp"

// Which hosts get a version that is being rolled out, or whose rollout has halted.
namespace hostfit::server {

/// A number from 0 up to 100 that looks random, and never changes for one host, app and version
/// number. The host has the version once `rollout_percent` is above it.
double place_in_rollout(HostId host, const AppVersion& version);

/// A host without an id is in no share below 100.
bool is_in_rollout(HostId host, const AppVersion& version);

/// Whether a halt keeps the version from this host, which it does only if another version that is
/// not halted can take its place.
bool is_stopped_by_halt(const Candidate& candidate);

bool has_rollout(const Project& project);

bool is_partly_rolled_out(const AppVersion& version);

/// Whether the project has ended the version on purpose.
bool is_withdrawn(const App& app, const AppVersion& version);

/// Whether no host is sent the version any more.
bool is_retired(const App& app, const AppVersion& version);

}  // namespace hostfit::server
