#include "routes/page/judgement.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "decide/history.hpp"
#include "decide/selection_output.hpp"
#include "decide/verdict_output.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/project_view.hpp"

namespace hostfit::server::web {
namespace {

/// A loser that passes was outranked; one that is unknown might have been sent.
Outcome outcome_of(const Query& query, const App& app, const Loser& loser) {
  const auto version = std::ranges::find_if(app.versions, [&](const AppVersion& candidate) {
    return candidate.number == loser.number && candidate.platform == loser.platform &&
           candidate.plan_class == loser.plan_class;
  });
  if (version == app.versions.end()) return Outcome::fail;
  return judge_version(query, app, *version).outcome;
}

Json selection_with_outcomes(const Query& query, const Selection& selection) {
  Json object = selection_to_json(selection);
  bool undecided = false;
  for (std::size_t at = 0; at < selection.losers.size(); ++at) {
    const Outcome outcome = outcome_of(query, *selection.app, selection.losers[at]);
    object["losers"][at]["outcome"] = to_string(outcome);
    undecided = undecided || outcome == Outcome::unknown;
  }
  const Outcome without_choice = undecided ? Outcome::unknown : Outcome::fail;
  object["outcome"] = to_string(selection.choice ? Outcome::pass : without_choice);
  return object;
}

Json verdict_to_json(const Query& query, const PlanClass& plan_class) {
  const Explanation explanation = explain(plan_class, query.facts, query.context);
  const std::vector<Reason> grounds = reasons(plan_class, query.facts, query.context);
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

Json judgement_to_json(const Project& project, const Host& host,
                       std::span<const TrialRecord> trials) {
  const HostFacts facts(host, project.dialect, project.settings);
  const Context context;
  const TrialHistory history(host, trials);
  const Query query{project, facts, context,
                    [&](const AppVersion& version, const Verdict& verdict) {
                      return history.experience(version, verdict);
                    }};

  Json object = Json::object();
  object["machine"] = machine_to_json(host);
  Json& selections = object["selections"] = Json::array();
  for (const Selection& selection : select_all(query)) {
    selections.push_back(selection_with_outcomes(query, selection));
  }
  Json& verdicts = object["verdicts"] = Json::array();
  for (const auto& plan_class : classes_of(project)) {
    verdicts.push_back(verdict_to_json(query, *plan_class));
  }
  return object;
}

}  // namespace hostfit::server::web
