#pragma once

#include <span>

#include "compiling/plan_class.hpp"
#include "hostfit/plan_classes/inspection.hpp"

namespace hostfit::engine {

inline Subject subject_for(const PlanClass& plan_class, const HostFacts& facts,
                           const Context& context, const Device* device = nullptr) {
  return {plan_class, facts, engine::derived(facts), context, device};
}

Assessment assess_all(std::span<const Condition> conditions, const Subject& subject);

/// The candidate that passes best, or else the one with the fewest conditions against it.
struct Nearest {
  const Device* device = nullptr;
  Assessment assessment;  ///< Of the conditions on the device.
};

Nearest nearest_candidate(Subject subject);

}  // namespace hostfit::engine
