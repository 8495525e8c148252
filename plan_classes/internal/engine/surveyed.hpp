#pragma once

#include <string_view>
#include <vector>

#include "hostfit/plan_classes/engine.hpp"

// What the engine judges only of a host whose BOINC client has run a survey.
namespace hostfit {

/// The libraries for whose want the rules refuse a host, by the names that a survey is asked.
std::vector<std::string_view> libraries_judged_by(const PlanClass& rules);

bool uses_opencl_on_cpu(const PlanClass& rules);

struct CardVerdict {
  const Gpu* card = nullptr;
  Outcome outcome = Outcome::fail;  ///< The best of its drivers'.
  std::string shortfall;            ///< Why it does not pass, if that was asked for.
};

/// How each card that the rules could run on meets their conditions on a device.
std::vector<CardVerdict> judge_cards(const PlanClass& rules, const HostFacts& facts,
                                     const Context& context, bool with_words);

}  // namespace hostfit
