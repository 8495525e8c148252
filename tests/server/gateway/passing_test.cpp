// Whatever happens, requests and replies get through, and none gets through twice.
#include <deque>
#include <filesystem>

#include "client/report/mock_server.hpp"
#include "harness/paths.hpp"
#include "http/compression.hpp"
#include "server/gateway/gateway_fixture.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using Passing = GatewayTest;

auto is_back_off() {
  return AllOf(HasSubstr("<project_is_down/>"), HasSubstr("<request_delay>"),
               Not(HasSubstr("result_ack")));
}

int threads_of(pid_t process) {
  const std::filesystem::directory_iterator tasks(fmt::format("/proc/{}/task", process));
  return static_cast<int>(std::distance(begin(tasks), end(tasks)));
}

TEST_F(Passing, RecordedRoundsArriveByteForByte) {
  start();
  for (const int round : {1, 2, 3}) {
    EXPECT_EQ(replay(round), recorded_round(fmt::format("{}-reply.xml", round)));
    EXPECT_EQ(boinc.last_request().body, recorded_round(fmt::format("{}-request.xml", round)));
    EXPECT_EQ(boinc.last_request().path, "/test_cgi/cgi");
  }
  EXPECT_EQ(boinc.count(), 3);
  EXPECT_THAT(gateway->log(), AllOf(Not(HasSubstr("\"warning\"")), Not(HasSubstr("\"error\""))));
}

TEST_F(Passing, WhatCannotBeReadIsPassedOnAllTheSame) {
  const std::string request = recorded_round("2-request.xml");
  const std::vector<std::string> unreadable{
      "", "no XML", std::string("\0\xff\0", 3), request.substr(0, request.size() / 2),
      replaced(request, "<p_vendor>", "<p_vendor>" + std::string(5000, 'x'))};
  start();
  for (const std::string& body : unreadable) {
    EXPECT_EQ(call(body), recorded_round("1-reply.xml"));
    EXPECT_EQ(boinc.last_request().body, body);
  }
  for (const std::string reply : {"", "Database error", "<scheduler_reply>\n<userid>1</userid>"}) {
    boinc.reply_with(reply);
    EXPECT_EQ(call(request), reply);
  }
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_unread_total"), 8);
  EXPECT_FALSE(stored_host());
}

