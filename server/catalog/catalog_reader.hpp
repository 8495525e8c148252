#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "catalog/file_cache.hpp"
#include "catalog/keys/project_keys.hpp"
#include "catalog/project.hpp"

namespace hostfit::server {

/// What `load_project` decides for itself, and `serve` and `sign` choose.
struct Reading {
  Loading loading;
  const ProjectKeys& keys;  ///< Versions are held to the signatures of these keys.
  FileCache& files;
  /// Whether a version is left out, with a warning, because it may still be arriving.
  std::function<bool(const AppVersion&)> must_wait;
  /// Whether it is being served, so that a newcomer gets the blame for a clash of file names.
  std::function<bool(const AppVersion&)> is_served;
  std::shared_ptr<const RuleFiles> rule_files;  ///< If set, they stand in for the folder's.
  /// If set, it stands in for the survey, and for each of its live versions whose version.xml can
  /// no longer be read.
  const Project* last_good = nullptr;
};

/// Throws `InputError` as `load_project` does.
Project read_project(const std::filesystem::path& folder, Dialect dialect, const Reading& reading);

}  // namespace hostfit::server
