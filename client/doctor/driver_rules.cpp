#include <fmt/core.h>

#include <algorithm>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// The driver's file, and the library in it.
std::string title_of(const DriverReport& driver) {
  if (driver.library.empty() || driver.library == driver.icd) return driver.icd;
  return fmt::format("{} ({})", driver.icd, driver.library);
}

std::string how_to_write(std::string_view library, std::string_view icd) {
  return fmt::format("echo {} | sudo tee {}", shell_word(library), shell_word(icd));
}

Finding points_nowhere(const Patient& patient, const DriverReport& driver) {
  Finding finding{
      .code = Code::icd_points_nowhere,
      .message = driver.library.empty()
                     ? fmt::format("{} is of no use: {}.", driver.icd, driver.detail)
                     : fmt::format("{} names the library {}, which does not exist.", driver.icd,
                                   driver.library),
      .remedy = {"Reinstall that driver. If it was removed on purpose, remove this file too.",
                 "sudo rm " + shell_word(driver.icd)}};
  if (driver.icd == driver.library) {
    finding.message = fmt::format(
        "OCL_ICD_VENDORS or OCL_ICD_FILENAMES names {}, which does not exist.", driver.icd);
    finding.remedy = {"Reinstall that driver, or take it out of the variable."};
    return finding;
  }
  for (const InstalledDriver& installed : patient.survey.installed) {
    if (!file_name(driver.library).starts_with(installed.stem)) continue;
    finding.remedy = {
        fmt::format("{} is at {}; point the file there.", installed.title, installed.path),
        how_to_write(installed.path, driver.icd)};
  }
  return finding;
}

/// The dynamic linker's words tell a missing driver from one that lacks something else.
Finding explain_failure(const Patient& patient, const DriverReport& driver) {
  const std::string_view detail = driver.detail;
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
          .remedy = {"Write the file afresh.", how_to_write(driver.library, driver.icd)}};
}

Remedy how_to_register(const Survey& survey, const InstalledDriver& driver) {
  if (!survey.icd_variable.empty() && driver.registered_system_wide) {
    return {survey.icd_variable +
                " hides the drivers that the system has registered. Unset it, or copy "
                "the driver's .icd file to where it points.",
            "unset " + survey.icd_variable};
  }
  if (survey.icd_folder.ends_with(".icd") || contains(file_name(survey.icd_folder), ".so")) {
    return {"OCL_ICD_VENDORS names one driver, not a folder. Unset it, and ask the doctor again.",
            "unset OCL_ICD_VENDORS"};
  }
  const std::string_view sudo = survey.icd_variable.empty() ? "sudo " : "";
  return {"Register it.", fmt::format("{0}mkdir -p {1} && echo {2} | {0}tee {3}", sudo,
                                      shell_word(survey.icd_folder), shell_word(driver.path),
                                      shell_word(survey.icd_folder + '/' + driver.usual_icd))};
}

}  // namespace

Finding explain_crash(const DriverReport& driver) {
  return {.code = Code::driver_crashed,
          .message = fmt::format("The driver {} crashes, and may take any OpenCL program with "
                                 "it: {}.",
                                 title_of(driver), driver.detail),
          .remedy = {"Update or reinstall that driver. Until then, moving its .icd file away keeps "
                     "other programs safe from it."}};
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
    if (driver.status == DriverStatus::failed) {
      findings.push_back(explain_failure(patient, driver));
    } else if (driver.status == DriverStatus::crashed) {
      findings.push_back(explain_crash(driver));
    } else if (driver.status == DriverStatus::timeout) {
      findings.push_back(explain_timeout(driver));
    } else if (!lists_a_device(patient, driver) && !has_waiting_card(patient, driver.library)) {
      findings.push_back(
          {Code::driver_without_devices,
           Severity::info,
           fmt::format("The driver {} loads, but offers no device.", title_of(driver)),
           {"If this machine has a device for it, check that a container or service may reach "
            "that device. Otherwise the driver can be removed."}});
    }
  }
}

void check_unregistered_drivers(const Patient& patient, Findings& findings) {
  const Survey& survey = patient.survey;
  for (const InstalledDriver& driver : survey.installed) {
    if (patient.is_registered(driver)) continue;
    const bool missed = has_waiting_card(patient, driver.path) || !patient.has_usable_device();
    // Whoever points the loader at a folder of working drivers means to leave the others out.
    if (!missed && driver.registered_system_wide) continue;
    findings.push_back({Code::driver_unregistered, missed ? Severity::error : Severity::info,
                        fmt::format("{} is installed as {}, but no .icd file in {} registers it.",
                                    driver.title, driver.path, survey.icd_folder),
                        how_to_register(survey, driver)});
  }
}

void check_cuda(const Patient& patient, Findings& findings) {
  const std::optional<Listing>& cuda = patient.detection.raw.cuda;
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
  for (const DriverReport& driver : patient.host.drivers) {
    if (!driver.hidden) continue;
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
         .detail = driver.detail});
  }
}

}  // namespace hostfit::client
