// Drivers that are sound in themselves, and fail through what surrounds them: the system's C++
// library, the folders that they compile in, a missing linker, or one another.
#include <fmt/core.h>

#include <algorithm>

#include "doctor/packages.hpp"
#include "doctor/rules.hpp"
#include "doctor/wording.hpp"

namespace hostfit::client {
namespace {

Finding explain_old_cxx_library(const Patient& patient, const DriverReport& driver,
                                const Cause& cause) {
  const Inspection& inspection = patient.inspection;
  const WantedItems newer{"LD_PRELOAD", ':', {cause.working}};
  const bool boinc_is_mended =
      newer.are_in(inspection.boinc.runner.variables.value_or(Variables())) ||
      std::ranges::any_of(patient.host.opencl_cpu_prop, [&](const OpenclDevice& cpu) {
        return cpu.icd == driver.icd && patient.boinc_found_cpu(cpu);
      });
  Remedy remedy =
      boinc_is_mended ? how_to_add_in_shell(inspection, newer) : how_to_add(inspection, newer);
  remedy.advice.insert(0,
                       "Install a build of this driver that was made for this system, or have "
                       "programs load the newer library that came with it. ");
  return {
      Code::missing_dependency, boinc_is_mended ? Severity::info : Severity::error,
      fmt::format("The driver {} {}. It works only in a C program such as clinfo, which lets it "
                  "bring its own, {}.",
                  title_of(driver), describe(cause), cause.working),
      remedy, cause.words};
}

Remedy how_to_move_work_folder(const Inspection& inspection, const Cause& cause) {
  std::string mend = "Let this user write to that folder";
  if (cause.kind == CauseKind::folder_full) mend = "Make room on that disk";
  if (cause.kind == CauseKind::folder_forbids_programs) mend = "Mount that disk without noexec";
  const BoincInspection& boinc = inspection.boinc;
  // BOINC's apps run from its data folder, so that one takes files and programs.
  if (boinc.is_us() && !boinc.folder.empty() && !lies_in(cause.subject, boinc.folder)) {
    Remedy remedy = how_to_set_for_boinc(inspection, cause.variable, boinc.folder);
    remedy.advice.insert(0, mend + ", or give the driver another folder. ");
    return remedy;
  }
  Remedy remedy{fmt::format("{}, or point {} at a folder of your own where programs may run.", mend,
                            cause.variable)};
  // A folder that others can write to would let them plant code, so the command makes a new one.
  if (!cause.working.empty() && !boinc.is_our_parent) {
    remedy.command =
        fmt::format("export {}=\"$(mktemp -d -p {})\"", cause.variable, shell_word(cause.working));
  }
  return remedy;
}

Remedy how_to_get_linker(const Inspection& inspection, const Cause& cause) {
  if (cause.working.empty()) return how_to_install(Software::linker, inspection.distribution);
  if (inspection.boinc.is_our_parent) {
    return then_restart_boinc(
        inspection, {fmt::format("Add {} to the PATH of BOINC's client.", cause.working)});
  }
  return {fmt::format("Add {} to PATH.", cause.working),
          fmt::format("export PATH=\"$PATH\":{}", shell_word(cause.working))};
}

Finding explain_outside_cause(const Patient& patient, const DriverReport& driver,
                              const Cause& cause) {
  if (cause.kind == CauseKind::old_cxx_library) {
    return explain_old_cxx_library(patient, driver, cause);
  }
  const bool lacks_linker = cause.kind == CauseKind::no_linker;
  return {.code = lacks_linker ? Code::missing_dependency : Code::folder_unusable,
          .message = fmt::format("The driver {} {}. The driver itself is not at fault.",
                                 title_of(driver), describe(cause)),
          .remedy = lacks_linker ? how_to_get_linker(patient.inspection, cause)
                                 : how_to_move_work_folder(patient.inspection, cause)};
}

/// Whether every device of that driver has a better one, so that nothing is lost without it.
bool is_spare(const Host& host, const DriverReport& driver) {
  const auto leads = [&](const std::vector<OpenclDevice>& routes) {
    return !routes.empty() && routes.front().icd == driver.icd;
  };
  return driver.icd.ends_with(".icd") && !leads(host.opencl_cpu_prop) &&
         std::ranges::none_of(host.gpus, leads, &Gpu::opencl);
}

}  // namespace

std::optional<Finding> explain_joint_failure(const Patient& patient) {
  const std::optional<ProbeListing>& together = patient.detection.raw.together;
  const std::vector<DriverReport>& drivers = patient.host.drivers;
  const bool hangs = together && together->status == DriverStatus::timeout;
  const bool crashes = together && together->status == DriverStatus::crashed;
  if ((!hangs && !crashes) || std::ranges::none_of(drivers, &DriverReport::hidden))
    return std::nullopt;
  Finding finding{
      .code = Code::drivers_conflict,
      .remedy = {"Bring the drivers up to date: they often clash over two versions of LLVM. Until "
                 "then, switch off the one that you need less."}};
  std::vector<std::string> titles;
  std::vector<const DriverReport*> spares;
  for (const DriverReport& driver : drivers) {
    if (driver.status != DriverStatus::ok) continue;
    titles.push_back(title_of(driver));
    if (is_spare(patient.host, driver)) spares.push_back(&driver);
    for (const std::string& resource : patient.resources_behind(driver.icd, driver.library)) {
      add_once(finding.resources, resource);
    }
  }
  finding.message = fmt::format(
      "The drivers {} each work alone, but {} together: {}. A program that loads them all, as "
      "clinfo and BOINC do, gets no device.",
      in_words(titles), hangs ? "hang" : "crash", together->detail);
  // Of more than two, nothing shows which ones clash.
  if (titles.size() == 2 && !spares.empty()) {
    const std::string& icd = spares.front()->icd;
    finding.remedy.advice += fmt::format(" No device needs {}, so rename that file.", icd);
    finding.remedy.command = command_to_switch_off(icd);
  }
  finding.remedy = then_restart_boinc(patient.inspection, finding.remedy);
  return finding;
}

void check_outside_causes(const Patient& patient, Findings& findings) {
  for (const Cause& cause : patient.detection.causes) {
    const DriverReport* driver = patient.driver_at(cause.icd);
    if (driver == nullptr || !stops_all_apps(cause)) continue;
    findings.push_back(explain_outside_cause(patient, *driver, cause));
    findings.back().resources = patient.resources_behind(driver->icd, driver->library);
  }
}

}  // namespace hostfit::client
