#pragma once

#include <string>
#include <vector>

#include "doctor/finding.hpp"
#include "hostfit/common/host.hpp"
#include "system/boinc.hpp"

namespace hostfit::client {

/// The devices that work, what BOINC found, then each finding, then the count of problems.
std::string findings_as_text(const Host& host, const BoincInspection& boinc,
                             const std::vector<Finding>& findings);

std::string findings_as_json(const Host& host, const BoincInspection& boinc,
                             const std::vector<Finding>& findings);

}  // namespace hostfit::client
