#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "detect/detect.hpp"
#include "detect/raw_machine.hpp"
#include "detect/surroundings.hpp"
#include "process/child.hpp"

namespace hostfit::client {

/// How a run differs from what BOINC and its apps meet.
struct Variation {
  bool as_c_program = false;  ///< No C++ library is loaded before the driver.
  decltype(ChildSpec::environment) environment;
};

/// What the probe saw of its own process. All is empty on a system that does not show it.
struct Witnessed {
  bool started = true;
  std::string loader;
  std::vector<std::string> loader_folders;
  bool other_drivers_answered = false;  ///< The loader never loaded the driver that was asked for.
  std::string no_card;                  ///< The error by which the driver said that it has none.
  std::string cxx_library;
  ProofInputs inputs;
};

struct ListingRun {
  ProbeListing listing;
  Witnessed seen;
};

struct ProofRun {
  Answers answers;  ///< Empty when the probe did not start.
  Witnessed seen;
};

/// A device's place in its driver's listing.
struct DevicePlace {
  std::string library;
  std::size_t platform = 0;
  std::size_t device = 0;
};

enum class ProofDepth { check, measure };

/// Each function is one run of `hostfit-probe`. Threads may share the object.
class Probe {
 public:
  explicit Probe(const DetectOptions& options);

  /// With the loader shown that driver alone.
  ListingRun list_driver(const std::string& library, const Variation& variation = {});
  /// With the loader left to itself, in the belief that it knows only that driver.
  ListingRun list_only_driver(const std::string& library);
  ListingRun list_all_drivers(const Variation& variation = {});
  ProbeListing list_cuda();

  /// The time limit holds for each step.
  ProofRun prove(const DevicePlace& place, ProofDepth depth, const Variation& variation = {});
  Answers measure_cpu();

  /// Why a run did not start, if one did not.
  [[nodiscard]] std::string start_error() const;

 private:
  struct Transcript;

  [[nodiscard]] ChildSpec task(std::vector<std::string> arguments,
                               const Variation& variation = {}) const;
  Transcript run(const ChildSpec& spec);
  Transcript run_with_driver(const std::string& library, ChildSpec spec);
  static ListingRun listing_of(Transcript transcript);
  static ProofRun proof_of(Transcript transcript);

  std::filesystem::path program_;
  Seconds limit_;
  mutable std::mutex mutex_;
  std::string start_error_;
};

}  // namespace hostfit::client
