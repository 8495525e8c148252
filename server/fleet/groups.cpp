#include "fleet/groups.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "decide/answer.hpp"
#include "decide/bars.hpp"
#include "engine/build_needs.hpp"
#include "engine/internals.hpp"
#include "fleet/comparison.hpp"
#include "fleet/counters.hpp"
#include "fleet/hardware.hpp"

namespace hostfit::server {
namespace {

struct GroupTally {
  HostTest test;
  std::vector<HostId> ids;

  void add(const Member& member) {
    if (test(member)) ids.push_back(member.id);
  }
  void merge(const GroupTally& other) { ids.insert(ids.end(), other.ids.begin(), other.ids.end()); }
};

bool counts_at_step(const PlanClass& rules, const Question& question, std::size_t step,
                    StepFigure figure) {
  const Outcome outcome = evaluate(rules, question.facts(), question.context()).outcome;
  const bool is_staying = figure == StepFigure::remaining || figure == StepFigure::not_refused;
  if (outcome == Outcome::pass) return is_staying;
  const auto [failed, unknown] = assess(rules, question.facts(), question.context());
  const bool is_refused = outcome == Outcome::fail;
  const auto deciding = is_refused ? failed : unknown;
  if (deciding == 0) return is_staying;
  const auto first = static_cast<std::size_t>(std::countr_zero(deciding));
  const bool could_use =
      is_refused && has_resource(question.host(), resource_of(rules, question.facts()));
  switch (figure) {
    case StepFigure::refused:
      return is_refused && first == step;
    case StepFigure::unknown:
      return !is_refused && first == step;
    case StepFigure::remaining:
      return first > step;
    case StepFigure::not_refused:
      return !is_refused || first > step;
    case StepFigure::obstacle:
      return could_use && step < static_cast<std::size_t>(std::bit_width(failed)) &&
             ((failed >> step) & 1U) != 0;
    case StepFigure::only_obstacle:
      return could_use && first == step && std::has_single_bit(failed) && unknown == 0;
  }
  return false;
}

bool is_chosen_for(const Question& question, const App& app, const AppVersion& version) {
  return std::ranges::any_of(decide(question, {&app, 1}).rulings, [&](const Ruling& ruling) {
    return ruling.choice && ruling.choice->version == &version;
  });
}

/// For a host that the version refuses, the first need that it lacks if nothing else is against it.
std::optional<std::size_t> need_against(const Candidate& candidate) {
  const Question& question = candidate.question;
  if (!candidate.version.rules || judge_platform(candidate) == Outcome::fail ||
      judge_bars(candidate, true) != Outcome::pass) {
    return std::nullopt;
  }
  return first_lacking_need(*candidate.version.rules, question.facts(), question.context());
}

bool counts_for_version(const Candidate& candidate, const PlanClass* plan_class,
                        VersionFigure figure, std::size_t need) {
  const Question& question = candidate.question;
  const Outcome outcome = is_anonymous(question.host())
                              ? Outcome::fail
                              : judge_version(question, candidate.app, candidate.version).outcome;
  if (outcome == Outcome::unknown) return figure == VersionFigure::unknown;
  if (outcome == Outcome::pass) {
    if (figure == VersionFigure::able || figure == VersionFigure::meets_needs) return true;
    if (figure != VersionFigure::chosen && figure != VersionFigure::outranked) return false;
    return is_chosen_for(question, candidate.app, candidate.version) ==
           (figure == VersionFigure::chosen);
  }
  if (const std::optional<std::size_t> lacking = need_against(candidate)) {
    return (figure == VersionFigure::lacks_need && *lacking == need) ||
           (figure == VersionFigure::meets_needs && *lacking >= need);
  }
  return figure == VersionFigure::barred &&
         (plan_class == nullptr ||
          evaluate(*plan_class, question.facts(), question.context()).outcome != Outcome::fail);
}

}  // namespace

HostGroup find_group(const Store& store, const HostTest& test, std::size_t most_listed,
                     const Sweep& sweep) {
  GroupTally tally{test};
  const Extent extent = tally_fleet(store, sweep, tally);
  std::vector<HostId>& ids = tally.ids;
  const std::uint64_t hosts = Scale(extent)(ids.size());
  std::ranges::sort(ids, std::greater());
  ids.resize(std::min(ids.size(), most_listed));
  return {extent, hosts, std::move(ids)};
}

HostTest has_verdict(const Project& project, std::string_view plan_class, Outcome outcome) {
  return [&project, rules = project.classes.find(plan_class), outcome](const Member& member) {
    const Question question(project, member.host, member.circumstances);
    return evaluate(*rules, question.facts(), question.context()).outcome == outcome;
  };
}

HostTest is_at_step(const Project& project, std::string_view plan_class, std::size_t step,
                    StepFigure figure) {
  return [&project, rules = project.classes.find(plan_class), step, figure](const Member& member) {
    const Question question(project, member.host, member.circumstances);
    return counts_at_step(*rules, question, step, figure);
  };
}

HostTest stands_with_version(const Project& project, const AppVersion& version,
                             VersionFigure figure, std::size_t need) {
  const App& app = find_app(project, version.app);
  const std::shared_ptr<const PlanClass> plan_class =
      version.plan_class.empty() ? nullptr : project.classes.find(version.plan_class);
  return [&project, &app, &version, plan_class, figure, need](const Member& member) {
    const Question question(project, member.host, member.circumstances);
    return counts_for_version({question, app, version}, plan_class.get(), figure, need);
  };
}

HostTest has_failure(std::function<bool(const TrialRecord&)> fits) {
  return [fits = std::move(fits)](const Member& member) {
    const auto& runs = member.circumstances.trials;
    return runs && std::ranges::any_of(*runs, [&](const TrialRecord& run) {
             return run.outcome.state == TrialState::failed && fits(run);
           });
  };
}

HostTest feels_effect(const Project& before, const Project& after, Basis basis, Effect effect,
                      std::function<bool(const FleetChange&)> fits) {
  const Both<const Project*> projects{&before, &after};
  const std::shared_ptr<const Comparison> comparison =
      compares_versions(projects, basis) ? compare_versions(projects) : compare_classes(projects);
  return [projects, comparison, effect, fits = std::move(fits)](const Member& member) {
    const Question old_question(*projects.before, member.host, member.circumstances);
    const Question new_question(*projects.after, old_question);
    std::vector<Difference> differences;
    comparison->compare({&old_question, &new_question}, differences);
    return std::ranges::any_of(differences, [&](const Difference& difference) {
      if (difference.key.effect != effect) return false;
      if (!fits) return true;
      FleetChange change{.effect = effect, .resource = difference.key.resource};
      comparison->describe(difference.key, change);
      return fits(change);
    });
  };
}

}  // namespace hostfit::server
