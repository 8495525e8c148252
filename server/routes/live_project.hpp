#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/snapshot.hpp"

namespace hostfit::server {

/// The last good state of a project folder. Any thread may read it while one thread reloads it.
class LiveProject {
 public:
  struct Status {
    std::uint64_t reloads = 0;
    std::uint64_t refused_reloads = 0;
    std::string error;  ///< Why the folder, as it is now, is not what is served. Else empty.
  };

  /// Faults are logged, and cost only what they touch. Throws `InputError`.
  explicit LiveProject(std::filesystem::path folder);

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;
  [[nodiscard]] Status status() const;

  /// Swaps in the folder as it is now, unless it has a fault that the served one has not.
  void reload();
  /// Reloads once files have changed and then stayed the same since the previous call, so that
  /// a file is not read while it is being copied in.
  void reload_if_changed();

 private:
  using Stamps = std::map<std::string, FileStamp>;

  [[nodiscard]] Stamps take_stamps() const;

  const std::filesystem::path folder_;
  Stamps loaded_;
  Stamps last_seen_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  Status status_;
};

}  // namespace hostfit::server
