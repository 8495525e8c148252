#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/finding_codes.hpp"

namespace hostfit::client {

enum class Severity {
  error,  ///< It costs the machine work.
  info,
};

using Code = FindingCode;

struct Remedy {
  std::string advice;
  std::string command;  ///< A line for a shell that carries the advice out, if one does.

  bool operator==(const Remedy&) const = default;
};

struct Finding {
  Code code;
  Severity severity = Severity::error;
  std::string message;
  Remedy remedy;
  std::string detail;                  ///< A driver's own words at length, such as a build log.
  std::vector<std::string> resources;  ///< Those that get less work because of it, where known.

  bool operator==(const Finding&) const = default;
};

constexpr std::string_view to_string(Severity severity) {
  return severity == Severity::error ? "error" : "info";
}

}  // namespace hostfit::client
