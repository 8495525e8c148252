#include "catalog/signature_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "catalog/seal.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "protocol/signatures.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

[[noreturn]] void needs_signing(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(
      {path.string(), 0,
       fmt::format("{}; run `hostfit-server sign` where the private keys are", cause)});
}

/// A copy from the machine that signed may have lost or gained permissions on its way.
void restore_executable_flags(AppVersion& version) {
  std::set<std::string_view> executable;
  for (const report::OfferedFile& file : version.seal->signed_offer.files) {
    if (file.executable) executable.insert(file.name);
  }
  for (AppFile& file : version.files) file.executable = executable.contains(file.name);
}

}  // namespace

void SignatureCheck::collect(AppVersion& version) {
  if (!keys_.boinc_public) return;
  for (AppFile& file : version.files) {
    if (!std::filesystem::exists(signature_file_of(file.path))) continue;
    if (!file.facts) file.facts = files_.read(file.path);
    std::string signature = read_boinc_signature(file.path, file.facts->md5, keys_);
    if (!signature.empty()) boinc_signatures_[file.name] = std::move(signature);
  }
}

void SignatureCheck::require(AppVersion& version) {
  for (AppFile& file : version.files) {
    if (const auto found = boinc_signatures_.find(file.name); found != boinc_signatures_.end()) {
      file.boinc_signature = found->second;
    } else if (keys_.boinc_public && !keys_.boinc_private) {
      needs_signing(file.path,
                    in_quotes(file.name) + " is not signed with the project's BOINC key");
    }
  }
  if (!keys_.ed25519_public.empty()) require_seal(version);
}

void SignatureCheck::require_seal(AppVersion& version) {
  version.seal = read_seal(version.folder);
  if (!version.seal && keys_.ed25519) return;
  if (!version.seal)
    needs_signing(version.folder, "it is not signed with the project's Ed25519 key");
  for (AppFile& file : version.files) {
    if (!file.facts) file.facts = files_.read(file.path);
  }
  const std::string changed =
      first_changed_file(version.seal->signed_offer, description_of(version));
  if (!changed.empty()) {
    needs_signing(version.folder,
                  in_quotes(changed) + " is not as it was when the version was signed");
  }
  if (keys_.ed25519) return;
  restore_executable_flags(version);
  require_signed_description(version);
}

void SignatureCheck::require_signed_description(AppVersion& version) const {
  const report::Offer& sealed = version.seal->signed_offer;
  const auto is_good = [&](const auto& part) {
    return report::is_signed_by(keys_.ed25519_public, part);
  };
  if (!is_good(sealed) || !std::ranges::all_of(sealed.files, is_good)) {
    needs_signing(version.folder / seal_file,
                  "its signatures are not by the project's Ed25519 key");
  }
  report::Offer now = description_of(version);
  // `serve` sends nothing of a class that is faulty, and never reads one in another dialect.
  if (dialect_ != Dialect::corrected || (version.rules && !class_fault(*version.rules).empty())) {
    now.cmdline_forms = sealed.cmdline_forms;
  }
  if (report::statement_of(now) != report::statement_of(sealed)) {
    needs_signing(version.folder,
                  "its name, its <file> tags, or the arguments of its trial or class have changed "
                  "since it was signed");
  }
}

}  // namespace hostfit::server
