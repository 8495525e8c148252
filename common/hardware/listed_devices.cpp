#include "hardware/listed_devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include "hardware/gpu_identity.hpp"
#include "hardware/peak_flops.hpp"
#include "hardware/remembered.hpp"
#include "model/speed_tie.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr auto software_renderers = std::to_array<std::string_view>(
    {"llvmpipe", "softpipe", "lavapipe", "swiftshader", "swrast", "basic render", "software ra"});
constexpr auto emulators = std::to_array<std::string_view>({"emulat", "simulat", "oclgrind"});

bool mentions(std::string_view lower_case, std::span<const std::string_view> signs) {
  return std::ranges::any_of(signs, [&](auto sign) { return contains(lower_case, sign); });
}

std::optional<Omission> omission_in(std::string_view name) {
  const std::string lower = to_lower(name);
  if (mentions(lower, software_renderers)) return Omission::software_renderer;
  return mentions(lower, emulators) ? std::optional(Omission::emulator) : std::nullopt;
}

/// Zero is how drivers say that they do not know, which deserves no remark.
template <class Figure, class Describe>
void drop_unless(bool (*plausible)(Figure), std::optional<Figure>& figure, Describe describe) {
  if (!figure || plausible(*figure)) return;
  if (*figure != Figure{}) describe(*figure);
  figure.reset();
}

void drop_impossible_figures(ListedDevice& listed, std::vector<std::string>& remarks) {
  OpenclDevice& device = listed.device;
  const auto remark = [&](std::string_view noun, const std::string& figure) {
    std::string text = fmt::format("{}: the driver's {} of {} is impossible, and counts as unknown",
                                   device.name, noun, figure);
    if (std::ranges::find(remarks, text) == remarks.end()) remarks.push_back(std::move(text));
  };
  const auto plausible_memory =
      listed.kind == DeviceKind::cpu ? is_plausible_host_memory : is_plausible_gpu_memory;
  drop_unless(is_plausible_clock, device.clock_mhz,
              [&](std::uint32_t mhz) { remark("clock", fmt::format("{} MHz", mhz)); });
  drop_unless(is_plausible_unit_count, device.compute_units,
              [&](std::uint32_t units) { remark("count", fmt::format("{} units", units)); });
  drop_unless(plausible_memory, device.global_memory,
              [&](Bytes size) { remark("memory size", fmt::format("{:.0f} bytes", size.value)); });
  if (!device.global_memory || listed.free_memory > device.global_memory) {
    listed.free_memory.reset();
  }
}

bool is_repeat(const OpenclDevice& a, const OpenclDevice& b) {
  const auto identity = [](const OpenclDevice& device) {
    return std::tie(device.platform_name, device.platform_vendor, device.platform_version,
                    device.name, device.driver_version);
  };
  return identity(a) == identity(b);
}

/// Adds another driver's view of a device. Of two like views, the better is kept.
void add_route(std::vector<OpenclDevice>& routes, OpenclDevice device,
               std::vector<LeftOutDevice>& left_out) {
  const auto twin =
      std::ranges::find_if(routes, [&](const auto& route) { return is_repeat(route, device); });
  if (twin == routes.end()) {
    routes.push_back(std::move(device));
    return;
  }
  if (is_better(device, *twin)) std::swap(device, *twin);
  left_out.push_back({std::move(device), Omission::repeated});
}

bool goes_before(const OpenclDevice& a, const OpenclDevice& b) {
  // A layer over Direct3D never displaces a native driver that works.
  const auto works_natively = [](const OpenclDevice& route) {
    return is_usable(route) && driver_of(route) != Driver::microsoft;
  };
  if (works_natively(a) != works_natively(b)) return works_natively(a);
  if (is_better(a, b) || is_better(b, a)) return is_better(a, b);
  const auto merits = [](const OpenclDevice& route) {
    const Driver driver = driver_of(route);
    const bool is_portable = driver == Driver::mesa || driver == Driver::pocl;
    return std::tuple(!route.hidden, !has_placeholder_clock(route), usable_opencl_version(route),
                      !is_portable);
  };
  return merits(a) > merits(b);
}

/// Near speeds tie, so the order is no strict one, and cannot be handed to a library sort.
void put_best_first(std::vector<OpenclDevice>& routes) {
  for (auto next = routes.begin(); next != routes.end(); ++next) {
    const auto worse = std::find_if(routes.begin(), next,
                                    [&](const auto& route) { return goes_before(*next, route); });
    std::rotate(worse, next, next + 1);
  }
}

