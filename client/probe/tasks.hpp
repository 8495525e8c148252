#pragma once

#include <cstddef>

// Each run of the probe does one of these.
namespace hostfit::probe {

/// Lists all that the loader offers. Where that is nothing, `library` (if given) is asked why.
void list_opencl(const char* library);
/// Proves one device, by its place in the listing.
void prove_device(std::size_t platform_index, std::size_t device_index, bool measures);
/// Says nothing on a machine without CUDA.
void list_cuda();
void measure_cpu();

}  // namespace hostfit::probe
