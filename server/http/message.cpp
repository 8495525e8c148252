#include "http/message.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server::http {

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equals_any_case(key, name)) return value;
  }
  return {};
}

std::optional<std::string_view> Request::parameter(std::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return std::nullopt;
}

Response html_response(int status, std::string html) {
  return {status, "text/html; charset=utf-8", std::move(html)};
}

Response json_response(int status, std::string json) {
  return {status, "application/json", std::move(json)};
}

Response xml_response(int status, std::string xml) { return {status, "text/xml", std::move(xml)}; }

Response error_response(int status, std::string_view message) {
  return json_response(status, to_json_line({{"error", message}}) + '\n');
}

}  // namespace hostfit::server::http
