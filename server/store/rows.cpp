#include "store/rows.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "protocol/crypto.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t hash_digits = 32;
/// A reason may quote the host, once for each version that was refused.
constexpr std::size_t max_reason_bytes = 4000;

/// "5:hello".
void append_field(std::string& bytes, std::string_view field) {
  bytes.append(std::to_string(field.size())).append(1, ':').append(field);
}

/// Damage costs the rest of the list, which the host's next request replaces.
std::string_view take_field(std::string_view& bytes) {
  const std::size_t colon = bytes.find(':');
  const std::optional<std::uint64_t> size = parse_unsigned(bytes.substr(0, colon));
  if (colon == std::string_view::npos || !size || *size >= bytes.size() - colon) {
    bytes = {};
    return {};
  }
  const std::string_view field = bytes.substr(colon + 1, *size);
  bytes.remove_prefix(colon + 1 + *size);
  return field;
}

template <class Number>
std::optional<Number> take_number(std::string_view& bytes) {
  const std::string_view field = take_field(bytes);
  Number number{};
  if (std::from_chars(field.begin(), field.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

/// The bits of a trial's `flags`, which are stored.
constexpr unsigned real_job_flag = 1;
constexpr unsigned invalid_flag = 2;
constexpr unsigned forgiven_flag = 4;

unsigned flags_of(const TrialRecord& trial) {
  return (trial.is_real_job ? real_job_flag : 0U) | (trial.outcome.invalid ? invalid_flag : 0U) |
         (trial.forgiven ? forgiven_flag : 0U);
}

sql::Value positive_or_null(double figure) {
  return std::isfinite(figure) && figure > 0 ? sql::Value(figure) : sql::Value();
}

DeviceSetup read_setup(sql::Row& row) { return {row.text(), row.text(), row.text(), row.text()}; }

}  // namespace

std::string_view fitted(std::string_view text) { return utf8_prefix(text, max_name_bytes); }

std::optional<UnixTime> read_time_if_any(sql::Row& row) {
  const sql::Value& time = row.next();
  if (time.kind == sql::Value::Kind::null) return std::nullopt;
  return UnixTime(std::chrono::seconds(time.integer));
}

VersionKey read_version(sql::Row& row) {
  return {row.text(), static_cast<std::uint32_t>(row.integer()), row.text(), row.text()};
}

std::string hash_of(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) append_field(joined, part);
  return sha256_hex(joined).substr(0, hash_digits);
}

std::string network_of(std::string_view address) {
  std::string text(address.substr(0, address.find('%')));
  if (!contains(text, ":")) text.insert(0, "::ffff:");
  in6_addr parsed{};
  if (inet_pton(AF_INET6, text.c_str(), &parsed) != 1) return {};
  const std::span<std::uint8_t, 16> bytes(parsed.s6_addr);
  if (IN6_IS_ADDR_V4MAPPED(&parsed)) {
    return fmt::format("{}.{}.{}.0/24", bytes[12], bytes[13], bytes[14]);
  }
  std::ranges::fill(bytes.subspan(6), 0);
  std::array<char, INET6_ADDRSTRLEN> prefix{};
  return fmt::format("{}/48", inet_ntop(AF_INET6, &parsed, prefix.data(), prefix.size()));
}

std::string encode_selections(std::span<const SelectionRecord> selections) {
  std::string bytes;
  for (const SelectionRecord& selection : selections) {
    append_field(bytes, selection.version.app);
    append_field(bytes, std::to_string(selection.version.number));
    append_field(bytes, selection.version.platform);
    append_field(bytes, selection.version.plan_class);
    append_field(bytes, selection.resource);
    append_field(bytes, utf8_prefix(selection.reason, max_reason_bytes));
  }
  return bytes;
}

std::vector<SelectionRecord> decode_selections(std::string_view bytes) {
  std::vector<SelectionRecord> selections;
  while (!bytes.empty()) {
    SelectionRecord& selection = selections.emplace_back();
    selection.version.app = take_field(bytes);
    selection.version.number = take_number<std::uint32_t>(bytes).value_or(0);
    selection.version.platform = take_field(bytes);
    selection.version.plan_class = take_field(bytes);
    selection.resource = take_field(bytes);
    selection.reason = take_field(bytes);
  }
  return selections;
}

EncodedTerms encode_terms(const ClientTerms& terms) {
  EncodedTerms encoded;
  if (terms == ClientTerms{}) return encoded;
  std::string& bytes = encoded.terms;
  append_field(bytes, terms.isolates_driver ? fmt::format("{:d}", *terms.isolates_driver) : "");
  append_field(bytes, terms.disk_room ? fmt::to_string(terms.disk_room->value) : "");
  append_field(bytes, terms.random_draw ? fmt::to_string(*terms.random_draw) : "");
  append_field(bytes, terms.takes_beta ? "1" : "0");
  append_field(bytes, std::to_string(terms.user_id));
  if (!terms.project_preferences) return encoded;

  // The count tells an account that has set nothing from one that is unknown.
  append_field(encoded.preferences, std::to_string(terms.project_preferences->size()));
  for (const auto& [name, value] : *terms.project_preferences) {
    append_field(encoded.preferences, name);
    append_field(encoded.preferences, value);
  }
  return encoded;
}

ClientTerms read_terms(sql::Row& row) {
  std::string_view bytes = row.bytes();
  std::string_view preferences = row.bytes();
  ClientTerms terms;
  if (bytes.empty()) return terms;
  if (const auto isolates = take_number<int>(bytes)) terms.isolates_driver = *isolates != 0;
  if (const auto room = take_number<decltype(Bytes::value)>(bytes)) terms.disk_room = Bytes{*room};
  terms.random_draw = take_number<double>(bytes);
  terms.takes_beta = take_number<int>(bytes) == 1;
  terms.user_id = take_number<std::int64_t>(bytes).value_or(0);
  if (take_field(preferences).empty()) return terms;

  auto& known = terms.project_preferences.emplace();
  while (!preferences.empty()) {
    const std::string_view name = take_field(preferences);
    known.emplace(name, take_field(preferences));
  }
  return terms;
}

TrialRecord read_trial(sql::Row& row) {
  TrialRecord trial{.name = row.text(),
                    .version = read_version(row),
                    .setup = read_setup(row),
                    .issued = read_time(row),
                    .finished = read_time_if_any(row)};
  trial.outcome.state = static_cast<TrialState>(row.integer());
  trial.outcome.exit_status = static_cast<int>(row.integer());
  if (const sql::Value& speed = row.next(); speed.kind != sql::Value::Kind::null) {
    trial.outcome.measured_flops = Flops{speed.real};
  }
  trial.content_id = row.text();
  const auto flags = static_cast<unsigned>(row.integer());
  trial.is_real_job = (flags & real_job_flag) != 0;
  trial.outcome.invalid = (flags & invalid_flag) != 0;
  trial.forgiven = (flags & forgiven_flag) != 0;
  trial.outcome.elapsed_seconds = row.next().real;
  trial.outcome.detail = row.text();
  return trial;
}

TrialRows load_trials(sql::Connection& database, HostId host, sql::Access access) {
  static const std::string statement = fmt::format(
      "SELECT place, {}, detail FROM trials WHERE host_id = ? ORDER BY place", trial_columns);
  static const std::string locking = statement + " {locked}";
  TrialRows rows;
  database.query(access == sql::Access::read ? statement : locking, {host}, [&](sql::Row& row) {
    rows.places.push_back(row.integer());
    rows.trials.push_back(read_trial(row));
  });
  return rows;
}

void save_trial(sql::Connection& database, HostId host, std::int64_t place,
                const TrialRecord& trial) {
  static const std::string statement =
      fmt::format("REPLACE INTO trials (host_id, place, {}, detail) VALUES ({})", trial_columns,
                  sql::repeated("?", 20));
  const VersionKey& version = trial.version;
  const DeviceSetup& setup = trial.setup;
  const TrialOutcome& outcome = trial.outcome;
  const bool has_speed = outcome.measured_flops && std::isfinite(outcome.measured_flops->value);
  database.post(statement, {host,
                            place,
                            fitted(trial.name),
                            fitted(version.app),
                            version.number,
                            fitted(version.platform),
                            fitted(version.plan_class),
                            fitted(setup.resource),
                            fitted(setup.device),
                            fitted(setup.driver),
                            fitted(setup.driver_version),
                            to_column(trial.issued),
                            time_or_null(trial.finished),
                            static_cast<int>(outcome.state),
                            outcome.exit_status,
                            has_speed ? sql::Value(outcome.measured_flops->value) : sql::Value(),
                            fitted(trial.content_id),
                            flags_of(trial),
                            positive_or_null(outcome.elapsed_seconds),
                            utf8_prefix(outcome.detail, max_detail_bytes)});
}

SentJob read_job(sql::Row& row) {
  return {row.text(),     read_version(row), read_setup(row),
          read_time(row), row.text(),        row.next().real};
}

std::vector<SentJob> latest_open_jobs(sql::Connection& database, HostId host, std::int64_t most) {
  static const std::string statement = fmt::format(
      "SELECT {} FROM jobs WHERE host_id = ? ORDER BY issued DESC, name LIMIT ?", job_columns);
  std::vector<SentJob> jobs;
  database.query(statement, {host, most}, [&](sql::Row& row) { jobs.push_back(read_job(row)); });
  return jobs;
}

void save_job(sql::Connection& database, HostId host, const SentJob& job) {
  static const std::string statement = fmt::format("REPLACE INTO jobs (host_id, {}) VALUES ({})",
                                                   job_columns, sql::repeated("?", 13));
  const auto& [name, version, setup, issued, content_id, operations] = job;
  database.post(statement,
                {host, fitted(name), fitted(version.app), version.number, fitted(version.platform),
                 fitted(version.plan_class), fitted(setup.resource), fitted(setup.device),
                 fitted(setup.driver), fitted(setup.driver_version), to_column(issued),
                 fitted(content_id), positive_or_null(operations)});
}

std::string origin_of_boinc_host(BoincHostId host, std::int64_t user) {
  return fmt::format("@{:010}/{}", host, user);
}

void count_change(sql::Connection& database, HostCounts added) {
  database.add_up(
      "UPDATE counters SET hosts = hosts + ?, imported_hosts = imported_hosts + ?,"
      " synthetic_hosts = synthetic_hosts + ?, changes = changes + ? WHERE slot = {own_slot}",
      {added.all, added.imported, added.synthetic, 1});
}

}  // namespace hostfit::server
