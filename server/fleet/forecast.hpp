#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/sweep.hpp"
#include "model/enum_names.hpp"

// What steering would change for the hosts that call BOINC's scheduler. That scheduler tries every
// version that a host may have, so all of those are compared, and not just the best.
namespace hostfit::server {

enum class SteeringEffect {
  withheld,     ///< BOINC may send the version now, and would not.
  offered,      ///< The other way round.
  told,         ///< Its command line would gain words.
  unsteerable,  ///< The rules refuse it, but it has no class, so BOINC would go on sending it.
};

constexpr auto names_of(SteeringEffect /*tag*/) {
  return name_list("withheld", "offered", "told", "unsteerable");
}

/// The hosts for which one cause has one effect on one version.
struct SteeringChange {
  SteeringEffect effect = SteeringEffect::withheld;
  std::string app;
  std::string version;  ///< Its label.
  std::string tag;      ///< The deciding condition, or a word such as "shared_class" or "cmdline".
  std::string reason;   ///< As it holds for the first of the hosts.
  std::uint64_t hosts = 0;
  /// Of the hosts from which it is withheld, those left with no version of the app for its
  /// resource.
  std::uint64_t left_without = 0;
  /// How the stored real jobs of this version ended on these hosts.
  std::uint64_t failed_jobs = 0;
  std::uint64_t succeeded_jobs = 0;
  std::vector<SampleHost> samples;
};

/// A host counts once in each figure that fits it.
struct Forecast {
  Extent extent;
  std::uint64_t stranded =
      0;  ///< Hosts that may have some version now, and would have none at all.
  std::uint64_t withheld = 0;
  std::uint64_t offered = 0;
  std::uint64_t told = 0;
  std::uint64_t unsteerable = 0;
  std::uint64_t unaffected = 0;
  std::uint64_t not_judged = 0;         ///< Hosts that are not known from a scheduler request.
  std::vector<SteeringChange> changes;  ///< By effect, then the largest first.
  std::vector<std::string> objections;  ///< Why `export-classes` would refuse.
  std::vector<std::string> faults;      ///< Of the rules, as "file:line: message".
};

/// The project must have BOINC's own class file, if any. Throws `InputError` when BOINC cannot read
/// that file.
Forecast forecast_steering(const Store& store, const Project& project, const Sweep& sweep = {});

}  // namespace hostfit::server
