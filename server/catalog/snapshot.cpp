#include "catalog/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "catalog/catalog_reader.hpp"
#include "catalog/launcher.hpp"
#include "catalog/seal.hpp"
#include "catalog/undefined_classes.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "protocol/signatures.hpp"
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

/// Makes the downloads and deliveries of a snapshot whose project and keys are loaded.
class Packer {
 public:
  Packer(Snapshot& snapshot, FileCache& files, const Snapshot* previous)
      : snapshot_(snapshot),
        files_(files),
        previous_(previous),
        keys_(snapshot.keys),
        key_folder_(snapshot.project.folder / "keys") {}

  void pack() {
    script_ = add_script_launcher();
    windows_launcher_ = add_windows_launcher();
    for (const App& app : snapshot_.project.apps) {
      for (const AppVersion& version : app.versions) {
        if (version.deprecated || !version.fault.empty()) continue;
        for (const AppFile& file : version.files) add_file(file);
        snapshot_.deliveries[&version] = delivery_of(version);
      }
    }
    warn_of_keys();
  }

  /// The survey ends within seconds and makes BOINC's finish file itself, so it has no launcher.
  void pack_survey(const App& survey) {
    if (!keys_.boinc_public) {
      return warn(key_folder_ / key_file::boinc_public, "is missing, so no survey is sent");
    }
    for (const AppVersion& version : survey.versions) {
      if (version.deprecated || !version.fault.empty()) continue;
      for (const AppFile& file : version.files) add_file(file);
      snapshot_.deliveries[&version] = {.description = signed_description(version),
                                        .api_version = std::string(modern_api_version),
                                        .signed_for_boinc = true};
    }
  }

 private:
  void warn(const fs::path& path, std::string message) {
    snapshot_.project.warnings.push_back({path.string(), 0, std::move(message)});
  }

  [[nodiscard]] const Download* former_download(const std::string& name) const {
    if (previous_ == nullptr) return nullptr;
    const auto found = previous_->downloads.find(name);
    return found == previous_->downloads.end() ? nullptr : &found->second;
  }

  void add_download(const std::string& name, Download download) {
    download.url = "download/" + percent_encode(name);
    if (download.boinc_signature.empty() && keys_.boinc_private) {
      download.boinc_signature = keys_.boinc_private->sign(download.facts->md5);
    }
    if (!download.held && snapshot_.downloads.size() < most_held_) {
      const Download* const former = former_download(name);
      const bool is_open = former != nullptr && former->held && former->facts == download.facts;
      download.held = is_open ? former->held : download.open();
    }
    snapshot_.downloads[name] = std::move(download);
  }

  void add_file(const AppFile& file) {
    if (snapshot_.downloads.contains(file.name)) return;
    add_download(file.name,
                 {.path = file.path, .facts = file.facts, .boinc_signature = file.boinc_signature});
  }

  /// `file` is where its signature lies, less the ending.
  Launcher add_launcher(const std::string& name, Download download, const fs::path& file) {
    if (!keys_.boinc_public) return {.why_not = "the project has no BOINC key"};
    // The script is our own, whatever lies in the folder.
    if (!keys_.boinc_private || !download.path.empty()) {
      try {
        download.boinc_signature = read_boinc_signature(file, download.facts->md5, keys_);
      } catch (const InputError& error) {
        return {.why_not = error.diagnostic().message};
      }
    }
    if (download.boinc_signature.empty() && !keys_.boinc_private) {
      return {.why_not =
                  "the launcher is unsigned (run `hostfit-server sign` where the private key is)"};
    }
    add_download(name, std::move(download));
    return {name};
  }

  Launcher add_script_launcher() {
    return add_launcher(launcher_name(), Download::of_bytes(launcher_script()),
                        key_folder_ / launcher_name());
  }

  Launcher add_windows_launcher() {
    const fs::path program = key_folder_ / windows_launcher_file;
    if (!is_windows_launcher(program)) {
      return {.why_not = fmt::format(
                  "keys/{} is {} (it comes with the Windows client)", windows_launcher_file,
                  fs::exists(program) ? "not whole, or of a release whose launcher is unsafe"
                                      : "missing")};
    }
    const Download download{.path = program, .facts = files_.read(program)};
    return add_launcher(windows_launcher_name(download.sha256()), download, program);
  }

  [[nodiscard]] Launcher launcher_for(std::string_view platform) const {
    if (platform == windows_launcher_platform) return windows_launcher_;
    if (launcher_runs_on(platform)) return script_;
    return {.why_not = "there is no launcher for this platform"};
  }

  [[nodiscard]] report::Offer signed_description(const AppVersion& version) const {
    const bool is_signed_elsewhere = version.seal && !keys_.ed25519;
    report::Offer offer =
        is_signed_elsewhere ? version.seal->signed_offer : description_of(version);
    if (keys_.ed25519) report::sign_offer(*keys_.ed25519, offer);
    for (report::OfferedFile& file : offer.files) file.url = snapshot_.downloads.at(file.name).url;
    return offer;
  }

  Delivery delivery_of(const AppVersion& version) {
    const std::string& linked_api =
        std::ranges::find_if(version.files, &AppFile::main_program)->facts->api_version;
    Delivery delivery{.description = signed_description(version),
                      .api_version = version.api_version.empty() ? linked_api : version.api_version,
                      .signed_for_boinc = keys_.boinc_public.has_value()};
    if (delivery.api_version.empty()) delivery.api_version = modern_api_version;

    const bool is_ordinary = linked_api.empty() && !version.is_wrapper;
    if (!is_ordinary) return delivery;
    const Launcher launcher = launcher_for(version.platform);
    delivery.launcher = launcher.name;
    // Below version 6, the client would send its messages by a way that the script cannot read.
    if (!launcher.name.empty() && Version::parse(delivery.api_version) < Version::of(6)) {
      delivery.api_version = "6.0.0";
    }
    if (launcher.name.empty() && version.trial && delivery.signed_for_boinc) {
      warn(version.folder,
           "under BOINC's client, its trial must make the file boinc_finish_called itself, since " +
               launcher.why_not);
    }
    return delivery;
  }

