#pragma once

#include <cstdint>

#include "binaries/x86/decoder.hpp"

namespace hostfit::binaries::x86 {

/// The address of `main`, found from the C library's start-up code, so that it needs no symbols.
/// The entry point itself when the start-up code is of another kind.
std::uint64_t find_main(Decoder& decoder, FileBytes& file, const Layout& layout);

}  // namespace hostfit::binaries::x86
