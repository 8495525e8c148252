#pragma once

#include <deque>
#include <map>
#include <string>

#include "probe/queries.hpp"

// The fake driver plays what the text file beside its library says: see docs/detection.md.
namespace hostfit::fake {

/// The driver, a platform or a device. It is its own OpenCL handle.
struct Thing {
  const void* dispatch = nullptr;  ///< The loader needs this to come first.
  Thing* parent = nullptr;
  std::map<std::string, std::string, std::less<>> facts;
  std::deque<Thing> children;

  /// The thing's own fact, or else the nearest parent's; null when none has it.
  [[nodiscard]] const std::string* find(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key, double otherwise) const;
  /// Does what the script says of a call, and gives the status to return from it.
  [[nodiscard]] cl_int react_to(std::string_view call) const;
};

Thing& driver();

/// Adds a line to the file beside the library that has that ending.
void note(const char* ending, const std::string& line);

}  // namespace hostfit::fake
