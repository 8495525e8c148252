#include <fmt/core.h>

#include <algorithm>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

Finding points_nowhere(const Patient& patient, const DriverReport& driver) {
  Finding finding{
      .code = Code::icd_points_nowhere,
      .message = driver.library.empty()
                     ? fmt::format("{} is of no use: {}.", driver.icd, driver.detail)
                     : fmt::format("{} names the library {}, which does not exist.", driver.icd,
                                   driver.library),
      .remedy = {
          "Reinstall that driver. If it was removed on purpose, add .off to this file's name.",
          command_to_switch_off(driver.icd)}};
  if (driver.icd == driver.library) {
    finding.message = fmt::format(
        "OCL_ICD_VENDORS or OCL_ICD_FILENAMES names {}, which does not exist.", driver.icd);
    finding.remedy = {"Reinstall that driver, or take it out of the variable."};
    return finding;
  }
  for (const InstalledDriver& installed : patient.inspection.installed) {
    if (!file_name(driver.library).starts_with(installed.stem)) continue;
    // A second file for a driver that loads would make BOINC count each of its cards twice.
    const auto loads_it = [&](const DriverReport& other) {
      return other.status == DriverStatus::ok && contains(other.library, installed.stem);
    };
    if (std::ranges::any_of(patient.host.drivers, loads_it)) {
      finding.remedy.advice = "Another file registers that driver, so add .off to this one's name.";
      continue;
    }
    finding.remedy = {
        fmt::format("{} is at {}; point the file there.", installed.title, installed.path),
        command_to_write(installed.path, driver.icd)};
  }
  return finding;
}

Finding explain_closed_file(const DriverReport& driver, const std::string& file) {
  Remedy remedy{"Let every user read it, and enter the folders above it."};
  if (file == driver.icd) remedy.command = "sudo chmod a+r " + shell_word(file);
  return {.code = Code::no_permission,
          .message = fmt::format("This user may not read {}, so that driver does not load.", file),
          .remedy = remedy};
}

/// A folder such as conda's can put an old library in front of the one that the driver was made
/// for.
std::optional<Finding> explain_shadowed_library(const Patient& patient,
                                                const DriverReport& driver) {
  const std::size_t end = driver.detail.find(": version `");
  if (end == std::string::npos) return std::nullopt;
  const std::string_view old = split(std::string_view(driver.detail).substr(0, end), ' ').back();
  const std::string folders = value_in(patient.inspection.variables, "LD_LIBRARY_PATH");
  for (const std::string_view folder : split(folders, ':')) {
    // The linker names the driver after the library. Its own folder is not one to do without.
    if (!lies_in(old, folder) || contains(driver.detail.substr(end), folder)) continue;
    return Finding{
        .code = Code::missing_dependency,
        .message = fmt::format(
            "LD_LIBRARY_PATH leads the driver {} to a library that is too old for it: {}.",
            title_of(driver), driver.detail),
        .remedy = {fmt::format("Take {} out of LD_LIBRARY_PATH wherever that variable is set, so "
                               "that the system's own {} is used.",
                               folder, file_name(old))}};
  }
  return std::nullopt;
}

/// The dynamic linker's words tell a missing driver from one that lacks something else.
Finding explain_failure(const Patient& patient, const DriverReport& driver) {
  const std::string_view detail = driver.detail;
  if (driver.library.empty() && is_closed_file(*patient.detection.system, driver.icd))
    return explain_closed_file(driver, driver.icd);
  if (contains(detail, ": cannot open shared object file: Permission denied")) {
    return explain_closed_file(driver, driver.library);
  }
  if (contains(detail, "failed to map segment")) {
    return {.code = Code::driver_failed,
            .message = fmt::format("The system does not let the driver {} be loaded: {}.",
                                   title_of(driver), detail),
            .remedy = {"Move it off any disk that is mounted noexec, and check for a limit on "
                       "memory, such as `ulimit -v`."}};
  }
  const std::size_t absent = detail.find(": cannot open shared object file: No such file");
  const std::string_view subject = detail.substr(0, absent);
  if (driver.library.empty() ||
      (absent != std::string_view::npos && subject.ends_with(driver.library))) {
    return points_nowhere(patient, driver);
  }
  if (absent != std::string_view::npos) {
    const std::string_view needed = split(subject, ' ').back();
    return {.code = Code::missing_dependency,
            .message = fmt::format("The driver {} needs the library {}, which is missing.",
                                   title_of(driver), needed),
            .remedy = {fmt::format("Install the package that holds {}. If it is there, add its "
                                   "folder to /etc/ld.so.conf.d and run ldconfig.",
                                   needed)}};
  }
  if (std::optional<Finding> shadowed = explain_shadowed_library(patient, driver)) return *shadowed;
  if (contains(detail, "undefined symbol") || contains(detail, "' not found")) {
    return {.code = Code::missing_dependency,
            .message = fmt::format("The driver {} needs another version of a library: {}.",
                                   title_of(driver), detail),
            .remedy = {"Install the build of this driver that was made for this system, or bring "
                       "the system's libraries up to date."}};
  }
  return {.code = Code::driver_failed,
          .message = fmt::format("The driver {} does not work: {}.", title_of(driver), detail),
          .remedy = {"Reinstall or update that driver, or remove it if no device here needs it."}};
}

