#pragma once

#include <map>
#include <string>

#include "catalog/file_cache.hpp"
#include "catalog/keys/project_keys.hpp"
#include "catalog/project.hpp"

namespace hostfit::server {

/// Holds versions to the signatures in their folders. A signature that is there must be good, and
/// one that no key in `keys` could make must be there. Files are read only to check a signature.
/// Each step throws `InputError`.
class SignatureCheck {
 public:
  SignatureCheck(const ProjectKeys& keys, FileCache& files, Dialect dialect)
      : keys_(keys), files_(files), dialect_(dialect) {}

  /// First, for every version: a file that versions share needs its .sig in just one folder.
  void collect(AppVersion& version);
  void require(AppVersion& version);

 private:
  void require_launcher(AppVersion& version);
  void require_seal(AppVersion& version);
  void require_signed_description(AppVersion& version) const;

  const ProjectKeys& keys_;
  FileCache& files_;
  Dialect dialect_;
  std::map<std::string, std::string> boinc_signatures_;  ///< By the file's name.
};

}  // namespace hostfit::server
