#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "system/system.hpp"

// Where each operating system keeps things.
namespace hostfit::client {

struct DriverRegistration {
  std::string icd;
  std::string library;  ///< Empty when the file names none.
  std::string fault;    ///< Why it names none.
  /// Some loaders would pass over it as it is written, so an app may never see the driver.
  bool irregular = false;
  /// It is the loader itself, which stands for any drivers that only it can find.
  bool stands_in = false;
  std::string folder;    ///< That of the .icd file, if all of that folder was read.
  std::string variable;  ///< The variable that names that folder, the file or the library, if any.
};

/// The OpenCL drivers that the system's usual loader would try.
std::vector<DriverRegistration> registered_drivers(const System& system);
/// Those in a folder that the real loader was seen to read.
std::vector<DriverRegistration> registered_in(const System& system, const std::string& folder);

/// Without the slashes at its end, so that two names of one folder compare equal.
inline std::string plain_folder_name(std::string_view name) {
  while (name.size() > 1 && name.ends_with('/')) name.remove_suffix(1);
  return std::string(name);
}

std::filesystem::path probe_program();

/// Empty when the user has no place for caches.
std::filesystem::path cache_folder();

}  // namespace hostfit::client
