#pragma once

#include <string>
#include <vector>

#include "hostfit/common/host.hpp"
#include "system/system.hpp"

namespace hostfit::client {

enum class EngineFault {
  none,
  fails,  ///< It tells its version, but cannot set itself up or reach its daemon.
  hangs,
  no_user_ids,  ///< Rootless Podman has no range of user ids, without which most images fail.
};

struct InstalledEngine {
  ContainerEngine engine = ContainerEngine::podman;
  std::string version;
  EngineFault fault = EngineFault::none;
};

/// The container engines of this user, in the order of preference, up to the first that works.
std::vector<InstalledEngine> find_container_engines(const System& system);

}  // namespace hostfit::client
