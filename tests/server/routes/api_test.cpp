#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/paths.hpp"
#include "protocol/signatures.hpp"
#include "server/routes/fixtures.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::string host_text() { return recorded_request("success/1-request.xml"); }

report::Request report_request() {
  report::Request request{.host_key = random_hex(report::host_key_bytes),
                          .host = BoincPeer().request.host,
                          .runs_trials = true};
  request.host.source = Source::hostfit;
  return request;
}

report::Reply send(const TestServer& server, const report::Request& request) {
  return report::read_reply(server.post("api/v1/report", write_request(request)).body, "reply");
}

class Api : public testing::Test {
 protected:
  TestProject project;
};

TEST_F(Api, SelectAnswersAsTheCommandDoesAndStoresNothing) {
  project.add("sum");
  project.add("sum", "mt");
  const TestServer server(project.path());
  Json line =
      Json::parse(run({program_path("hostfit-server"), "select", "--json", project.path(), "-"},
                      {.input = host_text()})
                      .out);
  line.erase("host");
  EXPECT_EQ(Json::parse(server.post("api/v1/select", host_text()).body)["selections"],
            Json::array({line}));
  EXPECT_THAT(server.post("api/v1/select?platform=windows_x86_64", host_text()).body,
              HasSubstr(R"("version":null)"));
  EXPECT_EQ(Json::parse(server.post("api/v1/select?platform=a,%20x86_64-pc-linux-gnu", host_text())
                            .body)["selections"][0]["plan_class"],
            "mt");
  EXPECT_EQ(metric(server, "hostfit_hosts"), 0);
}

TEST_F(Api, MistakesGetTheirStatusAndAReason) {
  project.add("sum");
  const TestServer server(project.path());
  std::string nested = "<scheduler_request>";
  for (int depth = 0; depth < 5000; ++depth) nested = nested + "<a" + std::to_string(depth) + '>';
  std::string crowded;
  for (int device = 0; device < 300; ++device) {
    crowded += "<opencl_cpu_prop><platform_vendor>x</platform_vendor></opencl_cpu_prop>";
  }
  for (const auto& [reply, status] : std::vector<std::pair<HttpReply, int>>{
           {server.post("api/v1/select", ""), 400},
           {server.post("api/v1/select", nested), 400},
           {server.post("api/v1/select", "<host_info>" + crowded + "</host_info>"), 400},
           {server.post("api/v1/select?app=other", host_text()), 400},
           {server.post("api/v1/report", std::string(5000, '[')), 400},
           {server.get("api/v1/select"), 405},
           {server.get("nothing"), 404}}) {
    EXPECT_EQ(reply.status, status) << reply.body;
    EXPECT_NE(report::read_refusal(reply.body), "");
  }
}

TEST_F(Api, ReportOffersSignedFilesAndOneTrial) {
  project.add("sum", "mt");
  const TestServer server(project.path());
  report::Request request = report_request();
  request.runs_trials = false;
  EXPECT_EQ(send(server, request).selections.at(0).trial.value().name, "");

  request.runs_trials = true;
  const report::Reply reply = send(server, request);
  const report::Offer& offer = reply.selections.at(0);
  ASSERT_EQ(offer.files.size(), 1);
  EXPECT_TRUE(report::is_signed_by(reply.public_key, offer.files[0]));
  EXPECT_EQ(sha256_hex(server.get(offer.files[0].url).body), offer.files[0].sha256);
  EXPECT_EQ(offer.cmdline, "--nthreads 2");
  const std::string trial = offer.trial.value().name;
  ASSERT_NE(trial, "");
  EXPECT_EQ(send(server, request).selections.at(0).trial.value().name, trial);

  request.outcomes = {{.trial = trial, .success = true}, {.trial = "unknown"}};
  const report::Reply last = send(server, request);
  EXPECT_THAT(last.acknowledged, ElementsAre(trial, "unknown"));
  EXPECT_EQ(last.selections.at(0).trial.value().name, "");
  EXPECT_EQ(metric(server, "hostfit_hosts"), 1);
}

TEST_F(Api, HiddenDriverIsChosenOnlyForAClientThatWillIsolateIt) {
  project.add("sum", "opencl_cpu");
  const TestServer server(project.path());
  report::Request request = report_request();
  request.host.opencl_cpu_prop.at(0).hidden = true;
  EXPECT_EQ(send(server, request).selections.at(0).opencl_driver, "pocl");
  request.shows_all_drivers = true;
  EXPECT_THAT(send(server, request).selections.at(0).way_out, HasSubstr("report --run"));
  request.host.os_name = "Microsoft Windows 11";
  EXPECT_THAT(send(server, request).selections.at(0).way_out, HasSubstr("driver that hides"));
  request.runs_trials = request.shows_all_drivers = false;
  EXPECT_FALSE(send(server, request).selections.at(0).version);
}

