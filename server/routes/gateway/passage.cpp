#include "routes/gateway/passage.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "decide/bars.hpp"
#include "decide/outcomes.hpp"
#include "decide/preferences.hpp"
#include "decide/terms.hpp"
#include "routes/account_key.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "routes/boinc/survey_call.hpp"
#include "routes/bookkeeping.hpp"
#include "routes/gateway/request_edits.hpp"

namespace hostfit::server::gateway {
namespace {

/// A result names all of its version but the app. Null unless just one app has such a version.
const AppVersion* version_that_ran(const Project& project, const ReportedResult& result) {
  const AppVersion* found = nullptr;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.number != result.version || version.platform != result.platform ||
          version.plan_class != result.plan_class) {
        continue;
      }
      if (std::exchange(found, &version) != nullptr) return nullptr;
    }
  }
  return found;
}

/// The rulings that must wait for the host's survey.
std::vector<Ruling> held_rulings(SurveyCall& survey, const Question& question) {
  if (!question.project().survey) return {};
  std::vector<Ruling> rulings = decide(question).rulings;
  std::erase_if(rulings, [&](const Ruling& ruling) { return !survey.holds(question, ruling); });
  return rulings;
}

/// Judges each version once, however many jobs it has.
class SentVersions {
 public:
  SentVersions(const Steering& steering, const Question& question)
      : steering_(steering), question_(question) {}

  SentJob job(const std::string& name, const VersionKey& key) {
    const auto [place, is_new] = judged_.try_emplace(key);
    if (is_new) place->second = steering_.judge_sent(question_, key);
    const SentVersion& version = place->second;
    return {name, key, version.setup, question_.circumstances().now, version.content_id};
  }

 private:
  const Steering& steering_;
  const Question& question_;
  std::map<VersionKey, SentVersion> judged_;
};

}  // namespace

/// What the store tells of the host, if anything.
struct Passage::Knowledge {
  HostId host_id = 0;
  ClientTerms terms;
  std::span<const TrialRecord> trials;
  std::string_view survey;
  /// Whether what is decided will be both kept and told, as the survey's jobs must be.
  bool is_binding = false;
};

Passage::Passage(Surroundings surroundings, GatewayMode mode, std::string address)
    : surroundings_(std::move(surroundings)), mode_(mode), address_(std::move(address)) {}

std::string Passage::read_request(std::string_view body) {
  std::vector<Diagnostic> notes;
  SchedulerRequest request = read_scheduler_request(body, "request", &notes);
  hide_account_key(request);
  for (ReportedResult& result : request.results) {
    outcomes_.push_back({result.name, outcome_of(result)});
    // It is most of a large request, which may have to wait among a thousand others.
    if (!is_survey_job(result.name)) std::string().swap(result.stderr_out);
  }
  terms_ = with_draw(terms_of(request), project());
  request_ = std::move(request);
  return notes.empty() ? std::string() : to_string(notes.front());
}

bool Passage::needs_recollection() const {
  return mode_ == GatewayMode::steer && request_ && request_->host_id > 0;
}

std::optional<Recollection> Passage::recall(const Store& store) const {
  // Only such an app has jobs that must not be resent.
  const bool binds_jobs = std::ranges::any_of(project().apps, &App::homogeneous_app_version);
  return store.recall(request_->host_id, request_->authenticator, outcomes_, time_,
                      binds_jobs ? OpenJobs::read : OpenJobs::left_out);
}

Circumstances Passage::circumstances(const Knowledge& known) const {
  Circumstances circumstances = stored_circumstances(known.host_id, known.terms, known.trials,
                                                     time_, surroundings_.experience.get());
  circumstances.errand = errand_of(*request_);
  return circumstances;
}

SurveyCall Passage::survey_call(const Knowledge& known) const {
  const auto is_off = [&](std::string_view resource) {
    // A client that cannot fetch the survey's files stops asking the project for work.
    if (surroundings_.project_url.empty()) return true;
    const Question question(project(), request_->host, circumstances(known));
    return preference_against(question, resource).has_value();
  };
  return {*surroundings_.snapshot, *request_, known.survey, time_, is_off};
}

