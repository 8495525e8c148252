#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "formats/host_codec.hpp"
#include "store/labels.hpp"
#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// A scan lets go of the database this often, or SQLite's log would grow until it ends.
constexpr std::int64_t hosts_per_read = 10'000;
/// The trials of this many hosts are in memory at a time.
constexpr std::int64_t hosts_per_scan = 1024;
constexpr std::int64_t matches_counted_past_page = 10'000;
constexpr std::int64_t max_page_hosts = 1000;
constexpr std::size_t max_search_words = 16;
constexpr std::int64_t max_open_jobs_shown = 100;

std::optional<HostRecord> load_host(sql::Connection& database, HostId id) {
  std::optional<HostRecord> record;
  database.query(
      "SELECT account, network, first_seen, last_seen, selections, synthetic, terms, preferences,"
      " boinc_id, report FROM hosts JOIN reports ON host_id = id WHERE id = ?",
      {id}, [&](sql::Row& row) {
        record = HostRecord{.id = id,
                            .account = row.text(),
                            .network = row.text(),
                            .first_seen = read_time(row),
                            .last_seen = read_time(row),
                            .selections = decode_selections(row.bytes()),
                            .synthetic = row.integer() != 0,
                            .terms = read_terms(row),
                            .boinc_id = row.integer()};
        decode_host(row.bytes(), record->host);
      });
  return record;
}

void scan_range(sql::Connection& database, HostId first, HostId last, const ScanOptions& options,
                const std::function<void(const ScannedHost&)>& visit) {
  std::vector<HostId> owners;
  std::vector<TrialRecord> trials;
  database.query(fmt::format("SELECT host_id, {}, {} FROM trials WHERE host_id BETWEEN ? AND ? "
                             "ORDER BY host_id, place",
                             trial_columns, options.in_detail ? "detail" : "''"),
                 {first, last}, [&](sql::Row& row) {
                   owners.push_back(row.integer());
                   trials.push_back(read_trial(row));
                 });

  const auto visit_row = [&](sql::Row& row) {
    ScannedHost host{.id = row.integer(), .report = row.bytes(), .terms = read_terms(row)};
    const auto owned = std::ranges::equal_range(owners, host.id);
    host.trials = std::span(trials).subspan(owned.begin() - owners.begin(), owned.size());
    if (options.in_detail) {
      host.account = row.bytes();
      host.network = row.bytes();
      host.synthetic = row.integer() != 0;
    }
    visit(host);
  };
  if (options.in_detail || options.heard_since) {
    database.query(
        "SELECT host_id, report, terms, preferences, account, network, synthetic"
        " FROM hosts JOIN reports ON host_id = id WHERE id BETWEEN ? AND ? AND last_seen >= ?"
        " ORDER BY id",
        {first, last, options.heard_since ? to_column(*options.heard_since) : INT64_MIN},
        visit_row);
  } else {
    database.query(
        "SELECT host_id, report, terms, preferences FROM reports WHERE host_id BETWEEN ? AND ?"
        " ORDER BY host_id",
        {first, last}, visit_row);
  }
}

std::vector<HostId> ids_for_boinc_id(sql::Connection& database, BoincHostId id) {
  const sql::Value wanted = id;
  return database.numbers(
      "SELECT id FROM hosts WHERE boinc_id = ? ORDER BY account IS NULL, last_seen DESC, id DESC"
      " LIMIT 100",
      {&wanted, 1});
}

/// The hosts that "38", "#38", "host 38" or "boinc host 38" names.
std::vector<HostId> ids_named(sql::Connection& database, std::string_view text) {
  const auto take = [&](std::string_view word) {
    const bool is_there = text.starts_with(word);
    if (is_there) text = trim(text.substr(word.size()));
    return is_there;
  };
  const bool means_boinc = take("boinc");
  for (const std::string_view word : {"host", "id", "#"}) take(word);
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number) return {};
  std::vector<HostId> ids = ids_for_boinc_id(database, *number);
  if (!means_boinc && database.number("SELECT id FROM hosts WHERE id = ?", {*number})) {
    std::erase(ids, *number);
    ids.insert(ids.begin(), *number);
  }
  return ids;
}

/// The condition that a host has `word` in one of its labels. It tests only the kinds of label
/// that hold the word at all, which is usually one; it is empty when none does.
std::string condition_for(sql::Connection& database, std::string_view word,
                          std::vector<sql::Value>& values) {
  const sql::Value text = word;
  std::string condition;
  for (const std::int64_t kind : database.numbers(
           "SELECT DISTINCT kind FROM labels WHERE INSTR(name, ?) > 0 ORDER BY kind", {&text, 1})) {
    if (!condition.empty()) condition += " OR ";
    condition += fmt::format("{} IN (SELECT id FROM labels WHERE kind = {} AND INSTR(name, ?) > 0)",
                             label_columns.at(kind), kind);
    values.push_back(text);
  }
  return condition;
}

