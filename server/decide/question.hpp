#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/project.hpp"
#include "decide/experience.hpp"
#include "decide/history.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "records/records.hpp"

// All that an answer depends on. Every command, route and page asks through this.
namespace hostfit::server {

/// The trials that a calling client is ready to run.
struct Errand {
  /// For each resource, how much. Without a list, the client takes every trial that is due.
  std::optional<std::vector<WorkRequest>> work;
  std::span<const std::string> jobs_on_host;
  /// BOINC's client can start the builds that its volunteer installed; ours cannot.
  bool runs_own_versions = false;
};

/// What is known of a host beyond its report. What is left empty is unknown.
struct Circumstances {
  ClientTerms terms;
  std::optional<std::span<const TrialRecord>> trials;  ///< The oldest first.
  UnixTime now;
  HostId host_id = 0;  ///< The store's. It places the host in rollouts; 0 is outside them all.
  const Experience* experience = nullptr;
  /// The account's preferences and the ids of user, job and batch. `terms` overrule the rest.
  Context account;
  /// What one job needs, which may be more than a 32-bit process can have.
  std::optional<Bytes> job_memory;
  std::optional<Errand> errand;  ///< Empty when nobody is calling for work.
};

/// The circumstances of a host that the store knows, be it calling or not.
Circumstances stored_circumstances(HostId id, const ClientTerms& terms,
                                   std::span<const TrialRecord> trials, UnixTime now,
                                   const Experience* experience);

/// One host asking one project. All that it refers to must outlive it and the answers to it.
class Question {
 public:
  Question(const Project& project, const Host& host, Circumstances circumstances = {});
  /// The same host in the same circumstances, asking another project.
  Question(const Project& project, const Question& other);
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;

  [[nodiscard]] const Project& project() const { return project_; }
  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] const Circumstances& circumstances() const { return circumstances_; }
  [[nodiscard]] const HostFacts& facts() const { return facts_; }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const TrialHistory& history() const { return history_; }
  /// It holds nothing when it is unknown, or when the dialect takes no account of it.
  [[nodiscard]] const Experience& experience() const { return experience_; }
  [[nodiscard]] std::span<const std::string_view> resources() const { return resources_; }
  /// Empty when unknown, or when the dialect takes no account of it.
  [[nodiscard]] std::optional<Bytes> disk_room() const { return disk_room_; }

  /// Whether the scheduler may know more of the host than this question does. When it knows no
  /// more, a condition that is unknown, such as a demand for proof, refuses the host.
  [[nodiscard]] bool leaves_doubt() const;

 private:
  Question(const Project& project, const Host& host, Circumstances circumstances,
           const HostFacts* derived);

  const Project& project_;
  const Host& host_;
  Circumstances circumstances_;
  std::optional<HostFacts> own_facts_;
  const HostFacts& facts_;
  Context context_;
  TrialHistory history_;
  const Experience& experience_;
  std::vector<std::string_view> resources_;
  std::optional<Bytes> disk_room_;
};

/// Whether facts derived for one project serve the other too.
bool derive_same_facts(const Project& a, const Project& b);

/// What the question lacks, and what its answer therefore takes for granted.
std::vector<Reason> assumptions_of(const Question& question);

}  // namespace hostfit::server
