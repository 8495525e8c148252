#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "detect/cause.hpp"
#include "detect/probe_runs.hpp"

// A failed step is repeated with one thing changed. If it then succeeds, that thing was the cause.
namespace hostfit::client {

/// Repeats the step, and says whether it succeeded.
using Retry = std::function<bool(const Variation&)>;

/// The faulty folders that make the driver in `library` fail, if any do.
std::vector<Cause> folders_to_blame(std::string_view library, const Retry& retry);

/// For a kernel that was built and did not run: the cause, if PoCL found no linker for it.
std::optional<Cause> linker_to_blame(std::string_view library, const Retry& retry);

/// For a step that failed as a C++ app and succeeded as a C program: the cause, if the driver
/// brought another C++ library along.
std::optional<Cause> cxx_library_to_blame(const Witnessed& failed, const Witnessed& succeeded,
                                          std::string words);

}  // namespace hostfit::client
