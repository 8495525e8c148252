#pragma once

#include <string>
#include <string_view>

#include "hostfit/common/scheduler_request.hpp"

// Keeps account keys out of the store and the log.
namespace hostfit::server {

/// Overwrites each `key` in `text` with as many asterisks.
void hide_account_key(std::string& text, std::string_view key);
/// Every job can read the account key, and one that prints it must not get it into the store.
void hide_account_key(SchedulerRequest& request);

/// A complaint may quote the body, which holds a key, so the log gets none of what is quoted.
std::string_view before_any_quote(std::string_view complaint);

}  // namespace hostfit::server
