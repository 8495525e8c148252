#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Requests and responses as plain values, so that routes know nothing of the HTTP library.
#include "support/descriptor.hpp"

namespace hostfit::server::http {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;  ///< HEAD arrives as "GET", and its body is dropped on the way out.
  std::string path;    ///< Percent-decoded, without the query.
  Fields query;        ///< Percent-decoded.
  Fields headers;
  std::string body;
  std::string address;  ///< The client's, also behind a trusted proxy.
  std::string origin;   ///< The server as the client named it, such as "https://example.org".

  /// The first header of that name, in any case; empty when there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
};

struct FilePart {
  std::shared_ptr<const Descriptor> descriptor;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Fields headers;
  std::optional<FilePart> file;  ///< Sent in place of `body`.
};

Response html_response(int status, std::string html);
Response json_response(int status, std::string json);
Response xml_response(int status, std::string xml);
/// `{"error": message}`.
Response error_response(int status, std::string_view message);

}  // namespace hostfit::server::http
