#pragma once

#include "hostfit/common/host.hpp"
#include "system/system.hpp"

namespace hostfit::client {

/// All of a host but its OpenCL devices, GPUs and drivers. Where VirtualBox, Docker or Podman is
/// installed this waits for its version, so call it while the probes run.
Host describe_system(const System& system);

/// What `describe_system` chooses between. Both only ask questions, and are built on every system,
/// so that any capture replays anywhere.
Host describe_linux(const System& system);
Host describe_windows(const System& system);

/// Asks all that `detect` and `doctor` want to know of the system, and gives `system.record()`.
SystemRecord capture_system(const System& system);

}  // namespace hostfit::client
