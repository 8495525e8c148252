#include "routes/live_project.hpp"

#include <algorithm>

#include "routes/log.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

void log_loaded(const Snapshot& snapshot, std::string_view event) {
  const Project& project = snapshot.project;
  for (const Diagnostic& fault : project.faults) {
    LogEvent(LogLevel::error, "project_fault").with("message", to_string(fault)).write();
  }
  for (const Diagnostic& warning : project.warnings) {
    LogEvent(LogLevel::warning, "project_warning").with("message", to_string(warning)).write();
  }
  LogEvent(LogLevel::info, event)
      .with("project", project.name)
      .with("apps", std::ssize(project.apps))
      .with("versions", std::ssize(snapshot.deliveries))
      .write();
}

/// An old fault must not hold up every later edit, wherever the edit has moved it to.
void require_no_new_fault(const Project& edited, const Project& served) {
  for (const Diagnostic& fault : edited.faults) {
    const auto is_same = [&](const Diagnostic& old) {
      return old.file == fault.file && old.message == fault.message;
    };
    if (std::ranges::none_of(served.faults, is_same)) throw InputError(fault);
  }
}

/// At start these are only warnings. In an edit they would take from hosts what they can run now.
void require_nothing_lost(const Snapshot& edited, const Snapshot& served) {
  const fs::path& folder = edited.project.folder;
  const auto keep = [&](bool had, bool has, const fs::path& relative) {
    if (had && !has) throw InputError({(folder / relative).string(), 0, "is gone"});
  };
  const fs::path keys = "keys";
  keep(!served.deliveries.empty(), fs::exists(folder / "apps"), "apps");
  keep(served.keys.boinc_public.has_value(), edited.keys.boinc_public.has_value(),
       keys / key_file::boinc_public);
  keep(served.keys.ed25519.has_value(), edited.keys.ed25519.has_value(), keys / key_file::ed25519);
  keep(!served.keys.account_secret.empty(), !edited.keys.account_secret.empty(),
       keys / key_file::account_secret);

  if (!edited.keys.boinc_public) return;
  for (const auto& [name, download] : edited.downloads) {
    const auto former = served.downloads.find(name);
    const bool was_unsigned =
        former != served.downloads.end() && former->second.boinc_signature.empty();
    if (download.boinc_signature.empty() && !was_unsigned) {
      throw InputError(in_quotes(name) +
                       " has no valid .sig file, and the private key is not here");
    }
  }
}

/// Anyone may read the health route, and has no business with the server's paths.
std::string without_folder(std::string text, const fs::path& folder) {
  const std::string prefix = (folder / "").string();
  if (text.starts_with(folder.string() + ':'))
    return text.replace(0, folder.string().size(), "the folder");
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

}  // namespace

LiveProject::LiveProject(fs::path folder)
    : folder_(std::move(folder)), loaded_(take_stamps()), snapshot_(load_snapshot(folder_)) {
  log_loaded(*snapshot_, "loaded");
}

std::shared_ptr<const Snapshot> LiveProject::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

LiveProject::Status LiveProject::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

LiveProject::Stamps LiveProject::take_stamps() const {
  constexpr int deepest = 8;  // Links can make a tree endless.
  Stamps stamps;
  for (const char* name : {"config.xml", "project.xml", "plan_class_spec.xml"}) {
    stamps[name] = FileStamp::of(folder_ / name);
  }
  for (const char* name : {"apps", "keys"}) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder_ / name,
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

void LiveProject::reload() {
  loaded_ = take_stamps();
  const std::shared_ptr<const Snapshot> served = snapshot();
  try {
    const std::shared_ptr<const Snapshot> edited = load_snapshot(folder_, served.get());
    require_no_new_fault(edited->project, served->project);
    require_nothing_lost(*edited, *served);
    {
      const std::scoped_lock lock(mutex_);
      snapshot_ = edited;
      ++status_.reloads;
      status_.error.clear();
    }
    log_loaded(*edited, "reloaded");
  } catch (const std::exception& error) {
    LogEvent(LogLevel::error, "reload_refused")
        .with("message", error.what())
        .with("effect", "the last good rules and catalog are still served")
        .write();
    const std::scoped_lock lock(mutex_);
    ++status_.refused_reloads;
    status_.error = without_folder(error.what(), folder_);
  }
}

void LiveProject::reload_if_changed() {
  Stamps now = take_stamps();
  const bool has_settled = now == last_seen_;
  last_seen_ = std::move(now);
  if (has_settled && last_seen_ != loaded_) reload();
}

}  // namespace hostfit::server
