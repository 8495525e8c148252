#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "formats/host_codec.hpp"
#include "store/labels.hpp"
#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"

namespace hostfit::server {
namespace {

// Many rows go into one statement, because each statement is a round trip to MariaDB.
constexpr std::size_t hosts_per_statement = 100;
constexpr std::size_t bytes_per_statement = std::size_t{1} << 20U;
constexpr std::size_t max_plain_identity_bytes = 56;

struct Entry {
  std::string origin;
  std::string encoded;
  EncodedTerms terms;
  HostLabels labels;
  const ImportedHost* source = nullptr;
};

/// Identities that count up stay in order, which lets the index grow at its end, in place of
/// touching a page for each host. The prefixes keep the two forms apart.
std::string origin_of(const std::string& identity) {
  if (identity.size() <= max_plain_identity_bytes) return "=" + identity;
  return "#" + hash_of({"import", identity});
}

/// The longest start of `entries` that fits one statement and holds no host twice.
std::span<const Entry> next_group(std::span<const Entry> entries) {
  std::unordered_set<std::string_view> origins;
  std::size_t bytes = 0;
  for (const Entry& entry : entries) {
    bytes += entry.encoded.size();
    if (!origins.empty() && bytes > bytes_per_statement) break;
    if (origins.size() == hosts_per_statement || !origins.insert(entry.origin).second) break;
  }
  return entries.first(origins.size());
}

class Importer {
 public:
  explicit Importer(sql::Connection& database) : database_(database) {}

  ImportCount run(std::span<const Entry> entries) {
    while (!entries.empty()) {
      const std::span<const Entry> group = next_group(entries);
      Pending pending;
      for (const Entry& entry : group) pending.emplace(entry.origin, &entry);
      update_known(pending);
      pass_over_callers(pending);
      if (!pending.empty()) insert(group, pending);
      database_.settle();
      entries = entries.subspan(group.size());
    }
    if (count_.added + count_.updated > 0) {
      count_change(database_, {count_.added, count_.added, synthetic_added_});
    }
    return count_;
  }

 private:
  using Pending = std::map<std::string_view, const Entry*>;

  void query_by_origin(std::string_view select, const Pending& pending,
                       const sql::Connection::RowVisitor& visit) {
    std::vector<sql::Value> origins;
    for (const auto& [origin, entry] : pending) origins.emplace_back(sql::Blob{origin});
    database_.run(std::string(select) + " WHERE origin IN (" + sql::repeated("?", origins.size()) +
                      ") AND account IS NULL",
                  origins, visit);
  }

  [[nodiscard]] std::int64_t last_seen_of(const Entry& entry) const {
    const std::optional<UnixTime>& heard = entry.source->last_heard;
    return heard ? std::min(to_column(*heard), now_) : now_;
  }

  /// Takes the hosts that are stored already out of `pending`.
  void update_known(Pending& pending) {
    struct Known {
      const Entry* entry;
      HostId id;
      bool same_report;
      bool same_row;
    };
    std::vector<Known> all_known;
    query_by_origin(
        "SELECT origin, id, report, terms, boinc_id, last_seen FROM hosts JOIN reports ON host_id "
        "= id",
        pending, [&](sql::Row& row) {
          const Entry* entry = pending.at(row.bytes());
          Known& known = all_known.emplace_back(Known{entry, row.integer(), true, true});
          known.same_report &= row.bytes() == entry->encoded;
          known.same_report &= row.bytes() == entry->terms.terms;
          known.same_row &= row.integer() == entry->source->boinc_id;
          known.same_row &= !entry->source->last_heard || row.integer() == last_seen_of(*entry);
        });
    for (const auto& [entry, id, same_report, same_row] : all_known) {
      pending.erase(entry->origin);
      ++(same_report && same_row ? count_.unchanged : count_.updated);
      if (same_report && same_row) continue;
      const auto& [cpu, os, gpu] = entry->labels;
      database_.post(
          "UPDATE hosts SET cpu_label = ?, os_label = ?, gpu_label = ?, last_seen = ?, boinc_id = ?"
          " WHERE id = ?",
          {cpu.id, os.id, gpu.id, last_seen_of(*entry), id_or_null(entry->source->boinc_id), id});
      if (same_report) continue;
      database_.post("UPDATE reports SET report = ?, terms = ? WHERE host_id = ?",
                     {sql::Blob{entry->encoded}, entry->terms.terms, id});
      save_new_labels(*entry);
    }
  }

