#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/message.hpp"

namespace hostfit::server {

class Store;
struct Project;

namespace web {
class SweepDesk;
}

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
                                       std::string_view scheduler_url,
                                       std::string_view admin_token);

 private:
  Store& store_;
  std::unique_ptr<web::SweepDesk> desk_;
};

}  // namespace hostfit::server
