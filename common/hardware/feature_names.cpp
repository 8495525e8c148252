#include "hardware/feature_names.hpp"

#include <array>

namespace hostfit {
namespace {

constexpr auto all_spellings = std::to_array<std::string_view>({
    "fpu",
    "cmov",
    "mmx",
    "sse",
    "sse2",
    "pni sse3",
    "ssse3",
    "sse4_1 sse4.1 sse41",
    "sse4_2 sse4.2 sse42",
    "sse4a",
    "popcnt",
    "xsave",
    "cx16 cmpxchg16b",
    "lm em64t",
    "nx xd",
    "syscall",
    "lahf_lm lahf",
    "abm lzcnt",
    "aes",
    "pclmulqdq pclmul",
    "avx avx1.0",
    "avx2",
    "fma fma3",
    "fma4",
    "xop",
    "f16c cvt16",
    "bmi1 bmi",
    "bmi2",
    "adx",
    "movbe movebe",
    "rdrand rdrnd",
    "rdseed",
    "sha_ni sha",
    "avx512f",
    "avx512bw",
    "avx512cd",
    "avx512dq",
    "avx512vl",
    "avx512ifma avx512_ifma",
    "avx512vbmi avx512_vbmi",
    "avx512_vbmi2 avx512vbmi2",
    "avx512_vnni avx512vnni",
    "avx512_bf16 avx512bf16",
    "avx512_bitalg avx512bitalg",
    "avx512_vpopcntdq avx512vpopcntdq",
    "avx512_fp16 avx512fp16",
    "avx_vnni avxvnni",
    "amx_tile",
    "avx512er",
    "vaes",
    "vpclmulqdq",
    "tbm",
    "gfni",
    "vmx",
    "svm",
    "svm_lock",
    "hypervisor vmm",
    "pdpe1gb page1gb 1gbpage",
    "topoext topx",
    "ht htt",
    "clflush clfsh",
    "monitor mon",
    "ds_cpl dscpl",
    "dts ds",
    "xtpr tpr",
    "tsc_deadline_timer tsctmr",
    "fsgsbase rdwrfsgs",
    "3dnow",
    "3dnowprefetch prefetchw",
    "half",
    "thumb",
    "fastmult",
    "edsp",
    "tls",
    "idiva divide",
    "idivt",
    "vfp",
    "vfpv3",
    "vfpv4",
    "vfpd32 vfp32",
    "neon",
    "fp floatingpoint",
    "asimd advsimd",
    "fphp",
    "asimdhp neon_fp16",
    "asimdrdm rdm",
    "asimddp dotprod",
    "asimdfhm armv8_2_fhm fhm",
    "atomics atomic armv8_1_atomics lse",
    "crc32 armv8_crc32 crc",
    "crypto",
    "pmull",
    "sha1",
    "sha2 sha256",
    "sha3 armv8_2_sha3",
    "sha512 armv8_2_sha512",
    "sve",
    "sve2",
    "v8",
    "arm64",
    "altivec",
});

constexpr auto all_implications = std::to_array<ImpliedFeatures>({
    // BOINC's client never asks for these on Windows.
    {"lm sse4_2", "lahf_lm"},
    {"avx", "xsave"},
    {"bmi2", "abm"},
    // Only macOS lists "arm64", and it leaves out what every one of Apple's cores has.
    {"arm64", "fp asimd crypto crc32 atomics asimdhp asimdrdm asimddp"},
    // Windows lists "v8" and "crypto".
    {"v8", "fp asimd"},
    {"crypto", "aes pmull sha1 sha2"},
    {"aes pmull sha1 sha2", "crypto"},
    {"asimdhp", "fphp"},
    {"asimd", "fp"},
    // The reverse of these does not hold: ARMv7's NEON lacks much of ARMv8's ASIMD.
    {"fp", "half thumb fastmult vfp edsp vfpv3 tls vfpv4 idiva idivt"},
    {"asimd", "neon vfpd32"},
});
constexpr std::size_t arm32_implications = 2;

}  // namespace

std::span<const std::string_view> feature_spellings() { return all_spellings; }

std::span<const ImpliedFeatures> implied_features() { return all_implications; }

std::span<const ImpliedFeatures> implied_arm32_features() {
  return std::span(all_implications).last(arm32_implications);
}

}  // namespace hostfit
