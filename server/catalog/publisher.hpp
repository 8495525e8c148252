#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "catalog/arrivals.hpp"
#include "catalog/published.hpp"
#include "catalog/snapshot.hpp"

namespace hostfit::server {

/// The stamp of everything in a project folder that a snapshot is made from.
using FolderStamps = std::map<std::filesystem::path, FileStamp>;

/// Decides what of an edited project folder may go to hosts.
///
/// No pause in a copy shows that it is complete, so new or changed app files go out only on the
/// admin's word: they were as they are when `vouch` was called or their folder was moved into
/// place, or they are sealed. None of that holds for files that BOINC's server sends.
class Publisher {
 public:
  explicit Publisher(std::filesystem::path folder, Loading loading = {})
      : folder_(std::move(folder)),
        loading_(std::move(loading)),
        arrivals_(folder_ / "apps"),
        published_(folder_) {}

  /// The folder's stamps. Call it often, for it also notes what was moved into place.
  FolderStamps look();
  /// The same, when the admin says that all files are whole.
  FolderStamps vouch();

  /// The folder as it is now. Throws `InputError` when it cannot be read or, after the first call,
  /// when it would take from hosts what they can run now, or has lost a file of rules.
  std::shared_ptr<const Snapshot> next();
  /// The folder under an earlier gateway's rules, so that the first `next` is judged as an edit of
  /// those. Throws `InputError`.
  std::shared_ptr<const Snapshot> first_under(std::shared_ptr<const RuleFiles> rules);
  /// What to serve once `next` has refused an edit. BOINC goes on publishing meanwhile, so its
  /// versions are those of now, under the last good rules. Throws `InputError`.
  std::shared_ptr<const Snapshot> next_without_edit();

  /// For the snapshots from now on. Returns whether it differs from the one before.
  bool set_database(std::shared_ptr<const BoincListing> database);

  /// How many versions the last snapshot left out, because they may still be arriving.
  [[nodiscard]] std::size_t waiting() const { return waiting_; }
  [[nodiscard]] const FileCache& files() const { return files_; }

 private:
  [[nodiscard]] const AppVersion* served_version(const AppVersion& edited) const;
  [[nodiscard]] bool is_vouched_for(const AppVersion& version) const;
  [[nodiscard]] bool must_wait(const AppVersion& version) const;
  void require_nothing_lost(const Snapshot& edited) const;
  void require_changes_are_meant(const Snapshot& edited) const;
  void remember(std::shared_ptr<const Snapshot> snapshot);

  std::filesystem::path folder_;
  Loading loading_;
  Arrivals arrivals_;
  Published published_;
  FileCache files_;
  std::size_t waiting_ = 0;
  FolderStamps vouched_;
  FolderStamps moved_;  ///< Of what arrived in a folder that was moved into place.
  std::shared_ptr<const Snapshot> served_;
  FolderStamps served_stamps_;
  std::map<std::filesystem::path, const AppVersion*> sendable_;  ///< Of `served_`, by folder.
};

}  // namespace hostfit::server
