#include <fmt/core.h>

#include <algorithm>

#include "lint/rules.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

/// Features as Linux spells them. Those that apps ask for come first, and so win a tie between
/// suggestions.
constexpr std::string_view reported_features =
    // x86: instructions
    "avx2 avx sse2 sse4_1 sse4_2 ssse3 pni sse sse4a fma fma4 f16c bmi1 bmi2 popcnt aes mmx mmxext "
    "avx512f avx512bw avx512cd avx512dq avx512vl avx512ifma avx512vbmi avx512_vbmi2 avx512_vnni "
    "avx512_bf16 avx512_fp16 avx512_bitalg avx512_vpopcntdq avx512_vp2intersect avx512er avx512pf "
    "avx512_4vnniw avx512_4fmaps avx_vnni avx_ifma avx_vnni_int8 avx_vnni_int16 avx_ne_convert "
    "avx10 avx10_1 avx10_2 apx amx_tile amx_int8 amx_bf16 amx_fp16 vaes vpclmulqdq pclmulqdq gfni "
    "sha_ni adx abm tbm xop lwp movbe movdiri movdir64b rdrand rdseed rdtscp rdpid rdpru cx8 cx16 "
    "cmov lahf_lm 3dnow 3dnowext 3dnowprefetch clflush clflushopt clwb clzero cldemote erms fsrm "
    "fsgsbase fxsr fxsr_opt xsave xsavec xsaves xsaveopt xsaveerptr osxsave xgetbv1 hle rtm mpx "
    "serialize tsxldtrk enqcmd waitpkg monitor mwaitx wbnoinvd invpcid misalignsse syscall sep "
    // x86: the rest
    "fpu lm nx vmx svm svm_lock hypervisor ht vme de pse pse36 tsc msr pae mce mca apic x2apic "
    "extapic mtrr pge pat pn dts ds_cpl dtes64 acpi ss tm tm2 pbe mp pdpe1gb smx est cid sdbg xtpr "
    "pdcm pcid dca tsc_deadline_timer tsc_adjust constant_tsc nonstop_tsc arch_perfmon pebs bts "
    "rep_good nopl xtopology cpuid aperfmperf cmp_legacy cr8_legacy osvw ibs skinit wdt tce "
    "topoext perfctr_core perfctr_nb bpext cpb epb hw_pstate ept npt vpid vnmi smep smap umip pku "
    "ospke la57 ibt sgx tme sme sev sev_es sev_snp intel_pt hwp ida arat pln pts dtherm pti ssbd "
    "ibrs ibpb stibp md_clear flush_l1d hybrid_cpu rng ace ace2 phe pmm "
    // ARM
    "neon asimd asimddp asimdhp asimdrdm asimdfhm fp fphp vfp vfpv3 vfpv3d16 vfpv4 vfpd32 atomics "
    "sve sve2 sve2p1 sveaes svepmull svebitperm svesha3 svesm4 svei8mm svebf16 svef32mm svef64mm "
    "sme2 i8mm bf16 ebf16 pmull sha1 sha2 sha3 sha512 sm3 sm4 crc32 fcma jscvt lrcpc ilrcpc dcpop "
    "dcpodp dit uscat flagm flagm2 frint ssbs sb paca pacg bti mte dgh ecv afp rpres wfxt evtstrm "
    "swp half thumb thumbee fastmult edsp java iwmmxt tls idiva idivt lpae "
    // Apple's chips, as BOINC's client names them, and POWER
    "arm64 floatingpoint neon_fp16 neon_hpfp armv8_1_atomics armv8_2_fhm armv8_2_sha3 "
    "armv8_2_sha512 armv8_crc32 altivec vsx";

/// The names of compilers' options and of whole families, which no client reports.
constexpr auto no_features = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"avx512", "write avx512f"},
    {"avx-512", "write avx512f"},
    {"sse4", "write sse4_1 or sse4_2"},
    {"bmi", "write bmi1 or bmi2"},
    {"amx", "write amx_tile"},
    {"aesni", "write aes"},
    {"aes-ni", "write aes"},
    {"dotprod", "write asimddp"},
    {"lse", "write atomics"},
    {"vt-x", "write vmx"},
    {"amd-v", "write svm"},
    {"x86_64", "write lm, or let the version's platform choose"},
    {"x86-64-v2", "ask for sse4_2 and popcnt"},
    {"x86-64-v3", "ask for avx2, fma and bmi2"},
    {"x86-64-v4", "ask for avx512f, avx512bw, avx512dq and avx512vl"},
});

