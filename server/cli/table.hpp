#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hostfit::server {

/// Rows of text, lined up for a terminal. Cells may hold anybody's text.
class Table {
 public:
  /// One character for each column: '<' aligns it left, and '>' right.
  explicit Table(std::string_view alignments) : alignments_(alignments) {}

  /// Later cells may be left out.
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace hostfit::server