  /// Takes out the hosts that call through the gateway, of which the store knows more than a file.
  void pass_over_callers(Pending& pending) {
    std::vector<sql::Value> ids;
    for (const auto& [origin, entry] : pending) {
      if (entry->source->boinc_id > 0) ids.emplace_back(entry->source->boinc_id);
    }
    if (ids.empty()) return;
    std::set<std::pair<BoincHostId, std::int64_t>> callers;
    database_.run(
        "SELECT boinc_id, cpu_label FROM hosts WHERE account IS NOT NULL AND boinc_id IN (" +
            sql::repeated("?", ids.size()) + ")",
        ids, [&](sql::Row& row) { callers.insert({row.integer(), row.integer()}); });
    count_.unchanged += static_cast<std::int64_t>(std::erase_if(pending, [&](const auto& one) {
      return callers.contains({one.second->source->boinc_id, one.second->labels.front().id});
    }));
  }

  /// Ids follow the order of `group`.
  void insert(std::span<const Entry> group, const Pending& pending) {
    std::vector<sql::Value> values;
    for (const Entry& entry : group) {
      if (!pending.contains(entry.origin)) continue;
      const auto& [cpu, os, gpu] = entry.labels;
      values.insert(values.end(), {cpu.id, os.id, gpu.id, last_seen_of(entry), last_seen_of(entry),
                                   sql::Blob{entry.origin}, entry.source->synthetic,
                                   id_or_null(entry.source->boinc_id)});
      synthetic_added_ += entry.source->synthetic ? 1 : 0;
      save_new_labels(entry);
    }
    database_.run(
        "INSERT INTO hosts (cpu_label, os_label, gpu_label, last_seen, first_seen, origin,"
        " synthetic, boinc_id, rpc_seqno, network) VALUES " +
            sql::repeated("(?,?,?,?,?,?,?,?,0,'')", pending.size()),
        values, {});

    // Reports that go in by rising id fill their pages.
    std::map<HostId, const Entry*> by_id;
    query_by_origin("SELECT id, origin FROM hosts", pending, [&](sql::Row& row) {
      const HostId id = row.integer();
      by_id.emplace(id, pending.at(row.bytes()));
    });
    values.clear();
    for (const auto& [id, entry] : by_id) {
      values.insert(values.end(), {id, sql::Blob{entry->encoded}, entry->terms.terms});
      std::int64_t place = 0;
      for (const TrialRecord& trial : entry->source->trials) {
        save_trial(database_, id, place++, trial);
      }
    }
    database_.run("INSERT INTO reports (host_id, report, terms, selections) VALUES " +
                      sql::repeated("(?,?,?,'')", by_id.size()),
                  values, {});
    count_.added += std::ssize(by_id);
  }

  void save_new_labels(const Entry& entry) {
    for (const Label& label : entry.labels) {
      if (saved_labels_.insert(label.id).second) save_labels(database_, {&label, 1});
    }
  }

  sql::Connection& database_;
  std::int64_t now_ = to_column(current_time());
  std::unordered_set<std::int64_t> saved_labels_;
  ImportCount count_;
  std::int64_t synthetic_added_ = 0;
};

}  // namespace

ImportCount Store::import_hosts(std::span<const ImportedHost> hosts) {
  std::vector<Entry> entries;
  entries.reserve(hosts.size());
  for (const ImportedHost& one : hosts) {
    entries.push_back({origin_of(one.identity), encode_host(one.host), encode_terms(one.terms),
                       labels_of(one.host), &one});
  }
  ImportCount count;
  pool_->write([&](sql::Connection& database) { count = Importer(database).run(entries); });
  return count;
}

}  // namespace hostfit::server
