// What can happen to SQLite's files, and between programs that share them.
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "server/store/store_fixture.hpp"
#include "store/pool.hpp"
#include "store/sqlite.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::HasSubstr;
using testing::ThrowsMessage;
namespace fs = std::filesystem;

class SqliteFile : public testing::Test {
 protected:
  static void add_hosts(Store& store, int count) {
    for (int n = 0; n < count; ++n) check_in(store, {.account_key = "ann"});
  }

  /// The hosts that a program would find after a crash at this moment.
  std::int64_t hosts_after_a_crash(const std::string& database) const {
    const TempDir copy;
    // Closing a file in this process would drop its locks.
    EXPECT_EQ(run({"cp", database, copy / "fleet.db"}).status, 0);
    if (fs::exists(database + "-wal")) fs::copy_file(database + "-wal", copy / "fleet.db-wal");
    return Store(copy / "fleet.db", Store::Mode::existing).state().hosts;
  }

  bool any_file_holds(const std::string& text) const {
    return run({"grep", "-r", "-i", "-q", text, folder.path()}).status == 0;
  }

  void expect_modes(fs::perms expected) const {
    for (const char* ending : {"", "-wal", "-shm"}) {
      EXPECT_EQ(fs::status(file + ending).permissions(), expected) << ending;
    }
  }

  const TempDir folder;
  const std::string file = folder / "fleet.db";
};

TEST_F(SqliteFile, NothingIsLostWhenTheLogOrItsIndexIsDeleted) {
  Store store(file, Store::Mode::create);
  std::int64_t hosts = 0;
  for (const std::vector<std::string>& endings :
       std::vector<std::vector<std::string>>{{"-wal"}, {"-shm"}, {"-wal", "-shm"}}) {
    add_hosts(store, 5);
    for (const std::string& ending : endings) ASSERT_TRUE(fs::remove(file + ending));
    EXPECT_EQ(store.state().hosts, hosts += 5);
    EXPECT_EQ(hosts_after_a_crash(file), hosts);
    add_hosts(store, 5);
    EXPECT_EQ(hosts_after_a_crash(file), hosts += 5);
  }
}

TEST_F(SqliteFile, ACommitIntoALogThatHasJustBeenDeletedIsNotAcknowledged) {
  Store store(file, Store::Mode::create);
  add_hosts(store, 2);
  const auto delete_log = [&](const Visit&) {
    fs::remove(file + "-wal");
    return KeptDecision{};
  };

  EXPECT_THROW(store.check_in({.account_key = "bob"}, {}, {}, delete_log), ServiceError);
  EXPECT_GE(hosts_after_a_crash(file), 2);
  EXPECT_TRUE(check_in(store, {.account_key = "cy"}).is_new);
}

