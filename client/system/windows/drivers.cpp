#include "system/windows/drivers.hpp"

#include <algorithm>

#include "process/windows/names.hpp"
#include "system/windows/answers.hpp"

namespace hostfit::client::windows {
namespace {

using Libraries = std::vector<std::string>;

bool holds(const Libraries& libraries, std::string_view library) {
  return std::ranges::any_of(libraries,
                             [&](const std::string& one) { return equals_any_case(one, library); });
}

/// `state` is "on " or "off ".
Libraries in_vendors_key(const System& system, std::string_view state) {
  Libraries libraries;
  for (const std::string& line : lines_of(system, "vendors")) {
    if (line.starts_with(state)) libraries.push_back(line.substr(state.size()));
  }
  return libraries;
}

}  // namespace

bool has_loader(const System& system) {
  return system.exists(std::string(R"(%SystemRoot%\System32\)") + windows_loader);
}

Libraries registered_libraries(const System& system) {
  Libraries libraries;
  const auto add = [&](const auto& more) {
    for (const std::string_view library : more) {
      if (!library.empty() && !holds(libraries, library)) libraries.emplace_back(library);
    }
  };
  add(split(system.environment("OCL_ICD_FILENAMES").value_or(""), ';'));
  add(lines_of(system, "adapter-drivers"));
  add(in_vendors_key(system, "on "));
  // The loader has one more source: it asks the kernel about each GPU. That alone finds a card
  // that a virtual machine borrows from its host. Under Wine, the loader leads to Linux's drivers.
  if (libraries.empty() && has_loader(system)) return {windows_loader};
  // Last, so that each card is named by its maker's driver.
  add(lines_of(system, "d3d12-layer"));
  return libraries;
}

Libraries disabled_libraries(const System& system) {
  const Libraries registered = registered_libraries(system);
  Libraries libraries = in_vendors_key(system, "off ");
  std::erase_if(libraries, [&](const std::string& library) { return holds(registered, library); });
  return libraries;
}

}  // namespace hostfit::client::windows
