#pragma once

#include <stdexcept>
#include <string>

#include "probe/opencl.hpp"

namespace hostfit::probe {

/// A call that the driver refused. `what()` is the name of the error.
class DriverRefusal : public std::runtime_error {
 public:
  explicit DriverRefusal(cl_int error) : std::runtime_error(error_name(error)) {}
};

/// A grid of work groups.
struct Grid {
  std::size_t groups = 1;
  std::size_t group_size = 1;

  [[nodiscard]] std::size_t items() const { return groups * group_size; }
};

/// OpenCL's calls for one device, which throw `DriverRefusal`. Nothing is released: the process
/// ends soon, and a driver that crashes while it tidies up has still done its work.
class Workbench {
 public:
  /// Creates the context.
  Workbench(cl_platform_id platform, cl_device_id device);

  template <class Number>
  [[nodiscard]] Number fact(cl_device_info parameter) const {
    return device_number<Number>(device_, parameter);
  }
  [[nodiscard]] bool is_cpu() const;

  void create_queue();
  /// A failure's error and log are sent to the parent.
  [[nodiscard]] cl_program build(const char* source, const std::string& options) const;
  static cl_kernel create_kernel(cl_program program, const char* name);
  [[nodiscard]] std::size_t largest_group(cl_kernel kernel) const;
  [[nodiscard]] cl_mem create_buffer(std::size_t size, void* contents = nullptr) const;
  void read(cl_mem buffer, std::size_t size, void* into) const;

  /// Runs a kernel `times` times over, and gives the seconds that it took.
  template <class... Arguments>
  double run(cl_kernel kernel, Grid grid, std::size_t times, Arguments... arguments) const {
    cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
    (set_argument(kernel, index++, sizeof arguments, static_cast<void*>(&arguments)), ...);
    return launch(kernel, grid, times);
  }

 private:
  static void set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value);
  double launch(cl_kernel kernel, Grid grid, std::size_t times) const;

  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

}  // namespace hostfit::probe
