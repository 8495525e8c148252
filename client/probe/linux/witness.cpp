#include "probe/witness.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "probe/platform.hpp"
#include "probe/protocol.hpp"

namespace hostfit::probe {
namespace {

constexpr const char* cxx_library_name = "libstdc++.so.6";

/// Null when it is not loaded.
const link_map* loaded_library(const char* name) {
  void* const handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  link_map* map = nullptr;
  if (handle != nullptr) dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map;
}

/// The C library's own versions of the functions at the end of this file.
struct Originals {
  template <class Function>
  static Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  }
  using Open = int(const char*, int, ...);
  using OpenStream = FILE*(const char*, const char*);

  DIR* (*opendir)(const char*) = next<DIR*(const char*)>("opendir");
  int (*access)(const char*, int) = next<int(const char*, int)>("access");
  Open* open = next<Open>("open");
  Open* open64 = next<Open>("open64");
  OpenStream* fopen = next<OpenStream>("fopen");
  OpenStream* fopen64 = next<OpenStream>("fopen64");
};

const Originals& originals() {
  static const Originals functions;
  return functions;
}

/// Set in the main thread only, since asking who calls could block a driver's own threads.
thread_local const char* watched_loader = nullptr;

bool is_in_loader(const void* code) {
  Dl_info owner{};
  return watched_loader != nullptr && dladdr(code, &owner) != 0 &&
         std::string_view(owner.dli_fname) == watched_loader;
}

/// Names that any thread may add to.
class Notes {
 public:
  void add(std::string_view name) {
    constexpr std::size_t most_names = 1000;
    // In a driver's forked child the lock may be held for ever.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && names_.size() < most_names) names_.emplace(name);
  }

  void say_each(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& name : names_) say(key, name);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> names_;
};

struct Inputs {
  Notes files;
  Notes variables;
};

/// Null until they are watched.
std::atomic<Inputs*> inputs = nullptr;

bool is_lasting_file(std::string_view path) {
  return path.starts_with('/') && !path.starts_with("/proc/") && !path.starts_with("/sys/") &&
         !path.starts_with("/dev/");
}

/// Also one that is missing, since a file of settings can break a driver by appearing.
void note_file(const char* path) {
  if (inputs != nullptr && path != nullptr && is_lasting_file(path)) inputs.load()->files.add(path);
}

void note_opening(const char* path, int flags) {
  if ((flags & O_ACCMODE) == O_RDONLY) note_file(path);
}

std::optional<double> seconds_awaited() {
  std::optional<double> sum;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    double running = 0;
    double waiting = 0;
    std::ifstream(thread.path() / "schedstat") >> running >> waiting;
    // A kernel that does not count gives zeros.
    if (running > 0) sum = sum.value_or(0) + waiting / 1e9;
  }
  return sum;
}

}  // namespace

void load_cxx_library() {
  dlopen(cxx_library_name, RTLD_LAZY | RTLD_GLOBAL);
  say_cxx_library();
}

void say_cxx_library() {
  if (const link_map* library = loaded_library(cxx_library_name)) {
    say(key::cxx_library, library->l_name);
  }
}

void watch_loader() {
  const link_map* const loader = loaded_library(opencl_loader_name);
  if (loader == nullptr) return;
  say(key::loader, loader->l_name);
  watched_loader = loader->l_name;
}

bool is_absent(const char* library) { return loaded_library(library) == nullptr; }

void watch_inputs() {
  static Inputs noted;
  inputs = &noted;
}

void say_inputs() {
  const auto say_library = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    if (is_lasting_file(library->dlpi_name)) say(key::file, library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(say_library, nullptr);
  inputs.load()->files.say_each(key::file);
  inputs.load()->variables.say_each(key::variable);
}

ProcessorTime processor_time() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return {static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9,
          seconds_awaited()};
}

// The dynamic linker prefers a program's own functions, so the loader and the drivers call these in
// place of the C library's. Each passes the call on unchanged. The labels give the exact symbols,
// which the C library's headers would rename on 32-bit systems.
#pragma GCC visibility push(default)
DIR* watched_opendir(const char* path) __asm__("opendir");
int watched_access(const char* path, int mode) __asm__("access");
int watched_open(const char* path, int flags, mode_t mode) __asm__("open");
int watched_open64(const char* path, int flags, mode_t mode) __asm__("open64");
FILE* watched_fopen(const char* path, const char* mode) __asm__("fopen");
FILE* watched_fopen64(const char* path, const char* mode) __asm__("fopen64");
char* watched_getenv(const char* name) __asm__("getenv");
#pragma GCC visibility pop

DIR* watched_opendir(const char* path) {
  if (is_in_loader(__builtin_return_address(0))) say(key::loader_folder, path);
  return originals().opendir(path);
}

// This is how a compiler finds its linker.
int watched_access(const char* path, int mode) {
  note_file(path);
  return originals().access(path, mode);
}

int watched_open(const char* path, int flags, mode_t mode) {
  note_opening(path, flags);
  return originals().open(path, flags, mode);
}

int watched_open64(const char* path, int flags, mode_t mode) {
  note_opening(path, flags);
  return originals().open64(path, flags, mode);
}

FILE* watched_fopen(const char* path, const char* mode) {
  if (*mode == 'r') note_file(path);
  return originals().fopen(path, mode);
}

FILE* watched_fopen64(const char* path, const char* mode) {
  if (*mode == 'r') note_file(path);
  return originals().fopen64(path, mode);
}

// An allocator calls this as it starts, when looking up the original would call the allocator.
char* watched_getenv(const char* name) {
  if (inputs != nullptr) inputs.load()->variables.add(name);
  return secure_getenv(name);
}

}  // namespace hostfit::probe
