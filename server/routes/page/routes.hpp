#pragma once

#include <memory>
#include <string_view>

#include "http/message.hpp"
#include "support/json.hpp"

namespace hostfit::server {
class Store;
struct Project;
}  // namespace hostfit::server

// The routes that feed the page. Each throws `InputError` for a bad request.
namespace hostfit::server::web {

class SweepDesk;

/// One request, with all that a route may use.
struct PageCall {
  const http::Request& request;
  const std::shared_ptr<const Project>& project;
  Store& store;
  SweepDesk& desk;
  bool has_admin_token = false;  ///< Whether the server has one.
};

inline http::Response answer(const Json& body) {
  return http::json_response(200, to_json_line(body));
}

inline constexpr const char* class_file_name = "plan_class_spec.xml";

/// The request's body, unless it is longer than a project's class file may be.
std::string_view posted_classes(const PageCall& call);

// project_routes.cpp
http::Response get_project(const PageCall& call);
http::Response get_class_file(const PageCall& call);
http::Response post_lint(const PageCall& call);

// host_routes.cpp
http::Response post_judge(const PageCall& call);
http::Response get_hosts(const PageCall& call);
http::Response get_host(const PageCall& call);

// fleet_routes.cpp
http::Response get_fleet(const PageCall& call);
http::Response get_census(const PageCall& call);
http::Response get_coverage(const PageCall& call);
http::Response get_failures(const PageCall& call);
http::Response post_diff(const PageCall& call);

}  // namespace hostfit::server::web
