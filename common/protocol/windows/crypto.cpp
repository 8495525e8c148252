// What a client needs, from libgcrypt, which Debian ships for Windows. Only a server signs.
#include "protocol/crypto.hpp"

#include <gcrypt.h>
#include <windows.h>
// After windows.h, which it needs.
#include <bcrypt.h>

#include <fstream>
#include <stdexcept>

#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr std::size_t digest_bytes = 32;
constexpr int key_bytes = 32;  ///< A signature has two halves of this size.

template <class Pointer, auto Free>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Pointer>, std::integral_constant<decltype(Free), Free>>;
using Expression = Owned<gcry_sexp_t, gcry_sexp_release>;

/// For calls that no input can make fail.
void require(gcry_error_t error) {
  if (error == 0) return;
  throw std::runtime_error(std::string("libgcrypt failed: ") + gcry_strerror(error));
}

void start_library() { [[maybe_unused]] static const char* version = gcry_check_version(nullptr); }

class Sha256 {
 public:
  Sha256() {
    start_library();
    gcry_md_hd_t state = nullptr;
    require(gcry_md_open(&state, GCRY_MD_SHA256, 0));
    state_.reset(state);
  }

  void add(const char* bytes, std::size_t count) { gcry_md_write(state_.get(), bytes, count); }
  std::string hex() {
    return to_hex({reinterpret_cast<const char*>(gcry_md_read(state_.get(), 0)), digest_bytes});
  }

 private:
  Owned<gcry_md_hd_t, gcry_md_close> state_;
};

template <class... Parts>
Expression expression(const char* pattern, Parts... parts) {
  gcry_sexp_t built = nullptr;
  require(gcry_sexp_build(&built, nullptr, pattern, parts...));
  return Expression(built);
}

}  // namespace

std::string random_hex(std::size_t count) {
  std::string bytes(count, '\0');
  if (BCryptGenRandom(nullptr, reinterpret_cast<unsigned char*>(bytes.data()),
                      static_cast<ULONG>(count), BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0) {
    throw std::runtime_error("Windows gives no random bytes");
  }
  return to_hex(bytes);
}

std::string sha256_hex(std::string_view bytes) {
  Sha256 digest;
  digest.add(bytes.data(), bytes.size());
  return digest.hex();
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Sha256 digest;
  std::string chunk(std::size_t{64} * 1024, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    digest.add(chunk.data(), file.gcount());
  }
  if (!file.eof()) throw InputError({path.string(), 0, "cannot be read"});
  return digest.hex();
}

bool is_public_key(std::string_view text) {
  return from_hex(text).value_or("").size() == key_bytes;
}

bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature) {
  const std::string key = from_hex(public_key).value_or("");
  const std::string proof = from_hex(signature).value_or("");
  if (key.size() != key_bytes || proof.size() != 2 * key.size()) return false;
  start_library();
  const Expression signer =
      expression("(public-key (ecc (curve Ed25519) (flags eddsa) (q %b)))", key_bytes, key.data());
  const Expression data = expression("(data (flags eddsa) (hash-algo sha512) (value %b))",
                                     static_cast<int>(message.size()), message.data());
  const Expression halves = expression("(sig-val (eddsa (r %b) (s %b)))", key_bytes, proof.data(),
                                       key_bytes, proof.data() + key_bytes);
  return gcry_pk_verify(halves.get(), data.get(), signer.get()) == 0;
}

}  // namespace hostfit
