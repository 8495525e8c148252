#include "formats/pasted_text.hpp"

#include <algorithm>
#include <array>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace hostfit {
namespace {

constexpr auto openers = std::to_array<std::string_view>(
    {">", "|", "`", "<pre>", "<code>", "[code]", "[pre]", "[quote]"});
constexpr auto closers = std::to_array<std::string_view>(
    {"`", "|", "<br>", "</pre>", "</code>", "[/code]", "[/pre]", "[/quote]"});

bool drop_opener(std::string_view& line) {
  const auto* opener = std::ranges::find_if(openers, [&](std::string_view mark) {
    return equals_any_case(line.substr(0, mark.size()), mark);
  });
  if (opener == openers.end()) return false;
  line = trim(line.substr(opener->size()));
  return true;
}

bool drop_closer(std::string_view& line) {
  const auto* closer = std::ranges::find_if(closers, [&](std::string_view mark) {
    return line.size() >= mark.size() &&
           equals_any_case(line.substr(line.size() - mark.size()), mark);
  });
  if (closer == closers.end()) return false;
  line = trim(line.substr(0, line.size() - closer->size()));
  return true;
}

/// `grep` and `journalctl` colour their output with sequences such as "ESC [ 0 1 ; 3 1 m".
std::string without_colours(std::string_view line) {
  constexpr std::string_view start = "\x1b[";
  std::string plain;
  for (std::size_t at = line.find(start); at != std::string_view::npos; at = line.find(start)) {
    plain += line.substr(0, at);
    const std::size_t last = line.find_first_not_of("0123456789;", at + start.size());
    line.remove_prefix(last == std::string_view::npos ? line.size() : last + 1);
  }
  return plain.append(line);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find_first_of("\r\n");
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::string without_markup(std::string_view line) {
  // Some drivers count a text's terminator as a part of it.
  std::string plain = without_colours(line.substr(0, line.find('\0')));
  make_spaces_plain(plain);
  std::string_view rest = trim(plain);
  while (drop_opener(rest) || drop_closer(rest)) {
  }
  return std::string(rest);
}

bool starts_as_xml(std::string_view text) {
  return text.starts_with('<') && !text.starts_with("<pre>") && !text.starts_with("<code>") &&
         !text.starts_with("<details>");
}

}  // namespace hostfit
