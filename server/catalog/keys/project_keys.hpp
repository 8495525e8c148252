#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/keys/boinc_key.hpp"
#include "hostfit/common/errors.hpp"
#include "protocol/crypto.hpp"

namespace hostfit::server {

/// The files in a project's `keys` folder.
namespace key_file {
inline constexpr std::string_view boinc_public = "code_sign_public";
inline constexpr std::string_view boinc_private = "code_sign_private";
inline constexpr std::string_view ed25519 = "ed25519_private.pem";
inline constexpr std::string_view ed25519_public = "ed25519_public";
inline constexpr std::string_view account_secret = "account_secret";
inline constexpr std::string_view admin_token = "admin_token";
}  // namespace key_file

inline constexpr std::size_t max_key_file_bytes = std::size_t{64} << 10U;

/// A former public key, and its signature of the present one.
struct KeyChange {
  BoincPublicKey old_key;
  std::string signature;
};

/// Each is absent or empty when the project lacks it.
struct ProjectKeys {
  std::optional<BoincPublicKey> boinc_public;
  std::optional<BoincPrivateKey> boinc_private;
  std::vector<KeyChange> key_changes;
  std::optional<SigningKey> ed25519;
  std::string ed25519_public;  ///< In hex.
  std::string account_secret;
  std::string admin_token;
  std::filesystem::path folder;
};

/// Throws `InputError` when a key is damaged, or the halves of a pair do not belong together.
/// With `sent_by_boinc`, a private code-signing key that cannot be used counts as absent: a BOINC
/// project keeps it encrypted or from other users, and a gateway does without it.
ProjectKeys load_keys(const std::filesystem::path& folder, bool sent_by_boinc = false);

/// The same, but where that would throw there are no keys, and a warning.
ProjectKeys usable_keys(const std::filesystem::path& folder, bool sent_by_boinc,
                        std::vector<Diagnostic>& warnings);

}  // namespace hostfit::server
