// Reading a BOINC project's database. It shares the store's MariaDB, which is slow to set up.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "boinc_db/follower.hpp"
#include "boinc_db/location.hpp"
#include "boinc_db/served_loading.hpp"
#include "harness/paths.hpp"
#include "server/routes/test_server.hpp"
#include "server/store/store_fixture.hpp"
#include "store/mariadb.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::ThrowsMessage;

constexpr std::string_view linux_64 = "x86_64-pc-linux-gnu";

class BoincTables : public testing::Test {
 protected:
  /// Only the columns that we read, as the oldest schemas have them.
  BoincTables() {
    execute("CREATE TABLE platform (id INT PRIMARY KEY, name TEXT)");
    execute(
        "CREATE TABLE app (id INT PRIMARY KEY, name VARCHAR(99), user_friendly_name TEXT,"
        " deprecated INT DEFAULT 0, min_version INT DEFAULT 0)");
    execute(
        "CREATE TABLE app_version (id INT PRIMARY KEY, appid INT, version_num INT, platformid INT,"
        " deprecated INT DEFAULT 0, min_core_version INT DEFAULT 0, max_core_version INT DEFAULT "
        "0)");
    execute(
        "CREATE TABLE result (id INT PRIMARY KEY, hostid INT DEFAULT 5, userid INT DEFAULT 7,"
        " name VARCHAR(99) UNIQUE, server_state INT DEFAULT 5, outcome INT, validate_state INT,"
        " client_state INT DEFAULT 5, exit_status INT DEFAULT 0, cpu_time DOUBLE DEFAULT 30,"
        " received_time INT DEFAULT 1700000000, report_deadline INT DEFAULT 1700000000)");
    execute("INSERT INTO platform VALUES (1, 'x86_64-pc-linux-gnu')");
    execute("INSERT INTO app (id, name, user_friendly_name) VALUES (1, 'nbody', 'N-body')");
    execute("INSERT INTO app_version (id, appid, version_num, platformid) VALUES (1, 1, 100, 1)");
  }

  void execute(const std::string& statement) { admin->execute(statement); }

  void add_later_columns() {
    execute("ALTER TABLE platform ADD deprecated INT DEFAULT 0");
    execute("ALTER TABLE app ADD beta INT DEFAULT 0, ADD homogeneous_app_version INT DEFAULT 0");
    execute(
        "ALTER TABLE app_version ADD plan_class VARCHAR(99) DEFAULT '', ADD beta INT DEFAULT 0");
    execute(
        "ALTER TABLE result ADD app_version_id INT DEFAULT 1, ADD elapsed_time DOUBLE DEFAULT 60");
  }

  HostId send(const std::vector<std::string>& names, UnixTime time = noon) {
    KeptDecision decision;
    for (const std::string& name : names) {
      decision.sent_jobs.push_back({name, {"nbody", 100, std::string(linux_64)}, {"cpu"}, time});
    }
    const Caller caller{.account_key = "key", .time = time, .boinc = BoincIdentity{5, 7}};
    return check_in(store, caller, decision).host_id;
  }

  /// Returns the number of steps.
  int catch_up(UnixTime now) {
    int steps = 0;
    while (follower.step(now)) ++steps;
    return steps;
  }

  /// A project whose config.xml names the database, and the launch that finds its socket.
  Launch write_project(std::string_view password = MariadbServer::password) {
    folder.write("project/config.xml",
                 fmt::format("<boinc><config>\n<db_name>{}</db_name>\n<db_user>hostfit</db_user>\n"
                             "<db_passwd>{}</db_passwd>\n</config></boinc>\n",
                             url.database, password));
    folder.write("project/project.xml", "<boinc></boinc>");
    return {.environment = {{"MYSQL_UNIX_PORT", url.socket}}};
  }

  Finished why(const Launch& launch, std::string flag = "--json") {
    return run({program_path("hostfit-server"), "why", "--db", store.name(), "--boinc-id", "5",
                std::move(flag), folder / "project"},
               launch);
  }

  TempDir folder;
  sql::MariadbUrl url = sql::parse_mariadb_url(MariadbServer::shared().new_database());
  std::unique_ptr<sql::Connection> admin = sql::open_mariadb(url, patience);
  Store store{folder / "fleet.db", Store::Mode::create};
  BoincListing listing;
  std::vector<std::string> told;  ///< The jobs whose endings the follower has passed on.
  DatabaseFollower follower{[this] { return url; },
                            store,
                            {[this](BoincListing read) { listing = std::move(read); },
                             [this](const EndedJob& ended) { told.push_back(ended.job.name); }},
                            {.results_per_step = 2, .jobs_per_step = 2}};
};

