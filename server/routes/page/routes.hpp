#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "http/message.hpp"
#include "support/json.hpp"

namespace hostfit::server {
class Experience;
class LiveProject;
class Store;
enum class Basis;
struct AppVersion;
struct Extent;
struct Project;
namespace gateway {
class Gateway;
}
}  // namespace hostfit::server

// The routes that feed the page. Each throws `InputError` for a bad request.
namespace hostfit::server::web {

class SweepDesk;
struct Bulletin;

/// One request, with all that a route may use.
struct PageCall {
  const http::Request& request;
  const std::shared_ptr<const Project>& project;
  Store& store;
  SweepDesk& desk;
  bool has_admin_token = false;               ///< Whether the server has one.
  const gateway::Gateway* gateway = nullptr;  ///< Null unless the server is one.
  const LiveProject* live = nullptr;          ///< Null when no folder is followed.
  /// As the scheduler has it, so that a route for anyone need not wait for the store.
  const Experience* experience = nullptr;
};

inline http::Response answer(const Json& body) {
  return http::json_response(200, to_json_line(body));
}

/// {"refining", "progress", "age_seconds", "answer"}.
http::Response answer_with(const Bulletin& bulletin);
Json extent_to_json(const Extent& extent);

inline constexpr std::int64_t hosts_per_page = 25;

std::int64_t positive_number(std::string_view name, std::string_view text);
/// The parameter `q`, unless it is too long.
std::string_view search_text(const http::Request& request);
/// The version with that folder below apps/, such as "nbody/2.10/windows_x86_64__cuda_12".
const AppVersion& version_at(const Project& project, std::string_view path);

/// The request's body, unless it is longer than a project's class file may be.
std::string_view posted_classes(const PageCall& call);

/// A posted class file, and the project that it is tried on.
class Draft {
 public:
  explicit Draft(const PageCall& call);

  [[nodiscard]] const Project& served() const { return *project_; }
  /// The project as it would be with the draft.
  [[nodiscard]] Project drafted() const;
  [[nodiscard]] Basis basis() const { return basis_; }
  /// Tells it from every other draft of that project.
  [[nodiscard]] std::string key() const;

 private:
  std::shared_ptr<const Project> project_;
  std::string text_;
  Basis basis_{};
};

// project_routes.cpp
http::Response get_project(const PageCall& call);
http::Response get_class_file(const PageCall& call);
http::Response post_lint(const PageCall& call);

// host_routes.cpp
http::Response post_judge(const PageCall& call);
http::Response get_hosts(const PageCall& call);
http::Response get_host(const PageCall& call);
http::Response post_draft_host(const PageCall& call);

// group_routes.cpp
http::Response get_group(const PageCall& call);
http::Response post_draft_group(const PageCall& call);

// status_routes.cpp
http::Response get_status(const PageCall& call);
http::Response get_gateway(const PageCall& call);
http::Response post_resume(const PageCall& call);

// fleet_routes.cpp
http::Response get_fleet(const PageCall& call);
http::Response get_census(const PageCall& call);
http::Response get_coverage(const PageCall& call);
http::Response get_findings(const PageCall& call);
http::Response get_versions(const PageCall& call);
http::Response get_rollouts(const PageCall& call);
http::Response get_failures(const PageCall& call);
http::Response post_diff(const PageCall& call);

}  // namespace hostfit::server::web
