#include "cli/signals.hpp"

#include <pthread.h>

#include <cstdlib>
#include <utility>

#include "routes/log.hpp"

namespace hostfit::server {
namespace {

/// For refusing the requests that outlast their grace.
constexpr std::chrono::milliseconds past_grace{500};
/// For the store's last writes.
constexpr std::chrono::seconds longest_closing{5};

}  // namespace

Signals::Signals() {
  // A full disk or a closed pipe must fail one write, not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::thread([this] { receive(); });
}

Signals::~Signals() {
  {
    const std::scoped_lock lock(mutex_);
    stage_ = Stage::ended;
  }
  changed_.notify_all();
  pthread_kill(thread_.native_handle(), SIGHUP);
  thread_.join();
}

void Signals::receive() {
  for (int signal = 0; sigwait(&signals_, &signal) == 0;) {
    std::unique_lock lock(mutex_);
    if (stage_ == Stage::ended) return;
    changed_.notify_all();
    if (signal == SIGHUP) {
      hung_up_ = true;
      continue;
    }
    const bool was_serving = std::exchange(stage_, Stage::stopping) == Stage::serving;
    const auto reaches = [&](Stage stage, std::chrono::milliseconds within) {
      return changed_.wait_for(lock, within, [&] { return stage_ >= stage; });
    };
    if (was_serving && reaches(Stage::closing, grace_ + past_grace) &&
        reaches(Stage::ended, longest_closing)) {
      return;
    }
    LogEvent(was_serving ? LogLevel::warning : LogLevel::info, "stopped")
        .with("message", was_serving ? "work that did not end in time was given up" : "")
        .write();
    std::_Exit(EXIT_SUCCESS);
  }
}

void Signals::finish_starting(std::chrono::milliseconds grace) {
  const std::scoped_lock lock(mutex_);
  stage_ = Stage::serving;
  grace_ = grace;
}

void Signals::finish_serving() {
  const std::scoped_lock lock(mutex_);
  stage_ = Stage::closing;
  changed_.notify_all();
}

void Signals::wait_for_stop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stage_ == Stage::stopping; });
}

bool Signals::wait_for_hangup(const std::stop_token& stop, std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, longest, [this] { return hung_up_; });
  return std::exchange(hung_up_, false);
}

}  // namespace hostfit::server
