#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sqlite3.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "server/gateway/stand_in.hpp"
#include "server/routes/fixtures.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::test {

inline constexpr std::string_view recorded_key = "0123456789abcdef0123456789abcdef";
inline constexpr server::BoincHostId recorded_host = 331;

/// `reply` with `elements` at its end.
inline std::string with_elements(const std::string& reply, std::string_view elements) {
  return replaced(reply, "</scheduler_reply>", fmt::format("{}</scheduler_reply>", elements));
}

/// A reply that accepts the account, and sends nothing.
inline std::string reply_without_work() {
  const std::string reply = recorded_round("1-reply.xml");
  return reply.substr(0, reply.find("<app>")) + "</scheduler_reply>\n";
}

inline std::string without_avx2(const std::string& request) {
  return replaced(request, " avx2 ", " ");
}

inline std::string as_raw_post(std::string_view body) {
  return fmt::format(
      "POST /cgi HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
      body.size(), body);
}

/// While it exists, nobody else can write to the SQLite file.
class WriteLock {
 public:
  explicit WriteLock(const std::filesystem::path& file) {
    sqlite3_open(file.c_str(), &database_);
    EXPECT_TRUE(eventually([this] {
      return sqlite3_exec(database_, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK;
    }));
  }
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;
  ~WriteLock() { sqlite3_close(database_); }

 private:
  sqlite3* database_ = nullptr;
};

/// The recorded project as BOINC's tools leave it, with none of hostfit's keys, and its scheduler.
class GatewayTest : public testing::Test {
 protected:
  GatewayTest() {
    project.set_classes(plan_class("v3", "<cpu_feature>avx2</cpu_feature>"));
    add_version("1.01", "v3");
  }

  void add_version(std::string_view number, std::string_view plan_class) const {
    project.write(fmt::format("apps/sieve/{0}/{1}{2}{3}/sieve_{0}_{3}", number, linux_platform,
                              plan_class.empty() ? "" : "__", plan_class),
                  "#!/bin/sh\n");
  }

  void start(std::vector<std::string> flags = {}) { start_before(boinc.url(), std::move(flags)); }

  void start_before(const std::string& upstream, std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--upstream", upstream});
    gateway.emplace(project.path(), flags);
  }

  std::string call(std::string_view request) { return gateway->post("cgi", request).body; }

  /// Sends that round's request, which is answered as it was then.
  std::string replay(int round) {
    boinc.reply_with(recorded_round(fmt::format("{}-reply.xml", round)));
    return call(recorded_round(fmt::format("{}-request.xml", round)));
  }

  [[nodiscard]] std::filesystem::path database() const { return project.path() / "hostfit.db"; }

  [[nodiscard]] std::optional<server::HostRecord> stored_host() const {
    const server::Store store(database(), server::Store::Mode::existing);
    const std::vector<server::HostId> ids = store.hosts_with_boinc_id(recorded_host);
    return ids.empty() ? std::nullopt : store.find_host(ids.front());
  }

  [[nodiscard]] nlohmann::json health() const {
    const HttpReply reply = gateway->get("healthz");
    EXPECT_EQ(reply.status, 200);
    return nlohmann::json::parse(reply.body);
  }

  TestProject project{TestProject::Keys::none};
  StandIn boinc;
  std::optional<TestServer> gateway;
};

}  // namespace hostfit::test
