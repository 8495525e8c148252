#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/process.hpp"

namespace hostfit::test {

/// Starts BOINC's own client on the folder `data`. It contacts nothing but its projects.
std::unique_ptr<Process> start_stock_client(const std::string& program, const TempDir& data,
                                            const std::vector<std::string>& flags, Launch launch);

}  // namespace hostfit::test
