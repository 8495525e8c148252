#include "binaries/x86/decoder.hpp"

#include <Zydis/MetaInfo.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "support/text.hpp"

namespace hostfit::binaries::x86 {
namespace {

struct FeatureRow {
  std::string_view name;
  std::string_view sets;  ///< Zydis's names, without the width that ends those of AVX-512.
};

// Left out are hints that older CPUs skip (endbr64, prefetches, MPX), and instructions that only
// serve to ask or to set up the CPU (xgetbv, xsave).
constexpr auto feature_rows = std::to_array<FeatureRow>({
    {"sse", "SSE SSEMXCSR"},
    {"sse2", "SSE2 SSE2MMX"},
    {"pni", "SSE3 SSE3X87"},
    {"ssse3", "SSSE3 SSSE3MMX"},
    {"sse4_1", "SSE4"},
    {"sse4_2", "SSE42"},
    {"sse4a", "SSE4A"},
    {"popcnt", "POPCNT"},
    {"cx16", "CMPXCHG16B"},
    {"aes", "AES AVXAES"},
    {"pclmulqdq", "PCLMULQDQ"},
    {"avx", "AVX AVXAES"},
    {"f16c", "F16C"},
    {"fma", "FMA"},
    {"fma4", "FMA4"},
    {"xop", "XOP"},
    {"tbm", "TBM"},
    {"avx2", "AVX2 AVX2GATHER"},
    {"bmi1", "BMI1"},
    {"bmi2", "BMI2"},
    {"abm", "LZCNT"},
    {"movbe", "MOVBE"},
    {"adx", "ADOX_ADCX"},
    {"rdrand", "RDRAND"},
    {"rdseed", "RDSEED"},
    {"sha_ni", "SHA"},
    {"gfni", "GFNI AVX_GFNI AVX512_GFNI"},
    {"vaes", "VAES AVX512_VAES"},
    {"vpclmulqdq", "VPCLMULQDQ AVX512_VPCLMULQDQ"},
    {"avx_vnni", "AVX_VNNI"},
    {"avx512f", "AVX512F"},
    {"avx512vl", ""},
    {"avx512bw", "AVX512BW"},
    {"avx512cd", "AVX512CD"},
    {"avx512dq", "AVX512DQ"},
    {"avx512er", "AVX512ER"},
    {"avx512ifma", "AVX512_IFMA"},
    {"avx512vbmi", "AVX512_VBMI"},
    {"avx512_vbmi2", "AVX512_VBMI2"},
    {"avx512_vnni", "AVX512_VNNI"},
    {"avx512_bitalg", "AVX512_BITALG"},
    {"avx512_vpopcntdq", "AVX512_VPOPCNTDQ"},
    {"avx512_bf16", "AVX512_BF16"},
    {"avx512_fp16", "AVX512_FP16"},
    {"amx_tile", "AMX_TILE AMX_INT8 AMX_BF16"},
});
static_assert(feature_rows.size() <= feature_limit);

Features features_of_set(std::string_view set) {
  Features features = 0;
  if (set.starts_with("AVX512")) {
    const bool narrow = set.ends_with("_128") || set.ends_with("_256");
    features = features_named(narrow ? "avx512f avx512vl" : "avx512f");
    set = set.substr(0, set.rfind('_'));
  }
  for (std::size_t bit = 0; bit < feature_rows.size(); ++bit) {
    if (contains_word(feature_rows[bit].sets, set)) features |= Features{1} << bit;
  }
  return features;
}

Features features_of(ZydisISASet set) {
  static const auto table = [] {
    std::array<Features, ZYDIS_ISA_SET_MAX_VALUE + 1> all{};
    for (std::size_t each = 0; each < all.size(); ++each) {
      all[each] = features_of_set(ZydisISASetGetString(static_cast<ZydisISASet>(each)));
    }
    return all;
  }();
  return table[set];
}

/// Data that lies among the code soon decodes as one of these.
bool is_implausible(const ZydisDecodedInstruction& decoded) {
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_SEGOP:
    case ZYDIS_CATEGORY_DECIMAL:
      return true;
    default:
      break;
  }
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
      return decoded.opcode == 0 && decoded.raw.modrm.mod == 0 && decoded.raw.modrm.reg == 0 &&
             decoded.raw.modrm.rm == 0 && decoded.length == 2;
    case ZYDIS_MNEMONIC_ARPL:
    case ZYDIS_MNEMONIC_BOUND:
    case ZYDIS_MNEMONIC_CLI:
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_STI:
    case ZYDIS_MNEMONIC_XLAT:
      return true;
    default:
      return decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
  }
}

