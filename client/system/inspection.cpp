#include "system/inspection.hpp"

namespace hostfit::client {

Inspection inspect_system(const System& system, BoincSearch search) {
  const bool is_windows = system.os() == Os::windows;
  Inspection inspection = is_windows ? inspect_windows(system) : inspect_linux(system);
  for (const DriverVariable& variable : driver_variables) {
    if (const auto value = system.environment(variable.name)) {
      inspection.variables.emplace(variable.name, without_card_ids(variable.name, *value));
    }
  }
  inspection.boinc = inspect_boinc(system, search);
  if (!is_windows) inspect_boinc_access(system, inspection);
  return inspection;
}

}  // namespace hostfit::client
