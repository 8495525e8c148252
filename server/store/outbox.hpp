#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "store/sql.hpp"

namespace hostfit::server::sql {

/// Collects writes for MariaDB as one text, which costs one round trip. Rows for the same table
/// share a statement. Values are written as numbers and in hex, so none can be taken for SQL.
class Outbox {
 public:
  /// `statement` is in MariaDB's dialect. It adds a row when it has "VALUES (…)".
  void add(std::string_view statement, std::span<const Value> values);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// Empties the outbox. The added rows come first, and each statement ends with a semicolon.
  std::string take();

 private:
  /// By the text before and after them. Transactions that lock rows in one order cannot deadlock.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> rows_;
  std::string others_;
  std::size_t bytes_ = 0;
};

}  // namespace hostfit::server::sql
