#include <algorithm>
#include <chrono>
#include <cstdint>

#include "probe/platform.hpp"
#include "probe/protocol.hpp"
#include "probe/tasks.hpp"

namespace hostfit::probe {

// Rules and estimates are tuned to BOINC's Whetstone figure, which is scalar, bound by latency, and
// about one operation a cycle. Four chains of a multiplication and an addition are all three.
// A batch is far shorter than a turn on a busy processor, so the best one is undisturbed.
void measure_cpu() {
  using Clock = std::chrono::steady_clock;
  constexpr int batches = 64;
  constexpr int steps_in_batch = 100'000;
  constexpr double operations_in_step = 8;
  volatile double unknown = 0.5;
  double a = 1, b = 2, c = 3, d = 4;
  auto best = std::chrono::duration<double>::max();
  for (int batch = 0; batch < batches; ++batch) {
    const Clock::time_point start = Clock::now();
    const double half = unknown;
    for (int step = 0; step < steps_in_batch; ++step) {
      a = a * half + half;
      b = b * half + half;
      c = c * half + half;
      d = d * half + half;
    }
    unknown = (a + b + c + d) / 8;
    const std::chrono::duration<double> taken = Clock::now() - start;
    if (taken.count() > 0) best = std::min(best, taken);
  }
  const double flops = steps_in_batch * operations_in_step / best.count();
  say(key::flops, std::to_string(static_cast<std::uint64_t>(flops)));
}

}  // namespace hostfit::probe
