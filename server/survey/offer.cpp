#include "survey/offer.hpp"

#include <algorithm>
#include <set>

#include "decide/terms.hpp"
#include "engine/surveyed.hpp"

namespace hostfit::server {
namespace {

/// A download that fails its check would make the client wait before it calls again.
bool client_accepts_signatures(const ProjectKeys& keys, const std::string& held) {
  const auto leads_from_it = [&](const KeyChange& change) {
    return change.old_key.is_written_in(held);
  };
  return keys.boinc_public && (held.empty() || keys.boinc_public->is_written_in(held) ||
                               std::ranges::any_of(keys.key_changes, leads_from_it));
}

}  // namespace

const AppVersion* survey_version_for(const Snapshot& snapshot, const SchedulerRequest& request) {
  const Project& project = snapshot.project;
  const Host& host = request.host;
  // Earlier clients know nothing of OpenCL, and do not tell a job which card it has.
  if (!project.survey || host.client.version < Version::of(7) ||
      !client_accepts_signatures(snapshot.keys, request.code_sign_key)) {
    return nullptr;
  }
  const std::optional<Bytes> room = disk_room(host, request.disk);
  for (const std::string& platform : host.platforms) {
    for (const AppVersion& version : project.survey->versions) {
      if (version.platform != platform || !snapshot.deliveries.contains(&version)) continue;
      // The job's folder gets a copy of some files.
      if (room && 2 * static_cast<double>(version.download_bytes) > room->value) continue;
      const HostFacts facts(host, project.dialect, project.settings);
      if (!version.rules || evaluate(*version.rules, facts, {}).outcome == Outcome::pass) {
        return &version;
      }
    }
  }
  return nullptr;
}

std::vector<std::string> libraries_to_survey(const Project& project, std::string_view platform) {
  std::set<std::string> needed;
  for (const App& app : project.apps) {
    const auto own = std::ranges::find(app.by_platform, platform, &PlatformVersions::platform);
    if (own == app.by_platform.end()) continue;
    for (const std::size_t place : own->places) {
      const AppVersion& version = app.versions[place];
      if (!version.rules || version.deprecated) continue;
      for (const std::string_view name : libraries_judged_by(*version.rules)) needed.emplace(name);
    }
  }
  constexpr std::size_t most_names = 200;
  constexpr std::size_t most_bytes = 4000;
  std::vector<std::string> names;
  std::size_t bytes = 0;
  for (const std::string& name : needed) {
    bytes += name.size() + 1;
    if (bytes > most_bytes || names.size() == most_names) break;
    names.push_back(name);
  }
  return names;
}

}  // namespace hostfit::server
