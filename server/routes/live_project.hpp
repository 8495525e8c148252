#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/boinc_listing.hpp"
#include "catalog/publisher.hpp"

namespace hostfit::server {

class Steering;

/// How many of its apps' versions can be sent.
std::int64_t sendable_versions(const Project& project);

/// How the reading of BOINC's database goes.
enum class DatabaseState { not_read, working, failing };

/// The last good state of a project folder. Any thread may read it while one thread reloads it.
class LiveProject {
 public:
  struct Status {
    std::uint64_t reloads = 0;
    std::uint64_t refused_reloads = 0;
    std::uint64_t waiting_versions = 0;  ///< New ones that are not sent until the admin says so.
    /// Set while the folder is not what is served. Anyone may read it: only the log has the cause.
    std::string error;
    std::string refusal;  ///< That cause, which is for admins only.
    DatabaseState database = DatabaseState::not_read;
  };

  /// `kept_rules` are those that an earlier gateway last served. The folder counts as an edit of
  /// them, which may be refused. Without them, faults are logged and cost only what they touch, and
  /// a folder that cannot be read throws `InputError`.
  explicit LiveProject(std::filesystem::path folder, Loading loading = {},
                       std::shared_ptr<const RuleFiles> kept_rules = nullptr);

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;
  [[nodiscard]] Status status() const;
  /// Of the present snapshot. It is made at the first call after each reload.
  [[nodiscard]] std::shared_ptr<const Steering> steering() const;

  /// What BOINC's database says now. Any thread may call it; the next reload of either kind takes
  /// it in.
  void set_database(BoincListing database);
  void set_database_state(DatabaseState state);

  /// The admin's word that all files are whole: swaps in the folder as it is now, unless it has a
  /// fault that the served one has not.
  void reload();
  /// Takes in what has changed and then stayed the same since the previous call, except app files
  /// that the admin has neither signed nor moved into place.
  void reload_if_changed();

 private:
  void swap_in_edit();
  void go_on_without_edit(std::string refusal);
  /// The caller holds the mutex, or is the constructor.
  void note_refusal(std::string cause);
  /// Whether the publisher was given anything new.
  bool pass_on_database();

  Publisher publisher_;
  FolderStamps loaded_;
  FolderStamps last_seen_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  mutable std::shared_ptr<const Steering> steering_;
  std::shared_ptr<const BoincListing> database_;  ///< Until the publisher has it.
  Status status_;
};

}  // namespace hostfit::server
