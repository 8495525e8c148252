#pragma once

#include <string>
#include <vector>

#include "facts/facts.hpp"

namespace hostfit::engine {

/// Each figure that was not taken as reported, in words. hardware/believed.hpp makes the repairs.
std::vector<std::string> describe_repairs(const Facts& facts);

}  // namespace hostfit::engine
