#include "system/inspection.hpp"

#include <algorithm>

#include "system/windows/answers.hpp"
#include "system/windows/drivers.hpp"

namespace hostfit::client {
namespace {

std::optional<Card> read_card(std::string_view line) {
  std::vector<std::string_view> fields = split(line, '\t');
  fields.resize(5);
  const auto [vendor, device] = windows::numbers_in<2>(fields[1], 16);
  if (vendor == 0) return std::nullopt;
  return Card{.adapter = {.address = PciAddress::parse(fields[0]).value_or(PciAddress{}),
                          .vendor_id = static_cast<std::uint32_t>(vendor),
                          .device_id = static_cast<std::uint32_t>(device),
                          .kernel_driver = std::string(fields[3]),
                          .device_name = std::string(fields[4])},
              .problem = static_cast<std::uint32_t>(parse_unsigned(fields[2]).value_or(0))};
}

}  // namespace

Inspection inspect_windows(const System& system) {
  const auto [usable, cores, all] = windows::numbers_in<3>(system.ask("cpus").value_or(""));
  Inspection inspection{.machine_cpus = static_cast<std::size_t>(all),
                        .has_loader = windows::has_loader(system),
                        .sandbox = system.ask("service") ? Sandbox::service : Sandbox::none,
                        .os = Os::windows};
  for (const std::string& line : windows::lines_of(system, "adapters")) {
    if (std::optional<Card> card = read_card(line)) inspection.cards.push_back(std::move(*card));
  }
  std::ranges::stable_sort(inspection.cards, {},
                           [](const Card& card) { return card.adapter.address; });
  for (const std::string& library : windows::disabled_libraries(system)) {
    if (system.exists(library)) inspection.installed.push_back({.path = library});
  }
  return inspection;
}

}  // namespace hostfit::client
