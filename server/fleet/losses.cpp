#include "fleet/losses.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "decide/answer.hpp"
#include "fleet/comparison.hpp"
#include "fleet/counters.hpp"
#include "fleet/hardware.hpp"
#include "fleet/walk.hpp"

namespace hostfit::server {
namespace {

/// What one host, or one of its resources, gets and loses.
struct HostLoss {
  bool is_lost = false;
  bool is_unknown = false;
  Flops speed;
  Flops lost_speed;

  void add(const HostLoss& part) {
    is_lost |= part.is_lost;
    is_unknown |= part.is_unknown;
    speed = speed + part.speed;
    lost_speed = lost_speed + part.lost_speed;
  }
};

struct LossSums {
  std::uint64_t lost = 0;
  std::uint64_t unknown = 0;
  std::uint64_t concerned = 0;
  Sum speed;
  Sum lost_speed;

  void add(const HostLoss& host, bool is_concerned) {
    lost += host.is_lost ? 1 : 0;
    unknown += host.is_unknown ? 1 : 0;
    concerned += is_concerned ? 1 : 0;
    speed.add(host.speed);
    lost_speed.add(host.lost_speed);
  }
  void merge(const LossSums& other) {
    lost += other.lost;
    unknown += other.unknown;
    concerned += other.concerned;
    speed.merge(other.speed);
    lost_speed.merge(other.lost_speed);
  }
  [[nodiscard]] PartLoss part(const std::string& name, const Scale& scale) const {
    return {name,
            scale(speed.hosts),
            scale(lost),
            scale(unknown),
            scale(concerned),
            scale(speed).flops,
            scale(lost_speed).flops};
  }
};

/// By app and resource. It is empty where the host's source lacks a deciding fact.
using JobSpeeds = std::map<std::pair<std::string_view, std::string_view>, std::optional<Flops>>;
using ClassList = std::vector<std::shared_ptr<const PlanClass>>;

JobSpeeds speeds_of_versions(const Question& question) {
  JobSpeeds speeds;
  for (const Ruling& ruling : decide(question).rulings) {
    if (!ruling.choice && !ruling.undecided) continue;
    std::optional<Flops>& speed = speeds[{ruling.app->name, ruling.resource}];
    if (ruling.choice) speed = ruling.choice->verdict.usage.projected_flops;
  }
  return speeds;
}

/// Without apps, the fastest class that passes stands for the version that a host would get.
JobSpeeds speeds_of_classes(const Question& question, const ClassList& classes) {
  JobSpeeds speeds;
  for (const std::shared_ptr<const PlanClass>& rules : classes) {
    const Verdict verdict = evaluate(*rules, question.facts(), question.context());
    if (verdict.outcome == Outcome::fail) continue;
    if (verdict.outcome == Outcome::unknown && !question.leaves_doubt()) continue;
    std::optional<Flops>& speed = speeds[{"", resource_of(*rules, question.facts())}];
    if (verdict.outcome != Outcome::pass) continue;
    speed = std::max(speed.value_or(Flops{}), verdict.usage.projected_flops);
  }
  return speeds;
}

class LossTally {
 public:
  explicit LossTally(const Both<const Project*>& projects) : projects_(projects) {
    const bool has_apps = !projects.before->apps.empty() || !projects.after->apps.empty();
    comparison_ = has_apps ? compare_versions(projects) : compare_classes(projects);
    if (has_apps) return;
    for (const Side side : {Side::before, Side::after}) {
      for (const std::string& name : projects[side]->classes.names()) {
        classes_.before.push_back(projects.before->classes.find(name));
        classes_.after.push_back(projects.after->classes.find(name));
      }
    }
  }

  void add(const Member& member) {
    const Question before(*projects_.before, member.host, member.circumstances);
    const Question after(*projects_.after, before);
    std::vector<Difference> differences;
    const bool is_concerned = comparison_->compare({&before, &after}, differences);
    std::map<std::string_view, HostLoss> by_resource;
    for (const std::string_view resource : before.resources()) by_resource[resource];
    for (const Difference& difference : differences) {
      HostLoss& loss = by_resource[difference.key.resource];
      loss.is_lost |= difference.key.effect == Effect::lost;
      loss.is_unknown |= difference.key.effect == Effect::unknown;
    }
    const JobSpeeds new_speeds = speeds_of(after, Side::after);
    for (const auto& [job, speed] : speeds_of(before, Side::before)) {
      if (!speed) continue;
      const auto found = new_speeds.find(job);
      const Flops now = found == new_speeds.end() ? Flops{} : found->second.value_or(*speed);
      by_resource[job.second].add(
          {.speed = *speed, .lost_speed = Flops{std::max(speed->value - now.value, 0.0)}});
    }
    HostLoss whole;
    for (const auto& [resource, loss] : by_resource) {
      whole.add(loss);
      resources_[std::string(resource)].add(loss, is_concerned);
    }
    platforms_[std::string(platform_of(member.host))].add(whole, is_concerned);
  }

  void merge(const LossTally& other) {
    for (const auto& [name, sums] : other.platforms_) platforms_[name].merge(sums);
    for (const auto& [name, sums] : other.resources_) resources_[name].merge(sums);
  }

  [[nodiscard]] Losses losses(const Scale& scale) const {
    LossSums whole;
    for (const auto& [name, sums] : platforms_) whole.merge(sums);
    return {whole.part("", scale), parts_of(platforms_, scale), parts_of(resources_, scale)};
  }

 private:
  using SumsByName = std::map<std::string, LossSums>;

  static std::vector<PartLoss> parts_of(const SumsByName& by_name, const Scale& scale) {
    std::vector<PartLoss> parts;
    parts.reserve(by_name.size());
    for (const auto& [name, sums] : by_name) parts.push_back(sums.part(name, scale));
    std::ranges::stable_sort(parts, std::greater(), &PartLoss::hosts);
    return parts;
  }

  [[nodiscard]] JobSpeeds speeds_of(const Question& question, Side side) const {
    return classes_[side].empty() ? speeds_of_versions(question)
                                  : speeds_of_classes(question, classes_[side]);
  }

  Both<const Project*> projects_;
  std::shared_ptr<const Comparison> comparison_;
  Both<ClassList> classes_;
  SumsByName platforms_;
  SumsByName resources_;
};

}  // namespace

Losses measure_losses(const Store& store, const Project& before, const Project& after,
                      const Sweep& sweep) {
  LossTally tally({&before, &after});
  const Extent extent = tally_fleet(store, sweep, tally);
  return tally.losses(Scale(extent));
}

}  // namespace hostfit::server
