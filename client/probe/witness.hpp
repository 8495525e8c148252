#pragma once

#include <optional>

// What the probe can see of the loader and the drivers at work in its own process. Where a system
// offers no way to see a thing, nothing is said of it.
namespace hostfit::probe {

/// Loads the system's C++ library before any driver, as BOINC and every C++ app have.
void load_cxx_library();
/// Names the C++ library that is loaded, whoever loaded it.
void say_cxx_library();

/// Names the loader's file and, from now on, each folder that the loader reads.
void watch_loader();
/// Whether that library is known not to be loaded.
bool is_absent(const char* library);

/// Notes each file and each variable of the environment that is asked for from now on.
void watch_inputs();
/// Names those, and every loaded library. It must follow `watch_inputs`.
void say_inputs();

/// What all threads have had of the processors so far, in seconds.
struct ProcessorTime {
  double used = 0;
  std::optional<double> awaited;  ///< While a thread was ready, but others had the processors.
};

ProcessorTime processor_time();

}  // namespace hostfit::probe
