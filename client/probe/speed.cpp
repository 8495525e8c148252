#include "probe/speed.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "probe/kernels.hpp"

namespace hostfit::probe {
namespace {

constexpr std::size_t gpu_group_size = 256;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The repeats that `run` does in a second. A run is lengthened until the cost of starting it
/// no longer shows, yet stays far too short to freeze a screen.
Rate rate_of(const std::function<double(cl_uint)>& run) {
  constexpr double long_enough = 0.01;
  constexpr double time_budget = 0.08;
  constexpr double most_repeats = 1 << 20;
  double repeats = 1;
  double best = 0;
  std::vector<double> full_runs;
  for (double spent = 0; spent < time_budget || full_runs.size() < 2;) {
    const double seconds = std::max(run(static_cast<cl_uint>(repeats)), 1e-6);
    best = std::max(best, repeats / seconds);
    if (seconds >= long_enough || repeats == most_repeats) {
      spent += std::max(seconds, long_enough);
      full_runs.push_back(repeats / seconds);
    } else {
      const double growth = std::min(1.5 * long_enough / seconds, 16.0);
      repeats = std::min(std::ceil(repeats * growth), most_repeats);
    }
  }
  return {best, median_of(std::move(full_runs))};
}

/// Enough groups to keep every unit busy, and the same number for each.
Grid arithmetic_grid(const Workbench& bench, std::size_t largest_group) {
  const auto units = std::clamp(bench.fact<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 1U, 1024U);
  if (bench.is_cpu()) return {units * std::size_t{16}, std::min<std::size_t>(largest_group, 4)};
  return {units * std::size_t{32}, std::min(largest_group, gpu_group_size)};
}

/// A CPU's thread streams through memory by itself, where a GPU's go through it side by side.
struct SweepShape {
  std::size_t words_in_block;
  std::size_t reads;
  std::size_t group_size;
  double most_bytes;  ///< Well beyond the caches.
};

SweepShape sweep_shape(const Workbench& bench) {
  return bench.is_cpu() ? SweepShape{16, 256, 1, 256 << 20}
                        : SweepShape{4, 8, gpu_group_size, 1 << 30};
}

}  // namespace

template <class Real>
std::size_t Arithmetic<Real>::vector_width(const Workbench& bench) {
  const auto width =
      bench.fact<cl_uint>(std::is_same_v<Real, cl_float> ? CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT
                                                         : CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE);
  return std::has_single_bit(width) && width <= 16 ? width : 1;
}

template <class Real>
std::string Arithmetic<Real>::build_options(const Workbench& bench) {
  constexpr bool single = std::is_same_v<Real, cl_float>;
  const std::string real = single ? "float" : "double";
  const std::size_t width = vector_width(bench);
  return "-DREAL=" + real + " -DVECTOR=" + real + (width > 1 ? std::to_string(width) : "") +
         (single ? "" : " -DWANT_DOUBLE");
}

template <class Real>
Arithmetic<Real>::Arithmetic(const Workbench& bench, cl_kernel kernel, std::size_t largest_group)
    : bench_(bench),
      kernel_(kernel),
      width_(vector_width(bench)),
      grid_(arithmetic_grid(bench, largest_group)) {
  std::vector<Real> seeds(chains * width_);
  std::iota(seeds.begin(), seeds.end(), Real{0});
  seeds_ = bench.create_buffer(seeds.size() * sizeof(Real), seeds.data());
  sums_ = bench.create_buffer(grid_.items() * width_ * sizeof(Real));
}

template <class Real>
double Arithmetic<Real>::run(cl_uint rounds) const {
  return bench_.run(kernel_, grid_, 1, sums_, seeds_, Real{1}, Real{1}, rounds);
}

template <class Real>
bool Arithmetic<Real>::results_are_right(cl_uint rounds) const {
  std::vector<Real> sums(grid_.items() * width_);
  bench_.read(sums_, sums.size() * sizeof(Real), sums.data());
  // Small whole numbers, which no rounding can touch.
  const std::size_t first_lane_seeds = width_ * chains * (chains - 1) / 2;
  for (std::size_t at = 0; at < sums.size(); ++at) {
    const std::size_t each = at % width_ + at / width_ % distinct_items + rounds * steps_in_a_round;
    if (sums[at] != static_cast<Real>(first_lane_seeds + chains * each)) return false;
  }
  return true;
}

template <class Real>
Rate Arithmetic<Real>::measure_flops() const {
  const double in_a_round =
      2 * chains * steps_in_a_round * static_cast<double>(grid_.items() * width_);
  const Rate rounds = rate_of([&](cl_uint n) { return run(n); });
  return {in_a_round * rounds.best, in_a_round * rounds.median};
}

template <class Real>
double Arithmetic<Real>::measure_launch() const {
  std::vector<double> seconds(9);
  std::ranges::generate(seconds, [&] { return run(0); });
  return median_of(std::move(seconds));
}

template class Arithmetic<cl_float>;
template class Arithmetic<cl_double>;

std::string sweep_build_options(const Workbench& bench) {
  const SweepShape shape = sweep_shape(bench);
  return " -DBLOCK=uint" + std::to_string(shape.words_in_block) +
         " -DREADS=" + std::to_string(shape.reads);
}

double measure_bandwidth(const Workbench& bench, cl_program program, double flops) {
  const SweepShape shape = sweep_shape(bench);
  cl_kernel kernel = Workbench::create_kernel(program, "sweep");
  const std::size_t group_size = std::min(shape.group_size, bench.largest_group(kernel));
  const std::size_t group_bytes = group_size * shape.reads * shape.words_in_block * sizeof(cl_uint);
  // The volunteer's other programs keep most of the memory.
  const double bytes =
      std::min({shape.most_bytes, flops / 50,
                static_cast<double>(bench.fact<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE)) / 8,
                static_cast<double>(bench.fact<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE))});
  const Grid grid{static_cast<std::size_t>(bytes) / group_bytes, group_size};
  cl_mem memory = bench.create_buffer(grid.groups * group_bytes);
  bench.run(kernel, grid, 1, memory, cl_uint{1});
  return static_cast<double>(grid.groups * group_bytes) *
         rate_of([&](cl_uint n) { return bench.run(kernel, grid, n, memory, cl_uint{0}); }).best;
}

}  // namespace hostfit::probe
