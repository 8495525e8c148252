#include "fleet/census.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "fleet/counters.hpp"
#include "fleet/hardware.hpp"
#include "fleet/walk.hpp"
#include "hardware/believed.hpp"
#include "hardware/nvidia.hpp"
#include "hostfit/common/errors.hpp"
#include "model/device_texts.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// Receives the labels that fit one host.
struct Labels {
  const std::function<void(std::string_view)>& add;
};

std::string_view title_of(Vendor vendor, std::string_view other) {
  return vendor == Vendor::other ? other : title_of_vendor(vendor);
}

std::string_view title_of(Driver driver) {
  constexpr std::array<std::string_view, 10> titles{"Intel",    "AMD",      "NVIDIA",   "Apple",
                                                    "PoCL",     "Mesa",     "Oclgrind", "Arm",
                                                    "Qualcomm", "Microsoft"};
  const auto place = static_cast<std::size_t>(driver);
  return place < titles.size() ? titles[place] : to_string(driver);
}

void add_cpu_vendor(const Host& host, Labels labels) {
  const std::string_view own = host.cpu.vendor;
  labels.add(title_of(vendor_from_text(own), own.empty() ? "unknown" : own));
}

void add_gpu_vendors(const Host& host, Labels labels) {
  if (std::ranges::none_of(host.gpus, is_real_gpu))
    labels.add(lists_gpus(host) ? "no GPU" : "unknown");
  for (const Gpu& gpu : host.gpus) {
    if (!is_real_gpu(gpu)) continue;
    labels.add(resource_name(gpu) == apple_resource ? "Apple"
                                                    : title_of(gpu.vendor, "other makers"));
  }
}

void add_gpu_models(const Host& host, Labels labels) {
  for (const Gpu& gpu : host.gpus) {
    if (is_real_gpu(gpu)) labels.add(model_of(gpu));
  }
}

void add_opencl_version(const Host& host, Labels labels) {
  std::optional<Version> highest;
  const auto consider = [&](const std::vector<OpenclDevice>& devices) {
    for (const OpenclDevice& device : devices) {
      if (is_usable(device)) highest = std::max(highest, usable_opencl_version(device));
    }
  };
  consider(host.opencl_cpu_prop);
  for (const Gpu& gpu : host.gpus) consider(gpu.opencl);
  if (highest) {
    labels.add("OpenCL " + to_string(*highest));
  } else {
    labels.add(traits_of(host.source).describes_opencl ? "no OpenCL" : "unknown");
  }
}

std::string series_of(std::string_view maker, std::optional<std::uint32_t> number) {
  return number ? fmt::format("{} {}", maker, *number) : std::string(maker);
}

void add_gpu_drivers(const Host& host, Labels labels) {
  for (const Gpu& gpu : host.gpus) {
    if (const std::optional<std::uint32_t> number = believed_driver_number(gpu)) {
      labels.add(series_of("NVIDIA", nvidia::driver_of_number(*number).parts[0]));
    } else if (!gpu.opencl.empty()) {
      const OpenclDevice& device = gpu.opencl.front();
      const std::optional<Version> version = Version::from_prefix(device.driver_version);
      labels.add(series_of(title_of(driver_of(device)),
                           version ? std::optional(version->parts[0]) : std::nullopt));
    }
  }
}

void add_cpu_drivers(const Host& host, Labels labels) {
  for (const OpenclDevice& device : host.opencl_cpu_prop) labels.add(title_of(driver_of(device)));
}

void add_failed_proofs(const Host& host, Labels labels) {
  const auto consider = [&](const std::vector<OpenclDevice>& devices, std::string_view kind) {
    for (const OpenclDevice& device : devices) {
      if (device.verified.value_or(true)) continue;
      labels.add(fmt::format("{} on a {}: {}{}{}", title_of(driver_of(device)), kind,
                             device.failed_step ? to_string(*device.failed_step) : "failed",
                             device.error.empty() ? "" : ", ", device.error));
    }
  };
  consider(host.opencl_cpu_prop, "CPU");
  for (const Gpu& gpu : host.gpus) consider(gpu.opencl, "GPU");
}

void add_failed_drivers(const Host& host, Labels labels) {
  for (const DriverReport& driver : host.drivers) {
    if (driver.status == DriverStatus::ok) continue;
    const std::string_view path = driver.icd;
    const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
    labels.add(fmt::format("{}: {}", file, to_string(driver.status)));
  }
}

struct Chart {
  std::string_view name;
  std::vector<Count> Census::* list;
  void (*label)(const Host&, Labels);
};

constexpr auto charts = std::to_array<Chart>({
    {"sources", &Census::sources,
     [](const Host& host, Labels labels) { labels.add(traits_of(host.source).title); }},
    {"systems", &Census::systems,
     [](const Host& host, Labels labels) { labels.add(system_of(host)); }},
    {"platforms", &Census::platforms,
     [](const Host& host, Labels labels) { labels.add(platform_of(host)); }},
    {"cpu_vendors", &Census::cpu_vendors, add_cpu_vendor},
    {"gpu_vendors", &Census::gpu_vendors, add_gpu_vendors},
    {"gpu_models", &Census::gpu_models, add_gpu_models},
    {"opencl_versions", &Census::opencl_versions, add_opencl_version},
    {"gpu_drivers", &Census::gpu_drivers, add_gpu_drivers},
    {"cpu_drivers", &Census::cpu_drivers, add_cpu_drivers},
    {"failed_proofs", &Census::failed_proofs, add_failed_proofs},
    {"failed_drivers", &Census::failed_drivers, add_failed_drivers},
});

struct CensusTally {
  Sum cpus;
  Sum gpus;
  std::array<Histogram, charts.size()> histograms;

  void add(const Member& member) {
    const Host& host = member.host;
    cpus.add(capacity(host, cpu_resource));
    gpus.add(gpu_capacity(host));
    for (std::size_t at = 0; at < charts.size(); ++at) {
      charts[at].label(host, {[histogram = &histograms[at], id = member.id](
                                  std::string_view label) { histogram->add(id, label); }});
    }
  }

  void merge(const CensusTally& other) {
    cpus.merge(other.cpus);
    gpus.merge(other.gpus);
    for (std::size_t at = 0; at < charts.size(); ++at) histograms[at].merge(other.histograms[at]);
  }
};

}  // namespace

Census take_census(const Store& store, const Sweep& sweep) {
  constexpr std::size_t bars_per_chart = 12;
  CensusTally tally;
  Census census{.extent = tally_fleet(store, sweep, tally)};
  const Scale scale(census.extent);
  census.cpu_flops = scale(tally.cpus).flops;
  census.gpu_flops = scale(tally.gpus).flops;
  for (std::size_t at = 0; at < charts.size(); ++at) {
    census.*charts[at].list = tally.histograms[at].largest(bars_per_chart, scale);
  }
  return census;
}

HostTest is_in_chart(std::string_view chart, LabelTest fits) {
  const auto* const found = std::ranges::find(charts, chart, &Chart::name);
  if (found == charts.end()) {
    throw InputError(fmt::format("there is no chart {}", in_quotes(chart)));
  }
  return [found, fits = std::move(fits)](const Member& member) {
    bool has_one = false;
    found->label(member.host, {[&](std::string_view own) { has_one |= fits(own); }});
    return has_one;
  };
}

}  // namespace hostfit::server
