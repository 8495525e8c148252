#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

#include "harness/paths.hpp"
#include "server/store/store_fixture.hpp"
#include "store/pool.hpp"
#include "store/schema.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr Store::Mode create = Store::Mode::create;
constexpr Store::Mode existing = Store::Mode::existing;

void with_connection(const std::string& location, const sql::Pool::Work& work) {
  sql::Pool(location, {}).open(true, work);
}

/// Adds large hosts until the store fails, and returns how many it took.
int fill(Store& store) {
  Host host = host_with("Large");
  host.cpu.features = std::string(60'000, 'x');
  for (int taken = 0; taken < 1000; ++taken) {
    try {
      check_in(store, {.account_key = "ann"}, {}, {}, host);
    } catch (const ServiceError&) {
      return taken;
    }
  }
  throw std::runtime_error("the disk never filled up");
}

/// Finishes one trial after another, and writes the id of each host to `pipe` when that is done.
[[noreturn]] void serve_until_killed(const std::string& location, int pipe) noexcept {
  Store store(location, create);
  for (int n = 0;; ++n) {
    const std::string key = std::to_string(n);
    const Caller caller{.account_key = key, .key_names_host = true};
    check_in(store, caller, {{}, {trial_named("t")}});
    const HostId id = check_in(store, caller, {}, {{"t", {TrialState::succeeded}}}).host_id;
    if (write(pipe, &id, sizeof id) < 0) _exit(1);
  }
}

using Resilience = EachBackEnd;
ON_EACH_BACK_END(Resilience);

TEST_P(Resilience, WhatWasAcknowledgedSurvivesAKill) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) serve_until_killed(location, ends[1]);
  close(ends[1]);
  std::vector<HostId> acknowledged;
  for (HostId id = 0; read(ends[0], &id, sizeof id) > 0;) {
    acknowledged.push_back(id);
    if (acknowledged.size() == 25) kill(child, SIGKILL);
  }
  close(ends[0]);
  waitpid(child, nullptr, 0);

  ASSERT_GE(acknowledged.size(), 25U);
  const Store store(location, existing);
  for (const HostId id : acknowledged) {
    EXPECT_EQ(store.find_host(id).value().trials.at(0).outcome.state, TrialState::succeeded);
  }
  EXPECT_EQ(store.state().hosts, std::ssize(store.search({.limit = 1000}).hosts));
}

TEST_P(Resilience, AFullDiskLosesNothingAndIsRecoveredFrom) {
  Store store(location, create);
  check_in(store, {.account_key = "first"});
  int taken = 0;
  if (is_sqlite()) {
    const FileSizeLimit limit(1'000'000);
    taken = fill(store);
    EXPECT_EQ(store.state().hosts, taken + 1);
    EXPECT_THROW(store.checked_state(), ServiceError);
    EXPECT_THROW(store.checked_state(), ServiceError);
  } else {
    MariadbServer::shared().restart_without_room();
    taken = fill(store);
    EXPECT_THROW(store.checked_state(), ServiceError);
    MariadbServer::shared().stop();
    MariadbServer::shared().start();
  }

  EXPECT_EQ(store.checked_state().hosts, taken + 1);
  EXPECT_TRUE(check_in(store, {.account_key = "later"}).is_new);
  EXPECT_EQ(store.state().hosts, taken + 2);
  EXPECT_EQ(store.search({"large"}).total, taken);
}

TEST_P(Resilience, ALostDatabaseFailsEachCallUntilItIsBack) {
  Store store(location, create);
  const Caller caller{.account_key = "key", .key_names_host = true};
  const HostId id = check_in(store, caller).host_id;
  ASSERT_EQ(store.state().hosts, 1);
  const std::string aside = folder / "aside";

  is_sqlite() ? std::filesystem::rename(location, aside) : MariadbServer::shared().stop();
  const auto names_it_safely = ThrowsMessage<ServiceError>(
      AllOf(HasSubstr(store.name()), Not(HasSubstr(std::string(MariadbServer::password)))));
  EXPECT_THAT([&] { check_in(store, caller); }, names_it_safely);
  EXPECT_THAT([&] { return store.state(); }, names_it_safely);
  is_sqlite() ? std::filesystem::rename(aside, location) : MariadbServer::shared().start();

  EXPECT_TRUE(eventually([&] {
    try {
      return check_in(store, caller).host_id == id;
    } catch (const ServiceError&) {
      return false;
    }
  }));
}

