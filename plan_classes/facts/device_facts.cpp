#include <algorithm>
#include <cmath>
#include <span>

#include "engine/internals.hpp"
#include "facts/facts.hpp"
#include "facts/repairs.hpp"
#include "formats/boinc_view.hpp"
#include "hardware/amd.hpp"
#include "hardware/peak_flops.hpp"
#include "model/speed_tie.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace engine {
namespace {

constexpr Figure waived = Figure::without_value(Presence::waived);

std::string_view type_name_of(const Gpu& gpu) {
  if (gpu.vendor == Vendor::nvidia) return "NVIDIA";
  if (gpu.vendor == Vendor::amd) return "ATI";
  return gpu.vendor == Vendor::other ? gpu.type : resource_name(gpu);
}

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
  return Trait::has(opencl.verified ? "proven" : "listed");
}

void derive_opencl(const Facts& facts, Device& device) {
  static const OpenclDevice undescribed;
  const OpenclDevice& opencl = device.opencl != nullptr ? *device.opencl : undescribed;
  device.driver = driver_of(opencl);
  device.driver_version = driver_version(device.gpu, device.opencl);
  device.works = working_state(opencl, facts.exact());
  device.measured_flops = opencl.measured_flops ? Figure::of(opencl.measured_flops->value)
                                                : Figure::without_value(facts.missing_own);

  // clinfo tells all that OpenCL knows; a statistics export gives the version at most.
  const bool told = facts.host->source != Source::statistics_export;
  const Figure missing = Figure::without_value(told ? Presence::absent : Presence::unknown);
  const std::optional<Version> version =
      facts.exact() ? parse_opencl_version(opencl.device_version) : usable_opencl_version(opencl);
  const std::optional<double> revision = revision_of(opencl.device_version);
  device.opencl_version = version ? Figure::of(in_base_100(*version, 2)) : missing;
  device.opencl_revision = revision ? Figure::of(*revision) : missing;
  if (facts.exact() && device.opencl_version.value == 0 && told) {
    device.opencl_version = device.opencl_revision = waived;
  }

  if (opencl.double_fp_config) {
    device.double_precision =
        *opencl.double_fp_config != 0 ? Trait::has("supported") : Trait::lacks("not supported");
  } else if (!facts.exact() && contains_word(opencl.extensions, "cl_khr_fp64")) {
    device.double_precision = Trait::has("supported");
  } else {
    device.double_precision = told ? Trait::lacks("not supported") : Trait::unknown();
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
  const bool from_boinc =
      facts.host->source == Source::scheduler_request || facts.host->source == Source::host_info;
  if (usable.value_or(has_version || (from_boinc && gpu.have_opencl != true))) {
    return Trait::has("present");
  }
  return usable ? Trait::lacks("missing") : facts.no_trait("missing");
}

void derive_nvidia(const Facts& facts, const Gpu& gpu, Device& device) {
  static const CudaFacts without_cuda;
  const CudaFacts& cuda = gpu.cuda ? *gpu.cuda : without_cuda;
  device.cuda = interface_state(facts, gpu, cuda.usable, cuda.cuda_version || cuda.driver_number);
  device.cuda_version = facts.figure(cuda.cuda_version);
  device.driver_number = facts.figure(cuda.driver_number);
  std::optional<Version> capability = cuda.compute_capability;
  // Where a BOINC client had its say, BOINC's tags keep to its figures.
  const Source source = facts.host->source;
  if (source != Source::scheduler_request && source != Source::host_info) {
    if (!capability && device.opencl != nullptr) capability = device.opencl->nv_compute_capability;
    const bool nvidias_own = device.opencl == nullptr || device.driver == Driver::nvidia;
    if (!cuda.driver_number && device.driver_version && nvidias_own) {
      const auto& parts = device.driver_version->parts;
      device.driver_number = Figure::of(100.0 * parts[0] + std::min(parts[1], 99U));
    }
  }
  device.compute_capability =
      capability ? Figure::of(in_base_100(*capability, 2)) : facts.no_figure();
}

void derive_amd(const Facts& facts, const Gpu& gpu, Device& device) {
  static const CalFacts without_cal;
  const CalFacts& cal = gpu.cal ? *gpu.cal : without_cal;
  const std::optional<Version> version = version_at(cal.version, 3);
  device.cal = interface_state(facts, gpu, cal.usable, version.has_value());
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
  device.peak_flops = Figure::of(replaced_peak_flops(device.stock_peak_flops).value);
}

void derive_true_sizes(const Facts& facts, const Gpu& gpu, Device& device) {
  const Figure own = card_memory(gpu, device.opencl, MemoryView::by_vendor, facts.missing);
  device.memory = {own, card_memory(gpu, device.opencl, MemoryView::by_opencl, facts.missing), own};
  device.free_memory = free_memory(gpu, own);
  const std::optional<Flops> peak = repaired_peak_flops(gpu);
  device.stock_peak_flops = replaced_peak_flops(peak.value_or(Flops{}));
  device.peak_flops = Figure::of(device.stock_peak_flops.value);
}

std::optional<Version> native_driver_version(const Gpu& gpu, const Device& device) {
  if (gpu.cuda && device.driver != Driver::nvidia) {
    if (const auto version = Version::from_prefix(gpu.cuda->driver_version)) return version;
    if (const auto number = gpu.cuda->driver_number)
      return Version::of(*number / 100, *number % 100);
  }
  return device.driver_version;
}

void add_gpu(Facts& facts, const Gpu& gpu, const OpenclDevice* opencl) {
  Device& device = facts.devices.emplace_back();
  device.gpu = &gpu;
  device.opencl = opencl;
  device.first_of_gpu = opencl == nullptr || opencl == gpu.opencl.data();
  device.resource = resource_name(gpu);
  device.vendor = !facts.exact() && device.resource == "apple_gpu" ? Vendor::apple : gpu.vendor;
  device.type_name = facts.text(type_name_of(gpu));
  device.name = Text(gpu.name.empty() && opencl != nullptr ? opencl->name : gpu.name);
  device.has_opencl = opencl_state(facts, gpu);
  derive_opencl(facts, device);
  if (gpu.vendor == Vendor::nvidia) derive_nvidia(facts, gpu, device);
  if (gpu.vendor == Vendor::amd) derive_amd(facts, gpu, device);
  device.native_driver_version = native_driver_version(gpu, device);
  std::optional<std::uint32_t> units = gpu.cuda ? gpu.cuda->multiprocessors : std::nullopt;
  if (!units && opencl != nullptr) units = compute_units_of(*opencl);
  device.compute_units = facts.figure(units);
  const std::optional<GfxTarget> target = gfx_target_of(gpu);
  device.gfx_target = target ? Figure::of(target->number) : facts.no_figure();
  if (facts.exact() && device.driver_number.presence == Presence::absent) {
    device.driver_number = waived;
  }
  device.metal_level = facts.figure(gpu.metal ? gpu.metal->level : std::nullopt);
  (facts.exact() ? derive_boinc_sizes : derive_true_sizes)(facts, gpu, device);
  if (facts.missing == Presence::unknown && boinc_peak_flops(gpu) == Flops{}) {
    device.peak_flops.presence = Presence::unknown;
  }
}

/// BOINC sees one card of each type: a request's first, or else the fastest.
bool is_seen_by_boinc(const Host& host, const Gpu& gpu) {
  return std::ranges::none_of(host.gpus, [&](const Gpu& rival) {
    if (type_name_of(rival) != type_name_of(gpu)) return false;
    const bool by_place =
        host.source == Source::scheduler_request || rival.peak_flops == gpu.peak_flops;
    return by_place ? &rival < &gpu : rival.peak_flops > gpu.peak_flops;
  });
}

void add_gpus(Facts& facts) {
  for (const Gpu& gpu : facts.host->gpus) {
    if (facts.exact()) {
      const bool room = facts.devices.size() - facts.cpu_driver_count < boinc::max_coprocessors;
      if (!room || !is_seen_by_boinc(*facts.host, gpu)) continue;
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

/// "CAL 1.4.1734" gives 1.4.1734.
std::optional<Version> first_version_in(std::string_view text) {
  return Version::from_prefix({std::ranges::find_if(text, is_digit), text.end()});
}

}  // namespace

void derive_devices(Facts& facts) {
  facts.devices.reserve(facts.host->opencl_cpu_prop.size() + facts.host->gpus.size());
  add_cpu_drivers(facts);
  add_gpus(facts);
}

}  // namespace engine

std::optional<Version> driver_version(const Gpu* gpu, const OpenclDevice* opencl) {
  if (opencl == nullptr && gpu != nullptr && !gpu->opencl.empty()) opencl = gpu->opencl.data();
  if (opencl != nullptr) {
    if (const auto version = engine::first_version_in(opencl->driver_version)) return version;
  }
  if (gpu == nullptr) return std::nullopt;
  if (gpu->cuda) {
    if (const auto version = Version::from_prefix(gpu->cuda->driver_version)) return version;
    if (const auto number = gpu->cuda->driver_number) {
      return Version::of(*number / 100, *number % 100);
    }
  }
  return gpu->cal ? Version::from_prefix(gpu->cal->version) : std::nullopt;
}

}  // namespace hostfit
