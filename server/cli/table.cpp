#include "cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace hostfit::server {

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], row[at].size());
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (widths[at] == 0) continue;
      line += alignments_[at] == '>' ? fmt::format("  {:>{}}", row[at], widths[at])
                                     : fmt::format("  {:<{}}", row[at], widths[at]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace hostfit::server
