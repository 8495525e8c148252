#pragma once

#include <Zydis/Decoder.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "binaries/layout.hpp"

namespace hostfit::binaries::x86 {

/// CPU features beyond the baseline, one bit each.
using Features = std::uint64_t;
inline constexpr std::size_t feature_limit = 64;

/// Linux's name for the feature of a bit. Empty past the last one.
std::string_view feature_name(std::size_t bit);
/// `names` are separated by spaces.
Features features_named(std::string_view names);

enum class Flow : std::uint8_t {
  onward,
  branch,  ///< To `target`, or onward.
  jump,    ///< To `target`.
  call,    ///< Of `target`, which is 0 when it is computed.
  computed_jump,
  stop,
};

struct Instruction {
  std::uint64_t address = 0;
  std::uint64_t next = 0;
  std::uint64_t target = 0;
  std::uint64_t slot = 0;  ///< Where a computed jump or call finds its target, if that is fixed.
  Features features = 0;
  Flow flow = Flow::onward;
  bool is_padding = false;
  bool is_cpuid = false;
  bool is_system_call = false;
  bool is_old_sse = false;     ///< A compiler that may use AVX never writes these.
  bool is_scalar_avx = false;  ///< Compilers write these, and people hardly ever.

  [[nodiscard]] bool goes_on() const {
    return flow == Flow::onward || flow == Flow::branch || flow == Flow::call;
  }
};

/// Decodes a file's instructions with Zydis.
class Decoder {
 public:
  Decoder(FileBytes& file, const Layout& layout);

  /// Empty outside the code, and for bytes that no compiler writes into a program.
  std::optional<Instruction> at(std::uint64_t address);
  /// How often `at` was called, as a measure of work.
  [[nodiscard]] std::uint64_t calls() const { return calls_; }
  /// All that Zydis says of the last instruction.
  [[nodiscard]] const ZydisDecodedInstruction& details() const { return details_; }

 private:
  FileBytes& file_;
  const Layout& layout_;
  const Region* region_ = nullptr;
  ZydisDecoder zydis_{};
  ZydisDecodedInstruction details_{};
  Features baseline_;
  std::uint64_t calls_ = 0;
};

}  // namespace hostfit::binaries::x86
