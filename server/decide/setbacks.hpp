#pragma once

#include <string>
#include <string_view>

#include "decide/history.hpp"

// A setback in words.
namespace hostfit::server {

std::string_view tag_of(Setback setback);
Reason reason_for(const Hold& hold);
std::string way_out_of(const Hold& hold, const Host& host);

/// "2026-03-01 14:05 UTC".
std::string minute_text(UnixTime time);

}  // namespace hostfit::server
