#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "store/store.hpp"

namespace hostfit::server {

struct ImportFile {
  std::string path;
  std::uintmax_t size = 0;  ///< 0 for a pipe.
};

/// The files that `paths` name or hold, sorted within each folder. Passes over a folder's hidden
/// files, BOINC's saved replies and logs, and the database. Throws `InputError` for a missing path.
std::vector<ImportFile> list_import_files(std::span<const std::string> paths,
                                          const std::string& database);

struct ImportSummary {
  ImportCount hosts;
  std::int64_t bad_records = 0;
  std::int64_t broken_exports = 0;  ///< Those that could not be read to their end.
  std::int64_t silent = 0;          ///< Hosts that were left out for their silence.
  std::int64_t undated = 0;         ///< Hosts whose file does not say when they last called.
};

struct ImportObserver {
  std::function<void(const Diagnostic&)> problem;
  /// `share` runs from 0 to 1, and stays 0 when no size is known.
  std::function<void(std::int64_t hosts, double share)> progress;
};

/// Adds HOST files and host exports to the fleet. What cannot be read costs only itself.
/// Hosts that are known to have been silent since `heard_since` are left out.
ImportSummary import_files(Store& store, std::span<const ImportFile> files,
                           const ImportObserver& observer,
                           std::optional<UnixTime> heard_since = {});

}  // namespace hostfit::server