void Passage::choose_marks(std::optional<Recollection> past, bool store_works) {
  if (mode_ != GatewayMode::steer || !request_) return;
  Knowledge knowledge{.terms = terms_};
  recollection_ = std::move(past);
  if (recollection_) {
    knowledge = {recollection_->host_id, terms_, recollection_->trials, recollection_->survey};
    knowledge.terms.user_id = recollection_->terms.user_id;
    knowledge.terms.project_preferences = recollection_->terms.project_preferences;
  }
  SurveyCall survey = survey_call(knowledge);
  const Question question(project(), survey.host(), circumstances(knowledge));
  Marks marks = steering().marks_for(question);
  // No survey can be sent without the store, so then nothing waits for one.
  for (const Ruling& held : store_works ? held_rulings(survey, question) : std::vector<Ruling>()) {
    for (const AppVersion& version : held.app->versions) {
      if (resource_of(question, version) == held.resource)
        std::erase(marks.classes, version.plan_class);
    }
  }
  marks_ = std::move(marks);
  if (recollection_) keep_lost_jobs_from_boinc(std::exchange(recollection_->open_jobs, {}));
}

void Passage::keep_lost_jobs_from_boinc(const std::vector<SentJob>& open_jobs) {
  std::set<std::string_view> lost;
  for (const SentJob& job : open_jobs) {
    if (steering().must_not_be_resent(job.version, marks_)) lost.insert(job.name);
  }
  if (lost.empty()) return;
  for (const std::string& name : request_->unfinished_results) lost.erase(name);
  for (const ReportedResult& result : request_->results) lost.erase(result.name);
  kept_jobs_.assign(lost.begin(), lost.end());
}

std::optional<std::string> Passage::edited_request(std::string_view body,
                                                   int scheduler_version) const {
  std::optional<std::string> edited;
  const auto take = [&](std::optional<std::string> next) {
    if (!next) return;
    edited = std::move(next);
    body = *edited;
  };
  take(without_own_jobs(body));
  if (mode_ == GatewayMode::steer) {
    take(without_client_marks(body));
    take(with_marks(body, {marks_, scheduler_version, kept_jobs_}));
  }
  return edited;
}

void Passage::read_reply(std::string_view body) { reply_ = read_upstream_reply(body); }

BoincHostId Passage::boinc_host_id() const {
  if (reply_.assigned_host_id > 0) return reply_.assigned_host_id;
  return request_ ? request_->host_id : 0;
}

ClientTerms Passage::accepted_terms() const {
  ClientTerms terms = terms_;
  terms.user_id = reply_.user_id;
  terms.project_preferences = reply_.preferences;
  if (terms.project_preferences) {
    for (auto& [name, value] : *terms.project_preferences) {
      hide_account_key(value, request_->authenticator);
    }
  }
  return terms;
}

// The client reports the others again, and they count then.
std::vector<ReportedOutcome> Passage::acknowledged_outcomes() const {
  std::vector<ReportedOutcome> outcomes;
  if (reply_.acknowledged.empty()) return outcomes;
  const Question question(project(), request_->host, circumstances({.terms = terms_}));
  SentVersions versions(steering(), question);
  for (std::size_t at = 0; at < outcomes_.size(); ++at) {
    const ReportedResult& result = request_->results[at];
    if (!std::ranges::binary_search(reply_.acknowledged, result.name)) continue;
    outcomes.push_back(outcomes_[at]);
    const AppVersion* const version = version_that_ran(project(), result);
    if (version != nullptr && !is_anonymous(request_->host)) {
      outcomes.back().unrecorded = versions.job(result.name, key_of(build_of(*version)));
    }
  }
  return outcomes;
}

Findings Passage::record(Store& store) const {
  const Caller caller{.account_key = request_->authenticator,
                      .address = address_,
                      .time = time_,
                      .terms = accepted_terms(),
                      .boinc = BoincIdentity{boinc_host_id(), reply_.user_id},
                      .asks_for_retry = asks_for_retry(*request_)};
  Findings findings;
  Visit visit =
      store.check_in(caller, request_->host, acknowledged_outcomes(), [&](const Visit& known) {
        KeptDecision decision;
        findings = judge({known.host_id, caller.terms, known.trials, known.survey, !is_answered_},
                         decision);
        return decision;
      });
  findings.host_id = visit.host_id;
  findings.recorded = std::move(visit.recorded);
  return findings;
}

Findings Passage::judge_without_store() const {
  if (!request_) {
    Findings findings;
    if (mode_ == GatewayMode::steer && reply_.jobs.empty()) {
      findings.additions.elements = message_element(
          {"The project could not read this computer's description, and so sends it only the app "
           "versions that run everywhere. Way out: update BOINC, or tell the project."});
    }
    return findings;
  }
  KeptDecision unkept;
  if (!recollection_) return judge({.terms = accepted_terms()}, unkept);
  return judge(
      {recollection_->host_id, accepted_terms(), recollection_->trials, recollection_->survey},
      unkept);
}

