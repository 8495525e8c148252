#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/records.hpp"
#include "store/sql.hpp"

// How records become rows and back.
namespace hostfit::server {

inline std::int64_t to_column(UnixTime time) { return time.time_since_epoch().count(); }
inline UnixTime read_time(sql::Row& row) { return UnixTime(std::chrono::seconds(row.integer())); }

/// The first half of the SHA-256 of the parts, in hex. The first part says what is hashed.
std::string hash_of(std::initializer_list<std::string_view> parts);

/// The /24 of an IPv4 address or the /48 of an IPv6 one; empty for anything else.
std::string network_of(std::string_view address);

std::string encode_selections(std::span<const SelectionRecord> selections);
std::vector<SelectionRecord> decode_selections(std::string_view bytes);

/// Empty for a client that told nothing.
std::string encode_terms(const ClientTerms& terms);
ClientTerms decode_terms(std::string_view bytes);

/// The columns that `read_trial` takes, but for the last, which is `detail` or an empty text.
inline constexpr std::string_view trial_columns =
    "name, app, version, platform, plan_class, resource, device, driver, driver_version, issued,"
    " finished, state, exit_status, measured_flops, content_id";
TrialRecord read_trial(sql::Row& row);

/// A host's trials, the oldest first. Their places are consecutive.
struct TrialRows {
  std::int64_t first_place = 0;
  std::vector<TrialRecord> trials;
};

/// For a write, they are locked, and so are the latest at any level of isolation.
TrialRows load_trials(sql::Connection& database, HostId host, sql::Access access);
/// Posts the trial, which replaces any that is in its place.
void save_trial(sql::Connection& database, HostId host, std::int64_t place,
                const TrialRecord& trial);

struct HostCounts {
  std::int64_t all = 0;
  std::int64_t imported = 0;
  std::int64_t synthetic = 0;
};

/// Raises the fleet's revision and adds to its counts. Both happen at the commit.
void count_change(sql::Connection& database, HostCounts added);

}  // namespace hostfit::server