/// Whether a card that nothing offers, on the bus or known to CUDA, could use that driver.
bool has_waiting_card(const Patient& patient, std::string_view driver_path) {
  const auto on_bus = [&](const Card* card) {
    return is_gpu_driver_for(driver_path, vendor_of(card->adapter)) &&
           generation_of(card->adapter).support >= Support::legacy;
  };
  const auto without_opencl = [&](const Gpu& gpu) {
    return gpu.opencl.empty() && is_gpu_driver_for(driver_path, gpu.vendor);
  };
  return std::ranges::any_of(patient.unoffered, on_bus) ||
         std::ranges::any_of(patient.host.gpus, without_opencl);
}

bool lists_a_device(const Patient& patient, const DriverReport& driver) {
  return std::ranges::any_of(patient.detection.listed, [&](const ListedDevice& listed) {
    return listed.device.icd == driver.icd;
  });
}

/// Loaders take a carriage return or a space for part of the library's name.
bool has_stray_characters(const Patient& patient, const DriverReport& driver) {
  if (driver.icd == driver.library) return false;
  const std::optional<std::string> text = patient.detection.system->read(driver.icd);
  return text && *text != driver.library && *text != driver.library + '\n';
}

Finding explain_stray_characters(const DriverReport& driver) {
  return {.code = Code::icd_malformed,
          .message = fmt::format("{} holds more than the library's name, such as a Windows line "
                                 "end, so the loader skips a driver that works.",
                                 driver.icd),
          .remedy = {"Write the file afresh.", command_to_write(driver.library, driver.icd)}};
}

/// Where the loader of this process looks, as far as it was seen to.
IcdPlace place_of_drivers(const Patient& patient) {
  const IcdPlace named = icd_place_of(patient.inspection.variables);
  const std::vector<std::string>& read = patient.detection.loader_folders;
  const bool is_as_named = read.empty() || std::ranges::count(read, named.folder) > 0;
  return is_as_named ? named : IcdPlace{read.front()};
}

bool loader_is_a_driver(const Patient& patient) {
  const Detection& detection = patient.detection;
  return !detection.loader.empty() && detection.loader_folders.empty() &&
         std::ranges::count(patient.host.drivers, detection.loader, &DriverReport::icd) > 0;
}

Remedy how_to_register(const Patient& patient, std::string_view library, std::string_view name) {
  if (loader_is_a_driver(patient)) {
    return {
        fmt::format("{} is one driver and no loader, so it finds no other. Install an OpenCL "
                    "ICD loader, such as ocl-icd, take that file's folder out of the library "
                    "path, and name the file in an .icd file instead.",
                    patient.detection.loader)};
  }
  const IcdPlace place = place_of_drivers(patient);
  if (place.is_one_driver()) {
    Remedy remedy = how_to_unset_here(patient.inspection, place.variable);
    remedy.advice.insert(0, place.variable + " names one driver, not a folder. ");
    return remedy;
  }
  // Nix's folders are read-only, and made afresh by each rebuild.
  if (lies_in(place.folder, "/nix/store") || lies_in(place.folder, "/run/opengl-driver")) {
    return {
        "On NixOS, add the driver to hardware.graphics.extraPackages. Elsewhere, use the "
        "system's own loader, or point OCL_ICD_VENDORS at a folder that registers the driver."};
  }
  Remedy remedy{"Register it.",
                command_to_register(*patient.detection.system, place.folder, library, name)};
  const bool boinc_looks_there =
      place.folder ==
      icd_place_of(patient.inspection.boinc.runner.variables.value_or(Variables())).folder;
  return boinc_looks_there ? then_restart_boinc(patient.inspection, remedy) : remedy;
}

