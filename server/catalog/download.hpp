#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "catalog/file_cache.hpp"

namespace hostfit::server {

/// One name under /download/.
struct Download {
  std::filesystem::path path;
  std::shared_ptr<const FileFacts> facts;
  /// Keeps the bytes even when the file is deleted or replaced. Null when none could be spared.
  std::shared_ptr<const Descriptor> held;
  std::string url;              ///< Relative to the project's.
  std::string boinc_signature;  ///< Empty when the project can neither make nor find one.

  static Download of_bytes(std::string_view bytes);

  [[nodiscard]] std::uint64_t size() const { return facts->stamp.size; }
  [[nodiscard]] const std::string& sha256() const { return facts->sha256; }
  /// Null while the bytes on disk are not those that were hashed, or cannot be opened.
  [[nodiscard]] std::shared_ptr<const Descriptor> open() const;
};

/// How many downloads may be held open, so that nearly all descriptors are left for connections.
std::size_t most_held_downloads();

}  // namespace hostfit::server
