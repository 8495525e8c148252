#include "catalog/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "catalog/launcher.hpp"
#include "catalog/undefined_classes.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "protocol/file_signature.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

/// Below this, BOINC's client adds `--device N` to a GPU job's arguments.
constexpr std::string_view modern_api_version = "7.5.0";

struct Launcher {
  std::string name;  ///< Of its download; empty when it cannot be sent.
  std::string why_not;
};

/// Opens, hashes and signs the files of a snapshot whose project and keys are loaded.
class Packer {
 public:
  Packer(Snapshot& snapshot, const Snapshot* previous)
      : snapshot_(snapshot),
        previous_(previous),
        keys_(snapshot.keys),
        key_folder_(snapshot.project.folder / "keys") {}

  void pack() {
    add_launchers();

    std::vector<AppVersion*> versions;
    for (App& app : snapshot_.project.apps) {
      for (AppVersion& version : app.versions) {
        if (!version.deprecated && version.fault.empty() && open_files(version)) {
          versions.push_back(&version);
        }
      }
    }
    // Only now, since a file that versions share needs its .sig in just one of their folders.
    for (const AppVersion* version : versions)
      snapshot_.deliveries[version] = delivery_of(*version);
    warn_of_missing_keys();
  }

 private:
  void warn(const fs::path& path, std::string message) {
    snapshot_.project.warnings.push_back({path.string(), 0, std::move(message)});
  }

  Download& add_download(const std::string& name, std::shared_ptr<const OpenFile> file) {
    return snapshot_.downloads[name] = {std::move(file), "download/" + percent_encode(name)};
  }

  Launcher add_launcher(const std::string& name, std::shared_ptr<const OpenFile> file,
                        const fs::path& path, std::string_view hint) {
    Download& download = add_download(name, std::move(file));
    sign_for_boinc(download, path);
    if (!download.boinc_signature.empty()) return {name};
    return {.why_not = fmt::format("the launcher is unsigned ({})", hint)};
  }

  void add_launchers() {
    script_ = add_launcher(launcher_name(), OpenFile::holding(launcher_script()),
                           key_folder_ / launcher_name(), "see `hostfit-server init`");
    const fs::path program = key_folder_ / windows_launcher_file;
    if (!fs::exists(program)) return;
    const std::shared_ptr<const OpenFile> file = OpenFile::open(program);
    windows_launcher_ = add_launcher(windows_launcher_name(file->sha256), file, program,
                                     fmt::format("keys/{}.sig is missing", windows_launcher_file));
  }

  [[nodiscard]] Launcher launcher_for(std::string_view platform) const {
    if (platform == windows_launcher_platform) return windows_launcher_;
    if (launcher_runs_on(platform)) return script_;
    return {.why_not = "there is no launcher for this platform"};
  }

  std::shared_ptr<const OpenFile> open(const AppFile& file) {
    const OpenFile* former = nullptr;
    if (previous_ != nullptr && previous_->downloads.contains(file.name)) {
      const std::shared_ptr<const OpenFile>& held = previous_->downloads.at(file.name).file;
      if (held->stamp == FileStamp::of(file.path)) return held;
      former = held.get();
    }
    if (fs::canonical(file.path).parent_path() == fs::weakly_canonical(key_folder_)) {
      throw InputError({file.path.string(), 0, in_quotes(file.name) + " is a link to a key"});
    }
    std::shared_ptr<const OpenFile> opened = OpenFile::open(file.path);
    if (former != nullptr && former->sha256 != opened->sha256) {
      warn(file.path,
           "has new contents under its old name; BOINC clients that hold the old file will go on "
           "using it, so give it a new name and version");
    }
    return opened;
  }

  bool open_files(AppVersion& version) {
    try {
      for (const AppFile& file : version.files) {
        if (!snapshot_.downloads.contains(file.name)) add_download(file.name, open(file));
        sign_for_boinc(snapshot_.downloads.at(file.name), file.path);
      }
      return true;
    } catch (const InputError& error) {
      version.fault = error.diagnostic().message;
      snapshot_.project.faults.push_back(error.diagnostic());
      return false;
    }
  }

