#pragma once

#include <string>

#include "protocol/messages.hpp"

namespace hostfit::client {

/// The project's signing key as this client first saw it, and as the server gives it now.
struct ProjectKeys {
  std::string pinned;
  std::string offered;

  /// Whether files are signed at all. Those of a project without a key are fetched, but never run.
  [[nodiscard]] bool signs() const { return !pinned.empty(); }
};

/// Throws `ServiceError` when the key has changed, or a file lacks a good signature by it.
void require_signatures(const ProjectKeys& keys, const report::Offer& offer);

}  // namespace hostfit::client
