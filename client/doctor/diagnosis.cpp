#include "doctor/diagnosis.hpp"

#include <algorithm>
#include <array>

#include "doctor/rules.hpp"

namespace hostfit::client {
namespace {

// Causes come before their effects, so that the first finding is the one to start with.
constexpr std::array linux_rules{
    check_loader,           check_registered_drivers, check_unregistered_drivers,
    check_drivers_together, check_unoffered_cards,    check_board_gpus,
};
constexpr std::array windows_rules{check_windows_loader, check_windows_drivers,
                                   check_windows_cards};
constexpr std::array shared_rules{
    check_cuda,      check_proofs,    check_left_out_devices, check_cards_with_several_drivers,
    check_cpu_limit, pass_on_remarks, check_for_any_device,
};

}  // namespace

bool is_problem(const Finding& finding) { return finding.severity == Severity::error; }

std::vector<Finding> diagnose(const Detection& detection, const Survey& survey) {
  const Patient patient(detection, survey);
  Findings found;
  const auto apply = [&](const auto& rules) {
    for (const auto rule : rules) rule(patient, found);
  };
  survey.os == Os::windows ? apply(windows_rules) : apply(linux_rules);
  apply(shared_rules);
  if (survey.os == Os::windows) reword_for_windows(found);

  // Like cards fail alike, and so do the copies of a platform.
  Findings findings;
  for (Finding& finding : found) {
    if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
  }
  std::ranges::stable_partition(findings, is_problem);
  return findings;
}

}  // namespace hostfit::client
