#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/publisher.hpp"

namespace hostfit::server {

/// The last good state of a project folder. Any thread may read it while one thread reloads it.
class LiveProject {
 public:
  struct Status {
    std::uint64_t reloads = 0;
    std::uint64_t refused_reloads = 0;
    std::uint64_t waiting_versions = 0;  ///< New ones that are not sent until the admin says so.
    /// Set while the folder is not what is served. Anyone may read it: only the log has the cause.
    std::string error;
  };

  /// Faults are logged, and cost only what they touch. Throws `InputError`.
  explicit LiveProject(std::filesystem::path folder);

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;
  [[nodiscard]] Status status() const;

  /// The admin's word that all files are whole: swaps in the folder as it is now, unless it has a
  /// fault that the served one has not.
  void reload();
  /// Takes in what has changed and then stayed the same since the previous call, except app files
  /// that the admin has neither signed nor moved into place.
  void reload_if_changed();

 private:
  void swap_in_edit();

  Publisher publisher_;
  FolderStamps loaded_;
  FolderStamps last_seen_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  Status status_;
};

}  // namespace hostfit::server
