#include "hardware/gpu_identity.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "hardware/amd.hpp"
#include "hardware/peak_flops.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

/// All the entries that are taken for one card.
using Card = std::vector<const ListedDevice*>;
using Evidence = bool (*)(const ListedDevice&, const ListedDevice&);

/// Mesa adds its own details to the model: "AMD Radeon RX 5500 XT (navi14, LLVM 15.0.7)".
std::string_view model_of(const ListedDevice& listed) {
  const std::string_view name = listed.board_name.empty() ? listed.device.name : listed.board_name;
  return trim(name.substr(0, name.find(" (")));
}

bool same_uuid(const ListedDevice& a, const ListedDevice& b) {
  return !a.device.uuid.empty() && a.device.uuid == b.device.uuid;
}

bool same_address(const ListedDevice& a, const ListedDevice& b) {
  return a.device.pci_address && a.device.pci_address == b.device.pci_address;
}

/// AMD's and older NVIDIA drivers leave out the PCI domain, which then reads as 0.
bool same_slot(const ListedDevice& a, const ListedDevice& b) {
  std::optional<PciAddress> first = a.device.pci_address;
  std::optional<PciAddress> second = b.device.pci_address;
  if (!first || !second || (first->domain != 0 && second->domain != 0)) return false;
  first->domain = second->domain = 0;
  return first == second;
}

bool same_model(const ListedDevice& a, const ListedDevice& b) {
  return equals_any_case(model_of(a), model_of(b));
}

bool names_only_the_chip(const ListedDevice& listed) {
  return driver_of(listed.device) == Driver::amd && !contains_any_case(model_of(listed), "radeon");
}

/// The words of a model that all drivers agree on: "Mesa Intel(R) UHD Graphics 770" and
/// "Intel(R) UHD Graphics 770 [0xa780]" both give "uhd graphics 770".
std::vector<std::string> telling_words(const ListedDevice& listed) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(model_of(listed))) {
    std::string plain = to_lower(word.substr(0, word.find_first_of("([")));
    if (plain.empty() || contains_word("mesa amd ati intel nvidia series", plain)) continue;
    words.push_back(std::move(plain));
  }
  return words;
}

bool of_unlike_generations(const ListedDevice& a, const ListedDevice& b) {
  const std::optional<GfxTarget> first = gfx_target_in(a.device.name);
  const std::optional<GfxTarget> second = gfx_target_in(b.device.name);
  return first && second && first->generation() != second->generation();
}

/// Two drivers' words for what looks like one model.
bool like_model(const ListedDevice& a, const ListedDevice& b) {
  if (a.device.platform_name == b.device.platform_name) return false;
  if (telling_words(a) == telling_words(b)) return true;
  if (compute_units_of(a.device) != compute_units_of(b.device)) return false;
  if (names_only_the_chip(a) != names_only_the_chip(b)) return !of_unlike_generations(a, b);
  return model_of(a).starts_with(model_of(b)) || model_of(b).starts_with(model_of(a));
}

/// Like cards may be clocked differently, which tells which is which.
bool like_model_and_clock(const ListedDevice& a, const ListedDevice& b) {
  return a.device.clock_mhz == b.device.clock_mhz && like_model(a, b);
}

/// Microsoft's layer over Direct3D gives no address, and has its own words for a model. It offers
/// the same cards again, so what is left of its list goes with what is left of each maker's.
bool is_layered_over(const ListedDevice& a, const ListedDevice& b) {
  return (driver_of(a.device) == Driver::microsoft) != (driver_of(b.device) == Driver::microsoft) &&
         a.kind == DeviceKind::gpu;
}

constexpr auto strongest_first =
    std::to_array<Evidence>({same_uuid, same_address, same_slot, same_model, like_model_and_clock,
                             like_model, is_layered_over});

bool cannot_be_one(const ListedDevice& a, const ListedDevice& b) {
  // No platform lists a card twice, which keeps like cards, and the slices of one card, apart.
  if (a.platform == b.platform || a.kind != b.kind) return true;
  if (a.device.pci_address && b.device.pci_address) return !same_address(a, b) && !same_slot(a, b);
  if (same_uuid(a, b)) return false;
  // Each maker of drivers derives UUIDs in its own way.
  const bool comparable_uuids = !a.device.uuid.empty() && !b.device.uuid.empty() &&
                                driver_of(a.device) == driver_of(b.device);
  return comparable_uuids || vendor_of(a.device) != vendor_of(b.device);
}

bool any_pair(const Card& first, const Card& second, Evidence holds) {
  return std::ranges::any_of(first, [&](const ListedDevice* a) {
    return std::ranges::any_of(second, [&](const ListedDevice* b) { return holds(*a, *b); });
  });
}

/// Moves each card into the first earlier one that the evidence says it is.
void join(std::vector<Card>& cards, Evidence evidence) {
  for (auto later = cards.begin(); later != cards.end(); ++later) {
    const auto earlier = std::find_if(cards.begin(), later, [&](const Card& card) {
      return any_pair(card, *later, evidence) && !any_pair(card, *later, cannot_be_one);
    });
    if (earlier == later) continue;
    earlier->insert(earlier->end(), later->begin(), later->end());
    later->clear();
  }
  std::erase_if(cards, [](const Card& card) { return card.empty(); });
}

/// Known cards stand on a platform of their own.
ListedDevice as_listed(const Gpu& gpu) {
  return {.platform = SIZE_MAX,
          .device = {.name = gpu.name,
                     .vendor = std::string(to_string(gpu.vendor)),
                     .uuid = gpu.uuid,
                     .pci_address = gpu.pci_address}};
}

}  // namespace

std::vector<std::size_t> identify_cards(std::span<const ListedDevice> devices,
                                        std::span<const Gpu> known) {
  std::vector<ListedDevice> entries;
  for (const Gpu& gpu : known) entries.push_back(as_listed(gpu));
  entries.insert(entries.end(), devices.begin(), devices.end());

  std::vector<Card> cards(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) cards[at] = {&entries[at]};
  for (const Evidence evidence : strongest_first) join(cards, evidence);

  std::vector<std::size_t> numbers(entries.size());
  for (std::size_t number = 0; number < cards.size(); ++number) {
    for (const ListedDevice* entry : cards[number]) numbers[entry - entries.data()] = number;
  }
  numbers.erase(numbers.begin(), numbers.begin() + std::ssize(known));
  return numbers;
}

}  // namespace hostfit
