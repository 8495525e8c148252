#include "catalog/keys/boinc_key.hpp"

#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include <array>
#include <span>
#include <vector>

#include "catalog/keys/digest.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::string_view size_line = "1024";
constexpr int key_bytes = 128;

/// One number of a key file, big-endian and padded on the left.
struct Field {
  const char* name;
  int bytes;
};

constexpr auto private_fields = std::to_array<Field>({
    {OSSL_PKEY_PARAM_RSA_N, key_bytes},
    {OSSL_PKEY_PARAM_RSA_E, key_bytes},
    {OSSL_PKEY_PARAM_RSA_D, key_bytes},
    {OSSL_PKEY_PARAM_RSA_FACTOR1, key_bytes / 2},
    {OSSL_PKEY_PARAM_RSA_FACTOR2, key_bytes / 2},
    {OSSL_PKEY_PARAM_RSA_EXPONENT1, key_bytes / 2},
    {OSSL_PKEY_PARAM_RSA_EXPONENT2, key_bytes / 2},
    {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, key_bytes / 2},
});
constexpr std::span<const Field> public_fields(private_fields.data(), 2);

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string write_block(std::string_view bytes) {
  constexpr std::size_t bytes_per_line = 32;
  std::string block;
  for (std::size_t at = 0; at < bytes.size(); at += bytes_per_line) {
    block += to_hex(bytes.substr(at, bytes_per_line)) + '\n';
  }
  return block + ".\n";
}

std::optional<std::string> read_block(std::string_view text) {
  std::string digits;
  for (const std::string_view line : split_words(without_bom(text))) digits += to_lower(line);
  if (digits.ends_with('.')) digits.pop_back();
  return from_hex(digits);
}

std::string write_key(const EVP_PKEY& key, std::span<const Field> fields) {
  std::string bytes;
  for (const Field& field : fields) {
    BIGNUM* found = nullptr;
    EVP_PKEY_get_bn_param(&key, field.name, &found);
    const Owned<BIGNUM> number(found, BN_clear_free);
    std::string padded(field.bytes, '\0');
    if (!number || BN_bn2binpad(number.get(), room_in(padded), field.bytes) < 0) {
      throw std::runtime_error("OpenSSL made a key that BOINC's format cannot hold");
    }
    bytes += padded;
  }
  return fmt::format("{}\n{}", size_line, write_block(bytes));
}

std::shared_ptr<EVP_PKEY> assemble_key(std::string_view bytes, std::span<const Field> fields) {
  const Owned<OSSL_PARAM_BLD> builder(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  std::vector<Owned<BIGNUM>> numbers;
  for (const Field& field : fields) {
    if (std::ssize(bytes) < field.bytes) return nullptr;
    numbers.emplace_back(BN_bin2bn(bytes_of(bytes), field.bytes, nullptr), BN_clear_free);
    OSSL_PARAM_BLD_push_BN(builder.get(), field.name, numbers.back().get());
    bytes.remove_prefix(field.bytes);
  }
  const Owned<OSSL_PARAM> parameters(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr),
                                    EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (!bytes.empty() || EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get()) != 1) {
    return nullptr;
  }
  return {key, EVP_PKEY_free};
}

std::shared_ptr<EVP_PKEY> read_key(std::string_view text, std::string_view file,
                                   std::span<const Field> fields) {
  text = trim(without_bom(text));
  const std::optional<std::string> bytes =
      text.starts_with(size_line) ? read_block(text.substr(size_line.size())) : std::nullopt;
  if (std::shared_ptr<EVP_PKEY> key = bytes ? assemble_key(*bytes, fields) : nullptr) return key;
  const bool is_public = fields.size() == public_fields.size();
  throw InputError({std::string(file), 0,
                    fmt::format("is not a BOINC {} key: that is the line 1024, {} lines of 64 hex "
                                "digits, and a line with a full stop",
                                is_public ? "public" : "private", is_public ? 8 : 22)});
}

Owned<EVP_PKEY_CTX> context_for(EVP_PKEY& key) {
  return {EVP_PKEY_CTX_new(&key, nullptr), EVP_PKEY_CTX_free};
}

}  // namespace

BoincPublicKey BoincPublicKey::read(std::string_view text, std::string_view file) {
  BoincPublicKey result;
  result.key_ = read_key(text, file, public_fields);
  result.text_ = write_key(*result.key_, public_fields);
  return result;
}

bool BoincPublicKey::is_written_in(std::string_view text) const {
  return text == trim(text_) || (!text.empty() && split_words(text) == split_words(text_));
}

// With no digest set, OpenSSL pads the 32 digits as they are, which is what BOINC signs.
std::optional<std::string> BoincPublicKey::verified(std::string_view md5_hex,
                                                    std::string_view signature) const {
  const std::optional<std::string> bytes = read_block(signature);
  const Owned<EVP_PKEY_CTX> context = context_for(*key_);
  if (!bytes || bytes->size() != key_bytes || EVP_PKEY_verify_init(context.get()) != 1 ||
      EVP_PKEY_verify(context.get(), bytes_of(*bytes), bytes->size(), bytes_of(md5_hex),
                      md5_hex.size()) != 1) {
    return std::nullopt;
  }
  return write_block(*bytes);
}

BoincPrivateKey BoincPrivateKey::generate() {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{8} * key_bytes);
  if (key == nullptr) throw std::runtime_error("OpenSSL cannot make an RSA key of 1024 bits");
  return BoincPrivateKey({key, EVP_PKEY_free});
}

BoincPrivateKey BoincPrivateKey::read(std::string_view text, std::string_view file) {
  BoincPrivateKey key(read_key(text, file, private_fields));
  const std::string sample = md5_hex("");
  if (!key.public_key().verified(sample, key.sign(sample))) {
    throw InputError({std::string(file), 0, "is damaged: its signatures do not verify"});
  }
  return key;
}

std::string BoincPrivateKey::text() const { return write_key(*key_, private_fields); }

BoincPublicKey BoincPrivateKey::public_key() const {
  return BoincPublicKey::read(write_key(*key_, public_fields), {});
}

std::string BoincPrivateKey::sign(std::string_view md5_hex) const {
  const Owned<EVP_PKEY_CTX> context = context_for(*key_);
  std::string signature(key_bytes, '\0');
  std::size_t size = signature.size();
  const bool made = EVP_PKEY_sign_init(context.get()) == 1 &&
                    EVP_PKEY_sign(context.get(), room_in(signature), &size, bytes_of(md5_hex),
                                  md5_hex.size()) == 1;
  return made ? write_block(signature) : "";
}

}  // namespace hostfit::server
