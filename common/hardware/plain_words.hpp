#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hostfit/common/version.hpp"

// The names by which volunteers know their hardware and systems, for the numbers and spellings that
// BOINC uses. Each is a phrase that fits inside a sentence.
namespace hostfit::plain_words {

/// The NVIDIA cards with at least this compute capability: for 5.0, "a GeForce GTX 750, or the 900
/// series and later". Empty when it is newer than all that we know.
std::string_view cards_from(const Version& capability);
/// Those with at most this one: for 6.1, "the GeForce 10 series and earlier". Empty when there are
/// none, or when that is all of them.
std::string cards_up_to(const Version& capability);

/// "NVIDIA driver 525 or later" for CUDA 12.0. Empty when it is newer than all that we know.
std::string drivers_for_cuda(const Version& cuda);

/// "Windows 7", or "Windows 10 (build 19045)" where the build is not the release's first.
std::string windows(const Version& kernel);
/// "macOS 13" for 22.0.0, "macOS 13 (Darwin 22.4.0)", or "Linux kernel 5.10.0". The numbers of
/// Darwin's kernels in use are far above those of Linux's.
std::string system_with_kernel(const Version& kernel);

/// "SSE3" for `pni`, in any client's spelling. A feature that we do not know stays as it is.
std::string feature(std::string_view name);
/// The same where the two differ by more than letter case and punctuation: "SSE3 (pni)", "avx2".
std::string feature_as_written(std::string_view name);
/// The best-known feature of an x86-64 level, such as "AVX2" for 3. Empty for any other number.
std::string_view feature_of_level(std::uint32_t level);

}  // namespace hostfit::plain_words
