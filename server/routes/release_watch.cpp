#include "routes/release_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "decide/builds.hpp"
#include "releases/experience.hpp"
#include "releases/like_hosts.hpp"
#include "releases/rollout_review.hpp"
#include "routes/log.hpp"
#include "routes/metrics.hpp"
#include "routes/rest.hpp"

namespace hostfit::server {
namespace {

constexpr std::chrono::seconds look_at_releases_every{1};
/// A review reads the whole fleet, so the next waits this many times as long as it took.
constexpr int rest_per_review = 30;

void log_halt(const HaltRecord& halt) {
  const VersionKey& version = halt.version;
  LogEvent event(halt.resumed ? LogLevel::info : LogLevel::error,
                 halt.resumed ? "rollout_resumed" : "rollout_halted");
  event.with("app", version.app).with("version", label_of(version));
  if (!halt.resumed) {
    event.with("reason", halt.reason)
        .with("effect",
              "hosts go back to another version, if they have one, until this one is mended or "
              "`hostfit-server resume` is run");
  }
  event.write();
}

}  // namespace

ReleaseWatch::ReleaseWatch(const LiveProject& project, Store& store)
    : project_(project), store_(store), experience_(std::make_shared<const Experience>()) {
  try {
    refresh();  // The first host must not be sent a halted version.
  } catch (const ServiceError& error) {
    LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
  }
  thread_ = std::jthread(std::bind_front(&ReleaseWatch::watch, this));
}

std::shared_ptr<const Experience> ReleaseWatch::experience() const {
  const std::scoped_lock lock(mutex_);
  return experience_;
}

std::string ReleaseWatch::metrics(const Project& project) const {
  const std::vector<const AppVersion*> halted = halted_versions(project, *experience());
  std::string samples;
  for (const AppVersion* version : halted) {
    samples += fmt::format("hostfit_version_halted{{{}}} 1\n", version_labels(*version));
  }
  return single_metric("hostfit_halted_versions", "Versions whose rollout has halted.",
                       static_cast<double>(halted.size())) +
         "# HELP hostfit_version_halted 1 for each such version.\n"
         "# TYPE hostfit_version_halted gauge\n" +
         samples;
}

void ReleaseWatch::watch(const std::stop_token& stop) {
  for (bool was_failing = false; !stop.stop_requested();) {
    try {
      if (!std::ranges::equal(store_.halts(), experience()->halts())) refresh();
      if (Clock::now() >= next_review_) review(stop);
      was_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(was_failing, true)) {
        LogEvent(LogLevel::error, "review_failed").with("message", error.what()).write();
      }
    }
    rest_for(stop, look_at_releases_every);
  }
}

void ReleaseWatch::review(const std::stop_token& stop) {
  const std::shared_ptr<const Snapshot> snapshot = project_.snapshot();
  const std::int64_t revision = store_.state().revision;
  if (revision == reviewed_revision_ && snapshot == reviewed_snapshot_.lock()) return;
  const Clock::time_point start = Clock::now();
  halt_failing_rollouts(store_, snapshot->project, current_time(), stop);
  refresh();
  const std::vector<LearnedSpeed> speeds = learn_speeds(store_, snapshot->project, stop);
  if (!stop.stop_requested() && save_speeds(store_, speeds)) refresh();
  reviewed_revision_ = revision;
  reviewed_snapshot_ = snapshot;
  next_review_ = start + (rest_per_review * (Clock::now() - start));
}

void ReleaseWatch::refresh() {
  const auto fresh = std::make_shared<const Experience>(load_experience(store_));
  const std::shared_ptr<const Experience> old = experience();
  {
    const std::scoped_lock lock(mutex_);
    experience_ = fresh;
  }
  const std::shared_ptr<const Snapshot> snapshot = project_.snapshot();
  for (const HaltRecord& halt : fresh->halts()) {
    const AppVersion* const version =
        find_version(snapshot->project, halt.version, halt.content_id);
    if (version == nullptr || version->deprecated) continue;
    if (old->is_halted(*version) != fresh->is_halted(*version)) log_halt(halt);
  }
}

}  // namespace hostfit::server
