#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "records/records.hpp"

namespace hostfit::server {

namespace sql {
class Pool;
}

/// A host keeps this many trials; older ones are dropped.
inline constexpr std::size_t max_trials_per_host = 256;
/// Of each version, a host keeps this many real jobs that succeeded or failed, and as many that
/// proved nothing. So a busy host weighs no more than a quiet one.
inline constexpr std::size_t max_real_jobs_per_version = 8;
/// A real job is dropped once a later one of its host is this much newer.
inline constexpr std::chrono::days real_job_memory{30};

/// A host and its owner as BOINC's scheduler named them, in a reply that accepted the account.
struct BoincIdentity {
  BoincHostId host = 0;
  std::int64_t user = 0;
};

/// Who a request claims to come from.
struct Caller {
  std::string_view account_key;
  /// hostfit's own client, whose key is an account with one host. It sets none of the next three.
  bool key_names_host = false;
  HostId host_id = 0;
  std::int64_t rpc_seqno = 0;
  std::string_view host_cpid;
  std::string_view address;  ///< IPv4 or IPv6, without a port.
  UnixTime time = current_time();
  ClientTerms terms;
  /// When false, a host that is not stored yet is answered, and nothing of it is kept.
  bool may_join = true;
  /// Behind the gateway these two name the host. Of the members above, `host_id`, `rpc_seqno`
  /// and `host_cpid` then go unused, and the key serves only `recall`.
  std::optional<BoincIdentity> boinc;
  /// Marks all trials and jobs of the host that did not succeed as `forgiven`.
  bool asks_for_retry = false;
};

struct ReportedOutcome {
  std::string trial_name;
  TrialOutcome outcome;
  /// What the request itself tells of a real job, for when its sending was not recorded.
  std::optional<SentJob> unrecorded;
};

/// What the store knows of a caller, its reported outcomes included.
struct Visit {
  /// A BOINC client must be sent this when it differs from `Caller::host_id`, and only then.
  /// It is 0 for a caller that may not join, whose `KeptDecision` is not kept.
  HostId host_id = 0;
  bool is_new = false;
  std::vector<TrialRecord> trials;    ///< The oldest first.
  std::vector<TrialRecord> recorded;  ///< The trials and real jobs that this request finished.
  std::string survey;                 ///< The last `KeptDecision::survey`.
};

/// What is known of a host before BOINC's scheduler has answered it.
struct Recollection {
  HostId host_id = 0;
  ClientTerms terms;
  std::vector<TrialRecord> trials;  ///< The oldest first.
  std::string survey;
  std::vector<SentJob> open_jobs;  ///< Those that were not reported before, the newest first.
};

/// A busy host has thousands of them, so they are read only where they matter.
enum class OpenJobs { left_out, read };

/// What the server answers, as far as it is kept.
struct KeptDecision {
  /// Each replaces the stored one of its app and resource. The others stay for as long as the
  /// host has their resource.
  std::vector<SelectionRecord> selections;
  std::vector<TrialRecord> new_trials;
  std::vector<std::string> lost_trials;  ///< Pending ones that the host no longer has.
  std::vector<SentJob> sent_jobs;        ///< Kept until they are reported.
  /// Replaces the text in which the state of the host's survey is kept.
  std::optional<std::string> survey;
  /// Is stored in place of the host as it reported itself.
  std::optional<Host> host;
};

/// How a real job ended, as BOINC's database has it.
struct JobEnding {
  std::int64_t result_id = 0;
  BoincIdentity owner;
  std::string name;
  VersionKey version;
  UnixTime time;
  TrialOutcome outcome;
};

/// What the store has made of a `JobEnding`.
struct EndedJob {
  HostId host = 0;
  TrialRecord job;
};

/// A real job that its host has not reported.
struct OpenJob {
  HostId host = 0;
  std::string name;
};

enum class AccountMatch { unknown, wrong_key, match };

/// A host that comes from a file or a generator, and belongs to no account.
struct ImportedHost {
  /// Any text that tells it from all others. Importing it again replaces the host.
  std::string identity;
  Host host;
  bool synthetic = false;           ///< Made up by a generator.
  std::vector<TrialRecord> trials;  ///< Kept only if the host is new.
  ClientTerms terms;
  BoincHostId boinc_id = 0;
  std::optional<UnixTime> last_heard;  ///< When it last called its project, if the file says.
};

struct ImportCount {
  std::int64_t added = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
};

struct FleetState {
  std::int64_t hosts = 0;
  std::int64_t imported_hosts = 0;   ///< Those of `hosts` that belong to no account.
  std::int64_t synthetic_hosts = 0;  ///< Those of `imported_hosts` that are made up.
  HostId last_id = 0;                ///< No host has a higher id.
  std::int64_t revision = 0;         ///< Grows whenever a host's report, terms or trials change.