TEST_F(BoincTables, AnOldSchemaGivesVersionsWithoutClasses) {
  catch_up(noon);
  EXPECT_THAT(listing.apps, ElementsAre(ListedApp{.name = "nbody",
                                                  .friendly_name = "N-body",
                                                  .versions = {{100, std::string(linux_64)}}}));
}

TEST_F(BoincTables, VersionsAreLiveDeprecatedBetaOrBounded) {
  add_later_columns();
  execute("INSERT INTO platform VALUES (2, 'retired', 1)");
  execute(
      "INSERT INTO app_version VALUES (2,1,101,1,1,0,0,'mt',0), (3,1,102,1,0,71603,80000,'mt',1),"
      " (4,1,102,2,0,0,0,'',0), (5,9,100,1,0,0,0,'of no app',0)");
  catch_up(noon);

  const std::string platform(linux_64);
  EXPECT_THAT(listing.apps.at(0).versions,
              ElementsAre(ListedVersion{100, platform}, ListedVersion{101, platform, "mt", true},
                          ListedVersion{102, platform, "mt", false, true, 71603, 80000},
                          ListedVersion{102, "retired", "", true}));
  execute("UPDATE app_version SET deprecated = 1");
  EXPECT_EQ(catch_up(noon + 1s), 0);
  catch_up(noon + 30s);
  EXPECT_TRUE(listing.apps.at(0).versions.at(0).deprecated);
}

TEST_F(BoincTables, InvalidResultsAndUnheardEndingsEnterTheHostsHistory) {
  add_later_columns();
  const HostId id = send({"invalid", "crashed", "timed out", "running", "valid"});
  execute(
      "INSERT INTO result (id, name, server_state, outcome, validate_state, client_state, "
      "exit_status)"
      " VALUES (1,'valid',5,1,1,5,0), (2,'crashed',5,3,2,3,193), (3,'timed out',5,4,0,0,0),"
      " (4,'running',4,0,0,0,0), (5,'invalid',5,1,2,5,0)");
  EXPECT_GE(catch_up(noon + 2h), 6);
  catch_up(noon + 9h);

  const HostRecord host = store.find_host(id).value();
  std::vector<std::tuple<std::string, TrialState, bool>> endings;
  for (const TrialRecord& job : host.trials) {
    endings.emplace_back(job.name, job.outcome.state, job.outcome.invalid);
  }
  EXPECT_THAT(endings, ElementsAre(std::tuple("invalid", TrialState::failed, true),
                                   std::tuple("crashed", TrialState::failed, false),
                                   std::tuple("timed out", TrialState::inconclusive, false),
                                   std::tuple("valid", TrialState::succeeded, false)));
  EXPECT_THAT(host.open_jobs, SizeIs(1));

  execute("UPDATE result SET validate_state = 2 WHERE name = 'valid'");
  catch_up(noon + 10h);
  EXPECT_TRUE(store.find_host(id).value().trials.back().outcome.invalid);
  EXPECT_THAT(told, ElementsAre("invalid", "crashed", "timed out", "valid", "valid"));
}

TEST_F(BoincTables, AnAwaitedVersionIsSeenWithinASecond) {
  catch_up(noon);
  execute("INSERT INTO app_version VALUES (2,1,101,1,0,0,0)");
  EXPECT_EQ(catch_up(noon + 1s), 0);
  follower.await_version(true);
  EXPECT_EQ(catch_up(noon + 1s), 1);
  EXPECT_THAT(listing.apps.at(0).versions, SizeIs(2));
}

TEST_F(BoincTables, ASmallTableIsWalkedOftenEvenWhileTheVersionsAreAlwaysDue) {
  const HostId id = send({"invalid"});
  follower.await_version(true);
  catch_up(noon);
  execute(
      "INSERT INTO result (id, name, server_state, outcome, validate_state, client_state, "
      "exit_status) VALUES (1,'invalid',5,1,2,5,0)");
  follower.step(noon + 10s);
  follower.step(noon + 12s);
  const HostRecord host = store.find_host(id).value();
  ASSERT_THAT(host.trials, SizeIs(1));
  EXPECT_TRUE(host.trials.front().outcome.invalid);
}

TEST_F(BoincTables, TheConnectionCannotWrite) {
  EXPECT_THROW(sql::open_for_reading(url, patience)->execute("DELETE FROM app"), ServiceError);
  EXPECT_EQ(admin->number("SELECT COUNT(*) FROM app"), 1);
}

