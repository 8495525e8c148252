#include "store/outbox.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <utility>

#include "support/text.hpp"

namespace hostfit::server::sql {
namespace {

void append_literal(std::string& text, const Value& value) {
  switch (value.kind) {
    case Value::Kind::null:
      text += "NULL";
      break;
    case Value::Kind::integer:
      text += fmt::format_int(value.integer).c_str();
      break;
    case Value::Kind::real:
      fmt::format_to(std::back_inserter(text), "{:.16e}", value.real);
      break;
    case Value::Kind::text:
    case Value::Kind::blob:
      text.append("x'").append(to_hex(value.bytes)).append("'");
      break;
  }
}

std::string filled_in(std::string_view pattern, std::span<const Value> values) {
  std::string text;
  for (const Value& value : values) {
    const std::size_t mark = pattern.find('?');
    text += pattern.substr(0, mark);
    append_literal(text, value);
    pattern.remove_prefix(mark + 1);
  }
  return text.append(pattern);
}

}  // namespace

void Outbox::add(std::string_view statement, std::span<const Value> values) {
  constexpr std::string_view keyword = "VALUES ";
  const std::size_t found = statement.find(keyword);
  if (found == std::string_view::npos) {
    const std::string text = filled_in(statement, values);
    bytes_ += text.size();
    others_.append(text).append(";");
    return;
  }
  const std::size_t start = found + keyword.size();
  const std::size_t end = statement.find(')', start) + 1;
  std::string row = filled_in(statement.substr(start, end - start), values);
  bytes_ += row.size();
  rows_[{std::string(statement.substr(0, start)), std::string(statement.substr(end))}].insert(
      std::move(row));
}

std::string Outbox::take() {
  const Outbox taken = std::exchange(*this, {});
  std::string text;
  for (const auto& [around, rows] : taken.rows_) {
    fmt::format_to(std::back_inserter(text), "{}{}{};", around.first, fmt::join(rows, ","),
                   around.second);
  }
  return text.append(taken.others_);
}

}  // namespace hostfit::server::sql
