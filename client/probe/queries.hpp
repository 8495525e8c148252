#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include "formats/opencl/queries.hpp"

// OpenCL's API as the probe uses it, and the queries that it asks.
namespace hostfit::probe {

using opencl::device_queries;
using opencl::Form;
using opencl::platform_queries;
using opencl::Query;

}  // namespace hostfit::probe
