#include "releases/experience.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decide/rollout.hpp"
#include "support/json.hpp"

namespace hostfit::server {
namespace {

constexpr std::string_view speeds_memo = "speeds";

void visit_speed(auto& speed, auto&& field) {
  field("app", speed.version.app);
  field("version", speed.version.number);
  field("platform", speed.version.platform);
  field("plan_class", speed.version.plan_class);
  field("content", speed.content_id);
  field("model", speed.model);
  field("driver", speed.driver);
  field("real_jobs", speed.of_real_jobs);
  field("share_of_peak", speed.share_of_peak);
}

std::vector<LearnedSpeed> load_speeds(const Store& store) {
  const std::optional<std::string> text = store.memo(speeds_memo);
  std::vector<LearnedSpeed> speeds;
  if (!text) return speeds;
  try {
    for (const Json& entry : Json::parse(*text)) {
      visit_speed(speeds.emplace_back(),
                  [&](const char* key, auto& value) { entry.at(key).get_to(value); });
    }
  } catch (const Json::exception&) {
    speeds.clear();  // They are only a summary of the trials, which a server soon writes anew.
  }
  return speeds;
}

}  // namespace

Experience load_experience(const Store& store) { return {store.halts(), load_speeds(store)}; }

std::vector<const AppVersion*> halted_versions(const Project& project,
                                               const Experience& experience) {
  std::vector<const AppVersion*> halted;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!is_withdrawn(app, version) && experience.is_halted(version)) halted.push_back(&version);
    }
  }
  return halted;
}

std::vector<const AppVersion*> resume_versions(
    Store& store, const Project& project, const std::function<bool(const AppVersion&)>& is_meant) {
  const Experience experience(store.halts(), {});
  std::vector<const AppVersion*> versions = halted_versions(project, experience);
  std::erase_if(versions, [&](const AppVersion* version) { return !is_meant(*version); });
  for (const AppVersion* version : versions) {
    HaltRecord halt = *experience.last_halt_of(*version);
    halt.resumed = current_time();
    store.save_halt(halt);
  }
  return versions;
}

bool save_speeds(Store& store, std::span<const LearnedSpeed> speeds) {
  Json list = Json::array();
  for (const LearnedSpeed& speed : speeds) {
    Json& entry = list.emplace_back(Json::object());
    visit_speed(speed, [&](const char* key, const auto& value) { entry[key] = value; });
  }
  const std::string text = to_json_line(list);
  if (store.memo(speeds_memo).value_or("[]") == text) return false;
  store.save_memo(speeds_memo, text);
  return true;
}

}  // namespace hostfit::server
