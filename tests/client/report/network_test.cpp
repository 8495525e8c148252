#include <nlohmann/json.hpp>
#include <set>

#include "client/report/mock_project.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/errors.hpp"
#include "report/http.hpp"
#include "report/url.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

using ReportCommand = MockProject;
using ReportNetwork = MockProject;
using HostKey = MockProject;

TEST(ProjectUrl, EverySpellingOfOneProjectIsTheSame) {
  for (const char* typed : {"https://localhost/a", " HTTPS://LocalHost:443/a// \n",
                            "https://localhost/a/?x=1#top", "https://localhost/a/api/v1/report"}) {
    EXPECT_EQ(client::project_url(typed), "https://localhost/a/") << typed;
  }
  EXPECT_EQ(client::project_url("http://[::1]:8080"), "http://[::1]:8080/");
}

TEST(ProjectUrl, AnythingButPlainHttpIsRefused) {
  for (const char* typed : {"", "localhost:8080", "file:///tmp", "ftp://localhost/", "http://",
                            "http://localhost:99999/", "http://me:secret@localhost/"}) {
    EXPECT_THROW(client::project_url(typed), InputError) << typed;
  }
}

TEST_F(ReportCommand, PrintsTheChoiceAndEveryReason) {
  offer().cmdline = " --nthreads 2";
  offer().losers = {{107, offer().platform, "", {{"speed", "it is slower"}}},
                    {108, "windows_x86_64", "", {{"platform", "no"}}},
                    {107, "windows_x86_64", "", {{"platform", "no"}}}};
  reply.selections.push_back({.app = "search",
                              .resource = "nvidia",
                              .reasons = {{"a", "driver 470 is too old"}, {"b", "\x1b[2Jno CUDA"}},
                              .way_out = "update the driver"});
  const Finished done = report({"--app", "search"});
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(done.err, "");
  EXPECT_EQ(done.out, "Reported to Mock at " + server.url() + R"(

search on the CPU: version 1.08 (mt)
  platform     x86_64-pc-linux-gnu
  uses         2 CPUs
  expected     8 GFLOPS
  arguments    --nthreads 2
  passed over  1.07 (no plan class): it is slower
               2 versions for other platforms

search on the NVIDIA GPU: no version fits
  because      driver 470 is too old
               \x1b[2Jno CUDA
  way out      update the driver
)");
  EXPECT_EQ(reports().at(0).app, "search");
  EXPECT_FALSE(reports().at(0).runs_trials);
}

TEST_F(ReportCommand, FetchesIntoTheCacheUnlessToldOtherwise) {
  add_file("app", "program");
  std::vector<std::string> words{
      program_path("hostfit"), "report", server.url(), "--host", host_file, "--json",
      "--no-download"};
  EXPECT_EQ(run_client(words).status, 0);
  EXPECT_THAT(server.requests("download"), testing::IsEmpty());
  words.pop_back();
  const std::string path = Json::parse(run_client(words).out)["selections"][0]["files"][0]["path"];
  EXPECT_THAT(path, testing::StartsWith(home / "cache/hostfit"));
  EXPECT_EQ(contents_of(path), "program");
}

TEST_F(ReportCommand, BadUsageIsRefusedBeforeTheServerIsAsked) {
  for (const std::vector<std::string>& flags :
       std::vector<std::vector<std::string>>{{"--no-download"},
                                             {"--trust-key", "abc"},
                                             {"--ca-file", "absent"},
                                             {"--timeout", "0"}}) {
    const Finished done = report(flags);
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.err, HasSubstr(flags[0] == "--ca-file" ? "absent" : flags[0]));
  }
  host_file = home.write("bad.xml", "<host_info>\n<p_ncpus>many</p_ncpus></host_info>");
  const Finished done = report();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("bad.xml:2"));
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST_F(ReportCommand, BadRequestFromSomeOtherServerIsNotTheUsersFault) {
  report_answers = {answer(400, "<html>The plain HTTP request was sent to HTTPS port</html>")};
  EXPECT_EQ(report().status, 3);
}

