#include "routes/page/project_view.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "hostfit/plan_classes/inspection.hpp"

namespace hostfit::server::web {
namespace {

Json requirements_to_json(const PlanClass& plan_class) {
  Json list = Json::array();
  for (const Requirement& requirement : requirements(plan_class)) {
    list.push_back({{"tag", requirement.tag}, {"text", requirement.text}});
  }
  return list;
}

Json class_to_json(const PlanClass& plan_class) {
  Json object = Json::object();
  object["name"] = class_name(plan_class);
  object["resource"] = defined_resource(plan_class);
  object["faulty"] = !class_fault(plan_class).empty();
  object["requirements"] = requirements_to_json(plan_class);
  return object;
}

Json app_to_json(const App& app, const Experience* experience) {
  Json object = Json::object();
  object["name"] = app.name;
  object["friendly_name"] = app.friendly_name;
  Json& list = object["versions"] = Json::array();
  for (const AppVersion& version : app.versions) {
    Json& item = list.emplace_back();
    item["version"] = version.number;
    item["platform"] = version.platform;
    item["plan_class"] = version.plan_class;
    item["beta"] = version.beta || app.beta;
    item["offered"] =
        !version.deprecated && version.fault.empty() && version.number >= app.min_version;
    // Its class's conditions, and then what its own files need.
    item["requirements"] = version.rules ? requirements_to_json(*version.rules) : Json::array();
    item["min_client"] = version.min_client ? Json(to_string(*version.min_client)) : Json();
    item["max_client"] = version.max_client ? Json(to_string(*version.max_client)) : Json();
    item["download_bytes"] = version.download_bytes;
    item["rollout_percent"] = version.rollout_percent ? Json(*version.rollout_percent) : Json();
    item["halted"] = experience != nullptr && experience->is_halted(version);
  }
  return object;
}

}  // namespace

std::vector<std::shared_ptr<const PlanClass>> classes_of(const Project& project) {
  std::vector<std::shared_ptr<const PlanClass>> classes;
  std::set<std::string> listed;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!version.plan_class.empty() && listed.insert(version.plan_class).second) {
        classes.push_back(project.classes.find(version.plan_class));
      }
    }
  }
  for (const std::string& name : project.classes.names()) {
    if (listed.insert(name).second) classes.push_back(project.classes.find(name));
  }
  return classes;
}

Json project_to_json(const Project& project, const Experience* experience) {
  Json object = Json::object();
  object["name"] = project.name;
  object["offers_survey"] = project.survey.has_value();
  object["platforms"] = offered_platforms(project);
  Json& apps = object["apps"] = Json::array();
  for (const App& app : project.apps) apps.push_back(app_to_json(app, experience));
  Json& classes = object["classes"] = Json::array();
  for (const auto& plan_class : classes_of(project)) classes.push_back(class_to_json(*plan_class));
  return object;
}

}  // namespace hostfit::server::web
