#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "catalog/snapshot.hpp"

namespace hostfit::server {

/// What BOINC clients may hold of a project: they keep a file by its name and a version by its
/// number, as they first got them. It is kept in the project's folder, where that can be written.
class Published {
 public:
  explicit Published(const std::filesystem::path& folder);

  /// Notes what `snapshot` sends, and returns a warning for each change that those clients miss.
  std::vector<Diagnostic> add(const Snapshot& snapshot);

  [[nodiscard]] bool is_empty() const { return checksums_.empty(); }
  /// Whether these contents were last sent under this name. The file needs its `facts`.
  [[nodiscard]] bool has(const AppFile& file) const;

 private:
  std::filesystem::path file_;
  std::map<std::string, std::string> checksums_;  ///< By "file NAME" or "version APP LABEL".
};

}  // namespace hostfit::server
