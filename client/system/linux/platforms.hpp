#pragma once

#include "hostfit/common/host.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// Fills in the BOINC platforms whose programs run here, the machine's own first, and adds the CPU
/// features that only the programs of one of them see.
void find_platforms(const System& system, Host& host);

}  // namespace hostfit::client
