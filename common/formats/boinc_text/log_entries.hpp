#pragma once

#include <string>
#include <string_view>
#include <vector>

// Undoes what files, the Manager, the journal, terminals and forums do to the event log's lines.
namespace hostfit::boinc_text {

inline constexpr std::string_view start_words = "Starting BOINC client version ";

/// One message of the log, with its time and project still before it.
struct LogEntry {
  std::string text;
  bool is_stamped = false;   ///< It has a time before it, and so is not somebody's prose.
  bool is_cut = false;       ///< Its end may be missing. With no text, it stands for lost lines.
  bool is_rejoined = false;  ///< It was wrapped, and it is not certain that its words are right.
};

/// The entries from the client's last start on, oldest first. Where lines that `is_known` have a
/// time before them, no line without one is an entry.
std::vector<LogEntry> entries_since_start(std::string_view text, bool (*is_known)(const LogEntry&));

}  // namespace hostfit::boinc_text
