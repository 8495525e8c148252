#include "fleet/counters.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fleet/hardware.hpp"
#include "store/store.hpp"

namespace hostfit::server {
namespace {

constexpr std::string_view other_label = "other";

}  // namespace

Scale::Scale(const Extent& extent) {
  if (extent.examined == 0) return;
  factor_ = static_cast<double>(extent.hosts) / static_cast<double>(extent.examined);
}

std::uint64_t Scale::operator()(std::uint64_t count) const {
  return static_cast<std::uint64_t>(std::llround(static_cast<double>(count) * factor_));
}

Amount Scale::operator()(const Sum& sum) const {
  return {(*this)(sum.hosts),
          Flops{std::round(static_cast<double>(sum.megaflops) * factor_) * 1e6}};
}

void Histogram::add(HostId host, std::string_view label) {
  if (std::exchange(latest_, host) != host) labels_of_latest_.clear();
  if (std::ranges::count(labels_of_latest_, label) > 0) return;
  ++bars_[labels_of_latest_.emplace_back(label)];
  if (labels_of_latest_.size() > 1) ++overlaps_[labels_of_latest_];
}

void Histogram::merge(const Histogram& other) {
  for (const auto& [label, hosts] : other.bars_) bars_[label] += hosts;
  for (const auto& [labels, hosts] : other.overlaps_) overlaps_[labels] += hosts;
}

std::vector<Count> Histogram::largest(std::size_t limit, const Scale& scale) const {
  std::vector<Count> counts;
  counts.reserve(bars_.size());
  for (const auto& [label, hosts] : bars_) {
    if (label != other_label) counts.push_back({label, scale(hosts)});
  }
  std::ranges::stable_sort(counts, std::greater(), &Count::hosts);
  if (bars_.size() > limit + 1) counts.resize(limit);
  if (counts.size() == bars_.size()) return counts;

  const auto is_unlisted = [&](const std::string& label) {
    return std::ranges::count(counts, label, &Count::label) == 0;
  };
  std::uint64_t rest = 0;
  for (const auto& [label, hosts] : bars_) rest += is_unlisted(label) ? hosts : 0;
  for (const auto& [labels, hosts] : overlaps_) {
    // These hosts were counted for an earlier label too.
    if (is_unlisted(labels.back()) && std::ranges::count_if(labels, is_unlisted) > 1) rest -= hosts;
  }
  counts.push_back({std::string(other_label), scale(rest)});
  return counts;
}

void FirstHosts::add(HostId host) {
  constexpr std::size_t kept = 3;
  if (ids_.size() == kept) {
    if (host > ids_.back()) return;
    ids_.pop_back();
  }
  ids_.insert(std::ranges::upper_bound(ids_, host), host);
}

void FirstHosts::merge(const FirstHosts& other) {
  for (const HostId host : other.ids_) add(host);
}

std::vector<SampleHost> FirstHosts::describe(const Store& store, std::string_view resource) const {
  std::vector<SampleHost> samples;
  for (const HostId id : ids_) {
    const std::optional<HostRecord> record = store.find_host(id);
    if (record) samples.push_back({id, describe_host(record->host, resource)});
  }
  return samples;
}

}  // namespace hostfit::server
