#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/groups.hpp"
#include "fleet/sweep.hpp"
#include "fleet/symptoms.hpp"

// Why versions fail, and what to do about it. Hosts can lie, so a cause shows who stands behind it,
// and nobody but an admin applies its proposal.
namespace hostfit::server {

/// The least that a cause needs, among the hosts that fail.
struct CauseThresholds {
  std::int64_t hosts = 3;
  std::int64_t accounts = 2;
};

enum class Blame : std::uint8_t {
  hosts,  ///< They share something that the working ones lack.
  build,
  unknown,  ///< Some hosts fail alike, but any condition would also refuse many that work.
};

constexpr auto names_of(Blame /*tag*/) { return name_list("hosts", "build", "unknown"); }

/// The edit that would keep a version from the hosts on which it fails.
struct Proposal {
  std::string xml;                ///< The condition alone.
  std::string file;               ///< Empty when the project is not at hand.
  std::string instruction;        ///< What to do with `paste`.
  std::string paste;              ///< The condition, with whatever the file still lacks around it.
  std::string then;               ///< What else it takes, if anything.
  bool is_for_its_class = false;  ///< `xml` belongs into the class that the versions have now.
};

/// Its texts may hold a host's own words.
struct FailureCause {
  std::string name;  ///< Tells it from the others. It holds no figure, so it outlasts new reports.
  Blame blame = Blame::unknown;
  Symptom symptom;                   ///< The commonest.
  std::string example;               ///< A line of one host's error output.
  std::vector<VersionKey> versions;  ///< They all have one class.
  std::string summary;
  std::string advice;  ///< What would mend the build, if that can be told.

  std::string trait;  ///< As `Suspect::trait`; empty unless the hosts are blamed.
  std::string resource;
  std::string device;  ///< The model that the condition names, if any.
  std::string driver;  ///< The maker of the range of drivers that it names, if any.
  std::string first_driver;
  std::string last_driver;

  std::vector<HostId> hosts;  ///< All that fail, in order.
  std::int64_t failures = 0;
  std::int64_t accounts = 0;
  std::int64_t addresses = 0;  ///< Counted by network: /24, or /48 for IPv6.

  Proposal proposal;                   ///< Empty unless the hosts are blamed.
  std::int64_t refused_hosts = 0;      ///< All that it would refuse, tried or not.
  std::int64_t left_without = 0;       ///< Those with no other version for that processor.
  std::int64_t working_hosts = 0;      ///< Those that it would refuse although they succeed.
  std::int64_t working_elsewhere = 0;  ///< The other hosts on which the versions succeed.
  std::string refusal_text;            ///< These four figures in a sentence.
};

/// The most accounts first. Retired versions, former files and hosts that the project refuses
/// already are left out. It reads the whole fleet, whatever the sweep's sample.
std::vector<FailureCause> find_causes(const Store& store, const Project& project,
                                      CauseThresholds least = {}, Sweep sweep = {});

/// The counts of hosts in a `FailureCause`.
enum class CauseFigure : std::uint8_t {
  failing,
  refused,
  left_without,
  working,
  working_elsewhere
};

constexpr auto names_of(CauseFigure /*tag*/) {
  return name_list("failing", "refused", "left_without", "working", "working_elsewhere");
}

/// A cause is no trait of one host, so this first reads the whole fleet, as `find_causes` does.
/// No host passes the test when no cause has that `name`.
HostTest counts_for_cause(const Store& store, const Project& project, std::string_view name,
                          CauseFigure figure, const Sweep& sweep = {});

}  // namespace hostfit::server
