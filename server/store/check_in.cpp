#include <algorithm>

#include "formats/host_codec.hpp"
#include "model/resources.hpp"
#include "store/labels.hpp"
#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// What can be worked out before the transaction takes its locks.
struct Report {
  const Host& host;
  std::string account;
  std::string network;
  std::string encoded;
  std::string terms;
  HostLabels labels;
};

struct StoredHost {
  HostId id = 0;
  std::int64_t rpc_seqno = 0;
  bool same_labels = false;
  bool same_report = false;
  std::string selections;
};

/// Names the request that a host was made for, so that a retry of it finds that host again.
/// The account is part of it, so it never leads to another's host. Empty when nothing names it.
std::string origin_of(const Caller& caller, std::string_view account) {
  if (caller.key_names_host) return *from_hex(hash_of({"own client", account}));
  if (caller.host_cpid.empty()) return {};
  return *from_hex(hash_of({"boinc", account, caller.host_cpid, std::to_string(caller.host_id)}));
}

bool has_resource(const Host& host, std::string_view resource) {
  return resource == cpu_resource || std::ranges::any_of(host.gpus, [&](const Gpu& gpu) {
           return resource_name(gpu) == resource;
         });
}

/// Each selection keeps its place, so that the same answer gives the same bytes.
std::string merged_selections(std::string_view stored, std::span<const SelectionRecord> fresh,
                              const Host& host) {
  if (std::string same = encode_selections(fresh); stored.empty() || same == stored) return same;
  std::vector<SelectionRecord> merged = decode_selections(stored);
  std::erase_if(merged, [&](const auto& old) { return !has_resource(host, old.resource); });
  for (const SelectionRecord& now : fresh) {
    const auto old = std::ranges::find_if(merged, [&](const SelectionRecord& one) {
      return one.version.app == now.version.app && one.resource == now.resource;
    });
    (old == merged.end() ? merged.emplace_back() : *old) = now;
  }
  return encode_selections(merged);
}

/// One attempt at one request.
class CheckIn {
 public:
  CheckIn(sql::Connection& database, const Caller& caller, const Report& report)
      : database_(database), caller_(caller), report_(report) {}

  Visit run(std::span<const ReportedOutcome> outcomes,
            const std::function<Decision(const Visit&)>& decide) {
    identify();
    if (visit_.host_id == 0) {
      decide(visit_);
      return {};
    }
    if (!visit_.is_new) {
      TrialRows rows = load_trials(database_, host_.id, sql::Access::write);
      first_place_ = rows.first_place;
      visit_.trials = std::move(rows.trials);
    }
    for (const ReportedOutcome& reported : outcomes) {
      if (const TrialRecord* trial = finish(reported.trial_name, reported.outcome)) {
        visit_.recorded.push_back(*trial);
      }
    }

    const Decision decision = decide(visit_);
    for (const std::string& name : decision.lost_trials) {
      finish(name, {.state = TrialState::inconclusive, .detail = "The host lost this trial."});
    }
    add_trials(decision.new_trials);
    save_report(merged_selections(host_.selections, decision.selections, report_.host));
    if (!host_.same_labels) save_labels(database_, report_.labels);
    if (!host_.same_report || trials_changed_) {
      count_change(database_, {.all = visit_.is_new ? 1 : 0});
    }
    return std::move(visit_);
  }

 private:
  std::optional<StoredHost> find(std::string_view condition, sql::Value key) {
    constexpr std::string_view select =
        "SELECT id, rpc_seqno, cpu_label, os_label, gpu_label, report, terms, selections"
        " FROM hosts JOIN reports ON host_id = id WHERE account = ? AND ";
    std::optional<StoredHost> found;
    const auto read = [&](sql::Row& row) {
      found = StoredHost{.id = row.integer(), .rpc_seqno = row.integer(), .same_labels = true};
      for (const Label& label : report_.labels) found->same_labels &= row.integer() == label.id;
      found->same_report = row.bytes() == report_.encoded;
      found->same_report &= row.bytes() == report_.terms;
      found->selections = row.text();
    };
    database_.query(std::string(select).append(condition), {report_.account, key}, read);
    return found;
  }

  void identify() {
    if (!caller_.key_names_host && caller_.host_id > 0) {
      std::optional<StoredHost> claimed = find("id = ? {locked}", caller_.host_id);
      // A lower number than the last comes from a copy of that host's data folder.
      if (claimed && caller_.rpc_seqno >= claimed->rpc_seqno) {
        update_host(std::move(*claimed), caller_.rpc_seqno);
        return;
      }
    }
    const std::string origin = origin_of(caller_, report_.account);
    const sql::Value key = origin.empty() ? sql::Value() : sql::Value(sql::Blob{origin});
    // A BOINC client that gets here is nearly always new, and our own client nearly never is.
    const bool tries_adding_first = caller_.may_join && !caller_.key_names_host;
    if (tries_adding_first && insert_host(key)) return;
    if (std::optional<StoredHost> earlier = find("origin = ? {locked}", key)) {
      // A client that is told its id counts from 0 again.
      update_host(std::move(*earlier), 0);
    } else if (caller_.may_join && !insert_host(key)) {
      throw sql::LostRace("another request is adding this host");
    }
  }

