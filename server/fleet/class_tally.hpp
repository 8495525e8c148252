#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fleet/counters.hpp"
#include "fleet/coverage.hpp"

namespace hostfit::server {

/// How the fleet fares on each condition of one class.
class ClassTally {
 public:
  ClassTally(const ClassSet& classes, std::string name);

  [[nodiscard]] const PlanClass& rules() const { return *rules_; }

  Verdict add(const HostFacts& facts, const Context& context);
  void merge(const ClassTally& other);

  [[nodiscard]] ClassCoverage coverage(const Scale& scale) const;
  /// The conditions that refuse anybody who has the class's kind of processor.
  [[nodiscard]] std::vector<Obstacle> refusals(const Scale& scale) const;

 private:
  struct Step {
    std::uint64_t first_failure = 0;
    std::uint64_t first_unknown = 0;
    std::uint64_t failure = 0;
    std::uint64_t only_failure = 0;
  };

  std::string name_;
  std::shared_ptr<const PlanClass> rules_;
  Sum reached_;
  std::uint64_t refused_ = 0;
  std::uint64_t unknown_ = 0;
  std::vector<Step> steps_;  ///< One for each bit of an `Assessment`.
};

}  // namespace hostfit::server
