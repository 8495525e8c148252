#include <fmt/core.h>

#include <algorithm>

#include "compiling/plan_class.hpp"
#include "support/text.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine::remedy {
namespace {

/// A CPU driver that volunteers can install, as its last release describes itself.
struct CpuDriver {
  Driver driver;
  std::string_view label;
  std::string_view platform_vendor;
  std::string_view version;
  bool x86_only;
};

constexpr auto cpu_drivers = std::to_array<CpuDriver>({
    {Driver::pocl, "PoCL", "The pocl project", "OpenCL 3.0 PoCL", false},
    {Driver::intel, "Intel's OpenCL runtime for CPUs", "Intel(R) Corporation", "OpenCL 3.0", true},
    {Driver::amd, "AMD's OpenCL runtime for CPUs (the APP SDK)", "Advanced Micro Devices, Inc.",
     "OpenCL 1.2 AMD-APP (1800.8)", true},
});

OpenclDevice device_under(const CpuDriver& driver, const Host& host) {
  return {.name = host.cpu.model,
          .double_fp_config = 1,
          .extensions = "cl_khr_fp64",
          .platform_vendor = std::string(driver.platform_vendor),
          .platform_version = std::string(driver.version),
          .device_version = std::string(driver.version)};
}

/// Whether the class's conditions on a device would all hold under that driver.
bool would_pass(const CpuDriver& driver, const Subject& now) {
  Host host = *now.facts.host;
  host.opencl_cpu_prop = {device_under(driver, host)};
  const HostFacts facts(host, now.facts.dialect);
  const Subject then{now.plan_class, facts, engine::derived(facts), now.context,
                     engine::derived(facts).devices.data()};
  return std::ranges::none_of(now.plan_class.on_device, [&](const Condition& each) {
    return each.judge(*each.setting, then) == Outcome::fail && each.setting->tag->remedy != prove;
  });
}

std::string install_cpu_driver(Change& change) {
  const Facts& facts = change.subject.facts;
  if (facts.android_version.presence != Presence::barred) return {};
  const Vendor maker = vendor_from_text(change.host.cpu.vendor);
  const bool x86 = (maker == Vendor::intel || maker == Vendor::amd) && !facts.is_darwin;
  std::vector<OpenclDevice>& installed = change.host.opencl_cpu_prop;
  for (const CpuDriver& driver : cpu_drivers) {
    const auto same = [&](const OpenclDevice& each) { return driver_of(each) == driver.driver; };
    if ((driver.x86_only && !x86) || std::ranges::any_of(installed, same)) continue;
    if (!would_pass(driver, change.subject)) continue;
    installed.insert(installed.begin(), device_under(driver, change.host));
    return fmt::format("install {}", driver.label);
  }
  return {};
}

std::string_view direction(const Setting& setting) {
  return setting.tag->check.bound == Bound::least ? "later" : "earlier";
}

std::uint32_t whole(double number) {
  return static_cast<std::uint32_t>(std::clamp(number, 0.0, 4e9));
}

void set_driver_version(const Version& version, Change& change) {
  if (change.opencl != nullptr) change.opencl->driver_version = to_string(version);
  if (change.gpu == nullptr) return;
  if (change.gpu->cuda) {
    change.gpu->cuda->driver_version = to_string(version);
    change.gpu->cuda->driver_number = 100 * version.parts[0] + std::min(version.parts[1], 99U);
  }
}

}  // namespace

std::string install_opencl(const Setting& setting, Change& change) {
  if (!change.subject.plan_class.target.is_gpu()) return install_cpu_driver(change);
  if (setting.tag->type != Type::flag) return {};
  Gpu& gpu = *change.gpu;
  gpu.have_opencl = true;
  // What the driver would offer is not known, so the least is assumed: on NVIDIA's cards, by age.
  const bool recent = change.subject.device->compute_capability.value >= 300;
  if (gpu.opencl.empty()) {
    gpu.opencl.push_back({.name = gpu.name,
                          .global_memory = gpu.cuda ? gpu.cuda->memory : gpu.available_memory,
                          .device_version = recent ? "OpenCL 1.2" : "OpenCL 1.0"});
  }
  const bool could_have_it = gpu.vendor == Vendor::nvidia || gpu.vendor == Vendor::intel ||
                             (gpu.vendor == Vendor::amd && !gpu.cal.value_or(CalFacts{}).target);
  return could_have_it ? "install the GPU maker's OpenCL driver" : "";
}

