#pragma once

#include "detect/raw_machine.hpp"

namespace hostfit::client {

/// Adds a GPU for each card that CUDA lists, and a remark when CUDA failed.
void add_cuda_cards(Host& host, const ProbeListing& cuda);

/// Without NVML, a card's OpenCL driver is the one source of its driver version.
void complete_cuda_facts(Gpu& gpu);

}  // namespace hostfit::client
