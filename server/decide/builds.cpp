#include "decide/builds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hardware/believed.hpp"
#include "hardware/nvidia.hpp"

namespace hostfit::server {
namespace {

/// Empty where one driver serves both CUDA and OpenCL. On a Mac they are updated apart.
std::string separate_cuda_driver(const Gpu* gpu, const Version& driver) {
  if (gpu == nullptr || !gpu->cuda || !gpu->cuda->driver_number) return {};
  const std::uint32_t number = *gpu->cuda->driver_number;
  if (number == nvidia::driver_number(driver)) return {};
  return fmt::format(" (CUDA driver {}.{:02})", number / 100, number % 100);
}

/// In full where OpenCL gives it, since two builds of a driver may share their number.
std::string driver_text(const Gpu* gpu, const OpenclDevice* opencl) {
  if (opencl == nullptr && !gpu->opencl.empty()) opencl = &gpu->opencl.front();
  const std::optional<Version> version = believed_driver_version(gpu, opencl);
  std::string text = opencl != nullptr ? opencl->driver_version : std::string();
  if (!version) return text;
  return (text.empty() ? to_string(*version) : text) + separate_cuda_driver(gpu, *version);
}

}  // namespace

Build build_of(const AppVersion& version) {
  return {version.app, version.number, version.platform, version.plan_class, version.content_id};
}

Build build_of(const OwnAppVersion& own) {
  return {own.app, own.version, own.platform, own.plan_class};
}

VersionKey key_of(const Build& build) {
  return {std::string(build.app), build.number, std::string(build.platform),
          std::string(build.plan_class)};
}

std::string label_of(const VersionKey& key) {
  return label_of(key.number, key.platform, key.plan_class);
}

const AppVersion* find_version(const Project& project, const VersionKey& key,
                               std::string_view content_id) {
  const auto app = std::ranges::find(project.apps, key.app, &App::name);
  if (app == project.apps.end()) return nullptr;
  const auto found = std::ranges::find_if(app->versions, [&](const AppVersion& version) {
    return is_build(key, content_id, build_of(version));
  });
  return found == app->versions.end() ? nullptr : &*found;
}

HardwareKind kind_of(const Host& host, const Verdict& verdict) {
  const Gpu* const gpu = verdict.gpu;
  const OpenclDevice* const opencl = verdict.opencl;
  if (opencl != nullptr) {
    return {gpu != nullptr && !gpu->name.empty() ? gpu->name : opencl->name,
            to_string(driver_of(*opencl))};
  }
  return gpu != nullptr ? HardwareKind{gpu->name, to_string(gpu->vendor)}
                        : HardwareKind{host.cpu.model};
}

DeviceSetup setup_of(const Host& host, const Verdict& verdict) {
  const HardwareKind kind = kind_of(host, verdict);
  DeviceSetup setup{std::string(verdict.usage.resource), std::string(kind.model),
                    std::string(kind.driver)};
  if (verdict.gpu != nullptr || verdict.opencl != nullptr) {
    setup.driver_version = driver_text(verdict.gpu, verdict.opencl);
  }
  // It must equal what comes back from the store.
  for (std::string* text : {&setup.resource, &setup.device, &setup.driver_version}) {
    text->resize(std::min(text->size(), max_name_bytes));
  }
  return setup;
}

}  // namespace hostfit::server
