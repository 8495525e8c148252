#include "routes/page/web.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "catalog/project.hpp"
#include "protocol/crypto.hpp"
#include "routes/page/assets.hpp"
#include "routes/page/routes.hpp"
#include "routes/page/sweep_desk.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

enum class Access { anyone, admin };

struct PageRoute {
  std::string_view method;
  std::string_view path;
  Access access;
  http::Response (*answer)(const web::PageCall&);
};

constexpr auto routes = std::to_array<PageRoute>({
    {"GET", "/api/page/project", Access::anyone, web::get_project},
    {"POST", "/api/page/judge", Access::anyone, web::post_judge},
    {"GET", "/api/page/fleet", Access::admin, web::get_fleet},
    {"GET", "/api/page/census", Access::admin, web::get_census},
    {"GET", "/api/page/coverage", Access::admin, web::get_coverage},
    {"GET", "/api/page/findings", Access::admin, web::get_findings},
    {"GET", "/api/page/versions", Access::admin, web::get_versions},
    {"GET", "/api/page/rollouts", Access::admin, web::get_rollouts},
    {"GET", "/api/page/failures", Access::admin, web::get_failures},
    {"GET", "/api/page/hosts", Access::admin, web::get_hosts},
    {"GET", "/api/page/host", Access::admin, web::get_host},
    {"GET", "/api/page/gateway", Access::admin, web::get_gateway},
    {"GET", "/api/page/status", Access::admin, web::get_status},
    {"POST", "/api/page/resume", Access::admin, web::post_resume},
    {"GET", "/api/page/group", Access::admin, web::get_group},
    {"POST", "/api/page/draft-group", Access::admin, web::post_draft_group},
    {"POST", "/api/page/draft-host", Access::admin, web::post_draft_host},
    {"GET", "/api/page/class-file", Access::admin, web::get_class_file},
    {"POST", "/api/page/lint", Access::admin, web::post_lint},
    {"POST", "/api/page/diff", Access::admin, web::post_diff},
});

http::Response with_header(http::Response response, std::string_view name, std::string_view value) {
  response.headers.emplace_back(name, value);
  return response;
}

http::Response wrong_method(std::string_view allowed) {
  return with_header(http::error_response(405, fmt::format("this route takes {}", allowed)),
                     "Allow", allowed);
}

/// Digests are compared, so that the time taken tells neither the token's bytes nor its length.
bool bears_token(const http::Request& request, std::string_view token) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = request.header("Authorization");
  if (!equals_any_case(header.substr(0, scheme.size()), scheme)) return false;
  const std::string offered = sha256_hex(trim(header.substr(scheme.size())));
  const std::string expected = sha256_hex(token);
  return CRYPTO_memcmp(offered.data(), expected.data(), expected.size()) == 0;
}

http::Response dispatch(const PageRoute& route, const web::PageCall& call, std::string_view token) {
  if (call.request.method != route.method) return wrong_method(route.method);
  if (route.access == Access::anyone) return route.answer(call);
  if (token.empty()) {
    return http::error_response(403,
                                "the fleet's pages are closed, since there is no keys/admin_token: "
                                "run `hostfit-server init PROJECT`");
  }
  if (!bears_token(call.request, token)) {
    return with_header(http::error_response(401, "this route needs the admin token"),
                       "WWW-Authenticate", "Bearer");
  }
  return route.answer(call);
}

}  // namespace

Web::Web(Store& store) : store_(store), desk_(std::make_unique<web::SweepDesk>()) {}

Web::~Web() = default;

std::optional<http::Response> Web::handle(const http::Request& request,
                                          const std::shared_ptr<const Project>& project,
                                          std::string_view scheduler_url,
                                          std::string_view admin_token, const ServerParts& parts) {
  const bool is_get = request.method == "GET";
  if (request.path == "/") {
    return is_get ? web::master_page(project->name, scheduler_url) : wrong_method("GET");
  }
  const auto* route = std::ranges::find(routes, request.path, &PageRoute::path);
  if (route == routes.end()) return is_get ? web::asset(request) : std::nullopt;

  const web::PageCall call{request,       project,    store_,          *desk_, !admin_token.empty(),
                           parts.gateway, parts.live, parts.experience};
  return with_header(dispatch(*route, call, admin_token), "Cache-Control", "no-store");
}

}  // namespace hostfit::server
