#include <fmt/core.h>

#include <algorithm>

#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

std::string_view advice_for(const OpenclDevice& device) {
  if (!device.failed_step) {
    return "Close programs that hold the device alone, and restart the machine. If that does not "
           "help, install a driver that supports this model.";
  }
  if (tells_of_no_memory(device.error)) return advice_for_no_memory;
  switch (*device.failed_step) {
    case ProofStep::create_context:
    case ProofStep::create_queue:
      return "The driver lists a device that it cannot open. Close programs that hold the device "
             "alone, and install a driver that supports this model.";
    case ProofStep::build_program:
    case ProofStep::create_kernel:
      return trim(device.build_log).empty()
                 ? "The driver's compiler fails on a plain kernel, and gives no reason. Check that "
                   "all of the driver's packages are installed, in one version."
                 : "The driver's compiler fails on a plain kernel. Install any file that the build "
                   "log misses, or update the driver.";
    case ProofStep::check_result:
      return "The device computes wrong results. Undo any overclocking, check its cooling, and "
             "update the driver.";
    default:
      return "Update the driver, or use another one for this device.";
  }
}

/// The line of a build log that is most likely to say what went wrong.
std::string_view gist_of(std::string_view log) {
  const std::vector<std::string_view> lines = split(trim(log), '\n');
  const auto error = std::ranges::find_if(
      lines, [](std::string_view line) { return contains_any_case(line, "error"); });
  return trim(error != lines.end() ? *error : lines.front());
}

std::string failure_of(const OpenclDevice& device) {
  if (!device.failed_step) return "marks it as not available";
  std::string failure = fmt::format("fails at {}", to_string(*device.failed_step));
  if (!device.error.empty()) failure += ": " + device.error;
  const std::string_view gist = gist_of(device.build_log);
  return gist.empty() ? failure : fmt::format("{} ({})", failure, gist);
}

bool has_no_compiler(const Patient& patient, const OpenclDevice& device) {
  return std::ranges::any_of(patient.detection.causes, [&](const Cause& cause) {
    return cause.kind == CauseKind::no_compiler && cause.icd == device.icd &&
           cause.subject == device.name;
  });
}

Finding explain_lack_of_compiler(const OpenclDevice& device) {
  return {Code::no_compiler,
          Severity::info,
          fmt::format("The driver {} has no compiler for {}. The device may be sound, but it runs "
                      "only programs that were built for it beforehand, and most apps build theirs "
                      "when they start.",
                      driver_title(device), device.name),
          {"If the driver's compiler is a package of its own, install it. Many accelerators have "
           "none, and then nothing needs doing."}};
}

/// `routes` are one device's drivers, the best first.
void check_routes(const Patient& patient, const std::vector<OpenclDevice>& routes,
                  std::string_view resource, Findings& findings) {
  for (const OpenclDevice& device : routes) {
    if (has_no_compiler(patient, device)) {
      findings.push_back(explain_lack_of_compiler(device));
      continue;
    }
    if (is_usable(device) || patient.is_stopped_from_outside(device.icd)) continue;
    Remedy remedy{std::string(advice_for(device))};
    if (is_usable(routes.front())) {
      remedy.advice +=
          fmt::format(" Meanwhile {} works, and is used.", driver_title(routes.front()));
    }
    const std::string place = device.pci_address ? " at " + to_string(*device.pci_address) : "";
    findings.push_back({Code::device_failing,
                        Severity::error,
                        fmt::format("The driver {} lists {}{}, but {}.", driver_title(device),
                                    device.name, place, failure_of(device)),
                        remedy,
                        device.build_log,
                        {std::string(resource)}});
  }
}

