#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "fleet/findings.hpp"
#include "fleet/json_output.hpp"
#include "releases/rollout_review.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/routes.hpp"
#include "routes/page/sweep_desk.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::size_t failures_listed = 200;

http::Response ask(const PageCall& call, const Inquiry& inquiry) {
  return answer_with(call.desk.ask(inquiry, call.store.state()));
}

Json failures_to_json(const Store& store, const Project& project, const Sweep& sweep) {
  std::int64_t successes = 0;
  std::int64_t failures = 0;
  Json worst = Json::array();
  for (const TrialCount& count : store.trial_counts(sweep.stop)) {
    successes += count.successes;
    failures += count.failures;
    if (count.failures == 0 || worst.size() == failures_listed) continue;
    Json& item = worst.emplace_back();
    add_trial_keys(item, count.version, count.setup);
    item["successes"] = count.successes;
    item["failures"] = count.failures;
    item["failing_hosts"] = count.failing_hosts;
  }
  const std::vector<FailureCause> causes = find_causes(store, project, {}, sweep);
  Json object = causes_to_json(causes);
  for (std::size_t at = 0; at < causes.size(); ++at) object["causes"][at]["name"] = causes[at].name;
  object["successes"] = successes;
  object["failures"] = failures;
  object["worst"] = std::move(worst);
  return object;
}

Json rollouts_to_json(const Store& store, const Project& project, const Sweep& sweep) {
  const Experience experience(store.halts(), {});
  Json list = Json::array();
  for (const RolloutEvidence& evidence : review_rollouts(store, project, experience, sweep.stop)) {
    const AppVersion& version = *evidence.version;
    Json& item = list.emplace_back();
    add_version_keys(item, key_of(build_of(version)));
    item["text"] = evidence_text(evidence);
  }
  return {{"evidence", std::move(list)}};
}

Json fleet_findings_to_json(const FleetFindings& found) {
  Json object = extent_to_json(found.extent);
  object["surveyed_hosts"] = found.surveyed_hosts;
  object["hosts_with_findings"] = found.hosts_with_findings;
  Json& list = object["findings"] = Json::array();
  for (const CommonFinding& finding : found.findings) {
    list.push_back({{"code", to_string(finding.code)},
                    {"title", title_of(finding.code)},
                    {"hosts", finding.hosts},
                    {"gain", {{"hosts", finding.gain.hosts}, {"flops", finding.gain.flops.value}}},
                    {"estimated_hosts", finding.estimated_hosts}});
  }
  return object;
}

}  // namespace

Json extent_to_json(const Extent& extent) {
  return {{"hosts", extent.hosts},
          {"examined", extent.examined},
          {"synthetic", extent.synthetic},
          {"unreadable", extent.unreadable},
          {"estimate", extent.estimate}};
}

http::Response answer_with(const Bulletin& bulletin) {
  return http::json_response(
      200, fmt::format(R"({{"refining":{},"progress":{:.3f},"age_seconds":{},"answer":{}}})",
                       bulletin.refining, bulletin.progress, bulletin.age.count(),
                       bulletin.answer.empty() ? std::string_view("null") : bulletin.answer));
}

http::Response get_fleet(const PageCall& call) {
  const FleetState state = call.store.state();
  Json object = Json::object();
  object["hosts"] = state.hosts;
  object["synthetic"] = state.synthetic_hosts;
  return answer(object);
}

http::Response get_census(const PageCall& call) {
  return ask(call, {.key = "census", .answer = [&store = call.store](const Sweep& sweep) {
                      return to_json_line(census_to_json(take_census(store, sweep)));
                    }});
}

http::Response get_coverage(const PageCall& call) {
  auto measure = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(coverage_to_json(measure_coverage(store, *project, sweep)));
  };
  return ask(call, {.key = "coverage", .project = call.project, .answer = std::move(measure)});
}

http::Response get_findings(const PageCall& call) {
  auto count = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(fleet_findings_to_json(count_findings(store, *project, sweep)));
  };
  return ask(call, {.key = "findings", .project = call.project, .answer = std::move(count)});
}

http::Response get_versions(const PageCall& call) {
  auto report = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(versions_to_json(report_versions(store, *project, sweep)));
  };
  return ask(call, {.key = "versions", .project = call.project, .answer = std::move(report)});
}

http::Response get_rollouts(const PageCall& call) {
  auto review = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(rollouts_to_json(store, *project, sweep));
  };
  return ask(call, {.key = "rollouts",
                    .project = call.project,
                    .can_sample = false,
                    .answer = std::move(review)});
}

http::Response get_failures(const PageCall& call) {
  auto count = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(failures_to_json(store, *project, sweep));
  };
  return ask(call, {.key = "failures",
                    .project = call.project,
                    .can_sample = false,
                    .answer = std::move(count)});
}

http::Response post_diff(const PageCall& call) {
  const Draft draft(call);
  auto diff = [&store = call.store, draft](const Sweep& sweep) {
    return to_json_line(
        diff_to_json(diff_fleet(store, draft.served(), draft.drafted(), sweep, draft.basis())));
  };
  return ask(call, {.key = "diff " + draft.key(),
                    .project = call.project,
                    .is_draft = true,
                    .answer = std::move(diff)});
}

}  // namespace hostfit::server::web
