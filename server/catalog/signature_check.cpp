#include "catalog/signature_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "catalog/keys/digest.hpp"
#include "catalog/launcher.hpp"
#include "catalog/project_files.hpp"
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
  if (version.trial && !version.is_wrapper && keys_.boinc_public) require_launcher(version);
}

// Sent without its launcher, an ordinary program is started again and again by BOINC's client.
void SignatureCheck::require_launcher(AppVersion& version) {
  const bool is_for_windows = version.platform == windows_launcher_platform;
  const std::filesystem::path launcher =
      keys_.folder / (is_for_windows ? std::string(windows_launcher_file) : launcher_name());
  if (is_for_windows ? !std::filesystem::exists(launcher) : !launcher_runs_on(version.platform))
    return;
  const bool is_unsafe = is_for_windows && !is_windows_launcher(launcher);
  if (!is_unsafe) {
    if (keys_.boinc_private && !is_for_windows) return;
    const std::string md5 =
        is_for_windows ? files_.read(launcher)->md5 : md5_hex(launcher_script());
    if (!read_boinc_signature(launcher, md5, keys_).empty() || keys_.boinc_private) return;
  }
  const AppFile& program = *std::ranges::find_if(version.files, &AppFile::main_program);
  if (!files_.read(program.path)->api_version.empty()) return;
  if (!is_unsafe) needs_signing(version.folder, "its launcher is unsigned");
  throw InputError(
      {version.folder.string(), 0,
       "its launcher is not whole, or is an early, unsafe one; copy hostfit-launcher.exe "
       "from this release's Windows client to the keys"});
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
  if (!version.seal->version_xml_sha256.empty() && !is_there(version.folder / description_file)) {
    needs_signing(version.folder, "it was signed with a version.xml, which is missing");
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
