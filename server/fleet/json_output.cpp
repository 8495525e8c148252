#include "fleet/json_output.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "formats/json_record.hpp"

namespace hostfit::server {

void visit_fields(Like<Extent> auto& extent, auto&& field) {
  field("hosts", extent.hosts);
  field("examined", extent.examined);
  field("synthetic", extent.synthetic);
  field("unreadable", extent.unreadable);
  field("estimate", extent.estimate);
}

void visit_fields(Like<Amount> auto& amount, auto&& field) {
  field("hosts", amount.hosts);
  field("flops", amount.flops);
}

void visit_fields(Like<Count> auto& count, auto&& field) {
  field("label", count.label);
  field("hosts", count.hosts);
}

void visit_fields(Like<SampleHost> auto& host, auto&& field) {
  field("id", host.id);
  field("description", host.description);
}

void visit_fields(Like<Census> auto& census, auto&& field) {
  visit_fields(census.extent, field);
  field("cpu_flops", census.cpu_flops);
  field("gpu_flops", census.gpu_flops);
  field("sources", census.sources);
  field("systems", census.systems);
  field("platforms", census.platforms);
  field("cpu_vendors", census.cpu_vendors);
  field("gpu_vendors", census.gpu_vendors);
  field("gpu_models", census.gpu_models);
  field("opencl_versions", census.opencl_versions);
  field("gpu_drivers", census.gpu_drivers);
  field("cpu_drivers", census.cpu_drivers);
  field("failed_proofs", census.failed_proofs);
  field("failed_drivers", census.failed_drivers);
}

void visit_fields(Like<FunnelStep> auto& step, auto&& field) {
  field("tag", step.tag);
  field("text", step.text);
  field("refused", step.refused);
  field("unknown", step.unknown);
  field("remaining", step.remaining);
}

void visit_fields(Like<ClassCoverage> auto& plan_class, auto&& field) {
  field("name", plan_class.name);
  field("resource", plan_class.resource);
  field("fault", plan_class.fault);
  field("reached", plan_class.reached);
  field("unknown", plan_class.unknown);
  field("refused", plan_class.refused);
  field("funnel", plan_class.funnel);
}

void visit_fields(Like<VersionCoverage> auto& version, auto&& field) {
  field("version", version.version);
  field("platform", version.platform);
  field("plan_class", version.plan_class);
  field("fault", version.fault);
  field("able", version.able);
  field("chosen", version.chosen);
  field("unknown", version.unknown);
  field("needs", version.needs);
}

void visit_fields(Like<AppCoverage> auto& app, auto&& field) {
  field("name", app.name);
  field("served", app.served);
  field("unknown", app.unknown);
  field("versions", app.versions);
}

void visit_fields(Like<Obstacle> auto& refusal, auto&& field) {
  field("plan_class", refusal.plan_class);
  field("tag", refusal.tag);
  field("text", refusal.text);
  field("hosts", refusal.hosts);
  field("only_obstacle", refusal.only_obstacle);
}

void visit_fields(Like<Gap> auto& gap, auto&& field) {
  field("resource", gap.resource);
  field("kind", gap.kind);
  field("summary", gap.summary);
  visit_fields(gap.amount, field);
  field("idle_hosts", gap.idle_hosts);
  field("platforms", gap.platforms);
  field("models", gap.models);
  field("samples", gap.samples);
}

void visit_fields(Like<Coverage> auto& coverage, auto&& field) {
  visit_fields(coverage.extent, field);
  field("flops", coverage.flops);
  field("served", coverage.served);
  field("unknown", coverage.unknown);
  field("unserved", coverage.unserved);
  field("faults", coverage.faults);
  field("classes", coverage.classes);
  field("apps", coverage.apps);
  field("refusals", coverage.refusals);
  field("gaps", coverage.gaps);
}

void visit_fields(Like<FleetChange> auto& change, auto&& field) {
  field("effect", change.effect);
  field("app", change.app);
  field("resource", change.resource);
  field("before", change.before);
  field("after", change.after);
  field("tag", change.tag);
  field("cause", change.cause);
  visit_fields(change.amount, field);
  field("samples", change.samples);
}

void visit_fields(Like<Diff> auto& diff, auto&& field) {
  visit_fields(diff.extent, field);
  field("gained", diff.gained);
  field("lost", diff.lost);
  field("changed", diff.changed);
  field("unknown", diff.unknown);
  field("unaffected", diff.unaffected);
  field("compares_versions", diff.compares_versions);
  field("old_faults", diff.old_faults);
  field("new_faults", diff.new_faults);
  field("changes", diff.changes);
}

void visit_fields(Like<SteeringChange> auto& change, auto&& field) {
  field("effect", change.effect);
  field("app", change.app);
  field("version", change.version);
  field("tag", change.tag);
  field("reason", change.reason);
  field("hosts", change.hosts);
  field("left_without", change.left_without);
  field("failed_jobs", change.failed_jobs);
  field("succeeded_jobs", change.succeeded_jobs);
  field("samples", change.samples);
}

void visit_fields(Like<Forecast> auto& forecast, auto&& field) {
  visit_fields(forecast.extent, field);
  field("stranded", forecast.stranded);
  field("withheld", forecast.withheld);
  field("offered", forecast.offered);
  field("told", forecast.told);
  field("unsteerable", forecast.unsteerable);
  field("unaffected", forecast.unaffected);
  field("not_judged", forecast.not_judged);
  field("objections", forecast.objections);
  field("faults", forecast.faults);
  field("changes", forecast.changes);
}

void visit_fields(Like<PartLoss> auto& part, auto&& field) {
  field("name", part.name);
  field("hosts", part.hosts);
  field("lost", part.lost);
  field("unknown", part.unknown);
  field("flops", part.speed);
  field("lost_flops", part.lost_speed);
}

void visit_fields(Like<Losses> auto& losses, auto&& field) {
  field("flops", losses.whole.speed);
  field("lost_flops", losses.whole.lost_speed);
  field("platforms", losses.platforms);
  field("resources", losses.resources);
}

void visit_fields(Like<VersionKey> auto& key, auto&& field) {
  field("app", key.app);
  field("version", key.number);
  field("platform", key.platform);
  field("plan_class", key.plan_class);
}

void visit_fields(Like<Symptom> auto& symptom, auto&& field) {
  field("kind", symptom.kind);
  field("subject", symptom.subject);
  field("text", text_of(symptom));
}

void visit_fields(Like<RunFigures> auto& runs, auto&& field) {
  field("succeeded", runs.succeeded);
  field("failed", runs.failed);
  field("inconclusive", runs.inconclusive);
  field("flops", runs.speed);
}

void visit_fields(Like<FailureGroup> auto& group, auto&& field) {
  visit_fields(group.symptom, field);
  field("runs", group.runs);
  field("hosts", group.hosts);
  field("refused_now", group.refused_now);
  field("example", group.example);
  field("samples", group.samples);
}

void visit_fields(Like<Rivalry> auto& rivalry, auto&& field) {
  visit_fields(rivalry.rival, field);
  field("of_real_jobs", rivalry.of_real_jobs);
  field("hosts", rivalry.hosts);
  field("faster_on", rivalry.faster_on);
  field("speed_ratio", rivalry.speed_ratio);
}

void visit_fields(Like<VersionFigures> auto& figures, auto&& field) {
  visit_fields(figures.version, field);
  field("state", figures.state);
  field("rollout_percent", figures.rollout_percent);
  field("halt_reason", figures.halt_reason);
  field("chosen", figures.chosen);
  field("hosts", figures.hosts);
  field("failing_hosts", figures.failing_hosts);
  field("success_rate", figures.success_rate());
  field("trials", figures.trials);
  field("jobs", figures.jobs);
  field("failures", figures.failures);
  field("rivals", figures.rivals);
}

void visit_fields(Like<VersionsReport> auto& report, auto&& field) {
  visit_fields(report.extent, field);
  field("versions", report.versions);
}

void visit_fields(Like<Proposal> auto& proposal, auto&& field) {
  field("xml", proposal.xml);
  field("file", proposal.file);
  field("instruction", proposal.instruction);
  field("paste", proposal.paste);
  field("then", proposal.then);
}

void visit_fields(Like<FailureCause> auto& cause, auto&& field) {
  constexpr std::size_t sample_hosts = 10;
  field("blame", cause.blame);
  field("summary", cause.summary);
  field("advice", cause.advice);
  visit_fields(cause.symptom, field);
  field("example", cause.example);
  field("versions", cause.versions);
  field("plan_class", cause.versions.front().plan_class);
  field("trait", cause.trait);
  field("resource", cause.resource);
  field("device", cause.device);
  field("driver", cause.driver);
  field("first_driver", cause.first_driver);
  field("last_driver", cause.last_driver);
  field("failures", cause.failures);
  field("failing_hosts", cause.hosts.size());
  field("sample_hosts", std::span(cause.hosts).first(std::min(cause.hosts.size(), sample_hosts)));
  field("accounts", cause.accounts);
  field("addresses", cause.addresses);
  field("refused_hosts", cause.refused_hosts);
  field("left_without", cause.left_without);
  field("working_hosts", cause.working_hosts);
  field("working_elsewhere", cause.working_elsewhere);
  field("refusal_text", cause.refusal_text);
  visit_fields(cause.proposal, field);
}

namespace {

/// Unlike a host's JSON, these keep every key, an empty text included.
template <class T>
Json write(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    visit_fields(value, [&](const char* key, const auto& member) { object[key] = write(member); });
    return object;
  } else if constexpr (std::ranges::range<T> && !std::same_as<T, std::string>) {
    Json list = Json::array();
    for (const auto& entry : value) list.push_back(write(entry));
    return list;
  } else {
    return JsonForm::write(value);
  }
}

}  // namespace

Json census_to_json(const Census& census) { return write(census); }
Json coverage_to_json(const Coverage& coverage) { return write(coverage); }
Json diff_to_json(const Diff& diff) { return write(diff); }
Json forecast_to_json(const Forecast& forecast) { return write(forecast); }
Json losses_to_json(const Losses& losses) { return write(losses); }
Json versions_to_json(const VersionsReport& report) { return write(report); }

Json causes_to_json(const std::vector<FailureCause>& causes) {
  Json exclusions = Json::array();
  for (const FailureCause& cause : causes) {
    if (cause.first_driver.empty() || !cause.proposal.is_for_its_class) continue;
    exclusions.push_back(write(cause));
  }
  return {{"exclusions", std::move(exclusions)}, {"causes", write(causes)}};
}

}  // namespace hostfit::server
