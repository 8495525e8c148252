#include "facts/repairs.hpp"

#include <fmt/core.h>

#include "hardware/believed.hpp"
#include "hardware/boinc_peak.hpp"
#include "hardware/listed_devices.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

void describe_card_memory(const Gpu& gpu, std::vector<std::string>& notes) {
  const std::optional<Bytes> size = believed_memory(gpu);
  if (has_capped_memory(gpu)) {
    notes.push_back(
        fmt::format("the client caps the memory of the {} at 4 GiB, so OpenCL's figure "
                    "of {} was used",
                    gpu.name, to_string(size.value_or(Bytes{}))));
  } else if (has_impossible_memory(gpu)) {
    const std::string outcome =
        size ? "so its other figure of " + to_string(*size) + " was used" : "which was ignored";
    notes.push_back(fmt::format("the host reports an impossible amount of memory for the {}, {}",
                                gpu.name, outcome));
  }
}

void describe_card(const Gpu& gpu, std::vector<std::string>& notes) {
  if (gpu.unused) {
    notes.push_back(fmt::format("BOINC does not use the {}, so it was not counted", gpu.name));
    return;
  }
  if (!is_real_gpu(gpu)) {
    notes.push_back(fmt::format(
        "the {} is software that runs on the CPU, so it was not counted as a GPU", gpu.name));
    return;
  }
  describe_card_memory(gpu, notes);
  const Flops peak = believed_peak(gpu).value_or(boinc_stand_in_peak);
  if (gpu.peak_flops && *gpu.peak_flops != peak) {
    notes.push_back(fmt::format("the host reports {} peak speed of {} for the {}, so {} was used",
                                boinc_believes(*gpu.peak_flops) ? "a wrong" : "an impossible",
                                to_string(*gpu.peak_flops), gpu.name, to_string(peak)));
  }
}

}  // namespace

std::vector<std::string> describe_repairs(const Facts& facts) {
  std::vector<std::string> notes;
  if (facts.exact()) return notes;
  const Host& host = *facts.host;
  if (host.cpu.fpops && !believed_speed(host.cpu)) {
    notes.push_back(fmt::format("the host reports an impossible CPU speed of {}, so {} was used",
                                to_string(*host.cpu.fpops), to_string(facts.cpu_speed)));
  }
  if (host.memory && !believed_memory(host)) {
    notes.emplace_back("the host reports an impossible amount of memory, which was ignored");
  }
  for (const OpenclDevice& device : host.opencl_cpu_prop) {
    if (!is_software_renderer(device)) continue;
    notes.push_back(fmt::format(
        "{} draws graphics on the CPU and computes very slowly, so it was not counted as a driver",
        device.name));
  }
  for (const Gpu& gpu : host.gpus) describe_card(gpu, notes);
  return notes;
}

}  // namespace hostfit::engine