  void sign_for_boinc(Download& download, const fs::path& path) {
    const std::string& md5 = download.file->md5;
    const fs::path signature_file = path.string() + ".sig";
    if (keys_.boinc_public && fs::is_regular_file(signature_file)) {
      const std::string text = read_file(signature_file, max_key_file_bytes);
      if (const std::optional<std::string> signature = keys_.boinc_public->verified(md5, text)) {
        download.boinc_signature = *signature;
      } else {
        warn(signature_file,
             fmt::format(
                 "is stale: it is not this key's signature of the file as it is now; {}",
                 keys_.boinc_private ? "the file was signed afresh" : "sign the file again"));
      }
    }
    if (download.boinc_signature.empty() && keys_.boinc_private) {
      download.boinc_signature = keys_.boinc_private->sign(md5);
    }
  }

  [[nodiscard]] report::OfferedFile offer_of(const AppFile& file, const Download& download) const {
    report::OfferedFile offered{.name = file.name,
                                .open_name = file.open_name,
                                .url = download.url,
                                .size = download.file->stamp.size,
                                .sha256 = download.file->sha256,
                                .main_program = file.main_program,
                                .executable = file.executable};
    if (keys_.ed25519) offered.signature = report::sign_file(*keys_.ed25519, offered);
    return offered;
  }

  Delivery delivery_of(const AppVersion& version) {
    Delivery delivery;
    std::string linked_api;
    for (const AppFile& file : version.files) {
      const Download& download = snapshot_.downloads.at(file.name);
      delivery.files.push_back(offer_of(file, download));
      delivery.bytes += download.file->stamp.size;
      if (file.main_program) linked_api = download.file->api_version;
      if (!download.boinc_signature.empty()) continue;
      delivery.signed_for_boinc = false;
      if (keys_.boinc_public) warn(file.path, "is unsigned, so BOINC clients will not run it");
    }
    delivery.api_version = version.api_version.empty() ? linked_api : version.api_version;
    if (delivery.api_version.empty()) delivery.api_version = modern_api_version;

    const bool is_ordinary = linked_api.empty() && !version.is_wrapper;
    if (!is_ordinary) return delivery;
    const Launcher launcher = launcher_for(version.platform);
    delivery.launcher = launcher.name;
    if (launcher.name.empty() && version.trial && delivery.signed_for_boinc) {
      warn(version.folder,
           "under BOINC's client, its trial must make the file boinc_finish_called itself, since " +
               launcher.why_not);
    }
    return delivery;
  }

  void warn_of_missing_keys() {
    const auto lacks = [&](std::string_view name, std::string_view effect) {
      warn(key_folder_ / name,
           fmt::format("is missing, so {}; `hostfit-server init` makes the keys", effect));
    };
    if (!keys_.boinc_public) {
      lacks(key_file::boinc_public, "files are served unsigned, and no BOINC client will run them");
    }
    if (!keys_.ed25519) {
      lacks(key_file::ed25519, "files are served unsigned, and `hostfit report` will not run them");
    }
    if (keys_.account_secret.empty()) lacks(key_file::account_secret, "account look-up is closed");
  }

  Snapshot& snapshot_;
  const Snapshot* previous_;
  const ProjectKeys& keys_;
  fs::path key_folder_;
  Launcher script_;
  Launcher windows_launcher_{
      .why_not = fmt::format("keys/{} is missing (it comes with the Windows client)",
                             windows_launcher_file)};
};

/// Else an edit that loses a class would pass for a good one.
void note_undefined_classes(Project& project) {
  std::set<std::string_view> noted;
  for (const AppVersion* version : versions_without_class(project)) {
    if (!noted.insert(version->plan_class).second) continue;
    project.faults.push_back(
        {(project.folder / "plan_class_spec.xml").string(), 0, class_fault(*version->rules)});
  }
}

}  // namespace

std::shared_ptr<const Descriptor> Download::open() const {
  if (file->was_overwritten()) return nullptr;
  return {file, &file->descriptor};
}

void Delivery::add_to(report::Offer& offer) const { offer.files = files; }

std::shared_ptr<const Snapshot> load_snapshot(const fs::path& folder, const Snapshot* previous) {
  auto snapshot = std::make_shared<Snapshot>(Snapshot{
      .project = load_project(folder, Dialect::corrected, {.strict = true, .content_ids = true})});
  snapshot->keys = load_keys(folder / "keys");
  if (snapshot->keys.ed25519) snapshot->ed25519_public_key = snapshot->keys.ed25519->public_key();
  note_undefined_classes(snapshot->project);
  Packer(*snapshot, previous).pack();
  return snapshot;
}

}  // namespace hostfit::server
