#include "store/sql.hpp"

#include <utility>

namespace hostfit::server::sql {

std::optional<std::int64_t> Connection::number(std::string_view statement, Values values) {
  std::optional<std::int64_t> found;
  query(statement, values, [&](Row& row) { found = row.integer(); });
  return found;
}

std::vector<std::int64_t> Connection::numbers(std::string_view statement,
                                              std::span<const Value> values) {
  std::vector<std::int64_t> found;
  run(statement, values, [&](Row& row) { found.push_back(row.integer()); });
  return found;
}

void Connection::add_up(std::string_view statement, std::initializer_list<std::int64_t> amounts) {
  auto found = sums_.find(statement);
  if (found == sums_.end()) {
    found = sums_.emplace(statement, std::vector<Value>(amounts.size(), 0)).first;
  }
  auto sum = found->second.begin();
  for (const std::int64_t amount : amounts) (sum++)->integer += amount;
}

void Connection::commit() {
  for (const auto& [statement, sums] : std::exchange(sums_, {})) post(statement, sums);
  commit_transaction();
}

bool Connection::roll_back() noexcept {
  sums_.clear();
  return roll_back_transaction();
}

std::string repeated(std::string_view item, std::size_t count) {
  std::string list;
  for (std::size_t at = 0; at < count; ++at) list.append(at == 0 ? "" : ",").append(item);
  return list;
}

}  // namespace hostfit::server::sql
