#include "store/import/export_splitter.hpp"

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::string_view cdata_start = "<![CDATA[";
constexpr std::string_view record_end = "</host>";
constexpr std::string_view never_closed = "<host> is never closed";
/// What is kept before `at_`, to see whether a tag starts its line or follows the end of CDATA.
constexpr std::size_t look_behind = 64;

bool starts_with_tag(std::string_view text, std::string_view start) {
  return text.size() > start.size() && text.starts_with(start) &&
         (text[start.size()] == '>' || is_space(text[start.size()]));
}

bool ends_at_line_start(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t");
  return last != std::string_view::npos && text[last] == '\n';
}

}  // namespace

std::optional<ExportSplitter::Record> ExportSplitter::next() {
  for (; find_bracket(); ++at_) {
    const Mark mark = read_mark();
    if (mark == Mark::record_start) {
      if (record_line_ != 0) return close_record(at_, never_closed);
      advance_to(at_);
      record_line_ = line_;
    } else if (mark == Mark::record_end) {
      if (record_line_ != 0) return close_record(at_ + record_end.size(), {});
      advance_to(at_);
      record_line_ = line_;
      return close_record(at_ + record_end.size(), "</host> closes no <host>");
    }
  }
  if (record_line_ == 0) {
    advance_to(buffer_.size());
    return std::nullopt;
  }
  ended_in_record_ = true;
  return close_record(buffer_.size(), never_closed);
}

bool ExportSplitter::find_bracket() {
  for (;;) {
    at_ = std::min(std::string_view(buffer_).find('<', at_), buffer_.size());
    if (buffer_.size() - at_ >= cdata_start.size()) return true;

    too_long_ = record_line_ != 0 && (too_long_ || at_ - kept_ > max_export_record_bytes);
    if (record_line_ == 0 || too_long_) advance_to(at_);
    const std::size_t spent = kept_ - std::min(kept_, look_behind);
    buffer_.erase(0, spent);
    kept_ -= spent;
    at_ -= spent;
    if (!read_more_(buffer_)) return at_ < buffer_.size();
  }
}

ExportSplitter::Mark ExportSplitter::read_mark() {
  const std::string_view text = std::string_view(buffer_).substr(at_);
  const std::size_t seen = std::min(at_, look_behind);
  const std::string_view before = std::string_view(buffer_).substr(at_ - seen, seen);
  if (!awaited_.empty() && trim(before).ends_with(awaited_)) awaited_ = {};
  // CDATA holds a host's own text raw, on one line. A tag of ours that starts a line there means
  // that the CDATA was cut short, which must cost only its own record.
  if (!awaited_.empty() && !ends_at_line_start(before)) return Mark::none;

  const bool starts = starts_with_tag(text, "<host");
  if (starts || text.starts_with(record_end)) {
    awaited_ = {};
    return starts ? Mark::record_start : Mark::record_end;
  }
  if (text.starts_with(cdata_start)) awaited_ = "]]>";
  if (text.starts_with("<!--")) awaited_ = "-->";
  if (starts_with_tag(text, "<hosts")) in_root_ = true;
  if (starts_with_tag(text, "</hosts")) in_root_ = false;
  return Mark::none;
}

void ExportSplitter::advance_to(std::size_t position) {
  line_ += std::ranges::count(std::string_view(buffer_).substr(kept_, position - kept_), '\n');
  kept_ = position;
}

ExportSplitter::Record ExportSplitter::close_record(std::size_t end, std::string_view fault) {
  const std::string_view text = std::string_view(buffer_).substr(kept_, end - kept_);
  if (std::exchange(too_long_, false) || text.size() > max_export_record_bytes) {
    fault = "<host> is larger than the limit of 1 MiB";
  }
  advance_to(end);
  at_ = end;
  return {std::exchange(record_line_, 0), fault.empty() ? text : std::string_view(), fault};
}

}  // namespace hostfit::server
