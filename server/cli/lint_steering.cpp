#include "cli/lint_steering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "decide/rollout.hpp"
#include "engine/internals.hpp"
#include "model/platforms.hpp"
#include "steering/class_export.hpp"
#include "steering/loaded_versions.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

using SteeredVersions = std::vector<const AppVersion*>;

LocatedFinding about(const Project& project, const AppVersion& version, Severity severity,
                     std::string code, std::string message, std::string fix) {
  return {place_of(project, version),
          {0, severity, std::move(code), version.plan_class, std::move(message), std::move(fix)}};
}

std::string full_label(const AppVersion& version) { return version.app + ' ' + label_of(version); }

std::string own_class_fix(const AppVersion& version) {
  return fmt::format(
      "give it a class of its own, which needs only a <name> and <extends>{}</extends>",
      version.plan_class);
}

constexpr const char* first_class_fix =
    "publish it again in a folder PLATFORM__CLASS, with a class that needs only a <name>, and "
    "deprecate this one";

/// Whether one host may have both platforms, as a 64-bit one has the 32-bit one of its system.
bool may_meet(std::string_view one, std::string_view other) {
  const PlatformTraits a = traits_of_platform(one);
  const PlatformTraits b = traits_of_platform(other);
  return a.os == b.os && (a.cpu == b.cpu || a.os == Os::macos || a.os == Os::windows);
}

/// The other loaded versions whose fate is tied to this one's, since a mark is for a whole class.
SteeredVersions classmates_of(const AppVersion& version, const SteeredVersions& loaded) {
  SteeredVersions mates;
  for (const AppVersion* other : loaded) {
    if (other != &version && other->plan_class == version.plan_class &&
        may_meet(other->platform, version.platform)) {
      mates.push_back(other);
    }
  }
  return mates;
}

/// The highest live version that BOINC does not load because of this one. Null when there is none.
const AppVersion* hidden_by(const Project& project, const AppVersion& version) {
  const App& app = find_app(project, version.app);
  const auto found = std::ranges::find_if(app.versions, [&](const AppVersion& other) {
    return other.number < version.number && other.number >= app.min_version && !other.deprecated &&
           other.platform == version.platform && other.plan_class == version.plan_class;
  });
  return found == app.versions.end() ? nullptr : &*found;
}

bool ask_the_same(const AppVersion& a, const AppVersion& b) {
  return fingerprint(*a.rules) == fingerprint(*b.rules);
}

class SteeringLint {
 public:
  explicit SteeringLint(const Project& project)
      : project_(project), loaded_(loaded_by_boinc(project)) {}

  std::vector<LocatedFinding> run() {
    check_export();
    for (const AppVersion* version : loaded_) {
      if (version->plan_class.empty()) {
        add(*version, Severity::warning, "cannot-steer",
            "steering cannot keep this version from any host, because BOINC never judges a version "
            "that has no plan class",
            first_class_fix);
      } else if (version->rules && class_fault(*version->rules).empty()) {
        check_driver(*version);
        check_classmates(*version);
        check_predecessor(*version);
      }
    }
    return std::move(all_);
  }

 private:
  void add(const AppVersion& version, Severity severity, std::string code, std::string message,
           std::string fix) {
    all_.push_back(
        about(project_, version, severity, std::move(code), std::move(message), std::move(fix)));
  }

  void check_export() {
    const ClassExport exported = export_classes(project_);
    for (const ExportProblem& problem : exported.problems) {
      all_.push_back({project_.class_file.string(),
                      {0, problem.forbids_export() ? Severity::error : Severity::warning,
                       problem.is_left_out ? "cannot-export" : "steered-usage", problem.plan_class,
                       "for steering, " + problem.message(), problem.limit.remedy}});
    }
    if (!has_export_in_place(project_)) return;
    for (std::string& sentence : drift_from(exported, project_)) {
      all_.push_back({(project_.folder / boinc_class_file).string(),
                      {0, Severity::error, "drift", {}, std::move(sentence)}});
    }
  }

  void check_driver(const AppVersion& version) {
    if (!keeps_cpu_driver_to_itself(*version.rules)) return;
    add(version, Severity::warning, "driver-not-told",
        "steering chooses an OpenCL CPU driver for this version, but the app is not told which",
        fmt::format(
            "put {{opencl_driver}} into the <cmdline> of the class {}, as the app expects it",
            in_quotes(version.plan_class)));
  }

  // Each pair is reported once, at the later of the two.
  void check_classmates(const AppVersion& version) {
    const auto place = std::ranges::find(loaded_, &version);
    const SteeredVersions mates = classmates_of(version, {loaded_.begin(), place});
    if (mates.empty()) return;
    const auto unlike = std::ranges::find_if(
        mates, [&](const AppVersion* other) { return !ask_the_same(version, *other); });
    const bool differs = unlike != mates.end();
    add(version, differs ? Severity::warning : Severity::note, "shared-class",
        fmt::format("this version shares its class with {}, so when steering, a host {} loses both",
                    full_label(differs ? **unlike : *mates.front()),
                    differs ? "that lacks what one of their programs needs"
                            : "on which one of them keeps failing"),
        own_class_fix(version));
  }

  void check_predecessor(const AppVersion& version) {
    const AppVersion* const hidden = hidden_by(project_, version);
    if (hidden == nullptr || is_partly_rolled_out(version) || ask_the_same(version, *hidden))
      return;
    add(version, Severity::note, "hidden-version",
        fmt::format("this version's programs need other things than those of {0}, and a host from "
                    "which steering keeps it does not get {0} instead, since BOINC loads only the "
                    "highest version of a class",
                    version_text(hidden->number)),
        own_class_fix(version));
  }

  const Project& project_;
  SteeredVersions loaded_;
  std::vector<LocatedFinding> all_;
};

}  // namespace

std::vector<LocatedFinding> lint_steering(const Project& project) {
  return SteeringLint(project).run();
}

std::vector<LocatedFinding> lint_steered_rollouts(const Project& project) {
  std::vector<LocatedFinding> all;
  const SteeredVersions loaded = loaded_by_boinc(project);
  for (const AppVersion* version : loaded) {
    if (!is_partly_rolled_out(*version)) continue;
    const auto add = [&](const std::string& why, std::string fix) {
      all.push_back(about(project, *version, Severity::error, "rollout-needs-class",
                          "behind the gateway a rollout needs a plan class of its own: " + why,
                          std::move(fix)));
    };
    SteeredVersions mates = classmates_of(*version, loaded);
    // Builds of one release have the same hosts in their share.
    std::erase_if(mates, [&](const AppVersion* other) {
      return other->app == version->app && other->number == version->number &&
             other->rollout_percent == version->rollout_percent;
    });
    if (version->plan_class.empty()) {
      add("BOINC sends a version that has no class to every host", first_class_fix);
    } else if (const AppVersion* const hidden = hidden_by(project, *version)) {
      add(fmt::format("BOINC loads only the highest version of a class, so the hosts outside the "
                      "share would lose {} too",
                      version_text(hidden->number)),
          own_class_fix(*version));
    } else if (!mates.empty()) {
      add(fmt::format("the hosts outside the share would lose {} too", full_label(*mates.front())),
          own_class_fix(*version));
    }
  }
  return all;
}

}  // namespace hostfit::server
