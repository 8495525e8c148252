#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hostfit::xml {

/// Writes XML in the layout that BOINC's readers expect: one value a line.
/// Names must outlive the writer; literals do.
class Writer {
 public:
  Writer();

  /// `name` must last until `close`.
  void open(std::string_view name);
  /// Only right after `open`.
  void attribute(std::string_view name, std::string_view value);
  void close();

  void text(std::string_view name, std::string_view value);
  void integer(std::string_view name, std::int64_t value);
  void real(std::string_view name, double value);
  /// `<name/>`.
  void empty(std::string_view name);
  /// An element whose content is written as it is.
  void verbatim(std::string_view name, std::string_view content);
  /// The same, with the content starting on a line of its own.
  void lines(std::string_view name, std::string_view content);

  [[nodiscard]] const std::string& str() const { return out_; }

 private:
  void add_line(const auto&... pieces);

  std::string out_;
  std::vector<std::string_view> open_;
  bool has_no_content_ = false;  ///< The last line opens an element.
};

}  // namespace hostfit::xml
