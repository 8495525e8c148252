#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <list>

#include "http/rate_limiter.hpp"
#include "server/routes/fixtures.hpp"

namespace hostfit::test {
namespace {

using namespace std::chrono_literals;
using server::http::Address;
using server::http::Network;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Address address(std::string_view text) { return Address::parse(text).value(); }

std::string post_head(std::string_view path, std::string_view headers) {
  return fmt::format("POST /{} HTTP/1.1\r\nHost: localhost\r\n{}\r\n\r\n", path, headers);
}

TEST(ForwardedClient, IsTheLastAddressThatNoTrustedProxyHas) {
  const std::array proxies{Network::parse("198.51.100.0/24").value()};
  const auto client = [&](std::string_view peer, const std::string& header) {
    const auto found = forwarded_client(address(peer), {{"x-forwarded-for", header}}, proxies);
    return found ? to_string(*found) : "direct";
  };
  EXPECT_EQ(client("127.0.0.1", "192.0.2.1, 192.0.2.2"), "192.0.2.2");
  EXPECT_EQ(client("::1", "192.0.2.1, 192.0.2.2:4711 , 198.51.100.9"), "192.0.2.2");
  EXPECT_EQ(client("::ffff:198.51.100.9", "[2001:db8::7]:80"), "2001:db8::7");
  EXPECT_EQ(client("198.51.100.9", "192.0.2.1, unknown"), "198.51.100.9");
  EXPECT_EQ(client("127.0.0.1", "192.0.2.1, 127.0.0.1"), "127.0.0.1");
  EXPECT_EQ(client("192.0.2.5", "127.0.0.1"), "direct");
}

TEST(RateLimiter, AllowsAMinutesWorthAtOnceAndThenASteadyRate) {
  server::http::RateLimiter limiter(3);
  const server::http::Clock::time_point start;
  for (const char* client : {"2001:db8::1", "2001:db8::2", "2001:db8::3"}) {
    EXPECT_FALSE(limiter.take(address(client), start));
  }
  limiter.forget_rested(start + 5s);
  EXPECT_EQ(limiter.take(address("2001:db8::4"), start + 5s), 15s);
  EXPECT_FALSE(limiter.take(address("2001:db8:0:1::1"), start + 5s));
  EXPECT_FALSE(limiter.take(address("2001:db8::4"), start + 20s));
  EXPECT_TRUE(limiter.take(address("2001:db8::4"), start + 20s));
}

class Limits : public testing::Test {
 protected:
  TestProject project;
};

TEST_F(Limits, OversizedBodyIsRefusedBeforeItIsSent) {
  const TestServer server(project.path());
  for (const auto& [path, status] : {std::pair("api/v1/select", "413"), std::pair("cgi", "200")}) {
    const RawConnection connection(server.port());
    connection.send(post_head(path, "Content-Length: 9999999999"));
    EXPECT_THAT(connection.receive(), AllOf(StartsWith(std::string("HTTP/1.1 ") + status),
                                            HasSubstr("larger than the limit of 4")));
  }
  EXPECT_EQ(metric(server, R"(hostfit_refusals_total{limit="body_size"})"), 2);
}

TEST_F(Limits, SenderThatDoesNotWaitStillSeesTheRefusal) {
  const TestServer server(project.path(), {"--max-body-kib", "64"});
  const std::string body(300'000, 'x');
  EXPECT_EQ(server.post("api/v1/report", body, {"Expect:"}).status, 413);
  EXPECT_EQ(server.post("api/v1/report", body, {"Expect:", "Transfer-Encoding: chunked"}).status,
            413);
}

TEST_F(Limits, LargeRequestWithinTheLimitIsInvitedAndAnswered) {
  const TestServer server(project.path());
  const std::string body = recorded_request("success/1-request.xml") + std::string(1'200'000, '\n');
  const RawConnection connection(server.port());
  connection.send(
      post_head("cgi", fmt::format("Expect: 100-continue\r\nContent-Length: {}", body.size())));
  EXPECT_THAT(connection.receive("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  connection.send(body);
  EXPECT_THAT(connection.receive("</scheduler_reply>"), HasSubstr("<hostid>"));
}

TEST_F(Limits, SenderThatTricklesIsCutOffThoughNeverIdle) {
  const TestServer server(project.path(), {"--request-timeout", "1"});
  for (const std::string& start : {std::string("GET /healthz HTTP/1.1\r\nX: "),
                                   post_head("api/v1/select", "Content-Length: 99999")}) {
    const RawConnection connection(server.port());
    connection.send(start);
    EXPECT_TRUE(eventually([&] { return connection.has_input() || !connection.send("x"); }));
    EXPECT_THAT(connection.receive(), StartsWith("HTTP/1.1 408"));
  }
}

TEST_F(Limits, ConnectionsPastTheLimitAreToldSoUntilOneCloses) {
  for (const char* flag : {"--max-connections", "--max-connections-per-address"}) {
    const TestServer server(project.path(),
                            {flag, "2", "--limit-loopback", "--request-timeout", "600"});
    const RawConnection first(server.port());
    std::optional<RawConnection> second(server.port());
    HttpReply reply = server.get("healthz");
    EXPECT_EQ(reply.status, 503) << flag;
    EXPECT_NE(reply.headers["retry-after"], "");
    second.reset();
    EXPECT_TRUE(eventually([&] { return server.get("healthz").status == 200; }));
  }
}

TEST_F(Limits, RunningOutOfDescriptorsIsAnsweredAndPasses) {
  project.add("sum");
  TestServer server(project.path(), {"--request-timeout", "600"});
  const pid_t id = server.process().id();
  // These take any free numbers below the spare descriptor's.
  std::list<RawConnection> kept;
  for (int count = 0; count < 16; ++count) {
    kept.emplace_back(server.port()).send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    ASSERT_THAT(kept.back().receive("}\n"), StartsWith("HTTP/1.1 200"));
  }
  rlimit plenty{};
  ASSERT_EQ(prlimit(id, RLIMIT_NOFILE, nullptr, &plenty), 0);
  rlimit none = plenty;
  // The server opens and closes other files as it looks for edits, but it keeps its sockets.
  for (const auto& entry : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", id))) {
    std::error_code closed;
    if (entry.is_socket(closed)) none.rlim_cur = std::stoul(entry.path().filename()) - 4;
  }
  ASSERT_EQ(prlimit(id, RLIMIT_NOFILE, &none, nullptr), 0);
  for (int caller = 0; caller < 3; ++caller) {
    EXPECT_THAT(RawConnection(server.port()).receive(),
                AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("too many files open")));
  }

  // No connection closes meanwhile, which is all that the HTTP library would wait for.
  ASSERT_EQ(prlimit(id, RLIMIT_NOFILE, &plenty, nullptr), 0);
  EXPECT_EQ(server.get("download/sum").status, 200);
}

TEST_F(Limits, RateIsForEachRealClientAndSparesDirectLoopbackCallers) {
  const TestServer server(project.path(), {"--rate-limit", "1"});
  const HttpHeaders ann{"X-Forwarded-For: 192.0.2.1"};
  EXPECT_EQ(server.get("healthz", ann).status, 200);
  HttpReply refused = server.get("healthz", {"X-Forwarded-For: 192.0.2.99, 192.0.2.1"});
  EXPECT_EQ(refused.status, 429);
  EXPECT_GT(std::stoi(refused.headers["retry-after"]), 0);
  EXPECT_EQ(server.get("healthz", {"X-Forwarded-For: 192.0.2.2"}).status, 200);
  for (int call = 0; call < 3; ++call) EXPECT_EQ(server.get("healthz").status, 200);

  const HttpReply to_boinc = server.post("cgi", recorded_request("success/2-request.xml"), ann);
  EXPECT_EQ(to_boinc.status, 200);
  EXPECT_THAT(to_boinc.body, AllOf(HasSubstr("requests a minute"), HasSubstr("<request_delay>"),
                                   testing::Not(HasSubstr("result_ack"))));
}

TEST_F(Limits, LoopbackCanBeHeldToTheRateToo) {
  const TestServer server(project.path(), {"--rate-limit", "1", "--limit-loopback"});
  EXPECT_EQ(server.get("healthz").status, 200);
  EXPECT_EQ(server.get("healthz").status, 429);
}

TEST_F(Limits, OneConnectionCarriesSeveralRequests) {
  project.add("sum");
  const TestServer server(project.path());
  const RawConnection connection(server.port());
  connection.send(
      "HEAD /download/sum HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "GET /download/sum HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(connection.receive(),
              testing::ContainsRegex("Content-Length: 17[^#]*\"status\":\"ok\"[^#]*#!/bin/sh"));
}

TEST_F(Limits, ShutdownLetsARequestInProgressFinish) {
  TestServer server(project.path());
  const std::string body = recorded_request("success/1-request.xml");
  const RawConnection idle(server.port());
  const RawConnection busy(server.port());
  busy.send(
      post_head("cgi", fmt::format("Expect: 100-continue\r\nContent-Length: {}", body.size())));
  ASSERT_THAT(busy.receive("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  kill(server.process().id(), SIGTERM);
  ASSERT_TRUE(eventually([&] { return server.get("healthz").status == 0; }));
  busy.send(body);
  EXPECT_THAT(busy.receive(), HasSubstr("<hostid>"));
  EXPECT_EQ(server.process().wait(), 0);
}

}  // namespace
}  // namespace hostfit::test
