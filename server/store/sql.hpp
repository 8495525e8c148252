#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hostfit/common/errors.hpp"

// The little that the store needs of a database, so that one text of SQL serves both back ends.
// Where they differ, a statement has a word in braces, which each back end spells its own way:
//   {serial}      a key that counts up and is never reused
//   {text}        at most 255 bytes, compared byte by byte
//   {long_text}   at most 64 kB
//   {key}         at most 64 raw bytes
//   {bytes}       any number of raw bytes
//   {table}, {keyed_table}   what follows a table's columns; the second is stored in key order
//   {insert_new}  an INSERT that passes over rows which are there already
//   {add_column}  adds a column, and is safe to run again after a crash
//   {own_slot}    a number below 16, which differs between connections that write side by side
//   {locked}      ends a SELECT whose rows the transaction will change
namespace hostfit::server::sql {

/// Raw bytes, as against text.
struct Blob {
  std::string_view bytes;
};

/// A parameter or a column. It does not own its bytes.
struct Value {
  enum class Kind { null, integer, real, text, blob };

  Value() = default;
  Value(std::integral auto number) : kind(Kind::integer), integer(number) {}
  Value(double number) : kind(Kind::real), real(number) {}
  Value(std::string_view text) : kind(Kind::text), bytes(text) {}
  Value(const std::string& text) : kind(Kind::text), bytes(text) {}
  Value(Blob blob) : kind(Kind::blob), bytes(blob.bytes) {}

  Kind kind = Kind::null;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view bytes;
};

/// Hands out a row's columns from left to right. Null reads as 0 or as empty.
class Row {
 public:
  explicit Row(std::span<const Value> columns) : columns_(columns) {}

  const Value& next() { return columns_[at_++]; }
  std::int64_t integer() { return next().integer; }
  /// Valid until the next row.
  std::string_view bytes() { return next().bytes; }
  std::string text() { return std::string(bytes()); }

 private:
  std::span<const Value> columns_;
  std::size_t at_ = 0;
};

/// Another transaction got there first. Running this one again will do.
class LostRace : public ServiceError {
 public:
  using ServiceError::ServiceError;
};

enum class Access {
  read,
  write,          ///< Once committed, it survives a crash of the program,
  durable_write,  ///< and this a power cut as well.
};

struct Effect {
  std::int64_t changed_rows = 0;
  std::int64_t new_id = 0;  ///< The {serial} of an inserted row.
};

/// For one thread at a time. Failures throw `ServiceError`.
class Connection {
 public:
  using Values = std::initializer_list<Value>;
  using RowVisitor = std::function<void(Row&)>;

  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// `visit` must not use this connection.
  virtual Effect run(std::string_view statement, std::span<const Value> values,
                     const RowVisitor& visit) = 0;

  Effect execute(std::string_view statement, Values values = {}) {
    return run(statement, values, {});
  }
  void query(std::string_view statement, Values values, const RowVisitor& visit) {
    run(statement, values, visit);
  }
  /// The first column of the only row, if there is a row.
  std::optional<std::int64_t> number(std::string_view statement, Values values = {});
  /// The first column of every row.
  std::vector<std::int64_t> numbers(std::string_view statement, std::span<const Value> values);

  /// A write that may be held back until `settle` or the commit, to travel with others. Until
  /// then it must not be read, and it may be overtaken by a later one that adds a row.
  virtual void post(std::string_view statement, std::span<const Value> values) {
    run(statement, values, {});
  }
  void post(std::string_view statement, Values values) { post(statement, std::span(values)); }
  virtual void settle() {}
  /// Whether it pays to post a change as an INSERT, since such statements are merged into one.
  [[nodiscard]] virtual bool merges_posted_rows() const { return false; }
  /// Runs `statement` once, just before the commit, on the sums of all that it was given.
  void add_up(std::string_view statement, std::initializer_list<std::int64_t> amounts);

  virtual void begin(Access access) = 0;
  void commit();
  /// False when the connection is of no more use.
  bool roll_back() noexcept;
  /// Outside a transaction, leaves no earlier state of the data in a log of our own. False when
  /// another connection is in the way.
  virtual bool empty_log() { return true; }

  virtual std::vector<std::string> tables() = 0;
  /// Sets what is kept in the database itself. Only for one that is known to be ours, or empty.
  virtual void adopt() = 0;
  /// Runs `change` while no other program can change the schema.
  virtual void change_schema(const std::function<void()>& change) = 0;

 private:
  virtual void commit_transaction() = 0;
  virtual bool roll_back_transaction() noexcept = 0;

  std::map<std::string, std::vector<Value>, std::less<>> sums_;
};

/// "?,?,?" for `repeated("?", 3)`.
std::string repeated(std::string_view item, std::size_t count);

/// A connection's prepared statements, by their text.
template <class Statement>
class StatementCache {
 public:
  Statement& find(std::string_view text, auto&& prepare) {
    if (const auto found = kept_.find(text); found != kept_.end()) return found->second;
    // Searches and imports build statements of many shapes.
    if (kept_.size() == capacity) kept_.clear();
    return kept_.emplace(text, prepare()).first->second;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  static constexpr std::size_t capacity = 64;
  std::unordered_map<std::string, Statement, Hash, std::equal_to<>> kept_;
};

}  // namespace hostfit::server::sql