TEST_F(Api, DownloadsResume) {
  project.write("apps/sum/1.00/any/a b&c", "0123456789");
  const TestServer server(project.path());
  const auto part = [&](const HttpHeaders& headers) {
    HttpReply reply = server.get("download/a%20b%26c", headers);
    return fmt::format("{} {} {}", reply.status, reply.headers["content-range"], reply.body);
  };
  EXPECT_EQ(part({}), "200  0123456789");
  EXPECT_EQ(part({"Range: bytes=4-"}), "206 bytes 4-9/10 456789");
  EXPECT_EQ(part({"Range: bytes=2-3"}), "206 bytes 2-3/10 23");
  EXPECT_EQ(part({"Range: bytes=-3"}), "206 bytes 7-9/10 789");
  EXPECT_EQ(part({"Range: bytes=8-18446744073709551615"}), "206 bytes 8-9/10 89");
  EXPECT_EQ(part({"Range: bytes=10-"}), "416 bytes */10 ");
  EXPECT_EQ(part({"Range: bytes=5-2"}), "200  0123456789");
  EXPECT_EQ(part({"Range: bytes=4-", "If-Range: \"other bytes\""}), "200  0123456789");
  EXPECT_EQ(part({"Range: bytes=9-", "If-Range: \"" + sha256_hex("0123456789") + '"'}),
            "206 bytes 9-9/10 9");
}

TEST_F(Api, NoPathLeadsOutOfTheDownloadFolder) {
  project.add("sum");
  fs::create_directories(project.path() / "apps/leak/1.00/any");
  fs::create_symlink(project.path() / "keys/admin_token",
                     project.path() / "apps/leak/1.00/any/link");
  const TestServer server(project.path());
  for (const std::string& name : std::vector<std::string>{
           "", "link", "version.xml", "../keys/admin_token", "%2e%2e%2fkeys%2fadmin_token",
           "../hostfit.db", project.path() / "keys/admin_token"}) {
    EXPECT_EQ(server.get("download/" + name).status, 404) << name;
  }
}

TEST_F(Api, LinksLeadWhereTheClientCalledOrToThePublicUrl) {
  project.add("sum");
  const auto link = [](const TestServer& server, const HttpHeaders& headers) {
    return first_of(server.get("", headers).body, "scheduler");
  };
  const TestServer direct(project.path());
  EXPECT_EQ(link(direct, {"Host: localhost:99"}), "http://localhost:99/cgi");
  EXPECT_EQ(link(direct, {"Host: \"><b>"}), direct.url("cgi"));

  const TestServer proxied(project.path(), {"--public-url", "https://localhost/sum"});
  EXPECT_EQ(link(proxied, {}), "https://localhost/sum/cgi");
  EXPECT_EQ(first_of(proxied.get("get_project_config.php").body, "master_url"),
            "https://localhost/sum/");
  EXPECT_THAT(BoincPeer().call(proxied),
              HasSubstr("<url>https://localhost/sum/download/sum</url>"));
}

TEST_F(Api, EveryLogLineIsJsonWhateverClientsSend) {
  TestServer server(project.path());
  server.get("a%0A%22%FF%1B");
  EXPECT_EQ(server.process().stop(SIGINT), 0);
  const std::string log = server.log();
  std::vector<std::string> events;
  for (const std::string_view line : split(trim(log), '\n'))
    events.push_back(Json::parse(line)["event"]);
  EXPECT_THAT(events, ElementsAre("loaded", "started", "request", "stopping", "stopped"));
  EXPECT_EQ(server.process().out(), "listening on " + server.url() + '\n');
}

TEST_F(Api, BadFlagsAndATakenPortAreRefusedAtOnce) {
  const TestServer first(project.path());
  const auto status = [&](const std::string& flag, const std::string& value) {
    return run({program_path("hostfit-server"), "serve", project.path(), flag, value}).status;
  };
  EXPECT_EQ(status("--listen", "127.0.0.1:99999"), 2);
  EXPECT_EQ(status("--listen", "127.0.0.1"), 2);
  EXPECT_EQ(status("--public-url", "localhost"), 2);
  EXPECT_EQ(status("--trusted-proxy", "127.0.0.0/33"), 2);
  EXPECT_EQ(status("--listen", fmt::format("127.0.0.1:{}", first.port())), 3);
}

}  // namespace
}  // namespace hostfit::test
