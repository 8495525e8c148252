#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "engine/build_needs.hpp"
#include "facts/repairs.hpp"
#include "judging/candidates.hpp"
#include "judging/evaluate.hpp"
#include "support/text.hpp"

// Everything that puts a verdict into words.
namespace hostfit {
namespace engine {
namespace {

/// The candidates, the chosen or nearest one first.
std::vector<const Device*> candidates_of(const Subject& subject) {
  const Target& target = subject.plan_class.target;
  const Device* const nearest = nearest_candidate(subject).device;
  if (nearest == nullptr) return {};
  std::vector<const Device*> devices{nearest};
  for (const Device* device = first_candidate(target, subject.facts); device != nullptr;
       device = next_candidate(target, subject.facts, *device)) {
    if (device != nearest) devices.push_back(device);
  }
  return devices;
}

std::string name_of(const Device& device) {
  return std::string(device.name.view.empty() ? device.resource : device.name.view);
}

/// Tells apart the drivers of one device.
std::string label_of(const Device& device, const Target& target) {
  const bool one_way = device.gpu != nullptr && (!target.opencl || device.gpu->opencl.size() < 2);
  if (one_way) return name_of(device);
  return fmt::format("{} ({} driver)", name_of(device), to_string(device.driver));
}

Finding finding_of(const Setting& condition, const Subject& subject) {
  const Check& check = condition.tag->check;
  return {std::string(condition.tag->shown()), subject_of(condition), check.need(condition),
          check.have(condition, subject), judge(condition, subject)};
}

std::vector<Finding> findings_at(Level level, const Subject& subject) {
  std::vector<Finding> findings;
  for (const Setting& condition : subject.plan_class.conditions) {
    if (level_of(condition) == level) findings.push_back(finding_of(condition, subject));
  }
  return findings;
}

class ReasonList {
 public:
  /// Adds the conditions on the subject's device that have `outcome`, and the host's if asked.
  void add(const Subject& subject, Outcome outcome, bool with_host) {
    for (const Setting& condition : subject.plan_class.conditions) {
      const bool on_device = level_of(condition) == Level::device;
      if (on_device ? subject.device == nullptr : !with_host) continue;
      if (judge(condition, subject) != outcome) continue;
      std::string message = complaint_of(condition, subject);
      if (on_device) {
        message =
            fmt::format("{}: {}", label_of(*subject.device, subject.plan_class.target), message);
      }
      Reason reason{std::string(condition.tag->shown()), printable(message)};
      if (said_.insert(reason.tag + ' ' + reason.message).second)
        list_.push_back(std::move(reason));
    }
  }

  std::vector<Reason> take() { return std::move(list_); }

 private:
  std::vector<Reason> list_;
  std::unordered_set<std::string> said_;
};

}  // namespace
}  // namespace engine

std::vector<Reason> reasons(const PlanClass& plan_class, const HostFacts& facts,
                            const Context& context) {
  const Outcome verdict = evaluate(plan_class, facts, context).outcome;
  if (verdict == Outcome::pass) return {};
  engine::Subject subject = engine::subject_for(plan_class, facts, context);
  std::vector<const engine::Device*> devices = engine::candidates_of(subject);
  // When one device would do, the others' faults are beside the point.
  if (engine::nearest_candidate(subject).assessment.outcome() == Outcome::pass) devices = {nullptr};
  engine::ReasonList list;
  for (const Outcome outcome : {Outcome::fail, Outcome::unknown}) {
    for (const engine::Device* device : devices) {
      subject.device = device;
      list.add(subject, outcome, device == devices.front());
    }
  }
  std::vector<Reason> all = list.take();
  if (verdict == Outcome::fail && !plan_class.refusal_message.empty() && !all.empty() &&
      !only_build_refuses(plan_class, facts, context)) {
    std::string& first = all.front().message;
    first = fmt::format("{} ({})", printable(plan_class.refusal_message), first);
  }
  return all;
}

std::vector<std::string> passing_devices(const PlanClass& plan_class, const HostFacts& facts,
                                         const Context& context) {
  const Verdict verdict = evaluate(plan_class, facts, context);
  if (verdict.outcome != Outcome::pass) return {};
  if (plan_class.target.kind == engine::Target::Kind::cpu) {
    if (verdict.gpu != nullptr) return {verdict.gpu->name};
    if (verdict.opencl != nullptr) return {verdict.opencl->name};
    const std::string& model = facts.host().cpu.model;
    return {model.empty() ? std::string(cpu_resource) : model};
  }
  engine::Subject subject = engine::subject_for(plan_class, facts, context);
  std::vector<std::string> names;
  std::unordered_set<const Gpu*> listed;
  for (const engine::Device* device : engine::candidates_of(subject)) {
    subject.device = device;
    if (engine::assess_all(plan_class.on_device, subject).outcome() != Outcome::pass) continue;
    if (device->gpu != nullptr && !listed.insert(device->gpu).second) continue;
    names.push_back(engine::name_of(*device));
  }
  return names;
}

Explanation explain(const PlanClass& plan_class, const HostFacts& facts, const Context& context) {
  engine::Subject subject = engine::subject_for(plan_class, facts, context);
  Explanation explanation{.verdict = evaluate(plan_class, facts, context),
                          .host = engine::findings_at(engine::Level::host, subject),
                          .repairs = engine::describe_repairs(subject.facts),
                          .way_out = way_out(plan_class, facts, context)};
  if (explanation.verdict.outcome == Outcome::fail && explanation.way_out.empty()) {
    explanation.way_out = hardware_way_out(plan_class, facts, context);
    explanation.needs_hardware = !explanation.way_out.empty();
  }
  for (const engine::Device* device : engine::candidates_of(subject)) {
    subject.device = device;
    explanation.devices.push_back(
        {.name = engine::label_of(*device, plan_class.target),
         .outcome = engine::assess_all(plan_class.on_device, subject).outcome(),
         .chosen = explanation.devices.empty() && explanation.verdict.outcome == Outcome::pass,
         .findings = engine::findings_at(engine::Level::device, subject)});
  }
  if (!explanation.devices.empty()) return explanation;
  for (const engine::Condition& condition : plan_class.on_device) {
    const engine::Setting& setting = *condition.setting;
    explanation.host.push_back({std::string(setting.tag->shown()), engine::subject_of(setting),
                                setting.tag->check.need(setting), "no device to judge",
                                Outcome::unknown});
  }
  return explanation;
}

std::vector<Requirement> requirements(const PlanClass& plan_class) {
  std::vector<Requirement> all;
  all.reserve(plan_class.conditions.size());
  for (const engine::Setting& condition : plan_class.conditions) {
    all.push_back({std::string(condition.tag->shown()), engine::requirement_of(condition)});
  }
  return all;
}

const std::string& class_name(const PlanClass& plan_class) { return plan_class.name; }
const std::string& class_fault(const PlanClass& plan_class) { return plan_class.fault; }
std::uint64_t fingerprint(const PlanClass& plan_class) { return plan_class.fingerprint; }
bool draws_at_random(const PlanClass& plan_class) { return plan_class.draws_at_random; }

std::string_view defined_resource(const PlanClass& plan_class) {
  const engine::Target& target = plan_class.target;
  const bool by_name = target.resource.empty() && target.kind == engine::Target::Kind::type_name;
  return by_name ? target.type : target.resource;
}

std::string_view to_string(Outcome outcome) {
  if (outcome == Outcome::unknown) return "unknown";
  return outcome == Outcome::pass ? "pass" : "fail";
}

}  // namespace hostfit
