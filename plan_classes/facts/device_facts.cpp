#include <algorithm>
#include <cmath>
#include <span>

#include "engine/internals.hpp"
#include "facts/facts.hpp"
#include "formats/boinc_view.hpp"
#include "hardware/amd.hpp"
#include "hardware/believed.hpp"
#include "hardware/boinc_peak.hpp"
#include "hardware/listed_devices.hpp"
#include "model/device_texts.hpp"
#include "model/sources.hpp"
#include "model/speed_tie.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

constexpr Figure waived = Figure::without_value(Presence::waived);

/// "OpenCL 1.2 AMD-APP (1800.11)" gives 180011.
std::optional<double> revision_of(std::string_view device_version) {
  const std::size_t bracket = device_version.rfind('(');
  if (bracket == std::string_view::npos) return std::nullopt;
  std::string_view text = trim(device_version.substr(bracket + 1));
  text = text.substr(0, text.find_first_not_of("0123456789."));
  if (const std::size_t dot = text.find('.'); dot != std::string_view::npos) {
    text = text.substr(0, text.find('.', dot + 1));
  }
  const std::optional<double> number = parse_real(text);
  return number > 0.0 ? std::optional(std::round(*number * 100)) : std::nullopt;
}

Trait working_state(const OpenclDevice& opencl, bool exact) {
  if (opencl.verified == false) return Trait::lacks("failing its proof");
  if (!opencl.available && !exact) return Trait::lacks("listed as unavailable");
  return Trait::has(opencl.verified ? "proven" : "not yet tested");
}

/// A speed that other work held down refuses nobody. All that is known is that a card cannot pass
/// its peak; a CPU can, since its peak may rest on its base clock.
Figure measured_speed(const Facts& facts, const Gpu* gpu, const OpenclDevice& opencl) {
  if (!opencl.measured_flops) return Figure::without_value(facts.missing_own);
  if (!opencl.measured_is_lower_bound) return Figure::of(opencl.measured_flops->value);
  if (gpu == nullptr || !opencl.peak_flops) return waived;
  return Figure::of(std::max(*opencl.measured_flops, *opencl.peak_flops).value);
}

void derive_opencl(const Facts& facts, Device& device) {
  static const OpenclDevice undescribed;
  const OpenclDevice& opencl = device.opencl != nullptr ? *device.opencl : undescribed;
  device.driver = driver_of(opencl);
  device.driver_version = believed_driver_version(device.gpu, device.opencl);
  device.works = working_state(opencl, facts.exact());
  device.measured_flops = measured_speed(facts, device.gpu, opencl);

  // clinfo tells all that OpenCL knows; a statistics export gives the version at most.
  const bool told = traits_of(facts.host->source).describes_opencl;
  const Figure missing = Figure::without_value(told ? Presence::absent : Presence::unknown);
  const std::optional<Version> version =
      facts.exact() ? parse_opencl_version(opencl.device_version) : usable_opencl_version(opencl);
  const std::optional<double> revision = revision_of(opencl.device_version);
  device.opencl_version = version ? Figure::of(in_base_100(*version, 2)) : missing;
  device.opencl_revision = revision ? Figure::of(*revision) : missing;
  if (facts.exact() && device.opencl_version.value == 0 && told) {
    device.opencl_version = device.opencl_revision = waived;
  }

  // Before OpenCL 1.2 a driver need not give the figure, and a stock client then sends 0.
  if (opencl.double_fp_config > 0U ||
      (!facts.exact() && contains_word(opencl.extensions, "cl_khr_fp64"))) {
    device.double_precision = Trait::has("supported");
  } else {
    device.double_precision =
        told || opencl.double_fp_config ? Trait::lacks("not supported") : Trait::unknown();
  }
}

Trait opencl_state(const Facts& facts, const Gpu& gpu) {
  if (gpu.vendor == Vendor::other && facts.exact()) {
    return Trait::lacks("never counted by BOINC on another vendor's device");
  }
  if (gpu.vendor == Vendor::other && !gpu.opencl.empty()) return Trait::has("present");
  if (gpu.have_opencl.value_or(!gpu.opencl.empty())) return Trait::has("present");
  return gpu.have_opencl ? Trait::lacks("missing") : facts.no_trait("missing");
}

/// Clients before 7.0 send no `have_` flags, and list only the cards that the vendor's own
/// interface offers.
Trait interface_state(const Facts& facts, const Gpu& gpu, std::optional<bool> usable,
                      bool has_version) {
  if (facts.exact()) return Trait::has("not checked by BOINC");
  const bool from_boinc = traits_of(facts.host->source).is_boinc_client;
  if (usable.value_or(has_version || (from_boinc && gpu.have_opencl != true))) {
    return Trait::has("present");
  }
  return usable ? Trait::lacks("missing") : facts.no_trait("missing");
}

