// Windows's loader cannot be told to load one driver alone, so for that the probe does the
// loader's work: it asks the DLL for its platforms, and calls through each handle's table.
#include "probe/queries.hpp"
// After the line above, which chooses the OpenCL version.
#include <CL/cl_icd.h>

#include <map>

#include "probe/platform.hpp"
#include "process/windows/names.hpp"
#include "support/windows/win32.hpp"

namespace hostfit::probe {
namespace {

/// Empty when all drivers are to be loaded, as an app loads them.
const std::string& sole_driver() {
  static const std::string library = win32::variable(client::sole_driver_variable);
  return library;
}

const Library& system_loader() {
  static const Library loader(opencl_loader_name);
  return loader;
}

/// Every object of a driver starts with a pointer to its table of functions.
const cl_icd_dispatch& table_of(const void* handle) {
  return **static_cast<const cl_icd_dispatch* const*>(handle);
}

template <auto Entry, class Result, class Handle, class... Rest>
void* forwarder(Result (* /*model*/)(Handle, Rest...)) {
  return reinterpret_cast<void*>(
      +[](Handle handle, Rest... rest) { return (table_of(handle).*Entry)(handle, rest...); });
}

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  static const Library driver(sole_driver().c_str());
  const auto look_up =
      driver.find<decltype(&clGetExtensionFunctionAddress)>("clGetExtensionFunctionAddress");
  void* const entry = look_up != nullptr ? look_up("clIcdGetPlatformIDsKHR") : nullptr;
  if (entry == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  return reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(entry)(room, platforms, count);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* status) {
  return table_of(*devices).clCreateContext(properties, count, devices, notify, data, status);
}

const std::map<std::string_view, void*>& direct_functions() {
#define HOSTFIT_FORWARD(name)                                     \
  {                                                               \
    #name, forwarder<&cl_icd_dispatch::name>(decltype(&::name){}) \
  }
  static const std::map<std::string_view, void*> functions{
      {"clGetPlatformIDs", reinterpret_cast<void*>(get_platforms)},
      {"clCreateContext", reinterpret_cast<void*>(create_context)},
      HOSTFIT_FORWARD(clGetPlatformInfo),
      HOSTFIT_FORWARD(clGetDeviceIDs),
      HOSTFIT_FORWARD(clGetDeviceInfo),
      HOSTFIT_FORWARD(clCreateCommandQueue),
      HOSTFIT_FORWARD(clCreateProgramWithSource),
      HOSTFIT_FORWARD(clBuildProgram),
      HOSTFIT_FORWARD(clGetProgramBuildInfo),
      HOSTFIT_FORWARD(clCreateKernel),
      HOSTFIT_FORWARD(clGetKernelWorkGroupInfo),
      HOSTFIT_FORWARD(clCreateBuffer),
      HOSTFIT_FORWARD(clSetKernelArg),
      HOSTFIT_FORWARD(clEnqueueNDRangeKernel),
      HOSTFIT_FORWARD(clEnqueueReadBuffer),
      HOSTFIT_FORWARD(clFinish)};
#undef HOSTFIT_FORWARD
  return functions;
}

}  // namespace

// No app can use a driver without the loader. It loads no driver until it is called.
std::string loader_error() { return system_loader().error(); }

void* loader_function(const char* name) {
  return sole_driver().empty() ? system_loader().find<void*>(name) : direct_functions().at(name);
}

}  // namespace hostfit::probe
