#include "fleet/gap_tally.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fleet/hardware.hpp"
#include "fleet/wording.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::string summary_of(const Gap& gap) {
  const std::string_view title = title_of_resource(gap.resource);
  const std::string hosts = hosts_text(gap.amount.hosts);
  if (gap.kind == GapKind::refused) return fmt::format("Every {} build refuses {}", title, hosts);
  if (gap.kind == GapKind::no_driver) {
    return fmt::format("The {} has no working driver on {}", title, hosts);
  }
  const auto* const known = find_resource(gap.resource);
  const bool takes_an = known != nullptr
                            ? known->article == "an"
                            : !title.empty() && contains("aeio", to_lower(title.substr(0, 1)));
  return fmt::format("{} {} build would add {}", takes_an ? "An" : "A", title, hosts);
}

}  // namespace

std::string_view gap_platform_of(const Host& host) {
  return host.platforms.empty() ? system_of(host) : platform_of(host);
}

void GapTally::add(HostId id, const Host& host, std::string_view resource, GapKind kind,
                   bool is_idle) {
  Group& group = groups_[{std::string(resource), kind}];
  group.sum.add(capacity(host, resource));
  if (is_idle) ++group.idle_hosts;
  group.platforms.add(id, gap_platform_of(host));
  group.models.add(id, model_of(host, resource));
  group.samples.add(id);
}

void GapTally::merge(const GapTally& other) {
  for (const auto& [key, part] : other.groups_) {
    Group& group = groups_[key];
    group.sum.merge(part.sum);
    group.idle_hosts += part.idle_hosts;
    group.platforms.merge(part.platforms);
    group.models.merge(part.models);
    group.samples.merge(part.samples);
  }
}

std::vector<Gap> GapTally::largest(const Store& store, const Scale& scale) const {
  // Hosts name their own coprocessors, so there is no end to the kinds.
  constexpr std::size_t most_gaps = 50;
  constexpr std::size_t most_labels = 5;
  std::vector<const decltype(groups_)::value_type*> ranked;
  ranked.reserve(groups_.size());
  for (const auto& entry : groups_) ranked.push_back(&entry);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto* entry) { return entry->second.sum.hosts; });
  ranked.resize(std::min(ranked.size(), most_gaps));

  std::vector<Gap> gaps;
  for (const auto* entry : ranked) {
    const auto& [resource, kind] = entry->first;
    const Group& group = entry->second;
    Gap gap{.resource = resource,
            .kind = kind,
            .amount = scale(group.sum),
            .idle_hosts = scale(group.idle_hosts),
            .platforms = group.platforms.largest(most_labels, scale),
            .models = group.models.largest(most_labels, scale),
            .samples = group.samples.describe(store, resource)};
    gap.summary = summary_of(gap);
    gaps.push_back(std::move(gap));
  }
  return gaps;
}

}  // namespace hostfit::server
