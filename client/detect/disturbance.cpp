#include "detect/disturbance.hpp"

#include <algorithm>
#include <optional>

#include "hardware/peak_flops.hpp"
#include "probe/protocol.hpp"

namespace hostfit::client {
namespace {

namespace key = probe::key;

double figure_in(const Answers& proof, std::string_view name) {
  return static_cast<double>(number_in(proof, name).value_or(0));
}

/// On a device of its own, a kernel takes nearly the same time in every run.
bool is_unsteady(const Answers& proof) {
  return figure_in(proof, key::typical_flops) < 0.85 * figure_in(proof, key::flops);
}

/// A driver that leaves processors idle by itself is slow, and not disturbed.
bool lacked_processors(const Answers& proof, const OpenclDevice& device, DeviceRivalry before) {
  const double wanted = 100.0 * std::min(device.compute_units.value_or(1), before.capacity);
  const bool waited = !proof.contains(key::cpu_percent_awaited) ||
                      figure_in(proof, key::cpu_percent_awaited) > 0.08 * wanted;
  return waited && figure_in(proof, key::cpu_percent_used) < 0.9 * wanted;
}

bool shared_its_card(const Answers& proof, const OpenclDevice& device, DeviceRivalry before) {
  const std::optional<Flops> peak = gpu_peak_flops(device);
  const double flops = figure_in(proof, key::flops);
  if (peak && flops >= 0.85 * peak->value) return false;
  // With NVIDIA's driver an idle card gets this far even at its power limit. Others may not.
  if (peak && driver_of(device) == Driver::nvidia && flops < 0.6 * peak->value) return true;
  // Programs take turns of a millisecond or more on a card; an idle one starts far sooner.
  constexpr double longest_idle_launch = 700;
  return before.rivals > 0 || is_unsteady(proof) ||
         figure_in(proof, key::launch_microseconds) > longest_idle_launch;
}

}  // namespace

bool was_disturbed(const Answers& proof, const ListedDevice& listed, DeviceRivalry before) {
  if (listed.kind != DeviceKind::cpu) return shared_its_card(proof, listed.device, before);
  return is_unsteady(proof) || lacked_processors(proof, listed.device, before);
}

bool is_worth_measuring_again(const DisturbedTries& tries, DeviceRivalry now) {
  constexpr std::uint32_t most_tries_when_idle = 3;
  constexpr std::uint32_t most_doublings = 6;
  const std::chrono::minutes pause(1U << std::min(tries.count, most_doublings));
  if (tries.since_last >= pause) return true;
  if (now.rivals == 0 && tries.count < most_tries_when_idle) return true;
  const std::uint32_t clear_drop = std::max(std::min(tries.fewest_rivals, now.capacity) / 2, 1U);
  return now.rivals + clear_drop <= tries.fewest_rivals;
}

}  // namespace hostfit::client
