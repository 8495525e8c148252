#include "detect/locations.hpp"

#include "hostfit/common/errors.hpp"
#include "process/child.hpp"
#include "process/windows/names.hpp"
#include "support/windows/win32.hpp"
#include "system/windows/drivers.hpp"

namespace hostfit::client {

namespace fs = std::filesystem;

// No file stands between the registry and a driver, so the library names itself.
std::vector<DriverRegistration> registered_drivers(const System& system) {
  std::vector<DriverRegistration> found;
  for (const std::string& library : windows::registered_libraries(system)) {
    const bool is_loader = library == windows_loader;
    // Old loaders overlook some of the places, and the probe of one driver goes around the loader.
    found.push_back(
        {.icd = library, .library = library, .irregular = !is_loader, .stands_in = is_loader});
  }
  return found;
}

std::vector<DriverRegistration> registered_in(const System& /*system*/,
                                              const std::string& /*folder*/) {
  return {};
}

// Without it every driver would look broken, to the volunteer and to the project.
fs::path probe_program() {
  fs::path probe = own_executable().parent_path() / "hostfit-probe.exe";
  if (fs::exists(probe)) return probe;
  throw InputError({probe.string(), 0,
                    "is missing; unpack the whole zip, or see whether a virus scanner took it"});
}

fs::path cache_folder() {
  const fs::path local = win32::variable("LOCALAPPDATA");
  return local.empty() ? local : local / "hostfit" / "cache";
}

}  // namespace hostfit::client
