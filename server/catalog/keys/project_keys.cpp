#include "catalog/keys/project_keys.hpp"

#include <fmt/core.h>

#include "catalog/keys/digest.hpp"
#include "hostfit/common/errors.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> text_of(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  return std::string(trim(read_text_file(file, max_key_file_bytes)));
}

template <class Key>
std::optional<Key> key_in(const fs::path& file, Key (*read)(std::string_view, std::string_view)) {
  const std::optional<std::string> text = text_of(file);
  return text ? std::optional(read(*text, file.native())) : std::nullopt;
}

/// BOINC keeps each former key as `old_key_N`, and its signature of the present one as
/// `signature_N` or `signature_stripped_N`. Clients check it without the last newline.
std::vector<KeyChange> read_key_changes(const fs::path& folder, const BoincPublicKey& present) {
  const std::string signed_md5 = md5_hex(trim(present.text()));
  std::vector<KeyChange> changes;
  for (int number = 0;; ++number) {
    const auto old_key = key_in(folder / fmt::format("old_key_{}", number), BoincPublicKey::read);
    if (!old_key) return changes;
    for (const char* name : {"signature", "signature_stripped"}) {
      const std::optional<std::string> text = text_of(folder / fmt::format("{}_{}", name, number));
      if (const auto signature = old_key->verified(signed_md5, text.value_or(""))) {
        changes.push_back({*old_key, *signature});
      }
    }
  }
}

std::optional<BoincPrivateKey> read_boinc_private(const fs::path& folder, bool may_be_locked) {
  try {
    return key_in(folder / key_file::boinc_private, BoincPrivateKey::read);
  } catch (const InputError&) {
    if (!may_be_locked) throw;
    return std::nullopt;
  }
}

std::string read_ed25519_public(const fs::path& folder, const std::optional<SigningKey>& secret) {
  const fs::path file = folder / key_file::ed25519_public;
  const std::optional<std::string> text = text_of(file);
  if (!text) return secret ? secret->public_key() : "";
  if (!is_public_key(*text)) {
    throw InputError({file.string(), 0, "is not an Ed25519 public key, which is 64 hex digits"});
  }
  if (secret && !equals_any_case(secret->public_key(), *text)) {
    throw InputError({(folder / key_file::ed25519).string(), 0,
                      fmt::format("is not the other half of {}", key_file::ed25519_public)});
  }
  return to_lower(*text);
}

}  // namespace

ProjectKeys load_keys(const fs::path& folder, bool sent_by_boinc) {
  ProjectKeys keys{.boinc_public = key_in(folder / key_file::boinc_public, BoincPublicKey::read),
                   .boinc_private = read_boinc_private(folder, sent_by_boinc),
                   .ed25519 = key_in(folder / key_file::ed25519, SigningKey::from_pem),
                   .account_secret = text_of(folder / key_file::account_secret).value_or(""),
                   .admin_token = text_of(folder / key_file::admin_token).value_or("")};
  keys.folder = folder;
  keys.ed25519_public = read_ed25519_public(folder, keys.ed25519);
  if (keys.boinc_private) {
    const BoincPublicKey derived = keys.boinc_private->public_key();
    if (keys.boinc_public && keys.boinc_public->text() != derived.text()) {
      throw InputError({(folder / key_file::boinc_private).string(), 0,
                        fmt::format("is not the other half of {}", key_file::boinc_public)});
    }
    keys.boinc_public = derived;
  }
  if (keys.boinc_public) keys.key_changes = read_key_changes(folder, *keys.boinc_public);
  return keys;
}

ProjectKeys usable_keys(const fs::path& folder, bool sent_by_boinc,
                        std::vector<Diagnostic>& warnings) {
  try {
    return load_keys(folder, sent_by_boinc);
  } catch (const std::runtime_error& error) {
    warnings.push_back(
        {folder.string(), 0,
         fmt::format("no signature was checked, since the keys cannot be used: {}", error.what())});
    return {};
  }
}

}  // namespace hostfit::server
