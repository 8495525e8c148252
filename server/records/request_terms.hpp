#pragma once

#include <optional>

#include "hostfit/common/scheduler_request.hpp"
#include "records/records.hpp"

namespace hostfit::server {

/// The least that the disk and each of the volunteer's limits leave; empty when nothing is known.
std::optional<Bytes> disk_room(const Host& host, const DiskBudget& budget);

/// The terms of a stock BOINC client.
ClientTerms terms_of(const SchedulerRequest& request);

}  // namespace hostfit::server
