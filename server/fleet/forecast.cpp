#include "fleet/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "catalog/rules.hpp"
#include "decide/answer.hpp"
#include "decide/ranking.hpp"
#include "fleet/counters.hpp"
#include "fleet/walk.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "model/sources.hpp"
#include "steering/class_export.hpp"
#include "steering/steering.hpp"

namespace hostfit::server {
namespace {

struct JobsOnHost {
  std::uint64_t all = 0;
  std::uint64_t failed = 0;
  std::uint64_t succeeded = 0;
};

JobsOnHost real_jobs_of(const Question& question, const AppVersion& version) {
  JobsOnHost jobs;
  const VersionKey key{version.app, version.number, version.platform, version.plan_class};
  for (const TrialRecord& job :
       question.circumstances().trials.value_or(std::span<const TrialRecord>())) {
    if (!job.is_real_job || job.version != key) continue;
    ++jobs.all;
    jobs.failed += job.outcome.state == TrialState::failed ? 1 : 0;
    jobs.succeeded += job.outcome.state == TrialState::succeeded ? 1 : 0;
  }
  return jobs;
}

/// What steering does to one version on one host.
struct Shift {
  SteeringEffect effect;
  const AppVersion* version;
  Reason reason;
};

/// Goes through the versions for one host, as BOINC judges now and as it would when steered.
class HostForecast {
 public:
  HostForecast(const Steering& steering, const Question& steered)
      : steered_(steered),
        own_(*steering.unsteered(), steered),
        marks_(steering.marks_for(steered)) {
    const std::vector<App>& apps = steered.project().apps;
    for (std::size_t index = 0; index < apps.size(); ++index) {
      const App& own_app = own_.project().apps[index];
      for (std::size_t place = 0; place < own_app.versions.size(); ++place) {
        weigh({own_, own_app, own_app.versions[place]},
              {steered_, apps[index], apps[index].versions[place]});
      }
    }
  }

  [[nodiscard]] const std::vector<Shift>& shifts() const { return shifts_; }
  [[nodiscard]] bool is_stranded() const { return has_any_now_ && served_.empty(); }
  [[nodiscard]] bool has_stand_in_for(const AppVersion& version) const {
    return served_.contains({version.app, resource_of(steered_, version)});
  }

 private:
  void weigh(const Candidate& now, const Candidate& then) {
    // What BOINC holds back for reasons other than the class, it holds back either way.
    if (judge_bars(now, /*on_platform=*/false) != Outcome::pass) return;
    const AppVersion& version = then.version;
    const Verdict own_verdict = class_verdict(own_, now.version);
    // A class that the project wrote in C++ shows only in the jobs that were sent.
    const bool is_unknown = now.version.rules && !class_fault(*now.version.rules).empty();
    const bool is_sent_now = is_unknown ? real_jobs_of(steered_, version).all > 0
                                        : own_verdict.usage.projected_flops > Flops{} &&
                                              own_verdict.outcome == Outcome::pass;
    const bool is_sent_then = version.plan_class.empty() || marks_.has(version.plan_class);
    has_any_now_ |= is_sent_now;
    if (is_sent_then) served_.emplace(version.app, resource_of(steered_, version));

    if (version.plan_class.empty()) {
      if (judge_version(steered_, then.app, version).outcome == Outcome::pass) return;
      note(SteeringEffect::unsteerable, version, why_withheld(steered_, version, marks_));
    } else if (is_sent_now && !is_sent_then) {
      note(SteeringEffect::withheld, version, why_withheld(steered_, version, marks_));
    } else if (is_sent_then && !is_sent_now) {
      note(SteeringEffect::offered, version, why_boinc_refuses(now.version));
    } else if (is_sent_then) {
      compare_words(command_line(*now.version.rules, own_verdict), version);
    }
  }

  [[nodiscard]] Reason why_boinc_refuses(const AppVersion& version) const {
    const std::vector<Reason> refusals = reasons(*version.rules, own_.facts(), own_.context());
    if (refusals.empty()) return {"projected_flops", "BOINC now projects no speed for it"};
    return {refusals.front().tag, "BOINC now refuses it: " + refusals.front().message};
  }

  void compare_words(const std::string& line_now, const AppVersion& version) {
    const std::string words = words_beyond_boinc(*version.rules, class_verdict(steered_, version));
    if (line_now.ends_with(words)) return;
    note(SteeringEffect::told, version, {"cmdline", fmt::format("the app is given `{}`", words)});
  }

  void note(SteeringEffect effect, const AppVersion& version, Reason reason) {
    shifts_.push_back({effect, &version, std::move(reason)});
  }

  const Question& steered_;
  Question own_;
  Marks marks_;
  std::vector<Shift> shifts_;
  bool has_any_now_ = false;
  std::set<std::pair<std::string_view, std::string_view>> served_;  ///< Apps and resources.
};

class ForecastTally {
 public:
  explicit ForecastTally(const Steering& steering) : steering_(&steering) {}