  bool operator==(const FleetState&) const = default;
};

/// Its views last until the visitor returns.
struct ScannedHost {
  HostId id = 0;
  std::string_view report;  ///< As `encode_host` made it.
  ClientTerms terms;
  std::span<const TrialRecord> trials;  ///< The oldest first.
  std::string_view account;
  std::string_view network;
  bool synthetic = false;
};

struct ScanOptions {
  std::optional<UnixTime> heard_since;  ///< Leaves out the hosts that have been silent since then.
  /// Fills in each trial's `detail`, and the host's last three members, which takes longer.
  bool in_detail = false;
};

struct HostSearch {
  /// Each word must be part of the name of the host's CPU, OS or GPUs, in any case. A number, alone
  /// or as in "Host 38", also finds the hosts with that id or that BOINC id. Empty finds all.
  std::string text;
  std::int64_t offset = 0;
  std::int64_t limit = 50;
};

struct HostPage {
  std::vector<HostRecord> hosts;  ///< The newest first, without their trials.
  std::int64_t total = 0;
  bool total_is_exact = true;  ///< A search stops counting 10,000 hosts past its page.
};

/// The fleet's database. Any number of threads and of servers may use it at once.
/// When the database fails, a call changes nothing and throws `ServiceError` within seconds;
/// later calls work again as soon as the database does.
class Store {
 public:
  enum class Mode {
    create,  ///< Sets the database up if need be, and refuses a file that is read-only.
    /// As `create`, but a database that is down is no error. `checked_state` then sets it up.
    create_when_possible,
    existing,  ///< Refuses a database that was never set up.
  };

  /// `location` is an SQLite file, or a URL that `parse_mariadb_url` takes.
  /// Upgrades an older schema. Throws `InputError` for a bad URL, a newer schema or a foreign file.
  Store(const std::string& location, Mode mode);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// The location without its password.
  [[nodiscard]] const std::string& name() const;

  /// One request, whole or not at all: finds or makes the caller's host, saves its report, records
  /// the outcomes of its pending trials and real jobs (others are ignored), and saves the decision.
  /// `decide` must be quick and not use the store. It is called again after a lost race.
  Visit check_in(const Caller& caller, const Host& host, std::span<const ReportedOutcome> outcomes,
                 const std::function<KeptDecision(const Visit&)>& decide);

  /// Nothing unless the host has called under that id with that key. Its history is as it will be
  /// once `outcomes` have been recorded, but nothing is changed.
  [[nodiscard]] std::optional<Recollection> recall(BoincHostId id, std::string_view account_key,
                                                   std::span<const ReportedOutcome> outcomes = {},
                                                   UnixTime now = current_time(),
                                                   OpenJobs open_jobs = OpenJobs::left_out) const;

  /// Records what BOINC's database knows and no request told: that a job was found invalid, or
  /// that it ended unheard. Each ending counts once. Nothing when the host's history is as it was.
  std::optional<EndedJob> record_ending(const JobEnding& ending);
  /// Up to `most` jobs that were sent before `cutoff`, in order, starting after `after`.
  [[nodiscard]] std::vector<OpenJob> open_jobs(const OpenJob& after, UnixTime cutoff,
                                               std::int64_t most) const;

  [[nodiscard]] std::vector<HaltRecord> halts() const;
  /// Replaces the halt of that version, and raises the fleet's revision.
  void save_halt(const HaltRecord& halt);

