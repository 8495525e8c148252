#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/message.hpp"

namespace hostfit::server {

class Experience;
class LiveProject;
class Store;
struct Project;

namespace gateway {
class Gateway;
}

namespace web {
class SweepDesk;
}

/// The parts of a running server that the page tells about. Any may be null.
struct ServerParts {
  const gateway::Gateway* gateway = nullptr;
  const LiveProject* live = nullptr;
  const Experience* experience = nullptr;
};

/// The web page, its files, and the routes below /api/page/ that feed it. Any number of threads
/// may call it at once.
class Web {
 public:
  /// `store` must outlive the object.
  explicit Web(Store& store);
  Web(const Web&) = delete;
  Web& operator=(const Web&) = delete;
  ~Web();

  /// Nothing when the path is not one of the page's. `scheduler_url` is absolute: the page is
  /// also BOINC's master page. With an empty `admin_token` the fleet's pages stay closed.
  /// Throws `InputError` and `ServiceError`.
  std::optional<http::Response> handle(const http::Request& request,
                                       const std::shared_ptr<const Project>& project,
                                       std::string_view scheduler_url, std::string_view admin_token,
                                       const ServerParts& parts = {});

 private:
  Store& store_;
  std::unique_ptr<web::SweepDesk> desk_;
};

}  // namespace hostfit::server
