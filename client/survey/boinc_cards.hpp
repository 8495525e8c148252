#pragma once

#include <string_view>

#include "hostfit/common/host.hpp"
#include "survey/slot.hpp"
#include "system/boinc.hpp"

// Which of the machine's cards BOINC's client gives to one project.
namespace hostfit::client {

/// Sets each card's `boinc_numbers`, `unused` and `excluded_apps`.
void mark_boinc_cards(Host& host, const BoincInspection& boinc, std::string_view project_url);

/// Of a host whose cards are marked. Null when no card is the one meant.
const Gpu* find_given_card(const Host& host, const GivenCard& given);

}  // namespace hostfit::client
