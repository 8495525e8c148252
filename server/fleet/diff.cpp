#include "fleet/diff.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "catalog/rules.hpp"
#include "fleet/comparison.hpp"
#include "fleet/counters.hpp"
#include "fleet/walk.hpp"

namespace hostfit::server {
namespace {

class DiffTally {
 public:
  DiffTally(const Both<const Project*>& projects, const Comparison& comparison)
      : projects_(projects), comparison_(&comparison) {}

  void add(const Member& member) {
    differences_.clear();
    const Question before(*projects_.before, member.host, member.circumstances);
    const Question after(*projects_.after, before);
    if (comparison_->compare({&before, &after}, differences_)) ++concerned_;
    std::array<bool, effect_count> felt{};
    for (const Difference& difference : differences_) {
      felt[static_cast<std::size_t>(difference.key.effect)] = true;
      Group& group = groups_[difference.key];
      group.sum.add(difference.flops);
      group.samples.add(member.id);
    }
    for (std::size_t at = 0; at < effect_count; ++at) hosts_[at] += felt[at] ? 1 : 0;
    if (differences_.empty()) ++unaffected_;
  }

  void merge(const DiffTally& other) {
    unaffected_ += other.unaffected_;
    concerned_ += other.concerned_;
    for (std::size_t at = 0; at < effect_count; ++at) hosts_[at] += other.hosts_[at];
    for (const auto& [key, part] : other.groups_) {
      Group& group = groups_[key];
      group.sum.merge(part.sum);
      group.samples.merge(part.samples);
    }
  }

  void fill(Diff& diff, const Store& store) const {
    const Scale scale(diff.extent);
    const auto hosts = [&](Effect effect) {
      return scale(hosts_[static_cast<std::size_t>(effect)]);
    };
    diff.gained = hosts(Effect::gained);
    diff.lost = hosts(Effect::lost);
    diff.changed = hosts(Effect::changed);
    diff.unknown = hosts(Effect::unknown);
    diff.unaffected = scale(unaffected_);
    diff.concerned = scale(concerned_);
    for (const auto& [key, group] : groups_) {
      diff.changes.push_back({.effect = key.effect,
                              .resource = key.resource,
                              .amount = scale(group.sum),
                              .samples = group.samples.describe(store, key.resource)});
      comparison_->describe(key, diff.changes.back());
    }
    std::ranges::stable_sort(diff.changes, [](const FleetChange& a, const FleetChange& b) {
      return a.effect != b.effect ? a.effect < b.effect : a.amount.hosts > b.amount.hosts;
    });
  }

 private:
  static constexpr std::size_t effect_count = names_of(Effect{}).size();

  struct Group {
    Sum sum;
    FirstHosts samples;
  };

  Both<const Project*> projects_;
  const Comparison* comparison_;
  std::vector<Difference> differences_;  ///< Of the host in hand; kept for its memory.
  std::array<std::uint64_t, effect_count> hosts_{};
  std::uint64_t unaffected_ = 0;
  std::uint64_t concerned_ = 0;
  std::map<ChangeKey, Group> groups_;
};

}  // namespace

bool compares_versions(const Both<const Project*>& projects, Basis basis) {
  return basis == Basis::versions &&
         (!projects.before->apps.empty() || !projects.after->apps.empty());
}

Diff diff_fleet(const Store& store, const Project& before, const Project& after, const Sweep& sweep,
                Basis basis) {
  const Both<const Project*> projects{&before, &after};
  Diff diff{.compares_versions = compares_versions(projects, basis),
            .old_faults = faults_of(before),
            .new_faults = faults_of(after)};
  const std::unique_ptr<Comparison> comparison =
      diff.compares_versions ? compare_versions(projects) : compare_classes(projects);
  DiffTally tally(projects, *comparison);
  diff.extent = tally_fleet(store, sweep, tally);
  tally.fill(diff, store);
  return diff;
}

}  // namespace hostfit::server
