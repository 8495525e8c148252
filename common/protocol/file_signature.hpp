#pragma once

#include <string>
#include <string_view>

#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"

// A signature covers all of an `OfferedFile` but its URL, so that a file which the project signed
// cannot be passed off under another name, nor a data file as a program.
namespace hostfit::report {

/// The text that is signed.
std::string statement_of(const OfferedFile& file);

/// The value for `file.signature`. Fill in the other members first.
/// Inline, because the Windows client has no `SigningKey` to link.
inline std::string sign_file(const SigningKey& key, const OfferedFile& file) {
  return key.sign(statement_of(file));
}

bool is_signed_by(std::string_view public_key, const OfferedFile& file);

}  // namespace hostfit::report
