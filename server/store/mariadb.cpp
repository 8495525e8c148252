#include "store/mariadb.hpp"

#include <errmsg.h>
#include <fmt/format.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <poll.h>

#include <mutex>
#include <utility>

#include "store/outbox.hpp"

namespace hostfit::server::sql {
namespace {

constexpr unsigned connect_seconds = 3;
constexpr unsigned long counter_slots = 16;
/// Far below the usual `max_allowed_packet` of 16 MiB.
constexpr std::size_t max_outbox_bytes = std::size_t{1} << 20U;
/// A connection that was idle for longer is tested before it is used.
constexpr std::chrono::seconds trusted_idleness{2};

std::string in_mariadb_dialect(std::string_view statement, MYSQL* server) {
  using fmt::arg;
  return fmt::format(fmt::runtime(statement), arg("serial", "BIGINT PRIMARY KEY AUTO_INCREMENT"),
                     arg("text", "VARBINARY(255)"), arg("long_text", "BLOB"),
                     arg("key", "VARBINARY(64)"), arg("bytes", "LONGBLOB"),
                     arg("table", "ENGINE = InnoDB"), arg("keyed_table", "ENGINE = InnoDB"),
                     arg("insert_new", "INSERT IGNORE"), arg("locked", "FOR UPDATE"),
                     arg("own_slot", mysql_thread_id(server) % counter_slots),
                     arg("add_column", "ADD COLUMN IF NOT EXISTS"));
}

[[noreturn]] void fail(unsigned code, const char* message) {
  if (code == ER_LOCK_DEADLOCK || code == ER_DUP_ENTRY || code == ER_CHECKREAD) {
    throw LostRace(message);
  }
  throw ServiceError(message);
}

/// Connector/C wants writable pointers for parameters and results alike, but only reads these.
MYSQL_BIND parameter(const Value& value) {
  MYSQL_BIND bound{};
  switch (value.kind) {
    case Value::Kind::null:
      bound.buffer_type = MYSQL_TYPE_NULL;
      break;
    case Value::Kind::integer:
      bound.buffer_type = MYSQL_TYPE_LONGLONG;
      bound.buffer = const_cast<std::int64_t*>(&value.integer);
      break;
    case Value::Kind::real:
      bound.buffer_type = MYSQL_TYPE_DOUBLE;
      bound.buffer = const_cast<double*>(&value.real);
      break;
    case Value::Kind::text:
    case Value::Kind::blob:
      bound.buffer_type = MYSQL_TYPE_BLOB;
      bound.buffer = const_cast<char*>(value.bytes.empty() ? "" : value.bytes.data());
      bound.buffer_length = value.bytes.size();
      break;
  }
  return bound;
}

/// A prepared statement, with room for one row of its result.
class Statement {
 public:
  Statement(MYSQL* server, const std::string& text)
      : handle_(mysql_stmt_init(server), mysql_stmt_close) {
    if (!handle_) fail(mysql_errno(server), mysql_error(server));
    check(mysql_stmt_prepare(handle_.get(), text.data(), text.size()));
  }

  Effect run(std::span<const Value> values, const Connection::RowVisitor& visit) {
    std::vector<MYSQL_BIND> parameters;
    parameters.reserve(values.size());
    for (const Value& value : values) parameters.push_back(parameter(value));
    if (!parameters.empty()) check(mysql_stmt_bind_param(handle_.get(), parameters.data()));
    check(mysql_stmt_execute(handle_.get()));
    if (mysql_stmt_field_count(handle_.get()) > 0) read_rows(visit);
    return {static_cast<std::int64_t>(mysql_stmt_affected_rows(handle_.get())),
            static_cast<std::int64_t>(mysql_stmt_insert_id(handle_.get()))};
  }

 private:
  using Handle = std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)>;

  struct Column {
    enum_field_types type = MYSQL_TYPE_BLOB;
    std::int64_t integer = 0;
    double real = 0;
    std::string bytes = std::string(256, '\0');
    unsigned long length = 0;
    my_bool is_null = 0;

    MYSQL_BIND binding() {
      MYSQL_BIND bound{};
      bound.buffer_type = type;
      bound.buffer = bytes.data();
      if (type == MYSQL_TYPE_LONGLONG) bound.buffer = &integer;
      if (type == MYSQL_TYPE_DOUBLE) bound.buffer = &real;
      bound.buffer_length = bytes.size();
      bound.length = &length;
      bound.is_null = &is_null;
      return bound;
    }

