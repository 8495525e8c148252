#include "routes/live_project.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "routes/log.hpp"
#include "steering/steering.hpp"

namespace hostfit::server {
namespace {

void log_faults_and_warnings(const Project& project) {
  for (const Diagnostic& fault : project.faults) {
    LogEvent(LogLevel::error, "project_fault").with("message", to_string(fault)).write();
  }
  for (const Diagnostic& warning : project.warnings) {
    LogEvent(LogLevel::warning, "project_warning").with("message", to_string(warning)).write();
  }
}

void log_loaded(const Snapshot& snapshot, std::string_view event) {
  const Project& project = snapshot.project;
  log_faults_and_warnings(project);
  LogEvent(LogLevel::info, event)
      .with("project", project.name)
      .with("apps", std::ssize(project.apps))
      .with("versions", sendable_versions(project))
      .write();
}

void log_refusal(std::string_view cause) {
  LogEvent(LogLevel::error, "reload_refused")
      .with("message", cause)
      .with("effect", "the last good rules and catalog are still served")
      .write();
}

std::shared_ptr<const Snapshot> under_kept_rules(Publisher& publisher,
                                                 std::shared_ptr<const RuleFiles> rules) {
  if (!rules) return nullptr;
  try {
    return publisher.first_under(std::move(rules));
  } catch (const std::runtime_error&) {
    return nullptr;  // Rules that no longer load must not stand in the way of the folder's own.
  }
}

}  // namespace

std::int64_t sendable_versions(const Project& project) {
  std::int64_t count = 0;
  for (const App& app : project.apps) {
    count += std::ranges::count_if(app.versions, [](const AppVersion& version) {
      return !version.deprecated && version.fault.empty();
    });
  }
  return count;
}

LiveProject::LiveProject(std::filesystem::path folder, Loading loading,
                         std::shared_ptr<const RuleFiles> kept_rules)
    : publisher_(std::move(folder), std::move(loading)),
      loaded_(publisher_.vouch()),
      snapshot_(under_kept_rules(publisher_, std::move(kept_rules))) {
  try {
    snapshot_ = publisher_.next();
  } catch (const std::runtime_error& error) {
    if (!snapshot_) throw;
    log_refusal(error.what());
    note_refusal(error.what());
  }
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

std::shared_ptr<const Steering> LiveProject::steering() const {
  const std::scoped_lock lock(mutex_);
  if (!steering_) steering_ = std::make_shared<const Steering>(snapshot_->project);
  return steering_;
}

void LiveProject::set_database(BoincListing database) {
  const std::scoped_lock lock(mutex_);
  database_ = std::make_shared<const BoincListing>(std::move(database));
}

void LiveProject::set_database_state(DatabaseState state) {
  const std::scoped_lock lock(mutex_);
  status_.database = state;
}

bool LiveProject::pass_on_database() {
  const std::scoped_lock lock(mutex_);
  return database_ && publisher_.set_database(std::exchange(database_, nullptr));
}

void LiveProject::swap_in_edit() {
  try {
    const std::shared_ptr<const Snapshot> edited = publisher_.next();
    {
      const std::scoped_lock lock(mutex_);
      snapshot_ = edited;
      steering_.reset();
      ++status_.reloads;
      status_.waiting_versions = publisher_.waiting();
      status_.error.clear();
      status_.refusal.clear();
    }
    log_loaded(*edited, "reloaded");
  } catch (const std::exception& error) {
    log_refusal(error.what());
    go_on_without_edit(error.what());
  }
}

void LiveProject::go_on_without_edit(std::string refusal) {
  std::shared_ptr<const Snapshot> kept = snapshot();
  try {
    kept = publisher_.next_without_edit();
  } catch (const std::exception& error) {
    if (refusal != error.what()) {
      LogEvent(LogLevel::error, "reload_refused").with("message", error.what()).write();
    }
  }
  if (kept != snapshot()) log_faults_and_warnings(kept->project);
  const std::scoped_lock lock(mutex_);
  if (std::exchange(snapshot_, kept) != kept) steering_.reset();
  note_refusal(std::move(refusal));
}

void LiveProject::note_refusal(std::string cause) {
  ++status_.refused_reloads;
  status_.error = "an edit was refused; the log says why";
  status_.refusal = std::move(cause);
}

void LiveProject::reload() {
  loaded_ = publisher_.vouch();
  pass_on_database();
  swap_in_edit();
}

void LiveProject::reload_if_changed() {
  FolderStamps now = publisher_.look();
  const bool has_settled = now == last_seen_;
  last_seen_ = std::move(now);
  if (!has_settled || (!pass_on_database() && last_seen_ == loaded_)) return;
  loaded_ = last_seen_;
  swap_in_edit();
}

}  // namespace hostfit::server
