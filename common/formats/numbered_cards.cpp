#include "formats/numbered_cards.hpp"

#include <algorithm>
#include <utility>

namespace hostfit::boinc {

Gpu& add_opencl_entry(std::vector<Gpu>& gpus, Vendor vendor, std::string_view type,
                      std::uint32_t number, OpenclDevice device) {
  const auto listed = std::ranges::find_if(gpus, [&](const Gpu& gpu) {
    return gpu.vendor == vendor && gpu.opencl.empty() &&
           std::ranges::count(gpu.boinc_numbers, number) > 0;
  });
  Gpu& gpu = listed != gpus.end() ? *listed : gpus.emplace_back();
  gpu.vendor = vendor;
  gpu.boinc_numbers = {number};
  if (vendor == Vendor::other) {
    gpu.type = type;
  } else {
    gpu.have_opencl = true;
  }
  if (gpu.name.empty()) gpu.name = device.name;
  gpu.opencl.push_back(std::move(device));
  return gpu;
}

void rule_out_unlisted_interfaces(Gpu& gpu) {
  if (gpu.vendor != Vendor::other) gpu.have_opencl = !gpu.opencl.empty();
  if (gpu.vendor == Vendor::nvidia && !gpu.cuda) gpu.cuda = CudaFacts{.usable = false};
  if (gpu.vendor == Vendor::amd && !gpu.cal) gpu.cal = CalFacts{.usable = false};
}

}  // namespace hostfit::boinc
