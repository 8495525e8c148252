#include "detect/host_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "detect/opencl_device.hpp"
#include "hardware/believed.hpp"
#include "hardware/nvidia.hpp"
#include "hardware/peak_flops.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::client {
namespace {

/// Facts on one line. Those that are unknown leave no trace.
class Phrases {
 public:
  Phrases& add(std::string phrase) {
    if (!phrase.empty()) phrases_.push_back(std::move(phrase));
    return *this;
  }

  template <class Figure>
  Phrases& add(std::string_view pattern, const std::optional<Figure>& figure) {
    using hostfit::to_string;
    using std::to_string;
    return figure ? add(fmt::format(fmt::runtime(pattern), to_string(*figure))) : *this;
  }

  Phrases& add_text(std::string_view pattern, std::string_view text) {
    return trim(text).empty() ? *this : add(fmt::format(fmt::runtime(pattern), trim(text)));
  }

  [[nodiscard]] std::string joined() const { return fmt::to_string(fmt::join(phrases_, ", ")); }

 private:
  std::vector<std::string> phrases_;
};

class Page {
 public:
  void line(std::string_view text) { text_ += printable(text) + '\n'; }
  void heading(std::string_view title) { text_ += fmt::format("\n{}\n", printable(title)); }

  void row(std::string_view label, std::string_view value) {
    if (!value.empty()) text_ += fmt::format("  {:<10} {}\n", label, printable(value));
  }
  void row(std::string_view label, const Phrases& phrases) { row(label, phrases.joined()); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void write_system(Page& page, const Host& host) {
  page.heading("This machine");
  page.row("CPU", host.cpu.model);
  page.row(host.cpu.model.empty() ? "CPU" : "",
           Phrases()
               .add(host.cpu.count == 1U ? "{} usable thread" : "{} usable threads", host.cpu.count)
               .add(host.cpu.physical_cores == 1U ? "{} core" : "{} cores", host.cpu.physical_cores)
               .add("{} a thread (scalar)", host.cpu.fpops));
  page.row("Memory", Phrases().add("{}", host.memory));
  // Linux's version names the distribution too.
  const bool version_says_all = os_named(host.os_name) == Os::gnu_linux && !host.os_version.empty();
  page.row("System", version_says_all ? host.os_version
                                      : std::string(trim(host.os_name + ' ' + host.os_version)));
  page.row("Platforms", fmt::to_string(fmt::join(host.platforms, ", ")));
  const bool podman = host.container_engine == ContainerEngine::podman;
  page.row("Tools", Phrases()
                        .add_text("VirtualBox {}", host.virtualbox_version)
                        .add_text(podman ? "Podman {}" : "Docker {}", host.docker_version));
}

void write_proof(Page& page, const OpenclDevice& device) {
  if (!device.verified) {
    page.row("", device.available ? "not tried" : "not tried; the driver calls it unavailable");
  } else if (*device.verified) {
    page.row("", (device.measured_is_lower_bound ? "works: at least " : "works: ") +
                     Phrases()
                         .add("{}", device.measured_flops)
                         .add("{} double", device.measured_double_flops)
                         .add("{}", device.measured_bandwidth)
                         .joined());
    if (device.measured_is_lower_bound) {
      page.row("", "other work slowed it, so it is measured again at a quieter time");
    }
  } else if (device.error == no_compiler_error) {
    page.row("", describe({.kind = CauseKind::no_compiler}));
  } else {
    page.row("", fmt::format("FAILS at {}: {}", to_string(*device.failed_step), device.error));
    for (const std::string_view line : split(device.build_log, '\n')) {
      if (!trim(line).empty()) page.row("", fmt::format("| {}", trim(line)));
    }
  }
  if (device.hidden) page.row("", "hidden: an app sees it only when it is given this driver alone");
}

Phrases driver_phrases(const OpenclDevice& device) {
  return Phrases()
      .add_text("{}", device.platform_name)
      .add("OpenCL {}", usable_opencl_version(device))
      .add_text("driver {}", device.driver_version);
}

Phrases size_phrases(const OpenclDevice& device, std::optional<std::uint32_t> units) {
  return Phrases()
      .add(units == 1U ? "{} unit" : "{} units", units)
      .add("{} MHz", has_placeholder_clock(device) ? std::nullopt : device.clock_mhz)
      .add("{}", device.global_memory);
}

void write_cpu_driver(Page& page, const OpenclDevice& device) {
  page.heading("OpenCL CPU: " + device.name);
  page.row("Hardware",
           size_phrases(device, device.compute_units).add("peak {}", device.peak_flops));
  page.row("Driver", driver_phrases(device));
  write_proof(page, device);
}

void write_gpu(Page& page, const Gpu& gpu) {
  page.heading("GPU: " + gpu.name);
  Phrases hardware = gpu.opencl.empty()
                         ? Phrases()
                         : size_phrases(gpu.opencl.front(), believed_compute_units(gpu));
  if (gpu.opencl.empty() && gpu.cuda) hardware.add("{}", gpu.cuda->memory);
  page.row("Hardware",
           hardware.add("{} free", gpu.available_memory).add("peak {}", gpu.peak_flops));
  page.row("Identity", Phrases().add("PCI {}", gpu.pci_address).add_text("UUID {}", gpu.uuid));
  if (gpu.cuda) {
    Phrases cuda;
    if (const auto version = gpu.cuda->cuda_version) {
      cuda.add(to_string(nvidia::cuda_of_number(*version)));
    }
    page.row("CUDA", cuda.add("compute capability {}", gpu.cuda->compute_capability)
                         .add_text("driver {}", gpu.cuda->driver_version));
  }
  if (gpu.opencl.empty()) page.row("Driver", "no OpenCL driver offers it");
  for (const OpenclDevice& device : gpu.opencl) {
    page.row("Driver", driver_phrases(device));
    write_proof(page, device);
  }
}

void write_drivers(Page& page, const Detection& detection) {
  const Host& host = detection.host;
  if (host.drivers.empty() && !detection.probe_error.empty()) return;
  page.heading("OpenCL drivers");
  if (host.drivers.empty()) page.row("none", "no driver is registered");
  for (const DriverReport& driver : host.drivers) {
    const bool only_hidden = driver.hidden && driver.status == DriverStatus::ok;
    page.row(only_hidden ? "hidden" : to_string(driver.status), driver.icd);
    page.row("", driver.detail);
  }
}

void write_notes(Page& page, const Detection& detection) {
  constexpr auto reasons = std::to_array<std::string_view>(
      {"is a software renderer, not a GPU", "is an emulator", "cannot run kernels",
       "is listed more than once, and counted once"});
  std::vector<std::string> notes = detection.host.remarks;
  for (const LeftOutDevice& left : detection.left_out) {
    std::string note = fmt::format("{} {}", left.device.name, reasons[static_cast<int>(left.why)]);
    if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  }
  if (const auto minutes = detection.raw.oldest_proof / std::chrono::minutes(1); minutes > 0) {
    notes.push_back(
        fmt::format("The oldest proof was made {} ago; --refresh repeats it.",
                    minutes < 60 ? counted(minutes, "minute") : counted(minutes / 60, "hour")));
  }
  if (!notes.empty()) page.heading("Notes");
  for (const std::string& note : notes) page.line("  " + note);
}

bool needs_the_doctor(const Detection& detection) {
  const auto troubled = [](const DriverReport& driver) {
    return driver.status != DriverStatus::ok || driver.hidden;
  };
  const auto failing = [](const ListedDevice& listed) { return !is_usable(listed.device); };
  const auto unreached = [](const Gpu& gpu) { return gpu.opencl.empty(); };
  return detection.listed.empty() || std::ranges::any_of(detection.host.drivers, troubled) ||
         std::ranges::any_of(detection.listed, failing) ||
         std::ranges::any_of(detection.host.gpus, unreached);
}

}  // namespace

std::string write_host_text(const Detection& detection) {
  Page page;
  write_system(page, detection.host);
  for (const Gpu& gpu : detection.host.gpus) write_gpu(page, gpu);
  for (const OpenclDevice& device : detection.host.opencl_cpu_prop) write_cpu_driver(page, device);
  write_drivers(page, detection);
  write_notes(page, detection);
  if (needs_the_doctor(detection)) page.heading("`hostfit doctor` gives causes and remedies.");
  return page.text();
}

}  // namespace hostfit::client
