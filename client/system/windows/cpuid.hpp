#pragma once

#include "hostfit/common/host.hpp"
#include "system/system.hpp"

namespace hostfit::client::windows {

/// The vendor, model and features, in the words of Linux's /proc/cpuinfo.
Cpu identify_cpu(const System& system);

}  // namespace hostfit::client::windows
