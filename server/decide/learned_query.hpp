#pragma once

#include <string_view>

#include "decide/history.hpp"
#include "decide/selection.hpp"

// What the routes for BOINC's client and for ours have in common.
namespace hostfit::server {

/// A query that takes the host's own trials into account.
Query learned_query(const Project& project, const HostFacts& facts, const Context& context,
                    const TrialHistory& history);

/// What the store keeps of a choice, or of the `reason` for none.
SelectionRecord record_of(const App& app, std::string_view resource,
                          const std::optional<Choice>& choice, std::string_view reason = {});
SelectionRecord record_of(const Selection& selection);

}  // namespace hostfit::server
