#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/keys/project_keys.hpp"
#include "catalog/open_file.hpp"
#include "catalog/project.hpp"
#include "protocol/messages.hpp"

namespace hostfit::server {

/// One name under /download/.
struct Download {
  std::shared_ptr<const OpenFile> file;
  std::string url;              ///< Relative to the project's.
  std::string boinc_signature;  ///< Empty when the project can neither make nor find one.

  [[nodiscard]] std::uint64_t size() const { return file->stamp.size; }
  [[nodiscard]] const std::string& sha256() const { return file->sha256; }
  /// Null while the bytes on disk are not those that were hashed, or cannot be opened.
  [[nodiscard]] std::shared_ptr<const Descriptor> open() const;
};

/// How one version gets to a host.
struct Delivery {
  std::vector<report::OfferedFile> files;  ///< As hostfit's own client is offered them.
  std::uint64_t bytes = 0;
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
  /// For each version in `project` that can be sent.
  std::unordered_map<const AppVersion*, Delivery> deliveries;
};

/// Reads only the files that differ from those in `previous`. Throws `InputError`.
std::shared_ptr<const Snapshot> load_snapshot(const std::filesystem::path& folder,
                                              const Snapshot* previous = nullptr);

}  // namespace hostfit::server