Remedy how_to_reveal(const Patient& patient, const InstalledDriver& driver) {
  const std::string variable = place_of_drivers(patient).variable;
  if (variable.empty() || !driver.registered_system_wide) {
    return how_to_register(patient, driver.path, driver.usual_icd);
  }
  Remedy remedy = how_to_unset_here(patient.inspection, variable);
  remedy.advice.insert(0, variable + " hides the drivers that the system has registered. ");
  return remedy;
}

Remedy how_to_be_read(const Patient& patient, const DriverReport& driver, const Cause& cause) {
  if (cause.working.empty()) return how_to_register(patient, driver.library, file_name(driver.icd));
  const Inspection& inspection = patient.inspection;
  const std::string of_boinc =
      value_in(inspection.boinc.runner.variables.value_or(Variables()), cause.variable);
  if (!of_boinc.empty() && of_boinc == value_in(inspection.variables, cause.variable)) {
    return how_to_set_for_boinc(inspection, cause.variable, cause.working);
  }
  return {fmt::format("Give {} the value with which this loader finds the driver.", cause.variable),
          fmt::format("export {}={}", cause.variable, shell_word(cause.working))};
}

Finding explain_overlooked(const Patient& patient, const DriverReport& driver, const Cause& cause) {
  const std::string& loader = patient.detection.loader;
  return {.code = Code::driver_unregistered,
          .severity = lists_a_device(patient, driver) ? Severity::error : Severity::info,
          .message = fmt::format("Programs do not see the driver {}, because {}.{}",
                                 title_of(driver), describe(cause),
                                 loader.empty() ? "" : " The loader in use is " + loader + '.'),
          .remedy = how_to_be_read(patient, driver, cause)};
}

std::optional<Finding> explain_status(const Patient& patient, const DriverReport& driver) {
  if (patient.is_stopped_from_outside(driver.icd)) return std::nullopt;
  if (!patient.has_cause(driver.icd, CauseKind::opens_no_device)) {
    if (driver.status == DriverStatus::failed) return explain_failure(patient, driver);
    if (driver.status == DriverStatus::crashed) return explain_crash(driver);
    if (driver.status == DriverStatus::timeout) return explain_timeout(driver);
  }
  if (lists_a_device(patient, driver) || has_waiting_card(patient, driver.library) ||
      patient.has_cause(driver.icd, CauseKind::not_read_by_loader)) {
    return std::nullopt;
  }
  const std::string wanted = value_in(patient.inspection.variables, pocl_devices_variable);
  if (!wanted.empty() && contains(driver.library, "pocl")) {
    return Finding{Code::hidden_by_variable,
                   patient.has_usable_device() ? Severity::info : Severity::error,
                   fmt::format("The driver {} offers no device, and {} is set to {}.",
                               title_of(driver), pocl_devices_variable, in_quotes(wanted)),
                   how_to_unset_here(patient.inspection, pocl_devices_variable)};
  }
  return Finding{
      Code::driver_without_devices,
      Severity::info,
      fmt::format("The driver {} loads, but offers no device.", title_of(driver)),
      {"If this machine has a device for it, check that this user, and any container or service, "
       "may open that device. Otherwise the driver can be removed."},
      patient.complaint_of(driver.icd)};
}

void add_for_driver(const Patient& patient, const DriverReport& driver,
                    std::optional<Finding> finding, Findings& findings) {
  if (!finding) return;
  finding->resources = patient.resources_behind(driver.icd, driver.library);
  findings.push_back(std::move(*finding));
}

}  // namespace

Finding explain_crash(const DriverReport& driver) {
  return {.code = Code::driver_crashed,
          .message = fmt::format("The driver {} crashes, and may take any OpenCL program with "
                                 "it: {}.",
                                 title_of(driver), driver.detail),
          .remedy = {std::string(tells_of_no_memory(driver.detail)
                                     ? advice_for_no_memory
                                     : "Update or reinstall that driver. Until then, moving its "
                                       ".icd file away keeps other programs safe from it.")}};
}

