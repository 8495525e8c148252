#pragma once

#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"

// What a project may learn of a volunteer's machine.
namespace hostfit {

/// The host with only what choosing a version needs. It has no UUID, no folder and no log, and
/// each driver is known by its file's name. Lists keep their length and order, and applying the
/// function again changes nothing.
Host disclosed(Host host);

/// A program's or a driver's words without UUIDs, and without the folders of any path that lies
/// outside the system's own.
std::string disclosed_text(std::string_view text);

/// The text with zeros for the digits of each UUID.
std::string without_uuids(std::string_view text);

}  // namespace hostfit
