#pragma once

#include <string>
#include <vector>

#include "routes/service.hpp"
#include "server/routes/fixtures.hpp"

namespace hostfit::test {

/// The first request of a host of that account.
inline server::http::Request call_of(const std::string& account) {
  return {.method = "POST",
          .path = "/cgi",
          .body = replaced(recorded_request("success/1-request.xml"), "<authenticator>",
                           "<authenticator>" + account)};
}

/// The bodies of the answers to requests that one thread took together.
inline std::vector<std::string> answer_together(
    server::Service& service, const std::vector<server::http::Request>& requests) {
  std::vector<server::http::Response> responses(requests.size());
  std::vector<server::http::Exchange> exchanges;
  exchanges.reserve(requests.size());
  for (std::size_t at = 0; at < requests.size(); ++at) {
    exchanges.push_back({requests[at], responses[at]});
  }
  service.answer(exchanges);
  std::vector<std::string> bodies;
  bodies.reserve(responses.size());
  for (const server::http::Response& response : responses) bodies.push_back(response.body);
  return bodies;
}

}  // namespace hostfit::test