TEST_P(Resilience, ServersThatStartTogetherSetTheDatabaseUpOnce) {
  {
    std::vector<std::jthread> servers;
    for (const char* key : {"a", "b", "c", "d"}) {
      servers.emplace_back([this, key] {
        Store store(location, create);
        check_in(store, {.account_key = key});
      });
    }
  }
  EXPECT_EQ(Store(location, existing).state().hosts, 4);
}

TEST_P(Resilience, ADatabaseOfVersion1AlwaysOpensWhole) {
  with_connection(location, [&](sql::Connection& database) {
    for (const std::string_view part : {GetParam(), std::string_view("rows")}) {
      const std::string dump =
          contents_of(source_path(fmt::format("tests/data/store/version-1/{}.sql", part)));
      for (const std::string_view statement : split(dump, ';')) {
        if (!trim(statement).empty()) database.execute(statement);
      }
    }
  });

  Store store(location, existing);
  const HostRecord record = store.find_host(1).value();
  EXPECT_TRUE(record.host == host_with("Ryzen 5", "GeForce RTX 3060"));
  EXPECT_EQ(record.terms, ClientTerms{});
  EXPECT_LE(store.listened_since({}, current_time()).value(), current_time());
  EXPECT_EQ(record.network, "192.0.2.0/24");
  EXPECT_THAT(record.selections, ElementsAre(SelectionRecord{trial_named("").version, "nvidia"}));
  EXPECT_EQ(record.trials.at(0).outcome, (TrialOutcome{TrialState::succeeded, 0, Flops{2.5e9}}));
  EXPECT_EQ(record.trials.at(1), trial_named("b"));
  EXPECT_EQ(store.search({"ryzen rtx"}).total, 1);
  EXPECT_EQ(store.match_account("ann@example.org", "ann"), AccountMatch::match);
  EXPECT_EQ(check_in(store, {.account_key = "ann", .host_cpid = "c"}).host_id, 1);
  EXPECT_EQ(check_in(store, {.account_key = "own", .key_names_host = true}).host_id, 2);
  EXPECT_EQ(store.import_hosts(std::vector<ImportedHost>{{"a", host_with("Xeon")}}).added, 0);
  EXPECT_EQ(store.state().hosts, 3);
}

TEST_P(Resilience, AMigrationThatFailedIsRunAgainAndOlderProgramsThenRefuse) {
  {
    Store store(location, create);
    check_in(store, {.account_key = "ann"});
  }
  std::vector<Migration> steps(migrations().begin(), migrations().end());
  const auto upgrade = [&] {
    with_connection(location, [&](sql::Connection& database) { migrate(database, steps, false); });
  };
  steps.push_back({"CREATE TABLE IF NOT EXISTS later (id INTEGER PRIMARY KEY)", "NOT SQL"});
  EXPECT_THROW(upgrade(), ServiceError);
  EXPECT_EQ(Store(location, existing).state().hosts, 1);

  steps.back().back() = "INSERT INTO later SELECT id FROM hosts";
  upgrade();
  upgrade();
  with_connection(location, [](sql::Connection& database) {
    EXPECT_EQ(database.number("SELECT COUNT(*) FROM later"), 1);
  });
  const std::string before = is_sqlite() ? contents_of(location) : "";
  EXPECT_THAT([&] { Store(location, create); }, ThrowsMessage<InputError>(HasSubstr("newer")));
  EXPECT_TRUE(!is_sqlite() || contents_of(location) == before);
}

TEST_P(Resilience, TrialsThatNameNoContentAreGivenTheOneThatIsServed) {
  Store store(location, create);
  std::vector<TrialRecord> trials{trial_named("old"), trial_named("named"), trial_named("other")};
  trials[1].content_id = "its own";
  trials[2].version.number = 109;
  const HostId id = check_in(store, {.account_key = "ann"}, {.new_trials = trials}).host_id;

  store.assume_contents({{trials[0].version, "served"}});
  store.assume_contents({{trials[0].version, "mended"}});
  trials[0].content_id = "served";
  EXPECT_EQ(store.find_host(id).value().trials, trials);
}

