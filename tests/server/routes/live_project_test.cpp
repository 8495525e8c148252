#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "harness/paths.hpp"
#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"
#include "server/routes/fixtures.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

// Editing the folder of a running server. tests/server/catalog has the rules, case by case.
namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Live : public testing::Test {
 protected:
  static bool logs(const TestServer& server, std::string_view text) {
    return eventually([&] { return contains(server.log(), text); });
  }
  static bool serves(const TestServer& server, const std::string& name, std::string_view bytes) {
    return eventually([&] { return contains(server.get("download/" + name).body, bytes); });
  }

  TestProject project;
};

TEST_F(Live, DownloadKeepsMatchingItsChecksumUntilTheChangeIsPublished) {
  const fs::path replaced_file = project.add("one");
  const fs::path overwritten_file = project.add("two");
  const std::string original = contents_of(replaced_file);
  TestServer server(project.path());
  write_file(replaced_file, "new bytes");
  std::ofstream(overwritten_file, std::ios::app) << "more";
  ASSERT_TRUE(logs(server, "may not be complete"));
  EXPECT_EQ(server.get("download/one").body, original);
  EXPECT_EQ(server.get("download/two").status, 503);

  kill(server.process().id(), SIGHUP);
  EXPECT_TRUE(serves(server, "one", "new bytes"));
  EXPECT_EQ(server.get("download/two").status, 200);
  EXPECT_TRUE(logs(server, "new contents under its old name"));
  EXPECT_TRUE(logs(server, "give it a new version number"));
}

TEST_F(Live, NewVersionWaitsUntilItIsSigned) {
  project.add("one");
  const TestServer server(project.path());
  project.add("two");
  ASSERT_TRUE(logs(server, "is not sent yet"));
  EXPECT_EQ(server.get("download/two").status, 404);
  EXPECT_THAT(server.post("api/v1/select", recorded_request("success/1-request.xml")).body,
              testing::AllOf(HasSubstr("has not published it yet"),
                             HasSubstr("wait for the project"), Not(HasSubstr("has no version"))));
  ASSERT_EQ(run({program_path("hostfit-server"), "sign", project.path()}).status, 0);
  EXPECT_TRUE(serves(server, "two", "exit 0"));
}

TEST_F(Live, BrokenEditLeavesTheLastGoodSetServingAndOnlyTheLogSaysWhy) {
  project.add("sum");
  const TestServer server(project.path());
  project.write("config.xml", "<boinc><config><max_ncpus>s3cret</max_ncpus></config></boinc>");
  ASSERT_TRUE(logs(server, "config.xml:1"));
  ASSERT_TRUE(eventually([&] { return metric(server, "hostfit_reloads_refused_total") == 1; }));
  for (const char* route : {"healthz", "metrics"}) {
    const HttpReply reply = server.get(route);
    EXPECT_EQ(reply.status, 200);
    EXPECT_THAT(reply.body,
                testing::AllOf(HasSubstr("reload_error"), Not(HasSubstr("s3cret")),
                               Not(HasSubstr("config.xml")), Not(HasSubstr(project.path()))));
  }
  EXPECT_THAT(BoincPeer().call(server), HasSubstr("<result>"));

  fs::remove(project.path() / "config.xml");
  EXPECT_TRUE(
      eventually([&] { return contains(server.get("healthz").body, "\"reload_error\":null"); }));
}

TEST_F(Live, MoreFilesThanDescriptorsAreAllServed) {
  constexpr int files = 1100;
  const fs::path folder =
      project.add("sum", "", "<file><physical_name>sum</physical_name><main_program/></file>")
          .parent_path();
  for (int at = 0; at < files; ++at) {
    project.write((folder / fmt::format("data_{}", at)).string(), fmt::to_string(at));
  }
  const Process server({"sh", "-c", R"(ulimit -n 1024 && exec "$@")", "sh",
                        program_path("hostfit-server"), "serve", project.path(), "--listen",
                        "127.0.0.1:0"});
  ASSERT_TRUE(eventually([&] { return server.out().ends_with('\n'); })) << server.err();
  const std::string said = server.out();
  const std::string url(split_words(said).back());
  EXPECT_THAT(server.err(), Not(HasSubstr("project_fault")));
  for (const int at : {0, 500, 999, files - 1}) {
    EXPECT_EQ(http_get(fmt::format("{}download/data_{}", url, at)).body, fmt::to_string(at));
  }
  project.write((folder / "data_999").string(), "bad");
  EXPECT_EQ(http_get(url + "download/data_999").status, 503);

  const report::Request request{.host_key = random_hex(report::host_key_bytes),
                                .host = BoincPeer().request.host};
  const std::string reply = http_post(url + "api/v1/report", write_request(request)).body;
  EXPECT_EQ(report::read_reply(reply, "reply").selections.at(0).files.size(), files + 1);
}

TEST_F(Live, ReloadsDropNoRequest) {
  project.add("sum");
  TestServer server(project.path());
  std::atomic<int> answered = 0;
  std::vector<std::jthread> hosts;
  for (const char* key : {"a", "b", "c"}) {
    hosts.emplace_back([&, key](const std::stop_token& stop) {
      BoincPeer peer;
      peer.request.authenticator = key;
      for (; !stop.stop_requested(); ++answered) {
        EXPECT_THAT(peer.call_and_lose_reply(server), HasSubstr("<result>"));
        EXPECT_EQ(server.get("download/sum").status, 200);
      }
    });
  }
  for (int reloads = 1; reloads <= 10; ++reloads) {
    kill(server.process().id(), SIGHUP);
    ASSERT_TRUE(eventually([&] {
      return answered >= 3 * reloads && metric(server, "hostfit_reloads_total") >= reloads;
    }));
  }
}

}  // namespace
}  // namespace hostfit::test
