#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hostfit::client {

using Seconds = std::chrono::duration<double>;

/// A program to run. Its standard input is empty.
struct ChildSpec {
  std::filesystem::path program;  ///< A path: PATH is not searched. Relative to our own folder.
  std::vector<std::string> arguments;
  /// Changes to our own environment. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::filesystem::path folder;  ///< Where it starts; empty for our own folder.
  Seconds time_limit{60};
  /// Gives it a channel of its own for answers, which libraries that print cannot disturb.
  bool answers = false;
  /// The time limit starts afresh with each answer.
  bool answers_restart_clock = false;
  /// Files and then empty folders to remove once it has ended; on Linux, even if we are killed.
  std::vector<std::filesystem::path> scratch;
};

enum class Ending { exited, crashed, timed_out, not_started };

/// Of standard output and error the last bytes are kept, and of the answers the first.
inline constexpr std::size_t max_child_output = std::size_t{1} << 20U;

struct ChildResult {
  Ending ending = Ending::not_started;
  int code =
      0;  ///< The exit status, the signal of a crash, or the error that kept it from starting.
  std::string out;
  std::string err;
  std::string answers;
  Seconds elapsed{};
  Seconds cpu_time{};
};

/// Runs a program to its end or its time limit. It, and every process that it started, is gone on
/// return, and also when we are interrupted or killed. Several threads may call this at once.
ChildResult run_child(const ChildSpec& spec);

/// "exited with status 3", "crashed (SIGSEGV)", "ran out of time" or "could not start: …".
std::string describe_ending(const ChildResult& result);

/// The exit status by which this system's admins know a crash with that `ChildResult::code`.
int status_of_crash(int code);

/// The file that this process was started from.
std::filesystem::path own_executable();

}  // namespace hostfit::client
