#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "catalog/keys/project_keys.hpp"
#include "catalog/project.hpp"
#include "protocol/messages.hpp"

// The signatures that lie in a project's folders. The functions that take a version need the
// `facts` of all its files.
namespace hostfit::server {

inline constexpr std::string_view seal_file = "hostfit_version.sig";

/// What the admin is told of a version that was changed under its number.
inline constexpr std::string_view needs_new_number =
    "was changed, but BOINC clients that hold this version will go on running it as it was; "
    "to reach them, give it a new version number and its changed files new names";

/// A version as it was when `hostfit-server sign` signed it with the Ed25519 key.
struct Seal {
  report::Offer signed_offer;
  /// Not signed, for <beta> and the like may change. It tells when a copy of the folder is whole.
  std::string version_xml_sha256;

  bool operator==(const Seal&) const = default;
};

/// All that the Ed25519 key signs of a version, with no signature yet.
report::Offer description_of(const AppVersion& version);

Seal make_seal(const AppVersion& version, const SigningKey& key);
/// Null when the folder has none. Throws `InputError`.
std::shared_ptr<const Seal> read_seal(const std::filesystem::path& folder);
std::string seal_text(const Seal& seal);

/// Whether they are of one app, number, platform and class.
bool have_same_name(const report::Offer& a, const report::Offer& b);

/// The name of a file that was added, removed or changed between the two; empty when none was.
std::string first_changed_file(const report::Offer& before, const report::Offer& after);

/// Whether the version is in every way what was sealed.
bool is_as_sealed(const AppVersion& version);

/// Where BOINC's tools keep the signature of `file`.
std::filesystem::path signature_file_of(const std::filesystem::path& file);

/// The signature that lies beside `file`. Empty when there is none, or only one by a former key.
/// Throws `InputError` when it is not of these contents. `keys` must have BOINC's public key.
std::string read_boinc_signature(const std::filesystem::path& file, std::string_view md5,
                                 const ProjectKeys& keys);

}  // namespace hostfit::server
