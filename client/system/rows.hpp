#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

// An answer that holds several facts has a line for each: a key, and fields that tabs separate.
namespace hostfit::client {

using Row = std::vector<std::string>;

inline void add_row(std::string& answer, std::string_view key,
                    std::initializer_list<std::string_view> fields = {}) {
  answer += key;
  for (const std::string_view field : fields) answer += '\t' + printable(field);
  answer += '\n';
}

/// The rows with that key, each with exactly `width` fields.
inline std::vector<Row> rows_in(std::string_view answer, std::string_view key, std::size_t width) {
  std::vector<Row> rows;
  for (const std::string_view line : split(answer, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.front() == key) rows.emplace_back(fields.begin() + 1, fields.end()).resize(width);
  }
  return rows;
}

inline bool has_row(std::string_view answer, std::string_view key) {
  return !rows_in(answer, key, 0).empty();
}

/// The first field of the last row with that key; empty when there is none.
inline std::string last_value_in(std::string_view answer, std::string_view key) {
  const std::vector<Row> rows = rows_in(answer, key, 1);
  return rows.empty() ? "" : rows.back().front();
}

}  // namespace hostfit::client
