#pragma once

#include "fleet/causes.hpp"
#include "fleet/census.hpp"
#include "fleet/coverage.hpp"
#include "fleet/diff.hpp"
#include "fleet/forecast.hpp"
#include "fleet/losses.hpp"
#include "fleet/versions.hpp"
#include "support/json.hpp"

// Keys are the members' names. The members of `extent` stand at the top level (`hosts`, `examined`,
// `synthetic`, `unreadable`, `estimate`), and those of an `amount` in its place (`hosts`, `flops`).
namespace hostfit::server {

Json census_to_json(const Census& census);
Json coverage_to_json(const Coverage& coverage);
Json diff_to_json(const Diff& diff);
Json forecast_to_json(const Forecast& forecast);
Json losses_to_json(const Losses& losses);
Json versions_to_json(const VersionsReport& report);
/// An object with `causes`, and with `exclusions`: those that are a range of drivers for a class.
Json causes_to_json(const std::vector<FailureCause>& causes);

}  // namespace hostfit::server
