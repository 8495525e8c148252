#include "process/linux/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>

namespace hostfit::client {
namespace {

/// Does what `closefrom` does, which glibc has only since 2.34.
void close_descriptors_from(int first) {
  constexpr long close_range_call = 436;  // Old kernel headers lack its name.
  if (syscall(close_range_call, first, ~0U, 0) == 0) return;
  // Linux before 5.9. The limit can be a billion, but new descriptors take the lowest free number.
  const long end = std::min(sysconf(_SC_OPEN_MAX), 1L << 16);
  for (int descriptor = first; descriptor < end; ++descriptor) close(descriptor);
}

/// Gives the descriptors their fixed numbers, and closes all others: holding another keeper's
/// lifeline would keep that one from noticing our parent's death.
void arrange_descriptors(std::array<int, keeper_fd_count> descriptors) {
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD, keeper_fd_count);
  for (int number = 0; number < keeper_fd_count; ++number) dup2(descriptors[number], number);
  close_descriptors_from(keeper_fd_count);
  fcntl(lifeline_fd, F_SETFD, FD_CLOEXEC);
}

[[noreturn]] void become_child(const KeeperOrders& orders, int error_pipe) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  signal(SIGPIPE, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (!orders.pass_answers) close(answers_fd);
  if (orders.folder == nullptr || chdir(orders.folder) == 0) {
    execve(orders.arguments[0], orders.arguments, orders.environment);
  }
  const int error = errno;
  _exit(write(error_pipe, &error, sizeof error) < 0 ? 126 : 127);
}

/// The child's id, or -1 with the cause in `error`.
pid_t start_child(const KeeperOrders& orders, int& error) {
  std::array<int, 2> error_pipe{};
  const pid_t child = pipe2(error_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) become_child(orders, error_pipe[1]);
  if (child < 0) {
    error = errno;
    return child;
  }
  close(error_pipe[1]);
  if (read(error_pipe[0], &error, sizeof error) <= 0) error = 0;
  return child;
}

/// Leaves the child unreaped, so that the id of its process group cannot pass to a stranger.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

void wait_for_child_or_lifeline(pid_t child, int signals) {
  std::array<pollfd, 2> watched{{{lifeline_fd, POLLIN}, {signals, POLLIN}}};
  while (!has_ended(child)) {
    poll(watched.data(), watched.size(), -1);
    signalfd_siginfo received{};
    if (watched[0].revents != 0 || read(signals, &received, sizeof received) <= 0) return;
    if (received.ssi_signo != SIGCHLD) return;
  }
}

/// Kills the processes that left the child's group and fell to us. False when none are listed.
bool kill_adopted() {
  std::array<char, 4096> text{};
  // Linux before 3.17 has no /proc/thread-self.
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%d/children", getpid());
  const int list = open(path.data(), O_RDONLY);
  const ssize_t length = read(list, text.data(), text.size());
  close(list);
  for (const char* next = text.data(); next < text.data() + length;) {
    pid_t adopted = 0;
    next = std::from_chars(next, text.data() + length, adopted).ptr + 1;
    // An id that the buffer cut short lacks its closing space.
    if (adopted > 0 && next <= text.data() + length) kill(adopted, SIGKILL);
  }
  return length > 0;
}

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

void end_all(pid_t child, KeeperReport& report) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  waitpid(child, &report.wait_status, 0);
  while (waitpid(-child, nullptr, 0) > 0) continue;
  while (kill_adopted() && wait(nullptr) > 0) continue;
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  report.cpu_seconds = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
}

}  // namespace

void become_keeper(const KeeperOrders& orders) {
  // A signal to our parent's whole group, such as Ctrl-C, must not end us before the clean-up.
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGTERM}) sigaddset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  signal(SIGCHLD, SIG_DFL);
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  arrange_descriptors(orders.descriptors);

  KeeperReport report;
  const pid_t child = start_child(orders, report.start_error);
  if (child > 0) {
    wait_for_child_or_lifeline(child, signalfd(-1, &awaited, 0));
    end_all(child, report);
  }
  for (const char* path : orders.scratch) {
    if (unlink(path) != 0) rmdir(path);
  }
  send(lifeline_fd, &report, sizeof report, MSG_NOSIGNAL);
  _exit(0);
}

}  // namespace hostfit::client
