#include "hardware/amd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "hardware/remembered.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

/// The names are in lower case, have one word or two, and are separated by commas.
struct AmdChip {
  std::string_view target;
  std::string_view code_names;  ///< Mesa's, and those of AMD's drivers before ROCm.
  /// A stock client sends the product's name in place of the chip's, and so does macOS. A name
  /// that was used for two different chips is left out.
  std::string_view products;
};

constexpr auto amd_chips = std::to_array<AmdChip>({
    {"gfx600", "tahiti", "hd 7950,hd 7970,r9 280,r9 280x,firepro d500,firepro d700"},
    {"gfx601", "pitcairn,verde,capeverde",
     "hd 7750,hd 7770,hd 7850,r9 270,r9 270x,r7 370,firepro d300"},
    {"gfx602", "oland,hainan", "r7 240"},
    {"gfx700", "kaveri,spectre,spooky", ""},
    {"gfx701", "hawaii", "r9 290,r9 290x,r9 390,r9 390x,w8100,w9100,s9150"},
    {"gfx703", "kabini,kalindi,mullins,godavari", ""},
    {"gfx704", "bonaire", "hd 7790,r7 260,r7 260x,r7 360"},
    {"gfx801", "carrizo,bristol ridge", ""},
    {"gfx802", "tonga,iceland", "r9 285,r9 380,r9 380x,w7100,s7150"},
    {"gfx803", "fiji,ellesmere,baffin,lexa,polaris10,polaris11,polaris12,vegam",
     "r9 fury,r9 nano,rx 460,rx 470,rx 480,rx 540,rx 550,rx 560,rx 570,rx 580,rx 590,vega m,"
     "pro 450,pro 455,pro 460,pro 555,pro 555x,pro 560,pro 560x,pro 570,pro 570x,pro 575,pro 575x,"
     "pro 580,pro 580x,wx 2100,wx 3100,wx 3200,wx 4100,wx 5100,wx 7100"},
    {"gfx810", "stoney", ""},
    {"gfx900", "vega10", "rx vega,vega 48,vega 56,vega 64,vega frontier,wx 8200,wx 9100,mi25"},
    {"gfx902", "raven,picasso", "vega 10,vega 11"},
    {"gfx904", "vega12", "vega 16"},
    {"gfx906", "vega20", "radeon vii,pro vii,vega ii,mi50,mi60"},
    {"gfx908", "arcturus", "mi100"},
    {"gfx909", "raven2", ""},
    {"gfx90a", "aldebaran,mi200", "mi210,mi250,mi250x"},
    {"gfx90c", "renoir", ""},
    {"gfx942", "", "mi300a,mi300x,mi325x"},
    {"gfx950", "", "mi350x,mi355x"},
    {"gfx1010", "navi10", "rx 5600,rx 5600m,rx 5700,rx 5700m,pro 5700,w5700,w5700x"},
    {"gfx1011", "navi12", "pro 5600m,v520"},
    {"gfx1012", "navi14",
     "rx 5300,rx 5300m,rx 5500,rx 5500m,pro 5300,pro 5300m,pro 5500,pro 5500m,w5500,w5500x"},
    {"gfx1030", "navi21,sienna_cichlid", "rx 6800,rx 6900,rx 6950,w6800,w6800x,w6900x,v620"},
    {"gfx1031", "navi22,navy_flounder", "rx 6700,rx 6700m,rx 6750,rx 6800m,rx 6850m"},
    {"gfx1032", "navi23,dimgrey_cavefish",
     "rx 6600,rx 6600m,rx 6600s,rx 6650,rx 6650m,rx 6700s,rx 6800s,w6600,w6600m,w6600x"},
    {"gfx1033", "vangogh", "gpu 0405,gpu 0932"},
    {"gfx1034", "navi24,beige_goby", "rx 6300,rx 6300m,rx 6400,rx 6500,rx 6500m,rx 6550m,w6400"},
    {"gfx1035", "rembrandt,yellow_carp", "radeon 660m,radeon 680m"},
    {"gfx1036", "raphael_mendocino", "radeon 610m"},
    {"gfx1100", "navi31", "rx 7900,rx 7900m,w7800,w7900"},
    {"gfx1101", "navi32", "rx 7700,rx 7800,rx 7800m,w7700,v710"},
    {"gfx1102", "navi33", "rx 7600,rx 7600m,rx 7600s,rx 7650,rx 7700s,w7500,w7600"},
    {"gfx1103", "phoenix,phoenix2", "radeon 740m,radeon 760m,radeon 780m"},
    {"gfx1150", "strix1", "radeon 880m,radeon 890m"},
    {"gfx1151", "strix_halo", "radeon 8040s,radeon 8050s,radeon 8060s"},
    {"gfx1152", "krackan1", "radeon 840m,radeon 860m"},
    {"gfx1200", "navi44", "rx 9060"},
    {"gfx1201", "navi48", "rx 9070,r9700"},
});

