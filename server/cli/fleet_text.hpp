#pragma once

#include <string>

#include "fleet/coverage.hpp"
#include "fleet/diff.hpp"
#include "fleet/forecast.hpp"

namespace hostfit::server {

enum class Detail {
  summary,  ///< The largest entries of each list.
  all,      ///< Every entry, and each class's funnel.
};

/// The line that says how many hosts an answer rests on.
std::string heading_of(const Extent& extent);

std::string coverage_to_text(const Coverage& coverage, Detail detail);
std::string diff_to_text(const Diff& diff, Detail detail);
std::string forecast_to_text(const Forecast& forecast, Detail detail);

}  // namespace hostfit::server
