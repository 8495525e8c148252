// The HTTP server by itself, with handlers that the tests can hold up.
#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <atomic>
#include <optional>
#include <thread>

#include "http/connections.hpp"
#include "http/server.hpp"
#include "server/routes/fixtures.hpp"

namespace hostfit::test {
namespace {

namespace http = server::http;
using namespace std::chrono_literals;
using testing::StartsWith;

/// Answers "[]", or its file if it has one. It sits on a request for /held until it is let go.
struct Gatekeeper : http::Handler {
  std::atomic<bool> is_holding = false;
  std::atomic<bool> lets_go = false;
  std::optional<http::FilePart> file;

  [[nodiscard]] http::Lane lane_of(const http::Request& /*request*/) const override {
    return http::Lane::hosts;
  }
  void answer(std::span<const http::Exchange> exchanges) override {
    const std::string& path = exchanges.front().request.path;
    if (path == "/slow") std::this_thread::sleep_for(20ms);
    if (path == "/held") {
      is_holding = true;
      lets_go.wait(false);
    }
    exchanges.front().response = http::json_response(200, "[]");
    if (path == "/file") exchanges.front().response.file = file;
  }
  void answer_later(http::Request /*request*/, http::Respond /*respond*/) override {}
  http::Response refuse(const http::Request& /*request*/, const http::Refusal& why) override {
    return http::error_response(why.status, why.message);
  }
  void let_go() {
    lets_go = true;
    lets_go.notify_all();
  }
};

class HttpServer : public testing::Test {
 protected:
  void TearDown() override { handler.let_go(); }

  void start(const http::Limits& limits) {
    http::Listener listener = http::listen_on("127.0.0.1:0");
    port = std::stoi(listener.origin.substr(listener.origin.rfind(':') + 1));
    running.emplace(std::move(listener), limits, handler);
  }

  static void ask(const RawConnection& connection, std::string_view path) {
    connection.send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", path));
  }

  Gatekeeper handler;
  int port = 0;
  std::optional<http::Server> running;
};

TEST_F(HttpServer, NeitherAnAnswerNorShutdownWaitsForTheNextLookAtTheDeadlines) {
  start({.timeout = 1h, .deadline_check_interval = 1h});
  const RawConnection connection(port);
  for (int request = 0; request < 3; ++request) {
    ask(connection, "/slow");  // The server's loop goes to sleep meanwhile.
    ASSERT_THAT(connection.receive("[]"), StartsWith("HTTP/1.1 200"));
  }
}

TEST_F(HttpServer, RequestBehindABusyThreadIsRefusedWhileThatThreadIsStillBusy) {
  start({.deadline_check_interval = 10ms, .wait_for_thread = 1s, .host_threads = 1});
  const RawConnection held(port);
  ask(held, "/held");
  ASSERT_TRUE(eventually([&] { return handler.is_holding.load(); }));
  const RawConnection waiting(port);
  ask(waiting, "/");
  EXPECT_THAT(waiting.receive("busy"), StartsWith("HTTP/1.1 503"));
  handler.let_go();
  EXPECT_THAT(held.receive("[]"), StartsWith("HTTP/1.1 200"));
}

TEST_F(HttpServer, StoppingAnswersThoseThatWaitBehindABusyThread) {
  start({.wait_for_thread = 1h, .shutdown_grace = 500ms, .host_threads = 1});
  const RawConnection held(port);
  ask(held, "/held");
  ASSERT_TRUE(eventually([&] { return handler.is_holding.load(); }));
  const RawConnection waiting(port);
  waiting.send("POST / HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
  ASSERT_THAT(waiting.receive("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  waiting.send("x");
  const std::jthread stopper([&] { running.reset(); });
  EXPECT_THAT(waiting.receive("busy"), StartsWith("HTTP/1.1 503"));
  handler.let_go();
  EXPECT_THAT(held.receive("[]"), StartsWith("HTTP/1.1 200"));
}

TEST_F(HttpServer, ReaderThatLeavesADownloadDoesNotEndTheProcess) {
  const TempDir folder;
  const std::filesystem::path file = folder.write("large", "start");
  constexpr std::uint64_t size = std::uint64_t{256} << 20U;
  std::filesystem::resize_file(file, size);
  handler.file = {std::make_shared<Descriptor>(open(file.c_str(), O_RDONLY | O_CLOEXEC)), 0, size};
  start({});
  for (int reader = 0; reader < 5; ++reader) ask(RawConnection(port), "/file");
  const RawConnection connection(port);
  ask(connection, "/file");
  EXPECT_THAT(connection.receive("start").substr(0, 12), "HTTP/1.1 200");
}

/// The pool holds eight bodies of `full`.
class LargeBodies : public testing::Test {
 protected:
  static constexpr std::size_t full = 200'000;

  /// Returns the status with which the upload is refused, or 0.
  int upload(std::string_view client, std::size_t bytes) {
    // No real socket has a negative number.
    last = &connections.open(--socket, http::Address::parse("127.0.0.1").value());
    last->request.headers = {{"X-Forwarded-For", std::string(client)}};
    EXPECT_FALSE(connections.receive_head(*last, {}));
    return connections.receive_body(*last, std::string(bytes, 'x'))
        .value_or(http::Refusal{})
        .status;
  }

  int socket = 0;
  http::Connection* last = nullptr;
  std::vector<std::string> ended;
  http::Connections connections{{.body_bytes = full},
                                [this](http::Connection& loser, const http::Refusal& /*why*/) {
                                  ended.push_back(loser.request.address);
                                }};
};

TEST_F(LargeBodies, OfOneAddressGiveWayToEachOtherAndToOthers) {
  EXPECT_EQ(upload("192.0.2.1", full), 0);
  for (int count = 0; count < 10; ++count) EXPECT_EQ(upload("192.0.2.66", full), 0);
  EXPECT_EQ(upload("192.0.2.2", full), 0);
  EXPECT_EQ(ended, std::vector<std::string>(4, "192.0.2.66"));
}

TEST_F(LargeBodies, ThatHaveStalledGiveWayFirst) {
  for (int count = 0; count < 7; ++count) upload("192.0.2.1", full);
  upload("192.0.2.66", full / 2);
  last->last_heard -= 1h;
  EXPECT_EQ(upload("192.0.2.1", full), 0);
  EXPECT_EQ(ended, std::vector<std::string>{"192.0.2.66"});
}

TEST_F(LargeBodies, ThatAreWholeStayAndOrdinaryOnesNeverWait) {
  for (int count = 0; count < 8; ++count) {
    upload("192.0.2.1", full);
    last->phase = http::Connection::Phase::working;
  }
  http::Connection& answered = *last;
  EXPECT_EQ(upload("192.0.2.2", full), 503);
  EXPECT_EQ(upload("192.0.2.2", 60'000), 0);
  connections.start_sending(answered, 1);
  EXPECT_EQ(upload("192.0.2.2", full), 0);
  EXPECT_TRUE(ended.empty());
}

TEST(Connections, LeaveTheLastDescriptorsToTheRestOfTheServer) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  const int last = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT32_MAX)) - 1;
  http::Connections connections({}, {});
  const http::Address peer = http::Address::parse("::1").value();
  for (int count = 0; count < 4; ++count)
    EXPECT_FALSE(connections.open(last - count, peer).surplus);
  EXPECT_TRUE(connections.open(last - 4, peer).surplus);
  EXPECT_FALSE(connections.open(last - 100, peer).surplus);
}

}  // namespace
}  // namespace hostfit::test
