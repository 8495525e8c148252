#include "judging/ranking.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "model/speed_tie.hpp"

namespace hostfit::engine {
namespace {

/// Vendors' runtimes usually beat portable ones, and a simulator comes last.
constexpr std::array usual_order{Driver::intel, Driver::amd,       Driver::nvidia,  Driver::apple,
                                 Driver::arm,   Driver::qualcomm,  Driver::pocl,    Driver::mesa,
                                 Driver::other, Driver::microsoft, Driver::oclgrind};

std::ptrdiff_t place_in(std::span<const Driver> order, const Device& device) {
  return std::ranges::find(order, device.driver) - order.begin();
}

bool is_proven(const Device& device) {
  return device.opencl != nullptr && device.opencl->verified == true;
}

bool has_true_speed(const Device& device) {
  return device.measured_flops.known() && !device.opencl->measured_is_lower_bound;
}

}  // namespace

bool outranks(const Device& device, const Device& rival, const Target& target) {
  const auto place = place_in(target.preferred_drivers, device);
  const auto rival_place = place_in(target.preferred_drivers, rival);
  if (place != rival_place) return place < rival_place;
  if (target.opencl && is_proven(device) != is_proven(rival)) return is_proven(device);
  // A layer over Direct3D never displaces a native driver, however fast it measured.
  const bool is_layer = device.driver == Driver::microsoft;
  if (is_layer != (rival.driver == Driver::microsoft)) return !is_layer;

  if (has_true_speed(device) && has_true_speed(rival)) {
    // Ties must not chain from the fastest driver down to one that is clearly slower.
    const bool near_fastest = device.relative_speed == 1;
    if (near_fastest != (rival.relative_speed == 1)) return near_fastest;
    if (device.measured_flops.value > speed_tie * rival.measured_flops.value) return true;
    if (rival.measured_flops.value > speed_tie * device.measured_flops.value) return false;
  }
  if (device.gpu != rival.gpu) return device.peak_flops.value > rival.peak_flops.value;
  // A client lists a card's drivers best first.
  return device.gpu == nullptr && place_in(usual_order, device) < place_in(usual_order, rival);
}

}  // namespace hostfit::engine
