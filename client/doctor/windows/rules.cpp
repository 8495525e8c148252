// These are built on every system, so that a capture from Windows can be examined anywhere.
#include "doctor/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "doctor/hardware_knowledge.hpp"
#include "doctor/wording.hpp"
#include "support/text.hpp"
#include "system/windows/drivers.hpp"

namespace hostfit::client {
namespace {

constexpr std::string_view reinstall =
    "Install the graphics driver from the card's maker; the one from Windows Update may lack "
    "OpenCL.";

/// Changes the Vendors key with `reg add` or `reg delete`. No shell quotes every name safely.
Remedy with_registry_command(std::string advice, std::string_view verb, std::string_view library) {
  if (library.find_first_of("\"%$`!") != std::string_view::npos) return {std::move(advice)};
  return {advice + " The command needs an administrator.",
          fmt::format(R"(reg {} HKLM\{} /v "{}"{} /f)", verb, windows::vendors_key, library,
                      verb == "add" ? " /t REG_DWORD /d 0" : "")};
}

bool is_in_vendors_key(const Patient& patient, const DriverReport& driver) {
  return contains(patient.detection.system->ask("vendors").value_or(""),
                  fmt::format("on {}\n", driver.library));
}

/// The probe's own words, which do not depend on Windows's language, tell the causes apart.
Finding explain_failure(const Patient& patient, const DriverReport& driver) {
  if (driver.detail.ends_with(" does not exist")) {
    Remedy remedy{"Reinstall that driver. If it was removed on purpose, remove its entry too."};
    if (is_in_vendors_key(patient, driver)) {
      remedy = with_registry_command(remedy.advice, "delete", driver.library);
    }
    return {.code = Code::icd_points_nowhere,
            .message = fmt::format("The driver {} is registered, but does not exist.", driver.icd),
            .remedy = remedy};
  }
  if (driver.detail.ends_with(" needs a DLL that is missing")) {
    return {
        .code = Code::missing_dependency,
        .message = fmt::format("The driver {}.", driver.detail),
        .remedy = {"Reinstall that driver, and Microsoft's Visual C++ Redistributable for x64."}};
  }
  return {.code = Code::driver_failed,
          .message = fmt::format("The driver {} does not work: {}.", driver.icd, driver.detail),
          .remedy = {"Reinstall or update that driver, or uninstall it if no device needs it."}};
}

Finding explain_hidden(const DriverReport& driver) {
  // Windows may install Microsoft's layer unasked, and a loader may be built to leave it out.
  const bool is_layer = driver.library.ends_with("OpenCLOn12.dll");
  return {.code = Code::drivers_conflict,
          .severity = is_layer ? Severity::info : Severity::error,
          .message = fmt::format("The driver {} works alone, but a program that asks OpenCL.dll "
                                 "does not see it.",
                                 driver.icd),
          .remedy = {"Install the newest graphics driver, which brings a new OpenCL.dll: old ones "
                     "overlook drivers. If that does not help, another driver is in its way: "
                     "uninstall the one that you need less."}};
}

Finding trouble_in_device_manager(std::uint32_t problem) {
  constexpr std::uint32_t needs_restart = 14;
  constexpr std::uint32_t disabled = 22;
  if (problem == needs_restart) {
    return {.code = Code::driver_mismatch,
            .message = "an update of its driver is waiting for a restart",
            .remedy = {"Restart Windows."}};
  }
  if (problem == disabled) {
    return {.code = Code::no_kernel_driver,
            .message = "it is disabled",
            .remedy = {"Enable it in Device Manager, under Display adapters."}};
  }
  return {
      .code = Code::no_kernel_driver,
      .message = fmt::format("Device Manager shows problem code {} for it", problem),
      .remedy = {fmt::format("{} If the code stays, check the card's seat and power.", reinstall)}};
}

/// The message ends the sentence "No driver offers the card: …".
Finding why_unoffered(const Patient& patient, const Card& card) {
  const Vendor vendor = vendor_of(card.adapter);
  const Severity if_missed = patient.has_usable_gpu() ? Severity::info : Severity::error;
  if (const CardGeneration age = generation_of(card.adapter); age.support <= Support::abandoned) {
    return {Code::hardware_too_old,
            if_missed,
            "it is too old for any current OpenCL driver",
            {fmt::format("{} GPU work needs a newer card; CPU work does not.", age.advice)}};
  }
  if (card.problem != 0) return trouble_in_device_manager(card.problem);
  if (card.adapter.kernel_driver.empty() ||
      equals_any_case(card.adapter.kernel_driver, "BasicDisplay")) {
    return {Code::no_kernel_driver,
            Severity::error,
            "its maker's driver is not installed",
            {std::string(reinstall)}};
  }
  const Variables& variables = patient.inspection.variables;
  if (const DriverVariable* filter = filter_for(variables, vendor)) {
    return {
        Code::hidden_by_variable,
        if_missed,
        fmt::format("{} is set to {}", filter->name, in_quotes(value_in(variables, filter->name))),
        {"If the card is not meant to be left out, delete the variable, under \"Edit the "
         "system environment variables\"."}};
  }
  if (patient.inspection.sandbox == Sandbox::service) {
    return {Code::device_not_in_sandbox,
            Severity::error,
            "this program runs as a service, from which Windows may hide GPUs",
            {"Run the client as a user who is logged in, not as a service."}};
  }
  const std::vector<const DriverReport*> drivers = patient.drivers_for(vendor);
  if (drivers.empty()) {
    return {Code::no_driver,
            Severity::error,
            "its driver registers no OpenCL part",
            {std::string(reinstall)}};
  }
  if (drivers.front()->status != DriverStatus::ok) {
    return {Code::card_not_offered,
            Severity::error,
            fmt::format("its driver {} gave no list of devices", drivers.front()->icd),
            {"Deal first with what is said above of that driver."}};
  }
  return {Code::card_not_offered,
          Severity::error,
          fmt::format("it is not among the devices of {}", drivers.front()->icd),
          {"Install a version of the driver that supports this model. Remote Desktop can hide "
           "GPUs, so try at the machine itself too."}};
}

struct Advice {
  Code code;
  std::string_view text;
};

constexpr auto advice = std::to_array<Advice>({
    {Code::driver_crashed,
     "Update or reinstall that driver, or uninstall it if no device needs it."},
    {Code::emulator, "Nothing needs doing."},
    {Code::software_renderer, "Nothing needs doing."},
    {Code::several_drivers,
     "Nothing needs doing. If another program takes it for several cards, uninstall Microsoft's "
     "OpenCL Compatibility Pack."},
    {Code::no_opencl, "For OpenCL work on the CPU, install Intel's CPU Runtime for OpenCL."},
    {Code::cpus_limited,
     "If that is not meant, clear the affinity in Task Manager, or start without /affinity."},
});

}  // namespace

void check_windows_loader(const Patient& patient, Findings& findings) {
  if (!patient.lacks_loader()) return;
  const bool wanted = !patient.host.drivers.empty() || !patient.unoffered.empty();
  findings.push_back({Code::no_loader,
                      wanted ? Severity::error : Severity::info,
                      "The OpenCL ICD loader (OpenCL.dll) is missing or does not load, so no "
                      "program can use OpenCL.",
                      {std::string(reinstall)},
                      patient.detection.loader_error});
}

void check_windows_drivers(const Patient& patient, Findings& findings) {
  if (patient.lacks_loader()) return;
  const std::optional<Finding> joint = explain_joint_failure(patient);
  if (joint) findings.push_back(*joint);
  for (const DriverReport& driver : patient.host.drivers) {
    if (driver.hidden && !joint) findings.push_back(explain_hidden(driver));
    if (driver.status == DriverStatus::failed) findings.push_back(explain_failure(patient, driver));
    if (driver.status == DriverStatus::crashed) findings.push_back(explain_crash(driver));
    if (driver.status == DriverStatus::timeout) findings.push_back(explain_timeout(driver));
  }
  for (const InstalledDriver& driver : patient.inspection.installed) {
    findings.push_back(
        {Code::driver_unregistered, patient.has_usable_device() ? Severity::info : Severity::error,
         fmt::format("The driver {} is switched off in the registry.", driver.path),
         with_registry_command("If that is not meant, switch it on.", "add", driver.path)});
  }
}

void check_windows_cards(const Patient& patient, Findings& findings) {
  for (const Card* card : patient.unoffered) {
    Finding finding = why_unoffered(patient, *card);
    finding.message =
        fmt::format("No driver offers {}: {}.", title_of(card->adapter), finding.message);
    add_once(finding.resources, resource_of(card->adapter));
    findings.push_back(std::move(finding));
  }
  for (const Gpu& gpu : patient.host.gpus) {
    if (gpu.opencl.size() != 1 || driver_of(gpu.opencl.front()) != Driver::microsoft) continue;
    findings.push_back({Code::no_driver,
                        Severity::info,
                        fmt::format("Only Microsoft's layer over Direct3D offers {}. Apps for its "
                                    "maker's driver may not run there.",
                                    gpu.name),
                        {std::string(reinstall)}});
  }
}

void reword_for_windows(Findings& findings) {
  for (Finding& finding : findings) {
    // Microsoft's layer always lists one.
    if (finding.code == Code::software_renderer) finding.severity = Severity::info;
    const auto* row = std::ranges::find(advice, finding.code, &Advice::code);
    if (row != advice.end()) finding.remedy = {std::string(row->text)};
  }
}

}  // namespace hostfit::client