TEST_F(Passing, ABusyHostsRequestIsPassedOnAndRead) {
  const std::string usual = recorded_round("2-request.xml");
  const std::string result = fmt::format("<result>{}</result>\n", first_of(usual, "result"));
  std::string results;
  for (int number = 0; number < 100; ++number) {
    results += replaced(replaced(result, "b305_0", fmt::format("other_{}", number)), "ran 1.01",
                        std::string(63'000, 'x'));
  }
  const std::string request = replaced(usual, "<app_versions>", results + "<app_versions>");
  ASSERT_GT(request.size(), 6'000'000);
  start();
  boinc.reply_with(recorded_round("2-reply.xml"));
  EXPECT_EQ(call(request), recorded_round("2-reply.xml"));
  EXPECT_TRUE(boinc.last_request().body == request);
  EXPECT_TRUE(stored_host());
}

TEST_F(Passing, BoincLearnsTheClientsAddressAndHeaders) {
  start();
  gateway->post("cgi", recorded_round("1-request.xml"),
                {"X-Forwarded-For: 203.0.113.9, 192.0.2.7", "User-Agent: BOINC client (7.20.5)",
                 "Content-Type: text/xml"});
  const server::http::Request seen = boinc.last_request();
  // The client can write all but the last address.
  EXPECT_EQ(seen.header("X-Forwarded-For"), "192.0.2.7");
  EXPECT_EQ(seen.header("User-Agent"), "BOINC client (7.20.5)");
  EXPECT_EQ(seen.header("Content-Type"), "text/xml");
  EXPECT_EQ(stored_host().value().network, "192.0.2.0/24");
}

TEST_F(Passing, ACampusBehindOneAddressIsNotHeldToTheUsualLimits) {
  start({"--limit-loopback"});
  boinc.hold();
  const int idle_threads = threads_of(gateway->process().id());
  constexpr std::size_t hosts = 320;
  std::deque<RawConnection> connections;
  while (connections.size() < hosts) {
    connections.emplace_back(gateway->port()).send(as_raw_post("a request"));
  }
  ASSERT_TRUE(eventually([&] { return boinc.count() == hosts; }));
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_waiting"), hosts);
  EXPECT_EQ(threads_of(gateway->process().id()), idle_threads);
  boinc.release();
  for (const RawConnection& connection : connections) {
    EXPECT_THAT(connection.receive(), EndsWith(recorded_round("1-reply.xml")));
  }
}

TEST_F(Passing, CompressedBodiesArePassedOnAndRead) {
  const std::string reply = with_elements(recorded_round("1-reply.xml"), std::string(20'000, '\n'));
  const MockServer compressing([&](const MockRequest&) {
    return answer(200, server::http::gzipped(reply), "Content-Encoding: gzip\r\n");
  });
  start_before(compressing.url());
  const std::string packed = server::http::gzipped(recorded_round("1-request.xml"));
  EXPECT_EQ(gateway->post("cgi", packed, {"Content-Encoding: gzip"}).body, reply);
  EXPECT_EQ(compressing.requests().at(0).body, packed);
  EXPECT_EQ(compressing.requests().at(0).header("Content-Encoding"), "gzip");
  EXPECT_TRUE(stored_host());

  HttpReply compressed = gateway->post("cgi", "", {"Accept-Encoding: deflate, gzip, br, zstd"});
  EXPECT_EQ(compressed.headers["content-encoding"], "gzip");
  EXPECT_EQ(server::http::inflated(compressed.body, reply.size()), reply);
  EXPECT_EQ(gateway->post("cgi", "", {"Accept-Encoding: gzip;q=0"}).body, reply);
}

TEST_F(Passing, ABodyThatUnpacksPastTheLimitIsPassedOnUnread) {
  start({"--max-body-kib", "64"});
  const std::string packed =
      server::http::gzipped(recorded_round("1-request.xml") + std::string(100'000, '\n'));
  gateway->post("cgi", packed, {"Content-Encoding: gzip"});
  EXPECT_EQ(boinc.last_request().body, packed);
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_unread_total"), 1);
}

TEST_F(Passing, AFailingSchedulerIsAskedOnceAndItsClientBacksOff) {
  const std::string reply = recorded_round("2-reply.xml");
  const std::string whole = replaced(answer(200, reply).bytes, "Connection: close\r\n", "");
  // The first leaves its connection open, as a web server would that then dies on the next request.
  const std::vector<MockAnswer> answers{{whole, /*stall=*/true},
                                        {""},
                                        {whole.substr(0, whole.size() - 100)},
                                        answer(503),
                                        answer(307, "", "Location: /again\r\n"),
                                        answer(403, "Forbidden")};
  std::size_t next = 0;
  const MockServer failing([&](const MockRequest&) { return answers.at(next++); });
  start_before(failing.url());
  const std::string request = recorded_round("2-request.xml");
  EXPECT_EQ(call(request), reply);
  for (int failure = 0; failure < 4; ++failure)
    EXPECT_THAT(call(request), is_back_off()) << failure;
  EXPECT_EQ(gateway->post("cgi", request).status, 403);
  EXPECT_EQ(failing.requests().size(), answers.size());
  EXPECT_EQ(health()["status"], "upstream_unavailable");
  EXPECT_THAT(gateway->log(), HasSubstr("it redirects"));
}

TEST_F(Passing, ASlowSchedulerGivesABackOff) {
  start({"--upstream-timeout", "1"});
  boinc.hold();
  EXPECT_THAT(call(recorded_round("2-request.xml")), is_back_off());
  EXPECT_LE(boinc.count(), 1);
}

TEST_F(Passing, ALostSchedulerGivesABackOffAndItsPasswordIsNotShown) {
  const ClosedPort nobody;
  start_before(replaced(nobody.url(), "://", "://admin:hunter2@"));
  EXPECT_THAT(call(recorded_round("2-request.xml")), is_back_off());
  EXPECT_EQ(metric(*gateway, "hostfit_gateway_upstream_up"), 0);
  EXPECT_THAT(gateway->log(), AllOf(HasSubstr("upstream: "), Not(HasSubstr("hunter2"))));
}

TEST_F(Passing, AnUpstreamThatLeadsBackToTheGatewayIsNamed) {
  const std::string own = fmt::format("127.0.0.1:{}", free_port());
  start_before("http://" + own + "/cgi", {"--listen", own});
  EXPECT_THAT(call(recorded_round("1-request.xml")), is_back_off());
  EXPECT_THAT(gateway->log(), HasSubstr("leads back to this gateway"));
}

TEST_F(Passing, AnHttpsSchedulerNeedsACertificateThatIsTrusted) {
  const TempDir folder;
  make_certificate(folder);
  const std::string certificate = folder / "fullchain.pem";
  const MockServer secure(
      [](const MockRequest&) { return answer(200, recorded_round("1-reply.xml")); },
      folder.write("both.pem", contents_of(certificate) + contents_of(folder / "privkey.pem")));
  start_before(secure.url());
  EXPECT_THAT(call(recorded_round("1-request.xml")), is_back_off());
  EXPECT_TRUE(secure.requests().empty());
  start_before(secure.url(), {"--upstream-ca", certificate});
  EXPECT_EQ(call(recorded_round("1-request.xml")), recorded_round("1-reply.xml"));
}

TEST_F(Passing, ARestartDeliversTheRepliesThatWereAwaited) {
  start();
  boinc.hold();
  const RawConnection waiting(gateway->port());
  waiting.send(as_raw_post(recorded_round("1-request.xml")));
  ASSERT_TRUE(eventually([&] { return boinc.count() == 1; }));
  kill(gateway->process().id(), SIGTERM);

  const std::string place = fmt::format("127.0.0.1:{}", gateway->port());
  std::optional<TestServer> successor;
  ASSERT_TRUE(eventually([&] { return gateway->get("healthz").status == 0; }));
  successor.emplace(project.path(),
                    std::vector<std::string>{"--upstream", boinc.url(), "--listen", place});
  boinc.release();
  EXPECT_THAT(waiting.receive(), EndsWith(recorded_round("1-reply.xml")));
  EXPECT_EQ(gateway->process().wait(), 0);
  EXPECT_TRUE(stored_host());
  EXPECT_EQ(successor->post("cgi", "").body, recorded_round("1-reply.xml"));
  EXPECT_EQ(boinc.count(), 2);
}

TEST_F(Passing, AGatewayHasNoTrialsOrAccountsOfItsOwn) {
  init_project(project.path());
  start();
  EXPECT_EQ(gateway->post("api/v1/report", "{}").status, 404);
  for (const char* path :
       {"get_project_config.php", "lookup_account.php?email_addr=a&passwd_hash=b",
        "create_account.php?email_addr=a&passwd_hash=b"}) {
    EXPECT_EQ(gateway->get(path).status, 404) << path;
  }
  EXPECT_EQ(gateway->get("").status, 200);
  EXPECT_EQ(boinc.count(), 0);
}

TEST_F(Passing, MistakenFlagsAreRefusedAtTheStart) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"--steer"}, "--steer needs --upstream"},
      {{"--upstream", "localhost/cgi"}, "the whole URL"},
      {{"--upstream", "file:///cgi"}, "the whole URL"},
      {{"--upstream", boinc.url(), "--registered-only"}, "BOINC judges the accounts"},
      {{"--upstream", "https://127.0.0.1/cgi", "--upstream-ca", project.path() / "none"},
       "cannot be read"}};
  for (auto [command, complaint] : mistakes) {
    command.insert(command.begin(), {program_path("hostfit-server"), "serve", project.path()});
    const Finished finished = run(command);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace hostfit::test
