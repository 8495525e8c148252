#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "catalog/file_cache.hpp"
#include "support/descriptor.hpp"

namespace hostfit::server {

/// A file with its checksums. It is held open, so its bytes outlast being deleted or replaced.
struct OpenFile {
  Descriptor descriptor;
  FileStamp stamp;
  std::string md5;
  std::string sha256;
  std::string api_version;  ///< Of BOINC's library, when the file is a program that links it.

  /// Throws `InputError`.
  static std::shared_ptr<const OpenFile> open(const std::filesystem::path& path);
  static std::shared_ptr<const OpenFile> holding(std::string_view bytes);

  /// Whether it was written to in place, so that the checksums may no longer hold.
  [[nodiscard]] bool was_overwritten() const;
};

}  // namespace hostfit::server
