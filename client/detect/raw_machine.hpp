#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/cause.hpp"
#include "formats/opencl/answers.hpp"
#include "hostfit/common/host.hpp"

// What the probes said, before any of it is judged. A capture holds exactly this.
namespace hostfit::client {

/// Keys that the parent adds to a proof whose probe never finished: a `DriverStatus`, and words.
inline constexpr std::string_view cut_short_key = "cut_short";
inline constexpr std::string_view ending_key = "ending";
/// The parent adds this one where the speeds are only lower bounds.
inline constexpr std::string_view disturbed_key = "disturbed";

struct RawDevice {
  Answers answers;
  Answers proof;  ///< Empty when none was tried.
};

struct RawPlatform {
  Answers answers;
  std::vector<RawDevice> devices;
};

/// One run of the probe. What it said before a crash or its deadline is kept.
struct ProbeListing {
  DriverStatus status = DriverStatus::ok;
  std::string detail;
  bool loader_missing = false;
  std::vector<RawPlatform> platforms;

  [[nodiscard]] bool has_devices() const {
    return std::ranges::any_of(platforms, [](const auto& each) { return !each.devices.empty(); });
  }
};

inline bool died(const ProbeListing& listing) {
  return listing.status == DriverStatus::crashed || listing.status == DriverStatus::timeout;
}

struct RawDriver {
  std::string icd;  ///< The file that registers it, or the library that a variable names.
  std::string library;
  ProbeListing listing;
  std::vector<Cause> causes;  ///< What further runs have shown. Their `icd` is left empty.
};

struct RawMachine {
  std::vector<RawDriver> drivers;  ///< Each loaded alone.
  /// All drivers in one process, as an app loads them. With one driver there is nothing to learn.
  std::optional<ProbeListing> together;
  std::optional<ProbeListing> cuda;  ///< One platform, whose devices are NVIDIA's cards.
  std::optional<double> cpu_fpops;
  std::string loader;
  std::vector<std::string> loader_folders;
  std::string probe_error;
  std::chrono::seconds oldest_proof{};  ///< Its age, if it came from the cache. It is not captured.
};

}  // namespace hostfit::client
