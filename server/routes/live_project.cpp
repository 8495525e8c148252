#include "routes/live_project.hpp"

#include <utility>

#include "routes/log.hpp"

namespace hostfit::server {
namespace {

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

}  // namespace

LiveProject::LiveProject(std::filesystem::path folder)
    : publisher_(std::move(folder)), loaded_(publisher_.vouch()), snapshot_(publisher_.next()) {
  status_.waiting_versions = publisher_.waiting();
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

void LiveProject::swap_in_edit() {
  try {
    const std::shared_ptr<const Snapshot> edited = publisher_.next();
    {
      const std::scoped_lock lock(mutex_);
      snapshot_ = edited;
      ++status_.reloads;
      status_.waiting_versions = publisher_.waiting();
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
    status_.error = "an edit was refused; the log says why";
  }
}

void LiveProject::reload() {
  loaded_ = publisher_.vouch();
  swap_in_edit();
}

void LiveProject::reload_if_changed() {
  FolderStamps now = publisher_.look();
  const bool has_settled = now == last_seen_;
  last_seen_ = std::move(now);
  if (!has_settled || last_seen_ == loaded_) return;
  loaded_ = last_seen_;
  swap_in_edit();
}

}  // namespace hostfit::server
