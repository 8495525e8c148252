#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doctor/finding.hpp"
#include "system/inspection.hpp"

// A change must reach the program that needs it. BOINC's service has a user and an environment of
// its own, which nothing done in the volunteer's shell affects. Commands only add to what is there,
// so that several remedies can be followed in any order.
namespace hostfit::client {

/// Empty unless systemd runs it.
std::string command_to_restart_boinc(const Inspection& inspection);
/// `remedy`, and then a restart of BOINC's client, where there is one.
Remedy then_restart_boinc(const Inspection& inspection, Remedy remedy);

/// Adds lines such as "PrivateDevices=no" to BOINC's service, which must exist.
Remedy how_to_change_service(const Inspection& inspection, std::string advice,
                             const std::vector<std::string>& settings);

Remedy how_to_set_for_boinc(const Inspection& inspection, std::string_view variable,
                            std::string_view value);
Remedy how_to_unset_for_boinc(const Inspection& inspection, std::string_view variable);
/// For a variable that this program itself was started with.
Remedy how_to_unset_here(const Inspection& inspection, std::string_view variable);

/// Items that a variable which holds a list, such as RUSTICL_ENABLE, ought to have.
struct WantedItems {
  std::string_view variable;
  char separator = ',';
  std::vector<std::string> items;

  [[nodiscard]] bool are_in(const Variables& variables) const;
  /// The variable's value with those added that it lacks.
  [[nodiscard]] std::string added_to(const Variables& variables) const;
};

/// Adds them for BOINC's client, or for this shell once BOINC has them or where there is no BOINC.
Remedy how_to_add(const Inspection& inspection, const WantedItems& wanted);
Remedy how_to_add_in_shell(const Inspection& inspection, const WantedItems& wanted);

/// The paths of those nodes that BOINC's user may not open.
std::vector<std::string> nodes_closed_to_boinc(const Inspection& inspection,
                                               const std::vector<DeviceNode>& nodes);
Remedy how_to_admit_boinc(const Inspection& inspection,
                          const std::vector<std::string>& closed_nodes);

/// "BOINC's user, boinc,".
std::string boinc_user_title(const Inspection& inspection);

std::string command_to_write(std::string_view line, std::string_view file);
/// Renames an `.icd` file so that loaders pass over it, which the volunteer can undo.
std::string command_to_switch_off(const std::string& icd);
/// Registers the library in that folder, under `name` or else under one that is still free.
std::string command_to_register(const System& system, const std::string& folder,
                                std::string_view library, std::string_view name);

}  // namespace hostfit::client
