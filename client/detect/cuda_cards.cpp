#include "detect/cuda_cards.hpp"

#include <algorithm>

#include "formats/opencl/answers.hpp"
#include "hardware/believed.hpp"
#include "hardware/peak_flops.hpp"
#include "probe/protocol.hpp"

namespace hostfit::client {
namespace {

namespace key = probe::key;

Gpu read_card(const Answers& platform, const Answers& card) {
  CudaFacts cuda{
      .usable = true,
      .cuda_version = small_number_in(platform, key::cuda_version),
      .driver_version = text_in(platform, key::driver_version),
      .compute_capability = version_in(card, key::capability_major, key::capability_minor),
      .memory = amount_in<Bytes>(card, key::memory),
      .clock_khz = small_number_in(card, key::clock_khz),
      .multiprocessors = small_number_in(card, key::multiprocessors)};
  if (!is_plausible_gpu_memory(cuda.memory.value_or(Bytes{}))) cuda.memory.reset();
  if (!is_plausible_clock(cuda.clock_khz.value_or(0) / 1000)) cuda.clock_khz.reset();
  if (!is_plausible_unit_count(cuda.multiprocessors.value_or(0))) cuda.multiprocessors.reset();
  Gpu gpu{.vendor = Vendor::nvidia,
          .name = text_in(card, key::name),
          .uuid = uuid_in(card, key::uuid),
          .pci_address = PciAddress::parse(text_in(card, key::pci_address)),
          .cuda = cuda};
  // NVML speaks of the whole card, of which CUDA's device may be one slice.
  const std::optional<Bytes> free = amount_in<Bytes>(card, key::free_memory);
  if (free) gpu.available_memory = std::min(free, cuda.memory);
  return gpu;
}

}  // namespace

void add_cuda_cards(Host& host, const ProbeListing& cuda) {
  if (cuda.status != DriverStatus::ok) host.remarks.push_back("CUDA: " + cuda.detail);
  for (const RawPlatform& platform : cuda.platforms) {
    for (const RawDevice& card : platform.devices) {
      if (!card.answers.contains(key::name)) continue;
      host.gpus.push_back(read_card(platform.answers, card.answers));
    }
  }
}

void complete_cuda_facts(Gpu& gpu) {
  if (!gpu.cuda) return;
  const auto own = std::ranges::find(gpu.opencl, Driver::nvidia, driver_of);
  if (gpu.cuda->driver_version.empty() && own != gpu.opencl.end()) {
    gpu.cuda->driver_version = own->driver_version;
  }
  gpu.cuda->driver_number = believed_driver_number(gpu);
}

}  // namespace hostfit::client
