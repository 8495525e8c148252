#pragma once

// What hostfit and its probe agree on.
namespace hostfit::client {

/// The ICD loader, which graphics drivers install.
inline constexpr const char* windows_loader = "OpenCL.dll";

/// The variable that holds the number of the handle for a child's answers.
inline constexpr const char* answers_variable = "HOSTFIT_ANSWERS";
/// The variable that names the one OpenCL driver that the probe is to use.
inline constexpr const char* sole_driver_variable = "HOSTFIT_OPENCL_LIBRARY";

}  // namespace hostfit::client
