#pragma once

#include <string>

#include "fleet/coverage.hpp"
#include "fleet/diff.hpp"

// One table each, as RFC 4180 has it. The first column says what a row is about.
namespace hostfit::server {

std::string coverage_to_csv(const Coverage& coverage);
std::string diff_to_csv(const Diff& diff);

}  // namespace hostfit::server
