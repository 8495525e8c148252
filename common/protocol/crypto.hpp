#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct evp_pkey_st;  // NOLINT(readability-identifier-naming)

// SHA-256, Ed25519 and random bytes. Digests, public keys and signatures are lower-case hex.
namespace hostfit {

/// `count` bytes fit for a secret, in hex.
std::string random_hex(std::size_t count);

std::string sha256_hex(std::string_view bytes);
/// Reads the file piece by piece. Throws `InputError` when it cannot.
std::string sha256_of_file(const std::filesystem::path& path);

/// An Ed25519 private key. Cheap to copy, and safe to share between threads.
class SigningKey {
 public:
  static SigningKey generate();
  /// Reads what `to_pem` or `openssl genpkey -algorithm ed25519` writes. Throws `InputError`.
  static SigningKey from_pem(std::string_view text, std::string_view file);

  [[nodiscard]] std::string to_pem() const;
  [[nodiscard]] std::string public_key() const;
  [[nodiscard]] std::string sign(std::string_view message) const;

 private:
  explicit SigningKey(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
};

bool is_public_key(std::string_view text);
/// False as well when the key or the signature is malformed.
bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature);

}  // namespace hostfit
