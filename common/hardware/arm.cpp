#include "hardware/arm.hpp"

#include <array>

#include "support/text.hpp"

namespace hostfit {
namespace {

struct ArmCore {
  std::string_view implementer;
  std::string_view part;
  std::string_view name;
};

constexpr auto arm_cores = std::to_array<ArmCore>({
    {"0x41", "0x926", "ARM926"},        {"0x41", "0xb36", "ARM1136"},
    {"0x41", "0xb76", "ARM1176"},       {"0x41", "0xc05", "Cortex-A5"},
    {"0x41", "0xc07", "Cortex-A7"},     {"0x41", "0xc08", "Cortex-A8"},
    {"0x41", "0xc09", "Cortex-A9"},     {"0x41", "0xc0d", "Cortex-A17"},
    {"0x41", "0xc0e", "Cortex-A17"},    {"0x41", "0xc0f", "Cortex-A15"},
    {"0x41", "0xd01", "Cortex-A32"},    {"0x41", "0xd03", "Cortex-A53"},
    {"0x41", "0xd04", "Cortex-A35"},    {"0x41", "0xd05", "Cortex-A55"},
    {"0x41", "0xd07", "Cortex-A57"},    {"0x41", "0xd08", "Cortex-A72"},
    {"0x41", "0xd09", "Cortex-A73"},    {"0x41", "0xd0a", "Cortex-A75"},
    {"0x41", "0xd0b", "Cortex-A76"},    {"0x41", "0xd0c", "Neoverse-N1"},
    {"0x41", "0xd0d", "Cortex-A77"},    {"0x41", "0xd40", "Neoverse-V1"},
    {"0x41", "0xd41", "Cortex-A78"},    {"0x41", "0xd42", "Cortex-A78AE"},
    {"0x41", "0xd44", "Cortex-X1"},     {"0x41", "0xd46", "Cortex-A510"},
    {"0x41", "0xd47", "Cortex-A710"},   {"0x41", "0xd48", "Cortex-X2"},
    {"0x41", "0xd49", "Neoverse-N2"},   {"0x41", "0xd4a", "Neoverse-E1"},
    {"0x41", "0xd4b", "Cortex-A78C"},   {"0x41", "0xd4d", "Cortex-A715"},
    {"0x41", "0xd4e", "Cortex-X3"},     {"0x41", "0xd4f", "Neoverse-V2"},
    {"0x41", "0xd80", "Cortex-A520"},   {"0x41", "0xd81", "Cortex-A720"},
    {"0x41", "0xd82", "Cortex-X4"},     {"0x41", "0xd84", "Neoverse-V3"},
    {"0x41", "0xd85", "Cortex-X925"},   {"0x41", "0xd87", "Cortex-A725"},
    {"0x41", "0xd8e", "Neoverse-N3"},   {"0x42", "0x100", "Brahma-B53"},
    {"0x43", "0x0a1", "ThunderX"},      {"0x43", "0x0af", "ThunderX2"},
    {"0x46", "0x001", "A64FX"},         {"0x48", "0xd01", "TaiShan-v110"},
    {"0x4e", "0x000", "Denver"},        {"0x4e", "0x003", "Denver 2"},
    {"0x4e", "0x004", "Carmel"},        {"0x50", "0x000", "X-Gene"},
    {"0x51", "0x001", "Oryon"},         {"0x51", "0x00f", "Scorpion"},
    {"0x51", "0x02d", "Scorpion"},      {"0x51", "0x04d", "Krait"},
    {"0x51", "0x06f", "Krait"},         {"0x51", "0x201", "Kryo"},
    {"0x51", "0x205", "Kryo"},          {"0x51", "0x211", "Kryo"},
    {"0x51", "0x800", "Kryo 2xx Gold"}, {"0x51", "0x801", "Kryo 2xx Silver"},
    {"0x51", "0x802", "Kryo 3xx Gold"}, {"0x51", "0x803", "Kryo 3xx Silver"},
    {"0x51", "0x804", "Kryo 4xx Gold"}, {"0x51", "0x805", "Kryo 4xx Silver"},
    {"0x53", "0x001", "Exynos M1"},     {"0x53", "0x002", "Exynos M3"},
    {"0x61", "0x022", "Icestorm"},      {"0x61", "0x023", "Firestorm"},
    {"0x61", "0x024", "Icestorm"},      {"0x61", "0x025", "Firestorm"},
    {"0x61", "0x028", "Icestorm"},      {"0x61", "0x029", "Firestorm"},
    {"0x61", "0x032", "Blizzard"},      {"0x61", "0x033", "Avalanche"},
    {"0x61", "0x034", "Blizzard"},      {"0x61", "0x035", "Avalanche"},
    {"0x61", "0x038", "Blizzard"},      {"0x61", "0x039", "Avalanche"},
    {"0xc0", "0xac3", "Ampere-1"},      {"0xc0", "0xac4", "Ampere-1a"},
});

std::string_view word_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find_first_of(" ]"));
}

/// PoCL names the core as LLVM does, in lower case: "cortex-a55".
std::optional<std::string> respelled_arm_core(std::string_view model) {
  if (!model.starts_with("cortex-") && !model.starts_with("neoverse-")) return std::nullopt;
  for (const ArmCore& core : arm_cores) {
    if (equals_any_case(core.name, model)) return std::string(core.name);
  }
  return std::nullopt;
}

}  // namespace

std::string_view arm_core_name(std::string_view implementer, std::string_view part) {
  for (const ArmCore& core : arm_cores) {
    if (core.implementer == implementer && core.part == part) return core.name;
  }
  return {};
}

std::optional<std::string> with_arm_core_named(std::string_view model) {
  const std::size_t bracket = model.find("[Impl ");
  if (bracket == std::string_view::npos) return respelled_arm_core(model);
  const std::string_view name = trim(model.substr(0, bracket));
  const std::string_view numbers = model.substr(bracket);
  const std::string_view core =
      arm_core_name(word_after(numbers, "Impl "), word_after(numbers, "Part "));
  if (contains(name, core)) return std::nullopt;
  std::string named(name);
  return named.append(name.empty() ? "" : ", ").append(core).append(" ").append(numbers);
}

}  // namespace hostfit
