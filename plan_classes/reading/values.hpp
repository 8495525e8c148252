#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "reading/definition.hpp"

namespace hostfit::engine {

/// A whole text as C reads an integer: "0x1f" is hexadecimal and "010" octal. Empty is 0.
std::optional<std::int64_t> parse_c_integer(std::string_view text);
std::optional<double> parse_c_real(std::string_view text);

/// The regexes of one file, each compiled once.
class RegexPool {
 public:
  /// Throws `std::invalid_argument`, which says what is wrong.
  std::shared_ptr<const Regex> compile(const std::string& pattern);

 private:
  std::map<std::string, std::shared_ptr<const Regex>> compiled_;
};

/// Fills in the setting's value from its text, or says what is wrong with it.
/// `empty_element` tells `<x/>` from `<x></x>`.
std::optional<LintFinding> read_value(Setting& setting, bool empty_element, RegexPool& regexes);

/// The error for a tag that does not exist, with the nearest that does.
LintFinding unknown_tag(std::string_view name, int line);

}  // namespace hostfit::engine
