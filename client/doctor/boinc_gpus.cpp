#include "doctor/boinc_gpus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "model/resources.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

/// What BOINC compares a maker's GPUs by.
struct Standing {
  Version generation;
  Bytes memory;

  bool operator<(const Standing& other) const {
    return std::tie(generation, memory) < std::tie(other.generation, other.memory);
  }
};

Standing standing_of(const Gpu& gpu) {
  if (gpu.cuda) {
    return {gpu.cuda->compute_capability.value_or(Version{}),
            gpu.available_memory.value_or(Bytes{})};
  }
  if (gpu.opencl.empty()) return {};
  const OpenclDevice& device = gpu.opencl.front();
  const std::vector<std::string_view> words = split_words(device.device_version);
  return {Version::from_prefix(words.size() > 1 ? words[1] : "").value_or(Version{}),
          device.global_memory.value_or(Bytes{})};
}

/// BOINC uses the GPUs of the best one's generation that have at least 70% of its memory.
void mark_lesser_gpus(std::vector<BoincGpu>& gpus) {
  constexpr double least_share = 0.7;
  std::map<Vendor, Standing> best;
  for (const BoincGpu& gpu : gpus) {
    if (gpu.use == BoincUse::ignored) continue;
    Standing& top = best[gpu.seen->vendor];
    top = std::max(top, standing_of(*gpu.seen));
  }
  for (BoincGpu& gpu : gpus) {
    if (gpu.use == BoincUse::ignored || gpu.seen->vendor == Vendor::other) continue;
    const Standing own = standing_of(*gpu.seen);
    const Standing& top = best[gpu.seen->vendor];
    if (own.generation != top.generation || own.memory < top.memory * least_share) {
      gpu.use = BoincUse::lesser;
    }
  }
}

/// Each card takes one entry: by its name if it can, and one that BOINC uses if it can.
void pair_with_cards(std::vector<BoincGpu>& gpus, const Host& host) {
  const auto pair_where = [&](const auto& fits) {
    for (const Gpu& card : host.gpus) {
      if (std::ranges::count(gpus, &card, &BoincGpu::card) > 0) continue;
      const auto entry = std::ranges::find_if(
          gpus, [&](const BoincGpu& gpu) { return gpu.card == nullptr && fits(card, gpu); });
      if (entry != gpus.end()) entry->card = &card;
    }
  };
  pair_where([](const Gpu& card, const BoincGpu& gpu) {
    return gpu.use == BoincUse::used && bears_name_of(card, *gpu.seen);
  });
  pair_where([](const Gpu& card, const BoincGpu& gpu) { return bears_name_of(card, *gpu.seen); });
  for (BoincGpu& gpu : gpus) {
    gpu.is_repeat = gpu.card == nullptr && std::ranges::any_of(host.gpus, [&](const Gpu& card) {
                      return card.opencl.size() > 1 && bears_name_of(card, *gpu.seen);
                    });
  }
  pair_where([](const Gpu& card, const BoincGpu& gpu) {
    return !gpu.is_repeat && card.vendor == gpu.seen->vendor;
  });
}

}  // namespace

bool bears_name_of(const Gpu& card, const Gpu& seen) {
  const auto is_it = [&](const std::string& name) { return trim(name) == trim(seen.name); };
  return card.vendor == seen.vendor &&
         (is_it(card.name) || std::ranges::any_of(card.opencl, is_it, &OpenclDevice::name));
}

std::string BoincGpu::title() const {
  if (seen->vendor == Vendor::other) return seen->name;
  return fmt::format("{} {} ({})", title_of_resource(resource_name(*seen)), number, seen->name);
}

std::vector<BoincGpu> boinc_gpus_of(const BoincInspection& boinc, const Host& host) {
  std::vector<BoincGpu> gpus;
  if (!boinc.seen || boinc.looks_for_no_gpus()) return gpus;
  std::map<Vendor, std::size_t> counts;
  for (const Gpu& seen : boinc.seen->gpus) {
    BoincGpu& gpu = gpus.emplace_back(BoincGpu{&seen, counts[seen.vendor]++});
    const auto names_it = [&](const IgnoredGpu& line) {
      return line.vendor == seen.vendor && line.number == gpu.number;
    };
    if (std::ranges::any_of(boinc.options.ignored, names_it)) gpu.use = BoincUse::ignored;
  }
  if (!boinc.options.use_all_gpus) mark_lesser_gpus(gpus);
  pair_with_cards(gpus, host);
  return gpus;
}

}  // namespace hostfit::client