Findings Passage::judge(const Knowledge& known, KeptDecision& decision) const {
  SurveyCall survey = survey_call(known);
  const Question question(project(), survey.host(), circumstances(known));
  Findings findings;
  judge_jobs(question, findings, decision);
  std::vector<std::string_view> idle = idle_resources(question, decision);
  std::string& elements = findings.additions.elements;
  if (mode_ == GatewayMode::steer) {
    add_command_lines(question, findings);
    if (known.is_binding) {
      for (const Ruling& held : held_rulings(survey, question)) std::erase(idle, held.resource);
    }
    elements = explain_no_work(question, idle, decision);
  } else if (!idle.empty()) {
    // BOINC has judged the host as it described itself, and not as it was surveyed.
    const Question as_reported(project(), request_->host, circumstances(known));
    elements = explain_no_work(as_reported, idle, decision);
  }
  survey.add_to(decision);
  if (known.is_binding) {
    elements += survey.acknowledgements() + survey.reply_xml(surroundings_.project_url);
    findings.additions.next_call = survey.next_call();
    findings.surveys = survey.outcomes();
  } else {
    decision.survey.reset();
  }
  return findings;
}

void Passage::judge_jobs(const Question& question, Findings& findings,
                         KeptDecision& decision) const {
  if (reply_.jobs.empty()) return;
  const Marks marks = mode_ == GatewayMode::steer ? marks_ : steering().marks_for(question);
  SentVersions versions(steering(), question);
  for (const OfferedJob& offered : reply_.jobs) {
    SentJob& job = decision.sent_jobs.emplace_back(versions.job(offered.name, offered.version));
    job.estimated_operations = offered.estimated_operations;
    const std::string& plan_class = job.version.plan_class;
    if (!plan_class.empty() && !marks.has(plan_class) && !is_anonymous(request_->host)) {
      ++findings.disagreeing_jobs[job.version];
    }
    const auto is_same_slot = [&](const SelectionRecord& selection) {
      return selection.version.app == job.version.app && selection.resource == job.setup.resource;
    };
    if (std::ranges::none_of(decision.selections, is_same_slot)) {
      decision.selections.push_back({job.version, job.setup.resource});
    }
  }
}

// Those for which the host asked for work, and was sent none.
std::vector<std::string_view> Passage::idle_resources(const Question& question,
                                                      const KeptDecision& decision) const {
  std::vector<std::string_view> idle;
  for (const WorkRequest& work : *question.circumstances().errand->work) {
    idle.emplace_back(work.resource);
  }
  for (const SentJob& job : decision.sent_jobs) {
    std::erase(idle, job.setup.resource);
    // A version that the project does not show may be for any of them.
    if (!idle.empty() && find_version(project(), job.version, {}) == nullptr) return {};
  }
  return idle;
}

void Passage::add_command_lines(const Question& question, Findings& findings) const {
  for (const OfferedVersion& offered : reply_.versions) {
    SentVersion version =
        steering().judge_sent(question, offered.key, {offered.command_line, offered.avg_ncpus});
    if (version.words_are_lost) findings.overlong_command_lines.push_back(offered.key);
    if (version.command_line == offered.command_line) continue;
    findings.additions.command_lines.push_back(
        {offered.command_line_place, std::move(version.command_line)});
  }
}

std::string Passage::explain_no_work(const Question& question,
                                     std::span<const std::string_view> resources,
                                     KeptDecision& decision) const {
  std::string messages;
  if (resources.empty()) return messages;
  for (NoWork& refusal : steering().explain_no_work(question, resources, mode_)) {
    messages += message_element({std::move(refusal.message), refusal.is_notice});
    decision.selections.push_back(std::move(refusal.selection));
  }
  return messages;
}

std::size_t Passage::bytes_held() const {
  constexpr std::size_t for_host = std::size_t{16} << 10U;
  constexpr std::size_t for_job = 512;
  if (!request_) return for_host;
  std::size_t bytes =
      for_host + (for_job * (request_->unfinished_results.size() + reply_.jobs.size()));
  for (std::size_t at = 0; at < outcomes_.size(); ++at) {
    bytes +=
        for_job + outcomes_[at].outcome.detail.size() + request_->results[at].stderr_out.size();
  }
  return bytes;
}

std::string Passage::without_key(std::string_view text) const {
  std::string shown(text);
  if (request_) hide_account_key(shown, request_->authenticator);
  return shown;
}

}  // namespace hostfit::server::gateway
