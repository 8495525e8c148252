#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "hardware/program_targets.hpp"
#include "hostfit/common/version.hpp"

namespace hostfit::engine {

/// What a tag's number means: how to show it, and which values make sense.
struct Unit {
  std::string (*show)(double number);
  std::string_view hint;  ///< Such as "102 for 1.2".
  /// A value outside these was probably written in another unit.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// For a version packed into one number, what each part counts for.
  std::array<double, 3> weights{};

  [[nodiscard]] bool is_version() const { return weights[0] != 0; }
  [[nodiscard]] double pack(const Version& version) const;
  [[nodiscard]] Version unpack(double number) const;
};

/// BOINC's OS numbers for the first releases of Windows NT, 7 and 10.
inline constexpr double least_windows_number = 4e8;
inline constexpr double windows_7_number = 601e6;
inline constexpr double windows_10_number = 1e9;

/// What volunteers call the system that has one of BOINC's OS numbers, such as "macOS 13".
std::string system_of_number(double number);

namespace units {

extern const Unit number;
extern const Unit cpus;
extern const Unit share;
extern const Unit mebibytes;
extern const Unit flops;
extern const Unit gfx_target;
extern const Unit x86_64_level;
extern const Unit os_version;
extern const Unit android_version;
extern const Unit libc_version;
extern const Unit program_version;
extern const Unit opencl_version;
extern const Unit opencl_revision;
extern const Unit compute_capability;
extern const Unit cuda_version;
extern const Unit driver_number;
extern const Unit cal_number;  ///< What `driver_number` means on AMD's cards.

}  // namespace units
}  // namespace hostfit::engine
