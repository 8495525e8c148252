// Reads each file that is named, and compares the CPU time with that of `objdump -d`.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>

#include "binaries/binary.hpp"

namespace {

struct Cost {
  double seconds = 0;
  double peak_mib = 0;
};

/// Runs `work` in a process of its own, so that its memory can be told apart.
Cost cost_of(const std::function<int()>& work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) _exit(std::freopen("/dev/null", "w", stdout) != nullptr ? work() : 1);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) {
    throw std::runtime_error("a run failed");
  }
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

void compare(const char* file) {
  const std::filesystem::path path = file;
  const Cost ours = cost_of([&] { return hostfit::binaries::read_binary(path).images.empty(); });
  const Cost theirs = cost_of([&] { return execlp("objdump", "objdump", "-d", file, nullptr); });
  fmt::print("{:<28} {:>8.1f} {:>9.3f} {:>9.1f} {:>9.2f} {:>9.1f} {:>7.1f}\n",
             path.filename().string(), static_cast<double>(file_size(path)) / (1 << 20),
             ours.seconds, ours.peak_mib, theirs.seconds, theirs.peak_mib,
             theirs.seconds / ours.seconds);
}

}  // namespace

int main(int argc, char** argv) try {
  fmt::print("{:<28} {:>8} {:>9} {:>9} {:>9} {:>9} {:>7}\n", "file", "MiB", "read s", "peak MiB",
             "objdump s", "peak MiB", "ratio");
  for (const char* file : std::span(argv + 1, argv + argc)) compare(file);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
