#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "decide/experience.hpp"
#include "releases/halt_rule.hpp"

// How each version in rollout fares against the version before.
namespace hostfit::server {

/// The evidence of one kind. Trials and real jobs are never mixed.
struct RolloutEvidence {
  const AppVersion* version = nullptr;
  bool of_real_jobs = false;
  Polls polls;  ///< Since it was last resumed, if it was.
  Polls before;
  /// As `polls`, but a host does not fail here if it failed the version before as often. Hosts that
  /// fail everything are the first to ask for more work, and so the first to be heard.
  Polls fresh;
};

/// "its trials failed for 86% of 14 accounts on 12 networks, against 2% for the version before".
std::string evidence_text(const RolloutEvidence& evidence);

/// For each version with a `rollout_percent` that is neither halted nor withdrawn, each kind of
/// evidence of which there is any. Nothing once `stop` is requested.
std::vector<RolloutEvidence> review_rollouts(const Store& store, const Project& project,
                                             const Experience& experience,
                                             const std::stop_token& stop = {});

/// Stores a halt for each version whose evidence calls for one.
void halt_failing_rollouts(Store& store, const Project& project, UnixTime now,
                           const std::stop_token& stop = {});

}  // namespace hostfit::server
