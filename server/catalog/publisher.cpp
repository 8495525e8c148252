#include "catalog/publisher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "catalog/boinc_listing.hpp"
#include "catalog/project_files.hpp"
#include "catalog/rule_files.hpp"
#include "catalog/seal.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr auto rule_file_names = std::to_array<std::string_view>(
    {"config.xml", "project.xml", boinc_class_file, hostfit_class_file});

FileStamp stamp_in(const FolderStamps& stamps, const fs::path& path) {
  const auto found = stamps.find(path);
  return found == stamps.end() ? FileStamp{} : found->second;
}

const AppVersion* version_holding(const fs::path& file, const Project& project) {
  const auto holds_it = [&](const AppVersion& version) {
    const fs::path& folder = version.folder;
    return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
  };
  for (const App& app : project.apps) {
    const auto found = std::ranges::find_if(app.versions, holds_it);
    if (found != app.versions.end()) return &*found;
  }
  return nullptr;
}

/// An old fault must not hold up every later edit, wherever the edit has moved it to.
void require_no_new_fault(const Project& edited, const Project& served, bool sent_by_boinc) {
  std::set<std::pair<std::string_view, std::string_view>> old;
  for (const Diagnostic& fault : served.faults) old.emplace(fault.file, fault.message);
  for (const Diagnostic& fault : edited.faults) {
    if (old.contains({fault.file, fault.message})) continue;
    // BOINC publishes a new version whatever we think of it. Only by knowing it can we withhold it.
    if (sent_by_boinc && version_holding(fault.file, edited) != nullptr) {
      const AppVersion* const former = version_holding(fault.file, served);
      if (former == nullptr || !is_live_with_same_files(*former)) continue;
    }
    throw InputError(fault);
  }
}

bool loses_every_version(const Project& edited, const Project& served) {
  const auto is_empty = [](const App& app) { return app.versions.empty(); };
  return std::ranges::all_of(edited.apps, is_empty) && !std::ranges::all_of(served.apps, is_empty);
}

/// The stamps of `folder` and of all that lies in it.
auto part_of(FolderStamps& stamps, const fs::path& folder) {
  const auto first = stamps.lower_bound(folder);
  const auto is_inside = [&](const auto& entry) {
    return std::ranges::mismatch(folder, entry.first).in1 == folder.end();
  };
  return std::pair(first, std::find_if_not(first, stamps.end(), is_inside));
}

FolderStamps stamps_of(const fs::path& folder) {
  constexpr int deepest = 8;  // Links can make a tree endless.
  FolderStamps stamps;
  for (const std::string_view name : rule_file_names)
    stamps[folder / name] = FileStamp::of(folder / name);
  for (const auto name : std::to_array<std::string_view>({"apps", "keys", survey_folder})) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder / name,
                                           fs::directory_options::follow_directory_symlink |
                                               fs::directory_options::skip_permission_denied,
                                           error);
    for (; !error && entry != end(entry); entry.increment(error)) {
      if (entry.depth() == deepest) entry.disable_recursion_pending();
      stamps[entry->path()] = FileStamp::of(entry->path());
    }
  }
  return stamps;
}

}  // namespace

FolderStamps Publisher::look() {
  const std::vector<fs::path> moved = arrivals_.take();
  FolderStamps stamps = stamps_of(folder_);
  for (const fs::path& folder : moved) {
    const auto [old_first, old_last] = part_of(vouched_, folder);
    vouched_.erase(old_first, old_last);
    const auto [first, last] = part_of(stamps, folder);
    vouched_.insert(first, last);
    std::for_each(first, last, [&](const auto& entry) { moved_[entry.first] = entry.second; });
  }
  return stamps;
}

FolderStamps Publisher::vouch() { return vouched_ = look(); }

std::shared_ptr<const Snapshot> Publisher::next() {
  std::size_t waiting = 0;
  const auto waits = [&](const AppVersion& version) {
    const bool is_left_out = must_wait(version);
    if (is_left_out) ++waiting;
    return is_left_out;
  };
  FolderStamps stamps = stamps_of(folder_);
  const std::shared_ptr<Snapshot> edited =
      load_snapshot(folder_, files_, served_.get(), waits, loading_);
  files_.prune();
  if (served_) {
    require_nothing_lost(*edited);
    require_no_new_fault(edited->project, served_->project, loading_.sent_by_boinc);
    require_changes_are_meant(*edited);
  }
  if (!loading_.sent_by_boinc) {
    std::ranges::move(published_.add(*edited), std::back_inserter(edited->project.warnings));
  }
  remember(edited);
  served_stamps_ = std::move(stamps);
  waiting_ = waiting;
  return served_;
}

std::shared_ptr<const Snapshot> Publisher::first_under(std::shared_ptr<const RuleFiles> rules) {
  served_stamps_ = stamps_of(folder_);
  remember(load_snapshot_under(std::move(rules), folder_, files_,
                               std::bind_front(&Publisher::must_wait, this), loading_));
  return served_;
}

