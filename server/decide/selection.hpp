#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/project.hpp"

// Choosing an app version for a host. Like evaluation, it is a pure function.
namespace hostfit::server {

/// What a host's own trials have shown about a version.
struct Experience {
  bool keeps_failing = false;
  std::optional<Flops> measured_flops;  ///< Ranks the version in place of its projected speed.
};

/// One host asking one project. All that it refers to must outlive it and the answers to it.
struct Query {
  const Project& project;
  const HostFacts& facts;
  const Context& context;
  /// Asked only about versions that pass.
  std::function<Experience(const AppVersion&, const Verdict&)> experience;
  /// What one job needs, which may be more than a 32-bit process can have.
  std::optional<Bytes> job_memory;
};

struct Choice {
  const AppVersion* version = nullptr;  ///< Null when the host brings its own apps,
  const OwnAppVersion* own = nullptr;   ///< and then this is set.
  Verdict verdict;

  [[nodiscard]] std::uint32_t number() const { return own ? own->version : version->number; }
  [[nodiscard]] const std::string& platform() const {
    return own ? own->platform : version->platform;
  }
  [[nodiscard]] const std::string& plan_class() const {
    return own ? own->plan_class : version->plan_class;
  }
  [[nodiscard]] std::string command_line() const;
};

/// The best version of `app` for one of the host's resources. Builds no text.
/// `undecided` is set when a version was passed over only because its verdict is unknown.
std::optional<Choice> choose(const Query& query, const App& app, std::string_view resource,
                             bool* undecided = nullptr);

/// Whether `version` could be sent to the host, whatever its rivals, and with what usage.
Verdict judge_version(const Query& query, const App& app, const AppVersion& version);

struct Loser {
  std::uint32_t number = 0;
  std::string platform;
  std::string plan_class;
  std::vector<Reason> reasons;
};

/// A choice with its grounds.
struct Selection {
  const App* app = nullptr;
  std::string resource;
  std::optional<Choice> choice;
  std::vector<std::string> devices;  ///< Those that pass the chosen version's class.
  std::vector<Loser> losers;         ///< The other versions for this resource, the nearest first.
  std::vector<Reason> reasons;       ///< With no choice: why, the deciding reason first.
  std::string way_out;               ///< With no choice: what would change that, if anything.
  bool needs_hardware = false;       ///< No software or setting would: `way_out` names hardware.
};

Selection select(const Query& query, const App& app, std::string_view resource);

/// A selection for each resource that the host has, of every app or of the one named.
std::vector<Selection> select_all(const Query& query, std::string_view only_app = {});

}  // namespace hostfit::server
