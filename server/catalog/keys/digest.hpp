#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;  // NOLINT(readability-identifier-naming)

namespace hostfit::server {

/// A checksum of bytes that come piece by piece.
class Digest {
 public:
  enum class Kind { md5, sha256 };

  explicit Digest(Kind kind);

  Digest& add(std::string_view bytes);
  /// In lower-case hex. Nothing can be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string md5_hex(std::string_view bytes);
std::string hmac_sha256_hex(std::string_view secret, std::string_view message);

}  // namespace hostfit::server