Finding explain_renderer(const Patient& patient, const OpenclDevice& device) {
  const bool poses_as_cpu = std::ranges::any_of(patient.detection.listed, [&](const auto& listed) {
    return listed.kind == DeviceKind::cpu && listed.device.name == device.name;
  });
  if (poses_as_cpu) {
    return {Code::software_renderer,
            Severity::info,
            fmt::format("{}, from {}, is a software rasteriser, which is far slower than any other "
                        "way to use the CPU. It gets no work.",
                        device.name, driver_title(device)),
            {"Leave LP_CL unset, and keep llvmpipe and swrast out of RUSTICL_ENABLE, so that BOINC "
             "does not offer it to projects."}};
  }
  return {Code::software_renderer,
          patient.has_usable_gpu() ? Severity::info : Severity::error,
          fmt::format("{}, from {}, poses as a GPU, but is a software rasteriser that runs on the "
                      "CPU. It gets no GPU work.",
                      device.name, driver_title(device)),
          {"Install the real GPU's driver, if there is a GPU. Keep llvmpipe out of RUSTICL_ENABLE, "
           "so that other programs do not take it for one."}};
}

Finding explain_repeats(const Patient& patient, const OpenclDevice& device) {
  std::vector<std::string> files;
  std::vector<std::size_t> platforms;
  for (const ListedDevice& listed : patient.detection.listed) {
    const OpenclDevice& copy = listed.device;
    if (copy.name != device.name || copy.platform_name != device.platform_name) continue;
    if (std::ranges::count(files, copy.icd) == 0) files.push_back(copy.icd);
    if (std::ranges::count(platforms, listed.platform) == 0) platforms.push_back(listed.platform);
  }
  return {Code::repeated_platform,
          Severity::info,
          fmt::format("The platform {} is repeated: {} copies list {}. It counts once here, but "
                      "other programs may take each copy for a device.",
                      device.platform_name, platforms.size(), device.name),
          {files.size() > 1 ? fmt::format("Keep only one of {}.", in_words(files))
                            : "Remove what is left of earlier versions of the driver."}};
}

}  // namespace

bool tells_of_no_memory(std::string_view error) {
  return contains_word("CL_OUT_OF_HOST_MEMORY CL_OUT_OF_RESOURCES CL_MEM_OBJECT_ALLOCATION_FAILURE",
                       error) ||
         contains(error, "bad_alloc") || contains_any_case(error, "out of memory");
}

void check_proofs(const Patient& patient, Findings& findings) {
  for (const Gpu& gpu : patient.host.gpus) {
    check_routes(patient, gpu.opencl, resource_name(gpu), findings);
  }
  check_routes(patient, patient.host.opencl_cpu_prop, cpu_resource, findings);
}

void check_left_out_devices(const Patient& patient, Findings& findings) {
  for (const auto& [device, why] : patient.detection.left_out) {
    if (why == Omission::software_renderer) findings.push_back(explain_renderer(patient, device));
    if (why == Omission::repeated) findings.push_back(explain_repeats(patient, device));
    if (why != Omission::emulator) continue;
    findings.push_back(
        {Code::emulator,
         Severity::info,
         fmt::format("{}, from {}, is an emulator, and gets no work.", device.name,
                     driver_title(device)),
         {"Nothing needs doing. Removing its .icd file hides it from all programs."}});
  }
}

void check_cards_with_several_drivers(const Patient& patient, Findings& findings) {
  for (const Gpu& gpu : patient.host.gpus) {
    if (gpu.opencl.size() < 2) continue;
    std::vector<std::string> drivers;
    drivers.reserve(gpu.opencl.size());
    for (const OpenclDevice& device : gpu.opencl) {
      drivers.push_back(
          fmt::format("{} with {}", driver_title(device), trim(device.device_version)));
    }
    findings.push_back(
        {Code::several_drivers,
         Severity::info,
         fmt::format("One card, {}, is offered by {}. It counts once, and the first is preferred.",
                     gpu.name, in_words(drivers)),
         {"Nothing needs doing. If another program takes it for several cards, keep only the "
          "first driver's .icd file."}});
  }
}

}  // namespace hostfit::client
