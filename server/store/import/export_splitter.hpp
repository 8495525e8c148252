#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace hostfit::server {

/// Real records are under 4 kB.
inline constexpr std::size_t max_export_record_bytes = std::size_t{1} << 20U;

/// Cuts a host export of any size into its `<host>` records, holding one at a time.
class ExportSplitter {
 public:
  /// Appends some more of the export, or returns false at its end.
  using Reader = std::function<bool(std::string&)>;

  struct Record {
    std::int64_t line = 0;
    std::string_view text;   ///< Valid until the next record.
    std::string_view fault;  ///< When set, there is no text.
  };

  /// `start` is what has been read already.
  ExportSplitter(std::string start, Reader read_more)
      : buffer_(std::move(start)), read_more_(std::move(read_more)) {}

  std::optional<Record> next();

  /// Once all is read: whether it ended inside a record, or before `</hosts>`.
  [[nodiscard]] bool is_cut_short() const { return in_root_ || ended_in_record_; }
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  enum class Mark { none, record_start, record_end };

  /// Moves `at_` to the next `<` that has enough behind it to be told apart.
  bool find_bracket();
  Mark read_mark();
  /// Lets go of all before `position`.
  void advance_to(std::size_t position);
  Record close_record(std::size_t end, std::string_view fault);

  std::string buffer_;
  Reader read_more_;
  std::size_t kept_ = 0;   ///< Where the open record starts,
  std::int64_t line_ = 1;  ///< and on which line.
  std::size_t at_ = 0;
  std::int64_t record_line_ = 0;  ///< 0 between records.
  std::string_view awaited_;      ///< The end of the CDATA or comment that is open.
  bool too_long_ = false;
  bool in_root_ = false;
  bool ended_in_record_ = false;
};

}  // namespace hostfit::server
