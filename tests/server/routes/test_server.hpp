#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/process.hpp"

namespace hostfit::test {

struct HttpReply {
  int status = 0;  ///< 0 when no answer came.
  std::string body;
  std::map<std::string, std::string> headers;  ///< Names in lower case.
};

/// Each is "Name: value".
using HttpHeaders = std::vector<std::string>;

/// The path is sent as it is written, and redirects are not followed.
HttpReply http_get(const std::string& url, const HttpHeaders& headers = {});
HttpReply http_post(const std::string& url, std::string_view body, const HttpHeaders& headers = {});

/// Runs `hostfit-server init`. Throws when it fails.
void init_project(const std::filesystem::path& project);

/// `hostfit-server serve`, on a free loopback port unless `flags` has a `--listen`. It is ready
/// when the constructor returns, and is killed with the object.
class TestServer {
 public:
  explicit TestServer(const std::filesystem::path& project,
                      const std::vector<std::string>& flags = {}, const Launch& launch = {});

  /// "http://127.0.0.1:PORT/", and then `path`.
  [[nodiscard]] std::string url(std::string_view path = {}) const;
  [[nodiscard]] int port() const;
  [[nodiscard]] std::string log() const { return process_.err(); }
  Process& process() { return process_; }

  /// `path` has no leading slash.
  HttpReply get(std::string_view path, const HttpHeaders& headers = {}) const;
  HttpReply post(std::string_view path, std::string_view body,
                 const HttpHeaders& headers = {}) const;

 private:
  Process process_;
  std::string url_;
};

}  // namespace hostfit::test
