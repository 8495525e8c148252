#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/diff.hpp"
#include "fleet/walk.hpp"
#include "model/enum_names.hpp"

// The hosts behind a count. A test refers to the projects that it was made from.
namespace hostfit::server {

/// Whether a host belongs to a group. Each thread uses a copy of its own.
using HostTest = std::function<bool(const Member&)>;

/// Whether a label of a list of `Count`s is one of those in question.
using LabelTest = std::function<bool(std::string_view)>;

struct HostGroup {
  Extent extent;
  std::uint64_t hosts = 0;
  std::vector<HostId> newest;  ///< The newest first. In an estimate, only hosts of the sample.
};

HostGroup find_group(const Store& store, const HostTest& test, std::size_t most_listed,
                     const Sweep& sweep = {});

/// Hosts to which the class gives this verdict.
HostTest has_verdict(const Project& project, std::string_view plan_class, Outcome outcome);

/// The figures of a `FunnelStep` and of an `Obstacle`.
enum class StepFigure {
  refused,
  unknown,
  remaining,
  not_refused,  ///< Those that remain, and those that are unknown so far.
  obstacle,
  only_obstacle,
};

constexpr auto names_of(StepFigure /*tag*/) {
  return name_list("refused", "unknown", "remaining", "not_refused", "obstacle", "only_obstacle");
}

HostTest is_at_step(const Project& project, std::string_view plan_class, std::size_t step,
                    StepFigure figure);

/// The figures of a `VersionCoverage`, and those between them.
enum class VersionFigure {
  chosen,
  able,
  outranked,
  unknown,
  barred,      ///< Its class does not refuse them, but its platform or own limits do.
  lacks_need,  ///< `need` is the first of its build's needs that they lack.
  meets_needs  ///< Nothing but a need from `need` onwards refuses them.
};

constexpr auto names_of(VersionFigure /*tag*/) {
  return name_list("chosen", "able", "outranked", "unknown", "barred", "lacks_need", "meets_needs");
}

HostTest stands_with_version(const Project& project, const AppVersion& version,
                             VersionFigure figure, std::size_t need = 0);

/// Hosts with a trial or job that failed, and of which `fits` holds.
HostTest has_failure(std::function<bool(const TrialRecord&)> fits);

/// Hosts that `diff_fleet` counts under this effect: in any change, or in one that `fits`.
HostTest feels_effect(const Project& before, const Project& after, Basis basis, Effect effect,
                      std::function<bool(const FleetChange&)> fits = nullptr);

}  // namespace hostfit::server
