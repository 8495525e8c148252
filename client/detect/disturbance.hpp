#pragma once

#include <chrono>
#include <cstdint>

#include "formats/opencl/answers.hpp"
#include "hardware/listed_devices.hpp"

// Volunteers' machines are seldom idle, and a speed that was measured beside other work is too low.
namespace hostfit::client {

/// The other work on a device: threads that want a CPU, or quarters of a GPU's time.
struct DeviceRivalry {
  std::uint32_t rivals = 0;
  std::uint32_t capacity = 1;  ///< So many of them fill the device.
};

/// Whether anything in a proof's answers shows that its speed is only a lower bound.
bool was_disturbed(const Answers& proof, const ListedDevice& listed, DeviceRivalry before);

/// The attempts that have so far given only lower bounds.
struct DisturbedTries {
  std::uint32_t count = 0;
  std::uint32_t fewest_rivals = 0;
  std::chrono::seconds since_last{};
};

/// Measuring takes many times as long as listing, so a machine that is always busy is not measured
/// at every run.
bool is_worth_measuring_again(const DisturbedTries& tries, DeviceRivalry now);

}  // namespace hostfit::client
