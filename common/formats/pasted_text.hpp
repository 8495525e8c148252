#pragma once

#include <string>
#include <string_view>

// A program's output as it arrives from a forum, a mail or a terminal.
namespace hostfit {

/// Removes the first line from `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

/// Whether the last line has a line end. One that has none may have been cut off.
inline bool ends_its_line(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t");
  return last != std::string_view::npos && (text[last] == '\n' || text[last] == '\r');
}

/// A line without the quoting and the markup that forums and mail put around it.
std::string without_markup(std::string_view line);

/// Whether the text starts with a tag other than those in which forums wrap a paste.
bool starts_as_xml(std::string_view text);

}  // namespace hostfit
