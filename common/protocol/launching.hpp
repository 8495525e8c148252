#pragma once

#include <string_view>

// What the server and its launchers agree on. Only constants, for the launcher links no library.
namespace hostfit::launching {

/// The job names a program that is not among the files which the BOINC client has verified, as
/// when the client holds other files under that version's number. Nothing was run.
inline constexpr int status_unverified = 213;

/// Only a Windows launcher that makes this check holds this text, and no other is sent.
inline constexpr std::string_view unverified_message =
    "the job's program is not one of the files that the BOINC client verified for this version";

}  // namespace hostfit::launching
