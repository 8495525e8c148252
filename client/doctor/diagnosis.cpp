#include "doctor/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "doctor/rules.hpp"
#include "doctor/wording.hpp"
#include "system/boinc_files.hpp"

namespace hostfit::client {
namespace {

// Causes come before their effects, so that the first finding is the one to start with.
constexpr std::array linux_rules{
    check_loader,
    check_outside_causes,
    check_registered_drivers,
    check_unregistered_drivers,
    check_drivers_together,
    check_unoffered_cards,
    check_board_gpus,
};
constexpr std::array windows_rules{check_windows_loader, check_windows_drivers,
                                   check_windows_cards};
constexpr std::array device_rules{
    check_cuda,
    check_cuda_only_cards,
    check_proofs,
    check_left_out_devices,
    check_cards_with_several_drivers,
};
constexpr std::array boinc_rules{
    check_boinc_files,    check_boinc_switches, check_what_boinc_found,
    check_ignored_gpus,   check_lesser_gpus,    check_gpus_in_use,
    check_gpu_exclusions, check_boinc_activity, check_boinc_projects,
};
constexpr std::array machine_rules{
    check_dynamic_linker, check_container_engines, check_cpu_limit,
    pass_on_remarks,      check_for_any_device,
};

}  // namespace

bool is_problem(const Finding& finding) { return finding.severity == Severity::error; }

std::vector<Finding> diagnose(const Detection& detection, const Inspection& inspection) {
  const Patient patient(detection, inspection);
  Findings found;
  const auto apply = [&](const auto& rules) {
    for (const auto rule : rules) rule(patient, found);
  };
  check_probe(patient, found);
  // Without the drivers' answers, every card would seem to lack its driver.
  if (found.empty()) inspection.os == Os::windows ? apply(windows_rules) : apply(linux_rules);
  apply(device_rules);
  apply(boinc_rules);
  apply(machine_rules);
  if (inspection.os == Os::windows) reword_for_windows(found);

  // Like cards fail alike, and so do the copies of a platform.
  Findings findings;
  for (Finding& finding : found) {
    if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
  }
  std::ranges::stable_partition(findings, is_problem);
  return findings;
}

std::vector<Finding> diagnose_in_boinc_job(const Detection& detection,
                                           std::string_view project_url) {
  Inspection inspection = inspect_system(*detection.system, BoincSearch::own_job);
  const std::string own = canonical_project_url(project_url);
  const auto is_anothers = [&](const auto& entry) { return entry.url != own; };
  std::erase_if(inspection.boinc.options.exclusions, is_anothers);
  if (inspection.boinc.state) std::erase_if(inspection.boinc.state->projects, is_anothers);
  return diagnose(detection, inspection);
}

void add_by_cause(std::string_view lead, const std::vector<Ailment>& ailments, Findings& findings) {
  for (auto first = ailments.begin(); first != ailments.end(); ++first) {
    if (std::ranges::find(ailments, first->cause, &Ailment::cause) != first) continue;
    Finding finding = first->cause;
    std::vector<std::string> devices;
    for (const Ailment& ailment : ailments) {
      if (ailment.cause != first->cause) continue;
      add_once(devices, ailment.device);
      add_once(finding.resources, ailment.resource);
    }
    finding.message = fmt::format("{} {}: {}{}.", lead, in_words(devices),
                                  devices.size() > 1 ? "for each, " : "", finding.message);
    findings.push_back(std::move(finding));
  }
}

}  // namespace hostfit::client
