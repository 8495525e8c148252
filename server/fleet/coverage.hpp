#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/project.hpp"
#include "fleet/groups.hpp"
#include "fleet/sweep.hpp"
#include "model/enum_names.hpp"

// Whom a project reaches. A host whose source lacks a deciding fact is `unknown`, and in no other
// figure of that row.
namespace hostfit::server {

/// One condition of a class, in the order in which they decide.
struct FunnelStep {
  std::string tag;
  std::string text;           ///< Such as "GPU memory: at least 4096 MiB".
  std::uint64_t refused = 0;  ///< Hosts for which this is the first condition to fail.
  std::uint64_t unknown = 0;  ///< Hosts that fail nothing, and for which this is the first unknown.
  std::uint64_t remaining = 0;  ///< Hosts that neither this step nor an earlier one took away.

  bool operator==(const FunnelStep&) const = default;
};

struct ClassCoverage {
  std::string name;
  std::string resource;  ///< Empty when a pattern picks the device.
  std::string fault;     ///< Why it refuses every host, if it is faulty or unknown.
  Amount reached;
  std::uint64_t unknown = 0;
  std::uint64_t refused = 0;
  std::vector<FunnelStep> funnel;

  bool operator==(const ClassCoverage&) const = default;
};

struct VersionCoverage {
  std::uint32_t version = 0;  ///< 108 for 1.08.
  std::string platform;
  std::string plan_class;
  std::string fault;
  Amount able;    ///< Hosts that could be sent it,
  Amount chosen;  ///< and those for which it is the best, as far as their facts are known.
  std::uint64_t unknown = 0;
  /// What its build needs, as the last steps before `able`.
  std::vector<FunnelStep> needs;

  bool operator==(const VersionCoverage&) const = default;
};

struct AppCoverage {
  std::string name;
  Amount served;
  std::uint64_t unknown = 0;
  std::vector<VersionCoverage> versions;  ///< In the order of `App::versions`.

  bool operator==(const AppCoverage&) const = default;
};

/// A condition, and the hosts that fail it although they have the class's kind of processor.
struct Obstacle {
  std::string plan_class;
  std::string tag;
  std::string text;
  std::uint64_t hosts = 0;
  std::uint64_t only_obstacle = 0;  ///< Those that pass all else.

  bool operator==(const Obstacle&) const = default;
};

enum class GapKind {
  no_build,   ///< Nothing is offered for this kind of processor on these platforms.
  refused,    ///< Something is, and it refuses them.
  no_driver,  ///< The device has no working driver, so that no build could use it.
};

constexpr auto names_of(GapKind /*tag*/) { return name_list("no_build", "refused", "no_driver"); }

/// Processors of one kind that get no work.
struct Gap {
  std::string resource;
  GapKind kind = GapKind::no_build;
  std::string summary;  ///< Such as "An Intel GPU build would add 1,204 hosts".
  Amount amount;
  std::uint64_t idle_hosts = 0;  ///< Those that get no work for any other processor either.
  std::vector<Count> platforms;
  std::vector<Count> models;
  std::vector<SampleHost> samples;

  bool operator==(const Gap&) const = default;
};

struct Coverage {
  Extent extent;
  Flops flops;    ///< Of every processor in the fleet.
  Amount served;  ///< Hosts that get any version; without apps, those that pass any class.
  std::uint64_t unknown = 0;
  std::uint64_t unserved = 0;
  std::vector<ClassCoverage> classes;  ///< The file's, then the stock ones that versions name.
  std::vector<AppCoverage> apps;
  std::vector<Obstacle> refusals;   ///< The commonest first.
  std::vector<Gap> gaps;            ///< The largest first.
  std::vector<std::string> faults;  ///< The project's, as "file:line: message".

  bool operator==(const Coverage&) const = default;
};

Coverage measure_coverage(const Store& store, const Project& project, const Sweep& sweep = {});

/// The hosts that are served, unknown or unserved.
HostTest is_reached(const Project& project, Outcome outcome);

/// The figures of a `Gap`: all its hosts, the idle ones, or those of some platforms or models.
enum class GapFigure { all, idle, platforms, models };

constexpr auto names_of(GapFigure /*tag*/) {
  return name_list("all", "idle", "platforms", "models");
}

/// `fits` is asked only for platforms and models.
HostTest is_in_gap(const Project& project, std::string resource, GapKind kind, GapFigure figure,
                   LabelTest fits);

}  // namespace hostfit::server
