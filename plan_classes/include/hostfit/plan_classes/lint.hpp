// A public header: code written against it keeps working in every later release.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hostfit/plan_classes/context.hpp"

namespace hostfit {

enum class Severity {
  error,    ///< The class matches nobody, or not whom it was meant to.
  warning,  ///< The class works, but probably holds a mistake.
  note,     ///< It matters only for a use that the project may never make. It fails no check.
};

struct LintFinding {
  int line = 0;  ///< 0 when it concerns the whole file.
  Severity severity = Severity::error;
  std::string code;        ///< The kind of mistake, such as "unknown-tag".
  std::string plan_class;  ///< Empty outside any class.
  std::string message;
  std::string fix;  ///< May be empty.
};

/// The mistakes in the text of a plan class file, by line. A text that is no such file is a
/// finding too: nothing is thrown. `Dialect::boinc_exact` adds all that BOINC's own scheduler would
/// ignore or misread.
std::vector<LintFinding> lint_classes(std::string_view text, Dialect dialect = Dialect::corrected);

std::string_view to_string(Severity severity);

}  // namespace hostfit
