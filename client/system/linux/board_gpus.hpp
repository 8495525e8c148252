#pragma once

#include <vector>

#include "system/inspection.hpp"

namespace hostfit::client {

/// The GPUs that a kernel driver has taken. Their nodes are named, but not yet tried.
std::vector<BoardGpu> find_board_gpus(const System& system);

}  // namespace hostfit::client
