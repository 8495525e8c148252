#include <memory>

#include "reading/definition.hpp"
#include "support/text.hpp"

namespace hostfit::engine {
namespace {

/// Takes the text up to `end` off `rest`, and `end` with it.
std::string_view take_until(std::string_view& rest, std::string_view end) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(rest.size(), taken.size() + end.size()));
  return taken;
}

}  // namespace

std::string Token::text() const { return xml::value_of(after); }

std::optional<std::string> Token::text_before_split() const {
  for (std::string_view rest = after; !rest.empty();) {
    const std::string_view piece = take_until(rest, "<!--");
    take_until(rest, "-->");
    if (trim(piece).empty()) continue;
    if (xml::value_of(rest).empty()) break;
    return xml::value_of(piece);
  }
  return std::nullopt;
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  xml::Scanner scanner(text);
  while (const std::optional<xml::Tag> tag = scanner.next()) {
    if (!tokens.empty()) tokens.back().after = {tokens.back().after.begin(), tag->whole.begin()};
    tokens.push_back({*tag, {tag->whole.end(), text.end()}});
  }
  return tokens;
}

}  // namespace hostfit::engine
