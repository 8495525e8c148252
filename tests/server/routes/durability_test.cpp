#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <future>
#include <thread>

#include "harness/paths.hpp"
#include "server/routes/batch.hpp"
#include "server/store/mariadb_server.hpp"
#include "store/pool.hpp"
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

/// Stands for another program that uses the database.
void on_database(const std::string& location, const server::sql::Pool::Work& work) {
  server::sql::Pool(location, {}).open(false, work);
}

std::vector<std::string> serve_command(const TestProject& project) {
  return {program_path("hostfit-server"), "serve", project.path(), "--listen", "127.0.0.1:0"};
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

TEST_F(Durability, HostsExpireOnlyForSilenceThatAServerHeard) {
  using namespace std::chrono_literals;
  // This back-up is 91 days old. Before it was made, a server had listened for 30 hours.
  const server::UnixTime backed_up = server::current_time() - std::chrono::days(91);
  {
    Store store(sqlite, Store::Mode::create);
    for (auto ago = 0h; ago < 30h; ++ago) store.note_listening(backed_up - ago);
    for (const std::chrono::hours ago : {0h, 20h, 28h}) {
      store.check_in({.account_key = "ann", .time = backed_up - ago}, peer.request.host, {},
                     [](const server::Visit&) { return server::KeptDecision{}; });
    }
  }
  const TestServer server(project.path(), {"--expire-days", "1"});
  EXPECT_TRUE(eventually([&] { return contains(server.log(), "hosts_expired"); }));
  EXPECT_EQ(metric(server, "hostfit_hosts"), 2);
}

TEST_F(Durability, AStoreThatCannotBeWrittenStopsTheStart) {
  std::vector<std::string> command = serve_command(project);
  // Without this capability, root too is held to permissions.
  if (geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override"});
  const auto check_refused_without_writing_to = [&](const fs::path& path) {
    fs::permissions(path, fs::perms{0222}, fs::perm_options::remove);
    const Finished refused = run(command);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    if (refused.err.starts_with("setpriv")) GTEST_SKIP() << refused.err;
    EXPECT_EQ(refused.status, 3) << path;
    EXPECT_THAT(refused.err, AllOf(HasSubstr("hostfit.db"), HasSubstr("--db")));
  };

  check_refused_without_writing_to(project.path());
  std::optional<Store> store(std::in_place, sqlite, Store::Mode::create);
  check_refused_without_writing_to(sqlite + "-wal");
  store.reset();
  check_refused_without_writing_to(project.path());
  check_refused_without_writing_to(sqlite);
}

TEST_F(Durability, AnIdleServerSavesALogThatWasDeleted) {
  TestServer server(project.path());
  peer.call(server);
  peer.finish(0);
  ASSERT_THAT(peer.call(server), HasSubstr("<result_ack>"));
  ASSERT_TRUE(fs::remove(sqlite + "-wal"));
  ASSERT_TRUE(eventually([&] { return fs::exists(sqlite + "-wal"); }));
  server.process().stop(SIGKILL);

  EXPECT_EQ(first_outcome(sqlite, peer), server::TrialState::succeeded);
}

TEST_F(Durability, HealthSaysSoWhileWorkForHostsIsStuck) {
  const TestServer server(project.path());
  on_database(sqlite, [&](server::sql::Connection& holder) {
    holder.begin(server::sql::Access::write);
    const std::jthread calls([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) peer.call(server);
    });
    EXPECT_TRUE(eventually([&] {
      const HttpReply health = server.get("healthz");
      return health.status == 503 && contains(health.body, "stalled");
    }));
    holder.commit();
  });
  peer.call(server);
  EXPECT_EQ(server.get("healthz").status, 200);
}

TEST_F(Durability, SignalsAreTakenWhileTheServerStarts) {
  for (const int signal : {SIGHUP, SIGTERM}) {
    // The start waits for this lock, after it has logged that the project is loaded.
    const Store store(sqlite, Store::Mode::create);
    on_database(sqlite, [&](server::sql::Connection& holder) {
      holder.begin(server::sql::Access::write);
      Process server(serve_command(project));
      ASSERT_TRUE(eventually([&] { return contains(server.err(), "loaded"); }));
      kill(server.id(), signal);
      if (signal == SIGHUP) {
        holder.commit();
        EXPECT_TRUE(eventually([&] { return contains(server.err(), "reloaded"); }));
        kill(server.id(), SIGTERM);
      }
      EXPECT_EQ(server.wait(), 0);
    });
  }
}

TEST_F(Durability, AFrozenDatabaseDoesNotHoldTheStopUp) {
  const std::string database = MariadbServer::shared().new_database();
  TestServer server(project.path(), {"--db", database});
  const std::string token(trim(contents_of(project.path() / "keys/admin_token")));
  const auto list_hosts = [&] {
    return server.get("api/page/hosts?q=linux", {"Authorization: Bearer " + token}).status;
  };
  ASSERT_EQ(list_hosts(), 200);
  MariadbServer::shared().freeze();
  // A page would wait ten minutes for its answer, which is longer than `stop` does.
  const std::future<int> page = std::async(std::launch::async, list_hosts);
  EXPECT_EQ(server.get("healthz").status, 503);
  EXPECT_EQ(server.process().stop(), 0);
  MariadbServer::shared().thaw();
}

TEST_F(Durability, ABatchThatLosesARaceIsAnsweredOneByOne) {
  const std::string database = MariadbServer::shared().new_database();
  Store store(database, Store::Mode::create);
  const server::LiveProject live(project.path());
  server::Service service(live, store, {}, "http://127.0.0.1/");
  // The second host's report meets this row, as it would one that another server had just added.
  on_database(database, [](server::sql::Connection& other) {
    other.execute("INSERT INTO reports (host_id, report, selections) VALUES (2, '', '')");
  });

  EXPECT_THAT(answer_together(service, {call_of("ann"), call_of("bob")}),
              testing::ElementsAre(HasSubstr("<hostid>3<"), HasSubstr("<hostid>4<")));
  EXPECT_EQ(store.state().hosts, 2);
}

TEST_F(Durability, MariadbIsReachedThroughTlsAndItsCertificateIsChecked) {
  const TempDir folder;
  for (const std::string name : {"own", "other"}) {
    ASSERT_EQ(
        run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
             "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
             folder / (name + ".key"), "-out", folder / (name + ".pem")})
            .status,
        0);
  }
  const std::string own = folder / "own.pem";
  const std::string port = std::to_string(free_port());
  const std::string by_socket = MariadbServer::shared().new_database();
  const auto open = [&](const std::string& host, const std::string& options) {
    const std::string url = by_socket.substr(0, by_socket.find('?')) + options;
    Store(replaced(url, "@localhost", fmt::format("@{}:{}", host, port)), Store::Mode::create);
  };
  std::vector<std::string> flags{"--skip-networking=0", "--bind-address=127.0.0.1",
                                 "--port=" + port};

  MariadbServer::shared().restart(flags);
  EXPECT_NO_THROW(open("127.0.0.1", ""));
  EXPECT_THAT([&] { open("127.0.0.1", "?tls=verify"); },
              testing::ThrowsMessage<ServiceError>(HasSubstr("tls=off")));

  flags.insert(flags.end(), {"--require-secure-transport", "--ssl-cert=" + own,
                             "--ssl-key=" + (folder / "own.key").string()});
  MariadbServer::shared().restart(flags);
  EXPECT_NO_THROW(open("127.0.0.1", ""));
  EXPECT_NO_THROW(open("127.0.0.1", "?tls-ca=" + own));
  EXPECT_THROW(open("localhost", "?tls-ca=" + own), ServiceError);
  EXPECT_THROW(open("127.0.0.1", "?tls-ca=" + (folder / "other.pem").string()), ServiceError);
  EXPECT_THROW(open("127.0.0.1", "?tls=verify"), ServiceError);
  EXPECT_THROW(open("127.0.0.1", "?tls=off"), ServiceError);
  MariadbServer::shared().restart();
}

