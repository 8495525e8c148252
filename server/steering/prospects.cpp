#include "steering/prospects.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string_view>

#include "decide/answer_json.hpp"
#include "decide/ranking.hpp"
#include "steering/class_export.hpp"

namespace hostfit::server {
namespace {

std::vector<const AppVersion*> marked_versions(const Steering& steering, const Question& question) {
  const Marks marks = steering.marks_for(question);
  std::vector<const AppVersion*> versions;
  for (const App& app : steering.steered().apps) {
    for (const AppVersion& version : app.versions) {
      if (version.deprecated || !platform_rank(question.host(), version.platform)) continue;
      if (version.plan_class.empty() || marks.has(version.plan_class)) versions.push_back(&version);
    }
  }
  return versions;
}

}  // namespace

Prospects prospects_of(const Steering& steering, const Question& question) {
  Prospects prospects;
  if (has_export_in_place(question.project())) {
    prospects.mode = GatewayMode::steer;
    prospects.candidates = marked_versions(steering, question);
  }
  prospects.refusals = steering.explain_no_work(question, question.resources(), prospects.mode);
  for (const std::string_view resource : question.resources()) {
    const auto is_for_it = [&](const NoWork& each) { return each.selection.resource == resource; };
    if (std::ranges::none_of(prospects.refusals, is_for_it)) {
      prospects.unrefused.emplace_back(resource);
    }
  }
  return prospects;
}

Json prospects_to_json(const Prospects& prospects) {
  Json object = Json::object();
  const bool steers = prospects.mode == GatewayMode::steer;
  object["mode"] = steers ? "steer" : "watch";
  object["may_be_sent"] = steers ? Json::array() : Json();
  for (const AppVersion* version : prospects.candidates) {
    add_version_keys(object["may_be_sent"].emplace_back(), key_of(build_of(*version)));
  }
  object["refusals"] = Json::array();
  for (const NoWork& refusal : prospects.refusals) {
    object["refusals"].push_back({{"app", refusal.selection.version.app},
                                  {"resource", refusal.selection.resource},
                                  {"reason", refusal.selection.reason},
                                  {"message", refusal.message}});
  }
  object["unrefused"] = prospects.unrefused;
  return object;
}

}  // namespace hostfit::server
