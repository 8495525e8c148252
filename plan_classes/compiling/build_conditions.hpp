#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiling/plan_class.hpp"
#include "model/needs.hpp"

namespace hostfit::engine {

/// The conditions of the certain needs that matter in a class for `target`.
std::vector<Setting> build_conditions(const Target& target, std::span<const Need> needs,
                                      std::string_view platform);

/// The class's highest lower bound, or lowest upper bound, in a unit. Null when it has none.
const Setting* bound_in(const PlanClass& rules, const Unit& unit, Bound bound);

}  // namespace hostfit::engine
