#pragma once

#include <string>

#include "probe/workbench.hpp"

namespace hostfit::probe {

/// Work done in a second, over several runs.
struct Rate {
  double best = 0;
  double median = 0;
};

/// The `multiply_add` kernel in one precision, `Real`: cl_float or cl_double.
template <class Real>
class Arithmetic {
 public:
  /// The options with which to build the kernel for the device.
  static std::string build_options(const Workbench& bench);

  Arithmetic(const Workbench& bench, cl_kernel kernel, std::size_t largest_group);

  /// Gives the seconds that it took.
  double run(cl_uint rounds) const;
  /// Whether every work item left what `run(rounds)` should.
  [[nodiscard]] bool results_are_right(cl_uint rounds) const;
  [[nodiscard]] Rate measure_flops() const;
  /// The usual seconds that a run with nothing to do takes.
  [[nodiscard]] double measure_launch() const;

 private:
  static std::size_t vector_width(const Workbench& bench);

  const Workbench& bench_;
  cl_kernel kernel_;
  std::size_t width_;
  Grid grid_;
  cl_mem seeds_ = nullptr;
  cl_mem sums_ = nullptr;
};

/// The options that add the `sweep` kernel to a program.
std::string sweep_build_options(const Workbench& bench);
/// Bytes read in a second. The device's `flops` decide how much memory it can sweep in good time.
double measure_bandwidth(const Workbench& bench, cl_program program, double flops);

}  // namespace hostfit::probe