TEST_P(Resilience, AnotherProgramsDatabaseIsRefusedUntouched) {
  with_connection(
      location, [](sql::Connection& database) { database.execute("CREATE TABLE hosts (a INT)"); });
  const std::string before = is_sqlite() ? contents_of(location) : "";

  EXPECT_THAT([&] { Store(location, create); },
              ThrowsMessage<InputError>(HasSubstr("not a hostfit database")));
  EXPECT_TRUE(!is_sqlite() || contents_of(location) == before);
  with_connection(location, [](sql::Connection& database) {
    EXPECT_THAT(database.tables(), ElementsAre("hosts"));
  });
}

TEST_P(Resilience, AMissingFleetIsAnErrorAndNotAnEmptyOne) {
  EXPECT_THAT([&] { Store(location, existing); }, ThrowsMessage<InputError>(HasSubstr("import")));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Sqlite, WhatIsNoDatabaseIsRefusedUntouched) {
  const TempDir folder;
  const std::string text(5000, 'x');
  const std::string file = folder.write("notes.txt", text);

  EXPECT_THAT([&] { Store(file, create); }, ThrowsMessage<InputError>(HasSubstr(file)));
  EXPECT_EQ(contents_of(file), text);
  EXPECT_THROW(Store(folder.path(), create), InputError);
  EXPECT_THROW(Store("", create), InputError);
  EXPECT_THROW(Store(folder / "no/folder.db", create), ServiceError);
}

TEST(Sqlite, ALockThatIsNeverReleasedFailsWritesButNotReads) {
  const TempDir folder;
  Store store(folder / "fleet.db", create);
  with_connection(folder / "fleet.db", [&](sql::Connection& holder) {
    holder.begin(sql::Access::write);
    EXPECT_THROW(check_in(store, {.account_key = "ann"}), ServiceError);
    EXPECT_EQ(store.state().hosts, 0);
  });
  EXPECT_TRUE(check_in(store, {.account_key = "ann"}).is_new);
}

TEST(Mariadb, ARestartBetweenRequestsCostsNone) {
  Store store(MariadbServer::shared().new_database(), create);
  check_in(store, {.account_key = "ann"});
  MariadbServer::shared().stop();
  MariadbServer::shared().start();

  EXPECT_EQ(store.state().hosts, 1);
}

TEST(Mariadb, AServerThatHangsIsGivenUpOn) {
  Store store(MariadbServer::shared().new_database(), create);
  MariadbServer::shared().freeze();
  EXPECT_THROW(check_in(store, {.account_key = "ann"}), ServiceError);
  MariadbServer::shared().thaw();

  EXPECT_TRUE(eventually([&] {
    try {
      return store.state().hosts == 0;
    } catch (const ServiceError&) {
      return false;
    }
  }));
}

TEST(Mariadb, TheServersOwnDefaultsChangeNothing) {
  constexpr std::int64_t rounds = 15;
  MariadbServer::shared().restart({"--autocommit=0", "--completion-type=RELEASE", "--log-bin",
                                   "--binlog-format=STATEMENT", "--max-join-size=1",
                                   "--transaction-isolation=SERIALIZABLE"});
  const std::string url = MariadbServer::shared().new_database();
  std::atomic<std::size_t> recorded = 0;
  const auto serve = [&] {
    Store store(url, create);
    for (int n = 0; n < rounds; ++n) {
      const std::string key = std::to_string(n);
      const Caller caller{.account_key = key, .key_names_host = true};
      EXPECT_TRUE(store.register_account(key, key));
      store.check_in(caller, host_with(key), {}, [](const Visit& visit) {
        return visit.is_new ? KeptDecision{{}, {trial_named("t")}} : KeptDecision{};
      });
      recorded += check_in(store, caller, {}, {{"t", {TrialState::failed}}}).recorded.size();
    }
  };
  {
    const std::array servers{std::jthread(serve), std::jthread(serve), std::jthread(serve)};
  }

  Store store(url, existing);
  EXPECT_EQ(recorded, rounds);
  EXPECT_EQ(store.import_hosts(std::vector<ImportedHost>{{"a", host_with("Xeon")}}).added, 1);
  EXPECT_TRUE(store.delete_host(store.search({"xeon"}).hosts.at(0).id));
  EXPECT_EQ(store.state().hosts, rounds);
  MariadbServer::shared().restart();
}