    [[nodiscard]] Value value() const {
      if (is_null != 0) return {};
      if (type == MYSQL_TYPE_LONGLONG) return integer;
      if (type == MYSQL_TYPE_DOUBLE) return real;
      return Blob{{bytes.data(), length}};
    }
  };

  void check(int status) const {
    if (status != 0) fail(mysql_stmt_errno(handle_.get()), mysql_stmt_error(handle_.get()));
  }

  void bind_columns() {
    columns_.resize(mysql_stmt_field_count(handle_.get()));
    const MYSQL_FIELD* field = mariadb_stmt_fetch_fields(handle_.get());
    std::vector<MYSQL_BIND> bindings;
    for (Column& column : columns_) {
      if (IS_NUM(field->type)) {
        column.type = field->type == MYSQL_TYPE_DOUBLE ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_LONGLONG;
      }
      bindings.push_back(column.binding());
      ++field;
    }
    check(mysql_stmt_bind_result(handle_.get(), bindings.data()));
  }

  /// Fetches again, into more room, the columns of this row that did not fit.
  void fetch_long_columns() {
    for (unsigned place = 0; place < columns_.size(); ++place) {
      Column& column = columns_[place];
      if (column.is_null != 0 || column.length <= column.bytes.size()) continue;
      column.bytes.resize(column.length);
      MYSQL_BIND bound = column.binding();
      check(mysql_stmt_fetch_column(handle_.get(), &bound, place, 0));
    }
    bind_columns();
  }

  void read_rows(const Connection::RowVisitor& visit) {
    const Handle drain_at_end(handle_.get(), mysql_stmt_free_result);
    bind_columns();
    std::vector<Value> values(columns_.size());
    for (int status = 0; (status = mysql_stmt_fetch(handle_.get())) != MYSQL_NO_DATA;) {
      if (status == MYSQL_DATA_TRUNCATED) {
        fetch_long_columns();
      } else {
        check(status);
      }
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = columns_[at].value();
      Row row(values);
      if (visit) visit(row);
    }
  }

