#include "routes/page/judgement.hpp"

#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/project_view.hpp"

namespace hostfit::server::web {
namespace {

Json ruling_with_outcomes(const Question& question, const Ruling& ruling) {
  const Grounds grounds = grounds_of(question, ruling);
  Json object = ruling_to_json(ruling, grounds);
  for (std::size_t at = 0; at < grounds.losers.size(); ++at) {
    object["losers"][at]["outcome"] = to_string(grounds.losers[at].outcome);
  }
  object["outcome"] = to_string(ruling.outcome());
  return object;
}

Json verdict_to_json(const Question& question, const PlanClass& plan_class) {
  const Explanation explanation = explain(plan_class, question.facts(), question.context());
  const std::vector<Reason> grounds = reasons(plan_class, question.facts(), question.context());
  Json object = Json::object();
  object["name"] = class_name(plan_class);
  object["outcome"] = to_string(explanation.verdict.outcome);
  object["reason"] = grounds.empty() ? "" : grounds.front().message;
  object["findings"] = findings_to_json(explanation.host);
  Json& devices = object["devices"] = Json::array();
  for (const DeviceFindings& device : explanation.devices) {
    Json& item = devices.emplace_back();
    item["name"] = device.name;
    item["outcome"] = to_string(device.outcome);
    item["chosen"] = device.chosen;
    item["findings"] = findings_to_json(device.findings);
  }
  object["repairs"] = explanation.repairs;
  object["way_out"] = explanation.way_out;
  return object;
}

}  // namespace

Json judgement_to_json(const Question& question) {
  Json object = Json::object();
  object["machine"] = machine_to_json(question.host());
  Json& selections = object["selections"] = Json::array();
  for (const Ruling& ruling : decide(question).rulings) {
    selections.push_back(ruling_with_outcomes(question, ruling));
  }
  object["assumed"] = reasons_to_json(assumptions_of(question));
  Json& verdicts = object["verdicts"] = Json::array();
  for (const auto& plan_class : classes_of(question.project())) {
    verdicts.push_back(verdict_to_json(question, *plan_class));
  }
  return object;
}

}  // namespace hostfit::server::web
