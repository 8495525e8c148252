#pragma once

#include <array>
#include <cstdint>

#include "binaries/x86/decoder.hpp"

namespace hostfit::binaries::x86 {

/// What all of a file's code holds, whether or not it is ever run.
struct Tally {
  struct Use {
    std::uint64_t instructions = 0;
    std::uint64_t functions = 0;
    std::uint64_t first_address = 0;
  };

  std::array<Use, feature_limit> uses{};
  Features features = 0;
  std::uint64_t vector_functions = 0;  ///< Those that use SSE or AVX at all.
  Use old_sse;
  bool has_scalar_avx = false;
  bool has_cpuid = false;
};

/// Decodes the code once from start to end, and leaves out the data that lies among it.
Tally sweep(Decoder& decoder, const Layout& layout);

}  // namespace hostfit::binaries::x86
