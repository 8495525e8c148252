// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/units.hpp"

namespace hostfit {

enum class Dialect {
  corrected,
  boinc_exact,  ///< BOINC's own answers, defects included.
};

/// The server's settings that rules depend on.
struct Settings {
  std::uint32_t max_ncpus = 64;
  Flops median_cpu_speed{3.3e9};  ///< Stands in for a host that has not measured its own.
  std::vector<std::string> known_platforms;  ///< Empty: the project knows every platform.

  bool operator==(const Settings&) const = default;
};

/// An account's preferences for one project: the text of each element, by name.
using ProjectPreferences = std::map<std::string, std::string, std::less<>>;

/// Reads a `<project_preferences>` file. Throws `InputError`.
ProjectPreferences read_project_preferences(std::string_view text, std::string_view file);

/// What rules may ask about that no host reports.
struct Context {
  ProjectPreferences project_preferences;
  std::int64_t user_id = 0;
  std::int64_t job_id = 0;
  std::int64_t batch = 0;
  double random_draw = 1;  ///< From 0 to 1, for `infeasible_random`; 1 passes every class.
  /// Whether the app will be shown its own driver alone, which a `hidden` device needs.
  bool isolates_driver = true;
};

}  // namespace hostfit
