// What a client needs, from libsodium. Only a server signs.
#include "protocol/crypto.hpp"

#include <sodium.h>

#include <fstream>
#include <stdexcept>

#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

unsigned char* raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void start_library() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

class Sha256 {
 public:
  Sha256() {
    start_library();
    crypto_hash_sha256_init(&state_);
  }

  void add(std::string_view bytes) { crypto_hash_sha256_update(&state_, raw(bytes), bytes.size()); }
  std::string hex() {
    std::string digest(crypto_hash_sha256_BYTES, '\0');
    crypto_hash_sha256_final(&state_, raw(digest));
    return to_hex(digest);
  }

 private:
  crypto_hash_sha256_state state_{};
};

}  // namespace

std::string random_hex(std::size_t count) {
  start_library();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return to_hex(bytes);
}

std::string sha256_hex(std::string_view bytes) {
  Sha256 digest;
  digest.add(bytes);
  return digest.hex();
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Sha256 digest;
  std::string chunk(std::size_t{64} * 1024, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    digest.add(std::string_view(chunk).substr(0, file.gcount()));
  }
  if (!file.eof()) throw InputError({path.string(), 0, "cannot be read"});
  return digest.hex();
}

bool is_public_key(std::string_view text) {
  return from_hex(text).value_or("").size() == crypto_sign_ed25519_PUBLICKEYBYTES;
}

bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature) {
  const std::string key = from_hex(public_key).value_or("");
  const std::string proof = from_hex(signature).value_or("");
  if (!is_public_key(public_key) || proof.size() != crypto_sign_ed25519_BYTES) return false;
  start_library();
  return crypto_sign_ed25519_verify_detached(raw(proof), raw(message), message.size(), raw(key)) ==
         0;
}

}  // namespace hostfit