bool is_scalar_avx(ZydisMnemonic mnemonic) {
  switch (mnemonic) {
    case ZYDIS_MNEMONIC_VADDSD:
    case ZYDIS_MNEMONIC_VADDSS:
    case ZYDIS_MNEMONIC_VCVTSI2SD:
    case ZYDIS_MNEMONIC_VCVTSI2SS:
    case ZYDIS_MNEMONIC_VCVTSS2SD:
    case ZYDIS_MNEMONIC_VDIVSD:
    case ZYDIS_MNEMONIC_VDIVSS:
    case ZYDIS_MNEMONIC_VFMADD132SD:
    case ZYDIS_MNEMONIC_VFMADD132SS:
    case ZYDIS_MNEMONIC_VFMADD213SD:
    case ZYDIS_MNEMONIC_VFMADD213SS:
    case ZYDIS_MNEMONIC_VFMADD231SD:
    case ZYDIS_MNEMONIC_VFMADD231SS:
    case ZYDIS_MNEMONIC_VMULSD:
    case ZYDIS_MNEMONIC_VMULSS:
      return true;
    default:
      return false;
  }
}

Flow flow_of(const ZydisDecodedInstruction& decoded) {
  const bool relative = decoded.raw.imm[0].is_relative != 0;
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
      return relative ? Flow::branch : Flow::onward;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return relative ? Flow::jump : Flow::computed_jump;
    case ZYDIS_CATEGORY_CALL:
      return Flow::call;
    case ZYDIS_CATEGORY_RET:
      return Flow::stop;
    default:
      return decoded.mnemonic == ZYDIS_MNEMONIC_UD2 || decoded.mnemonic == ZYDIS_MNEMONIC_HLT ||
                     decoded.mnemonic == ZYDIS_MNEMONIC_INT3
                 ? Flow::stop
                 : Flow::onward;
  }
}

}  // namespace

std::string_view feature_name(std::size_t bit) {
  return bit < feature_rows.size() ? feature_rows[bit].name : "";
}

Features features_named(std::string_view names) {
  Features features = 0;
  for (std::size_t bit = 0; bit < feature_rows.size(); ++bit) {
    if (contains_word(names, feature_rows[bit].name)) features |= Features{1} << bit;
  }
  return features;
}

Decoder::Decoder(FileBytes& file, const Layout& layout)
    : file_(file),
      layout_(layout),
      baseline_(layout.x86_bits == 64 ? features_named("sse sse2") : 0) {
  const bool wide = layout.x86_bits == 64;
  ZydisDecoderInit(&zydis_, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  // Compilers write tzcnt for any CPU, because older ones run it as bsf.
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_TZCNT, ZYAN_FALSE);
}

std::optional<Instruction> Decoder::at(std::uint64_t address) {
  ++calls_;
  if (region_ == nullptr || !region_->covers(address)) {
    const auto after = std::ranges::upper_bound(layout_.code, address, {}, &Region::address);
    if (after == layout_.code.begin() || !std::prev(after)->covers(address)) return std::nullopt;
    region_ = &*std::prev(after);
  }
  const std::uint64_t inside = address - region_->address;
  const std::string_view bytes =
      file_.up_to(region_->offset + inside,
                  std::min<std::uint64_t>(ZYDIS_MAX_INSTRUCTION_LENGTH, region_->size - inside));
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeInstruction(&zydis_, nullptr, bytes.data(), bytes.size(), &details_)) ||
      is_implausible(details_)) {
    return std::nullopt;
  }
  const ZydisISASet set = details_.meta.isa_set;
  Instruction instruction{.address = address,
                          .next = address + details_.length,
                          .features = features_of(set) & ~baseline_,
                          .flow = flow_of(details_),
                          .is_padding = details_.mnemonic == ZYDIS_MNEMONIC_NOP ||
                                        details_.mnemonic == ZYDIS_MNEMONIC_INT3,
                          .is_cpuid = details_.mnemonic == ZYDIS_MNEMONIC_CPUID,
                          .is_system_call = details_.meta.category == ZYDIS_CATEGORY_SYSCALL ||
                                            details_.mnemonic == ZYDIS_MNEMONIC_INT,
                          .is_old_sse = (set == ZYDIS_ISA_SET_SSE || set == ZYDIS_ISA_SET_SSE2) &&
                                        details_.meta.category != ZYDIS_CATEGORY_MISC,
                          .is_scalar_avx = is_scalar_avx(details_.mnemonic)};
  if (instruction.flow == Flow::onward || instruction.flow == Flow::stop) return instruction;
  if (details_.raw.imm[0].is_relative != 0) {
    instruction.target = instruction.next + details_.raw.imm[0].value.u;
  } else if (details_.raw.modrm.mod == 0 && details_.raw.modrm.rm == 5) {
    instruction.slot = (layout_.x86_bits == 64 ? instruction.next : 0) + details_.raw.disp.value;
  }
  return instruction;
}

}  // namespace hostfit::binaries::x86
