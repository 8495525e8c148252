#pragma once

#include <string_view>
#include <vector>

#include "detect/detect.hpp"
#include "doctor/finding.hpp"
#include "system/inspection.hpp"

namespace hostfit::client {

/// What is wrong with the machine, and what to do. Problems come before remarks.
std::vector<Finding> diagnose(const Detection& detection, const Inspection& inspection);

/// The same from inside one of BOINC's jobs, for the project at that address. No finding speaks of
/// another project.
std::vector<Finding> diagnose_in_boinc_job(const Detection& detection,
                                           std::string_view project_url);

bool is_problem(const Finding& finding);

}  // namespace hostfit::client
