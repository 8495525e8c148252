#include "fleet/need_costs.hpp"

#include <algorithm>

#include "engine/build_needs.hpp"
#include "fleet/walk.hpp"

namespace hostfit::server {
namespace {

/// A version's class, alone and with each of its needs.
struct NeedsOnTrial {
  const AppVersion* version;
  std::shared_ptr<const PlanClass> plan_class;
  std::vector<std::shared_ptr<const PlanClass>> with_one_need;
  NeedCosts costs;

  NeedsOnTrial(const Project& project, const AppVersion& of) : version(&of) {
    if (!of.plan_class.empty()) plan_class = project.classes.find(of.plan_class);
    // The other needs stay as possible ones, since they tell which interface the program uses.
    std::vector<Need> needs = of.needs.needs;
    for (Need& need : needs) need.certain = false;
    for (Need& need : needs) {
      need.certain = true;
      with_one_need.push_back(with_needs(plan_class, needs, of.platform));
      need.certain = false;
      costs.lacking.push_back(can_be_enforced(need.kind) ? std::optional<std::uint64_t>(0)
                                                         : std::nullopt);
    }
  }

  void add(const Question& question) {
    const auto passes = [&](const std::shared_ptr<const PlanClass>& rules) {
      return !rules ||
             evaluate(*rules, question.facts(), question.context()).outcome == Outcome::pass;
    };
    const bool on_platform = version->platform.empty() ||
                             std::ranges::count(question.host().platforms, version->platform) > 0;
    if (!on_platform || !passes(plan_class)) return;
    ++costs.hosts;
    for (std::size_t at = 0; at < with_one_need.size(); ++at) {
      // Only a survey tells of libraries, so their cost is unknown until one misses them.
      if (!passes(with_one_need[at])) costs.lacking[at] = costs.lacking[at].value_or(0) + 1;
    }
  }
};

}  // namespace

std::vector<NeedCosts> measure_need_costs(const Store& store, const Project& project,
                                          std::span<const AppVersion> versions) {
  std::vector<NeedsOnTrial> all;
  for (const AppVersion& version : versions) all.emplace_back(project, version);
  walk_fleet(store, {}, [&](std::size_t /*worker*/, const Member& member) {
    const Question question(project, member.host, member.circumstances);
    for (NeedsOnTrial& each : all) each.add(question);
  });
  std::vector<NeedCosts> costs;
  costs.reserve(all.size());
  for (NeedsOnTrial& each : all) costs.push_back(std::move(each.costs));
  return costs;
}

}  // namespace hostfit::server