  void update_host(StoredHost host, std::int64_t rpc_seqno) {
    host_ = std::move(host);
    visit_.host_id = host_.id;
    const auto& [cpu, os, gpu] = report_.labels;
    // The row is there and locked, so the two have the same effect.
    constexpr std::string_view alone =
        "UPDATE hosts SET cpu_label = ?, os_label = ?, gpu_label = ?, last_seen = ?,"
        " rpc_seqno = ?, network = ? WHERE id = ?";
    constexpr std::string_view among_others =
        "INSERT INTO hosts (cpu_label, os_label, gpu_label, last_seen, rpc_seqno, network, id,"
        " first_seen) VALUES (?,?,?,?,?,?,?,0) ON DUPLICATE KEY UPDATE"
        " cpu_label = VALUE(cpu_label), os_label = VALUE(os_label), gpu_label = VALUE(gpu_label),"
        " last_seen = VALUE(last_seen), rpc_seqno = VALUE(rpc_seqno), network = VALUE(network)";
    database_.post(
        database_.merges_posted_rows() ? among_others : alone,
        {cpu.id, os.id, gpu.id, to_column(caller_.time), rpc_seqno, report_.network, host_.id});
  }

  /// False when a host of that origin is there already.
  bool insert_host(sql::Value origin) {
    const auto& [cpu, os, gpu] = report_.labels;
    const std::int64_t now = to_column(caller_.time);
    const sql::Effect inserted = database_.execute(
        "{insert_new} INTO hosts (cpu_label, os_label, gpu_label, last_seen, first_seen, rpc_seqno,"
        " account, network, origin) VALUES (?,?,?,?,?,0,?,?,?)",
        {cpu.id, os.id, gpu.id, now, now, report_.account, report_.network, origin});
    if (inserted.changed_rows == 0) return false;
    host_.id = inserted.new_id;
    visit_.host_id = host_.id;
    visit_.is_new = true;
    return true;
  }

  /// Null unless the host has such a trial, and this is its first outcome.
  const TrialRecord* finish(std::string_view name, const TrialOutcome& outcome) {
    const auto trial = std::ranges::find(visit_.trials, name, &TrialRecord::name);
    if (trial == visit_.trials.end() || trial->outcome.state != TrialState::pending ||
        outcome.state == TrialState::pending) {
      return nullptr;
    }
    trial->outcome = outcome;
    trial->finished = caller_.time;
    save_trial(database_, host_.id, first_place_ + (trial - visit_.trials.begin()), *trial);
    trials_changed_ = true;
    return &*trial;
  }

  void add_trials(const std::vector<TrialRecord>& trials) {
    std::int64_t place = first_place_ + std::ssize(visit_.trials);
    for (const TrialRecord& trial : trials) {
      save_trial(database_, host_.id, place++, trial);
      trials_changed_ = true;
    }
    const std::int64_t first_kept = place - static_cast<std::int64_t>(max_trials_per_host);
    if (first_kept > first_place_) {
      database_.post("DELETE FROM trials WHERE host_id = ? AND place < ?", {host_.id, first_kept});
    }
  }

  void save_report(const std::string& selections) {
    if (host_.same_report && selections == host_.selections) return;
    std::string_view statement =
        "INSERT INTO reports (report, terms, selections, host_id) VALUES (?,?,?,?)";
    if (!visit_.is_new) {
      statement =
          database_.merges_posted_rows()
              ? "REPLACE INTO reports (report, terms, selections, host_id) VALUES (?,?,?,?)"
              : "UPDATE reports SET report = ?, terms = ?, selections = ? WHERE host_id = ?";
    }
    database_.post(statement,
                   {sql::Blob{report_.encoded}, report_.terms, sql::Blob{selections}, host_.id});
  }

  sql::Connection& database_;
  const Caller& caller_;
  const Report& report_;
  StoredHost host_;
  Visit visit_;
  std::int64_t first_place_ = 0;
  bool trials_changed_ = false;
};

}  // namespace

Visit Store::check_in(const Caller& caller, const Host& host,
                      std::span<const ReportedOutcome> outcomes,
                      const std::function<Decision(const Visit&)>& decide) {
  const Report report{host,
                      account_of_key(caller.account_key),
                      network_of(caller.address),
                      encode_host(host),
                      encode_terms(caller.terms),
                      labels_of(host)};
  // A client forgets an outcome once it is acknowledged. All else it sends again next time.
  const sql::Access access = outcomes.empty() ? sql::Access::write : sql::Access::durable_write;
  Visit visit;
  pool_->write(
      [&](sql::Connection& database) {
        visit = CheckIn(database, caller, report).run(outcomes, decide);
      },
      access, report.account);
  return visit;
}

}  // namespace hostfit::server
