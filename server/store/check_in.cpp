#include <algorithm>
#include <array>

#include "formats/host_codec.hpp"
#include "model/disclosure.hpp"
#include "model/resources.hpp"
#include "store/host_history.hpp"
#include "store/labels.hpp"
#include "store/pool.hpp"
#include "store/rows.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// A host in the form that is stored.
struct HostForm {
  explicit HostForm(const Host& host) : encoded(encode_host(host)), labels(labels_of(host)) {}

  std::string encoded;
  HostLabels labels;
};

/// What can be worked out before the transaction takes its locks.
struct Report {
  const Host& host;
  HostForm form;
  std::string account;
  std::string network;
  EncodedTerms terms;
};

struct StoredHost {
  HostId id = 0;
  std::int64_t rpc_seqno = 0;
  std::array<std::int64_t, label_columns.size()> labels{};
  std::string encoded;
  bool same_terms = false;
  std::string selections;
  std::string survey;
  std::string key_hash;
};

std::string account_of(const Caller& caller) {
  // An account has several keys, and BOINC has checked this one.
  if (caller.boinc) return hash_of({"boinc user", std::to_string(caller.boinc->user)});
  return Store::account_of_key(caller.account_key);
}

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
            const std::function<KeptDecision(const Visit&)>& decide) {
    identify();
    if (visit_.host_id == 0) {
      decide(visit_);
      return {};
    }
    HostHistory history(
        database_, host_.id,
        visit_.is_new ? TrialRows{} : load_trials(database_, host_.id, sql::Access::write));
    visit_.recorded = history.record(outcomes, caller_.time, caller_.boinc.has_value());
    if (caller_.asks_for_retry) history.forgive();
    visit_.trials = history.trials();
    visit_.survey = host_.survey;

    const KeptDecision decision = decide(visit_);
    for (const std::string& name : decision.lost_trials) {
      history.finish_trial(
          name, {.state = TrialState::inconclusive, .detail = "The host lost this trial."},
          caller_.time);
    }
    for (const TrialRecord& trial : decision.new_trials) history.add(trial);
    for (const SentJob& job : decision.sent_jobs) save_job(database_, host_.id, job);
    const bool history_changed = history.save();
    const bool host_changed = decision.host ? save_host(HostForm(*decision.host), decision)
                                            : save_host(report_.form, decision);
    if (host_changed || history_changed || was_imported_) {
      count_change(database_, {.all = visit_.is_new ? 1 : 0, .imported = was_imported_ ? -1 : 0});
    }
    return std::move(visit_);
  }

 private:
  std::optional<StoredHost> find(std::string_view condition, sql::Connection::Values values) {
    constexpr std::string_view select =
        "SELECT id, rpc_seqno, cpu_label, os_label, gpu_label, report, terms, preferences,"
        " selections, survey, key_hash FROM hosts JOIN reports ON host_id = id WHERE ";
    std::optional<StoredHost> found;
    const auto read = [&](sql::Row& row) {
      found = StoredHost{.id = row.integer(),
                         .rpc_seqno = row.integer(),
                         .labels = {row.integer(), row.integer(), row.integer()},
                         .encoded = row.text()};
      found->same_terms = row.bytes() == report_.terms.terms;
      found->same_terms &= row.bytes() == report_.terms.preferences;
      found->selections = row.text();
      found->survey = row.text();
      found->key_hash = row.text();
    };
    database_.query(std::string(select).append(condition).append(" {locked}"), values, read);
    return found;
  }

  void identify_by_boinc(const BoincIdentity& identity) {
    const std::string origin = origin_of_boinc_host(identity.host, identity.user);
    std::optional<StoredHost> known = find("origin = ?", {sql::Blob{origin}});
    if (!known) known = take_over_imported(identity.host, origin);
    if (known) {
      use_host(std::move(*known), 0);
    } else if (!insert_host(sql::Blob{origin})) {
      throw sql::LostRace("another request is adding this host");
    }
    if (const std::string key_hash = Store::account_of_key(caller_.account_key);
        key_hash != host_.key_hash) {
      database_.execute("UPDATE hosts SET key_hash = ? WHERE id = ?", {key_hash, host_.id});
    }
  }

  /// Else a host would count twice once it calls. The CPU tells it from another project's host.
  std::optional<StoredHost> take_over_imported(BoincHostId id, const std::string& origin) {
    std::optional<StoredHost> imported =
        find("boinc_id = ? AND account IS NULL AND cpu_label = ? LIMIT 1",
             {id, report_.form.labels.front().id});
    if (!imported) return std::nullopt;
    database_.execute("UPDATE hosts SET account = ?, origin = ? WHERE id = ?",
                      {report_.account, sql::Blob{origin}, imported->id});
    was_imported_ = true;
    return imported;
  }

  void identify() {
    if (caller_.boinc) {
      identify_by_boinc(*caller_.boinc);
      return;
    }
    if (!caller_.key_names_host && caller_.host_id > 0) {
      std::optional<StoredHost> claimed =
          find("account = ? AND id = ?", {report_.account, caller_.host_id});
      // A lower number than the last comes from a copy of that host's data folder.
      if (claimed && caller_.rpc_seqno >= claimed->rpc_seqno) {
        use_host(std::move(*claimed), caller_.rpc_seqno);
        return;
      }
    }
    const std::string origin = origin_of(caller_, report_.account);
    const sql::Value key = blob_or_null(origin);
    // A BOINC client that gets here is nearly always new, and our own client nearly never is.
    const bool tries_adding_first = caller_.may_join && !caller_.key_names_host;
    if (tries_adding_first && insert_host(key)) return;
    if (std::optional<StoredHost> earlier =
            find("account = ? AND origin = ?", {report_.account, key})) {
      // A client that is told its id counts from 0 again.
      use_host(std::move(*earlier), 0);
    } else if (caller_.may_join && !insert_host(key)) {
      throw sql::LostRace("another request is adding this host");
    }
  }

  void use_host(StoredHost host, std::int64_t rpc_seqno) {
    host_ = std::move(host);
    host_.rpc_seqno = rpc_seqno;
    visit_.host_id = host_.id;
  }

  void update_host(const HostLabels& labels) {
    const auto& [cpu, os, gpu] = labels;
    // The row is there and locked, so the two have the same effect.
    constexpr std::string_view alone =
        "UPDATE hosts SET cpu_label = ?, os_label = ?, gpu_label = ?, last_seen = ?,"
        " rpc_seqno = ?, network = ? WHERE id = ?";
    constexpr std::string_view among_others =
        "INSERT INTO hosts (cpu_label, os_label, gpu_label, last_seen, rpc_seqno, network, id,"
        " first_seen) VALUES (?,?,?,?,?,?,?,0) ON DUPLICATE KEY UPDATE"
        " cpu_label = VALUE(cpu_label), os_label = VALUE(os_label), gpu_label = VALUE(gpu_label),"
        " last_seen = VALUE(last_seen), rpc_seqno = VALUE(rpc_seqno), network = VALUE(network)";
    database_.post(database_.merges_posted_rows() ? among_others : alone,
                   {cpu.id, os.id, gpu.id, to_column(caller_.time), host_.rpc_seqno,
                    report_.network, host_.id});
  }

  /// False when a host of that origin is there already.
  bool insert_host(sql::Value origin) {
    const auto& [cpu, os, gpu] = report_.form.labels;
    const std::int64_t now = to_column(caller_.time);
    const sql::Effect inserted = database_.execute(
        "{insert_new} INTO hosts (cpu_label, os_label, gpu_label, last_seen, first_seen, rpc_seqno,"
        " account, network, origin, boinc_id) VALUES (?,?,?,?,?,0,?,?,?,?)",
        {cpu.id, os.id, gpu.id, now, now, report_.account, report_.network, origin,
         id_or_null(caller_.boinc ? caller_.boinc->host : 0)});
    if (inserted.changed_rows == 0) return false;
    host_.id = inserted.new_id;
    host_.labels = {cpu.id, os.id, gpu.id};
    visit_.host_id = host_.id;
    visit_.is_new = true;
    return true;
  }

  /// False when the host and its terms are as they were.
  bool save_host(const HostForm& form, const KeptDecision& decision) {
    const bool same_labels = std::ranges::equal(host_.labels, form.labels, {}, {}, &Label::id);
    if (!visit_.is_new || !same_labels) update_host(form.labels);
    if (visit_.is_new || !same_labels) save_labels(database_, form.labels);

    const bool changed = !host_.same_terms || host_.encoded != form.encoded;
    const std::string selections = merged_selections(host_.selections, decision.selections,
                                                     decision.host ? *decision.host : report_.host);
    const std::string& survey = decision.survey ? *decision.survey : host_.survey;
    if (changed || selections != host_.selections || survey != host_.survey) {
      database_.post(
          statement_for_report(),
          {sql::Blob{form.encoded}, report_.terms.terms, blob_or_null(report_.terms.preferences),
           sql::Blob{selections}, blob_or_null(survey), host_.id});
    }
    return changed;
  }

  [[nodiscard]] std::string_view statement_for_report() const {
    if (visit_.is_new) {
      return "INSERT INTO reports (report, terms, preferences, selections, survey, host_id)"
             " VALUES (?,?,?,?,?,?)";
    }
    if (database_.merges_posted_rows()) {
      return "REPLACE INTO reports (report, terms, preferences, selections, survey, host_id)"
             " VALUES (?,?,?,?,?,?)";
    }
    return "UPDATE reports SET report = ?, terms = ?, preferences = ?, selections = ?, survey = ?"
           " WHERE host_id = ?";
  }

  sql::Connection& database_;
  const Caller& caller_;
  const Report& report_;
  StoredHost host_;
  Visit visit_;
  bool was_imported_ = false;
};

}  // namespace

Visit Store::check_in(const Caller& caller, const Host& host,
                      std::span<const ReportedOutcome> outcomes,
                      const std::function<KeptDecision(const Visit&)>& decide) {
  // The first release's client sends UUIDs and paths, which a project has no need to keep.
  const Report report{host, caller.key_names_host ? HostForm(disclosed(host)) : HostForm(host),
                      account_of(caller), network_of(caller.address), encode_terms(caller.terms)};
  // A client forgets an outcome once it is acknowledged. All else it sends again next time. Real
  // jobs are safe with BOINC, which is the one to acknowledge them.
  const bool keeps_only_copy = !outcomes.empty() && !caller.boinc;
  const sql::Access access = keeps_only_copy ? sql::Access::durable_write : sql::Access::write;
  Visit visit;
  pool_->write(
      [&](sql::Connection& database) {
        visit = CheckIn(database, caller, report).run(outcomes, decide);
      },
      access, report.account);
  return visit;
}

}  // namespace hostfit::server
