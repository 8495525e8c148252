#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

namespace hostfit::server::sql {

/// The three files of an SQLite database: the database itself, its log, and the log's index.
/// SQLite goes on writing to files that were moved or deleted, so they are watched here.
class SqliteFiles {
 public:
  /// `database` is the path as SQLite spells it, with links resolved.
  explicit SqliteFiles(const std::string& database);

  [[nodiscard]] const std::string& path() const { return database_.path; }

  /// Throws `InputError` when there is no database to open. A new one is its owner's alone.
  void find_or_create(bool may_create) const;
  /// Closes files that every user of the machine can read.
  void make_private() const;

  /// Remembers which files are there now. They must be open, so that none can be mistaken for a
  /// later file with the same number.
  void watch();
  [[nodiscard]] bool are_in_place() const;
  [[nodiscard]] bool log_is_in_place() const { return log_.is_in_place(); }
  /// Whether the open log holds commits that whoever opens the database next would not find,
  /// and no other program has begun a log of its own.
  [[nodiscard]] bool log_is_stranded() const;

 private:
  struct File {
    std::string path;
    std::optional<std::pair<dev_t, ino_t>> watched;

    [[nodiscard]] std::optional<std::pair<dev_t, ino_t>> identity() const;
    [[nodiscard]] bool is_in_place() const { return !watched || identity() == watched; }
    [[nodiscard]] bool has_content() const;
  };

  File database_;
  File log_;
  File index_;
};

}  // namespace hostfit::server::sql
