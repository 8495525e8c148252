#include "process/sole_driver.hpp"

#include "process/windows/names.hpp"

namespace hostfit::client {

bool is_the_loader(std::string_view library) { return library == windows_loader; }

// No variable makes Windows's loader leave a driver out. The probe goes around the loader, and
// for an app the most that can be had is to put the driver's platforms first.
bool SoleDriver::holds_for_apps() { return false; }

SoleDriver::SoleDriver(std::string_view library, ChildSpec& spec) {
  if (is_the_loader(library)) return;
  spec.environment[sole_driver_variable] = library;
  spec.environment["OCL_ICD_FILENAMES"] = library;
}

SoleDriver::~SoleDriver() = default;

}  // namespace hostfit::client
