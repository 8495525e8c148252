#pragma once

#include <optional>
#include <string_view>

#include "hostfit/common/device.hpp"

namespace hostfit {

/// The maker that a vendor string such as "Advanced Micro Devices, Inc." names.
Vendor vendor_from_text(std::string_view text);

/// The version in a text such as "OpenCL 1.2 AMD-APP (937.2)".
std::optional<Version> parse_opencl_version(std::string_view text);

}  // namespace hostfit
