#include "store/sqlite.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <mutex>
#include <optional>
#include <system_error>

#include "store/sqlite_files.hpp"

namespace hostfit::server::sql {

struct SqliteDatabase::Shared {
  enum class State {
    in_place,
    displaced,  ///< A file is not where it was, and only the open connections can save the log.
    given_up,   ///< Nothing is left to save.
  };

  std::filesystem::path file;
  std::mutex mutex;  ///< Guards all that follows.
  std::optional<SqliteFiles> files;
  State state = State::in_place;
  int connections = 0;

  bool is_in_place() {
    if (state == State::in_place && !files->are_in_place()) state = State::displaced;
    return state == State::in_place;
  }
};

namespace {

constexpr int lock_wait_ms = 3000;
constexpr int lock_poll_ms = 2;
/// Writers wait for as long as a checkpoint does.
constexpr int checkpoint_wait_ms = 20;
constexpr int empty_log_wait_ms = 400;
constexpr int pages_before_checkpoint = 4000;
constexpr int pages_between_tries = 1000;
constexpr const char* files_displaced = "the database or its log was moved or deleted";

/// The path from which SQLite derives those of the log and its index.
std::string resolved_path(const std::filesystem::path& file) {
  // SQLite would otherwise take one lock, shared by all threads, around each allocation.
  static std::once_flag configured;
  std::call_once(configured, [] { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); });

  sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  std::string path(system->mxPathname + 1, '\0');
  const int status = system->xFullPathname(system, file.c_str(), system->mxPathname, path.data());
  if ((status & 0xff) != SQLITE_OK) return file;  // Opening it will tell what is wrong.
  path.resize(path.find('\0'));
  return path;
}

std::string in_sqlite_dialect(std::string_view statement) {
  using fmt::arg;
  return fmt::format(fmt::runtime(statement), arg("serial", "INTEGER PRIMARY KEY AUTOINCREMENT"),
                     arg("text", "TEXT"), arg("long_text", "TEXT"), arg("key", "BLOB"),
                     arg("bytes", "BLOB"), arg("table", ""), arg("keyed_table", "WITHOUT ROWID"),
                     arg("insert_new", "INSERT OR IGNORE"), arg("locked", ""), arg("own_slot", 0),
                     arg("add_column", "ADD COLUMN"));
}

/// SQLite's own waiting backs off to 100 ms, and so misses the gaps between an import's batches.
int wait_for_lock(void* /*unused*/, int tries) {
  if (tries * lock_poll_ms >= lock_wait_ms) return 0;
  sqlite3_sleep(lock_poll_ms);
  return 1;
}

/// Copies the log into the database, while holding the write lock or not at all.
///
/// Up to SQLite 3.51.2, a checkpoint that runs beside a commit which restarts the log can corrupt
/// the database (https://sqlite.org/wal.html#walresetbug). Automatic checkpoints take no write
/// lock, so they are turned off. The other modes do, but go on without it when their wait ends.
/// They are interrupted then, which stops them before they copy or mark a page.
int checkpoint(sqlite3* database, int mode, int wait_ms) {
  struct Wait {
    sqlite3* database;
    int milliseconds;
  } wait{database, wait_ms};
  const auto wait_or_interrupt = [](void* context, int tries) {
    const Wait& longest = *static_cast<Wait*>(context);
    if (tries * lock_poll_ms < longest.milliseconds) return wait_for_lock(nullptr, 0);
    sqlite3_interrupt(longest.database);
    return 0;
  };
  sqlite3_busy_handler(database, wait_or_interrupt, &wait);
  const int status = sqlite3_wal_checkpoint_v2(database, "main", mode, nullptr, nullptr);
  sqlite3_busy_handler(database, wait_for_lock, nullptr);
  return status;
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
  /// The caller holds the mutex of `shared`.
  SqliteConnection(std::shared_ptr<SqliteDatabase::Shared> shared, bool must_write)
      : shared_(std::move(shared)), must_write_(must_write) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(shared_->files->path().c_str(), &opened,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(status);
    if (must_write && is_read_only()) throw ServiceError("the database cannot be written");
    sqlite3_extended_result_codes(opened, 1);
    sqlite3_busy_handler(opened, wait_for_lock, nullptr);
    sqlite3_wal_hook(opened, note_log_size, this);  // In place of automatic checkpoints.
    run_once(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
        "PRAGMA journal_size_limit = 33554432");
    open_log_and_watch();
    ++shared_->connections;
    is_open_ = true;
  }

  ~SqliteConnection() override {
    const std::scoped_lock lock(shared_->mutex);
    if (!shared_->is_in_place()) {
      save_stranded_log();
      // The log that now has this name is not ours to copy and delete.
      sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
    statements_ = {};
    database_.reset();
    --shared_->connections;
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
    if (access != Access::read) set_durable(access == Access::durable_write);
    execute(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE");
    const std::scoped_lock lock(shared_->mutex);
    if (!shared_->is_in_place()) throw ServiceError(files_displaced);
  }

  bool empty_log() override {
    const int status = checkpoint(database_.get(), SQLITE_CHECKPOINT_TRUNCATE, empty_log_wait_ms);
    if (status == SQLITE_INTERRUPT || (status & 0xff) == SQLITE_BUSY) return false;
    check(status);
    return true;
  }

  std::vector<std::string> tables() override {
    std::vector<std::string> names;
    query("SELECT name FROM sqlite_master WHERE type = 'table'", {},
          [&](Row& row) { names.push_back(row.text()); });
    return names;
  }

  void adopt() override {
    if (is_read_only()) return;
    // When two programs make this switch at once, SQLite refuses one of them without waiting.
    int status = SQLITE_OK;
    for (int tries = 0; tries < 10; ++tries) {
      status =
          sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
      if (status != SQLITE_BUSY) break;
      sqlite3_sleep(20);
    }
    check(status);
    const std::scoped_lock lock(shared_->mutex);
    open_log_and_watch();
    if (must_write_) shared_->files->make_private();
  }

  void change_schema(const std::function<void()>& change) override {
    begin(Access::durable_write);
    change();
    commit();
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  static int note_log_size(void* self, sqlite3* /*database*/, const char* /*name*/, int pages) {
    static_cast<SqliteConnection*>(self)->log_pages_ = pages;
    return SQLITE_OK;
  }

  void commit_transaction() override {
    log_pages_ = 0;
    execute("COMMIT");
    if (log_pages_ == 0) return;
    if (const std::scoped_lock lock(shared_->mutex); !shared_->files->log_is_in_place()) {
      throw ServiceError(files_displaced);
    }
    if (log_pages_ < pages_before_checkpoint) {
      next_checkpoint_ = 0;
    } else if (log_pages_ >= next_checkpoint_) {
      // The commit stands whatever comes of this.
      const int status = checkpoint(database_.get(), SQLITE_CHECKPOINT_FULL, checkpoint_wait_ms);
      next_checkpoint_ = status == SQLITE_OK ? 0 : log_pages_ + pages_between_tries;
    }
  }

  bool roll_back_transaction() noexcept override {
    // This fails, harmlessly, after the errors upon which SQLite rolls back by itself.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    const std::scoped_lock lock(shared_->mutex);
    if (shared_->is_in_place()) return sqlite3_get_autocommit(database_.get()) != 0;
    // Until the log is saved, closing the connections would lose it.
    return !save_stranded_log();
  }

  /// False when it must be tried again. The caller holds the mutex.
  bool save_stranded_log() noexcept {
    using State = SqliteDatabase::Shared::State;
    if (shared_->state == State::displaced &&
        (!shared_->files->log_is_stranded() || is_read_only() ||
         checkpoint(database_.get(), SQLITE_CHECKPOINT_TRUNCATE, empty_log_wait_ms) == SQLITE_OK)) {
      shared_->state = State::given_up;
    }
    return shared_->state == State::given_up;
  }

  /// The caller holds the mutex.
  void open_log_and_watch() {
    run_once("PRAGMA schema_version");
    shared_->files->watch();
  }

  [[nodiscard]] bool is_read_only() const {
    return sqlite3_db_readonly(database_.get(), "main") == 1;
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    if (status == SQLITE_NOTADB && !is_open_) throw InputError("this is not a hostfit database");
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

  std::shared_ptr<SqliteDatabase::Shared> shared_;
  bool must_write_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  StatementCache<Statement> statements_;
  bool is_open_ = false;
  bool durable_ = false;
  int log_pages_ = 0;  ///< After the last commit; 0 if that wrote nothing.
  int next_checkpoint_ = 0;
};

}  // namespace

SqliteDatabase::SqliteDatabase(const std::filesystem::path& file)
    : shared_(std::make_shared<Shared>()) {
  // An absolute path is never one of SQLite's special names, such as ":memory:".
  shared_->file = std::filesystem::absolute(file);
}

std::unique_ptr<Connection> SqliteDatabase::connect(bool may_create) const {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->connections == 0) {
    shared_->files.emplace(resolved_path(shared_->file));
    shared_->state = Shared::State::in_place;
    shared_->files->find_or_create(may_create);
  }
  // A new connection would share the old ones' index, which describes another log.
  if (!shared_->is_in_place()) throw ServiceError(files_displaced);
  return std::make_unique<SqliteConnection>(shared_, may_create);
}

std::unique_ptr<Connection> open_sqlite(const std::filesystem::path& file, bool may_create) {
  return SqliteDatabase(file).connect(may_create);
}

}  // namespace hostfit::server::sql
