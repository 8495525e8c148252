#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

// The kinds of thing that the doctor finds. The client words each finding, and the server names a
// host's findings from this table, without trusting the host's own text.
namespace hostfit {

/// Scripts rely on these, so a code never changes its name or meaning.
enum class FindingCode {
  no_loader,
  no_driver,
  no_kernel_driver,
  driver_unregistered,
  icd_points_nowhere,
  icd_malformed,
  missing_dependency,
  driver_failed,
  driver_crashed,
  driver_timeout,
  driver_mismatch,
  drivers_conflict,
  no_permission,
  denied_by_policy,
  device_not_in_sandbox,
  hidden_by_variable,
  rusticl_disabled,
  hardware_too_old,
  card_not_offered,
  device_failing,
  software_renderer,
  card_passed_through,
  driver_without_devices,
  emulator,
  repeated_platform,
  several_drivers,
  cpus_limited,
  detection_remark,
  no_opencl,
  probe_failed,
  folder_unusable,
  no_compiler,
  cuda_only,
  no_dynamic_linker,
  containers_unusable,
  boinc_unreadable,
  boinc_config_faulty,
  boinc_gpus_off,
  boinc_misses_device,
  boinc_ignores_gpu,
  boinc_skips_lesser_gpu,
  boinc_excludes_gpu,
  boinc_needs_restart,
  boinc_suspended,
  boinc_gpu_waits,
  boinc_asks_no_work,
};

struct FindingKind {
  std::string_view name;
  std::string_view title;  ///< The same for every host.
};

/// In the order of `FindingCode`.
inline constexpr auto finding_kinds = std::to_array<FindingKind>({
    {"no_loader", "The OpenCL loader is missing"},
    {"no_driver", "No OpenCL driver is installed for a GPU"},
    {"no_kernel_driver", "A GPU lacks its kernel driver"},
    {"driver_unregistered", "A driver is installed but not registered"},
    {"icd_points_nowhere", "A registered driver does not exist"},
    {"icd_malformed", "A driver's registration is malformed"},
    {"missing_dependency", "A driver lacks a library that it needs"},
    {"driver_failed", "A driver does not work"},
    {"driver_crashed", "A driver crashes"},
    {"driver_timeout", "A driver does not answer"},
    {"driver_mismatch", "A driver's update is waiting for a restart"},
    {"drivers_conflict", "Drivers work alone but not together"},
    {"no_permission", "The user may not open a GPU or its driver"},
    {"denied_by_policy", "A security policy forbids opening a GPU"},
    {"device_not_in_sandbox", "A sandbox hides a GPU or its driver"},
    {"hidden_by_variable", "An environment variable hides a GPU"},
    {"rusticl_disabled", "Mesa's Rusticl is not switched on for a GPU"},
    {"hardware_too_old", "A GPU is too old for any driver"},
    {"card_not_offered", "A GPU's driver does not offer it"},
    {"device_failing", "A device is listed but fails"},
    {"software_renderer", "A software rasteriser poses as a device"},
    {"card_passed_through", "A GPU is held for a virtual machine"},
    {"driver_without_devices", "A driver offers no device"},
    {"emulator", "A device is only an emulator"},
    {"repeated_platform", "A driver is registered several times"},
    {"several_drivers", "Several drivers offer one GPU"},
    {"cpus_limited", "Only some of the CPUs may be used"},
    {"detection_remark", "A driver gives an odd answer"},
    {"no_opencl", "There is no OpenCL device"},
    {"probe_failed", "hostfit's own probe does not start"},
    {"folder_unusable", "A driver cannot use the folder that it compiles in"},
    {"no_compiler", "A device has no compiler"},
    {"cuda_only", "A GPU has CUDA but no OpenCL"},
    {"no_dynamic_linker", "Ordinary Linux programs cannot start"},
    {"containers_unusable", "Podman or Docker is installed but does not work"},
    {"boinc_unreadable", "BOINC's files cannot be read"},
    {"boinc_config_faulty", "BOINC's cc_config.xml has a mistake"},
    {"boinc_gpus_off", "BOINC is told not to look for GPUs"},
    {"boinc_misses_device", "BOINC did not find a device that works"},
    {"boinc_ignores_gpu", "BOINC is told to ignore a GPU"},
    {"boinc_skips_lesser_gpu", "BOINC uses only the best of unlike GPUs"},
    {"boinc_excludes_gpu", "BOINC is told to keep a project off a GPU"},
    {"boinc_needs_restart", "BOINC has not been restarted since a change"},
    {"boinc_suspended", "Computing is suspended in BOINC"},
    {"boinc_gpu_waits", "BOINC pauses GPU work at times"},
    {"boinc_asks_no_work", "BOINC asks a project for no work for a GPU"},
});
static_assert(finding_kinds.size() ==
              static_cast<std::size_t>(FindingCode::boinc_asks_no_work) + 1);

constexpr std::string_view to_string(FindingCode code) {
  return finding_kinds[static_cast<std::size_t>(code)].name;
}

constexpr std::string_view title_of(FindingCode code) {
  return finding_kinds[static_cast<std::size_t>(code)].title;
}

/// Empty for a name that this release does not know.
constexpr std::optional<FindingCode> finding_code_named(std::string_view name) {
  const auto found = std::ranges::find(finding_kinds, name, &FindingKind::name);
  if (found == finding_kinds.end()) return std::nullopt;
  return static_cast<FindingCode>(found - finding_kinds.begin());
}

}  // namespace hostfit
