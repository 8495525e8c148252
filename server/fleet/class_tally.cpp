#include "fleet/class_tally.hpp"

#include <bit>
#include <limits>

#include "engine/internals.hpp"
#include "fleet/hardware.hpp"

namespace hostfit::server {

ClassTally::ClassTally(const ClassSet& classes, std::string name)
    : name_(std::move(name)),
      rules_(classes.find(name_)),
      steps_(std::numeric_limits<decltype(Assessment::failed)>::digits) {}

Verdict ClassTally::add(const HostFacts& facts, const Context& context) {
  const Verdict verdict = evaluate(*rules_, facts, context);
  if (verdict.outcome == Outcome::pass) {
    reached_.add(capacity(facts.host(), verdict));
    return verdict;
  }
  const auto [failed, unknown] = assess(*rules_, facts, context);
  if (verdict.outcome == Outcome::unknown) {
    ++unknown_;
    if (unknown != 0) ++steps_[std::countr_zero(unknown)].first_unknown;
    return verdict;
  }
  ++refused_;
  if (failed == 0) return verdict;
  Step& first = steps_[std::countr_zero(failed)];
  ++first.first_failure;
  if (!has_resource(facts.host(), resource_of(*rules_, facts))) return verdict;
  if (std::has_single_bit(failed) && unknown == 0) ++first.only_failure;
  for (auto rest = failed; rest != 0; rest &= rest - 1) ++steps_[std::countr_zero(rest)].failure;
  return verdict;
}

void ClassTally::merge(const ClassTally& other) {
  reached_.merge(other.reached_);
  refused_ += other.refused_;
  unknown_ += other.unknown_;
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    steps_[at].first_failure += other.steps_[at].first_failure;
    steps_[at].first_unknown += other.steps_[at].first_unknown;
    steps_[at].failure += other.steps_[at].failure;
    steps_[at].only_failure += other.steps_[at].only_failure;
  }
}

ClassCoverage ClassTally::coverage(const Scale& scale) const {
  ClassCoverage coverage{.name = name_,
                         .resource = std::string(defined_resource(*rules_)),
                         .fault = class_fault(*rules_),
                         .reached = scale(reached_),
                         .unknown = scale(unknown_),
                         .refused = scale(refused_)};
  std::uint64_t remaining = reached_.hosts + unknown_ + refused_;
  for (const Requirement& requirement : requirements(*rules_)) {
    const std::size_t at = coverage.funnel.size();
    const Step step = at < steps_.size() ? steps_[at] : Step{};
    remaining -= step.first_failure + step.first_unknown;
    coverage.funnel.push_back({requirement.tag, requirement.text, scale(step.first_failure),
                               scale(step.first_unknown), scale(remaining)});
  }
  return coverage;
}

std::vector<Obstacle> ClassTally::refusals(const Scale& scale) const {
  std::vector<Obstacle> refusals;
  const std::vector<Requirement> conditions = requirements(*rules_);
  for (std::size_t at = 0; at < std::min(conditions.size(), steps_.size()); ++at) {
    if (steps_[at].failure == 0) continue;
    refusals.push_back({name_, conditions[at].tag, conditions[at].text, scale(steps_[at].failure),
                        scale(steps_[at].only_failure)});
  }
  return refusals;
}

}  // namespace hostfit::server
