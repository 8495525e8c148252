#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_pkey_st;  // NOLINT(readability-identifier-naming)

// BOINC's code signing: RSA of exactly 1024 bits over a file's MD5, with keys and signatures
// written as blocks of hex. A stock client takes nothing stronger.
namespace hostfit::server {

/// Cheap to copy, and safe to share between threads.
class BoincPublicKey {
 public:
  /// Throws `InputError`.
  static BoincPublicKey read(std::string_view text, std::string_view file);

  /// As `code_sign_public` holds it.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// Whether `text` is this key, however it is spaced.
  [[nodiscard]] bool is_written_in(std::string_view text) const;
  /// `signature` laid out as clients need it, if this key made it for the file with that MD5.
  [[nodiscard]] std::optional<std::string> verified(std::string_view md5_hex,
                                                    std::string_view signature) const;

 private:
  BoincPublicKey() = default;

  std::string text_;
  std::shared_ptr<evp_pkey_st> key_;
};

/// Cheap to copy, and safe to share between threads.
class BoincPrivateKey {
 public:
  static BoincPrivateKey generate();
  /// Throws `InputError`.
  static BoincPrivateKey read(std::string_view text, std::string_view file);

  /// As `code_sign_private` holds it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] BoincPublicKey public_key() const;
  /// As a `.sig` file holds it. Empty when the key's numbers do not fit together.
  [[nodiscard]] std::string sign(std::string_view md5_hex) const;

 private:
  explicit BoincPrivateKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace hostfit::server
