#include "system/linux/cpuinfo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <set>
#include <vector>

#include "hardware/arm.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

using Fields = std::map<std::string_view, std::string_view>;

/// The first of `keys` that has a value.
std::string_view value_of(const Fields& fields, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = fields.find(key);
    if (found != fields.end() && !found->second.empty()) return found->second;
  }
  return "";  // Not a null view, which fmt would hand to memcpy.
}

/// The lines before the first `processor`, then those of each processor. What concerns the whole
/// board ends up with the last.
std::vector<Fields> sections_of(std::string_view text) {
  std::vector<Fields> sections(1);
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string_view key = trim(line.substr(0, colon));
    if (key == "processor") sections.emplace_back();
    sections.back().emplace(key, trim(line.substr(colon + 1)));
  }
  return sections;
}

/// A thread may be moved to any core, so only what all of them have is safe to use.
std::string shared_features(const std::vector<Fields>& sections) {
  std::string_view first;
  std::vector<std::string_view> shared;
  for (const Fields& section : sections) {
    const std::string_view list = value_of(section, {"flags", "Features", "features"});
    if (list.empty() || list == first) continue;
    if (first.empty()) {
      first = list;
      // Without repeats, what is left after a core is never longer than that core's own list.
      std::set<std::string_view> seen;
      for (const std::string_view word : split_words(list)) {
        if (seen.insert(word).second) shared.push_back(word);
      }
      continue;
    }
    std::vector<std::string_view> words = split_words(list);
    std::ranges::sort(words);
    std::erase_if(shared,
                  [&](std::string_view word) { return !std::ranges::binary_search(words, word); });
  }
  return fmt::to_string(fmt::join(shared, " "));
}

struct Detail {
  std::string_view label;
  std::string_view key;
};

/// "Name [Family 6 Model 58 Stepping 9]". Projects' regexes count on this form.
std::string with_details(std::string_view name, const Fields& fields,
                         std::initializer_list<Detail> details) {
  std::vector<std::string> parts;
  for (const Detail& detail : details) {
    const std::string_view value = value_of(fields, {detail.key});
    if (!value.empty()) parts.push_back(fmt::format("{} {}", detail.label, value));
  }
  if (parts.empty()) return std::string(name);
  return fmt::format("{} [{}]", name, fmt::join(parts, " "));
}

/// "Cortex-A55 + Cortex-A76": each kind of core that has a known name.
std::string arm_core_names(const std::vector<Fields>& sections) {
  std::vector<std::string_view> names;
  for (const Fields& section : sections) {
    const std::string_view name =
        arm_core_name(value_of(section, {"CPU implementer"}), value_of(section, {"CPU part"}));
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, " + "));
}

/// The kernel's own name comes first, as in BOINC's client, but it says little: a 64-bit kernel may
/// give none, and every Raspberry Pi up to the 4 may call itself BCM2835.
std::string arm_name(const Fields& fields, const std::vector<Fields>& sections) {
  const std::string_view kernels = value_of(fields, {"Processor", "model name", "Hardware"});
  const std::string cores = arm_core_names(sections);
  if (kernels.empty()) return cores.empty() ? "ARM processor" : cores;
  return contains(kernels, cores) ? std::string(kernels) : fmt::format("{}, {}", kernels, cores);
}

void name_arm(const Fields& fields, const std::vector<Fields>& sections, Cpu& cpu) {
  cpu.vendor = "ARM";
  cpu.model = with_details(arm_name(fields, sections), fields,
                           {{"Impl", "CPU implementer"},
                            {"Arch", "CPU architecture"},
                            {"Variant", "CPU variant"},
                            {"Part", "CPU part"},
                            {"Rev", "CPU revision"}});
}

/// "rv64imafdc_zba_zbb" names the base set with its one-letter extensions, then the others.
void name_riscv(const Fields& fields, Cpu& cpu) {
  const std::vector<std::string_view> extensions = split(value_of(fields, {"isa"}), '_');
  const std::string_view core = value_of(fields, {"model name", "uarch"});
  cpu.vendor = "RISC-V";
  cpu.model = fmt::format("{} [{}]", core.empty() ? "RISC-V processor" : core, extensions.front());
  cpu.features = fmt::to_string(fmt::join(extensions, " "));
}

void name_power(const Fields& fields, Cpu& cpu) {
  const std::string_view name = value_of(fields, {"cpu"});
  const std::size_t altivec = name.find(", altivec supported");
  cpu.vendor = value_of(fields, {"platform", "machine"});
  cpu.model = name.substr(0, altivec);
  if (altivec != std::string_view::npos) cpu.features = "altivec";
}

void name_x86_or_other(const Fields& fields, Cpu& cpu) {
  cpu.vendor = value_of(fields, {"vendor_id", "system type"});
  cpu.model =
      with_details(value_of(fields, {"model name", "Model Name", "cpu model"}), fields,
                   {{"Family", "cpu family"}, {"Model", "model"}, {"Stepping", "stepping"}});
}

std::optional<Bytes> cache_size(const Fields& fields) {
  const std::string_view text = value_of(fields, {"cache size", "L2 cache"});
  const auto kibibytes = parse_unsigned(text.substr(0, text.find_first_not_of("0123456789")));
  if (kibibytes.value_or(0) == 0) return std::nullopt;
  return Bytes{static_cast<double>(*kibibytes) * 1024};
}

}  // namespace

CpuInfo parse_cpuinfo(std::string_view text) {
  const std::vector<Fields> sections = sections_of(text);
  Fields fields = sections.front();
  if (sections.size() > 1) fields.insert(sections[1].begin(), sections[1].end());
  fields.insert(sections.back().begin(), sections.back().end());

  CpuInfo info;
  info.cpu.features = shared_features(sections);
  info.cpu.cache = cache_size(fields);
  info.is_arm = fields.contains("CPU implementer");
  if (info.is_arm) {
    name_arm(fields, sections, info.cpu);
  } else if (fields.contains("hart")) {
    name_riscv(fields, info.cpu);
  } else if (fields.contains("cpu")) {
    name_power(fields, info.cpu);
  } else {
    name_x86_or_other(fields, info.cpu);
  }

  for (const Fields& section : sections) {
    const std::optional<std::uint64_t> number = parse_unsigned(value_of(section, {"processor"}));
    if (!number) continue;
    std::string& core = info.cores[static_cast<std::uint32_t>(*number)];
    if (const std::string_view id = value_of(section, {"core id", "hart"}); !id.empty()) {
      core = fmt::format("{}/{}", value_of(section, {"physical id"}), id);
    }
  }
  // Old kernels for one ARM core number no processor.
  if (info.is_arm && info.cores.empty()) info.cores[0] = "";
  return info;
}

}  // namespace hostfit::client
