#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "system/system.hpp"

// Where each operating system keeps things.
namespace hostfit::client {

struct Registration {
  std::string icd;
  std::string library;  ///< Empty when the file names none.
  std::string fault;    ///< Why it names none.
  /// Some loaders would pass over it as it is written, so an app may never see the driver.
  bool irregular = false;
  /// It is the loader itself, which stands for any drivers that only it can find.
  bool stands_in = false;
};

/// The OpenCL drivers that an app's loader would try.
std::vector<Registration> registered_drivers(const System& system);

std::filesystem::path probe_program();

/// Empty when the user has no place for caches.
std::filesystem::path cache_folder();

}  // namespace hostfit::client
