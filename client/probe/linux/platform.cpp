#include "probe/platform.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "process/linux/keeper.hpp"

namespace hostfit::probe {
namespace {

int channel = -1;
pid_t own_id = 0;

const Library& loader() {
  static const Library library(opencl_loader_name);
  return library;
}

}  // namespace

const char* const opencl_loader_name = "libOpenCL.so.1";
const char* const cuda_library_name = "libcuda.so.1";
const char* const nvml_library_name = "libnvidia-ml.so.1";

bool open_channel() {
  // Out of the way of a driver that writes to, or closes, low descriptors that it never opened.
  constexpr int far_descriptor = 100;
  channel = fcntl(client::answers_fd, F_DUPFD_CLOEXEC, far_descriptor);
  close(client::answers_fd);
  own_id = getpid();
  return channel >= 0;
}

void say(std::string_view key, std::string_view value) {
  // A driver forked, and let both halves return to us.
  if (getpid() != own_id) _exit(0);
  const std::string answer =
      std::string(key).append(" ").append(value.substr(0, value.find('\0'))) + '\0';
  for (std::string_view rest = answer; !rest.empty();) {
    const ssize_t written = write(channel, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) _exit(1);
    if (written > 0) rest.remove_prefix(written);
  }
}

void leave(int status) { _exit(status); }

std::string loader_error() { return loader().error(); }

void* loader_function(const char* name) { return loader().find<void*>(name); }

Library::Library(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) error_ = dlerror();
}

void* Library::address_of(const char* function) const {
  return handle_ != nullptr ? dlsym(handle_, function) : nullptr;
}

}  // namespace hostfit::probe
