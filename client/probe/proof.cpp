#include <algorithm>
#include <chrono>
#include <cstdint>

#include "model/enum_names.hpp"
#include "probe/kernels.hpp"
#include "probe/protocol.hpp"
#include "probe/speed.hpp"
#include "probe/tasks.hpp"
#include "probe/witness.hpp"

namespace hostfit::probe {
namespace {

constexpr cl_uint proof_rounds = 2;

void begin(ProofStep step) { say(key::step, name_of(step)); }

void say_figure(std::string_view key, double figure) {
  say(key, std::to_string(static_cast<std::uint64_t>(std::max(figure, 0.0))));
}

Workbench open_device(std::size_t platform_index, std::size_t device_index) {
  const std::vector<cl_platform_id> platforms = find_platforms();
  if (platform_index >= platforms.size()) throw DriverRefusal(CL_PLATFORM_NOT_FOUND_KHR);
  const DeviceList list = find_devices(platforms[platform_index]);
  if (device_index >= list.devices.size()) throw DriverRefusal(CL_DEVICE_NOT_FOUND);
  return {platforms[platform_index], list.devices[device_index].id};
}

/// Says the speed, and all from which the parent judges whether other work disturbed it.
double measure_single(const Arithmetic<cl_float>& arithmetic) {
  using Clock = std::chrono::steady_clock;
  const ProcessorTime before = processor_time();
  const Clock::time_point start = Clock::now();
  const Rate flops = arithmetic.measure_flops();
  const double one_percent = std::chrono::duration<double>(Clock::now() - start).count() / 100;
  const ProcessorTime after = processor_time();
  say_figure(key::flops, flops.best);
  say_figure(key::typical_flops, flops.median);
  say_figure(key::cpu_percent_used, (after.used - before.used) / one_percent);
  if (before.awaited && after.awaited) {
    say_figure(key::cpu_percent_awaited, (*after.awaited - *before.awaited) / one_percent);
  }
  say_figure(key::launch_microseconds, arithmetic.measure_launch() * 1e6);
  return flops.best;
}

void measure_double(const Workbench& bench) {
  if (bench.fact<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) == 0) return;
  cl_program program = bench.build(kernel_source, Arithmetic<cl_double>::build_options(bench));
  cl_kernel kernel = Workbench::create_kernel(program, "multiply_add");
  const Arithmetic<cl_double> arithmetic(bench, kernel, bench.largest_group(kernel));
  arithmetic.run(proof_rounds);
  if (!arithmetic.results_are_right(proof_rounds)) throw std::runtime_error("wrong result");
  say_figure(key::double_flops, arithmetic.measure_flops().best);
}

/// A refusal here costs its own figure only.
template <class Action>
void attempt(Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    say(key::error, error.what());
  }
}

void prove(std::size_t platform_index, std::size_t device_index, bool measures) {
  begin(ProofStep::create_context);
  Workbench bench = open_device(platform_index, device_index);
  begin(ProofStep::create_queue);
  bench.create_queue();
  begin(ProofStep::build_program);
  cl_program program = bench.build(
      kernel_source, Arithmetic<cl_float>::build_options(bench) + sweep_build_options(bench));
  begin(ProofStep::create_kernel);
  cl_kernel kernel = Workbench::create_kernel(program, "multiply_add");
  begin(ProofStep::query_work_group);
  const std::size_t largest_group = bench.largest_group(kernel);
  begin(ProofStep::run_kernel);
  const Arithmetic<cl_float> arithmetic(bench, kernel, largest_group);
  arithmetic.run(proof_rounds);
  begin(ProofStep::check_result);
  if (!arithmetic.results_are_right(proof_rounds)) throw std::runtime_error("wrong result");
  if (!measures) return say(key::verified);

  // A device that fails under load has not proved itself.
  begin(ProofStep::run_kernel);
  const double flops = measure_single(arithmetic);
  say(key::verified);
  attempt([&] { say_figure(key::bandwidth, measure_bandwidth(bench, program, flops)); });
  attempt([&] { measure_double(bench); });
}

}  // namespace

void prove_device(std::size_t platform_index, std::size_t device_index, bool measures) {
  watch_inputs();
  attempt([&] { prove(platform_index, device_index, measures); });
  say_inputs();
}

}  // namespace hostfit::probe
