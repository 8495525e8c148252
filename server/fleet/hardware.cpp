#include "fleet/hardware.hpp"

#include <algorithm>

#include "hardware/arm.hpp"
#include "hardware/believed.hpp"
#include "hardware/peak_flops.hpp"
#include "model/platforms.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

Flops cpu_capacity(const Cpu& cpu) {
  const std::uint32_t count = cpu.count.value_or(1);
  return is_plausible_unit_count(count) ? believed_speed(cpu).value_or(Flops{}) * count : Flops{};
}

Flops card_capacity(const Gpu& gpu) {
  constexpr std::uint32_t most_cards = 64;
  return believed_peak(gpu).value_or(Flops{}) * (gpu.count <= most_cards ? gpu.count : 1);
}

Flops capacity_of_cards(const Host& host, const auto& counts) {
  Flops total;
  for (const Gpu& gpu : host.gpus) {
    if (counts(gpu) && is_real_gpu(gpu)) total = total + card_capacity(gpu);
  }
  return total;
}

const Gpu* first_card(const Host& host, std::string_view resource) {
  const auto found = std::ranges::find_if(host.gpus, [&](const Gpu& gpu) {
    return resource_name(gpu) == resource && is_real_gpu(gpu);
  });
  return found == host.gpus.end() ? nullptr : &*found;
}

bool is_reachable(const Gpu& gpu) {
  // A coprocessor that the volunteer declared by hand needs no driver that we could see.
  if (gpu.vendor == Vendor::other && gpu.opencl.empty()) return true;
  const auto offers = [](const auto& api) { return api && api->usable.value_or(true); };
  return offers(gpu.cuda) || offers(gpu.cal) || offers(gpu.metal) ||
         std::ranges::any_of(gpu.opencl, is_usable);
}

std::string_view or_unknown(std::string_view text) { return text.empty() ? "unknown" : text; }

}  // namespace

Flops capacity(const Host& host, std::string_view resource) {
  if (resource == cpu_resource) return cpu_capacity(host.cpu);
  return capacity_of_cards(host, [&](const Gpu& gpu) { return resource_name(gpu) == resource; });
}

Flops capacity(const Host& host, const Verdict& verdict) {
  if (verdict.gpu == nullptr) return capacity(host, verdict.usage.resource);
  return capacity_of_cards(host, [&](const Gpu& gpu) {
    return &gpu == verdict.gpu ||
           (gpu.vendor == verdict.gpu->vendor && gpu.name == verdict.gpu->name);
  });
}

Flops gpu_capacity(const Host& host) {
  return capacity_of_cards(host, [](const Gpu&) { return true; });
}

bool has_resource(const Host& host, std::string_view resource) {
  return resource == cpu_resource || first_card(host, resource) != nullptr;
}

bool has_working_driver(const Host& host, std::string_view resource) {
  // An export lists only what BOINC could use, and says little of how.
  if (resource == cpu_resource || !traits_of(host.source).describes_opencl) return true;
  return std::ranges::any_of(host.gpus, [&](const Gpu& gpu) {
    return resource_name(gpu) == resource && is_reachable(gpu);
  });
}

const std::string& shown_name_of(const Gpu& gpu) {
  return gpu.name.empty() && !gpu.opencl.empty() ? gpu.opencl.front().name : gpu.name;
}

std::string model_of(const Gpu& gpu) {
  const std::string& name = shown_name_of(gpu);
  return name.empty() ? std::string(title_of_resource(resource_name(gpu))) : name;
}

std::string model_of(const Host& host, std::string_view resource) {
  if (const Gpu* gpu = first_card(host, resource)) return model_of(*gpu);
  const std::string model = with_arm_core_named(host.cpu.model).value_or(host.cpu.model);
  return std::string(or_unknown(trim(std::string_view(model).substr(0, model.find(" [")))));
}

std::string_view system_of(const Host& host) {
  std::string_view name = host.os_name;
  const Os system = os_named(name);
  if (system == Os::gnu_linux || system == Os::macos) return title_of_os(system);
  constexpr std::string_view maker = "Microsoft ";
  if (name.starts_with(maker)) name.remove_prefix(maker.size());
  return or_unknown(name);
}

std::string_view platform_of(const Host& host) {
  return host.platforms.empty() ? "unknown" : std::string_view(host.platforms.front());
}

std::string describe_host(const Host& host, std::string_view resource) {
  std::string text = std::string(system_of(host)) + ", " + model_of(host, resource);
  const Gpu* gpu = first_card(host, resource);
  if (gpu == nullptr) return host.memory ? text + ", " + to_string(*host.memory) : text;
  if (gpu->opencl.empty()) return text + ", no OpenCL";
  const OpenclDevice& device = gpu->opencl.front();
  if (const std::optional<Bytes> memory = believed_memory(*gpu)) text += ", " + to_string(*memory);
  if (!device.driver_version.empty()) text += ", driver " + device.driver_version;
  return text;
}

}  // namespace hostfit::server
