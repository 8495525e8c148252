#include <algorithm>
#include <array>

#include "formats/clinfo/listing.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::clinfo {
namespace {

struct Sign {
  std::string_view text;
  std::string_view meaning;
};

/// Words in versions and extensions. The first that is found decides.
constexpr auto os_signs = std::to_array<Sign>({
    {"cl_APPLE_SetMemObjectDestructor", "Darwin"},
    {"-apple-darwin", "Darwin"},
    {"_android_", "Android"},
    {"-android", "Android"},
    {"freebsd", "FreeBSD"},
    {"windows", "Microsoft Windows"},
    {"linux", "Linux"},
    {"cl_khr_d3d1", "Microsoft Windows"},
    {"cl_nv_d3d", "Microsoft Windows"},
    {"D3D12 Implementation", "Microsoft Windows"},
    {"Mesa", "Linux"},
    {"beignet", "Linux"},
    {"(HSA1.", "Linux"},
    {"cl_intel_va_api", "Linux"},
    {"OCL Icd free software", "Linux"},
});

/// Words in a CPU device's name. Its vendor field may name the driver's maker instead.
constexpr auto cpu_vendor_signs = std::to_array<Sign>({
    {"Intel", "GenuineIntel"},
    {"AMD", "AuthenticAMD"},
    {"Apple", "Apple"},
    {"cortex", "ARM"},
    {"neoverse", "ARM"},
});

/// Intel's GPUs of these names come only inside its CPUs.
constexpr auto integrated_gpu_signs =
    std::to_array<Sign>({{"HD Graphics", "GenuineIntel"}, {"Iris", "GenuineIntel"}});

template <std::size_t count>
std::string_view meaning_of(std::string_view text, const std::array<Sign, count>& signs) {
  const auto* found = std::ranges::find_if(
      signs, [&](const Sign& sign) { return contains_any_case(text, sign.text); });
  return found != signs.end() ? found->meaning : "";
}

std::string telling_words(const Listing& listing, const std::vector<ListedDevice>& devices) {
  std::string words = listing.loader_vendor;
  const auto add = [&](std::string_view text) { words.append("\n").append(text); };
  for (const Platform& platform : listing.platforms) {
    add(text_of(platform.answers, "CL_PLATFORM_VERSION"));
    add(text_of(platform.answers, "CL_PLATFORM_EXTENSIONS"));
  }
  for (const ListedDevice& listed : devices) {
    add(listed.device.device_version);
    add(listed.device.driver_version);
    add(listed.device.extensions);
  }
  return words;
}

/// NVIDIA's driver always shares with Direct3D on Windows, and its only other system is Linux.
bool has_nvidia_driver_without_direct3d(const ListedDevice& listed) {
  return driver_of(listed.device) == Driver::nvidia &&
         contains(listed.device.extensions, "cl_nv_") && !contains(listed.device.extensions, "d3d");
}

/// PoCL puts its own words first: "cpu-skylake-avx512-Intel(R) Xeon(R)", "pthread-cortex-a55".
std::string_view cpu_model(const OpenclDevice& device) {
  const std::string_view name = device.name;
  if (driver_of(device) != Driver::pocl) return name;
  const std::size_t model = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ");
  const std::size_t dash =
      model == std::string_view::npos ? name.find('-') : name.rfind('-', model);
  return dash == std::string_view::npos ? name : name.substr(dash + 1);
}

void infer_cpu(const ListedDevice& listed, Cpu& cpu) {
  const OpenclDevice& device = listed.device;
  if (listed.kind == DeviceKind::cpu && driver_of(device) != Driver::oclgrind) {
    if (cpu.model.empty()) cpu.model = cpu_model(device);
    if (cpu.vendor.empty()) cpu.vendor = meaning_of(cpu.model, cpu_vendor_signs);
    if (device.compute_units > 0U) cpu.count = std::max(cpu.count, device.compute_units);
  } else if (cpu.vendor.empty() && device.name.starts_with("Apple M")) {
    cpu.vendor = "Apple";
    cpu.model = device.name;
  } else if (cpu.vendor.empty() && vendor_of(device) == Vendor::intel) {
    cpu.vendor = meaning_of(device.name, integrated_gpu_signs);
  }
}

}  // namespace

void infer_machine(const Listing& listing, const std::vector<ListedDevice>& devices, Host& host) {
  const std::string words = telling_words(listing, devices);
  host.os_name = meaning_of(words, os_signs);
  if (host.os_name.empty() && std::ranges::any_of(devices, has_nvidia_driver_without_direct3d)) {
    host.os_name = "Linux";
  }
  for (const ListedDevice& listed : devices) infer_cpu(listed, host.cpu);

  // PoCL's version names the target that it compiles for, as in "pthread-aarch64-unknown-linux".
  Host with_target = host;
  for (const ListedDevice& listed : devices) {
    if (listed.kind == DeviceKind::cpu) with_target.os_version += listed.device.device_version;
  }
  // "ARM" alone leaves open whether the system has 32 bits or 64.
  if (host.cpu.vendor == "ARM") with_target.cpu = {};
  if (host.cpu.vendor != "ARM" || contains(with_target.os_version, "-linux")) {
    host.platforms = infer_platforms(with_target);
  }
}

}  // namespace hostfit::clinfo
