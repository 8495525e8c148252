#include "server/routes/test_server.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>

#include "harness/paths.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

std::size_t append_to(char* bytes, std::size_t /*size*/, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, count);
  return count;
}

HttpReply exchange(const std::string& url, std::optional<std::string_view> body,
                   const HttpHeaders& headers) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  curl_slist* lines = nullptr;
  for (const std::string& header : headers) lines = curl_slist_append(lines, header.c_str());
  HttpReply reply;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(patience.count()));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  if (body) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->empty() ? "" : &body->front());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(body->size()));
  }
  curl_easy_perform(curl);
  curl_slist_free_all(lines);

  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
    reply.headers[to_lower(header->name)] = header->value;
  }
  return reply;
}

std::vector<std::string> serve_command(const std::filesystem::path& project,
                                       const std::vector<std::string>& flags) {
  std::vector<std::string> command{program_path("hostfit-server"), "serve", project};
  command.insert(command.end(), flags.begin(), flags.end());
  if (std::ranges::count(flags, "--listen") == 0) {
    command.insert(command.end(), {"--listen", "127.0.0.1:0"});
  }
  return command;
}

}  // namespace

HttpReply http_get(const std::string& url, const HttpHeaders& headers) {
  return exchange(url, std::nullopt, headers);
}

HttpReply http_post(const std::string& url, std::string_view body, const HttpHeaders& headers) {
  return exchange(url, body, headers);
}

void init_project(const std::filesystem::path& project) {
  const Finished init = run({program_path("hostfit-server"), "init", project});
  if (init.status != 0) throw std::runtime_error("init failed: " + init.err);
}

TestServer::TestServer(const std::filesystem::path& project, const std::vector<std::string>& flags,
                       const Launch& launch)
    : process_(serve_command(project, flags), launch) {
  eventually([this] { return contains(process_.out(), "\n") || !process_.running(); });
  constexpr std::string_view lead = "listening on ";
  const std::string out = process_.out();
  if (!out.starts_with(lead)) throw std::runtime_error("the server did not start: " + log());
  url_ = out.substr(lead.size(), out.find('\n') - lead.size());
}

std::string TestServer::url(std::string_view path) const { return url_ + std::string(path); }

int TestServer::port() const { return std::stoi(url_.substr(url_.rfind(':') + 1)); }

HttpReply TestServer::get(std::string_view path, const HttpHeaders& headers) const {
  return http_get(url(path), headers);
}

HttpReply TestServer::post(std::string_view path, std::string_view body,
                           const HttpHeaders& headers) const {
  return http_post(url(path), body, headers);
}

}  // namespace hostfit::test
