#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hardware/amd.hpp"
#include "hostfit/common/version.hpp"

// What programs are built for, and where such programs run.
namespace hostfit {

enum class PlatformFit : std::uint8_t {
  native,
  perhaps,  ///< Through translation or optional libraries, or because a name is not known.
  never,
};

/// Whether a program built for one platform runs on machines of another.
PlatformFit platform_fit(std::string_view built_for, std::string_view platform);

/// "Windows 8.1" for 6.3.
std::string windows_title(const Version& kernel);
/// The first number of the Darwin kernel in a release of macOS: 22 for 13.4.
std::uint32_t darwin_of_macos(const Version& macos);
/// The release of macOS that has this Darwin kernel, such as "macOS 12" for 21.
std::string macos_with_kernel(std::uint32_t darwin);

/// One form in which a CUDA program holds its kernels. It is written as nvcc names it: "sm_86",
/// "sm_90a" or "compute_80". PTX may add the CUDA version that can compile it: "compute_80@12.4".
struct CudaCode {
  enum class Reach : std::uint8_t { usual, family, exact };

  bool is_ptx = false;
  std::uint32_t architecture = 0;  ///< 86 for compute capability 8.6.
  Reach reach = Reach::usual;
  Version compiler;  ///< For PTX, the least CUDA version of the driver; else 0.

  static std::optional<CudaCode> parse(std::string_view text);
  /// Whether it suits a card, given a driver that is new enough.
  [[nodiscard]] bool suits(const Version& capability) const;
  auto operator<=>(const CudaCode&) const = default;
};

std::string to_string(const CudaCode& code);
/// The first CUDA version that reads a version of the PTX language.
Version cuda_for_ptx(const Version& ptx);
/// The least CUDA version that a driver must offer to a program with this runtime.
Version driver_cuda_for_runtime(const Version& runtime);

/// The chips that an AMD code object runs on: "gfx1030", or a family such as "gfx10-3-generic".
struct AmdCode {
  GfxTarget first;
  GfxTarget last;

  static std::optional<AmdCode> parse(std::string_view text);
  [[nodiscard]] bool suits(GfxTarget chip) const { return first <= chip && chip <= last; }
};

}  // namespace hostfit