std::string mend_driver(const Setting& /*setting*/, Change& change) {
  OpenclDevice& opencl = *change.opencl;
  if (is_usable(opencl) && change.subject.facts.is_windows) {
    opencl.hidden = false;
    return "update the graphics driver, or remove the OpenCL driver that hides this one";
  }
  if (is_usable(opencl)) {
    change.context.isolates_driver = true;
    return "run the app with `hostfit report --run`, which shows it this driver alone";
  }
  opencl.available = true;
  opencl.verified = true;
  return fmt::format("repair or update the {} OpenCL driver (`hostfit doctor` says what fails)",
                     to_string(driver_of(opencl)));
}

std::string prove(const Setting& setting, Change& change) {
  if (change.opencl == nullptr) return {};
  if (!is_usable(*change.opencl)) return mend_driver(setting, change);
  change.opencl->verified = true;
  return "let hostfit prove the device, by running it without --no-verify";
}

std::string install_cuda(const Setting& /*setting*/, Change& change) {
  if (!change.gpu->cuda) change.gpu->cuda.emplace();
  change.gpu->cuda->usable = true;
  return "install NVIDIA's driver with CUDA";
}

std::string change_cuda(const Setting& setting, Change& change) {
  if (!change.gpu->cuda) return {};
  // NVIDIA's drivers drop old cards: none offers CUDA 12 on Kepler, for one.
  struct Ceiling {
    double below_capability;
    double cuda_version;
  };
  constexpr std::array ceilings{Ceiling{200, 6050}, Ceiling{300, 9010}, Ceiling{500, 11040}};
  const Figure& capability = change.subject.device->compute_capability;
  for (const Ceiling& ceiling : ceilings) {
    const bool applies = capability.known() && capability.value < ceiling.below_capability;
    if (applies && setting.number > ceiling.cuda_version) return {};
  }
  change.gpu->cuda->cuda_version = whole(setting.number);
  return fmt::format("install a driver that offers CUDA {} or {}",
                     to_string(setting.tag->unit->unpack(setting.number)), direction(setting));
}

std::string change_driver_number(const Setting& setting, Change& change) {
  if (setting.number < 0) return {};
  const Device& device = *change.subject.device;
  if (device.vendor == Vendor::nvidia && change.gpu->cuda) {
    const Version version = setting.tag->unit->unpack(setting.number);
    if (!device.driver_number.known() && device.driver_version >= version) {
      change.gpu->cuda->driver_number = whole(setting.number);
      return "update the BOINC client, so that it reports the driver's version";
    }
    set_driver_version(version, change);
    return fmt::format("install driver {:.2f} or {}", setting.number / 100, direction(setting));
  }
  if (!device.cal_number.known()) return {};
  change.gpu->cal->version = to_string(Unit{.weights = {1e7, 1e4, 1}}.unpack(setting.number));
  return fmt::format("install a driver with CAL {} or {}", change.gpu->cal->version,
                     direction(setting));
}

std::string change_driver(const Setting& setting, Change& change) {
  set_driver_version(setting.version, change);
  return fmt::format("install driver {} or {}", setting.text, direction(setting));
}

std::string leave_driver_range(const Setting& setting, Change& change) {
  if (const Setting* to = setting.member("to")) {
    Version next = to->version;
    ++next.parts[next.length - 1];
    set_driver_version(next, change);
    return fmt::format("install a driver later than {}", to->text);
  }
  const Setting& from = *setting.member("from");
  Version before = from.version;
  while (before.length > 0 && before.parts[before.length - 1] == 0) --before.length;
  if (before.length == 0) return {};
  --before.parts[before.length - 1];
  set_driver_version(before, change);
  return fmt::format("install a driver earlier than {}", from.text);
}

std::string change_revision(const Setting& setting, Change& change) {
  if (!change.subject.device->opencl_revision.known()) return {};
  const std::string revision = fmt::format("{:.2f}", setting.number / 100);
  change.opencl->device_version += fmt::format(" ({})", revision);
  return fmt::format("install an OpenCL driver of revision {} or {}", revision, direction(setting));
}

std::string update_cpu_opencl(const Setting& setting, Change& change) {
  // A GPU's OpenCL version is as much the hardware's as the driver's, so nothing is promised.
  if (change.gpu != nullptr) return {};
  const auto* const latest =
      std::ranges::find(cpu_drivers, change.subject.device->driver, &CpuDriver::driver);
  if (latest == cpu_drivers.end() ||
      parse_opencl_version(latest->version) < setting.tag->unit->unpack(setting.number)) {
    return install_cpu_driver(change);
  }
  change.opencl->platform_version = change.opencl->device_version = latest->version;
  return fmt::format("update {}", latest->label);
}

}  // namespace hostfit::engine::remedy
