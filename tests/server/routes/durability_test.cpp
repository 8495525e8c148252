#include <gmock/gmock.h>
#include <sys/resource.h>

#include "harness/paths.hpp"
#include "server/routes/fixtures.hpp"
#include "server/store/mariadb_server.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using server::Store;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const auto is_back_off = AllOf(HasSubstr("<project_is_down/>"), HasSubstr("<request_delay>60<"),
                               Not(HasSubstr("result_ack")));

server::TrialState first_outcome(const std::string& database, const BoincPeer& peer) {
  const Store store(database, Store::Mode::existing);
  return store.find_host(peer.request.host_id).value().trials.at(0).outcome.state;
}

class Durability : public testing::Test {
 protected:
  Durability() { project.add("sum"); }

  void check_survives_kill(const std::string& database) {
    TestServer first(project.path(), {"--db", database});
    peer.call(first);
    peer.finish(0);
    ASSERT_THAT(peer.call(first), HasSubstr("<result_ack>"));
    first.process().stop(SIGKILL);

    const TestServer second(project.path(), {"--db", database});
    EXPECT_THAT(peer.call(second),
                AllOf(HasSubstr("has had its trial"), Not(HasSubstr("<hostid>"))));
    EXPECT_EQ(first_outcome(database, peer), server::TrialState::succeeded);
  }

  TestProject project;
  const std::string sqlite = project.path() / "hostfit.db";
  BoincPeer peer;
};

TEST_F(Durability, WhatWasAcknowledgedSurvivesKillOnSqlite) { check_survives_kill(sqlite); }

TEST_F(Durability, WhatWasAcknowledgedSurvivesKillOnMariadb) {
  check_survives_kill(MariadbServer::shared().new_database());
}

TEST_F(Durability, FullDiskGivesABackOffAndThenRecovers) {
  TestServer server(project.path());
  const auto allow_file_size = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server.process().id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  peer.call(server);
  peer.finish(0);
  allow_file_size(0);
  EXPECT_THAT(peer.call(server), is_back_off);
  EXPECT_EQ(server.get("healthz").status, 503);
  EXPECT_EQ(server.get("download/sum").status, 200);

  allow_file_size(RLIM_INFINITY);
  peer.call(server);
  EXPECT_THAT(peer.request.results, IsEmpty());
  EXPECT_EQ(server.get("healthz").status, 200);
  EXPECT_EQ(first_outcome(sqlite, peer), server::TrialState::succeeded);
}

TEST_F(Durability, LostDatabaseGivesABackOffAndThenRecovers) {
  const std::string database = MariadbServer::shared().new_database();
  const TestServer server(project.path(), {"--db", database});
  peer.call(server);
  peer.finish(0);
  MariadbServer::shared().stop();
  EXPECT_THAT(peer.call(server), is_back_off);
  EXPECT_EQ(server.get("healthz").status, 503);
  EXPECT_EQ(metric(server, "hostfit_store_up"), 0);
  EXPECT_EQ(first_of(server.get("lookup_account.php?email_addr=a&passwd_hash=b").body, "error_num"),
            "-183");
  EXPECT_EQ(server.post("api/v1/select", recorded_request("success/1-request.xml")).status, 200);

  MariadbServer::shared().start();
  EXPECT_TRUE(eventually([&] { return contains(peer.call(server), "<result_ack>"); }));
  EXPECT_EQ(first_outcome(database, peer), server::TrialState::succeeded);
  EXPECT_THAT(server.log(), Not(HasSubstr("s3cret")));
}

TEST_F(Durability, TwoServersOnOneMariadbAnswerAsOne) {
  project.add("sum", "mt");
  const auto story = [](const TestServer& a, const TestServer& b) {
    BoincPeer host;
    std::vector<std::string> told;
    for (const int exit_status : {3, 3, 3, 0, 0}) {
      host.call_and_lose_reply(a);
      told.push_back(first_of(host.call(b), "message"));
      told.push_back(first_of(host.call(a), "message"));
      host.finish(exit_status);
    }
    return told;
  };
  const std::vector<std::string> flags{"--db", MariadbServer::shared().new_database()};
  const TestServer left(project.path(), flags);
  const TestServer right(project.path(), flags);
  const TestServer alone(project.path());
  const std::vector<std::string> expected = story(alone, alone);
  EXPECT_THAT(expected.back(), HasSubstr("has had its trial"));
  EXPECT_EQ(story(left, right), expected);
  EXPECT_EQ(metric(left, "hostfit_hosts"), 1);
}

TEST_F(Durability, SilentHostsExpire) {
  for (const int silent_days : {9, 11}) {
    const std::string key = std::to_string(silent_days);
    Store(sqlite, Store::Mode::create)
        .check_in(
            {.account_key = key, .time = server::current_time() - std::chrono::days(silent_days)},
            peer.request.host, {}, [](const server::Visit&) { return server::Decision{}; });
  }
  const TestServer server(project.path(), {"--expire-days", "10"});
  EXPECT_TRUE(eventually([&] { return contains(server.log(), "hosts_expired"); }));
  EXPECT_EQ(metric(server, "hostfit_hosts"), 1);
}

TEST_F(Durability, ReadOnlyProjectIsServedFromATemporaryStore) {
  const TempDir temporary;
  std::vector<std::string> command{program_path("hostfit-server"), "serve", project.path(),
                                   "--listen", ":0"};
  // Without this capability, root too is held to a folder's permissions.
  if (geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override"});
  fs::permissions(project.path(), fs::perms{0555});
  Process server(command, {.environment = {{"TMPDIR", temporary.path()}}});
  eventually([&] { return !server.out().empty() || !server.running(); });
  fs::permissions(project.path(), fs::perms{0755});
  if (server.err().starts_with("setpriv")) GTEST_SKIP() << server.err();

  const std::string url(split_words(server.out()).at(2));
  EXPECT_THAT(http_post(url + "cgi", recorded_request("success/1-request.xml")).body,
              HasSubstr("<result>"));
  EXPECT_THAT(server.err(), HasSubstr("are lost when the server stops"));
  EXPECT_EQ(server.stop(), 0);
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

}  // namespace
}  // namespace hostfit::test
