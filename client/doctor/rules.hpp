#pragma once

#include <optional>
#include <vector>

#include "doctor/finding.hpp"
#include "doctor/patient.hpp"

// A rule looks at the patient and adds what it finds. It prints nothing and changes nothing.
namespace hostfit::client {

using Findings = std::vector<Finding>;

void check_loader(const Patient& patient, Findings& findings);
void check_cpu_limit(const Patient& patient, Findings& findings);
void pass_on_remarks(const Patient& patient, Findings& findings);
/// Speaks only when no earlier rule has found a problem.
void check_for_any_device(const Patient& patient, Findings& findings);

Finding explain_crash(const DriverReport& driver);
Finding explain_timeout(const DriverReport& driver);
void check_registered_drivers(const Patient& patient, Findings& findings);
void check_unregistered_drivers(const Patient& patient, Findings& findings);
void check_cuda(const Patient& patient, Findings& findings);
void check_drivers_together(const Patient& patient, Findings& findings);

/// Its message is the end of the sentence "No driver offers the card: …".
std::optional<Finding> explain_lack_of_access(const Patient& patient, const Card& card);
void check_unoffered_cards(const Patient& patient, Findings& findings);
void check_board_gpus(const Patient& patient, Findings& findings);

void check_proofs(const Patient& patient, Findings& findings);
void check_left_out_devices(const Patient& patient, Findings& findings);
void check_cards_with_several_drivers(const Patient& patient, Findings& findings);

/// Windows has its own of three rules, and its own remedies for what the others find.
void check_windows_loader(const Patient& patient, Findings& findings);
void check_windows_drivers(const Patient& patient, Findings& findings);
void check_windows_cards(const Patient& patient, Findings& findings);
void reword_for_windows(Findings& findings);

}  // namespace hostfit::client
