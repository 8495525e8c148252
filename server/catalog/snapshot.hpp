#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/download.hpp"
#include "catalog/keys/project_keys.hpp"
#include "catalog/project.hpp"
#include "protocol/messages.hpp"

namespace hostfit::server {

/// How one version gets to a host.
struct Delivery {
  report::Offer description;  ///< As hostfit's own client is offered it, with its signatures.
  std::string api_version;
  std::string launcher;  ///< The download that starts it under BOINC's client, if one does.
  bool signed_for_boinc = true;

  /// Gives an offer of this version its files and all that its signatures need.
  void add_to(report::Offer& offer) const;
};

/// All that a request needs of a project folder. Files are hashed and signed once, here.
struct Snapshot {
  Project project;
  ProjectKeys keys;
  std::string ed25519_public_key;
  std::map<std::string, Download, std::less<>> downloads;
  /// For each version in `project` that hostfit itself can send.
  std::unordered_map<const AppVersion*, Delivery> deliveries;
};

/// Reads only the files that `files` does not know, and shares open files with `previous`.
/// `must_wait` is that of `Reading`. `loading` is made strict. Throws `InputError`.
std::shared_ptr<Snapshot> load_snapshot(
    const std::filesystem::path& folder, FileCache& files, const Snapshot* previous = nullptr,
    const std::function<bool(const AppVersion&)>& must_wait = {}, Loading loading = {});

std::shared_ptr<Snapshot> load_snapshot(const std::filesystem::path& folder);

/// The folder with `rules` in place of its own, and without keys if they are damaged.
std::shared_ptr<Snapshot> load_snapshot_under(
    std::shared_ptr<const RuleFiles> rules, const std::filesystem::path& folder, FileCache& files,
    const std::function<bool(const AppVersion&)>& must_wait, Loading loading);

/// The versions that BOINC sends now, with all else as it is in `last_good`. Throws `InputError`.
std::shared_ptr<Snapshot> load_versions_under(const Snapshot& last_good, FileCache& files,
                                              Loading loading);

}  // namespace hostfit::server