void derive_nvidia(const Facts& facts, const Gpu& gpu, Device& device) {
  static const CudaFacts without_cuda;
  const CudaFacts& cuda = gpu.cuda ? *gpu.cuda : without_cuda;
  device.cuda = interface_state(facts, gpu, cuda.usable, cuda.cuda_version || cuda.driver_number);
  // BOINC reads CUDA's own tags alone. Other sources have no such tags, in either dialect.
  const bool as_tagged = facts.exact() && traits_of(facts.host->source).is_boinc_client;
  device.cuda_version = facts.figure(as_tagged ? cuda.cuda_version : believed_cuda_version(gpu));
  device.driver_number = facts.figure(as_tagged ? cuda.driver_number : believed_driver_number(gpu));
  const std::optional<Version> capability =
      as_tagged ? cuda.compute_capability : believed_capability(gpu);
  device.compute_capability =
      capability ? Figure::of(in_base_100(*capability, 2)) : facts.no_figure();
}

void derive_amd(const Facts& facts, const Gpu& gpu, Device& device) {
  static const CalFacts without_cal;
  const CalFacts& cal = gpu.cal ? *gpu.cal : without_cal;
  const std::optional<Version> version = version_at(cal.version, 3);
  device.cal = interface_state(facts, gpu, cal.usable, version.has_value());
  const std::optional<GfxTarget> target = gfx_target_of(gpu);
  device.gfx_target = target ? Figure::of(target->number) : facts.no_figure();
  device.cal_version = version;
  device.cal_target = facts.figure(cal.target);
  device.cal_number =
      version ? Figure::of(1e7 * version->parts[0] + 1e4 * version->parts[1] + version->parts[2])
              : facts.no_figure();
  if (!facts.exact() || cal.usable == true) device.driver_number = device.cal_number;
  device.cal_version_reads = cal.usable == true && !version
                                 ? Trait::lacks("garbled")
                                 : Trait::has(version ? "readable" : "not needed");
}

/// BOINC reads one figure for each route to a card, and 0 where it has none.
void derive_boinc_sizes(const Facts& facts, const Gpu& gpu, Device& device) {
  const auto figure = [&](const std::optional<Bytes>& size) {
    return size ? Figure::of(*size / mebibyte) : facts.no_figure();
  };
  const Figure by_opencl = figure(device.opencl ? device.opencl->global_memory : std::nullopt);
  const Figure by_cuda = gpu.cuda ? figure(gpu.cuda->memory) : by_opencl;
  const bool read = gpu.vendor == Vendor::nvidia || gpu.vendor == Vendor::amd;
  device.memory = {read ? by_cuda : Figure{}, by_opencl, Figure{}};
  device.free_memory = gpu.cal ? figure(gpu.cal->memory) : by_cuda;
  if (gpu.available_memory) device.free_memory = figure(gpu.available_memory);
  device.stock_peak_flops = boinc_peak_flops(gpu);
  const Flops peak = device.stock_peak_flops;
  device.peak_flops = Figure::of((boinc_believes(peak) ? peak : boinc_stand_in_peak).value);
  if (peak == Flops{} && facts.missing == Presence::unknown) {
    device.peak_flops.presence = Presence::unknown;
  }
}

Figure card_memory(const Facts& facts, const Gpu& gpu, const std::optional<Bytes>& believed) {
  if (believed) return Figure::of(*believed / mebibyte);
  return Figure::without_value(has_impossible_memory(gpu) ? Presence::impossible : facts.missing);
}

void derive_true_sizes(const Facts& facts, const Gpu& gpu, Device& device) {
  const Figure own = card_memory(facts, gpu, believed_memory(gpu));
  device.memory = {own, card_memory(facts, gpu, believed_memory(gpu, device.opencl)), own};
  device.free_memory = card_memory(facts, gpu, believed_free_memory(gpu));
  const std::optional<Flops> peak = believed_peak(gpu);
  device.stock_peak_flops = peak.value_or(boinc_stand_in_peak);
  device.peak_flops = Figure::of(device.stock_peak_flops.value);
  if (!peak && facts.missing == Presence::unknown) device.peak_flops.presence = Presence::unknown;
}

