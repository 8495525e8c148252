#pragma once

#include <sys/socket.h>

#include <functional>

#include "support/descriptor.hpp"

namespace hostfit::server::http {

/// When `accept` finds no free descriptor, libmicrohttpd stops accepting until a connection closes,
/// or with none open tries again without end. Callers would wait with no answer either way.
class SpareDescriptor {
 public:
  struct Callers {
    std::function<void(Descriptor socket, const sockaddr& peer, socklen_t size)> admit;
    /// The socket is closed when it returns.
    std::function<void(const Descriptor& socket, const sockaddr& peer)> turn_away;
  };

  SpareDescriptor();

  /// Accepts the callers who are waiting at `listener`. For each that finds no free descriptor,
  /// the spare one is given up for long enough to say so.
  void attend(const Descriptor& listener, const Callers& callers);

 private:
  Descriptor spare_;
};

}  // namespace hostfit::server::http
