#include <fmt/core.h>

#include <algorithm>

#include "judging/candidates.hpp"
#include "model/device_texts.hpp"
#include "model/sources.hpp"
#include "support/text.hpp"
#include "table/nvidia_drivers.hpp"
#include "table/other_drivers.hpp"
#include "table/remedies.hpp"

namespace hostfit::engine::remedy {
namespace {

/// A CPU driver that volunteers can install, as its last release describes itself.
struct CpuDriver {
  Driver driver;
  std::string_view label;
  std::string_view platform_vendor;
  std::string_view version;
  int least_x86_64_level;  ///< 0 for a driver that is not for x86 alone.
};

constexpr auto cpu_drivers = std::to_array<CpuDriver>({
    {Driver::pocl, "PoCL", "The pocl project", "OpenCL 3.0 PoCL", 0},
    {Driver::intel, "Intel's OpenCL runtime for CPUs", "Intel(R) Corporation", "OpenCL 3.0", 2},
    {Driver::amd, "AMD's OpenCL runtime for CPUs (the APP SDK)", "Advanced Micro Devices, Inc.",
     "OpenCL 1.2 AMD-APP (1800.8)", 1},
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
  if (engine::derived(facts).cpu_driver_count == 0) return false;
  const Subject then{now.plan_class, facts, engine::derived(facts), now.context,
                     engine::derived(facts).devices.data()};
  return std::ranges::none_of(now.plan_class.on_device, [&](const Condition& each) {
    return each.judge(*each.setting, then) == Outcome::fail && each.setting->tag->remedy != prove;
  });
}

bool exists_for(const CpuDriver& driver, const Facts& facts) {
  if (driver.least_x86_64_level == 0) {
    return facts.os != Os::windows || traits_of_platform(facts.first_platform).bits != 32;
  }
  const Vendor maker = vendor_from_text(facts.host->cpu.vendor);
  const Figure& level = facts.x86_64_level;
  return (maker == Vendor::intel || maker == Vendor::amd) &&
         (facts.os == Os::windows || facts.os == Os::gnu_linux || facts.os == Os::unknown) &&
         (!level.known() || level.value >= driver.least_x86_64_level);
}

/// Clients before 7.0 know nothing of OpenCL, and those before 7.2 nothing of its CPU drivers.
std::string client_for_opencl(const Version& least, Change& change) {
  const std::optional<Version>& client = change.host.client.version;
  return client && *client < least ? need_client(least, change) : "";
}

std::string install_cpu_driver(Change& change) {
  const Facts& facts = change.subject.facts;
  if (!takes_drivers(facts)) return {};
  std::vector<OpenclDevice>& installed = change.host.opencl_cpu_prop;
  for (const CpuDriver& driver : cpu_drivers) {
    const auto same = [&](const OpenclDevice& each) { return driver_of(each) == driver.driver; };
    if (!exists_for(driver, facts) || std::ranges::any_of(installed, same)) continue;
    if (!would_pass(driver, change.subject)) continue;
    if (std::string step = client_for_opencl(Version::of(7, 2, 0), change); !step.empty())
      return step;
    installed.insert(installed.begin(), device_under(driver, change.host));
    if (may_hide_cpu_drivers(change.host)) {
      return fmt::format("install {} if it is missing, and ask the project for hostfit's survey",
                         driver.label);
    }
    return fmt::format("install {}{}", driver.label,
                       change.host.surveyed ? " and restart BOINC" : "");
  }
  return {};
}

/// The class's conditions on the device, and those of the alternative that is being tried.
std::vector<const Setting*> conditions_beside(const Setting& setting, const Change& change) {
  std::vector<const Setting*> all{&setting};
  for (const Condition& each : change.subject.plan_class.on_device) all.push_back(each.setting);
  if (change.alternative != nullptr) {
    for (const Setting& member : change.alternative->members) all.push_back(&member);
  }
  std::erase_if(all, [&](auto* each) { return !is_about_nvidias_driver(*each, change.subject); });
  return all;
}

void install_nvidia_driver(const Version& driver, Conditions conditions, Change& change) {
  if (std::optional<CudaFacts>& cuda = change.gpu->cuda) {
    cuda->driver_version = to_string(driver);
    cuda->driver_number = nvidia::driver_number(driver);
    cuda->cuda_version = nvidia::cuda_number(nvidia::cuda_of_driver(driver).value_or(Version{}));
    // The driver may have been chosen for a CUDA that is newer than the table.
    for (const Setting* each : conditions) {
      if (each->tag->unit != &units::cuda_version || each->tag->check.bound != Bound::least)
        continue;
      cuda->cuda_version = std::max(*cuda->cuda_version,
                                    static_cast<std::uint32_t>(std::clamp(each->number, 0.0, 1e9)));
    }
  }
  const nvidia::Generation* const generation = generation_of(*change.subject.device);
  for (OpenclDevice& opencl : change.gpu->opencl) {
    if (driver_of(opencl) != Driver::nvidia) continue;
    opencl.driver_version = to_string(driver);
    if (generation == nullptr) continue;
    const Version offered = nvidia::opencl_of_driver(driver, *generation).value_or(Version{});
    opencl.platform_version = opencl.device_version =
        fmt::format("OpenCL {} CUDA", to_string(offered));
  }
}

std::string change_nvidia_driver(const Setting& setting, Change& change) {
  const std::vector<const Setting*> conditions = conditions_beside(setting, change);
  const std::optional<DriverChoice> choice =
      choose_driver(conditions, change.subject, change.machine);
  if (!choice) return {};
  install_nvidia_driver(choice->driver, conditions, change);
  if (!choice->is_installed) return "install " + choice->words;
  // The driver would do, but the report does not show it.
  const bool lacks_number = !change.subject.device->driver_number.known() &&
                            traits_of(change.host.source).is_boinc_client;
  return lacks_number && setting.tag->unit != &units::cuda_version
             ? "update the BOINC client, so that it reports the driver's version"
             : fmt::format("install NVIDIA's driver again, with all its parts: {}", choice->words);
}

/// Installs NVIDIA's driver for a part that the machine lacks. The words say which driver, if that
/// matters, and are empty when there is none.
std::optional<std::string> add_part_of_nvidias_driver(const Setting& setting, Change& change) {
  const std::vector<const Setting*> conditions = conditions_beside(setting, change);
  const Device& card = *change.subject.device;
  if (conditions.empty()) {
    if (const auto driver = installed_driver(card)) install_nvidia_driver(*driver, {}, change);
    return last_driver_words(change.subject, change.machine);
  }
  const std::optional<DriverChoice> choice =
      choose_driver(conditions, change.subject, change.machine);
  if (!choice) return std::nullopt;
  install_nvidia_driver(choice->driver, conditions, change);
  return ": " + choice->words;
}

std::string if_there_is_one(std::string_view step, const Change& change) {
  return fmt::format("{}, if there is one for this {} and system", step,
                     change.gpu != nullptr ? "GPU" : "CPU");
}

/// A GPU maker's own OpenCL driver, as it describes itself.
struct MakersDriver {
  Vendor vendor;
  Driver driver;
  std::string_view platform_vendor;
};

constexpr auto makers_drivers = std::to_array<MakersDriver>({
    {Vendor::nvidia, Driver::nvidia, "NVIDIA Corporation"},
    {Vendor::amd, Driver::amd, "Advanced Micro Devices, Inc."},
    {Vendor::intel, Driver::intel, "Intel(R) Corporation"},
});

constexpr std::string_view install_makers = "install the GPU maker's OpenCL driver";

bool is_made_for(const MakersDriver& maker, const Device& card, const Facts& facts) {
  if (facts.os != Os::windows && facts.os != Os::gnu_linux) return false;
  if (maker.vendor == Vendor::nvidia) return true;
  const bool is_terascale = card.cal_target.known() && !card.gfx_target.known();
  return !is_terascale && traits_of_platform(facts.first_platform).cpu == CpuFamily::x86;
}

/// For a card that only drivers such as Mesa and PoCL offer, when the class refuses those.
std::string add_makers_driver(const Setting& setting, Change& change) {
  Gpu& gpu = *change.gpu;
  const auto* const maker = std::ranges::find(makers_drivers, gpu.vendor, &MakersDriver::vendor);
  if (maker == makers_drivers.end() || change.opencl == nullptr ||
      !is_made_for(*maker, *change.subject.device, change.machine)) {
    return {};
  }
  const bool is_listed = std::ranges::count(setting.drivers, maker->driver) != 0;
  const auto is_makers = [&](const OpenclDevice& each) { return driver_of(each) == maker->driver; };
  if (is_listed != (setting.tag->name == tags::opencl_driver) ||
      std::ranges::any_of(gpu.opencl, is_makers)) {
    return {};
  }
  const OpenclDevice other = *change.opencl;
  gpu.opencl.insert(gpu.opencl.begin(),
                    OpenclDevice{.name = other.name,
                                 .global_memory = other.global_memory,
                                 .platform_vendor = std::string(maker->platform_vendor),
                                 .device_version = "OpenCL 1.2"});
  change.opencl = gpu.opencl.data();
  change.opencl->double_fp_config = other.double_fp_config;
  if (gpu.vendor == Vendor::nvidia) {
    const std::optional<std::string> which = add_part_of_nvidias_driver(setting, change);
    return which ? fmt::format("{}{}", install_makers, *which) : "";
  }
  // A driver without a maker is that of an earlier step, whose words must not come twice.
  return other.platform_vendor.empty() ? std::string(install_makers)
                                       : if_there_is_one(install_makers, change);
}

std::string_view direction(const Setting& setting) {
  return setting.tag->check.bound == Bound::least ? "later" : "earlier";
}

/// The nearest version that the condition allows, and the words for it.
std::pair<Version, std::string> wanted_by(const Setting& setting) {
  if (setting.tag->type == Type::version) {
    return {setting.version, fmt::format("driver {} or {}", setting.text, direction(setting))};
  }
  if (const Setting* to = setting.member(tags::to)) {
    Version next = to->version;
    ++next.parts[next.length - 1];
    return {next, "a driver later than " + to->text};
  }
  const Setting& from = *setting.member(tags::from);
  Version before = from.version;
  while (before.length > 0 && before.parts[before.length - 1] == 0) --before.length;
  if (before.length > 0) --before.parts[before.length - 1];
  return {before, "a driver earlier than " + from.text};
}

std::string update_cal(const Setting& setting, Change& change) {
  const Device& card = *change.subject.device;
  if (!card.cal_number.known() || setting.tag->check.bound != Bound::least) return {};
  // The Radeon HD 4000 series and earlier cards, whose targets end at 7, were dropped sooner.
  const Version last = Version::of(1, 4, card.cal_target.value <= 7 ? 1734 : 1848);
  const Version wanted = units::cal_number.unpack(setting.number);
  if (wanted > last) return {};
  change.gpu->cal->version = to_string(wanted);
  return fmt::format(
      "install a driver with CAL {} or later, but none after CAL {}, which is the last for this "
      "card",
      to_string(wanted), to_string(last));
}

}  // namespace

std::string install_opencl(const Setting& setting, Change& change) {
  if (!change.subject.plan_class.target.is_gpu()) return install_cpu_driver(change);
  if (setting.tag->type == Type::drivers) return add_makers_driver(setting, change);
  if (setting.tag->type != Type::flag || !takes_drivers(change.machine)) return {};
  if (std::string step = client_for_opencl(Version::of(7, 0, 0), change); !step.empty())
    return step;
  Gpu& gpu = *change.gpu;
  gpu.have_opencl = true;
  const bool is_nvidias = gpu.vendor == Vendor::nvidia;
  if (gpu.opencl.empty()) {
    // What another maker's driver would offer is not known, so the least is assumed.
    gpu.opencl.push_back({.name = gpu.name,
                          .global_memory = gpu.cuda ? gpu.cuda->memory : gpu.available_memory,
                          .platform_vendor = is_nvidias ? "NVIDIA Corporation" : "",
                          .device_version = "OpenCL 1.0"});
  }
  if (is_nvidias) {
    const std::optional<std::string> which = add_part_of_nvidias_driver(setting, change);
    return which ? fmt::format("{}{}", install_makers, *which) : "";
  }
  const bool could_have_it = gpu.vendor == Vendor::intel ||
                             (gpu.vendor == Vendor::amd && !gpu.cal.value_or(CalFacts{}).target);
  return std::string(could_have_it ? install_makers : "");
}

std::string mend_driver(const Setting& /*setting*/, Change& change) {
  OpenclDevice& opencl = *change.opencl;
  if (is_usable(opencl) && change.subject.facts.os == Os::windows) {
    opencl.hidden = false;
    return "update the graphics driver, or remove the OpenCL driver that hides this one";
  }
  if (is_usable(opencl)) {
    change.context.isolates_driver = true;
    return "run the app with `hostfit report --run`, which shows it this driver alone";
  }
  opencl.available = true;
  opencl.verified = true;
  const bool is_nvidias = change.gpu != nullptr && driver_of(opencl) == Driver::nvidia;
  return fmt::format(
      "repair or update the {} OpenCL driver (`hostfit doctor` says what fails){}",
      to_string(driver_of(opencl)),
      is_nvidias ? last_driver_words(change.subject, change.machine).value_or("") : "");
}

std::string prove(const Setting& setting, Change& change) {
  if (change.opencl == nullptr) return {};
  if (!is_usable(*change.opencl)) return mend_driver(setting, change);
  change.opencl->verified = true;
  return "let hostfit prove the device, by running it without --no-verify";
}

std::string install_cuda(const Setting& setting, Change& change) {
  if (!change.gpu->cuda) change.gpu->cuda.emplace();
  change.gpu->cuda->usable = true;
  const std::optional<std::string> which = add_part_of_nvidias_driver(setting, change);
  return which ? "install NVIDIA's driver with CUDA" + *which : "";
}

std::string change_driver(const Setting& setting, Change& change) {
  if (is_about_nvidias_driver(setting, change.subject))
    return change_nvidia_driver(setting, change);
  if (setting.tag->unit == &units::driver_number) return update_cal(setting, change);
  const auto [wanted, words] = wanted_by(setting);
  const bool reads_opencl = change.opencl != nullptr && driver_version_for(change.subject) ==
                                                            change.subject.device->driver_version;
  if (!reads_opencl || !is_in_reach(wanted, driver_version_for(change.subject), change.subject))
    return {};
  change.opencl->driver_version = to_string(wanted);
  return if_there_is_one("install " + words, change);
}

std::string change_revision(const Setting& setting, Change& change) {
  const Figure& now = change.subject.device->opencl_revision;
  const Unit& unit = *setting.tag->unit;
  if (!now.known() ||
      !is_in_reach(unit.unpack(setting.number), unit.unpack(now.value), change.subject)) {
    return {};
  }
  const std::string revision = fmt::format("{:.2f}", setting.number / 100);
  change.opencl->device_version += fmt::format(" ({})", revision);
  return if_there_is_one(
      fmt::format("install an OpenCL driver of revision {} or {}", revision, direction(setting)),
      change);
}

std::string free_gpu_memory(const Setting& setting, Change& change) {
  // The desktop and the driver keep some of it.
  const Figure& all = memory_of(*change.subject.device, change.subject.plan_class.target);
  if (!all.known() || setting.number > 0.9 * all.value) return {};
  change.gpu->available_memory = setting.number * mebibyte;
  return "close other programs that use the GPU's memory, and then start the client again";
}

std::string update_opencl(const Setting& setting, Change& change) {
  if (is_about_nvidias_driver(setting, change.subject))
    return change_nvidia_driver(setting, change);
  // Another GPU's OpenCL version is as much the hardware's as the driver's, so nothing is promised.
  if (change.gpu != nullptr || !takes_drivers(change.machine)) return {};
  const auto* const latest =
      std::ranges::find(cpu_drivers, change.subject.device->driver, &CpuDriver::driver);
  if (latest == cpu_drivers.end() || !exists_for(*latest, change.machine) ||
      parse_opencl_version(latest->version) < setting.tag->unit->unpack(setting.number)) {
    return install_cpu_driver(change);
  }
  change.opencl->platform_version = change.opencl->device_version = latest->version;
  return fmt::format("update {}", latest->label);
}

}  // namespace hostfit::engine::remedy
