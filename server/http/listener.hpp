#pragma once

#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace hostfit::server::http {

struct Listener {
  Descriptor socket;
  std::string origin;  ///< "http://ADDR:PORT", with the port that was really taken.
};

/// Listens on "ADDR:PORT" or "[ADDR]:PORT"; without an address, on 127.0.0.1.
/// Throws `InputError` for a bad address, and `ServiceError` when it cannot be had.
Listener listen_on(std::string_view endpoint);

}  // namespace hostfit::server::http
