#include "survey/step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "decide/ranking.hpp"
#include "engine/surveyed.hpp"
#include "formats/survey_report.hpp"
#include "model/resources.hpp"
#include "protocol/crypto.hpp"
#include "support/text.hpp"
#include "survey/facts.hpp"
#include "survey/offer.hpp"

namespace hostfit::server {
namespace {

constexpr std::string_view survey_job_prefix = "hostfit_survey_";
constexpr std::int64_t seconds_a_day = 86'400;
/// A host whose description changes at every call is not to be surveyed, or kept waiting, for ever.
constexpr std::uint32_t most_rounds_a_day = 6;
/// The client picks the card, and may give several jobs the same one.
constexpr std::uint32_t most_prompt_attempts = 3;
constexpr std::size_t most_jobs_at_once = 16;
constexpr std::size_t most_parts = 9;
constexpr std::size_t findings_remembered = 16;

std::string short_digest(std::string_view text) { return sha256_hex(text).substr(0, 16); }

bool has_version_for_cpu_drivers(const App& app, const Host& host) {
  return std::ranges::any_of(app.versions, [&](const AppVersion& version) {
    return version.rules && !version.deprecated && uses_opencl_on_cpu(*version.rules) &&
           std::ranges::count(host.platforms, version.platform) > 0;
  });
}

/// How a part's last job ended, which decides when the next is due.
enum class SurveyEnding { reported, failed, lost };

class Stepper {
 public:
  Stepper(const Snapshot& snapshot, const SchedulerRequest& request, SurveyState state,
          UnixTime now, const ResourceIsOff& is_off)
      : snapshot_(snapshot),
        request_(request),
        now_(now.time_since_epoch().count()),
        is_off_(is_off),
        step_{.state = std::move(state)} {}

  SurveyStep run() && {
    if (note_setup()) begin();
    for (SurveyPart& part : state().parts) take_back(part);
    if (!reported_job_.empty()) reopen_for_new_devices();
    choose_finding();
    const std::vector<std::string>& platforms = request_.host.platforms;
    if (platforms.empty()) return std::move(step_);
    libraries_ = libraries_to_survey(snapshot_.project, platforms.front());
    reopen();
    for (SurveyPart& part : state().parts) {
      if (part.due && *part.due <= now_ && is_wanted(part.resource)) send(part);
    }
    return std::move(step_);
  }

 private:
  SurveyState& state() { return step_.state; }

  /// Counts a round, and gives the time at which it may start.
  std::int64_t next_round() {
    const std::int64_t today = now_ / seconds_a_day;
    if (std::exchange(state().day, today) != today) state().rounds = 0;
    if (state().rounds == most_rounds_a_day) return (today + 1) * seconds_a_day;
    ++state().rounds;
    return now_;
  }

  [[nodiscard]] bool has_restarted() const {
    return request_.client_start_time != step_.state.client_start_time;
  }

  /// True when the request shows other devices or drivers than the last one did.
  bool note_setup() {
    const std::string setup = std::exchange(state().setup, setup_digest(request_.host));
    const std::string cpu_drivers =
        std::exchange(state().cpu_drivers, cpu_drivers_digest(request_.host));
    const bool has_forgotten_them = state().cpu_drivers.empty() && has_restarted();
    return setup != state().setup || (cpu_drivers != state().cpu_drivers && !has_forgotten_them);
  }

  void begin() {
    state().facts.reset();
    const std::int64_t due = next_round();
    std::vector<SurveyPart>& parts = state().parts;
    parts = {{.resource = std::string(cpu_resource), .due = due}};
    for (const Gpu& gpu : request_.host.gpus) {
      const std::string resource(resource_name(gpu));
      if (parts.size() < most_parts &&
          std::ranges::count(parts, resource, &SurveyPart::resource) == 0) {
        parts.push_back({.resource = resource, .due = due});
      }
    }
  }

  [[nodiscard]] bool is_wanted(std::string_view resource) const {
    if (request_.dont_send_work || (is_off_ && is_off_(resource))) return false;
    if (request_.work.empty()) return resource == cpu_resource && request_.work_req_seconds > 0;
    return std::ranges::any_of(request_.work, [&](const WorkRequest& work) {
      return work.resource == resource && (work.seconds > 0 || work.instances > 0);
    });
  }

