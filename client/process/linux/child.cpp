#include "process/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <map>
#include <system_error>
#include <utility>

#include "process/linux/keeper.hpp"

namespace hostfit::client {
namespace {

using Clock = std::chrono::steady_clock;

/// How long a killed child may take to go. One that is stuck in a kernel driver never does.
constexpr Seconds grace{3};

/// Strings, with the null-terminated array of pointers that `execve` takes.
class StringArray {
 public:
  explicit StringArray(std::vector<std::string> strings) : strings_(std::move(strings)) {
    for (std::string& text : strings_) pointers_.push_back(text.data());
    pointers_.push_back(nullptr);
  }
  StringArray(const StringArray&) = delete;
  StringArray& operator=(const StringArray&) = delete;

  [[nodiscard]] std::span<char* const> items() const { return {pointers_.data(), strings_.size()}; }

 private:
  std::vector<std::string> strings_;
  std::vector<char*> pointers_;
};

/// Our end and the keeper's end of each of its descriptors.
class Channels {
 public:
  Channels() {
    ours.fill(-1);
    theirs.fill(-1);
    theirs[input_fd] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int number = out_fd; number < keeper_fd_count; ++number) {
      std::array ends{-1, -1};
      const int status = number == lifeline_fd
                             ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                             : pipe2(ends.data(), O_CLOEXEC);
      if (status != 0) error = errno;
      ours[number] = ends[0];
      theirs[number] = ends[1];
    }
  }
  Channels(const Channels&) = delete;
  Channels& operator=(const Channels&) = delete;
  ~Channels() {
    close_all(ours);
    close_all(theirs);
  }

  static void close_all(std::array<int, keeper_fd_count>& ends) {
    for (int& end : ends) {
      if (end >= 0) close(std::exchange(end, -1));
    }
  }

  std::array<int, keeper_fd_count> ours{};
  std::array<int, keeper_fd_count> theirs{};
  int error = 0;
};

std::vector<std::string> command_of(const ChildSpec& spec) {
  std::error_code ignored;
  std::vector<std::string> command{std::filesystem::absolute(spec.program, ignored).string()};
  command.insert(command.end(), spec.arguments.begin(), spec.arguments.end());
  return command;
}

std::vector<std::string> environment_of(const ChildSpec& spec) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!spec.environment.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : spec.environment) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

pid_t start_keeper(const ChildSpec& spec, const Channels& channels) {
  const StringArray arguments(command_of(spec));
  const StringArray environment(environment_of(spec));
  const StringArray scratch({spec.scratch.begin(), spec.scratch.end()});
  const pid_t keeper = fork();
  if (keeper != 0) return keeper;
  become_keeper({.arguments = arguments.items().data(),
                 .environment = environment.items().data(),
                 .folder = spec.folder.empty() ? nullptr : spec.folder.c_str(),
                 .scratch = scratch.items(),
                 .descriptors = channels.theirs,
                 .pass_answers = spec.answers});
}

/// Gathers what comes down each channel.
class Listener {
 public:
  explicit Listener(const Channels& channels) {
    for (int number = 0; number < keeper_fd_count; ++number) {
      watched_[number] = {channels.ours[number], POLLIN};
    }
  }

  /// False when the time ran out before the keeper ended.
  bool listen(Seconds limit, bool answers_restart_clock) {
    auto start = Clock::now();
    while (watched_[lifeline_fd].fd >= 0) {
      const Seconds left = limit - (Clock::now() - start);
      if (left <= Seconds::zero()) return false;
      const std::size_t answered = received_[answers_fd].size();
      read_ready(std::min(left, Seconds(60)));
      if (answers_restart_clock && received_[answers_fd].size() > answered) start = Clock::now();
    }
    // The pipes are read as far as they are filled: whatever escaped the keeper may hold them open.
    constexpr int reads_for_a_full_pipe = 16;
    for (int round = 0; round < reads_for_a_full_pipe && read_ready({}); ++round) continue;
    return true;
  }

  std::string take(KeeperDescriptor number) {
    keep_within(number, max_child_output);
    return std::move(received_[number]);
  }

 private:
  bool read_ready(Seconds patience) {
    const int milliseconds = static_cast<int>(std::ceil(patience.count() * 1000));
    if (poll(watched_.data(), watched_.size(), milliseconds) <= 0) return false;
    for (int number = 0; number < keeper_fd_count; ++number) {
      if (watched_[number].revents == 0) continue;
      std::array<char, std::size_t{64} * 1024> chunk;
      const ssize_t length = read(watched_[number].fd, chunk.data(), chunk.size());
      if (length <= 0) watched_[number].fd = -1;
      received_[number].append(chunk.data(), std::max<ssize_t>(length, 0));
      // Slack for the tails spares a chatty child a copy with each read.
      keep_within(number, (number == answers_fd ? 1 : 2) * max_child_output);
    }
    return true;
  }

  void keep_within(int number, std::size_t limit) {
    std::string& text = received_[number];
    if (text.size() <= limit) return;
    text.erase(number == answers_fd ? max_child_output : 0, text.size() - max_child_output);
  }

  std::array<pollfd, keeper_fd_count> watched_{};
  std::array<std::string, keeper_fd_count> received_;
};

void read_report(const std::string& bytes, ChildResult& result) {
  // A keeper that was killed takes its child along.
  KeeperReport report{.wait_status = SIGKILL};
  if (bytes.size() == sizeof report) std::memcpy(&report, bytes.data(), sizeof report);
  result.cpu_time = Seconds(report.cpu_seconds);
  if (report.start_error != 0) {
    result.code = report.start_error;
  } else if (WIFEXITED(report.wait_status)) {
    result.ending = Ending::exited;
    result.code = WEXITSTATUS(report.wait_status);
  } else {
    result.ending = Ending::crashed;
    result.code = WTERMSIG(report.wait_status);
  }
}

/// glibc names signals only since 2.32.
std::string signal_name(int number) {
  static const std::map<int, const char*> names{
      {SIGABRT, "SIGABRT"}, {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"},
      {SIGPIPE, "SIGPIPE"}, {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},
      {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGUSR1, "SIGUSR1"}, {SIGUSR2, "SIGUSR2"},
      {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
  const auto found = names.find(number);
  return found != names.end() ? found->second : fmt::format("signal {}", number);
}

}  // namespace

ChildResult run_child(const ChildSpec& spec) {
  const auto start = Clock::now();
  Channels channels;
  if (channels.error != 0) return {.code = channels.error};
  const pid_t keeper = start_keeper(spec, channels);
  if (keeper < 0) return {.code = errno};
  Channels::close_all(channels.theirs);

  Listener listener(channels);
  const bool in_time = listener.listen(spec.time_limit, spec.answers_restart_clock);
  shutdown(channels.ours[lifeline_fd], SHUT_WR);
  if (in_time || listener.listen(grace, false)) waitpid(keeper, nullptr, 0);

  ChildResult result{.out = listener.take(out_fd),
                     .err = listener.take(err_fd),
                     .answers = listener.take(answers_fd),
                     .elapsed = Clock::now() - start};
  read_report(listener.take(lifeline_fd), result);
  if (!in_time) result.ending = Ending::timed_out;
  return result;
}

std::string describe_ending(const ChildResult& result) {
  switch (result.ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", result.code);
    case Ending::crashed:
      return fmt::format("crashed ({})", signal_name(result.code));
    case Ending::timed_out:
      return "ran out of time";
    default:
      return "could not start: " + std::generic_category().message(result.code);
  }
}

// As a shell gives it.
int status_of_crash(int code) { return 128 + code; }

std::filesystem::path own_executable() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

}  // namespace hostfit::client
