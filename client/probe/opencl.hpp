#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "probe/platform.hpp"
#include "probe/queries.hpp"

namespace hostfit::probe {

/// The ICD loader's functions. All are from OpenCL 1.0, which every driver has.
struct Opencl {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared, not evaluated.
#define HOSTFIT_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(loader_function(#name))
  // NOLINTEND(bugprone-macro-parentheses)
  HOSTFIT_FUNCTION(clGetPlatformIDs);
  HOSTFIT_FUNCTION(clGetPlatformInfo);
  HOSTFIT_FUNCTION(clGetDeviceIDs);
  HOSTFIT_FUNCTION(clGetDeviceInfo);
  HOSTFIT_FUNCTION(clCreateContext);
  HOSTFIT_FUNCTION(clCreateCommandQueue);
  HOSTFIT_FUNCTION(clCreateProgramWithSource);
  HOSTFIT_FUNCTION(clBuildProgram);
  HOSTFIT_FUNCTION(clGetProgramBuildInfo);
  HOSTFIT_FUNCTION(clCreateKernel);
  HOSTFIT_FUNCTION(clGetKernelWorkGroupInfo);
  HOSTFIT_FUNCTION(clCreateBuffer);
  HOSTFIT_FUNCTION(clSetKernelArg);
  HOSTFIT_FUNCTION(clEnqueueNDRangeKernel);
  HOSTFIT_FUNCTION(clEnqueueReadBuffer);
  HOSTFIT_FUNCTION(clFinish);
#undef HOSTFIT_FUNCTION
};

/// Loads the loader at the first call.
const Opencl& cl();

/// Such as "CL_INVALID_DEVICE".
std::string error_name(cl_int error);

struct FoundDevice {
  cl_device_id id = nullptr;
  cl_device_type listed_as = 0;
};

struct DeviceList {
  std::vector<FoundDevice> devices;
  cl_int error = CL_SUCCESS;  ///< A refusal other than "there is none".
};

std::vector<cl_platform_id> find_platforms();
DeviceList find_devices(cl_platform_id platform);

/// The text that `get(size, buffer, &needed)` gives, however it is terminated or sized.
template <class Get>
std::optional<std::string> read_text(Get get) {
  constexpr std::size_t least_room = 1024;
  constexpr std::size_t most_room = std::size_t{1} << 20U;
  constexpr std::size_t longest_kept = std::size_t{16} << 10U;
  std::size_t needed = 0;
  if (get(0, nullptr, &needed) != CL_SUCCESS) return std::nullopt;
  std::string text(std::clamp(needed, least_room, most_room), '\0');
  if (get(text.size(), text.data(), &needed) != CL_SUCCESS) return std::nullopt;
  text.resize(std::min({text.find('\0'), text.size(), longest_kept}));
  return text;
}

/// Zero when the driver refuses.
template <class Number>
Number device_number(cl_device_id device, cl_device_info parameter) {
  Number number = 0;
  const cl_int status = cl().clGetDeviceInfo(device, parameter, sizeof number, &number, nullptr);
  return status == CL_SUCCESS ? number : 0;
}

}  // namespace hostfit::probe
