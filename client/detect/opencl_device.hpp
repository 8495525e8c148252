#pragma once

#include <optional>
#include <string_view>

#include "detect/raw_machine.hpp"
#include "hardware/listed_devices.hpp"

namespace hostfit::client {

/// What a driver's answers and a proof say of a device. Empty when it gave no name or no type.
std::optional<ListedDevice> read_opencl_device(const RawPlatform& platform, const RawDevice& raw);

/// The error of a proof on a device that runs only programs which were built beforehand.
inline constexpr std::string_view no_compiler_error = "CL_COMPILER_NOT_AVAILABLE";

bool lacks_compiler(const Answers& proof);

}  // namespace hostfit::client
