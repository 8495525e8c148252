#include "system/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace hostfit::client {

std::string value_in(const Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found != variables.end() ? found->second : "";
}

const DriverVariable* filter_for(const Variables& variables, Vendor vendor) {
  const auto found = std::ranges::find_if(driver_variables, [&](const DriverVariable& row) {
    return row.effect == VariableEffect::limits_cards && row.vendor == vendor &&
           variables.contains(row.name);
  });
  return found != driver_variables.end() ? &*found : nullptr;
}

std::string without_card_ids(std::string_view variable, std::string_view value) {
  const auto row = std::ranges::find(driver_variables, variable, &DriverVariable::name);
  if (row == driver_variables.end() || row->effect != VariableEffect::limits_cards) {
    return std::string(value);
  }
  const auto is_hex = [](char c) { return contains("0123456789abcdefABCDEF", {&c, 1}); };
  constexpr std::ptrdiff_t fewest_digits = 8;
  std::vector<std::string_view> items = split(value, ',');
  for (std::string_view& item : items) {
    if (contains_any_case(item, "GPU-") || contains_any_case(item, "MIG-") ||
        std::ranges::count_if(item, is_hex) >= fewest_digits) {
      item = "UUID";
    }
  }
  return fmt::to_string(fmt::join(items, ","));
}

bool IcdPlace::is_one_driver() const {
  return folder.ends_with(".icd") || contains(split(folder, '/').back(), ".so");
}

IcdPlace icd_place_of(const Variables& variables) {
  for (const DriverVariable& row : driver_variables) {
    std::string folder = value_in(variables, row.name);
    if (row.effect != VariableEffect::moves_drivers || folder.empty()) continue;
    while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
    if (folder == system_icd_folder) break;
    return {folder, std::string(row.name)};
  }
  return {};
}

}  // namespace hostfit::client
