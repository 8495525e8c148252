#include "routes/page/assets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <kainjow/mustache.hpp>
#include <string>

#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::string_view asset_prefix = "/page/";
constexpr std::string_view page_template = "index.html";

// With Trusted Types required and none allowed, the browser itself refuses innerHTML and its kin.
constexpr std::string_view security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const EmbeddedFile* find_file(std::string_view name) {
  const std::span<const EmbeddedFile> files = embedded_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  return found == files.end() ? nullptr : &*found;
}

std::string media_type(std::string_view name) {
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/javascript; charset=utf-8";
}

kainjow::mustache::list names_ending_with(std::string_view ending) {
  kainjow::mustache::list names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.ends_with(ending)) names.emplace_back(std::string(file.name));
  }
  return names;
}

}  // namespace

http::Response master_page(std::string_view project_name, std::string_view scheduler_url) {
  kainjow::mustache::data values;
  values.set("project", std::string(project_name));
  values.set("scheduler", std::string(scheduler_url));
  values.set("modules", names_ending_with(".js"));
  kainjow::mustache::mustache page{std::string(find_file(page_template)->text)};

  http::Response response = http::html_response(200, page.render(values));
  response.headers.emplace_back("Content-Security-Policy", security_policy);
  response.headers.emplace_back("Referrer-Policy", "no-referrer");
  response.headers.emplace_back("Cache-Control", "no-cache");
  return response;
}

std::optional<http::Response> asset(const http::Request& request) {
  if (!request.path.starts_with(asset_prefix)) return std::nullopt;
  const EmbeddedFile* file = find_file(std::string_view(request.path).substr(asset_prefix.size()));
  if (file == nullptr || file->name == page_template) return std::nullopt;

  const std::string tag = fmt::format("\"{}\"", file->digest);
  const bool unchanged = contains(request.header("If-None-Match"), tag);
  return http::Response{.status = unchanged ? 304 : 200,
                        .content_type = media_type(file->name),
                        .body = std::string(unchanged ? std::string_view() : file->text),
                        .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

}  // namespace hostfit::server::web
