#include "catalog/keys/digest.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <stdexcept>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

using Sum = std::array<unsigned char, EVP_MAX_MD_SIZE>;

void require(bool worked) {
  if (!worked) throw std::runtime_error("OpenSSL cannot compute a checksum");
}

std::string hex_of(const Sum& sum, unsigned size) {
  return to_hex({reinterpret_cast<const char*>(sum.data()), size});
}

}  // namespace

Digest::Digest(Kind kind) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  require(context_ &&
          EVP_DigestInit(context_.get(), kind == Kind::md5 ? EVP_md5() : EVP_sha256()) == 1);
}

Digest& Digest::add(std::string_view bytes) {
  require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  return *this;
}

std::string Digest::finish() {
  Sum sum{};
  unsigned size = 0;
  require(EVP_DigestFinal(context_.get(), sum.data(), &size) == 1);
  return hex_of(sum, size);
}

std::string md5_hex(std::string_view bytes) {
  return Digest(Digest::Kind::md5).add(bytes).finish();
}

std::string hmac_sha256_hex(std::string_view secret, std::string_view message) {
  Sum sum{};
  unsigned size = 0;
  require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
               reinterpret_cast<const unsigned char*>(message.data()), message.size(), sum.data(),
               &size) != nullptr);
  return hex_of(sum, size);
}

}  // namespace hostfit::server
