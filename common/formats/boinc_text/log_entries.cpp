#include "formats/boinc_text/log_entries.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "formats/pasted_text.hpp"
#include "support/text.hpp"

namespace hostfit::boinc_text {
namespace {

/// A start takes some 50 lines, and a few more for each device and project.
constexpr std::size_t max_start_up_lines = 5'000;
/// No terminal or mail program wraps a shorter line.
constexpr std::size_t least_wrapped_width = 50;

bool has_time_of_day(std::string_view text) {
  for (std::size_t at = 1; at + 5 < text.size(); ++at) {
    if (text[at] == ':' && text[at + 3] == ':' && is_digit(text[at - 1]) &&
        is_digit(text[at + 1]) && is_digit(text[at + 5])) {
      return true;
    }
  }
  return false;
}

/// The Manager writes the time as the volunteer's language does, and then bars or tabs.
bool has_stamp(std::string_view line) {
  const std::string_view head = trim(line.substr(0, 120));
  const std::string_view before_brackets = head.substr(0, head.find_first_of("(["));
  return contains(head, "[---]") || has_time_of_day(before_brackets) ||
         std::ranges::count(head, '|') >= 2 ||
         (contains(before_brackets, "\t") && is_digit(head.front()));
}

std::size_t start_of_line(std::string_view text, std::size_t within) {
  return text.find_last_of("\r\n", within) + 1;
}

/// `journalctl -r` and some remote managers put the newest line first.
bool is_newest_first(std::string_view text, std::size_t first_start) {
  const std::string_view before = trim(text.substr(0, start_of_line(text, first_start)));
  const std::string_view line = before.substr(start_of_line(before, before.size()));
  return contains(line, "log flags:") || contains(line, "a development version");
}

std::string_view from_last_start(std::string_view text) {
  std::size_t last = std::string_view::npos;
  for (std::size_t end = text.size(); end > 0;) {
    const std::size_t at = text.substr(0, end).rfind(start_words);
    if (at == std::string_view::npos) break;
    end = start_of_line(text, at);
    // A sentence after the paste may repeat the words.
    if (has_stamp(text.substr(end, at - end))) return text.substr(end);
    if (last == std::string_view::npos) last = end;
  }
  return text.substr(last == std::string_view::npos ? 0 : last);
}

/// Also removes bold type and Markdown's escapes, which may stand anywhere in the line.
std::string plain_line(std::string_view raw) {
  const std::string marked = without_markup(raw);
  std::string plain;
  for (std::string_view rest = marked; !rest.empty();) {
    const auto drop = [&](std::string_view mark) {
      if (!equals_any_case(rest.substr(0, mark.size()), mark)) return false;
      rest.remove_prefix(mark.size());
      return true;
    };
    if (drop("**") || drop("[b]") || drop("[/b]")) continue;
    if (rest.size() > 1 && rest[0] == '\\' && contains("|[]_-", rest.substr(1, 1))) drop("\\");
    plain += rest.front();
    rest.remove_prefix(1);
  }
  return std::string(trim(plain));
}

std::size_t find_ellipsis(std::string_view line) {
  return std::min({line.find("..."), line.find("\xe2\x80\xa6"), line.find("snip]")});
}

bool has_open_bracket(std::string_view text) {
  return std::ranges::count(text, '(') > std::ranges::count(text, ')') ||
         std::ranges::count(text, '[') > std::ranges::count(text, ']');
}

/// The processor's and the system's lines end with brackets that hold numbers.
bool ends_like_a_version(std::string_view line) {
  return line.ends_with(']') ||
         (line.size() > 1 && line.ends_with(')') && is_digit(line[line.size() - 2]));
}

struct PastedLine {
  std::string_view raw;  ///< Without any padding at its end.
  std::string plain;
  bool is_stamped = false;
  bool is_continued = false;  ///< The next line is the rest of it.
};

std::vector<PastedLine> pasted_lines(std::string_view text) {
  std::vector<PastedLine> lines;
  while (!text.empty() && lines.size() < max_start_up_lines) {
    std::string_view raw = take_line(text);
    while (!raw.empty() && is_space(raw.back())) raw.remove_suffix(1);
    PastedLine line{raw, plain_line(raw)};
    line.is_stamped = has_stamp(line.plain);
    lines.push_back(std::move(line));
  }
  return lines;
}

/// Lines without a time are the rest of a long one if the log goes on after them, or for as long as
/// one of its brackets is open. Otherwise they are what the volunteer wrote below the paste.
void mark_wrapped(std::span<PastedLine> lines) {
  const auto is_loose = [](const PastedLine& line) {
    return !line.is_stamped && !line.plain.empty() &&
           find_ellipsis(line.plain) == std::string_view::npos;
  };
  constexpr std::ptrdiff_t most_pieces = 64;
  for (auto first = lines.begin(); first != lines.end(); ++first) {
    if (!first->is_stamped) continue;
    const auto end = std::find_if_not(first + 1, lines.end(), is_loose);
    const bool goes_on = end != lines.end() && end->is_stamped;
    std::string so_far;
    for (auto line = first; line + 1 != end && line - first < most_pieces; ++line) {
      so_far += line->plain;
      if (line->raw.size() < least_wrapped_width || (!goes_on && !has_open_bracket(so_far))) break;
      line->is_continued = true;
    }
  }
}

struct Wrapping {
  std::size_t width = 0;  ///< Of a terminal, which wraps inside words; 0 for wrapping at spaces.
  bool is_certain = true;
};

Wrapping wrapping_of(const std::vector<PastedLine>& lines) {
  std::vector<std::size_t> widths;
  for (const PastedLine& line : lines) {
    if (line.is_continued) widths.push_back(line.raw.size());
  }
  if (widths.empty()) return {};
  // A terminal's line may have lost the space at its end, and a driver's chatter may pass for the
  // rest of a short line. Mail is wrapped at 78 letters or fewer, and terminals have 80 or more.
  const std::size_t most = std::ranges::max(widths);
  const auto full = static_cast<std::size_t>(
      std::ranges::count_if(widths, [&](std::size_t width) { return width + 1 >= most; }));
  const bool is_by_terminal =
      most >= 79 ? 3 * full >= 2 * widths.size() : full == widths.size() && full >= 5;
  return is_by_terminal ? Wrapping{most, full >= 3} : Wrapping{0, full < widths.size()};
}

/// Takes one entry's lines from the front.
LogEntry take_entry(std::span<const PastedLine>& lines, const Wrapping& wrapping) {
  LogEntry entry{.is_stamped = lines.front().is_stamped,
                 .is_rejoined = lines.front().is_continued && !wrapping.is_certain};
  for (bool more = true; more; lines = lines.subspan(1)) {
    const PastedLine& line = lines.front();
    more = line.is_continued;
    entry.text += wrapping.width > 0 ? line.raw : std::string_view(line.plain);
    if (more && line.raw.size() != wrapping.width) entry.text += ' ';
  }
  if (wrapping.width > 0) entry.text = plain_line(entry.text);
  // The journal's pager marks a line that it shortened with ">".
  const std::size_t end = entry.text.ends_with('>') ? entry.text.size() - 1 : std::string::npos;
  const std::size_t cut = std::min(end, find_ellipsis(entry.text));
  entry.is_cut = cut != std::string::npos;
  if (entry.is_cut) entry.text.resize(cut);
  return entry;
}

}  // namespace

std::vector<LogEntry> entries_since_start(std::string_view text,
                                          bool (*is_known)(const LogEntry&)) {
  const std::size_t first_start = text.find(start_words);
  const bool reversed = first_start != std::string_view::npos && is_newest_first(text, first_start);
  text = reversed ? text.substr(0, text.find_first_of("\r\n", first_start)) : from_last_start(text);

  std::vector<PastedLine> lines = pasted_lines(text);
  const bool has_stamps = std::ranges::any_of(lines, [&](const PastedLine& line) {
    return line.is_stamped && is_known({.text = line.plain, .is_stamped = true});
  });
  if (has_stamps) mark_wrapped(lines);
  const Wrapping wrapping = wrapping_of(lines);

  std::vector<LogEntry> entries;
  for (std::span<const PastedLine> rest = lines; !rest.empty();) {
    LogEntry entry = take_entry(rest, wrapping);
    if (entry.text.empty() && !entry.is_cut) continue;
    // A selection may have ended inside its last line.
    const bool is_at_end = rest.empty() && !reversed && !ends_its_line(text);
    if (is_at_end && !ends_like_a_version(entry.text)) entry.is_cut = true;
    if (has_open_bracket(entry.text) && contains(entry.text, "OS: ")) entry.is_cut = true;
    entries.push_back(has_stamps && !entry.is_stamped ? LogEntry{.is_cut = true}
                                                      : std::move(entry));
  }
  if (reversed) std::ranges::reverse(entries);
  return entries;
}

}  // namespace hostfit::boinc_text
