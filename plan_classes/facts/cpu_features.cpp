#include "facts/cpu_features.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "facts/text.hpp"
#include "hardware/feature_names.hpp"
#include "model/platforms.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

using Bits = CpuFeatures::Bits;

struct KnownWord {
  std::size_t own_bit;
  std::size_t standard_bit;

  [[nodiscard]] std::size_t bit(Dialect dialect) const {
    return dialect == Dialect::corrected ? standard_bit : own_bit;
  }
};

const KnownWord* find_word(std::string_view word) {
  static const auto words = [] {
    std::unordered_map<std::string_view, KnownWord> all;
    for (const std::string_view row : feature_spellings()) {
      const std::size_t standard = all.size();
      for (const std::string_view each : split_words(row)) {
        all.emplace(each, KnownWord{all.size(), standard});
      }
    }
    return all;
  }();
  const auto found = words.find(word);
  return found == words.end() ? nullptr : &found->second;
}

Bits parse_list(std::string_view list, Dialect dialect) {
  Bits bits;
  const auto add = [&](std::string_view word) {
    if (const KnownWord* known = find_word(word)) bits.set(known->bit(dialect));
  };
  const std::string lower = to_lower(list);
  for (std::string_view word : split_words(lower)) {
    // Windows clients leave out the space after this one.
    constexpr std::string_view glued = "rdrand";
    if (dialect == Dialect::corrected && word.starts_with(glued)) {
      add(glued);
      word.remove_prefix(glued.size());
    }
    add(word);
  }
  return bits;
}

Bits mask(std::string_view list) { return parse_list(list, Dialect::corrected); }

Bits with_implied(Bits bits) {
  static const auto rules = [] {
    std::vector<std::pair<Bits, Bits>> all;
    for (const ImpliedFeatures& row : implied_features()) {
      all.emplace_back(mask(row.listed), mask(row.implied));
    }
    return all;
  }();
  for (const auto& [listed, implied] : rules) {
    if ((bits & listed) == listed) bits |= implied;
  }
  return bits;
}

/// A fleet has few distinct lists, and hashing one is twenty times as quick as reading it.
Bits bits_of(std::string_view list, Dialect dialect) {
  if (list.empty()) return {};
  struct Entry {
    std::uint64_t key = 0;
    Bits bits;
  };
  thread_local std::vector<Entry> memo(4096);
  const std::uint64_t key = combine(hash_of(list), static_cast<std::uint64_t>(dialect));
  Entry& entry = memo[key % memo.size()];
  if (entry.key != key) {
    const Bits listed = parse_list(list, dialect);
    entry = {key, dialect == Dialect::corrected ? with_implied(listed) : listed};
  }
  return entry.bits;
}

std::string_view bracketed(std::string_view model) {
  const std::size_t open = model.rfind('[');
  if (open == std::string_view::npos) return {};
  model.remove_prefix(open + 1);
  return model.substr(0, model.find(']'));
}

/// `phrase` is compared as it is, and `list` in lower case.
bool holds_phrase(std::string_view list, std::string_view phrase) {
  const auto same = [](char listed, char wanted) { return to_lower(listed) == wanted; };
  for (std::size_t at = 0; at + phrase.size() <= list.size(); ++at) {
    const std::size_t end = at + phrase.size();
    if ((at == 0 || is_space(list[at - 1])) && (end == list.size() || is_space(list[end])) &&
        std::ranges::equal(list.substr(at, phrase.size()), phrase, same)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Feature Feature::named(std::string_view word, Dialect dialect) {
  Feature feature{dialect == Dialect::corrected ? to_lower(word) : std::string(word), {}};
  if (const KnownWord* known = find_word(feature.word)) feature.bit = known->bit(dialect);
  return feature;
}

std::string standard_spelling(std::string_view word) {
  std::string lower = to_lower(word);
  for (const std::string_view row : feature_spellings()) {
    if (contains_word(row, lower)) return std::string(row.substr(0, row.find(' ')));
  }
  return lower;
}

CpuFeatures::CpuFeatures(const Host& host, Dialect dialect)
    : list_(host.cpu.features), in_model_(bracketed(host.cpu.model)) {
  constexpr std::size_t boinc_limit = 8191;
  if (dialect == Dialect::boinc_exact) list_ = list_.substr(0, boinc_limit);
  bits_ = bits_of(list_, dialect) | bits_of(in_model_, dialect);

  const PlatformTraits platform =
      host.platforms.empty() ? PlatformTraits{} : traits_of_platform(host.platforms.front());
  runs_x86_64_ = platform.cpu == CpuFamily::x86 && platform.bits == 64;
  if (dialect == Dialect::corrected && platform.cpu == CpuFamily::arm && platform.bits == 64) {
    // Every such system needs ASIMD, whatever the host lists, and even if it lists nothing.
    static const Bits on_any_system = with_implied(mask("asimd"));
    static const Bits on_macos = with_implied(mask("arm64"));
    bits_ |= platform.os == Os::macos ? on_macos : on_any_system;
  }
}

int CpuFeatures::x86_64_level() const {
  // No CPU with the rest is without lahf_lm, abm and xsave, so those are not asked for.
  static const std::array levels{mask("lm sse2"), mask("pni ssse3 sse4_1 sse4_2 popcnt cx16"),
                                 mask("avx avx2 bmi1 bmi2 fma f16c movbe"),
                                 mask("avx512f avx512bw avx512cd avx512dq avx512vl")};
  // Macs leave long mode out of their lists, but an x86-64 platform vouches for it.
  const Bits has = runs_x86_64_ ? bits_ | levels.front() : bits_;
  const auto lacking = [&](const Bits& level) { return (has & level) != level; };
  return static_cast<int>(std::ranges::find_if(levels, lacking) - levels.begin());
}

bool CpuFeatures::has_vm_extensions() const {
  static const Bits any = mask("vmx svm svm_lock");
  return (bits_ & any).any();
}

bool CpuFeatures::has_rare(std::string_view word) const {
  return !word.empty() && (holds_phrase(list_, word) || holds_phrase(in_model_, word));
}

}  // namespace hostfit::engine
