#include "binaries/x86/startup.hpp"

#include <algorithm>
#include <vector>

namespace hostfit::binaries::x86 {
namespace {

// Registers, by their numbers in an instruction.
constexpr int register_cx = 1;
constexpr int register_dx = 2;
constexpr int register_bx = 3;
constexpr int register_bp = 5;
constexpr int register_di = 7;
constexpr int register_r8 = 8;

/// The register that a `mov` or `lea` writes, or -1.
int register_written(const ZydisDecodedInstruction& decoded) {
  if (decoded.opcode_map != ZYDIS_OPCODE_MAP_DEFAULT) return -1;
  const auto& raw = decoded.raw;
  if (decoded.opcode == 0x8b || decoded.opcode == 0x8d) return raw.modrm.reg + 8 * raw.rex.R;
  if (decoded.opcode >= 0xb8 && decoded.opcode <= 0xbf)
    return decoded.opcode - 0xb8 + 8 * raw.rex.B;
  const bool to_register = (decoded.opcode == 0x89 || decoded.opcode == 0xc7) && raw.modrm.mod == 3;
  return to_register ? raw.modrm.rm + 8 * raw.rex.B : -1;
}

/// The address that an instruction makes the first argument of a call, or 0.
std::uint64_t first_argument(const Instruction& instruction, const ZydisDecodedInstruction& decoded,
                             FileBytes& file, const Layout& layout) {
  const auto& raw = decoded.raw;
  const auto stored_at = [&](std::uint64_t address) {
    const std::optional<std::uint64_t> offset = layout.offset_of(address);
    return offset && file.holds({*offset, 8}) ? file.little_endian(*offset, layout.x86_bits / 8)
                                              : 0;
  };
  const bool is_lea = decoded.mnemonic == ZYDIS_MNEMONIC_LEA;
  if (layout.x86_bits == 64) {
    if (register_written(decoded) != register_di) return 0;
    if (raw.imm[0].size != 0) return raw.imm[0].value.u;
    if (raw.modrm.mod != 0 || raw.modrm.rm != register_bp) return 0;
    const std::uint64_t address = instruction.next + raw.disp.value;
    return is_lea ? address : stored_at(address);
  }
  if (!is_lea && decoded.mnemonic != ZYDIS_MNEMONIC_PUSH &&
      decoded.mnemonic != ZYDIS_MNEMONIC_MOV) {
    return 0;
  }
  if (raw.imm[0].size == 32) return raw.imm[0].value.u;
  if (raw.modrm.mod != 2 || raw.modrm.rm != register_bx) return 0;
  const std::uint64_t address = layout.global_offset_table + raw.disp.value;
  return is_lea ? address : stored_at(address);
}

/// glibc and musl clear the frame pointer, and then pass `main` to __libc_start_main.
std::uint64_t system_v_main(Decoder& decoder, FileBytes& file, const Layout& layout) {
  std::uint64_t at = layout.entry;
  std::uint64_t main = 0;
  bool cleared_frame = false;
  for (int count = 0; count < 40; ++count) {
    const std::optional<Instruction> instruction = decoder.at(at);
    if (!instruction || instruction->flow == Flow::stop) return 0;
    const ZydisDecodedInstruction& decoded = decoder.details();
    if (decoded.mnemonic == ZYDIS_MNEMONIC_XOR && decoded.raw.modrm.reg == register_bp) {
      cleared_frame = true;
    }
    if (!cleared_frame && count > 0) return 0;
    at = instruction->next;
    if (instruction->flow == Flow::onward) {
      const std::uint64_t argument = first_argument(*instruction, decoded, file, layout);
      if (argument != 0) main = argument;
    } else if (main != 0) {
      return main;
    } else if (layout.x86_bits == 64) {
      at = instruction->target;  // musl does it one function further in.
    }
  }
  return 0;
}

/// The call of `main` in one function of the start-up code. Its other calls are added to `calls`.
std::uint64_t windows_call_of_main(Decoder& decoder, const Function& function,
                                   std::vector<std::uint64_t>& calls) {
  constexpr unsigned argc_argv_envp = 1U << register_cx | 1U << register_dx | 1U << register_r8;
  constexpr std::uint64_t longest = 2048;
  unsigned loaded = 0;
  for (std::uint64_t at = function.start; at < function.end && at - function.start < longest;) {
    const std::optional<Instruction> instruction = decoder.at(at);
    if (!instruction) break;
    const ZydisDecodedInstruction& decoded = decoder.details();
    const int written = decoded.mnemonic == ZYDIS_MNEMONIC_MOV ? register_written(decoded) : -1;
    const bool is_int_from_memory =
        decoded.operand_width == 32 && decoded.opcode == 0x8b && decoded.raw.modrm.mod != 3;
    if (written == register_cx ? is_int_from_memory : written >= 0 && decoded.operand_width == 64) {
      loaded |= 1U << static_cast<unsigned>(written);
    }
    if (instruction->flow == Flow::call || instruction->flow == Flow::jump) {
      if (instruction->flow == Flow::call && (loaded & argc_argv_envp) == argc_argv_envp) {
        return instruction->target;
      }
      calls.push_back(instruction->target);
    }
    if (instruction->flow != Flow::onward) loaded = 0;
    at = instruction->next;
  }
  return 0;
}

/// The entry point of MinGW's and Microsoft's libraries leads to a function that calls `main`.
std::uint64_t windows_main(Decoder& decoder, const Layout& layout) {
  const auto search = [&](std::uint64_t start, std::vector<std::uint64_t>& calls) {
    const auto function = std::ranges::lower_bound(layout.functions, start, {}, &Function::start);
    const bool known = function != layout.functions.end() && function->start == start;
    return known ? windows_call_of_main(decoder, *function, calls) : 0;
  };
  std::vector<std::uint64_t> calls;
  search(layout.entry, calls);
  if (calls.empty() || calls.size() > 2) return 0;
  std::vector<std::uint64_t> deeper;
  return search(calls.back(), deeper);
}

}  // namespace

std::uint64_t find_main(Decoder& decoder, FileBytes& file, const Layout& layout) {
  std::uint64_t main = 0;
  if (layout.startup == Layout::Startup::system_v) main = system_v_main(decoder, file, layout);
  if (layout.startup == Layout::Startup::windows) main = windows_main(decoder, layout);
  return main != 0 && decoder.at(main) ? main : layout.entry;
}

std::uint64_t find_mingw_runtime(Decoder& decoder, const Layout& layout, std::uint64_t main) {
  if (layout.startup != Layout::Startup::windows || main == layout.entry) return 0;
  // Before anything else, `main` calls __main, which is among the first functions there.
  std::optional<Instruction> instruction = decoder.at(main);
  for (int count = 0; count < 40 && instruction && instruction->flow == Flow::onward; ++count) {
    instruction = decoder.at(instruction->next);
  }
  return instruction && instruction->flow == Flow::call ? instruction->target : 0;
}

}  // namespace hostfit::binaries::x86
