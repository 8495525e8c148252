#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/sweep.hpp"
#include "model/enum_names.hpp"

// What a change of rules does to the fleet.
namespace hostfit::server {

enum class Effect {
  lost,
  gained,
  changed,  ///< Another version, or the same one with other usage, device or command line.
  unknown,  ///< The change may touch the host, but its source lacks a deciding fact.
};

constexpr auto names_of(Effect /*tag*/) {
  return name_list("lost", "gained", "changed", "unknown");
}

/// The hosts that one cause affects in one way.
struct FleetChange {
  Effect effect = Effect::lost;
  std::string app;  ///< Empty when classes are compared.
  std::string resource;
  std::string before;  ///< A version's label or a class's name; empty for nothing.
  std::string after;
  std::string tag;    ///< The deciding condition, or a word such as "added", "removed", "usage".
  std::string cause;  ///< Such as "GPU memory: at least 2048 MiB -> at least 4096 MiB".
  Amount amount;
  std::vector<SampleHost> samples;

  bool operator==(const FleetChange&) const = default;
};

/// A host counts once in each figure that fits it: it can lose one thing and gain another.
struct Diff {
  Extent extent;
  bool compares_versions = false;  ///< Else classes.
  std::uint64_t gained = 0;
  std::uint64_t lost = 0;
  std::uint64_t changed = 0;
  std::uint64_t unknown = 0;
  std::uint64_t unaffected = 0;
  /// Hosts that are known to get, on either side, an app or class that the change touches.
  std::uint64_t concerned = 0;
  std::vector<FleetChange> changes;     ///< By effect, then the largest first.
  std::vector<std::string> old_faults;  ///< As "file:line: message". A fault refuses every host.
  std::vector<std::string> new_faults;

  bool operator==(const Diff&) const = default;
};

/// What is compared: the version chosen for each app and resource of each host, or each class's
/// verdict. Where neither side has an app, it is always classes.
enum class Basis { versions, classes };

constexpr auto names_of(Basis /*tag*/) { return name_list("versions", "classes"); }

/// rules.hpp makes a side from a class file.
Diff diff_fleet(const Store& store, const Project& before, const Project& after,
                const Sweep& sweep = {}, Basis basis = Basis::versions);

}  // namespace hostfit::server
