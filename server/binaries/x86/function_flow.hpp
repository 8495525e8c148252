#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "binaries/x86/decoder.hpp"

namespace hostfit::binaries::x86 {

/// What the paths through one function have in common.
struct FunctionFlow {
  Features features = 0;     ///< On any path.
  Features unavoidable = 0;  ///< On every path from its start to any way out.
  /// The calls, and the jumps to other functions, that lie on every path, in the order of the code.
  std::vector<Instruction> unavoidable_calls;
  std::size_t uses = 0;    ///< The instructions that have `features`.
  std::size_t blocks = 0;  ///< The stretches between branches that hold such instructions.
  bool has_old_sse = false;
  bool has_scalar_avx = false;
  bool has_cpuid = false;
};

/// Whether a call is sure not to finish the program's work in some other way.
using ComesBack = std::function<bool(const Instruction& call)>;

/// Whatever is in doubt counts as a way out of the function, so that too little is found
/// unavoidable rather than too much.
FunctionFlow flow_through(Decoder& decoder, const Layout& layout, std::uint64_t start,
                          const ComesBack& comes_back);

/// The calls, and the jumps to other functions, that must come back for the function to return.
/// Empty when it may stay away even so, as by a system call or an endless loop.
std::optional<std::vector<Instruction>> calls_before_return(Decoder& decoder, const Layout& layout,
                                                            std::uint64_t start);

}  // namespace hostfit::binaries::x86
