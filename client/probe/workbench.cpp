#include "probe/workbench.hpp"

#include <chrono>

#include "probe/protocol.hpp"

namespace hostfit::probe {
namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw DriverRefusal(status);
}

/// `if_null` stands for the error of a driver that gives neither an object nor an error.
template <class Function, class... Arguments>
auto create(cl_int if_null, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status == CL_SUCCESS && object == nullptr ? if_null : status);
  return object;
}

}  // namespace

Workbench::Workbench(cl_platform_id platform, cl_device_id device) : device_(device) {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  context_ = create(CL_INVALID_CONTEXT, cl().clCreateContext, properties.data(), 1U, &device_,
                    nullptr, nullptr);
}

bool Workbench::is_cpu() const {
  return (fact<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

void Workbench::create_queue() {
  queue_ = create(CL_INVALID_COMMAND_QUEUE, cl().clCreateCommandQueue, context_, device_,
                  cl_command_queue_properties{0});
}

cl_program Workbench::build(const char* source, const std::string& options) const {
  // A driver that does not answer may still have a compiler.
  cl_bool has_compiler = CL_TRUE;
  cl().clGetDeviceInfo(device_, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler,
                       nullptr);
  if (has_compiler == CL_FALSE) throw DriverRefusal(CL_COMPILER_NOT_AVAILABLE);
  cl_program program =
      create(CL_INVALID_PROGRAM, cl().clCreateProgramWithSource, context_, 1U, &source, nullptr);
  const cl_int status =
      cl().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  // The error goes first, since a broken compiler may crash when asked for its log.
  say(key::error, error_name(status));
  const auto get_log = [&](std::size_t room, void* text, std::size_t* needed) {
    return cl().clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, room, text, needed);
  };
  say(key::build_log, read_text(get_log).value_or(""));
  throw DriverRefusal(status);
}

cl_kernel Workbench::create_kernel(cl_program program, const char* name) {
  return create(CL_INVALID_KERNEL, cl().clCreateKernel, program, name);
}

std::size_t Workbench::largest_group(cl_kernel kernel) const {
  std::size_t size = 0;
  check(cl().clGetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof size,
                                      &size, nullptr));
  return std::max<std::size_t>(size, 1);
}

cl_mem Workbench::create_buffer(std::size_t size, void* contents) const {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  return create(CL_INVALID_MEM_OBJECT, cl().clCreateBuffer, context_, flags, size, contents);
}

void Workbench::read(cl_mem buffer, std::size_t size, void* into) const {
  check(cl().clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size, into, 0, nullptr, nullptr));
}

void Workbench::set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  check(cl().clSetKernelArg(kernel, index, size, value));
}

double Workbench::launch(cl_kernel kernel, Grid grid, std::size_t times) const {
  const std::size_t items = grid.items();
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t done = 0; done < times; ++done) {
    check(cl().clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, &grid.group_size, 0,
                                      nullptr, nullptr));
  }
  check(cl().clFinish(queue_));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace hostfit::probe
