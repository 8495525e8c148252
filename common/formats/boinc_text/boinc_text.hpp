#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"

// What BOINC's programs print about a machine for people to read. Each reader finds its lines among
// whatever stands around them, gives nothing for other text, and throws `InputError`.
namespace hostfit::boinc_text {

/// The client's last start in its event log. What the lines leave open goes to `notes`.
std::optional<Host> read_event_log(std::string_view text, std::string_view file,
                                   std::vector<Diagnostic>* notes);

/// The output of `boinccmd --get_host_info`.
std::optional<Host> read_boinccmd(std::string_view text, std::string_view file);

}  // namespace hostfit::boinc_text
