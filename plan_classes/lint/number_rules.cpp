#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "hardware/nvidia.hpp"
#include "lint/rules.hpp"
#include "support/text.hpp"

// Numbers that were written in another unit or encoding than their tag's.
namespace hostfit::engine {
namespace {

/// How a number is read, and what to write for what was probably meant.
struct Misreading {
  std::string reading;
  std::string fix;
};

using Doubt = std::optional<Misreading>;

std::uint32_t whole_number(const Setting& setting) {
  return static_cast<std::uint32_t>(std::clamp(setting.number, 0.0, 4e9));
}

Misreading no_such_version(const Setting& setting, const Version& meant) {
  const Unit& unit = *setting.tag->unit;
  return {fmt::format("is read as {}, which does not exist", unit.show(setting.number)),
          fmt::format("write {:.0f} for {}", unit.pack(meant), to_string(meant))};
}

/// An upper bound such as 11999 stands for "every 11".
bool covers_a_series(const Setting& setting) {
  return setting.tag->check.bound == Bound::most && whole_number(setting) % 100 == 99;
}

/// 120 reads as OpenCL 1.20, and 860 as compute capability 8.60.
Doubt doubt_tenths(const Setting& setting) {
  const std::uint32_t number = whole_number(setting);
  const std::uint32_t minor = number % 100;
  if (number < 100 || number > setting.tag->unit->most || minor < 10 || covers_a_series(setting)) {
    return std::nullopt;
  }
  // sm_120 is compute capability 12.0.
  const bool is_sm = setting.tag->unit == &units::compute_capability && number / 10 == 12;
  return no_such_version(
      setting, is_sm ? Version::of(12, number % 10) : Version::of(number / 100, minor / 10));
}

Doubt doubt_cuda(const Setting& setting) {
  const std::uint32_t number = whole_number(setting);
  if (number <= 1000 || number > units::cuda_version.most || covers_a_series(setting)) {
    return std::nullopt;
  }
  if (number < 2000) {
    const std::uint32_t minor = number % 100;
    Misreading doubt =
        no_such_version(setting, Version::of(number / 100, minor < 10 ? minor : minor / 10));
    doubt.reading = "is read as CUDA " + to_string(nvidia::cuda_of_number(number));
    return doubt;
  }
  const std::uint32_t rest = number % 1000;
  if (rest >= 100) return no_such_version(setting, Version::of(number / 1000, rest / 100));
  if (rest > 0 && rest < 10) {
    return Misreading{fmt::format("is read as a little above CUDA {}.0", number / 1000),
                      fmt::format("write {0}0{1}0 for {0}.{1}", number / 1000, rest)};
  }
  return std::nullopt;
}

/// People know their systems by the names of releases, and the tag takes the kernel's number.
Doubt doubt_os(const Setting& setting) {
  const std::uint32_t number = whole_number(setting);
  const std::uint32_t major = number / 10'000;
  const std::uint32_t minor = number / 100 % 100;
  const auto darwin = [&](std::uint32_t kernel, std::string_view besides) {
    return Misreading{
        fmt::format("is read as the Darwin kernel {}.{} of {}", major, minor,
                    macos_with_kernel(major)),
        fmt::format("write {}0000 for {}{}", kernel, macos_with_kernel(kernel), besides)};
  };
  // Linux 2.4 and 2.6 are the only kernels this low that BOINC's hosts have run.
  if (major == 1 || (major == 2 && minor > 6 && !covers_a_series(setting))) {
    return Misreading{fmt::format("is read as kernel {}.{}", major, minor),
                      fmt::format("for build {0} of Windows 10 or 11, write 10{0:06}00", number)};
  }
  if (major == 10 && minor == 0) {
    return Misreading{"is read as the Darwin kernel 10.0 of OS X 10.6",
                      "write 1000000000 for Windows 10"};
  }
  if (major == 10 && minor < 16) return darwin(minor + 4, "");
  if (major >= 11 && major <= 15)
    return darwin(major + 9, major == 11 ? ", or 1002200000 for Windows 11" : "");
  if (major == 26)
    return Misreading{"is read as the Darwin kernel 26", "write 250000 for macOS 26"};
  if (number / 100'000'000 == 11 && !covers_a_series(setting)) {
    return Misreading{"is read as Windows 11.0, but Windows 11 calls itself 10.0.22000",
                      "write 1002200000"};
  }
  if (major >= 40 && number < least_windows_number && setting.tag->check.bound == Bound::least) {
    return Misreading{"is too high for any kernel, and too low for any Windows",
                      fmt::format("its unit is: {}", units::os_version.hint)};
  }
  return std::nullopt;
}

Doubt doubt_android(const Setting& setting) {
  // The release that each API level from 21 on belongs to, in tenths.
  constexpr std::array releases{50,  51,  60,  70,  71,  80,  81,  90,
                                100, 110, 120, 120, 130, 140, 150, 160};
  const std::uint32_t number = whole_number(setting);
  const std::uint32_t level = number >= 10'000 ? number / 10'000 : number;
  if (level < 21 || level - 21 >= releases.size() || (number != level && number % 10'000 != 0)) {
    return std::nullopt;
  }
  const Version release = Version::of(releases.at(level - 21) / 10, releases.at(level - 21) % 10);
  return Misreading{"looks like an API level, but the tag takes the release",
                    fmt::format("write {:.0f} for Android {}", units::android_version.pack(release),
                                to_string(release))};
}

Doubt doubt_driver(const Setting& setting, const Review& review) {
  const std::uint32_t number = whole_number(setting);
  if (!review.target.is_for(Vendor::nvidia) || number < 100'000 || covers_a_series(setting)) {
    return std::nullopt;
  }
  const std::string digits = std::to_string(number);
  const std::string minor = digits.size() == 6 || digits.size() == 8 ? "99" : digits.substr(3, 2);
  return Misreading{
      fmt::format("is read as driver {:.2f}, which does not exist", number / 100.0),
      fmt::format("write {}{}: BOINC keeps two digits after the dot", digits.substr(0, 3), minor)};
}

/// The doubts about a number that its unit's range alone does not raise.
Doubt doubt_of(const Setting& setting, const Review& review) {
  const Tag& tag = *setting.tag;
  const Unit* const unit = tag.unit;
  if (unit == &units::opencl_version || unit == &units::compute_capability)
    return doubt_tenths(setting);
  if (unit == &units::cuda_version) return doubt_cuda(setting);
  if (unit == &units::os_version) return doubt_os(setting);
  if (unit == &units::android_version) return doubt_android(setting);
  if (unit == &units::driver_number) return doubt_driver(setting, review);
  const bool is_least_memory = tag.name == tags::min_gpu_ram_mb ||
                               tag.name == tags::min_gpu_free_ram_mb ||
                               tag.name == tags::min_usable_ram_mb;
  if (is_least_memory && setting.number >= unit->least && setting.number <= 48) {
    return Misreading{"looks like GB where MB are meant",
                      fmt::format("did you mean {}?", setting.number * 1024)};
  }
  if (tag.name == tags::ngpus && setting.number > 16) {
    return Misreading{
        "asks for that many GPUs for each job",
        fmt::format("for {}% of one, write {}", setting.number, setting.number / 100)};
  }
  return std::nullopt;
}

/// What a number that is out of its unit's range was probably meant to be.
std::optional<double> likely_meaning(const Setting& setting) {
  const Unit& unit = *setting.tag->unit;
  const double number = setting.number;
  const std::uint32_t whole = whole_number(setting);
  std::vector<double> guesses;
  if (&unit == &units::mebibytes) guesses = {number / mebibyte.value, number / 1024, number * 1024};
  if (&unit == &units::flops) guesses = {number < 100 ? number * 1e12 : number * 1e9};
  if (&unit == &units::share) guesses = {number / 100};
  if (&unit == &units::libc_version) guesses = {number / 10, number / 100};
  if (const std::optional<Version> version = Version::parse(setting.text);
      version && unit.is_version()) {
    // "12" is 1.2 to OpenCL, "86" is 8.6 to NVIDIA, and "121" is CUDA 12.1.
    const bool has_tenths = &unit == &units::opencl_version || &unit == &units::compute_capability;
    if (whole >= (has_tenths ? 10 : 20) && (has_tenths || &unit == &units::cuda_version)) {
      guesses.push_back(unit.pack(Version::of(whole / 10, whole % 10)));
    }
    // CUDA's way, as in 8060 for 8.6, and a 0 too many, as in 8600.
    const std::uint32_t rest = whole % 1000;
    if (has_tenths)
      guesses.push_back(unit.pack(Version::of(whole / 1000, rest / (rest < 100 ? 10 : 100))));
    guesses.push_back(unit.pack(*version));
    guesses.push_back(number * 100);
    guesses.push_back(number / 10);
  }
  const auto found = std::ranges::find_if(guesses, [&](double guess) {
    return guess >= unit.least && guess <= unit.most &&
           (!unit.is_version() || guess == std::floor(guess));
  });
  return found == guesses.end() ? std::nullopt : std::optional(*found);
}

void review_range(const Setting& setting, Review& review) {
  const Tag& tag = *setting.tag;
  const Unit& unit = *tag.unit;
  const double number = setting.number;
  const bool too_high = number > unit.most;
  // A huge upper bound is a way to say "any", unless it is a version with a digit too many.
  const bool harmless = too_high && tag.check.bound == Bound::most &&
                        (!unit.is_version() || covers_a_series(setting));
  if ((!too_high && number >= unit.least) || harmless) return;

  const std::optional<double> meant = likely_meaning(setting);
  const bool shuts_out = too_high ? tag.check.bound == Bound::least || &unit == &units::mebibytes
                                  : tag.check.bound == Bound::most && number > 0;
  const bool in_bytes = too_high && &unit == &units::mebibytes;
  review.add(shuts_out ? Severity::error : Severity::warning, setting.line, "wrong-unit",
             fmt::format(
                 "<{}> holds {}, which {}{}", tag.name, setting.text,
                 in_bytes ? "looks like bytes or KB where MB are meant" : "looks like another unit",
                 shuts_out ? ", so no host can match" : ""),
             meant ? fmt::format("did you mean {:.10g}? ({})", *meant, unit.hint)
                   : fmt::format("its unit is: {}", unit.hint));
}

}  // namespace

void review_number(const Setting& setting, Review& review) {
  const Tag& tag = *setting.tag;
  if (setting.number == 0) return;
  if (contains_any_case(setting.text, "0x")) {
    review.warn(
        setting.line, "hexadecimal",
        fmt::format("<{}> holds {}, which is read as {}", tag.name, setting.text, setting.number),
        "write it in decimal");
  }
  if (Doubt doubt = doubt_of(setting, review)) {
    const bool shuts_out = tag.check.bound == Bound::least && setting.number > tag.unit->most;
    review.add(shuts_out ? Severity::error : Severity::warning, setting.line, "wrong-unit",
               fmt::format("<{}> holds {}, which {}", tag.name, setting.text, doubt->reading),
               std::move(doubt->fix));
  } else {
    review_range(setting, review);
  }
}

void review_dotted_driver(const Setting& setting, Review& review) {
  const std::uint32_t first = setting.version.parts[0];
  const bool is_nvidias = review.target.is_for(Vendor::nvidia) && !review.acts(tags::opencl_driver);
  if (!is_nvidias || (first >= 100 && first < 1000)) return;
  const bool is_packed = first >= 10'000 && first < 100'000;
  review.add(is_packed ? Severity::error : Severity::warning, setting.line, "wrong-unit",
             fmt::format("<{}> holds {}, which is not how NVIDIA numbers its drivers",
                         setting.tag->name, setting.text),
             is_packed ? fmt::format("write {:.2f}", first / 100.0)
                       : "write the version that nvidia-smi shows, such as 535.104");
}

}  // namespace hostfit::engine
