#pragma once

#include <string>

#include "decide/bars.hpp"

// BOINC's client picks the card for each job. So once a survey has told the cards apart, a version
// that suits only some of those that the client uses is not sent.
namespace hostfit::server {

/// Passes when no card suits the version, since its class then refuses the host with better
/// reasons.
Outcome judge_unlike_cards(const Candidate& candidate);
std::string unlike_cards_message(const Candidate& candidate);
/// The lines of cc_config.xml that keep the app off the other cards.
std::string unlike_cards_way_out(const Candidate& candidate);

}  // namespace hostfit::server
