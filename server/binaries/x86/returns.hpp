#pragma once

#include <cstdint>
#include <map>

#include "binaries/x86/decoder.hpp"

namespace hostfit::binaries::x86 {

/// Tells the calls that return, or fail, from those that may do the program's work in another way
/// and exit, or start another program in its place.
class Returns {
 public:
  Returns(Decoder& decoder, const Layout& layout) : decoder_(decoder), layout_(layout) {}

  /// False whenever it is in doubt.
  bool comes_back(const Instruction& call, int depth = 0);

 private:
  Decoder& decoder_;
  const Layout& layout_;
  std::uint64_t work_ = 0;  ///< The instructions decoded so far.
  std::map<std::uint64_t, bool> known_;
};

}  // namespace hostfit::binaries::x86
