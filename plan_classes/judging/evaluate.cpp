#include "judging/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "judging/candidates.hpp"
#include "judging/ranking.hpp"
#include "judging/usage.hpp"

namespace hostfit {
namespace engine {
namespace {

/// Stops at the first failure.
Outcome judge_all(std::span<const Condition> conditions, const Subject& subject) {
  Outcome all = Outcome::pass;
  for (const Condition& condition : conditions) {
    const Outcome outcome = condition.judge(*condition.setting, subject);
    if (outcome == Outcome::fail) return outcome;
    if (outcome == Outcome::unknown) all = outcome;
  }
  return all;
}

/// Leaves the best device that passes in `subject`, where the first candidate stands at the start.
Outcome choose_device(Subject& subject) {
  const Target& target = subject.plan_class.target;
  const Device* best = nullptr;
  Outcome otherwise = Outcome::fail;
  for (; subject.device != nullptr;
       subject.device = next_candidate(target, subject.facts, *subject.device)) {
    const Outcome outcome = judge_all(subject.plan_class.on_device, subject);
    if (outcome == Outcome::unknown) otherwise = outcome;
    if (outcome == Outcome::pass && (best == nullptr || outranks(*subject.device, *best, target))) {
      best = subject.device;
    }
  }
  subject.device = best;
  return best != nullptr ? Outcome::pass : otherwise;
}

/// A wanted driver with a fault is nearer than another maker's, which nothing can mend.
std::tuple<int, bool, int> distance(const Assessment& assessment, const PlanClass& plan_class) {
  const auto refuses_maker = [&](const Condition& condition) {
    return (assessment.failed & condition.bit) != 0 &&
           condition.setting->tag->type == Type::drivers;
  };
  return {std::popcount(assessment.failed),
          std::ranges::any_of(plan_class.on_device, refuses_maker),
          std::popcount(assessment.unknown)};
}

}  // namespace

Assessment assess_all(std::span<const Condition> conditions, const Subject& subject) {
  Assessment assessment;
  for (const Condition& condition : conditions) {
    const Outcome outcome = condition.judge(*condition.setting, subject);
    if (outcome == Outcome::fail) assessment.failed |= condition.bit;
    if (outcome == Outcome::unknown) assessment.unknown |= condition.bit;
  }
  return assessment;
}

Nearest nearest_candidate(Subject subject) {
  const Target& target = subject.plan_class.target;
  Nearest nearest;
  for (subject.device = first_candidate(target, subject.facts); subject.device != nullptr;
       subject.device = next_candidate(target, subject.facts, *subject.device)) {
    const Assessment assessment = assess_all(subject.plan_class.on_device, subject);
    if (nearest.device != nullptr) {
      const auto order = distance(assessment, subject.plan_class) <=>
                         distance(nearest.assessment, subject.plan_class);
      if (order > 0 || (order == 0 && !outranks(*subject.device, *nearest.device, target)))
        continue;
    }
    nearest = {subject.device, assessment};
  }
  return nearest;
}

}  // namespace engine

Verdict evaluate(const PlanClass& plan_class, const HostFacts& facts, const Context& context) {
  engine::Subject subject = engine::subject_for(plan_class, facts, context);
  if (plan_class.function) {
    // The first condition is the function itself, and any others are a build's needs.
    const Outcome needs = engine::judge_all(std::span(plan_class.on_host).subspan(1), subject);
    return needs == Outcome::pass ? plan_class.function->decide(facts, context).verdict : Verdict{};
  }
  Outcome on_device = Outcome::pass;
  if (plan_class.target.kind != engine::Target::Kind::cpu) {
    subject.device = engine::first_candidate(plan_class.target, subject.facts);
    on_device = subject.device != nullptr
                    ? engine::choose_device(subject)
                    : engine::without_candidates(plan_class.target, subject.facts);
    if (on_device == Outcome::fail) return {};
  }
  const Outcome on_host = engine::judge_all(plan_class.on_host, subject);
  if (on_host != Outcome::pass) return {.outcome = on_host};
  return on_device == Outcome::pass ? engine::passing_verdict(subject) : Verdict{on_device};
}

Assessment assess(const PlanClass& plan_class, const HostFacts& facts, const Context& context) {
  const engine::Subject subject = engine::subject_for(plan_class, facts, context);
  Assessment all = engine::assess_all(plan_class.on_host, subject);
  if (plan_class.target.kind == engine::Target::Kind::cpu) return all;
  const engine::Nearest nearest = engine::nearest_candidate(subject);
  if (nearest.device == nullptr) {
    const Outcome outcome = engine::without_candidates(plan_class.target, subject.facts);
    (outcome == Outcome::fail ? all.failed : all.unknown) |= Assessment::bit(0);
  }
  all.failed |= nearest.assessment.failed;
  all.unknown |= nearest.assessment.unknown;
  return all;
}

std::string_view resource_of(const PlanClass& plan_class, const HostFacts& facts) {
  const engine::Target& target = plan_class.target;
  if (!target.resource.empty()) return target.resource;
  const engine::Device* const device = engine::first_candidate(target, engine::derived(facts));
  return device != nullptr ? device->resource : defined_resource(plan_class);
}

}  // namespace hostfit
