#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/snapshot.hpp"
#include "hostfit/common/scheduler_request.hpp"

// What a project's survey has for one host.
namespace hostfit::server {

/// The build of the survey that the client can download, verify and run. Null when there is none.
const AppVersion* survey_version_for(const Snapshot& snapshot, const SchedulerRequest& request);

/// The libraries that the project's versions need of a host of this platform, sorted. There are no
/// more of them than fit on a job's command line.
std::vector<std::string> libraries_to_survey(const Project& project, std::string_view platform);

}  // namespace hostfit::server
