#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doctor/finding.hpp"
#include "doctor/patient.hpp"

// A rule looks at the patient and adds what it finds. It prints nothing and changes nothing.
namespace hostfit::client {

using Findings = std::vector<Finding>;

/// Why one device is of no use. The cause's message ends a sentence that names the device.
struct Ailment {
  Finding cause;
  std::string device;
  std::string resource;
};

/// Adds one finding for each cause, which starts with `lead` and names all devices that have it.
void add_by_cause(std::string_view lead, const std::vector<Ailment>& ailments, Findings& findings);

void check_probe(const Patient& patient, Findings& findings);
void check_dynamic_linker(const Patient& patient, Findings& findings);
void check_container_engines(const Patient& patient, Findings& findings);
void check_loader(const Patient& patient, Findings& findings);
void check_cpu_limit(const Patient& patient, Findings& findings);
void pass_on_remarks(const Patient& patient, Findings& findings);
/// Speaks only when no earlier rule has found a problem.
void check_for_any_device(const Patient& patient, Findings& findings);

/// Whether a driver's error, or its last words before a crash, say that memory ran out.
bool tells_of_no_memory(std::string_view error);
inline constexpr std::string_view advice_for_no_memory =
    "The driver says that memory or another resource ran out. Ask again while no other work runs "
    "on the device, and check for a limit on memory, such as `ulimit -v`. If an idle device still "
    "fails, update the driver.";
Finding explain_crash(const DriverReport& driver);
Finding explain_timeout(const DriverReport& driver);
/// When drivers that each answer alone crash or hang a program that loads them all.
std::optional<Finding> explain_joint_failure(const Patient& patient);
void check_outside_causes(const Patient& patient, Findings& findings);
void check_registered_drivers(const Patient& patient, Findings& findings);
void check_unregistered_drivers(const Patient& patient, Findings& findings);
void check_cuda(const Patient& patient, Findings& findings);
void check_drivers_together(const Patient& patient, Findings& findings);

/// Its message is the end of the sentence "No driver offers the card: …".
std::optional<Finding> explain_lack_of_access(const Patient& patient, const Card& card);
Finding explain_disabled_rusticl(const Patient& patient);
void check_cuda_only_cards(const Patient& patient, Findings& findings);
void check_unoffered_cards(const Patient& patient, Findings& findings);
void check_board_gpus(const Patient& patient, Findings& findings);

void check_proofs(const Patient& patient, Findings& findings);
void check_left_out_devices(const Patient& patient, Findings& findings);
void check_cards_with_several_drivers(const Patient& patient, Findings& findings);

void check_boinc_files(const Patient& patient, Findings& findings);
void check_boinc_switches(const Patient& patient, Findings& findings);
void check_what_boinc_found(const Patient& patient, Findings& findings);
void check_ignored_gpus(const Patient& patient, Findings& findings);
void check_lesser_gpus(const Patient& patient, Findings& findings);
void check_gpus_in_use(const Patient& patient, Findings& findings);
void check_gpu_exclusions(const Patient& patient, Findings& findings);
void check_boinc_activity(const Patient& patient, Findings& findings);
void check_boinc_projects(const Patient& patient, Findings& findings);

/// Windows has its own of three rules, and its own remedies for what the others find.
void check_windows_loader(const Patient& patient, Findings& findings);
void check_windows_drivers(const Patient& patient, Findings& findings);
void check_windows_cards(const Patient& patient, Findings& findings);
void reword_for_windows(Findings& findings);

}  // namespace hostfit::client