TEST_F(Durability, AReplacedAdminTokenTakesEffectAtTheReload) {
  TestServer server(project.path());
  const std::string former(trim(contents_of(project.path() / "keys/admin_token")));
  const std::string fresh(former.rbegin(), former.rend());
  const auto status_with = [&](const std::string& token) {
    return server.get("api/page/fleet", {"Authorization: Bearer " + token}).status;
  };
  ASSERT_EQ(status_with(former), 200);
  project.write("keys/admin_token", fresh);
  kill(server.process().id(), SIGHUP);

  EXPECT_TRUE(eventually([&] { return status_with(fresh) == 200; }));
  EXPECT_EQ(status_with(former), 401);
}

TEST_F(Durability, AnUnregisteredReportIsAnsweredButNotKept) {
  const TestServer server(project.path(), {"--registered-only"});
  const report::Request request{.host_key = std::string(64, 'a'), .host = peer.request.host};

  EXPECT_EQ(server.post("api/v1/report", report::write_request(request)).status, 200);
  EXPECT_EQ(metric(server, "hostfit_hosts"), 0);
}

TEST_F(Durability, AMistypedFirstLookUpLocksNobodyOut) {
  const TestServer server(project.path());
  const auto key_for = [&](const std::string& route, const std::string& password) {
    return first_of(server.get(route + "_account.php?email_addr=ann&passwd_hash=" + password).body,
                    "authenticator");
  };
  peer.request.authenticator = key_for("lookup", "typo");
  peer.call(server);

  const std::string key = key_for("lookup", "right");
  EXPECT_THAT(key, Not(IsEmpty()));
  EXPECT_EQ(key_for("create", "right"), key);
  EXPECT_THAT(key_for("lookup", "guess"), IsEmpty());
  EXPECT_EQ(run({program_path("hostfit-server"), "delete", "--db", sqlite, "--email", "ann"}).out,
            "Deleted 2 accounts and their 1 host.\n");
}

}  // namespace
}  // namespace hostfit::test