/// A platform may offer the CPU whole and in parts, or both threaded and not.
std::vector<ListedDevice> best_of_each_platform(std::vector<ListedDevice> cpus) {
  const auto rank = [](const ListedDevice& listed) {
    return std::tuple(is_usable(listed.device), listed.device.compute_units);
  };
  std::vector<ListedDevice> best;
  for (ListedDevice& cpu : cpus) {
    const auto rival = std::ranges::find(best, cpu.platform, &ListedDevice::platform);
    if (rival == best.end()) {
      best.push_back(std::move(cpu));
    } else if (rank(cpu) > rank(*rival)) {
      *rival = std::move(cpu);
    }
  }
  return best;
}

void add_cpus(Host& host, std::vector<ListedDevice> cpus, std::vector<LeftOutDevice>& left_out) {
  for (ListedDevice& listed : best_of_each_platform(std::move(cpus))) {
    OpenclDevice& device = listed.device;
    device.peak_flops = cpu_peak_flops(device, host.cpu);
    // The driver gave the base clock of a CPU that runs faster.
    if (device.measured_flops > device.peak_flops) device.peak_flops.reset();
    add_route(host.opencl_cpu_prop, std::move(device), left_out);
  }
  put_best_first(host.opencl_cpu_prop);
}

const std::string& product_name(const ListedDevice& listed) {
  return listed.board_name.empty() ? listed.device.name : listed.board_name;
}

/// Whether the card has its name from drivers that say less of it than this one.
bool names_it_better(const ListedDevice& listed, const Gpu& gpu) {
  return gpu.vendor != Vendor::other && !gpu.cuda && !has_placeholder_clock(listed.device) &&
         std::ranges::all_of(gpu.opencl, has_placeholder_clock);
}

Gpu new_gpu(const ListedDevice& listed) {
  Gpu gpu{.vendor = listed.kind == DeviceKind::gpu ? vendor_of(listed.device) : Vendor::other,
          .name = product_name(listed)};
  if (gpu.vendor == Vendor::other) gpu.type = gpu.name;
  return gpu;
}

void add_gpus(Host& host, std::vector<ListedDevice> gpus, std::vector<LeftOutDevice>& left_out) {
  const std::vector<std::size_t> cards = identify_cards(gpus, host.gpus);
  for (std::size_t at = 0; at < gpus.size(); ++at) {
    ListedDevice& listed = gpus[at];
    if (cards[at] == host.gpus.size()) host.gpus.push_back(new_gpu(listed));
    Gpu& gpu = host.gpus[cards[at]];
    if (names_it_better(listed, gpu)) gpu.name = product_name(listed);
    if (gpu.uuid.empty()) gpu.uuid = listed.device.uuid;
    if (!gpu.pci_address) gpu.pci_address = listed.device.pci_address;
    if (!gpu.available_memory) gpu.available_memory = listed.free_memory;
    if (listed.kind == DeviceKind::gpu) listed.device.peak_flops = gpu_peak_flops(listed.device);
    add_route(gpu.opencl, std::move(listed.device), left_out);
  }
  for (Gpu& gpu : host.gpus) {
    put_best_first(gpu.opencl);
    gpu.peak_flops = gpu_peak_flops(gpu);
  }
}

}  // namespace

std::optional<Omission> omission_by_name(const OpenclDevice& device) {
  if (const std::optional<Omission> why = remembered<omission_in>(device.name)) return why;
  const bool emulates = !device.platform_name.empty() &&
                        remembered<omission_in>(device.platform_name) == Omission::emulator;
  return emulates ? std::optional(Omission::emulator) : std::nullopt;
}

bool is_software_renderer(const OpenclDevice& device) {
  return remembered<omission_in>(device.name) == Omission::software_renderer;
}

std::optional<Omission> omission_of(const ListedDevice& listed) {
  const OpenclDevice& device = listed.device;
  if (listed.kind == DeviceKind::cpu && !is_software_renderer(device)) return std::nullopt;
  if (listed.kind == DeviceKind::custom) return Omission::cannot_run_kernels;
  return omission_by_name(device);
}

std::vector<LeftOutDevice> add_opencl_devices(Host& host, std::vector<ListedDevice> devices) {
  std::vector<LeftOutDevice> left_out;
  std::vector<ListedDevice> cpus;
  std::vector<ListedDevice> gpus;
  for (ListedDevice& listed : devices) {
    if (const std::optional<Omission> why = omission_of(listed)) {
      left_out.push_back({std::move(listed.device), *why});
      continue;
    }
    drop_impossible_figures(listed, host.remarks);
    (listed.kind == DeviceKind::cpu ? cpus : gpus).push_back(std::move(listed));
  }
  add_cpus(host, std::move(cpus), left_out);
  add_gpus(host, std::move(gpus), left_out);
  return left_out;
}

}  // namespace hostfit