  void add(const Member& member) {
    const Question question(steering_->steered(), member.host, member.circumstances);
    if (question.leaves_doubt() || traits_of(member.host.source).is_own_client) {
      ++not_judged_;
    } else if (is_anonymous(member.host)) {
      ++unaffected_;
    } else {
      count(member.id, question);
    }
  }

  void merge(const ForecastTally& other) {
    stranded_ += other.stranded_;
    unaffected_ += other.unaffected_;
    not_judged_ += other.not_judged_;
    for (std::size_t at = 0; at < hosts_.size(); ++at) hosts_[at] += other.hosts_[at];
    for (const auto& [key, part] : other.groups_) groups_[key].merge(part);
  }

  void fill(Forecast& forecast, const Store& store) const {
    const Scale scale(forecast.extent);
    const auto hosts = [&](SteeringEffect effect) {
      return scale(hosts_[static_cast<std::size_t>(effect)]);
    };
    forecast.stranded = scale(stranded_);
    forecast.withheld = hosts(SteeringEffect::withheld);
    forecast.offered = hosts(SteeringEffect::offered);
    forecast.told = hosts(SteeringEffect::told);
    forecast.unsteerable = hosts(SteeringEffect::unsteerable);
    forecast.unaffected = scale(unaffected_);
    forecast.not_judged = scale(not_judged_);
    for (const auto& [key, group] : groups_) {
      const auto& [effect, app, version, tag] = key;
      forecast.changes.push_back({effect, app, version, tag, group.reason, scale(group.hosts),
                                  scale(group.left_without), scale(group.jobs.failed),
                                  scale(group.jobs.succeeded),
                                  group.samples.describe(store, group.resource)});
    }
    std::ranges::stable_sort(
        forecast.changes, [](const SteeringChange& a, const SteeringChange& b) {
          return a.effect != b.effect ? a.effect < b.effect : a.hosts > b.hosts;
        });
  }

 private:
  struct Group {
    HostId first = 0;  ///< The host whose words `reason` and `resource` are.
    std::string reason;
    std::string resource;
    std::uint64_t hosts = 0;
    std::uint64_t left_without = 0;
    JobsOnHost jobs;
    FirstHosts samples;

    void merge(const Group& other) {
      if (hosts == 0 || other.first < first) {
        std::tie(first, reason, resource) = std::tie(other.first, other.reason, other.resource);
      }
      hosts += other.hosts;
      left_without += other.left_without;
      jobs.failed += other.jobs.failed;
      jobs.succeeded += other.jobs.succeeded;
      samples.merge(other.samples);
    }
  };
  using PerEffect = std::array<std::uint64_t, names_of(SteeringEffect{}).size()>;

  void count(HostId id, const Question& question) {
    const HostForecast forecast(*steering_, question);
    PerEffect felt{};
    for (const auto& [effect, version, reason] : forecast.shifts()) {
      felt[static_cast<std::size_t>(effect)] = 1;
      const bool is_left_without =
          effect == SteeringEffect::withheld && !forecast.has_stand_in_for(*version);
      Group one{.first = id,
                .reason = reason.message,
                .resource = std::string(resource_of(question, *version)),
                .hosts = 1,
                .left_without = is_left_without ? 1U : 0U,
                .jobs = real_jobs_of(question, *version)};
      one.samples.add(id);
      groups_[{effect, version->app, label_of(*version), reason.tag}].merge(one);
    }
    for (std::size_t at = 0; at < hosts_.size(); ++at) hosts_[at] += felt[at];
    stranded_ += forecast.is_stranded() ? 1 : 0;
    unaffected_ += forecast.shifts().empty() ? 1 : 0;
  }

  const Steering* steering_;
  PerEffect hosts_{};
  std::uint64_t stranded_ = 0;
  std::uint64_t unaffected_ = 0;
  std::uint64_t not_judged_ = 0;
  /// By effect, app, version and tag.
  std::map<std::tuple<SteeringEffect, std::string, std::string, std::string>, Group> groups_;
};

}  // namespace

Forecast forecast_steering(const Store& store, const Project& project, const Sweep& sweep) {
  const Steering steering(project);
  if (steering.unsteered() == nullptr) {
    throw InputError({(project.folder / boinc_class_file).string(), 0,
                      "is not a class file that BOINC can read, so there is nothing to compare "
                      "with; `hostfit-server lint --boinc-exact` shows why"});
  }
  ForecastTally tally(steering);
  Forecast forecast{.extent = tally_fleet(store, sweep, tally),
                    .objections = export_classes(project).objections(),
                    .faults = faults_of(project)};
  tally.fill(forecast, store);
  return forecast;
}

}  // namespace hostfit::server