TEST_F(SqliteFile, AFileThatIsMovedAwayIsWholeAndIsNotReplacedByAnEmptyOne) {
  const std::string aside = folder / "aside.db";
  {
    Store store(file, Store::Mode::create);
    add_hosts(store, 3);
    fs::rename(file, aside);
  }

  EXPECT_EQ(hosts_after_a_crash(aside), 3);
  EXPECT_THAT([&] { Store(file, Store::Mode::create); },
              ThrowsMessage<InputError>(HasSubstr("put the database back")));
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(SqliteFile, ALogWithoutItsDatabaseIsLeftAsItIs) {
  folder.write("fleet.db-wal", "the latest commits");
  folder.write("fleet.db", "");
  fs::create_symlink(file, folder / "link.db");

  for (const Store::Mode mode : {Store::Mode::create, Store::Mode::existing}) {
    EXPECT_THROW(Store(file, mode), InputError);
    EXPECT_THROW(Store(folder / "link.db", mode), InputError);
  }
  EXPECT_EQ(contents_of(file + "-wal"), "the latest commits");
}

TEST_F(SqliteFile, ABackUpThatTakesTheFilesPlaceNeverMeetsTheOldLog) {
  const std::string backup = folder / "backup.db";
  Store store(file, Store::Mode::create);
  add_hosts(store, 2);
  sql::open_sqlite(file, false)->execute("VACUUM INTO ?", {backup});
  add_hosts(store, 3);
  fs::rename(backup, file);

  EXPECT_EQ(store.state().hosts, 2);
  add_hosts(store, 1);
  EXPECT_EQ(hosts_after_a_crash(file), 3);
}

TEST_F(SqliteFile, OtherUsersCannotReadItUnlessItsGroupWasLetIn) {
  const mode_t usual = umask(0);
  std::optional<Store> store(std::in_place, file, Store::Mode::create);
  umask(usual);
  expect_modes(fs::perms{0600});

  for (const auto& [found, left] : {std::pair(0644, 0600), {0664, 0660}, {0640, 0640}}) {
    store.reset();
    fs::permissions(file, static_cast<fs::perms>(found));
    store.emplace(file, Store::Mode::create);
    expect_modes(static_cast<fs::perms>(left));
  }
}

TEST_F(SqliteFile, DeletedAndReplacedTextLeavesEveryFileWhileAServerHasThemOpen) {
  Store server(file, Store::Mode::create);
  const Caller renamed{.account_key = "key", .key_names_host = true};
  check_in(server, renamed, {}, {}, host_with("Former name"));
  const HostId id = check_in(server, {.account_key = "ann"}, {}, {}, host_with("Rare")).host_id;
  ASSERT_TRUE(any_file_holds("rare"));

  Store(file, Store::Mode::existing).delete_host(id);
  EXPECT_FALSE(any_file_holds("rare"));
  check_in(server, renamed, {}, {}, host_with("Present name"));
  server.sweep();
  EXPECT_FALSE(any_file_holds("former"));
  EXPECT_EQ(server.search({"present"}).total, 1);
}

TEST_F(SqliteFile, NoPageIsCopiedFromTheLogWhileAnotherProgramMayBeWriting) {
  Store store(file, Store::Mode::create);
  add_hosts(store, 3);
  const std::uintmax_t size = fs::file_size(file);
  const std::unique_ptr<sql::Connection> writer = sql::open_sqlite(file, false);
  const std::unique_ptr<sql::Connection> copier = sql::open_sqlite(file, false);
  EXPECT_EQ(copier->number("PRAGMA wal_autocheckpoint"), 0);

  writer->begin(sql::Access::write);
  EXPECT_FALSE(copier->empty_log());
  EXPECT_EQ(fs::file_size(file), size);
  writer->commit();
  EXPECT_TRUE(copier->empty_log());
  EXPECT_GT(fs::file_size(file), size);
}

TEST_F(SqliteFile, AnImportBesideAServerLosesNothingAndKeepsTheLogShort) {
  constexpr int rounds = 30;
  constexpr int hosts_each_round = 50;
  Store server(file, Store::Mode::create);
  Host large = host_with("Large");
  large.cpu.features = std::string(32'000, 'x');
  std::int64_t called = 0;
  {
    const std::jthread calls([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++called) {
        check_in(server, {.account_key = "ann"}, {}, {}, large);
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
      }
    });
    Store importer(file, Store::Mode::existing);
    for (int round = 0; round < rounds; ++round) {
      std::vector<ImportedHost> hosts(hosts_each_round, {.host = large});
      for (int n = 0; n < hosts_each_round; ++n) hosts[n].identity = fmt::format("{}.{}", round, n);
      importer.import_hosts(hosts);
    }
  }

  EXPECT_LT(fs::file_size(file + "-wal"), fs::file_size(file));
  EXPECT_EQ(server.search({"large"}).total, called + (std::int64_t{rounds} * hosts_each_round));
  sql::open_sqlite(file, false)->query("PRAGMA integrity_check", {}, [](sql::Row& row) {
    EXPECT_EQ(row.bytes(), "ok");
  });
}

}  // namespace
}  // namespace hostfit::test
