#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/opencl/answers.hpp"
#include "hostfit/common/host.hpp"

// What the probes said, before any of it is judged. A capture holds exactly this.
namespace hostfit::client {

/// Keys that the parent adds to a proof whose probe never finished: a `DriverStatus`, and words.
inline constexpr std::string_view cut_short_key = "cut_short";
inline constexpr std::string_view ending_key = "ending";

struct RawDevice {
  Answers answers;
  Answers proof;  ///< Empty when none was tried.
};

struct RawPlatform {
  Answers answers;
  std::vector<RawDevice> devices;
};

/// One run of the probe. What it said before a crash or its deadline is kept.
struct Listing {
  DriverStatus status = DriverStatus::ok;
  std::string detail;
  bool loader_missing = false;
  std::vector<RawPlatform> platforms;
};

struct RawDriver {
  std::string icd;  ///< The file that registers it, or the library that a variable names.
  std::string library;
  Listing listing;
};

struct RawMachine {
  std::vector<RawDriver> drivers;  ///< Each loaded alone.
  /// All drivers in one process, as an app loads them. With one driver there is nothing to learn.
  std::optional<Listing> together;
  std::optional<Listing> cuda;  ///< One platform, whose devices are NVIDIA's cards.
  std::optional<double> cpu_fpops;
};

}  // namespace hostfit::client
