#pragma once

#include <string_view>

#include "http/server.hpp"
#include "routes/call.hpp"

namespace hostfit::server {

/// Who calls a route, which decides the form of its refusals.
enum class Audience { json_reader, boinc_scheduler, boinc_accounts };

struct Route {
  std::string_view name;  ///< In logs and metrics.
  std::string_view method;
  std::string_view path;  ///< With a final slash, all paths below it.
  http::Lane lane = http::Lane::pages;
  /// Null for the routes that `Service` answers itself or passes to the web page.
  http::Response (*answer)(Call&) = nullptr;
  Audience audience = Audience::json_reader;
};

/// The route named "page" takes every path that no other does.
const Route& find_route(std::string_view path);
/// The same for a gateway, which passes /cgi on, and has neither trials nor accounts of its own.
const Route& find_gateway_route(std::string_view path);

/// A refusal in the form that the route's callers understand.
http::Response refusal_response(const Route& route, const http::Refusal& refusal);

}  // namespace hostfit::server