std::shared_ptr<const Snapshot> Publisher::next_without_edit() {
  if (!loading_.sent_by_boinc) return served_;
  const std::shared_ptr<const Snapshot> current = load_versions_under(*served_, files_, loading_);
  if (!loses_every_version(current->project, served_->project)) remember(current);
  return served_;
}

bool Publisher::set_database(std::shared_ptr<const BoincListing> database) {
  if (loading_.database && *loading_.database == *database) return false;
  loading_.database = std::move(database);
  return true;
}

void Publisher::remember(std::shared_ptr<const Snapshot> snapshot) {
  served_ = std::move(snapshot);
  sendable_.clear();
  for (const auto& [version, delivery] : served_->deliveries) sendable_[version->folder] = version;
}

const AppVersion* Publisher::served_version(const AppVersion& edited) const {
  const auto found = sendable_.find(edited.folder);
  return found == sendable_.end() ? nullptr : found->second;
}

bool Publisher::is_vouched_for(const AppVersion& version) const {
  const auto is_unchanged = [&](const AppFile& file) {
    return stamp_in(vouched_, file.path) ==
           (file.facts ? file.facts->stamp : FileStamp::of(file.path));
  };
  // A restart or SIGHUP may be nobody's word, so it counts only where a copy in progress would
  // have been seen, and at a project's first start.
  const auto is_known_whole = [&](const AppFile& file) {
    return !file.facts || (!served_ && published_.is_empty()) || published_.has(file) ||
           stamp_in(moved_, file.path) == file.facts->stamp ||
           system_tells_of_writers(open_descriptor(file.path));
  };
  return vouched_.contains(version.folder) && std::ranges::all_of(version.files, is_known_whole) &&
         std::ranges::all_of(version.files, is_unchanged);
}

bool Publisher::must_wait(const AppVersion& version) const {
  const bool is_sent_by_us = !loading_.sent_by_boinc || version.app == survey_app_name;
  return is_sent_by_us && !version.deprecated && served_version(version) == nullptr &&
         !is_vouched_for(version) && !is_as_sealed(version);
}

// At a first start none of these is a fault. In an edit, each is more likely an accident than
// meant.
void Publisher::require_nothing_lost(const Snapshot& edited) const {
  const auto keep_file = [&](const fs::path& file) {
    if (is_there(file)) return;
    throw InputError({file.string(), 0,
                      fmt::format("is gone, and its rules with it; to do without them, leave the "
                                  "file with nothing in its root tag{}",
                                  loading_.sent_by_boinc ? "" : ", or restart the server")});
  };
  const RuleFiles& rules = *served_->project.rule_files;
  for (const std::string& name : rules.found) {
    // The rules may move from either class file to the other.
    if (name != rules.class_file || !is_there(edited.project.class_file)) keep_file(folder_ / name);
  }
  std::set<fs::path> sent;
  for (const auto& [version, delivery] : edited.deliveries) sent.insert(version->folder);
  for (const App& app : served_->project.apps) {
    for (const AppVersion& version : app.versions) {
      const fs::path file = version.folder / description_file;
      if (sent.contains(version.folder) && stamp_in(served_stamps_, file) != FileStamp{})
        keep_file(file);
    }
  }
  if (loses_every_version(edited.project, served_->project)) {
    throw InputError({(folder_ / "apps").string(), 0,
                      "has no version left; to send none, mark them <deprecated/>"});
  }

  const auto keep_key = [&](bool had, bool has, std::string_view name) {
    if (had && !has) throw InputError({(folder_ / "keys" / name).string(), 0, "is gone"});
  };
  const ProjectKeys& was = served_->keys;
  const ProjectKeys& is = edited.keys;
  keep_key(was.boinc_public.has_value(), is.boinc_public.has_value(), key_file::boinc_public);
  keep_key(!was.ed25519_public.empty(), !is.ed25519_public.empty(), key_file::ed25519);
  keep_key(!was.account_secret.empty(), !is.account_secret.empty(), key_file::account_secret);
}

void Publisher::require_changes_are_meant(const Snapshot& edited) const {
  for (const auto& [version, delivery] : edited.deliveries) {
    const AppVersion* const former = served_version(*version);
    if (former == nullptr) continue;
    const Delivery& was = served_->deliveries.at(former);
    const std::string folder = version->folder;
    const std::string changed = first_changed_file(was.description, delivery.description);
    const auto is_as_vouched = [&](const AppFile& file) {
      return stamp_in(vouched_, file.path) == FileStamp::of(file.path);
    };
    const bool is_meant =
        changed.empty() || is_as_sealed(*version) ||
        (is_vouched_for(*version) && std::ranges::all_of(former->files, is_as_vouched));
    if (!is_meant) {
      throw InputError({folder, 0,
                        fmt::format("{} was changed, added or removed, and the edit may not be "
                                    "complete; once it is, run `hostfit-server sign` or, if the "
                                    "server's user owns the files, send it SIGHUP",
                                    in_quotes(changed))});
    }
    if (!was.launcher.empty() && delivery.launcher.empty() && changed.empty() &&
        !version->is_wrapper) {
      throw InputError(
          {folder, 0, "would lose its launcher, which is gone from keys/ or is no longer signed"});
    }
  }
}

}  // namespace hostfit::server