  /// What servers have worked out about the project, for each other and for the commands.
  [[nodiscard]] std::optional<std::string> memo(std::string_view name) const;
  /// Raises the fleet's revision.
  void save_memo(std::string_view name, std::string_view text);

  /// All that this thread writes during `steps` shares one commit, at their end. If a write or the
  /// commit fails, so do all later writes, and this throws that first failure: none of them may
  /// then be acknowledged. Unless it is a `ServiceError`, they may well succeed one by one.
  void commit_together(const std::function<void()>& steps);

  /// False when `email` is already registered with another key. Both are kept as hashes.
  bool register_account(std::string_view email, std::string_view key);
  /// Records that `key` was given out for `email`, and leaves the address free for other keys.
  void note_lookup(std::string_view email, std::string_view key);
  [[nodiscard]] AccountMatch match_account(std::string_view email, std::string_view key) const;
  /// Whether the key was registered or given out.
  [[nodiscard]] bool is_registered(std::string_view key) const;

  /// One transaction. A few thousand hosts at a time are fastest.
  ImportCount import_hosts(std::span<const ImportedHost> hosts);

  /// Costs the same whatever the size of the fleet.
  [[nodiscard]] FleetState state() const;
  /// The same, as a check of health: after a write has failed, it throws `ServiceError` until the
  /// database can take a large host again.
  FleetState checked_state();
  /// Streams the hosts with ids from `first` to `last`, in order. It blocks no writer, and threads
  /// may scan side by side.
  void scan_hosts(HostId first, HostId last, const std::function<void(const ScannedHost&)>& visit,
                  const ScanOptions& options = {}) const;
  [[nodiscard]] std::optional<HostRecord> find_host(HostId id) const;
  /// Several when files or exports of several projects were imported. One that has called comes
  /// first, and then the one that was last heard from.
  [[nodiscard]] std::vector<HostId> hosts_with_boinc_id(BoincHostId id) const;
  [[nodiscard]] HostPage search(const HostSearch& search) const;
  /// The most failures first. Incomplete when `stop` is requested.
  [[nodiscard]] std::vector<TrialCount> trial_counts(const std::stop_token& stop = {}) const;

  struct TrialOwner {
    HostId host = 0;
    std::string_view account;
    std::string_view network;
  };
  /// Streams the trials that succeeded or failed, host by host and the oldest first.
  void scan_trials(const std::function<void(const TrialOwner&, const TrialRecord&)>& visit,
                   const std::stop_token& stop = {}) const;

  /// False when there is no such host.
  bool delete_host(HostId id);
  /// Deletes an account's registration and hosts. Returns the number of hosts, or nothing when
  /// there is no such account. `account` is a `HostRecord::account`.
  std::optional<std::int64_t> delete_account(std::string_view account);
  [[nodiscard]] static std::string account_of_key(std::string_view key);
  [[nodiscard]] std::vector<std::string> accounts_of_email(std::string_view email) const;
  std::int64_t delete_imported_hosts();
  /// Deletes the hosts last heard from before `cutoff`, a few at a time, and returns their number.
  /// Imported hosts never call, and so never expire.
  std::int64_t expire_hosts(UnixTime cutoff);
  /// Removes the text that deleted and changed hosts left behind. Each deletion ends with this.
  void sweep();
  /// Drops the real jobs that were sent long ago and never reported.
  void forget_old_jobs(UnixTime now);

  /// Schema 1 did not record what a trial ran. Such trials are taken to have run these contents, so
  /// that their failures no longer count once the files are mended.
  void assume_contents(const std::map<VersionKey, std::string>& content_ids);

  /// Records that a server is there to hear from hosts in this hour.
  void note_listening(UnixTime now);
  /// The time since which servers have listened for `span` in all, if they have yet.
  [[nodiscard]] std::optional<UnixTime> listened_since(std::chrono::hours span, UnixTime now) const;

 private:
  void set_up(bool may_create);
  std::int64_t swept(std::int64_t deleted);

  std::unique_ptr<sql::Pool> pool_;
  std::atomic<std::uint64_t> failures_overcome_ = 0;
  std::atomic<bool> is_set_up_ = false;
};

}  // namespace hostfit::server