TEST_F(HostKey, LastsAndIsPrivate) {
  const Finished first = report();
  report_to(server.url() + "/");
  const std::string sent = reports().at(0).host_key;
  EXPECT_EQ(reports().at(1).host_key, sent);
  EXPECT_THAT(first.out + first.err, Not(HasSubstr(sent)));
  EXPECT_EQ(fs::status(files_in(home / "state").at(0)).permissions(), fs::perms{0600});
}

TEST_F(HostKey, DiffersForEachProjectAndEachHost) {
  report();
  report_to(server.url() + "other");
  host_file = home.write("second.json", contents_of(host_file));
  report();
  launch.input = contents_of(host_file);
  host_file = "-";
  report();
  host_file.clear();
  launch.environment["OCL_ICD_VENDORS"] = home / "tmp";
  report();
  std::set<std::string> keys;
  for (const report::Request& sent : reports()) keys.insert(sent.host_key);
  EXPECT_EQ(keys.size(), 5U);
}

TEST_F(HostKey, IsOneWhenFirstReportsRunSideBySide) {
  data_lock.unlock();
  std::deque<Process> clients;
  for (int count = 0; count < 3; ++count) clients.emplace_back(command(server.url(), {}), launch);
  for (Process& client : clients) EXPECT_EQ(client.wait(), 0);
  for (const report::Request& sent : reports()) EXPECT_EQ(sent.host_key, reports()[0].host_key);
}

TEST_F(HostKey, DamagedOrNewerFileIsNamedAndLeftAlone) {
  report();
  const fs::path file = files_in(home / "state").at(0);
  const std::string good = contents_of(file);
  for (const std::string& bad :
       {good.substr(0, 30), std::string("{}"), replaced(good, "\"format\": 1", "\"format\": 2")}) {
    home.write(file.string(), bad);
    const Finished done = report();
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.err, HasSubstr(file.string()));
    EXPECT_EQ(contents_of(file), bad);
  }
}

TEST_F(ReportNetwork, UnreachableServerIsANetworkFailure) {
  const ClosedPort closed;
  const Finished done = report_to(closed.url(), {"--retries", "1"});
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.err, HasSubstr("trying again in 0.5 s"));
  EXPECT_THAT(done.err, HasSubstr("cannot report to " + closed.url()));
}

TEST_F(ReportNetwork, BusyServerIsTriedAgainWhenItSays) {
  report_answers = {MockAnswer{}, answer(503, "", "Retry-After: 2\r\n")};
  const Finished done = report();
  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.err, HasSubstr("HTTP status 503; trying again in 2 s"));
  EXPECT_EQ(reports().size(), 3U);
}

TEST_F(ReportNetwork, RetriesAreBounded) {
  report_answers.assign(9, answer(500));
  EXPECT_EQ(report({"--retries", "2"}).status, 3);
  EXPECT_EQ(reports().size(), 3U);
}

TEST_F(ReportNetwork, LongBackOffIsPassedOnAndNotWaitedOut) {
  report_answers = {answer(429, "", "Retry-After: 3600\r\n")};
  const Finished done = report();
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.err, HasSubstr("try again in 3600 s"));
}

TEST_F(ReportNetwork, SilentServerIsGivenUpAfterTwoTimeouts) {
  report_answers.assign(9, MockAnswer{.stall = true});
  EXPECT_EQ(report({"--timeout", "1"}).status, 3);
  EXPECT_LE(reports().size(), 2U);
}

TEST_F(ReportNetwork, RefusalShowsTheServersWordsAndIsNotRepeated) {
  report_answers = {answer(400, R"({"error": "no app \"x\"\u001b"})")};
  const Finished done = report();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("no app \"x\"\\x1b"));
  EXPECT_EQ(reports().size(), 1U);
}

