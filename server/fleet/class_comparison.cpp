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
    if (derive_same_facts(*projects.before, *projects.after))
      std::erase_if(pairs_, std::mem_fn(&ClassPair::is_unchanged));
  }

  bool compare(const Both<const Question*>& questions,
               std::vector<Difference>& differences) const override {
    bool passes_any = false;
    for (std::size_t subject = 0; subject < pairs_.size(); ++subject) {
      const Both<const PlanClass*> rules = pairs_[subject].rules();
      const Both<Verdict> verdicts{judge(rules.before, *questions.before),
                                   judge(rules.after, *questions.after)};
      passes_any |=
          verdicts.before.outcome == Outcome::pass || verdicts.after.outcome == Outcome::pass;
      std::optional<Difference> difference = difference_of(rules, questions, verdicts);
      if (!difference) continue;
      difference->key.subject = subject;
      differences.push_back(std::move(*difference));
    }
    return passes_any;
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
  static Verdict judge(const PlanClass* rules, const Question& question) {
    Verdict verdict =
        rules != nullptr ? evaluate(*rules, question.facts(), question.context()) : Verdict{};
    if (verdict.outcome == Outcome::unknown && !question.leaves_doubt()) {
      verdict.outcome = Outcome::fail;
    }
    return verdict;
  }

  static Cause obstacle(const PlanClass* rules, const Question& question, Side side) {
    if (rules == nullptr) return {Cause::Kind::absent, side};
    return deciding_condition(*rules, question, side).value_or(Cause{Cause::Kind::usage});
  }

  static std::optional<Difference> difference_of(const Both<const PlanClass*>& rules,
                                                 const Both<const Question*>& questions,
                                                 const Both<Verdict>& verdicts) {
    const Outcome before = verdicts.before.outcome;
    const Outcome after = verdicts.after.outcome;
    if (before == Outcome::fail && after == Outcome::fail) return std::nullopt;
    const Host& host = questions.after->host();
    const auto found = [&](Effect effect, Cause cause, const Verdict& passing) {
      return Difference{
          {.effect = effect, .cause = cause, .resource = std::string(passing.usage.resource)},
          capacity(host, passing)};
    };
    const auto obstacle_on = [&](Side side) {
      return obstacle(rules[side], *questions[side], side);
    };

    if (before == Outcome::unknown || after == Outcome::unknown) {
      const Side side = after == Outcome::unknown ? Side::after : Side::before;
      const Verdict on{.usage = {.resource = resource_of(*rules[side], questions[side]->facts())}};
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
};

}  // namespace

std::unique_ptr<Comparison> compare_classes(const Both<const Project*>& projects) {
  return std::make_unique<ClassComparison>(projects);
}

}  // namespace hostfit::server
