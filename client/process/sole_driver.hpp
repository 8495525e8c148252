#pragma once

#include <filesystem>
#include <string_view>

#include "process/child.hpp"

namespace hostfit::client {

/// A private vendors folder that registers one OpenCL driver, for one run of one child.
class SoleDriver {
 public:
  /// Makes the child of `spec` see the driver in `library` (`DriverReport::library`) and no other.
  /// On Windows that holds for the probe; an app sees this driver first, and then the others.
  /// The object must live until that child has been run.
  SoleDriver(std::string_view library, ChildSpec& spec);
  SoleDriver(const SoleDriver&) = delete;
  SoleDriver& operator=(const SoleDriver&) = delete;
  ~SoleDriver();

 private:
  std::filesystem::path folder_;
};

}  // namespace hostfit::client
