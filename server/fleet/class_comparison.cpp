#include <fmt/core.h>

#include <algorithm>

#include "catalog/rules.hpp"
#include "decide/rollout.hpp"
#include "engine/internals.hpp"
#include "fleet/comparison.hpp"
#include "fleet/hardware.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"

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
           fingerprint(*owners.before) == fingerprint(*owners.after) &&
           rollout_percent_of(*owners.before) == rollout_percent_of(*owners.after);
  }
};

/// A class file names no version, so this draws the right share of hosts, but not the very ones.
bool is_outside_rollout(const PlanClass& rules, const Question& question) {
  const std::optional<double> percent = rollout_percent_of(rules);
  return percent && !is_in_rollout(question.circumstances().host_id, {.rollout_percent = percent});
}

/// BOINC's patterns also catch a project's own names, such as opencl_nvidia_big. Such a class is
/// taken to be new when a file first defines it, unless a version names it.
bool looks_like_stock(std::string_view name) {
  constexpr auto stock_words = name_list("opencl", "cuda", "fermi", "cpu", "gpu", "ati", "any",
                                         "vbox", "vbox32", "vbox64", "mt", "hwaccel");
  constexpr auto makers = names_of(Driver{});
  const std::vector<std::string_view> words = split(name, '_');
  return words.size() == 1 || std::ranges::all_of(words, [&](std::string_view word) {
           return parse_unsigned(word) || std::ranges::count(stock_words, word) > 0 ||
                  std::ranges::count(makers, word) > 0;
         });
}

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
    add_stock_classes(projects);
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

  void describe(const ChangeKey& key, FleetChange& change) const override {
    const ClassPair& pair = pairs_[key.subject];
    if (key.effect != Effect::gained && pair.owners.before) change.before = pair.name;
    if (key.effect != Effect::lost && pair.owners.after) change.after = pair.name;
    if (key.cause.kind == Cause::Kind::absent) {
      change.tag = key.cause.side == Side::before ? "added" : "removed";
      change.cause = "the class was " + change.tag;
    } else if (key.cause.kind == Cause::Kind::bar) {
      change.tag = "rollout_percent";
      change.cause = fmt::format("its rollout: {}% -> {}% of hosts",
                                 rollout_percent_of(*pair.owners.before).value_or(100),
                                 rollout_percent_of(*pair.owners.after).value_or(100));
    } else {
      describe_rule_change(pair.rules(), key.cause, change);
    }
  }

 private:
  /// A stock class is in force wherever a file does not define its name, listed or not.
  void add_stock_classes(const Both<const Project*>& projects) {
    for (const Side side : {Side::after, Side::before}) {
      const std::vector<std::string> used = classes_in_use(*projects[side]);
      for (ClassPair& pair : pairs_) {
        if (pair.owners[side]) continue;
        if (!looks_like_stock(pair.name) && std::ranges::count(used, pair.name) == 0) continue;
        std::shared_ptr<const PlanClass> rules = projects[side]->classes.find(pair.name);
        if (class_fault(*rules).empty()) pair.owners[side] = std::move(rules);
      }
    }
  }

  static Verdict judge(const PlanClass* rules, const Question& question) {
    if (rules == nullptr || is_outside_rollout(*rules, question)) return {};
    Verdict verdict = evaluate(*rules, question.facts(), question.context());
    if (verdict.outcome == Outcome::unknown && !question.leaves_doubt()) {
      verdict.outcome = Outcome::fail;
    }
    return verdict;
  }

  static Cause obstacle(const PlanClass* rules, const Question& question, Side side) {
    if (rules == nullptr) return {Cause::Kind::absent, side};
    if (is_outside_rollout(*rules, question)) return {Cause::Kind::bar, side};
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
