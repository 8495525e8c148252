#include "fleet/app_pair.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/internals.hpp"

namespace hostfit::server {
namespace {

/// All that selection reads of a version, apart from its name.
auto traits_of(const AppVersion& version) {
  return std::tuple(version.rules ? fingerprint(*version.rules) : 0, version.beta,
                    version.deprecated, version.min_client, version.max_client,
                    version.fault.empty(), version.download_bytes, version.content_id,
                    version.rollout_percent);
}

void match_versions(AppPair& pair) {
  std::map<std::tuple<std::uint32_t, std::string, std::string>, int> places;
  for (const Side side : {Side::after, Side::before}) {
    if (pair.apps[side] == nullptr) continue;
    for (const AppVersion& version : pair.apps[side]->versions) {
      const auto [entry, is_new] =
          places.try_emplace({version.number, version.platform, version.plan_class},
                             static_cast<int>(pair.versions.size()));
      if (is_new) pair.versions.emplace_back();
      pair.versions[entry->second].versions[side] = &version;
      pair.places[side].push_back(entry->second);
    }
  }
}

/// Returns whether the app as a whole is untouched.
bool mark_untouched_versions(AppPair& pair) {
  const auto [before, after] = pair.apps;
  if (before == nullptr || after == nullptr) return false;
  if (before->min_version != after->min_version || before->beta != after->beta) return false;
  for (VersionPair& version : pair.versions) {
    const auto [was, is] = version.versions;
    version.is_touched = was == nullptr || is == nullptr || traits_of(*was) != traits_of(*is);
  }
  return std::ranges::none_of(pair.versions, &VersionPair::is_touched);
}

}  // namespace

Both<const PlanClass*> VersionPair::rules() const {
  const auto of = [](const AppVersion* version) {
    return version ? version->rules.get() : nullptr;
  };
  return {of(versions.before), of(versions.after)};
}

std::vector<AppPair> touched_apps(const Both<const Project*>& projects) {
  std::map<std::string, Both<const App*>> by_name;
  for (const Side side : {Side::before, Side::after}) {
    for (const App& app : projects[side]->apps) by_name[app.name][side] = &app;
  }
  const bool same_settings =
      derive_same_facts(*projects.before, *projects.after) &&
      projects.before->prefer_primary_platform == projects.after->prefer_primary_platform;
  std::vector<AppPair> pairs;
  for (const auto& [name, apps] : by_name) {
    AppPair pair{name, apps};
    match_versions(pair);
    if (!same_settings || !mark_untouched_versions(pair)) pairs.push_back(std::move(pair));
  }
  return pairs;
}

}  // namespace hostfit::server