TEST(Mariadb, ABatchCostsOneStatementForEachNewHostAndFiveForAll) {
  const std::string url = MariadbServer::shared().new_database();
  Store store(url, create);
  const auto batch = [&](const std::string& name) {
    store.commit_together([&] {
      for (const char* key : {"a", "b", "c", "d"}) {
        check_in(store, {.account_key = name + key}, {{}, {trial_named("s"), trial_named("t")}});
      }
    });
  };
  batch("first");
  with_connection(url, [&](sql::Connection& database) {
    const auto count = [&](std::string_view name) {
      return database
          .number(fmt::format("SELECT CAST(variable_value AS INTEGER) FROM "
                              "information_schema.global_status WHERE variable_name = '{}'",
                              name))
          .value();
    };
    const std::int64_t before = count("Questions");
    batch("second");
    // The last trip carries labels, reports, trials, the counters and the commit. One is our own.
    EXPECT_EQ(count("Questions") - before, 4 + 5 + 1);
  });
}

TEST(Mariadb, AWrongPasswordIsNotRepeated) {
  const std::string url =
      replaced(MariadbServer::shared().new_database(), MariadbServer::password, "hunter2");

  EXPECT_THAT([&] { Store(url, create); },
              ThrowsMessage<ServiceError>(AllOf(HasSubstr("denied"), Not(HasSubstr("hunter2")))));
}

TEST(MariadbUrl, TakesEveryPartWithOrWithoutEscapes) {
  using sql::MariadbUrl;
  using sql::parse_mariadb_url;
  EXPECT_EQ(parse_mariadb_url("mariadb://u:p%40%25:/?@x@127.0.0.1:3307/db"),
            (MariadbUrl{"u", "p@%:/?@x", "127.0.0.1", 3307, "db"}));
  EXPECT_EQ(parse_mariadb_url(" MariaDB://u@[::1]/db\n"), (MariadbUrl{"u", {}, "::1", 0, "db"}));
  EXPECT_EQ(parse_mariadb_url("mariadb:///db?socket=/a%20b"),
            (MariadbUrl{"", {}, "localhost", 0, "db", "/a b"}));
  EXPECT_EQ(to_string(parse_mariadb_url("mariadb://u:p@[::1]:7/db")), "mariadb://u@[::1]:7/db");
}

TEST(MariadbUrl, WhatLeavesTheMachineIsEncryptedAndVerifiedUnlessTheUrlSaysOtherwise) {
  using enum sql::Encryption;
  for (const auto& [place, expected] : std::vector<std::pair<std::string, sql::Encryption>>{
           {"db.example.org/db", verified},
           {"192.0.2.1/db?socket=/run/s", verified},
           {"127.example.org/db", verified},
           {"[2001:db8::1]/db", verified},
           {"db.example.org/db?TLS=Off", none},
           {"localhost:3306/db", if_offered},
           {"127.0.0.2/db", if_offered},
           {"[::1]/db", if_offered},
           {"localhost/db", none},
           {"localhost:1/db?socket=/run/s&tls-ca=/ca.pem", verified}}) {
    EXPECT_EQ(encryption_of(sql::parse_mariadb_url("mariadb://u@" + place)), expected) << place;
  }
}

TEST(MariadbUrl, ABadOneIsRefusedWithoutItsPassword) {
  for (const char* url :
       {"postgres://u:hunter2@localhost/db", "mariadb:/u:hunter2@localhost/db",
        "mariadb://u:hunter2/db", "mariadb://u:hunter2@localhost",
        "mariadb://u:hunter2%@localhost/db", "mariadb://u:hunter2@localhost:65536/db",
        "mariadb://u@localhost/db?password=hunter2", "mariadb://u:hunter2@localhost/db?tls=maybe",
        "mariadb://u:hunter2@localhost/db?tls=off&tls-ca=ca.pem"}) {
    EXPECT_THAT([&] { Store(url, create); }, ThrowsMessage<InputError>(Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace hostfit::test
