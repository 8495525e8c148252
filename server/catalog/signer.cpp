#include "catalog/signer.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "catalog/catalog_reader.hpp"
#include "catalog/keys/digest.hpp"
#include "catalog/launcher.hpp"
#include "catalog/seal.hpp"
#include "catalog/snapshot.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// The project's keys, with the private ones of `key_folder` added.
ProjectKeys signing_keys(const fs::path& folder, const fs::path& key_folder) {
  ProjectKeys keys = load_keys(folder / "keys");
  const ProjectKeys given = load_keys(key_folder);
  if (!given.boinc_private && !given.ed25519) {
    throw InputError(
        {key_folder.string(), 0,
         fmt::format(
             "holds neither {} nor {}; {}", key_file::boinc_private, key_file::ed25519,
             keys.boinc_public
                 ? "sign where the private keys are, or name their folder with --keys"
                 : "name their folder with --keys, or make them with `hostfit-server init`")});
  }
  const auto require_pair = [&](bool fits, std::string_view secret, std::string_view known) {
    if (fits) return;
    throw InputError(
        {(key_folder / secret).string(), 0,
         fmt::format("is not the other half of {}", (folder / "keys" / known).string())});
  };
  if (given.boinc_private) {
    require_pair(!keys.boinc_public || keys.boinc_public->text() == given.boinc_public->text(),
                 key_file::boinc_private, key_file::boinc_public);
    keys.boinc_private = given.boinc_private;
    keys.boinc_public = given.boinc_public;
  }
  if (given.ed25519) {
    require_pair(keys.ed25519_public.empty() || keys.ed25519_public == given.ed25519_public,
                 key_file::ed25519, key_file::ed25519_public);
    keys.ed25519 = given.ed25519;
    keys.ed25519_public = given.ed25519_public;
  }
  return keys;
}

class Signer {
 public:
  Signer(fs::path folder, ProjectKeys keys) : folder_(std::move(folder)), keys_(std::move(keys)) {}

  /// The old key is put aside first, so that a crash loses no key.
  void renew_boinc_key(const fs::path& key_folder) {
    if (!fs::exists(key_folder / key_file::boinc_private)) {
      throw InputError({(key_folder / key_file::boinc_private).string(), 0,
                        "is missing, and the old key must sign the new one"});
    }
    struct stat owner{};
    stat((key_folder / key_file::boinc_private).c_str(), &owner);
    // Under sudo, the server must still be able to read its key.
    const auto write_private = [&](const fs::path& file, const BoincPrivateKey& key) {
      write(file, key.text(), owner_only);
      if (owner.st_uid != geteuid() && chown(file.c_str(), owner.st_uid, owner.st_gid) != 0) {
        signing_.warnings.push_back(
            {file.string(), 0, "could not be given to the old key's owner"});
      }
    };
    const fs::path known = folder_ / "keys";
    const auto numbered = [](std::string_view name, int number) {
      return fmt::format("{}_{}", name, number);
    };
    int last = 0;
    while (fs::exists(known / numbered("old_key", last)) ||
           fs::exists(key_folder / numbered("old_private", last)))
      ++last;
    write_private(key_folder / numbered("old_private", last), *keys_.boinc_private);
    write(known / numbered("old_key", last), keys_.boinc_public->text());

    const BoincPrivateKey fresh = BoincPrivateKey::generate();
    const std::string text = fresh.public_key().text();
    for (int number = 0; number <= last; ++number) {
      const fs::path file = key_folder / numbered("old_private", number);
      if (!fs::exists(file)) continue;
      const BoincPrivateKey old =
          BoincPrivateKey::read(read_text_file(file, max_key_file_bytes), file.native());
      write(known / numbered("signature", number), old.sign(md5_hex(trim(text))));
    }
    write_private(key_folder / key_file::boinc_private, fresh);
    write(known / key_file::boinc_public, text);
    if (!fs::equivalent(known, key_folder)) write(key_folder / key_file::boinc_public, text);
    keys_ = signing_keys(folder_, key_folder);
  }

