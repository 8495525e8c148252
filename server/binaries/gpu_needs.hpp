#pragma once

#include <span>

#include "binaries/loaded_files.hpp"

namespace hostfit::binaries {

/// Adds what the files' kernels and CUDA runtime need of a card and its driver.
void add_gpu_needs(std::span<const LoadedFile> loaded, Needs& needs);

}  // namespace hostfit::binaries
