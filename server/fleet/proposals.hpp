#pragma once

#include "fleet/causes.hpp"
#include "fleet/suspects.hpp"

// Where a condition has to be pasted, and what must stand around it there.
namespace hostfit::server {

struct ProposalSetting {
  /// The version has no class, or shares it with versions that the condition must not touch.
  bool needs_own_class = false;
  bool is_sent_by_boinc = false;
};

Proposal proposal_for(const Suspect& suspect, const Project& project, const AppVersion& version,
                      ProposalSetting setting);

}  // namespace hostfit::server
