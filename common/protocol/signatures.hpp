#pragma once

#include <string>
#include <string_view>

#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"

// What a project's Ed25519 key signs. docs/reporting.md gives both texts line by line.
namespace hostfit::report {

/// All of a file but its URL, so that it cannot be passed off under another name, nor a data file
/// as a program.
std::string statement_of(const OfferedFile& file);

/// What is the same for every host: the version's name, its files, the trial's arguments and the
/// forms of the class's. So files cannot be mixed between versions, nor arguments be changed.
std::string statement_of(const Offer& offer);

/// Signs each file and the whole. Inline, because the Windows client has no `SigningKey` to link.
inline void sign_offer(const SigningKey& key, Offer& offer) {
  for (OfferedFile& file : offer.files) file.signature = key.sign(statement_of(file));
  offer.signature = key.sign(statement_of(offer));
}

bool is_signed_by(std::string_view public_key, const OfferedFile& file);
bool is_signed_by(std::string_view public_key, const Offer& offer);

}  // namespace hostfit::report
