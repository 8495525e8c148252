#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/groups.hpp"
#include "fleet/sweep.hpp"
#include "model/finding_codes.hpp"

// The problems that surveys found on the fleet's hosts, and what mending each would gain.
namespace hostfit::server {

struct CommonFinding {
  FindingCode code{};
  std::uint64_t hosts = 0;  ///< Those that have it.
  /// The hosts that would then get a version, or a faster one, and the peak speed that this adds.
  Amount gain;
  /// Of `gain`, the hosts whose GPU no driver describes. Each is taken to pass, and where its speed
  /// is unknown, to have that of the fleet's average host with a working GPU of that maker.
  std::uint64_t estimated_hosts = 0;
  std::vector<SampleHost> samples;

  bool operator==(const CommonFinding&) const = default;
};

struct FleetFindings {
  Extent extent;
  std::uint64_t surveyed_hosts = 0;
  std::uint64_t hosts_with_findings = 0;
  std::vector<CommonFinding> findings;  ///< The commonest first.
};

/// Findings are grouped by their codes alone, so no host's own text stands for others.
FleetFindings count_findings(const Store& store, const Project& project, const Sweep& sweep = {});

/// The `hosts` of a `CommonFinding`, or those of its `gain`. Without a code, those of any.
HostTest has_finding(const Project& project, std::optional<FindingCode> code, bool must_gain);

}  // namespace hostfit::server
