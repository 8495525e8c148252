#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "decide/builds.hpp"

// What the whole fleet has taught about the project's versions. `server/releases` works it out.
namespace hostfit::server {

/// How fast one build is on hosts with one kind of device.
struct LearnedSpeed {
  VersionKey version;
  std::string content_id;
  std::string model;  ///< As in `HardwareKind`,
  std::string driver;
  bool of_real_jobs = false;
  /// Its speed over the peak of the processors that it used, so that it carries over to a host
  /// that lends fewer of them.
  double share_of_peak = 0;

  bool operator==(const LearnedSpeed&) const = default;
};

/// The speeds that a host can expect from those like it.
struct ExpectedSpeeds {
  std::optional<Flops> trial;
  std::optional<Flops> real_job;
};

/// It never changes, so threads may share it.
class Experience {
 public:
  Experience() = default;
  Experience(std::vector<HaltRecord> halts, std::vector<LearnedSpeed> speeds);

  /// Those that were resumed included.
  [[nodiscard]] std::span<const HaltRecord> halts() const { return halts_; }
  [[nodiscard]] std::span<const LearnedSpeed> speeds() const { return speeds_; }

  /// The version's last halt with the files that it has now, resumed or not; null if it had none.
  [[nodiscard]] const HaltRecord* last_halt_of(const AppVersion& version) const;
  [[nodiscard]] bool is_halted(const AppVersion& version) const {
    const HaltRecord* const halt = halts_.empty() ? nullptr : last_halt_of(version);
    return halt != nullptr && !halt->resumed;
  }

  /// On the device that the passing `verdict` picked.
  [[nodiscard]] ExpectedSpeeds expected_speeds(const AppVersion& version, const Host& host,
                                               const Verdict& verdict) const;

 private:
  std::vector<HaltRecord> halts_;
  std::vector<LearnedSpeed> speeds_;
  /// Places in `speeds_`, by a hash that is made without building a key.
  std::unordered_multimap<std::size_t, std::size_t> speed_places_;
};

}  // namespace hostfit::server
