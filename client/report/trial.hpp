#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/child.hpp"
#include "protocol/messages.hpp"

namespace hostfit::client {

/// Runs an offer's main program on copies of its files from `downloads`, in a scratch folder, with
/// the chosen driver of `host` alone. `time_limit` takes the place of the server's.
/// Throws `ServiceError` when the offer cannot be run as it stands, and `LocalFault` when this
/// machine keeps it from starting.
ChildResult run_offer(const report::Offer& offer, const Host& host,
                      const std::filesystem::path& downloads, std::optional<Seconds> time_limit);

/// Its trial's name is empty when the server asked for no outcome.
report::TrialOutcome outcome_of(const report::Offer& offer, const ChildResult& result);

/// The outcome for a version that was never started, for that reason.
report::TrialOutcome outcome_without_run(const report::Offer& offer, std::string_view cause);

}  // namespace hostfit::client
