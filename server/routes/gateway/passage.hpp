#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decide/experience.hpp"
#include "routes/call.hpp"
#include "routes/gateway/upstream_reply.hpp"
#include "steering/steering.hpp"

namespace hostfit::server {
class SurveyCall;
}

namespace hostfit::server::gateway {

/// The project as one request sees it, from its arrival to its reply.
struct Surroundings {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Steering> steering;
  std::shared_ptr<const Experience> experience;
  /// The gateway's own. Absolute, and ends with a slash; empty when it is unknown.
  std::string project_url;
};

/// What hostfit makes of BOINC's reply.
struct Findings {
  HostId host_id = 0;  ///< 0 without the store.
  std::vector<TrialRecord> recorded;
  std::vector<SurveyOutcome> surveys;
  Additions additions;
  /// The number of jobs of each version whose class hostfit does not let the host have.
  std::map<VersionKey, std::uint64_t> disagreeing_jobs;
  std::vector<VersionKey> overlong_command_lines;
};

/// One request and its reply: all that is read, judged and changed, and nothing of threads or HTTP.
///
/// The steps are called in order, and each works whether or not those before it threw. `recall` and
/// `record` may run late, beside later steps, and so read only what those leave alone.
class Passage {
 public:
  Passage(Surroundings surroundings, GatewayMode mode, std::string address);

  /// Returns the first fault that did not stop it, if any. Throws `InputError`.
  std::string read_request(std::string_view body);

  [[nodiscard]] bool needs_recollection() const;
  [[nodiscard]] std::optional<Recollection> recall(const Store& store) const;
  /// Without `past`, the rules alone decide. Does nothing while watching.
  void choose_marks(std::optional<Recollection> past, bool store_works);
  /// Nothing when `body` is to go on as it is.
  [[nodiscard]] std::optional<std::string> edited_request(std::string_view body,
                                                          int scheduler_version) const;

  /// Throws `InputError`.
  void read_reply(std::string_view body);
  [[nodiscard]] const UpstreamReply& reply() const { return reply_; }
  /// Whether BOINC accepted the account. Until then, nothing in the request is to be believed.
  [[nodiscard]] bool is_accepted() const { return reply_.user_id > 0; }
  [[nodiscard]] BoincHostId boinc_host_id() const;
  [[nodiscard]] bool can_be_stored() const { return request_ && boinc_host_id() > 0; }

  [[nodiscard]] Findings record(Store& store) const;
  [[nodiscard]] Findings judge_without_store() const;
  /// The reply has gone on without waiting for `record`, which so must not count on adding to it.
  void note_answered() { is_answered_ = true; }

  /// Roughly the memory that the object holds.
  [[nodiscard]] std::size_t bytes_held() const;
  [[nodiscard]] std::string without_key(std::string_view text) const;

 private:
  struct Knowledge;

  [[nodiscard]] const Project& project() const { return surroundings_.snapshot->project; }
  [[nodiscard]] const Steering& steering() const { return *surroundings_.steering; }
  [[nodiscard]] Circumstances circumstances(const Knowledge& known) const;
  [[nodiscard]] SurveyCall survey_call(const Knowledge& known) const;
  [[nodiscard]] ClientTerms accepted_terms() const;
  [[nodiscard]] std::vector<ReportedOutcome> acknowledged_outcomes() const;
  void keep_lost_jobs_from_boinc(const std::vector<SentJob>& open_jobs);

  Findings judge(const Knowledge& known, KeptDecision& decision) const;
  void judge_jobs(const Question& question, Findings& findings, KeptDecision& decision) const;
  [[nodiscard]] std::vector<std::string_view> idle_resources(const Question& question,
                                                             const KeptDecision& decision) const;
  void add_command_lines(const Question& question, Findings& findings) const;
  [[nodiscard]] std::string explain_no_work(const Question& question,
                                            std::span<const std::string_view> resources,
                                            KeptDecision& decision) const;

  const Surroundings surroundings_;
  const GatewayMode mode_;
  const std::string address_;
  const UnixTime time_ = current_time();

  /// Nothing when it cannot be read. Of its results, only the survey's keep their output.
  std::optional<SchedulerRequest> request_;
  std::vector<ReportedOutcome> outcomes_;  ///< One for each of its results.
  ClientTerms terms_;

  std::optional<Recollection> recollection_;
  Marks marks_;
  std::vector<std::string> kept_jobs_;

  UpstreamReply reply_;
  std::atomic<bool> is_answered_ = false;
};

}  // namespace hostfit::server::gateway
