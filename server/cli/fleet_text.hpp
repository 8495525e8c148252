#pragma once

#include <string>

#include "fleet/coverage.hpp"
#include "fleet/diff.hpp"

namespace hostfit::server {

enum class Detail {
  summary,  ///< The largest entries of each list.
  all,      ///< Every entry, and each class's funnel.
};

std::string coverage_to_text(const Coverage& coverage, Detail detail);
std::string diff_to_text(const Diff& diff, Detail detail);

}  // namespace hostfit::server
