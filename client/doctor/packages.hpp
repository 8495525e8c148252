#pragma once

#include <optional>

#include "doctor/finding.hpp"
#include "system/inspection.hpp"

// What each distribution calls the software that the doctor advises, and which releases have it.
namespace hostfit::client {

enum class Software {
  loader,
  nvidia_driver,
  amd_driver,
  intel_driver,
  mesa_driver,
  cpu_driver,
  linker
};

Software gpu_driver_of(Vendor vendor);

/// It has a command only where the distribution is known to have a package that works.
Remedy how_to_install(Software software, const Distribution& distribution);

/// The version of Mesa's OpenCL package: the installed one, or else the release's own.
std::optional<Version> mesa_version_of(const Distribution& distribution);

}  // namespace hostfit::client
