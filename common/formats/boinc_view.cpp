#include "formats/boinc_view.hpp"

#include <algorithm>
#include "model/speed_tie.hpp"

namespace hostfit::boinc {
namespace {

bool has_failed(const OpenclDevice& device) { return device.verified == false; }

void keep_best_cpu_platforms(std::vector<OpenclDevice>& devices) {
  std::erase_if(devices, has_failed);
  // Near speeds tie, which is no order that std::sort accepts.
  for (auto place = devices.begin(); place != devices.end(); ++place) {
    const auto best = std::min_element(place, devices.end(), is_better);
    std::rotate(place, best, best + 1);
  }
  if (devices.size() > max_cpu_platforms) devices.resize(max_cpu_platforms);
}

/// BOINC reads a vendor's memory and compute capability from its own interface's tags, which a
/// stock client fills from OpenCL when that interface is missing.
void fill_vendor_tags(Gpu& gpu) {
  const OpenclDevice opencl = gpu.opencl.empty() ? OpenclDevice{} : gpu.opencl.front();
  if (gpu.vendor != Vendor::other && !gpu.have_opencl) gpu.have_opencl = !gpu.opencl.empty();
  if (gpu.vendor == Vendor::nvidia && !gpu.cuda) {
    gpu.cuda = {.usable = false,
                .compute_capability = opencl.nv_compute_capability,
                .memory = opencl.global_memory};
  }
  if (gpu.vendor == Vendor::amd && !gpu.cal) {
    gpu.cal = {.usable = false, .memory = opencl.global_memory};
  }
}

std::vector<Gpu> best_of_each_resource(std::vector<Gpu> gpus) {
  std::vector<Gpu> best;
  for (Gpu& gpu : gpus) {
    const bool all_failed = std::erase_if(gpu.opencl, has_failed) > 0 && gpu.opencl.empty();
    if (all_failed && !gpu.cuda) continue;
    fill_vendor_tags(gpu);
    const auto rival = std::ranges::find_if(best, [&](const Gpu& other) {
      return other.vendor == gpu.vendor && other.type == gpu.type;
    });
    if (rival == best.end()) {
      if (best.size() < max_coprocessors) best.push_back(std::move(gpu));
    } else if (rival->name == gpu.name) {
      rival->count += gpu.count;
    } else if (gpu.peak_flops > rival->peak_flops) {
      *rival = std::move(gpu);
    }
  }
  return best;
}

}  // namespace

Host stock_view(Host host) {
  keep_best_cpu_platforms(host.opencl_cpu_prop);
  host.gpus = best_of_each_resource(std::move(host.gpus));
  return host;
}

}  // namespace hostfit::boinc
