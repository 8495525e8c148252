#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hostfit/common/errors.hpp"

namespace hostfit::server {

struct Signing {
  std::vector<std::string> written;  ///< The files that were made or renewed.
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> faults;  ///< What a server with the project's keys would withhold.
};

enum class BoincKey { kept, renewed };

/// Signs every version and launcher as it is now, with the private keys in `key_folder`. A
/// signature that is still good is left alone. Throws `InputError`, also when there is no private
/// key, or one is not the project's.
Signing sign_project(const std::filesystem::path& folder, const std::filesystem::path& key_folder,
                     BoincKey boinc_key = BoincKey::kept);

}  // namespace hostfit::server