  /// Only the report of a job that this host was sent counts, and only once.
  void take_back(SurveyPart& part) {
    const bool is_overdue = now_ > part.sent + std::chrono::seconds(survey_deadline).count();
    std::optional<SurveyEnding> ending;
    std::erase_if(part.jobs, [&](const std::string& job) {
      const auto result = std::ranges::find(request_.results, job, &ReportedResult::name);
      if (result != request_.results.end()) {
        const bool brought_report = take_report(part, *result);
        step_.outcomes.push_back({part.resource, result->exit_status, brought_report});
        ending = brought_report ? SurveyEnding::reported : SurveyEnding::failed;
      } else if (std::ranges::count(request_.unfinished_results, job) == 0) {
        ending = SurveyEnding::lost;
      } else if (is_overdue) {
        ending = SurveyEnding::failed;
      } else {
        return false;
      }
      return true;
    });
    if (ending && part.jobs.empty()) schedule(part, *ending);
  }

  bool take_report(SurveyPart& part, const ReportedResult& result) {
    if (result.exit_status != 0) return false;
    std::optional<Host> report = read_survey_report(result.stderr_out);
    if (!report) return false;
    // The job runs at idle priority, so a driver is said to hang only when it does so twice.
    Host lenient = *report;
    if (!std::exchange(part.timed_out, forget_timeouts(lenient))) report = std::move(lenient);
    Host& facts = state().facts ? *state().facts : state().facts.emplace();
    add_report(facts, std::move(*report), part.resource);
    part.is_complete = untested_devices(facts, part.resource) == 0;
    state().client_start_time = request_.client_start_time;
    reported_job_ = result.name;
    return true;
  }

  void schedule(SurveyPart& part, SurveyEnding ending) {
    const auto after_a_pause = [&](std::int64_t most_days) {
      const std::int64_t days = std::int64_t{1} << std::min(std::max(part.attempts, 1U) - 1, 10U);
      return now_ + (std::min(days, most_days) * seconds_a_day);
    };
    constexpr std::int64_t week = 7;
    constexpr std::int64_t two_months = 60;
    const bool tries_again_now =
        ending != SurveyEnding::failed && !part.is_complete && part.attempts < most_prompt_attempts;
    if (tries_again_now) {
      part.due = now_;
      // A client that has no id yet never got the reply. Any other that lost its job waits no more.
      if (ending == SurveyEnding::lost && request_.host_id != 0) part.holds_until = 0;
      return;
    }
    part.holds_until = 0;
    if (ending != SurveyEnding::reported || !part.is_complete) {
      part.due = after_a_pause(two_months);
    } else if (state().facts && is_worth_repeating(*state().facts)) {
      part.due = after_a_pause(week);
    }
  }

  void choose_finding() {
    if (!state().facts || state().facts->findings.empty()) return;
    const HostFinding& first = state().facts->findings.front();
    const std::string digest = short_digest(first.code + first.message);
    std::vector<std::string>& told = state().told;
    if (std::ranges::count(told, digest) > 0) {
      // A client reports a job again only when it did not get the reply.
      const bool was_lost =
          std::ranges::count(request_.results, state().told_after, &ReportedResult::name) > 0;
      if (was_lost && digest == told.back()) step_.finding = first;
      return;
    }
    if (reported_job_.empty()) return;
    if (told.size() == findings_remembered) told.erase(told.begin());
    told.push_back(digest);
    state().told_after = reported_job_;
    step_.finding = first;
  }

  [[nodiscard]] bool has_new_libraries() const {
    return !std::ranges::includes(step_.state.libraries, libraries_);
  }

  /// A job may list a device that only another resource's job can test.
  void reopen_for_new_devices() {
    for (SurveyPart& part : state().parts) {
      if (!part.is_complete || untested_devices(state().facts.value(), part.resource) == 0)
        continue;
      part.is_complete = false;
      part.attempts = 0;
      if (part.jobs.empty()) part.due = next_round();
    }
  }

  /// Whether the project depends on CPU drivers that the request says nothing of.
  [[nodiscard]] bool needs_unlisted_cpu_drivers() const {
    return request_.host.opencl_cpu_prop.empty() &&
           std::ranges::any_of(snapshot_.project.apps, [&](const App& app) {
             return has_version_for_cpu_drivers(app, request_.host);
           });
  }

  /// Any job lists the whole machine, so one is enough to look again.
  void reopen() {
    const auto is_busy = [&](const SurveyPart& part) {
      return !part.jobs.empty() || (part.due && *part.due <= now_ && is_wanted(part.resource));
    };
    std::vector<SurveyPart>& parts = state().parts;
    const auto part = std::ranges::find_if(
        parts, [&](const SurveyPart& each) { return is_wanted(each.resource); });
    if (part == parts.end() || std::ranges::any_of(parts, is_busy) || !may_have_changed()) return;
    if (next_round() > now_) return;
    part->due = now_;
    part->attempts = 0;
  }

