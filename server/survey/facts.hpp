#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"

// What surveys have found on a host. These facts are a `Host` with only the surveyed part set.
namespace hostfit::server {

/// Differs when a BOINC client reports another CPU, other GPUs or other drivers for those.
std::string setup_digest(const Host& host);
/// The same for the CPU's OpenCL drivers, and empty without any. BOINC's client reports those only
/// during its very first run: at each later start, reading its saved state wipes the list.
std::string cpu_drivers_digest(const Host& host);

/// The host as its client describes it, with what a survey found. The survey cannot add a kind of
/// GPU that the client does not use, nor take away a device that it lists.
Host with_survey_facts(Host host, const Host& facts);

/// Brings `facts` up to date with the report of a job that was to prove `resource`.
void add_report(Host& facts, Host report, std::string_view resource);

/// Makes a proof that ran out of time count as not tried. False when there was none.
bool forget_timeouts(Host& report);

/// How many of the resource's devices BOINC uses, and no job has tested. All CPU drivers count as
/// one, since one job tests them.
std::size_t untested_devices(const Host& facts, std::string_view resource);

/// Whether the facts may refuse a version for something that the volunteer can change without any
/// sign of it in a request: a missing library, or unlike cards of which one may be excluded.
bool awaits_unseen_change(const Host& facts);

/// Whether the client of `host` counts a card that cc_config.xml keeps from the project. A request
/// does not show when that changes.
bool has_excluded_card(const Host& facts, const Host& host);

/// Whether the facts hold anything that may since have been mended or undone.
bool is_worth_repeating(const Host& facts);

}  // namespace hostfit::server
