#include "system/windows/cpuid.hpp"

#include <fmt/format.h>

#include <array>
#include <initializer_list>

#include "system/windows/answers.hpp"

namespace hostfit::client::windows {
namespace {

enum Register { eax, ebx, ecx, edx };
using Registers = std::array<std::uint64_t, 4>;

constexpr std::uint32_t extended = 0x8000'0000;

struct FeatureWord {
  std::uint32_t leaf;
  std::uint32_t subleaf;
  Register holder;
  std::string_view names;  ///< From bit 0 up. A dash is a bit that Linux gives no name there.
};

// Each line of names is eight bits.
// clang-format off
constexpr auto feature_words = std::to_array<FeatureWord>({
    {1, 0, edx,
     "fpu vme de pse tsc msr pae mce "
     "cx8 apic - sep mtrr pge mca cmov "
     "pat pse36 pn clflush - dts acpi mmx "
     "fxsr sse sse2 ss ht tm ia64 pbe"},
    {extended + 1, 0, edx,
     "- - - - - - - - "
     "- - - syscall - - - - "
     "- - - mp nx - mmxext - "
     "- fxsr_opt pdpe1gb rdtscp - lm 3dnowext 3dnow"},
    {1, 0, ecx,
     "pni pclmulqdq dtes64 monitor ds_cpl vmx smx est "
     "tm2 ssse3 cid sdbg fma cx16 xtpr pdcm "
     "- pcid dca sse4_1 sse4_2 x2apic movbe popcnt "
     "tsc_deadline_timer aes xsave - avx f16c rdrand hypervisor"},
    {extended + 1, 0, ecx,
     "lahf_lm cmp_legacy svm extapic cr8_legacy abm sse4a misalignsse "
     "3dnowprefetch osvw ibs xop skinit wdt - lwp "
     "fma4 tce - nodeid_msr - tbm topoext perfctr_core "
     "perfctr_nb - bpext ptsc perfctr_llc mwaitx"},
    {7, 0, ebx,
     "fsgsbase tsc_adjust sgx bmi1 hle avx2 - smep "
     "bmi2 erms invpcid rtm - - mpx - "
     "avx512f avx512dq rdseed adx smap avx512ifma - clflushopt "
     "clwb intel_pt avx512pf avx512er avx512cd sha_ni avx512bw avx512vl"},
    {13, 1, eax, "xsaveopt xsavec xgetbv1 xsaves"},
    {7, 1, eax, "- - - - avx_vnni avx512_bf16"},
    {extended + 8, 0, ebx, "clzero"},
    {7, 0, ecx,
     "- avx512vbmi umip pku ospke waitpkg avx512_vbmi2 - "
     "gfni vaes vpclmulqdq avx512_vnni avx512_bitalg - avx512_vpopcntdq - "
     "- - - - - - rdpid - "
     "- cldemote - movdiri movdir64b"},
    {7, 0, edx,
     "- - avx512_4vnniw avx512_4fmaps fsrm - - - "
     "avx512_vp2intersect - - - - - serialize - "
     "tsxldtrk - - - - - amx_bf16 avx512_fp16 "
     "amx_tile amx_int8"},
});
// clang-format on

Registers ask_cpuid(const System& system, std::uint32_t leaf, std::uint32_t subleaf) {
  return numbers_in<4>(system.ask("cpuid", fmt::format("{:x} {:x}", leaf, subleaf)).value_or(""),
                       16);
}

/// Past its last leaf, an Intel CPU answers with another leaf's bits.
Registers cpuid(const System& system, std::uint32_t leaf, std::uint32_t subleaf = 0) {
  const bool exists = leaf <= ask_cpuid(system, leaf & extended, 0)[eax];
  return exists ? ask_cpuid(system, leaf, subleaf) : Registers{};
}

std::string letters_in(const Registers& registers, std::initializer_list<Register> order) {
  std::string text;
  for (const Register holder : order) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      text += static_cast<char>(registers[holder] >> shift);
    }
  }
  return text.substr(0, text.find('\0'));
}

/// The bits of XCR0 for the registers that a feature uses. Unless Windows saves those when it
/// switches threads, the feature's instructions fault.
std::uint64_t state_needed_by(std::string_view feature) {
  constexpr std::uint64_t avx = 0x6;
  constexpr std::uint64_t avx512 = 0xe6;
  constexpr std::uint64_t tiles = 0x6'0000;
  if (feature.starts_with("avx512")) return avx512;
  if (feature.starts_with("amx")) return tiles;
  const bool is_avx = contains_word("avx avx2 avx_vnni f16c fma fma4 vaes vpclmulqdq xop", feature);
  return is_avx ? avx : 0;
}

std::string features_of(const System& system) {
  const auto [saved] = numbers_in<1>(system.ask("xcr0").value_or(""), 16);
  std::vector<std::string_view> features;
  for (const FeatureWord& word : feature_words) {
    std::uint64_t bits = cpuid(system, word.leaf, word.subleaf)[word.holder];
    for (const std::string_view name : split_words(word.names)) {
      const bool usable = (state_needed_by(name) & ~saved) == 0;
      if ((bits & 1U) != 0 && name != "-" && usable) features.push_back(name);
      bits >>= 1U;
    }
  }
  return fmt::to_string(fmt::join(features, " "));
}

/// "Name [Family 6 Model 58 Stepping 9]". Projects' regexes count on this form.
std::string model_of(const System& system) {
  std::string name;
  for (const std::uint32_t leaf : {extended + 2, extended + 3, extended + 4}) {
    name += letters_in(cpuid(system, leaf), {eax, ebx, ecx, edx});
  }
  const std::uint64_t signature = cpuid(system, 1)[eax];
  const auto nibble = [&](unsigned place) { return signature >> (4 * place) & 0xfU; };
  const std::uint64_t family = nibble(2) + (nibble(2) == 0xf ? signature >> 20U & 0xffU : 0);
  const std::uint64_t model = nibble(1) + (family >= 6 ? 16 * nibble(4) : 0);
  return fmt::format("{} [Family {} Model {} Stepping {}]", trim(name), family, model, nibble(0));
}

}  // namespace

Cpu identify_cpu(const System& system) {
  const std::string vendor = letters_in(cpuid(system, 0), {ebx, edx, ecx});
  if (vendor.empty()) return {};
  return {.vendor = vendor, .model = model_of(system), .features = features_of(system)};
}

}  // namespace hostfit::client::windows
