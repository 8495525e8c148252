#pragma once

#include <cstdint>

#include "binaries/x86/decoder.hpp"

namespace hostfit::binaries::x86 {

/// The address of `main`, found from the C library's start-up code, so that it needs no symbols.
/// The entry point itself when the start-up code is of another kind.
std::uint64_t find_main(Decoder& decoder, FileBytes& file, const Layout& layout);

/// Where the code of MinGW's libraries starts, which is linked after the program's own. 0 for a
/// program of another kind.
std::uint64_t find_mingw_runtime(Decoder& decoder, const Layout& layout, std::uint64_t main);

}  // namespace hostfit::binaries::x86
