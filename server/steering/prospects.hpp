#pragma once

#include <string>
#include <vector>

#include "steering/steering.hpp"
#include "support/json.hpp"

// What BOINC's scheduler can send to a host that calls through the gateway.
namespace hostfit::server {

struct Prospects {
  /// `steer` once the exported class file is in place, since only then do the marks decide.
  GatewayMode mode = GatewayMode::watch;
  /// When steering, the versions among which BOINC chooses. They are `Steering::steered`'s.
  std::vector<const AppVersion*> candidates;
  std::vector<NoWork> refusals;  ///< What the host is told when it asks for work and gets none.
  std::vector<std::string> unrefused;  ///< Its resources for which no rule is the cause of that.
};

/// Whether the host's work comes from BOINC's scheduler.
inline bool calls_through_gateway(const HostRecord& host) {
  return host.boinc_id > 0 && !host.account.empty();
}

Prospects prospects_of(const Steering& steering, const Question& question);

/// {"mode", "may_be_sent", "refusals", "unrefused"}.
Json prospects_to_json(const Prospects& prospects);

}  // namespace hostfit::server
