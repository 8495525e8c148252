#pragma once

#include <optional>

#include "formats/opencl/answers.hpp"
#include "hardware/listed_devices.hpp"

namespace hostfit::opencl {

/// The device that a driver's answers describe. Empty when they give no name or no type.
std::optional<ListedDevice> decode_device(const Answers& platform, const Answers& device);

}  // namespace hostfit::opencl
