#pragma once

#include "detect/probe_runs.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// Asks this machine's drivers for their devices, side by side, and the loader for its drivers.
RawMachine list_machine(const System& system, Probe& probe);

}  // namespace hostfit::client
