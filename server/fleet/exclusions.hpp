#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "store/store.hpp"
#include "support/json.hpp"

// Failures that cluster on a device and a range of drivers. Hosts can lie, so a proposal shows who
// stands behind it, and nothing applies it but an admin.
namespace hostfit::server {

/// The least that a proposal needs, among the hosts that fail.
struct ExclusionThresholds {
  std::int64_t hosts = 3;
  std::int64_t accounts = 2;
};

struct ProposedExclusion {
  std::string plan_class;
  std::string resource;
  std::string device;  ///< Empty when the drivers fail on three models or more and work on none.
  std::string driver;  ///< Its maker.
  Version first_driver;
  Version last_driver;
  std::vector<VersionKey> versions;  ///< Those that failed.
  std::int64_t failures = 0;
  std::vector<HostId> hosts;  ///< Those whose last trial there failed.
  std::int64_t accounts = 0;
  std::int64_t addresses = 0;          ///< Counted by network: /24, or /48 for IPv6.
  std::int64_t working_hosts = 0;      ///< Those that it would shut out although they succeed.
  std::int64_t working_elsewhere = 0;  ///< Hosts on which the class succeeds outside it.
};

/// The most accounts first. Incomplete when `stop` is requested.
std::vector<ProposedExclusion> propose_exclusions(const Store& store,
                                                  ExclusionThresholds thresholds = {},
                                                  const std::stop_token& stop = {});

/// Whether pasting the proposal would refuse this device.
bool covers(const ProposedExclusion& proposal, const DeviceSetup& setup);

/// What to paste into the class in plan_class_spec.xml.
std::string exclusion_xml(const ProposedExclusion& proposal);
/// The members by their names, but `hosts` as `failing_hosts` and `sample_hosts`; and `xml`.
Json exclusion_json(const ProposedExclusion& proposal);

}  // namespace hostfit::server
