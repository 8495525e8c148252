#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doctor/finding.hpp"
#include "hostfit/common/host.hpp"
#include "system/display_adapters.hpp"

namespace hostfit::client {

enum class Support {
  display_only,  ///< A server's console or a virtual machine's screen, never meant to compute.
  never,
  abandoned,  ///< It had an OpenCL driver, which no current system can run.
  legacy,     ///< Only an older line of drivers has it.
  current,
};

struct Generation {
  Support support;
  std::string advice;  ///< Empty for current cards.
};

Vendor vendor_of(const DisplayAdapter& adapter);
Generation generation_of(const DisplayAdapter& adapter);

/// Whether a driver with this `.icd` file or library is one for that vendor's GPUs.
bool is_gpu_driver_for(std::string_view path, Vendor vendor);

enum class Software { loader, nvidia_driver, amd_driver, intel_driver, mesa_driver, cpu_driver };

Software gpu_driver_of(Vendor vendor);
/// How to install it on the first of `distributions` that we know, or else in general.
Remedy how_to_install(Software software, const std::vector<std::string>& distributions);

}  // namespace hostfit::client
