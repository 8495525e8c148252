#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hostfit/common/device.hpp"

// What a proof depends on beside its driver. Each system's folder defines these.
namespace hostfit::client {

/// What a driver asked for during a proof.
struct ProofInputs {
  std::vector<std::string> files;
  std::vector<std::string> variables;  ///< Of the environment.
};

/// A text that changes with each start of the machine, and with the value of any of `variables`.
std::string surroundings(const std::vector<std::string>& variables);

/// How many other threads want a processor at this moment; 0 where that is not known.
std::uint32_t rivals_for_cpu();

/// How busy the kernel's driver calls that card; 0 where it does not say.
std::uint32_t busy_percent_of_card(const PciAddress& address);

}  // namespace hostfit::client