  Signing sign() && {
    if (keys_.boinc_private) sign_for_boinc();
    if (keys_.ed25519) seal_versions();
    const Project served = load_snapshot(folder_, files_)->project;
    signing_.faults = served.faults;
    std::ranges::copy(served.warnings, std::back_inserter(signing_.warnings));
    return std::move(signing_);
  }

 private:
  /// Calls `step` with each version that can be sent and that passes the signatures of `checked`.
  void for_each_version(const ProjectKeys& checked,
                        const std::function<void(const AppVersion&)>& step) {
    const Reading reading{{.strict = true, .content_ids = true}, checked, files_};
    Project project = read_project(folder_, Dialect::corrected, reading);
    if (project.survey) project.apps.push_back(std::move(*project.survey));
    for (const App& app : project.apps) {
      for (const AppVersion& version : app.versions) {
        if (!version.deprecated && version.fault.empty()) step(version);
      }
    }
  }

  void write(const fs::path& file, std::string_view text, fs::perms permissions = world_readable) {
    fs::create_directories(file.parent_path());
    write_file(file, text, permissions);
    signing_.written.push_back(file);
  }

  void add_public_key(std::string_view name, std::string_view text) {
    const fs::path file = folder_ / "keys" / name;
    if (!fs::exists(file)) write(file, text);
  }

  /// True when the file had a signature of other contents.
  bool sign_file(const fs::path& file, std::string_view md5) {
    bool has_changed = false;
    try {
      if (!read_boinc_signature(file, md5, keys_).empty()) return false;
    } catch (const InputError&) {
      has_changed = true;
    }
    write(signature_file_of(file), keys_.boinc_private->sign(md5));
    return has_changed;
  }

  void warn_of_change(const AppVersion& version) {
    const Diagnostic warning{version.folder.string(), 0, std::string(needs_new_number)};
    if (std::ranges::count(signing_.warnings, warning) == 0) signing_.warnings.push_back(warning);
  }

  void sign_for_boinc() {
    for_each_version({}, [&](const AppVersion& version) {
      for (const AppFile& file : version.files) {
        if (sign_file(file.path, file.facts->md5)) warn_of_change(version);
      }
    });
    add_public_key(key_file::boinc_public, keys_.boinc_public->text());
    sign_file(folder_ / "keys" / launcher_name(), md5_hex(launcher_script()));
    const fs::path program = folder_ / "keys" / windows_launcher_file;
    if (is_windows_launcher(program)) sign_file(program, files_.read(program)->md5);
  }

  void seal_versions() {
    // Where BOINC's private key is elsewhere, nothing is sealed that it has not signed.
    ProjectKeys boinc_alone = keys_;
    boinc_alone.ed25519_public.clear();
    for_each_version(boinc_alone, [&](const AppVersion& version) { seal(version); });
    add_public_key(key_file::ed25519_public, keys_.ed25519_public + '\n');
  }

  void seal(const AppVersion& version) {
    const Seal fresh = make_seal(version, *keys_.ed25519);
    std::shared_ptr<const Seal> old;
    try {
      old = read_seal(version.folder);
    } catch (const InputError&) {
      old = nullptr;  // A damaged one is replaced.
    }
    if (old && *old == fresh) return;
    // The folder of a new version may be a copy of an earlier one's, with its seal.
    if (old && have_same_name(old->signed_offer, fresh.signed_offer) &&
        !first_changed_file(old->signed_offer, fresh.signed_offer).empty()) {
      warn_of_change(version);
    }
    write(version.folder / seal_file, seal_text(fresh));
  }

  fs::path folder_;
  ProjectKeys keys_;
  FileCache files_;
  Signing signing_;
};

}  // namespace

Signing sign_project(const fs::path& folder, const fs::path& key_folder, BoincKey boinc_key) {
  // Nothing is written unless the project can be read.
  FileCache files;
  read_project(folder, Dialect::corrected, {{}, {}, files});
  Signer signer(folder, signing_keys(folder, key_folder));
  if (boinc_key == BoincKey::renewed) signer.renew_boinc_key(key_folder);
  return std::move(signer).sign();
}

}  // namespace hostfit::server
