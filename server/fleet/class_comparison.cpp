#include <algorithm>

#include "engine/internals.hpp"
#include "fleet/comparison.hpp"
#include "fleet/hardware.hpp"

namespace hostfit::server {
namespace {

/// One name, and its class on each side that has it.
struct ClassPair {
  std::string name;
  Both<std::shared_ptr<const PlanClass>> owners;

  [[nodiscard]] Both<const PlanClass*> rules() const {
    return {owners.before.get(), owners.after.get()};
  }
  [[nodiscard]] bool is_unchanged() const {
    return owners.before && owners.after &&
           fingerprint(*owners.before) == fingerprint(*owners.after);
  }
};

class ClassComparison : public Comparison {
 public:
  explicit ClassComparison(const Both<const Project*>& projects) {
    for (const Side side : {Side::after, Side::before}) {
      const ClassSet& classes = projects[side]->classes;
      for (const std::string& name : classes.names()) {
        auto pair = std::ranges::find(pairs_, name, &ClassPair::name);
        if (pair == pairs_.end()) pair = pairs_.insert(pair, {name});
        pair->owners[side] = classes.find(name);
      }
    }
    if (derive_same_facts(projects)) std::erase_if(pairs_, std::mem_fn(&ClassPair::is_unchanged));
  }

  void compare(const Both<const HostFacts*>& facts,
               std::vector<Difference>& differences) const override {
    for (std::size_t subject = 0; subject < pairs_.size(); ++subject) {
      const Both<const PlanClass*> rules = pairs_[subject].rules();
      const Both<Verdict> verdicts{judge(rules.before, *facts.before),
                                   judge(rules.after, *facts.after)};
      std::optional<Difference> difference = difference_of(rules, facts, verdicts);
      if (!difference) continue;
      difference->key.subject = subject;
      differences.push_back(std::move(*difference));
    }
  }

  void describe(const ChangeKey& key, Change& change) const override {
    const ClassPair& pair = pairs_[key.subject];
    if (key.effect != Effect::gained && pair.owners.before) change.before = pair.name;
    if (key.effect != Effect::lost && pair.owners.after) change.after = pair.name;
    if (key.cause.kind == Cause::Kind::absent) {
      change.tag = key.cause.side == Side::before ? "added" : "removed";
      change.cause = "the class was " + change.tag;
    } else {
      describe_rule_change(pair.rules(), key.cause, change);
    }
  }

 private:
  [[nodiscard]] Verdict judge(const PlanClass* rules, const HostFacts& facts) const {
    Verdict verdict = rules != nullptr ? evaluate(*rules, facts, context_) : Verdict{};
    if (verdict.outcome == Outcome::unknown && !leaves_doubt(facts.host())) {
      verdict.outcome = Outcome::fail;
    }
    return verdict;
  }

  static Cause obstacle(const PlanClass* rules, const HostFacts& facts, Side side) {
    if (rules == nullptr) return {Cause::Kind::absent, side};
    return deciding_condition(*rules, facts, side).value_or(Cause{Cause::Kind::usage});
  }

  static std::optional<Difference> difference_of(const Both<const PlanClass*>& rules,
                                                 const Both<const HostFacts*>& facts,
                                                 const Both<Verdict>& verdicts) {
    const Outcome before = verdicts.before.outcome;
    const Outcome after = verdicts.after.outcome;
    if (before == Outcome::fail && after == Outcome::fail) return std::nullopt;
    const Host& host = facts.after->host();
    const auto found = [&](Effect effect, Cause cause, const Verdict& passing) {
      return Difference{
          {.effect = effect, .cause = cause, .resource = std::string(passing.usage.resource)},
          capacity(host, passing)};
    };
    const auto obstacle_on = [&](Side side) { return obstacle(rules[side], *facts[side], side); };

    if (before == Outcome::unknown || after == Outcome::unknown) {
      const Side side = after == Outcome::unknown ? Side::after : Side::before;
      const Verdict on{.usage = {.resource = resource_of(*rules[side], *facts[side])}};
      return found(Effect::unknown, obstacle_on(side), on);
    }
    if (after == Outcome::fail)
      return found(Effect::lost, obstacle_on(Side::after), verdicts.before);
    if (before == Outcome::fail) {
      return found(Effect::gained, obstacle_on(Side::before), verdicts.after);
    }
    if (differ_in_usage(rules, verdicts)) {
      return found(Effect::changed, {Cause::Kind::usage}, verdicts.after);
    }
    if (verdicts.before.usage.projected_flops != verdicts.after.usage.projected_flops) {
      return found(Effect::changed, {Cause::Kind::speed}, verdicts.after);
    }
    return std::nullopt;
  }

  std::vector<ClassPair> pairs_;
  Context context_;
};

}  // namespace

std::unique_ptr<Comparison> compare_classes(const Both<const Project*>& projects) {
  return std::make_unique<ClassComparison>(projects);
}

}  // namespace hostfit::server
