#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"
#include "system/display_adapters.hpp"

namespace hostfit::client {

enum class Support {
  display_only,  ///< A server's console or a virtual machine's screen, never meant to compute.
  never,
  abandoned,  ///< It had an OpenCL driver, which no current system can run.
  abandoned_on_linux,
  legacy,  ///< Only an older line of drivers has it.
  current,
};

struct CardGeneration {
  Support support;
  std::string advice;  ///< Empty for current cards.
};

Vendor vendor_of(const DisplayAdapter& adapter);
CardGeneration generation_of(const DisplayAdapter& adapter);

/// A Radeon from the HD 7000 to the RX 500 series. ROCm has dropped them, and Mesa has not.
bool is_gcn_before_vega(const DisplayAdapter& adapter);

/// Whether a driver with this `.icd` file or library is one for that vendor's GPUs.
bool is_gpu_driver_for(std::string_view path, Vendor vendor);

/// The part of Mesa through which Rusticl reaches a card.
struct MesaDriver {
  std::string_view name;  ///< As RUSTICL_ENABLE takes it.
  Version first_release;  ///< The first Mesa whose Rusticl has it.
};

std::optional<MesaDriver> rusticl_driver_for(const DisplayAdapter& adapter);

/// Empty for a card of another maker than NVIDIA, AMD, Intel and Apple.
std::string resource_of(const DisplayAdapter& adapter);

}  // namespace hostfit::client
