#pragma once

#include <string>

#include "system/linux/rooted.hpp"

namespace hostfit::client {

/// The data folder that BOINC's systemd service is set to use.
Answer folder_of_boinc_service(const Root& root, const std::string& subject);

/// The user, groups, variables and sandbox of the client that uses `folder`, as rows (see
/// rows.hpp). For "self", they are those of this process, which is one of its jobs.
Answer describe_boinc_runner(const Root& root, const std::string& folder);

}  // namespace hostfit::client
