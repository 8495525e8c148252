#pragma once

#include <optional>
#include <string>
#include <string_view>

// What the survey does differently on each operating system.
namespace hostfit::client {

/// The probe's file in the job's folder.
std::string_view probe_in_slot();

/// Changes our environment so that drivers load none of the project's files, and write their caches
/// into the job's folder, which BOINC empties afterwards. Call it before any thread starts.
void settle_in_slot();

/// Whether the system would find the library for a program that links it. Empty when that cannot be
/// told. No code of the library is run.
std::optional<bool> system_has_library(const std::string& name);

}  // namespace hostfit::client
