#include "store/sqlite.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <mutex>
#include <system_error>

namespace hostfit::server::sql {
namespace {

constexpr int lock_wait_ms = 3000;
constexpr int lock_poll_ms = 2;

std::string in_sqlite_dialect(std::string_view statement) {
  using fmt::arg;
  return fmt::format(fmt::runtime(statement), arg("serial", "INTEGER PRIMARY KEY AUTOINCREMENT"),
                     arg("text", "TEXT"), arg("long_text", "TEXT"), arg("key", "BLOB"),
                     arg("bytes", "BLOB"), arg("table", ""), arg("keyed_table", "WITHOUT ROWID"),
                     arg("insert_new", "INSERT OR IGNORE"), arg("locked", ""),
                     arg("add_column", "ADD COLUMN"));
}

/// SQLite's own waiting backs off to 100 ms, and so misses the gaps between an import's batches.
int wait_for_lock(void* /*unused*/, int tries) {
  if (tries * lock_poll_ms >= lock_wait_ms) return 0;
  sqlite3_sleep(lock_poll_ms);
  return 1;
}

int bind_value(sqlite3_stmt* statement, int place, const Value& value) {
  // A null pointer would bind NULL in place of an empty text.
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  switch (value.kind) {
    case Value::Kind::integer:
      return sqlite3_bind_int64(statement, place, value.integer);
    case Value::Kind::real:
      return sqlite3_bind_double(statement, place, value.real);
    case Value::Kind::text:
      return sqlite3_bind_text64(statement, place, bytes, value.bytes.size(), SQLITE_STATIC,
                                 SQLITE_UTF8);
    case Value::Kind::blob:
      return sqlite3_bind_blob64(statement, place, bytes, value.bytes.size(), SQLITE_STATIC);
    case Value::Kind::null:
      break;
  }
  return sqlite3_bind_null(statement, place);
}

Value column(sqlite3_stmt* statement, int place) {
  switch (sqlite3_column_type(statement, place)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return sqlite3_column_int64(statement, place);
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, place);
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, place));
      return Blob{{bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, place))}};
  }
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const std::filesystem::path& file, bool may_create) {
    // SQLite would otherwise take one lock, shared by all threads, around each allocation.
    static std::once_flag configured;
    std::call_once(configured, [] { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); });

    sqlite3* opened = nullptr;
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0);
    const int status = sqlite3_open_v2(file.c_str(), &opened, flags, nullptr);
    database_.reset(opened);
    check(status);
    sqlite3_extended_result_codes(opened, 1);
    sqlite3_busy_handler(opened, wait_for_lock, nullptr);
    run_once(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
        "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432");
  }

  Effect run(std::string_view text, std::span<const Value> values,
             const RowVisitor& visit) override {
    sqlite3_stmt* statement = statements_.find(text, [&] { return prepare(text); }).get();
    const Statement reset_at_end(statement, sqlite3_reset);
    int place = 0;
    for (const Value& value : values) check(bind_value(statement, ++place, value));

    std::vector<Value> columns(sqlite3_column_count(statement));
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      place = 0;
      for (Value& value : columns) value = column(statement, place++);
      Row row(columns);
      if (visit) visit(row);
    }
    if (status != SQLITE_DONE) check(status);
    return {sqlite3_changes64(database_.get()), sqlite3_last_insert_rowid(database_.get())};
  }

  void begin(Access access) override {
    // SQLite would go on writing to a deleted file, and all that it acknowledged would be lost.
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &file_has_moved_);
    if (file_has_moved_ != 0) throw ServiceError("the file was moved or deleted");
    if (access != Access::read) set_durable(access == Access::durable_write);
    execute(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE");
  }

  void commit() override { execute("COMMIT"); }

  bool roll_back() noexcept override {
    // This fails, harmlessly, after the errors upon which SQLite rolls back by itself.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    return file_has_moved_ == 0 && sqlite3_get_autocommit(database_.get()) != 0;
  }

  std::vector<std::string> tables() override {
    std::vector<std::string> names;
    query("SELECT name FROM sqlite_master WHERE type = 'table'", {},
          [&](Row& row) { names.push_back(row.text()); });
    return names;
  }

  void adopt() override {
    if (sqlite3_db_readonly(database_.get(), "main") == 1) return;
    // When two programs make this switch at once, SQLite refuses one of them without waiting.
    int status = SQLITE_OK;
    for (int tries = 0; tries < 10; ++tries) {
      status =
          sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
      if (status != SQLITE_BUSY) break;
      sqlite3_sleep(20);
    }
    check(status);
  }

  void change_schema(const std::function<void()>& change) override {
    begin(Access::durable_write);
    change();
    commit();
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void check(int status) const {
    if (status == SQLITE_OK) return;
    if (status == SQLITE_NOTADB) throw InputError("this is not a hostfit database");
    std::string message = sqlite3_errmsg(database_.get());
    const int kind = status & 0xff;
    const int cause = sqlite3_system_errno(database_.get());
    if (cause != 0 && (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN)) {
      message += ": " + std::generic_category().message(cause);
    }
    throw ServiceError(message);
  }

  void run_once(const char* statements) {
    check(sqlite3_exec(database_.get(), statements, nullptr, nullptr, nullptr));
  }

  void set_durable(bool durable) {
    if (durable == durable_) return;
    run_once(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    durable_ = durable;
  }

  Statement prepare(std::string_view text) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(database_.get(), in_sqlite_dialect(text).c_str(), -1,
                             SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  StatementCache<Statement> statements_;
  bool durable_ = false;
  int file_has_moved_ = 0;
};

}  // namespace

std::unique_ptr<Connection> open_sqlite(const std::filesystem::path& file, bool may_create) {
  return std::make_unique<SqliteConnection>(file, may_create);
}

}  // namespace hostfit::server::sql