  bool may_have_changed() {
    const std::vector<AppVersion>& versions = snapshot_.project.survey->versions;
    if (!state().facts) return !versions.empty() && versions.front().number != state().version;
    const Host& facts = *state().facts;
    const bool is_other_system = short_digest(request_.host.os_version) != state().system;
    if (has_new_libraries() || (is_other_system && !facts.libraries.empty())) return true;
    return has_restarted() &&
           (awaits_unseen_change(facts) || has_excluded_card(facts, request_.host) ||
            needs_unlisted_cpu_drivers());
  }

  [[nodiscard]] std::size_t jobs_for(const SurveyPart& part) const {
    std::size_t cards = 1;
    for (const Gpu& gpu : request_.host.gpus) {
      if (resource_name(gpu) == part.resource) cards = std::max<std::size_t>(cards, gpu.count);
    }
    // Jobs that start together get different cards.
    return std::min(cards, most_jobs_at_once);
  }

  void send(SurveyPart& part) {
    if (step_.version == nullptr) {
      step_.version = survey_version_for(snapshot_, request_);
      if (step_.version == nullptr) return;
      prepare_jobs();
    }
    const bool is_first = part.attempts++ == 0;
    if (is_first && (part.sent == 0 || asks_for_more_)) {
      part.holds_until = now_ + std::chrono::seconds(longest_survey_wait).count();
    }
    part.sent = now_;
    part.due.reset();
    for (std::size_t left = jobs_for(part); left > 0; --left) {
      part.jobs.push_back(fmt::format("{}{}_{}", survey_job_prefix, now_, ++state().jobs_sent));
      step_.jobs.push_back({part.jobs.back(), part.resource});
    }
  }

  void prepare_jobs() {
    step_.arguments = "survey";
    // A build for another platform would look among that platform's libraries.
    if (!libraries_.empty() && step_.version->platform == request_.host.platforms.front()) {
      step_.arguments += fmt::format(" --libraries={}", fmt::join(libraries_, ","));
      asks_for_more_ = state().facts && has_new_libraries();
    }
    state().libraries = libraries_;
    state().system = short_digest(request_.host.os_version);
    state().client_start_time = request_.client_start_time;
    state().version = snapshot_.project.survey->versions.front().number;
  }

  const Snapshot& snapshot_;
  const SchedulerRequest& request_;
  std::int64_t now_;
  const ResourceIsOff& is_off_;
  SurveyStep step_;
  std::vector<std::string> libraries_;
  std::string reported_job_;
  bool asks_for_more_ = false;
};

bool awaits_library(const SurveyState& state, const Host& host, const AppVersion& version) {
  if (!version.rules || host.platforms.empty() || version.platform != host.platforms.front()) {
    return false;
  }
  return std::ranges::any_of(libraries_judged_by(*version.rules), [&](std::string_view name) {
    return std::ranges::count(state.libraries, name) > 0 &&
           std::ranges::count(host.libraries, name, &LibraryReport::name) == 0;
  });
}

/// Whether the tests of the ruling's own resource may change it.
bool awaits_proof(const Question& question, const Ruling& ruling) {
  if (!ruling.choice) {
    const bool may_find_driver = ruling.resource == cpu_resource &&
                                 has_version_for_cpu_drivers(*ruling.app, question.host());
    return may_find_driver || hold_contest(question, *ruling.app, ruling.resource).has_unknown;
  }
  return ruling.choice->verdict.gpu != nullptr || ruling.choice->verdict.opencl != nullptr;
}

}  // namespace

bool is_survey_job(std::string_view name) { return name.starts_with(survey_job_prefix); }

SurveyStep step_survey(const Snapshot& snapshot, const SchedulerRequest& request, SurveyState state,
                       UnixTime now, const ResourceIsOff& is_off) {
  return Stepper(snapshot, request, std::move(state), now, is_off).run();
}

std::optional<std::chrono::seconds> wait_for_survey(const SurveyState& state,
                                                    const Question& question,
                                                    const Ruling& ruling) {
  const std::int64_t now = question.circumstances().now.time_since_epoch().count();
  const AppVersion* const version = ruling.choice ? ruling.choice->version : nullptr;
  for (const SurveyPart& part : state.parts) {
    if (part.jobs.empty() || part.holds_until <= now) continue;
    const bool is_own = part.resource == ruling.resource && !part.is_complete;
    if ((is_own && awaits_proof(question, ruling)) ||
        (version != nullptr && awaits_library(state, question.host(), *version))) {
      return std::chrono::seconds(part.holds_until - now);
    }
  }
  return std::nullopt;
}

}  // namespace hostfit::server
