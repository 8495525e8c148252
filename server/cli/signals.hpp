#pragma once

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <stop_token>
#include <thread>

namespace hostfit::server {

/// Receives the server's signals on a thread of its own, so that no other work makes it late for
/// one. Make it before any other thread starts.
///
/// SIGTERM and SIGINT end the program at once while it is starting. Later they end `wait_for_stop`,
/// and if this object still exists some seconds after that, the program ends where it stands.
/// That loses nothing, because all that was acknowledged has been committed.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// Requests may be in progress from now on, and a stop gives them `grace`.
  void finish_starting(std::chrono::milliseconds grace);
  /// No request is in progress any longer, so what is left of the grace is not needed.
  void finish_serving();
  void wait_for_stop();
  /// Whether a SIGHUP came since the last call. Waits for one for at most `longest`.
  bool wait_for_hangup(const std::stop_token& stop, std::chrono::milliseconds longest);

 private:
  enum class Stage { starting, serving, stopping, closing, ended };

  void receive();

  sigset_t signals_{};
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Stage stage_ = Stage::starting;
  std::chrono::milliseconds grace_{};
  bool hung_up_ = false;
  std::thread thread_;
};

}  // namespace hostfit::server