/// Letters that changed places, as in "axv2", are the likeliest slip in so short a word.
std::string_view feature_meant_by(std::string_view word,
                                  const std::vector<std::string_view>& known) {
  const auto shuffled = std::ranges::find_if(
      known, [&](std::string_view each) { return std::ranges::is_permutation(each, word); });
  return shuffled != known.end() ? *shuffled : nearest_word(word, known);
}

void review_unreported(const Setting& setting, const std::vector<std::string_view>& known,
                       Review& review) {
  const std::string word = to_lower(setting.text);
  const std::string message =
      fmt::format("no client is known to report a CPU feature {}", in_quotes(setting.text));
  const auto* const listed =
      std::ranges::find(no_features, word, [](const auto& row) { return row.first; });
  if (listed != no_features.end()) {
    review.error(setting.line, "feature-spelling", message, std::string(listed->second));
    return;
  }
  const std::string_view meant = ++review.file.searches <= 200 ? feature_meant_by(word, known) : "";
  // CPUs keep gaining features, so a word that is like no other may be a new one.
  review.add(
      meant.empty() ? Severity::warning : Severity::error, setting.line, "feature-spelling",
      message,
      meant.empty() ? "spell it as /proc/cpuinfo does" : fmt::format("did you mean {}?", meant));
}

/// The one family of CPUs that reports what the setting asks for, or else unknown.
CpuFamily family_asked_by(const Setting& setting) {
  if (setting.tag->name == "min_x86_64_level" && setting.number > 0) return CpuFamily::x86;
  if (setting.tag->type != Type::feature) return CpuFamily::unknown;
  static const std::vector<std::string_view> known = split_words(reported_features);
  const std::string word = standard_spelling(setting.text);
  const auto found = std::ranges::find(known, word);
  if (found == known.end() || contains_word("aes fpu rng sme sha512 sm3 sm4", word))
    return CpuFamily::unknown;
  if (found < std::ranges::find(known, "neon")) return CpuFamily::x86;
  return found < std::ranges::find(known, "altivec") ? CpuFamily::arm : CpuFamily::powerpc;
}

}  // namespace

void review_cpu_families(Review& review) {
  const Setting* first = nullptr;
  for (const Setting* setting : review.settings.all()) {
    const CpuFamily family = family_asked_by(*setting);
    if (family == CpuFamily::unknown) continue;
    if (first == nullptr) first = setting;
    if (family == family_asked_by(*first)) continue;
    review.error(
        setting->line != 0 ? setting->line : review.definition.line, "no-host",
        fmt::format("<{}> {} and <{}> {} are for different kinds of CPU, so no host can match",
                    first->tag->name, in_quotes(first->text), setting->tag->name,
                    in_quotes(setting->text)),
        "give each kind of CPU a class of its own");
    return;
  }
}

void review_feature(const Setting& setting, Review& review) {
  static const std::vector<std::string_view> known = split_words(reported_features);
  const std::string& word = setting.text;
  const std::string standard = standard_spelling(word);
  if (word.empty()) {
    review.error(setting.line, "no-host", "<cpu_feature> is empty, so no host can match",
                 "name a feature, or remove it");
  } else if (word.find_first_of(" \t\n,|") != std::string::npos) {
    review.warn(setting.line, "feature-spelling",
                fmt::format("{} is sought as one phrase", in_quotes(word)),
                "give each feature a <cpu_feature> of its own");
  } else if (std::ranges::count(known, standard) == 0 &&
             !Feature::named(word, Dialect::corrected).bit) {
    review_unreported(setting, known, review);
  } else if (standard != word) {
    review.add(review.file.for_boinc ? Severity::error : Severity::warning, setting.line,
               "feature-spelling",
               fmt::format("BOINC finds {} on few hosts or none", in_quotes(word)),
               fmt::format("write {}, as Linux does", printable(standard)));
  }
}

}  // namespace hostfit::engine
