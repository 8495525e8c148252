#include "http/spare_descriptor.hpp"

#include <sys/eventfd.h>

#include <cerrno>
#include <utility>

namespace hostfit::server::http {
namespace {

Descriptor any_descriptor() { return Descriptor(eventfd(0, EFD_CLOEXEC)); }

}  // namespace

SpareDescriptor::SpareDescriptor() : spare_(any_descriptor()) {}

void SpareDescriptor::attend(const Descriptor& listener, const Callers& callers) {
  constexpr int most_at_once = 256;
  sockaddr_storage storage{};
  auto& peer = reinterpret_cast<sockaddr&>(storage);
  socklen_t size = 0;
  const auto next_caller = [&] {
    size = sizeof storage;
    return Descriptor(accept4(listener.get(), &peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK));
  };
  // Another thread may have taken its place while it was given up.
  if (!spare_) spare_ = any_descriptor();
  for (int count = 0; count < most_at_once; ++count) {
    if (Descriptor socket = next_caller()) {
      callers.admit(std::move(socket), peer, size);
      continue;
    }
    if (errno != EMFILE && errno != ENFILE) return;
    spare_ = Descriptor();
    bool was_waiting = false;
    if (const Descriptor socket = next_caller()) {
      callers.turn_away(socket, peer);
      was_waiting = true;
    }
    spare_ = any_descriptor();
    if (!was_waiting) return;
  }
}

}  // namespace hostfit::server::http