TEST_F(BoincTables, AFailureIsReportedAndTheNextStepConnectsAnew) {
  catch_up(noon);
  execute("RENAME TABLE app TO elsewhere");
  EXPECT_THROW(follower.step(noon + 1min), BoincDatabaseError);
  EXPECT_THAT([&] { follower.step(noon + 1min); },
              ThrowsMessage<InputError>(HasSubstr("no table `app`")));
  execute("RENAME TABLE elsewhere TO app");
  listing = {};
  catch_up(noon + 1min);
  EXPECT_THAT(listing.apps, SizeIs(1));
}

TEST_F(BoincTables, ACommandReadsTheDatabaseOrElseWhatTheServerLastRead) {
  send({});
  const Launch launch = write_project();
  EXPECT_THAT(why(launch, "--boinc-db").out, HasSubstr("nbody on cpu: 1.00"));
  EXPECT_THAT(Json::parse(why(launch).out).at("selections"), IsEmpty());

  catch_up(noon);
  save_served_loading(store,
                      {.sent_by_boinc = true, .database = std::make_shared<BoincListing>(listing)});
  EXPECT_EQ(*served_loading(store).database, listing);
  EXPECT_EQ(Json::parse(why(launch).out).at("selections").at(0).at("version"), 100);
  save_served_loading(store, {});
  EXPECT_EQ(served_loading(store).database, nullptr);
}

TEST_F(BoincTables, AGatewayFollowsItAndOutlivesItsLoss) {
  const Launch launch = write_project();
  const std::vector<std::string> flags{"--boinc-db", "--upstream", "http://localhost/unused"};
  const auto health = [](const TestServer& server) {
    return Json::parse(server.get("healthz").body);
  };
  {
    const TestServer server(folder / "project", flags, launch);
    EXPECT_EQ(health(server).at("versions"), 1);
    EXPECT_TRUE(eventually([&] { return health(server).value("boinc_db_up", false); }));
    const Store served(folder / "project/hostfit.db", Store::Mode::existing);
    EXPECT_TRUE(eventually([&] { return served_loading(served).database != nullptr; }));
  }
  const TestServer server(folder / "project", flags, write_project("wrong"));
  EXPECT_EQ(health(server).at("versions"), 1) << "the kept versions count from the first request";
  EXPECT_TRUE(eventually([&] { return health(server).at("status") == "boinc_db_unavailable"; }));
  EXPECT_THAT(server.get("metrics").body, HasSubstr("\nhostfit_boinc_db_up 0"));
}

TEST_F(BoincTables, AnInvalidResultIsLoggedAndCountedForItsVersion) {
  add_later_columns();
  send({"rejected"}, current_time());
  execute(
      "INSERT INTO result (id, name, outcome, validate_state, received_time)"
      " VALUES (1,'rejected',1,2,UNIX_TIMESTAMP())");
  const Launch launch = write_project();
  const TestServer server(
      folder / "project",
      {"--boinc-db", "--upstream", "http://localhost/unused", "--db", store.name()}, launch);
  EXPECT_TRUE(eventually([&] { return contains(server.log(), R"("event":"job_outcome")"); }));
  EXPECT_THAT(server.get("metrics").body,
              HasSubstr(R"(kind="job",outcome="failed",cause="invalid_result"} 1)"));
}

TEST_F(BoincTables, NoMessageShowsThePassword) {
  send({});
  for (const char* password :
       {"hush", "a<hush", "a<hush>b", "a</hush>", "a&hush;", "<!--hush", "\na<hush>b\n"}) {
    const Finished done = why(write_project(password), "--boinc-db");
    EXPECT_THAT(done.status, AllOf(testing::Ge(2), testing::Le(3))) << password;
    EXPECT_THAT(done.out + done.err, Not(HasSubstr("hush")));
  }
}

TEST(BoincConfig, NamesTheDatabaseAsAdminsTypeIt) {
  const TempDir folder;
  const auto located = [&](std::string_view host) {
    folder.write("config.xml",
                 fmt::format("\xEF\xBB\xBF<boinc>\r\n<config><db_name> p </db_name>\r\n"
                             "<db_host>{}</db_host></config></boinc>",
                             host));
    const sql::MariadbUrl url = boinc_database_of(folder.path());
    return fmt::format("{} {} {}", url.database, url.host, url.port);
  };
  const auto usual = sql::MariadbUrl{}.port;
  EXPECT_EQ(located(""), fmt::format("p localhost {}", usual));
  EXPECT_EQ(located("\r\n  db:3307\r\n"), "p db 3307");
  EXPECT_EQ(located("[::1]:3307"), "p ::1 3307");
  EXPECT_EQ(located("::1"), fmt::format("p ::1 {}", usual));
  EXPECT_THAT([&] { located("db:port"); }, ThrowsMessage<InputError>(HasSubstr("config.xml:3")));
}

}  // namespace
}  // namespace hostfit::test
