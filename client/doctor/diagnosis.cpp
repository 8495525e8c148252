#include "doctor/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "doctor/rules.hpp"

namespace hostfit::client {
namespace {

using Rule = void (*)(const Patient&, Findings&);

/// Causes come before their effects, so that the first finding is the one to start with.
constexpr std::array linux_rules{
    check_loader,
    check_registered_drivers,
    check_unregistered_drivers,
    check_drivers_together,
    check_unoffered_cards,
    check_board_gpus,
    check_cuda,
    check_proofs,
    check_left_out_devices,
    check_cards_with_several_drivers,
    check_cpu_limit,
    pass_on_remarks,
    check_for_any_device,
};

constexpr std::array windows_rules{
    check_windows_loader,
    check_windows_drivers,
    check_windows_cards,
    check_cuda,
    check_proofs,
    check_left_out_devices,
    check_cards_with_several_drivers,
    check_cpu_limit,
    pass_on_remarks,
    check_for_any_device,
    reword_for_windows,
};

}  // namespace

bool is_problem(const Finding& finding) { return finding.severity == Severity::error; }

std::vector<Finding> diagnose(const Detection& detection, const Survey& survey) {
  const Patient patient(detection, survey);
  Findings found;
  using Rules = std::span<const Rule>;
  for (const Rule rule : survey.is_windows ? Rules(windows_rules) : Rules(linux_rules)) {
    rule(patient, found);
  }

  // Like cards fail alike, and so do the copies of a platform.
  Findings findings;
  for (Finding& finding : found) {
    if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
  }
  std::ranges::stable_partition(findings, is_problem);
  return findings;
}

}  // namespace hostfit::client
