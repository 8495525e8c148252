#include "fleet/json_output.hpp"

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

void visit_fields(Like<Change> auto& change, auto&& field) {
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

}  // namespace hostfit::server