/// The first `most` matches: the hosts that the text names by id, then the newest first.
std::vector<HostId> matching_ids(sql::Connection& database, std::string_view text,
                                 std::int64_t most) {
  const std::vector<HostId> named = ids_named(database, text);
  std::vector<HostId> ids = named;
  const std::vector<std::string_view> words = split_words(text);
  if (words.size() > max_search_words) {
    throw InputError(fmt::format("a search may have at most {} words", max_search_words));
  }
  std::string statement = "SELECT id FROM hosts WHERE ";
  std::vector<sql::Value> values;
  for (const std::string_view word : words) {
    const std::string condition = condition_for(database, word, values);
    if (condition.empty()) return ids;
    statement += "(" + condition + ") AND ";
  }
  values.emplace_back(most);
  database.run(statement + "1 = 1 ORDER BY id DESC LIMIT ?", values, [&](sql::Row& row) {
    const HostId id = row.integer();
    if (std::ssize(ids) < most && std::ranges::count(named, id) == 0) ids.push_back(id);
  });
  return ids;
}

}  // namespace

FleetState Store::state() const {
  FleetState state;
  pool_->read([&](sql::Connection& database) {
    database.query(
        "SELECT SUM(hosts), SUM(imported_hosts), SUM(synthetic_hosts),"
        " (SELECT MAX(id) FROM hosts), SUM(changes) FROM counters",
        {}, [&](sql::Row& row) {
          state = {row.integer(), row.integer(), row.integer(), row.integer(), row.integer()};
        });
  });
  return state;
}

void Store::scan_hosts(HostId first, HostId last,
                       const std::function<void(const ScannedHost&)>& visit,
                       const ScanOptions& options) const {
  first = std::max<HostId>(first, 1);
  if (last >= first && last - first >= hosts_per_scan) last = std::min(last, state().last_id);
  for (; first <= last; first += hosts_per_scan) {
    pool_->scan([&](sql::Connection& database) {
      scan_range(database, first, std::min(last, first + hosts_per_scan - 1), options, visit);
    });
  }
}

std::optional<HostRecord> Store::find_host(HostId id) const {
  std::optional<HostRecord> record;
  pool_->read([&](sql::Connection& database) {
    record = load_host(database, id);
    if (!record) return;
    record->trials = load_trials(database, id, sql::Access::read).trials;
    record->open_jobs = latest_open_jobs(database, id, max_open_jobs_shown);
  });
  return record;
}

std::vector<HostId> Store::hosts_with_boinc_id(BoincHostId id) const {
  std::vector<HostId> ids;
  pool_->read([&](sql::Connection& database) { ids = ids_for_boinc_id(database, id); });
  return ids;
}

HostPage Store::search(const HostSearch& search) const {
  const std::string text = to_lower(trim(search.text));
  const std::int64_t offset = std::clamp<std::int64_t>(search.offset, 0, INT32_MAX);
  const std::int64_t limit = std::clamp<std::int64_t>(search.limit, 0, max_page_hosts);
  HostPage page;
  if (text.empty()) page.total = state().hosts;
  pool_->scan([&](sql::Connection& database) {
    std::vector<HostId> ids;
    if (text.empty()) {
      ids = database.numbers("SELECT id FROM hosts ORDER BY id DESC LIMIT ? OFFSET ?",
                             std::array<sql::Value, 2>{limit, offset});
    } else {
      const std::int64_t most = offset + limit + matches_counted_past_page;
      ids = matching_ids(database, text, most);
      page.total = std::ssize(ids);
      page.total_is_exact = page.total < most;
      ids.resize(std::min(offset + limit, page.total));
      ids.erase(ids.begin(), ids.begin() + std::min(offset, page.total));
    }
    for (const HostId id : ids) {
      if (auto record = load_host(database, id)) page.hosts.push_back(std::move(*record));
    }
  });
  return page;
}

std::vector<TrialCount> Store::trial_counts(const std::stop_token& stop) const {
  struct Tally {
    TrialCount count;
    HostId last_failing_host = 0;
  };
  std::map<std::tuple<VersionKey, DeviceSetup>, Tally> tallies;
  const auto count_trial = [&](const TrialOwner& owner, const TrialRecord& trial) {
    Tally& tally = tallies[{trial.version, trial.setup}];
    if (trial.outcome.state == TrialState::succeeded) {
      ++tally.count.successes;
      return;
    }
    ++tally.count.failures;
    if (std::exchange(tally.last_failing_host, owner.host) != owner.host) {
      ++tally.count.failing_hosts;
    }
  };
  scan_trials(count_trial, stop);

  std::vector<TrialCount> counts;
  for (auto& [key, tally] : tallies) {
    std::tie(tally.count.version, tally.count.setup) = key;
    counts.push_back(std::move(tally.count));
  }
  std::ranges::sort(counts, [](const TrialCount& a, const TrialCount& b) {
    return std::tie(b.failures, a.version, a.setup) < std::tie(a.failures, b.version, b.setup);
  });
  return counts;
}

void Store::scan_trials(const std::function<void(const TrialOwner&, const TrialRecord&)>& visit,
                        const std::stop_token& stop) const {
  static const std::string statement = fmt::format(
      "SELECT host_id, account, network, {}, detail FROM trials JOIN hosts ON id = host_id"
      " WHERE host_id BETWEEN ? AND ? AND state IN ({}, {}) ORDER BY host_id, place",
      trial_columns, static_cast<int>(TrialState::succeeded), static_cast<int>(TrialState::failed));
  const HostId last = state().last_id;
  for (HostId first = 1; first <= last && !stop.stop_requested(); first += hosts_per_read) {
    pool_->scan([&](sql::Connection& database) {
      database.query(statement, {first, first + hosts_per_read - 1}, [&](sql::Row& row) {
        const TrialOwner owner{row.integer(), row.bytes(), row.bytes()};
        visit(owner, read_trial(row));
      });
    });
  }
}

}  // namespace hostfit::server
