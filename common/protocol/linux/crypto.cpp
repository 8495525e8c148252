#include "protocol/crypto.hpp"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <fstream>
#include <stdexcept>

#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr std::size_t digest_bytes = 32;
constexpr std::size_t public_key_bytes = 32;
constexpr std::size_t signature_bytes = 64;

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using Bio = Owned<BIO, BIO_free>;
using Context = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

#ifdef HOSTFIT_OWN_OPENSSL
// The system's openssl.cnf is meant for another OpenSSL, and may name modules that ours lacks.
[[maybe_unused]] const int started = OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
#endif

unsigned char* raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// For calls that no input can make fail.
void require(bool succeeded) {
  if (succeeded) return;
  const char* const cause = ERR_reason_error_string(ERR_get_error());
  throw std::runtime_error(std::string("OpenSSL failed: ") + (cause ? cause : "no reason given"));
}

}  // namespace

std::string random_hex(std::size_t count) {
  std::string bytes(count, '\0');
  require(RAND_bytes(raw(bytes), static_cast<int>(count)) == 1);
  return to_hex(bytes);
}

std::string sha256_hex(std::string_view bytes) {
  // Looking the method up costs more than hashing a key does.
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string digest(digest_bytes, '\0');
  require(EVP_Digest(bytes.data(), bytes.size(), raw(digest), nullptr, method, nullptr) == 1);
  return to_hex(digest);
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const Context context(EVP_MD_CTX_new());
  require(context && EVP_DigestInit(context.get(), EVP_sha256()) == 1);
  std::string chunk(std::size_t{64} * 1024, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    require(EVP_DigestUpdate(context.get(), chunk.data(), file.gcount()) == 1);
  }
  if (!file.eof()) throw InputError({path.string(), 0, "cannot be read"});
  std::string digest(digest_bytes, '\0');
  require(EVP_DigestFinal(context.get(), raw(digest), nullptr) == 1);
  return to_hex(digest);
}

SigningKey::SigningKey(evp_pkey_st* key) : key_(key, EVP_PKEY_free) {}

SigningKey SigningKey::generate() {
  SigningKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  require(key.key_ != nullptr);
  return key;
}

SigningKey SigningKey::from_pem(std::string_view text, std::string_view file) {
  const Bio source(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  // Without this, a locked key makes OpenSSL ask for its pass phrase on the terminal.
  const auto no_pass_phrase = [](char*, int, int, void*) { return -1; };
  SigningKey key(PEM_read_bio_PrivateKey(source.get(), nullptr, no_pass_phrase, nullptr));
  if (key.key_ && EVP_PKEY_get_id(key.key_.get()) == EVP_PKEY_ED25519) return key;
  ERR_clear_error();
  throw InputError({std::string(file), 0, "is not an unencrypted Ed25519 private key in PEM form"});
}

std::string SigningKey::to_pem() const {
  const Bio sink(BIO_new(BIO_s_mem()));
  require(sink && PEM_write_bio_PrivateKey(sink.get(), key_.get(), nullptr, nullptr, 0, nullptr,
                                           nullptr) == 1);
  std::string text(BIO_ctrl_pending(sink.get()), '\0');
  require(BIO_read(sink.get(), text.data(), static_cast<int>(text.size())) > 0);
  return text;
}

std::string SigningKey::public_key() const {
  std::string bytes(public_key_bytes, '\0');
  std::size_t length = bytes.size();
  require(EVP_PKEY_get_raw_public_key(key_.get(), raw(bytes), &length) == 1);
  return to_hex(bytes);
}

std::string SigningKey::sign(std::string_view message) const {
  const Context context(EVP_MD_CTX_new());
  std::string signature(signature_bytes, '\0');
  std::size_t length = signature.size();
  require(
      context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
      EVP_DigestSign(context.get(), raw(signature), &length, raw(message), message.size()) == 1);
  return to_hex(signature);
}

bool is_public_key(std::string_view text) {
  return text.size() == 2 * public_key_bytes && from_hex(text);
}

bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature) {
  const std::string key_bytes = from_hex(public_key).value_or("");
  const std::string proof = from_hex(signature).value_or("");
  const Key key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, raw(key_bytes), key_bytes.size()));
  const Context context(EVP_MD_CTX_new());
  const bool valid =
      key && context &&
      EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
      EVP_DigestVerify(context.get(), raw(proof), proof.size(), raw(message), message.size()) == 1;
  ERR_clear_error();
  return valid;
}

}  // namespace hostfit