TEST_F(ReportNetwork, AnswerThatIsNoReplyIsTheServersFailure) {
  const std::pair<MockAnswer, std::string> cases[] = {
      {answer(404, "<html>"), "is this a hostfit server?"},
      {answer(200, "<html>"), "cannot be used"},
      {answer(200, "{}"), "\"selections\" is missing"},
      {answer(200, R"({"selections": [{"version": "new"}]})"), "/selections/0/version"},
      {answer(200, R"({"selections": [], "public_key": "x"})"), "not an Ed25519 key"},
      {answer(200, std::string(100'000, '[')), "cannot be used"},
      {answer(200, std::string(report::max_reply_bytes + 1, ' ')), "limit of 8 MiB"},
      {answer(304), "HTTP status 304"}};
  for (const auto& [given, cause] : cases) {
    report_answers = {given};
    const Finished done = report({"--json"});
    EXPECT_EQ(done.status, 3) << cause;
    EXPECT_THAT(done.err, HasSubstr(cause));
    EXPECT_EQ(done.out, "");
  }
}

TEST_F(ReportNetwork, RedirectKeepsTheReportButNeverLeavesHttp) {
  report_answers = {answer(301, "moved", "Location: /new/api/v1/report\r\n")};
  EXPECT_EQ(report().status, 0);
  EXPECT_EQ(reports().at(1), reports().at(0));

  const fs::path local = home.write("reply.json", report::write_reply(reply));
  report_answers = {answer(302, "", "Location: file://" + local.string() + "\r\n")};
  EXPECT_EQ(report().status, 3);
}

TEST_F(ReportNetwork, ProxyVariablesAreHonoured) {
  const ClosedPort project;
  launch.environment["http_proxy"] = server.url();
  EXPECT_EQ(report_to(project.url(), {"--retries", "0"}).status, 3);
  launch.environment["no_proxy"] = launch.environment["NO_PROXY"] = "";
  EXPECT_EQ(report_to(project.url()).status, 0);
  EXPECT_EQ(server.requests().at(0).target, project.url() + "api/v1/report");
}

class ReportHttps : public MockProject {
 protected:
  /// A server whose certificate, for `name`, is its own authority, in ca.pem.
  MockServer secure_server(const std::string& name) {
    const Finished made =
        run({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
             "-addext", "subjectAltName=" + name, "-keyout", "key.pem", "-out", "ca.pem"},
            launch);
    EXPECT_EQ(made.status, 0) << made.err;
    const fs::path both =
        home.write("both.pem", contents_of(home / "ca.pem") + contents_of(home / "key.pem"));
    return MockServer([this](const MockRequest& request) { return respond(request); }, both);
  }
};

TEST_F(ReportHttps, UnknownAuthorityIsRefusedUntilItIsNamed) {
  add_file("app", "program");
  const MockServer secure = secure_server("IP:127.0.0.1");
  const Finished refused = report_to(secure.url());
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("certificate"));
  EXPECT_THAT(secure.requests(), testing::IsEmpty());

  EXPECT_EQ(report_to(secure.url(), {"--ca-file", "ca.pem"}).status, 0);
  EXPECT_EQ(contents_of(home / "downloads/app"), "program");
}

TEST_F(ReportHttps, CertificateForAnotherNameIsRefused) {
  const MockServer secure = secure_server("DNS:localhost");
  EXPECT_EQ(report_to(secure.url(), {"--ca-file", "ca.pem"}).status, 3);
  EXPECT_THAT(secure.requests(), testing::IsEmpty());
}

TEST_F(ReportHttps, RedirectToPlainHttpIsRefused) {
  report_answers = {answer(307, "", "Location: " + server.url() + "api/v1/report\r\n")};
  const MockServer secure = secure_server("IP:127.0.0.1");
  EXPECT_EQ(report_to(secure.url(), {"--ca-file", "ca.pem"}).status, 3);
  EXPECT_EQ(secure.requests().size(), 1U);
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