/// The chips that CAL numbers from 20 on. Those before them have no gfx target, and the
/// numbers after them are not certain.
constexpr std::uint32_t first_gcn_cal_target = 20;
constexpr auto cal_chips =
    std::to_array<std::string_view>({"tahiti", "pitcairn", "capeverde", "devastator", "scrapper",
                                     "oland", "bonaire", "spectre", "spooky", "kalindi", "hainan"});

enum class Exactness : std::uint8_t { none, product, code_name, target };

struct ChipClue {
  Exactness exactness = Exactness::none;
  GfxTarget target;
};

ChipClue clue_in_phrase(std::string_view phrase) {
  static const auto clues = [] {
    std::unordered_map<std::string_view, ChipClue> all;
    for (const AmdChip& chip : amd_chips) {
      const auto add = [&](std::string_view names, Exactness exactness) {
        for (const std::string_view name : split(names, ',')) {
          if (!name.empty()) all.emplace(name, ChipClue{exactness, *GfxTarget::parse(chip.target)});
        }
      };
      add(chip.code_names, Exactness::code_name);
      add(chip.products, Exactness::product);
    }
    return all;
  }();
  // Mesa may add the chip's revision: "gfx1103_r1".
  if (const auto target = GfxTarget::parse(phrase.substr(0, phrase.find('_')))) {
    return {Exactness::target, *target};
  }
  const auto found = clues.find(phrase);
  return found == clues.end() ? ChipClue{} : found->second;
}

/// "Radeon(TM) RX 580" gives "radeon rx 580 ".
std::string plain_words(std::string_view name) {
  std::string words;
  words.reserve(name.size() + 1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char letter = to_lower(name[at]);
    if (is_digit(letter) || (letter >= 'a' && letter <= 'z') || letter == '_') {
      words += letter;
      continue;
    }
    if (letter == '(' && equals_any_case(name.substr(at, 4), "(tm)")) at += 3;
    if (!words.empty() && words.back() != ' ') words += ' ';
  }
  if (!words.empty() && words.back() != ' ') words += ' ';
  return words;
}

/// Of two clues that are as exact, the later narrows the earlier: "RX Vega 11" is no "RX Vega".
ChipClue clue_in_name(std::string_view name) {
  const std::string text = plain_words(name);
  const std::string_view words = text;
  ChipClue best;
  for (std::size_t before = 0, start = 0; start < words.size();) {
    const std::size_t end = words.find(' ', start);
    for (const std::size_t from : {start, before}) {
      const ChipClue clue = clue_in_phrase(words.substr(from, end - from));
      if (clue.exactness >= best.exactness) best = clue;
    }
    before = start;
    start = end + 1;
  }
  return best;
}

ChipClue clue_in_cal(const std::optional<CalFacts>& cal) {
  if (!cal || cal->target < first_gcn_cal_target) return {};
  const std::size_t place = *cal->target - first_gcn_cal_target;
  return place < cal_chips.size() ? clue_in_phrase(cal_chips[place]) : ChipClue{};
}

std::optional<GfxTarget> target_told_by(ChipClue clue) {
  return clue.exactness == Exactness::none ? std::nullopt : std::optional(clue.target);
}

}  // namespace

std::optional<GfxTarget> GfxTarget::parse(std::string_view text) {
  text = text.substr(0, text.find(':'));
  if (text.size() < 6 || text.size() > 7 || !equals_any_case(text.substr(0, 3), "gfx")) {
    return std::nullopt;
  }
  const std::string_view digits = text.substr(3, text.size() - 4);
  const std::optional<std::uint64_t> stepping = parse_unsigned(text.substr(text.size() - 1), 16);
  if (!stepping || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
  const std::uint64_t rest = parse_unsigned(digits).value_or(0);
  return GfxTarget{static_cast<std::uint32_t>(10000 * (rest / 10) + 100 * (rest % 10) + *stepping)};
}

std::string to_string(GfxTarget target) {
  return fmt::format("gfx{}{}{:x}", target.generation(), target.number / 100 % 100,
                     target.number % 100);
}

std::optional<GfxTarget> gfx_target_in(std::string_view name) {
  return target_told_by(remembered<clue_in_name>(name));
}

std::optional<GfxTarget> gfx_target_of(const Gpu& gpu) {
  if (gpu.vendor != Vendor::amd) return std::nullopt;
  ChipClue best;
  const auto consider = [&](ChipClue clue) {
    if (clue.exactness > best.exactness) best = clue;
  };
  for (const OpenclDevice& device : gpu.opencl) consider(remembered<clue_in_name>(device.name));
  if (best.exactness < Exactness::code_name) consider(clue_in_cal(gpu.cal));
  if (best.exactness < Exactness::code_name) consider(remembered<clue_in_name>(gpu.name));
  return target_told_by(best);
}

}  // namespace hostfit
