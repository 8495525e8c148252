#include "survey/boinc_cards.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "doctor/boinc_gpus.hpp"
#include "model/resources.hpp"
#include "system/boinc_files.hpp"

namespace hostfit::client {
namespace {

/// Whether the running client uses more cards of that maker than cc_config.xml now lets it. Then no
/// card is taken for idle, since one that gets jobs must be judged.
bool uses_more_cards(const BoincInspection& boinc, const std::vector<BoincGpu>& entries,
                     Vendor vendor) {
  if (!boinc.state || !boinc.state->gpus_in_use.contains(vendor)) return false;
  const auto used = std::ranges::count_if(entries, [&](const BoincGpu& entry) {
    return entry.seen->vendor == vendor && entry.use == BoincUse::used;
  });
  return boinc.state->gpus_in_use.at(vendor) > static_cast<std::size_t>(used);
}

/// A card that several drivers offer has a number for each. Every driver lists like cards in one
/// order, so such a number goes to the first of them that has the fewest.
Gpu* card_of_entry(Host& host, const BoincGpu& entry) {
  Gpu* found = nullptr;
  for (Gpu& card : host.gpus) {
    if (&card == entry.card) return &card;
    const bool may_be_it = entry.is_repeat && card.boinc_numbers.size() < card.opencl.size() &&
                           bears_name_of(card, *entry.seen);
    if (may_be_it &&
        (found == nullptr || card.boinc_numbers.size() < found->boinc_numbers.size())) {
      found = &card;
    }
  }
  return found;
}

/// `numbers` are those by which the client uses the card.
void apply_exclusions(Gpu& card, const std::vector<std::uint32_t>& numbers,
                      const std::vector<GpuExclusion>& exclusions) {
  const auto is_excluded_for = [&](const std::string& app) {
    return std::ranges::all_of(numbers, [&](std::size_t number) {
      return std::ranges::any_of(exclusions, [&](const GpuExclusion& line) {
        return (line.type.empty() || line.type == boinc_type_of(card)) &&
               line.number.value_or(number) == number && (line.app.empty() || line.app == app);
      });
    });
  };
  card.unused = is_excluded_for("");
  for (const GpuExclusion& line : exclusions) {
    const bool is_new = std::ranges::count(card.excluded_apps, line.app) == 0;
    if (!card.unused && is_new && is_excluded_for(line.app)) card.excluded_apps.push_back(line.app);
  }
}

}  // namespace

void mark_boinc_cards(Host& host, const BoincInspection& boinc, std::string_view project_url) {
  std::vector<GpuExclusion> exclusions = boinc.options.exclusions;
  const std::string own = canonical_project_url(project_url);
  std::erase_if(exclusions, [&](const GpuExclusion& line) { return line.url != own; });

  const std::vector<BoincGpu> entries = boinc_gpus_of(boinc, host);
  std::vector<std::vector<std::uint32_t>> in_use(host.gpus.size());
  for (const BoincGpu& entry : entries) {
    Gpu* const card = card_of_entry(host, entry);
    if (card == nullptr) continue;
    card->boinc_numbers.push_back(static_cast<std::uint32_t>(entry.number));
    if (entry.use == BoincUse::used || uses_more_cards(boinc, entries, card->vendor)) {
      in_use[static_cast<std::size_t>(card - host.gpus.data())].push_back(
          card->boinc_numbers.back());
    }
  }
  for (std::size_t at = 0; at < in_use.size(); ++at) {
    apply_exclusions(host.gpus[at], in_use[at], exclusions);
  }
}

const Gpu* find_given_card(const Host& host, const GivenCard& given) {
  std::uint32_t earlier = 0;
  for (const Gpu& card : host.gpus) {
    if (card.vendor != Vendor::other) {
      const bool has_number = std::ranges::count(card.boinc_numbers, given.number) > 0;
      if (resource_name(card) == resource_of_boinc_type(given.type) && has_number) return &card;
    } else if (std::ranges::count(card.opencl, given.type, &OpenclDevice::vendor) > 0 &&
               earlier++ == given.opencl_index) {
      return &card;
    }
  }
  return nullptr;
}

}  // namespace hostfit::client
