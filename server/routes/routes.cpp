#include "routes/routes.hpp"

#include <array>

#include "routes/api/api_routes.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "routes/boinc/boinc_routes.hpp"

namespace hostfit::server {
namespace {

using http::Lane;

constexpr auto routes = std::to_array<Route>({
    {"scheduler", "POST", "/cgi", Lane::hosts, answer_scheduler_request, Audience::boinc_scheduler},
    {"report", "POST", "/api/v1/report", Lane::hosts, answer_report},
    {"select", "POST", "/api/v1/select", Lane::pages, answer_select},
    {"download", "GET", download_folder, Lane::immediate, answer_download},
    {"project_config", "GET", "/get_project_config.php", Lane::immediate, answer_project_config,
     Audience::boinc_accounts},
    {"lookup_account", "GET", "/lookup_account.php", Lane::hosts, answer_account_lookup,
     Audience::boinc_accounts},
    {"create_account", "GET", "/create_account.php", Lane::hosts, answer_account_creation,
     Audience::boinc_accounts},
    {"health", "GET", "/healthz", Lane::status},
    {"metrics", "GET", "/metrics", Lane::status},
});

constexpr Route page{.name = "page"};

http::Response answer_left_to_boinc(Call& /*call*/) {
  return http::error_response(404,
                              "this server stands in front of a BOINC project, and has no trials "
                              "or accounts of its own; add the project in BOINC's client");
}

constexpr Route passed_on{.name = "gateway",
                          .path = "/cgi",
                          .lane = Lane::detached,
                          .audience = Audience::boinc_scheduler};
constexpr Route left_to_boinc{
    .name = "closed", .lane = Lane::immediate, .answer = answer_left_to_boinc};

/// For a request that will be refused again until somebody changes something.
constexpr std::chrono::seconds lasting_refusal_delay{3600};

}  // namespace

const Route& find_route(std::string_view path) {
  for (const Route& route : routes) {
    if (route.path.ends_with('/') ? path.starts_with(route.path) : path == route.path) return route;
  }
  return page;
}

const Route& find_gateway_route(std::string_view path) {
  if (path == passed_on.path) return passed_on;
  const Route& route = find_route(path);
  const bool keeps_hosts = route.lane == Lane::hosts || route.audience == Audience::boinc_accounts;
  return keeps_hosts ? left_to_boinc : route;
}

http::Response refusal_response(const Route& route, const http::Refusal& refusal) {
  const bool may_pass = refusal.retry_after.count() > 0;
  http::Response response;
  switch (route.audience) {
    case Audience::boinc_scheduler:
      response = http::xml_response(
          200, write_boinc_refusal("Refused: " + refusal.message,
                                   may_pass ? refusal.retry_after : lasting_refusal_delay,
                                   refusal.status >= 500));
      break;
    case Audience::boinc_accounts:
      response = account_back_off(refusal.message);
      break;
    case Audience::json_reader:
      response = http::error_response(refusal.status, refusal.message);
      break;
  }
  if (may_pass) {
    response.headers.emplace_back("Retry-After", std::to_string(refusal.retry_after.count()));
  }
  return response;
}

}  // namespace hostfit::server
