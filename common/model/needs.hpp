#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "hostfit/common/version.hpp"

// What a build needs of a host. The server reads needs from its files, and the engine judges them.
namespace hostfit {

enum class NeedKind : std::uint8_t {
  whole_file,  ///< A file is empty or cut off, so no host will do.
  machine,     ///< Platforms, any of which will do.
  glibc,
  musl,
  libstdcxx,
  windows,  ///< The version of its kernel.
  macos,
  cpu_feature,
  library,
  interpreter,
  opencl,
  cuda_driver,
  cuda_version,
  cuda_code,  ///< `CudaCode`s, any of which will do.
  amd_code,   ///< `AmdCode`s, any of which will do.
};

struct NeedKindTraits {
  enum class Value : std::uint8_t {
    none,
    version,  ///< The highest of several counts.
    name,     ///< Each is a need of its own.
    choices,  ///< Words, separated by spaces.
  };

  NeedKind kind;
  std::string_view name;  ///< In JSON and in version.xml.
  Value value;
};

std::span<const NeedKindTraits> need_kinds();
const NeedKindTraits& traits_of(NeedKind kind);

struct Need {
  NeedKind kind = NeedKind::machine;
  std::string value;
  /// No host without it can run the program. Any other need is only possible, and refuses nobody.
  bool certain = false;
  std::string file;
  std::string evidence;
  /// The file names folders of the host (a RUNPATH) in which a library is sought first, so a survey
  /// cannot tell that the library is missing.
  bool has_own_folders = false;

  bool operator==(const Need&) const = default;
};

/// The value of a need whose kind has a version.
Version version_in(const Need& need);
/// Such as "glibc 2.34" or "the CPU feature avx2".
std::string to_string(const Need& need);

}  // namespace hostfit
