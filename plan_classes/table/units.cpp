#include "table/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "facts/facts.hpp"
#include "hardware/amd.hpp"
#include "hardware/plain_words.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

std::string plain(double number) { return fmt::format("{:.15g}", number); }

std::string in_mebibytes(double number) {
  return fmt::format("{:.15g} MiB", std::floor(number * 10) / 10);
}

std::string in_flops(double number) { return to_string(Flops{number}); }

std::string as_gfx_target(double number) {
  return to_string(GfxTarget{static_cast<std::uint32_t>(number)});
}

std::string as_level(double number) {
  return number == 0 ? "none (no x86-64 CPU)" : "v" + plain(number);
}

/// "1.2 (102)": people know the first form, and the class file holds the second.
template <const Unit& unit>
std::string as_version(double number) {
  if (number < 0) return plain(number);
  return fmt::format("{} ({})", to_string(unit.unpack(number)), plain(number));
}

std::string as_hundredths(double number) {
  return fmt::format("{:.2f} ({})", number / 100, plain(number));
}

Version kernel_of_number(double number) {
  if (number >= 1e8) {
    constexpr Unit windows{.weights = {1e8, 1e6, 100}};
    // Windows builds from 10000 on carry into the minor number, which has been 0 since.
    constexpr Unit windows_10{.weights = {1e8, 1e8, 100}};
    return (number < windows_10_number ? windows : windows_10).unpack(number);
  }
  Version version = units::os_version.unpack(number);
  const double patch = std::round(std::fmod(number, 1) * long_patch_scale);
  if (patch > 99 && patch <= 9999) version.parts[2] = static_cast<std::uint32_t>(patch);
  return version;
}

std::string as_os_version(double number) {
  if (number < 0) return plain(number);
  const Version kernel = kernel_of_number(number);
  if (number < 1e8 && kernel.parts[2] > 99) return to_string(kernel);
  return fmt::format("{} ({})", to_string(kernel), plain(number));
}

std::string as_driver_number(double number) {
  if (number < 1e7) return as_hundredths(number);
  return fmt::format("CAL {} ({})", to_string(units::cal_number.unpack(number)), plain(number));
}

}  // namespace

std::string system_of_number(double number) {
  const Version kernel = kernel_of_number(number);
  return number >= 1e8 ? plain_words::windows(kernel) : plain_words::system_with_kernel(kernel);
}

double Unit::pack(const Version& version) const {
  double number = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) number += weights[at] * version.parts[at];
  return number;
}

Version Unit::unpack(double number) const {
  Version version;
  for (const double weight : weights) {
    if (weight == 0) break;
    const double part = number >= weight ? std::min(std::floor(number / weight), 4e9) : 0;
    version.parts[version.length++] = static_cast<std::uint32_t>(part);
    number -= part * weight;
  }
  return version;
}

namespace units {

constexpr Unit number{plain};
constexpr Unit cpus{plain, "a count of CPUs", 0, 1e5};
constexpr Unit share{plain, "a share from 0 to 1", 0, 1};
constexpr Unit mebibytes{in_mebibytes, "MiB: 4096 for 4 GiB", 17, 1e6};
constexpr Unit flops{in_flops, "FLOPS: 1e12 for 1 TFLOPS", 1e6, 1e15};
constexpr Unit gfx_target{as_gfx_target};
constexpr Unit x86_64_level{as_level, "1 to 4", 1, 4};
constexpr Unit os_version{as_os_version,
                          "51000 for Linux 5.10, 1001904500 for Windows 10.0.19045",
                          1e4,
                          1.01e9,
                          {1e4, 100, 1}};
constexpr Unit android_version{
    as_version<android_version>, "40100 for 4.1", 1e4, 209999, {1e4, 100, 1}};
constexpr Unit libc_version{as_version<libc_version>, "231 for 2.31", 200, 299, {100, 1}};
constexpr Unit program_version{
    as_version<program_version>, "70220 for 7.2.20", 1e4, 199999, {1e4, 100, 1}};
constexpr Unit opencl_version{as_version<opencl_version>, "102 for 1.2", 100, 399, {100, 1}};
constexpr Unit opencl_revision{as_hundredths, "180011 for 1800.11", 1, 1e8, {100, 1}};
constexpr Unit compute_capability{
    as_version<compute_capability>, "806 for 8.6", 100, 1999, {100, 1}};
constexpr Unit cuda_version{as_version<cuda_version>, "12020 for 12.2", 1000, 19999, {1000, 10}};
constexpr Unit driver_number{
    as_driver_number, "52560 for NVIDIA's 525.60, 10041848 for CAL 1.4.1848", 1e4, 1e8, {100, 1}};
constexpr Unit cal_number{as_driver_number, "10041848 for CAL 1.4.1848", 1e7, 2e7, {1e7, 1e4, 1}};

}  // namespace units
}  // namespace hostfit::engine