/// From version 8.2 on, the log and boinccmd give a card's memory in hundredths of a GiB, so that
/// one with 8,188 MiB shows 8.00.
void allow_for_rounding(const Host& host, Device& device) {
  const bool is_printed = host.source == Source::event_log || host.source == Source::boinccmd;
  if (!is_printed || (host.client.version && host.client.version < Version::of(8, 1))) return;
  const auto widen = [](Figure& size) { size.margin = size.known() ? 5.12F : 0; };
  std::ranges::for_each(device.memory, widen);
  widen(device.free_memory);
}

void add_gpu(Facts& facts, const Gpu& gpu, const OpenclDevice* opencl) {
  Device& device = facts.devices.emplace_back();
  device.gpu = &gpu;
  device.opencl = opencl;
  device.first_of_gpu = opencl == nullptr || opencl == gpu.opencl.data();
  device.resource = resource_name(gpu);
  device.vendor = !facts.exact() && device.resource == apple_resource ? Vendor::apple : gpu.vendor;
  device.type_name = facts.text(boinc_type_of(gpu));
  device.name = Text(gpu.name.empty() && opencl != nullptr ? opencl->name : gpu.name);
  device.has_opencl = opencl_state(facts, gpu);
  derive_opencl(facts, device);
  const bool has_one_driver = gpu.vendor != Vendor::nvidia && gpu.opencl.size() <= 1;
  device.native_driver_version =
      has_one_driver ? device.driver_version : believed_driver_version(&gpu, nullptr);
  device.compute_units = facts.figure(believed_compute_units(gpu));
  if (gpu.vendor == Vendor::nvidia) derive_nvidia(facts, gpu, device);
  if (gpu.vendor == Vendor::amd) derive_amd(facts, gpu, device);
  if (facts.exact() && device.driver_number.presence == Presence::absent) {
    device.driver_number = waived;
  }
  device.metal_level = facts.figure(gpu.metal ? gpu.metal->level : std::nullopt);
  (facts.exact() ? derive_boinc_sizes : derive_true_sizes)(facts, gpu, device);
  allow_for_rounding(*facts.host, device);
}

/// BOINC sees one card of each type: a request's first, or else the fastest.
bool is_seen_by_boinc(const Host& host, const Gpu& gpu) {
  return std::ranges::none_of(host.gpus, [&](const Gpu& rival) {
    if (rival.unused || boinc_type_of(rival) != boinc_type_of(gpu)) return false;
    const bool by_place =
        host.source == Source::scheduler_request || rival.peak_flops == gpu.peak_flops;
    return by_place ? &rival < &gpu : rival.peak_flops > gpu.peak_flops;
  });
}

void add_gpus(Facts& facts) {
  for (const Gpu& gpu : facts.host->gpus) {
    if (gpu.unused) continue;
    if (facts.exact()) {
      const bool room = facts.devices.size() - facts.cpu_driver_count < boinc::max_coprocessors;
      if (!room || !is_seen_by_boinc(*facts.host, gpu)) continue;
    } else if (!is_real_gpu(gpu)) {
      continue;
    }
    if (gpu.opencl.empty()) add_gpu(facts, gpu, nullptr);
    for (const OpenclDevice& opencl : gpu.opencl) {
      add_gpu(facts, gpu, &opencl);
      if (facts.exact()) break;
    }
  }
}

void rate_cpu_drivers(std::span<Device> drivers) {
  double fastest = 0;
  for (const Device& each : drivers) {
    if (each.works.outcome == Outcome::pass) fastest = std::max(fastest, each.measured_flops.value);
  }
  for (Device& each : drivers) {
    const double speed = each.measured_flops.value;
    if (speed > 0 && speed_tie * speed < fastest) each.relative_speed = speed / fastest;
  }
}

void add_cpu_drivers(Facts& facts) {
  for (const OpenclDevice& opencl : facts.host->opencl_cpu_prop) {
    if (facts.exact() && facts.devices.size() == boinc::max_cpu_platforms) break;
    if (!facts.exact() && is_software_renderer(opencl)) continue;
    Device& device = facts.devices.emplace_back();
    device.opencl = &opencl;
    device.name = Text(opencl.name);
    device.has_opencl = Trait::has("present");
    device.compute_units = facts.figure(opencl.compute_units);
    derive_opencl(facts, device);
  }
  facts.cpu_driver_count = facts.devices.size();
  if (!facts.exact()) rate_cpu_drivers(facts.devices);
}

}  // namespace

void derive_devices(Facts& facts) {
  facts.devices.reserve(facts.host->opencl_cpu_prop.size() + facts.host->gpus.size());
  add_cpu_drivers(facts);
  add_gpus(facts);
}

}  // namespace engine
}  // namespace hostfit
