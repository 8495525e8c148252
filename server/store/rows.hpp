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

/// The columns `terms` and `preferences`. Each is empty for a client that told nothing.
struct EncodedTerms {
  std::string terms;
  std::string preferences;
};

EncodedTerms encode_terms(const ClientTerms& terms);
/// Takes those two columns.
ClientTerms read_terms(sql::Row& row);

/// Null for no bytes.
inline sql::Value blob_or_null(std::string_view bytes) {
  return bytes.empty() ? sql::Value() : sql::Value(sql::Blob{bytes});
}
inline sql::Value id_or_null(std::int64_t id) { return id > 0 ? sql::Value(id) : sql::Value(); }
inline sql::Value time_or_null(std::optional<UnixTime> time) {
  return time ? sql::Value(to_column(*time)) : sql::Value();
}
std::optional<UnixTime> read_time_if_any(sql::Row& row);

/// The text as a `{text}` column holds it.
std::string_view fitted(std::string_view text);

/// Takes the columns `app`, `version`, `platform` and `plan_class`.
VersionKey read_version(sql::Row& row);

/// The columns that `read_trial` takes, but for the last, which is `detail` or an empty text.
inline constexpr std::string_view trial_columns =
    "name, app, version, platform, plan_class, resource, device, driver, driver_version, issued,"
    " finished, state, exit_status, measured_flops, content_id, flags, elapsed";
TrialRecord read_trial(sql::Row& row);

/// A host's trials, the oldest first, and the place of each, which rises.
struct TrialRows {
  std::vector<std::int64_t> places;
  std::vector<TrialRecord> trials;
};

/// For a write, they are locked, and so are the latest at any level of isolation.
TrialRows load_trials(sql::Connection& database, HostId host, sql::Access access);
/// Posts the trial, which replaces any that is in its place.
void save_trial(sql::Connection& database, HostId host, std::int64_t place,
                const TrialRecord& trial);

inline constexpr std::string_view job_columns =
    "name, app, version, platform, plan_class, resource, device, driver, driver_version, issued,"
    " content_id, operations";
SentJob read_job(sql::Row& row);
/// The newest first.
std::vector<SentJob> latest_open_jobs(sql::Connection& database, HostId host, std::int64_t most);
/// Posts the job, which replaces any of its name.
void save_job(sql::Connection& database, HostId host, const SentJob& job);

/// The `origin` of a host that calls through the gateway. It holds the user, because BOINC's reply
/// echoes the user's preferences, in which they can write another's host id.
std::string origin_of_boinc_host(BoincHostId host, std::int64_t user);

struct HostCounts {
  std::int64_t all = 0;
  std::int64_t imported = 0;
  std::int64_t synthetic = 0;
};

/// Raises the fleet's revision and adds to its counts. Both happen at the commit.
void count_change(sql::Connection& database, HostCounts added);

}  // namespace hostfit::server
