#include <algorithm>

#include "engine/surveyed.hpp"
#include "judging/candidates.hpp"
#include "judging/evaluate.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

std::string first_complaint(const Subject& subject, Outcome outcome) {
  const std::vector<Condition>& conditions = subject.plan_class.on_device;
  const auto first = std::ranges::find_if(conditions, [&](const Condition& condition) {
    return condition.judge(*condition.setting, subject) == outcome;
  });
  return first == conditions.end() ? "" : printable(complaint_of(*first->setting, subject));
}

}  // namespace
}  // namespace engine

bool uses_opencl_on_cpu(const PlanClass& rules) {
  return rules.target.kind == engine::Target::Kind::opencl_cpu;
}

std::vector<CardVerdict> judge_cards(const PlanClass& rules, const HostFacts& facts,
                                     const Context& context, bool with_words) {
  std::vector<CardVerdict> cards;
  if (!rules.target.is_gpu() || rules.function) return cards;
  engine::Subject subject = engine::subject_for(rules, facts, context);
  for (subject.device = engine::first_candidate(rules.target, subject.facts);
       subject.device != nullptr;
       subject.device = engine::next_candidate(rules.target, subject.facts, *subject.device)) {
    const Outcome outcome = engine::assess_all(rules.on_device, subject).outcome();
    if (cards.empty() || cards.back().card != subject.device->gpu) {
      cards.push_back({subject.device->gpu});
    } else if (cards.back().outcome == Outcome::pass || outcome == Outcome::fail) {
      continue;
    }
    cards.back().outcome = outcome;
    if (with_words && outcome != Outcome::pass) {
      cards.back().shortfall = engine::first_complaint(subject, outcome);
    }
  }
  return cards;
}

}  // namespace hostfit