  Handle handle_;
  std::vector<Column> columns_;
};

enum class Ownership { our_store, anothers_database };

class MariadbConnection final : public Connection {
 public:
  MariadbConnection(const MariadbUrl& url, std::chrono::seconds patience, Ownership ownership) {
    static std::once_flag started;
    std::call_once(started, [] { mysql_library_init(0, nullptr, nullptr); });
    server_.reset(mysql_init(nullptr));
    if (!server_) throw std::bad_alloc();

    set(MYSQL_OPT_CONNECT_TIMEOUT, connect_seconds);
    set(MYSQL_OPT_READ_TIMEOUT, static_cast<unsigned>(patience.count()));
    set(MYSQL_OPT_WRITE_TIMEOUT, static_cast<unsigned>(patience.count()));
    set(MYSQL_OPT_LOCAL_INFILE, 0);
    // "localhost" would otherwise mean the usual socket, whatever the port.
    if (url.port != 0 && url.socket.empty()) set(MYSQL_OPT_PROTOCOL, MYSQL_PROTOCOL_TCP);
    mysql_options(server_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_encryption(url);
    if (mysql_real_connect(server_.get(), url.host.c_str(), url.user.c_str(),
                           url.password ? url.password->c_str() : nullptr, url.database.c_str(),
                           url.port, url.socket.empty() ? nullptr : url.socket.c_str(),
                           CLIENT_MULTI_STATEMENTS) == nullptr) {
      std::string message = mysql_error(server_.get());
      if (mysql_errno(server_.get()) == CR_SSL_CONNECTION_ERROR &&
          ownership == Ownership::our_store) {
        message +=
            "; add ?tls-ca=FILE to the URL to name who signed the server's certificate, or "
            "?tls=off to send everything unencrypted";
      }
      throw ServiceError(message);
    }
    ownership == Ownership::our_store ? set_up_session() : set_up_reading();
  }

  /// Hanging up first saves a message to the server for each statement.
  ~MariadbConnection() override { server_.reset(); }

  Effect run(std::string_view text, std::span<const Value> values,
             const RowVisitor& visit) override {
    const auto prepare = [&] {
      return Statement(server_.get(), in_mariadb_dialect(text, server_.get()));
    };
    return statements_.find(text, prepare).run(values, visit);
  }

  void post(std::string_view statement, std::span<const Value> values) override {
    const auto translate = [&] { return in_mariadb_dialect(statement, server_.get()); };
    outbox_.add(translations_.find(statement, translate), values);
    if (outbox_.bytes() > max_outbox_bytes) settle();
  }

  /// A log of statements would warn of each INSERT that stands for an UPDATE.
  [[nodiscard]] bool merges_posted_rows() const override { return !logs_statements_; }

  void settle() override {
    if (outbox_.bytes() > 0) run_once(outbox_.take());
  }

  /// Without autocommit a transaction begins by itself, which saves a round trip.
  void begin(Access /*access*/) override {
    if (!std::exchange(in_transactions_, true)) {
      run_once("SET SESSION autocommit = 0");
      return;
    }
    // A server says something unasked only when it hangs up.
    pollfd link{static_cast<int>(mysql_get_socket(server_.get())), POLLIN};
    const bool is_doubtful = std::chrono::steady_clock::now() - last_commit_ > trusted_idleness ||
                             poll(&link, 1, 0) != 0;
    if (is_doubtful && mysql_ping(server_.get()) != 0) fail_with_last_error();
  }

  std::vector<std::string> tables() override {
    std::vector<std::string> names;
    query("SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()", {},
          [&](Row& row) { names.push_back(row.text()); });
    return names;
  }

  void adopt() override {}

  void change_schema(const std::function<void()>& change) override {
    if (number("SELECT GET_LOCK(CONCAT('hostfit.', MD5(DATABASE())), 60)") != 1) {
      throw ServiceError("another program is still upgrading the database");
    }
    change();
    execute("DO RELEASE_ALL_LOCKS()");
  }

 private:
  void set(mysql_option option, unsigned value) { mysql_options(server_.get(), option, &value); }

  void set_encryption(const MariadbUrl& url) {
    const Encryption encryption = encryption_of(url);
    const my_bool asks = encryption != Encryption::none ? 1 : 0;
    const my_bool verifies = encryption == Encryption::verified ? 1 : 0;
    mysql_options(server_.get(), MYSQL_OPT_SSL_ENFORCE, &asks);
    mysql_options(server_.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
    if (!url.tls_ca.empty()) mysql_options(server_.get(), MYSQL_OPT_SSL_CA, url.tls_ca.c_str());
  }

  /// Sets all that the store relies on, whatever the server's own defaults are.
  void set_up_session() {
    // The server ends a transaction whose program has vanished, and frees its rows.
    run_once(
        "SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', sql_safe_updates = 0,"
        " sql_big_selects = 1, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0,"
        " sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
        " innodb_lock_wait_timeout = 3, idle_write_transaction_timeout = 30");
    // READ COMMITTED locks no gaps between rows, so requests of different hosts never wait for
    // each other. A binary log of statements forbids it.
    logs_statements_ = number("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'") == 1;
    run_once(logs_statements_ ? "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"
                              : "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  }

  /// MySQL before 5.6.5 has no read-only sessions, and takes the second part for a comment.
  void set_up_reading() {
    run_once(
        "SET SESSION autocommit = 1, sql_big_selects = 1, sql_select_limit = 18446744073709551615;"
        " SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED /*!50605 , READ ONLY */");
  }

  void commit_transaction() override {
    run_once(outbox_.take() + "COMMIT");
    last_commit_ = std::chrono::steady_clock::now();
  }

  bool roll_back_transaction() noexcept override {
    outbox_ = {};
    return mysql_rollback(server_.get()) == 0;
  }

  [[noreturn]] void fail_with_last_error() const {
    fail(mysql_errno(server_.get()), mysql_error(server_.get()));
  }

  /// The server stops at the first statement that fails. None may return rows.
  void run_once(std::string_view statements) {
    int status = mysql_real_query(server_.get(), statements.data(), statements.size());
    while (status == 0 && mysql_more_results(server_.get()) != 0) {
      status = mysql_next_result(server_.get());
    }
    if (status != 0) fail_with_last_error();
  }

  std::unique_ptr<MYSQL, void (*)(MYSQL*)> server_{nullptr, mysql_close};
  StatementCache<Statement> statements_;
  StatementCache<std::string> translations_;
  Outbox outbox_;
  bool logs_statements_ = false;
  bool in_transactions_ = false;
  std::chrono::steady_clock::time_point last_commit_;
};

}  // namespace

std::unique_ptr<Connection> open_mariadb(const MariadbUrl& url, std::chrono::seconds patience) {
  return std::make_unique<MariadbConnection>(url, patience, Ownership::our_store);
}

std::unique_ptr<Connection> open_for_reading(const MariadbUrl& url, std::chrono::seconds patience) {
  return std::make_unique<MariadbConnection>(url, patience, Ownership::anothers_database);
}

}  // namespace hostfit::server::sql
