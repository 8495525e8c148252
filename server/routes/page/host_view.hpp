#pragma once

#include <string>

#include "hostfit/common/host.hpp"
#include "records/records.hpp"
#include "support/json.hpp"

// Hosts as the page shows them. A fact that is not known is null or an empty text.
namespace hostfit::server::web {

/// The machine and each of its devices, with their figures as reported.
Json machine_to_json(const Host& host);

/// One row of the list of hosts.
Json row_to_json(const HostRecord& record);

/// What the store knows besides the machine: when it called, what it was told, and its trials.
Json history_to_json(const HostRecord& record);

/// All that a search looks at: what the list shows, and the drivers. Spaces surround each word.
std::string searchable_names(const Host& host);

/// A version's folder below apps/, which names it in a query.
std::string path_of(const VersionKey& version);

/// Adds the keys that name a version and what it ran on.
void add_trial_keys(Json& object, const VersionKey& version, const DeviceSetup& setup);

}  // namespace hostfit::server::web