  void warn_of_keys() {
    const auto lacks = [&](std::string_view name, std::string_view effect) {
      warn(key_folder_ / name,
           fmt::format("is missing, so {}; `hostfit-server init` makes the keys", effect));
    };
    if (!keys_.boinc_public) {
      lacks(key_file::boinc_public, "files are served unsigned, and no BOINC client will run them");
    }
    if (keys_.ed25519_public.empty()) {
      lacks(key_file::ed25519, "files are served unsigned, and `hostfit report` will not run them");
    }
    if (keys_.account_secret.empty()) lacks(key_file::account_secret, "account look-up is closed");
    for (std::size_t number = 0; !keys_.boinc_private && number <= keys_.key_changes.size();
         ++number) {
      const fs::path former = key_folder_ / fmt::format("old_private_{}", number);
      if (fs::exists(former)) {
        warn(former,
             "can lead BOINC clients to any new key; keep it with code_sign_private, off the "
             "server");
      }
    }
    if (!keys_.boinc_private && has_signed_unsafe_launcher(key_folder_, keys_)) {
      warn(key_folder_ / key_file::boinc_public,
           "has signed an earlier launcher, through which whoever controls this server could run "
           "unsigned programs; change this key with `hostfit-server sign --new-boinc-key`");
    }
  }

  Snapshot& snapshot_;
  FileCache& files_;
  const Snapshot* previous_;
  const ProjectKeys& keys_;
  fs::path key_folder_;
  std::size_t most_held_ = most_held_downloads();
  Launcher script_;
  Launcher windows_launcher_;
};

/// A version whose class was deleted is a fault, so that the reload is refused. BOINC's
/// scheduler may have classes of the project's own, which were never ours to lose.
void note_undefined_classes(Project& project, const Snapshot* previous, bool sent_by_boinc) {
  std::set<std::string_view> noted;
  for (const AppVersion* version : versions_without_class(project)) {
    if (!noted.insert(version->plan_class).second) continue;
    const bool was_defined =
        previous != nullptr &&
        class_fault(*previous->project.classes.find(version->plan_class)).empty();
    (sent_by_boinc && !was_defined ? project.warnings : project.faults)
        .push_back({project.class_file.string(), 0, class_fault(*version->rules)});
  }
}

std::shared_ptr<Snapshot> snapshot_of(const fs::path& folder, Reading reading,
                                      const Snapshot* previous) {
  reading.loading.strict = true;
  reading.loading.content_ids = true;
  auto snapshot =
      std::make_shared<Snapshot>(Snapshot{read_project(folder, Dialect::corrected, reading),
                                          reading.keys, reading.keys.ed25519_public});
  note_undefined_classes(snapshot->project, previous, reading.loading.sent_by_boinc);
  Packer packer(*snapshot, reading.files, previous);
  if (!reading.loading.sent_by_boinc) packer.pack();
  if (snapshot->project.survey) packer.pack_survey(*snapshot->project.survey);
  return snapshot;
}

}  // namespace

void Delivery::add_to(report::Offer& offer) const {
  offer.files = description.files;
  offer.cmdline_forms = description.cmdline_forms;
  offer.signature = description.signature;
}

std::shared_ptr<Snapshot> load_snapshot(const fs::path& folder, FileCache& files,
                                        const Snapshot* previous,
                                        const std::function<bool(const AppVersion&)>& must_wait,
                                        Loading loading) {
  const ProjectKeys keys = load_keys(folder / "keys", loading.sent_by_boinc);
  std::set<fs::path> served;
  if (previous != nullptr) {
    for (const auto& [version, delivery] : previous->deliveries) served.insert(version->folder);
  }
  const auto is_served = [&](const AppVersion& version) { return served.contains(version.folder); };
  return snapshot_of(folder, {std::move(loading), keys, files, must_wait, is_served}, previous);
}

std::shared_ptr<Snapshot> load_versions_under(const Snapshot& last_good, FileCache& files,
                                              Loading loading) {
  return snapshot_of(last_good.project.folder,
                     {.loading = std::move(loading),
                      .keys = last_good.keys,
                      .files = files,
                      .rule_files = last_good.project.rule_files,
                      .last_good = &last_good.project},
                     &last_good);
}

std::shared_ptr<Snapshot> load_snapshot_under(
    std::shared_ptr<const RuleFiles> rules, const fs::path& folder, FileCache& files,
    const std::function<bool(const AppVersion&)>& must_wait, Loading loading) {
  std::vector<Diagnostic> warnings;
  const ProjectKeys keys = usable_keys(folder / "keys", loading.sent_by_boinc, warnings);
  const std::shared_ptr<Snapshot> snapshot = snapshot_of(
      folder, {std::move(loading), keys, files, must_wait, {}, std::move(rules)}, nullptr);
  std::ranges::move(warnings, std::back_inserter(snapshot->project.warnings));
  return snapshot;
}

std::shared_ptr<Snapshot> load_snapshot(const fs::path& folder) {
  FileCache files;
  return load_snapshot(folder, files);
}

}  // namespace hostfit::server
