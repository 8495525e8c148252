#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "hostfit/common/units.hpp"
#include "records/records.hpp"

// What every question about the fleet shares. Answers never depend on the number of threads.
namespace hostfit::server {

class Store;

/// Called now and then, on the caller's thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// How to go through the fleet.
struct Sweep {
  /// When the fleet is larger, about this many hosts, evenly spread, stand for it. 0: all.
  std::uint64_t sample = 0;
  unsigned threads = 1;
  std::stop_token stop;  ///< Once a stop is requested, the question throws `Cancelled`.
  Progress progress;
  std::optional<UnixTime> heard_since;  ///< Leaves out the hosts that have been silent since then.
  /// Fills in each trial's `detail`, and what `Member` says needs it. That takes longer.
  bool in_detail = false;
};

class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the sweep was cancelled"; }
};

/// What an answer rests on. In an estimate, every figure is scaled up to the whole fleet.
struct Extent {
  std::uint64_t hosts = 0;
  std::uint64_t examined = 0;
  std::uint64_t synthetic = 0;   ///< Of `hosts`, those that `generate` made up.
  std::uint64_t unreadable = 0;  ///< Damaged records, which are in no other figure.
  bool estimate = false;

  bool operator==(const Extent&) const = default;
};

/// Some hosts, and the peak speed of the processors in question. Unknown speeds add nothing.
struct Amount {
  std::uint64_t hosts = 0;
  Flops flops;

  bool operator==(const Amount&) const = default;
};

/// One bar of a chart. The label may be a host's own text.
struct Count {
  std::string label;
  std::uint64_t hosts = 0;

  bool operator==(const Count&) const = default;
};

/// One of the first few hosts of a group.
struct SampleHost {
  std::int64_t id = 0;      ///< The store's.
  std::string description;  ///< Its system and the processor in question, in its own words.

  bool operator==(const SampleHost&) const = default;
};

}  // namespace hostfit::server
