#pragma once

#include <filesystem>
#include <string_view>

#include "process/child.hpp"

namespace hostfit::client {

/// Whether a driver's `library` is the loader, which then stands for drivers that only it can find.
bool is_the_loader(std::string_view library);

/// Singles out one OpenCL driver, for one run of one child.
class SoleDriver {
 public:
  /// Whether this system can do so for any program. If not, it holds for the probe, while an app
  /// sees this driver first and then the others.
  static bool holds_for_apps();

  /// Makes the child of `spec` see the driver in `library` (`DriverReport::library`) and no other.
  /// The object must live until that child has been run.
  SoleDriver(std::string_view library, ChildSpec& spec);
  SoleDriver(const SoleDriver&) = delete;
  SoleDriver& operator=(const SoleDriver&) = delete;
  ~SoleDriver();

 private:
  std::filesystem::path folder_;  ///< On Linux, a vendors folder that registers it alone.
};

}  // namespace hostfit::client
