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

/// The offer with nothing left in it that the project has not signed and `host` has not reported,
/// but for numbers. Throws `ServiceError` when its files or arguments are not those that were
/// signed.
report::Offer vetted_for_running(const ProjectKeys& keys, report::Offer offer, const Host& host);

}  // namespace hostfit::client
