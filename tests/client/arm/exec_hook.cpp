// Preloaded into every process of an emulated test run, native and ARM alike, this starts ARM
// programs through qemu. That is binfmt_misc's job, but a test must not change the kernel.
// It runs between fork and exec, so it allocates nothing; and it needs no C++ library.
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdarg>
#include <cstring>

namespace {

using Words = char* const*;

template <class Function>
Function* original(Function* /*ours*/, const char* name) noexcept {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// qemu looks an absolute path up under a lock, which another thread may hold at a fork, and so for
/// ever in the child. The same path by way of enough ".." takes no lock.
class RelativePath {
 public:
  explicit RelativePath(const char* path) {
    char* end = text_.data();
    for (int level = 0; *path == '/' && level < deepest_folder; ++level) end = stpcpy(end, "../");
    std::strncpy(end, path, PATH_MAX - 1);
  }
  [[nodiscard]] const char* c_str() const { return text_.data(); }

 private:
  static constexpr int deepest_folder = 32;
  std::array<char, 3 * deepest_folder + PATH_MAX> text_{};
};

const char* emulator_for(const char* program) {
  const RelativePath path(program);
  if (std::strchr(program, '/') == nullptr || access(path.c_str(), X_OK) != 0) return nullptr;
  Elf32_Ehdr header{};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_elf = read(file, &header, sizeof header) == sizeof header &&
                      std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  close(file);
  if (is_elf && header.e_machine == EM_AARCH64) return "/usr/bin/qemu-aarch64";
  return is_elf && header.e_machine == EM_ARM ? "/usr/bin/qemu-arm" : nullptr;
}

/// Calls `start` with the program and its arguments, or with qemu and then those.
template <class Start>
int through_emulator(const char* program, Words arguments, Start start) {
  const char* const emulator = emulator_for(program);
  if (emulator == nullptr) return start(program, arguments);
  std::array<const char*, 256> words{emulator, "-0", arguments[0], program};
  for (std::size_t from = 1, to = 4; arguments[from] != nullptr; ++from, ++to) {
    if (to + 1 == words.size()) __builtin_trap();
    words[to] = arguments[from];
  }
  return start(emulator, const_cast<Words>(words.data()));
}

const auto real_execve = original(execve, "execve");
const auto real_execvp = original(execvp, "execvp");
const auto real_posix_spawnp = original(posix_spawnp, "posix_spawnp");

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  // The one file that the client opens after a fork.
  if (std::strstr(path, "/proc/self/task/") == path) {
    return openat(AT_FDCWD, RelativePath(path).c_str(), flags);
  }
  return openat(AT_FDCWD, path, flags, mode);
}

int execve(const char* program, Words arguments, Words environment) noexcept {
  return through_emulator(program, arguments, [&](const char* path, Words words) {
    return real_execve(path, words, environment);
  });
}

int execv(const char* program, Words arguments) noexcept {
  return execve(program, arguments, environ);
}

int execvp(const char* program, Words arguments) noexcept {
  return through_emulator(program, arguments, real_execvp);
}

int posix_spawnp(pid_t* id, const char* program, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, Words arguments, Words environment) {
  return through_emulator(program, arguments, [&](const char* path, Words words) {
    return real_posix_spawnp(id, path, actions, attributes, words, environment);
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