Finding explain_timeout(const DriverReport& driver) {
  return {.code = Code::driver_timeout,
          .message = fmt::format("The driver {} did not answer within the time limit: {}.",
                                 title_of(driver), driver.detail),
          .remedy = {"Try a longer --timeout, or a later start if the machine is busy at boot. If "
                     "the driver still hangs, restart the machine and update the driver."}};
}

void check_registered_drivers(const Patient& patient, Findings& findings) {
  if (patient.lacks_loader()) return;
  for (const DriverReport& driver : patient.host.drivers) {
    add_for_driver(patient, driver, explain_status(patient, driver), findings);
  }
}

void check_unregistered_drivers(const Patient& patient, Findings& findings) {
  for (const Cause& cause : patient.detection.causes) {
    const DriverReport* driver = patient.driver_at(cause.icd);
    if (cause.kind == CauseKind::not_read_by_loader && driver != nullptr &&
        driver->status == DriverStatus::ok) {
      add_for_driver(patient, *driver, explain_overlooked(patient, *driver, cause), findings);
    }
  }
  for (const InstalledDriver& driver : patient.inspection.installed) {
    if (patient.is_registered(driver)) continue;
    const bool missed = has_waiting_card(patient, driver.path) || !patient.has_usable_device();
    // Whoever points the loader at a folder of working drivers means to leave the others out.
    if (!missed && driver.registered_system_wide) continue;
    findings.push_back({Code::driver_unregistered, missed ? Severity::error : Severity::info,
                        fmt::format("{} is installed as {}, but no .icd file in {} registers it.",
                                    driver.title, driver.path, place_of_drivers(patient).folder),
                        how_to_reveal(patient, driver), "",
                        patient.resources_behind("", driver.path)});
  }
}

void check_cuda(const Patient& patient, Findings& findings) {
  const std::optional<ProbeListing>& cuda = patient.detection.raw.cuda;
  if (!cuda || cuda->status == DriverStatus::ok) return;
  const DriverReport report{.icd = "for CUDA", .status = cuda->status, .detail = cuda->detail};
  if (cuda->status == DriverStatus::crashed) {
    findings.push_back(explain_crash(report));
  } else if (cuda->status == DriverStatus::timeout) {
    findings.push_back(explain_timeout(report));
  } else {
    const bool has_card = has_waiting_card(patient, "nvidia") ||
                          std::ranges::count(patient.host.gpus, Vendor::nvidia, &Gpu::vendor) > 0;
    findings.push_back({Code::driver_failed,
                        has_card ? Severity::error : Severity::info,
                        fmt::format("NVIDIA's CUDA library does not start: {}.", cuda->detail),
                        {"Restart the machine after an update of the driver. If it still fails, "
                         "reinstall the driver, or remove it if the card is gone."}});
  }
}

void check_drivers_together(const Patient& patient, Findings& findings) {
  if (const std::optional<Finding> joint = explain_joint_failure(patient)) {
    findings.push_back(*joint);
    return;
  }
  for (const DriverReport& driver : patient.host.drivers) {
    if (!driver.hidden || patient.has_cause(driver.icd, CauseKind::not_read_by_loader)) continue;
    if (has_stray_characters(patient, driver)) {
      findings.push_back(explain_stray_characters(driver));
      continue;
    }
    std::vector<std::string> others;
    for (const DriverReport& other : patient.host.drivers) {
      if (&other != &driver) others.push_back(other.icd);
    }
    findings.push_back(
        {.code = Code::drivers_conflict,
         .message = fmt::format("The driver {} works alone, but is hidden when a program loads it "
                                "together with {}, as clinfo and BOINC do.",
                                title_of(driver), in_words(others)),
         .remedy = {"`hostfit report --run` loads it alone. For other programs, remove the driver "
                    "that you need less, or point OCL_ICD_VENDORS at a folder that holds only "
                    "this driver's .icd file."},
         .detail = driver.detail,
         .resources = patient.resources_behind(driver.icd, driver.library)});
  }
}

}  // namespace hostfit::client
