#include "fleet/versions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "decide/ranking.hpp"
#include "decide/rollout.hpp"
#include "fleet/counters.hpp"
#include "fleet/track_records.hpp"
#include "fleet/walk.hpp"
#include "releases/experience.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t most_failure_groups = 20;

/// A median of positive numbers with one vote for each account, which is the median of its hosts.
class AccountsMedian {
 public:
  void add(const Member& member, double number) {
    if (!std::isnormal(number) || number < 0) return;
    // Only generated hosts have trials but no account.
    const std::size_t account = member.account.empty()
                                    ? static_cast<std::size_t>(member.id)
                                    : std::hash<std::string_view>()(member.account);
    samples_.emplace_back(static_cast<std::uint32_t>(account),
                          static_cast<float>(std::log(number)));
  }
  void merge(const AccountsMedian& other) {
    samples_.insert(samples_.end(), other.samples_.begin(), other.samples_.end());
  }

  [[nodiscard]] std::uint64_t count() const { return samples_.size(); }
  [[nodiscard]] double value() const {
    std::vector<Sample> hosts = samples_;
    std::ranges::sort(hosts);
    std::vector<Sample> votes;
    for (auto first = hosts.begin(); first != hosts.end();) {
      const auto last =
          std::ranges::upper_bound(first, hosts.end(), first->first, {}, &Sample::first);
      votes.emplace_back(first->first, middle_of({first, last}));
      first = last;
    }
    std::ranges::sort(votes, {}, &Sample::second);
    return std::exp(static_cast<double>(middle_of(votes)));
  }

 private:
  /// An account, and the number's logarithm, so that the medians of a ratio and its inverse agree.
  using Sample = std::pair<std::uint32_t, float>;

  static float middle_of(std::span<const Sample> sorted) {
    return (sorted[(sorted.size() - 1) / 2].second + sorted[sorted.size() / 2].second) / 2;
  }

  std::vector<Sample> samples_;
};

struct RunTally {
  std::map<TrialState, std::uint64_t> outcomes;
  AccountsMedian speed;

  void merge(const RunTally& other) {
    for (const auto& [state, count] : other.outcomes) outcomes[state] += count;
    speed.merge(other.speed);
  }
  [[nodiscard]] RunFigures figures(const Scale& scale) const {
    const auto count = [&](TrialState state) {
      return outcomes.contains(state) ? scale(outcomes.at(state)) : 0;
    };
    return {count(TrialState::succeeded), count(TrialState::failed),
            count(TrialState::inconclusive),
            speed.count() > 0 ? std::optional(Flops{speed.value()}) : std::nullopt};
  }
};

struct SymptomTally {
  std::uint64_t runs = 0;
  std::uint64_t hosts = 0;
  std::uint64_t refused_now = 0;
  HostId latest = 0;
  std::string resource;
  FirstHosts samples;

  void merge(const SymptomTally& other) {
    runs += other.runs;
    hosts += other.hosts;
    refused_now += other.refused_now;
    resource = std::max(resource, other.resource);
    samples.merge(other.samples);
  }
};

struct RivalTally {
  AccountsMedian ratio;
  std::uint64_t faster_on = 0;
};

struct ReleaseTally {
  std::uint64_t chosen = 0;
  std::uint64_t hosts = 0;
  std::uint64_t failing_hosts = 0;
  std::array<RunTally, 2> runs;  ///< Trials, and real jobs.
  std::map<Symptom, SymptomTally> symptoms;
  std::map<std::pair<const AppVersion*, bool>, RivalTally> rivals;

  RunTally& runs_of(bool real_jobs) { return runs[real_jobs ? 1 : 0]; }

  void merge(const ReleaseTally& other) {
    chosen += other.chosen;
    hosts += other.hosts;
    failing_hosts += other.failing_hosts;
    runs[0].merge(other.runs[0]);
    runs[1].merge(other.runs[1]);
    for (const auto& [symptom, part] : other.symptoms) symptoms[symptom].merge(part);
    for (const auto& [rival, part] : other.rivals) {
      rivals[rival].ratio.merge(part.ratio);
      rivals[rival].faster_on += part.faster_on;
    }
  }
};

class ReleasesTally {
 public:
  explicit ReleasesTally(const Project& project) : project_(&project) {}

  void add(const Member& member) {
    // A volunteer's own build may bear the name of one of the project's.
    if (is_anonymous(member.host)) return;
    const Question question(*project_, member.host, member.circumstances);
    for (const Ruling& ruling : decide(question).rulings) {
      if (ruling.choice) ++by_version[ruling.choice->version].chosen;
    }
    for (const TrialRecord& run : *member.circumstances.trials) add_run(question, member.id, run);
    const std::vector<TrackRecord> records =
        track_records_of(*project_, *member.circumstances.trials);
    std::map<const AppVersion*, const TrackRecord*> latest;
    for (const TrackRecord& record : records) latest[record.version] = &record;
    for (const auto& [version, record] : latest) {
      ReleaseTally& tally = by_version[version];
      ++tally.hosts;
      if (record->fails()) ++tally.failing_hosts;
      for (const bool of_real_jobs : {false, true}) {
        tally.runs_of(of_real_jobs)
            .speed.add(member, record->speed(of_real_jobs).value_or(Flops{}).value);
        for (const auto& [rival, its] : latest) {
          compare_speeds(member, *record, *its, of_real_jobs, tally);
        }
      }
    }
  }

  void merge(const ReleasesTally& other) {
    for (const auto& [version, part] : other.by_version) by_version[version].merge(part);
  }

  std::map<const AppVersion*, ReleaseTally> by_version;

 private:
  void add_run(const Question& question, HostId host, const TrialRecord& run) {
    const AppVersion* const version = find_version(*project_, run.version, run.content_id);
    if (version == nullptr) return;
    ReleaseTally& tally = by_version[version];
    ++tally.runs_of(run.is_real_job).outcomes[run.outcome.state];
    if (run.outcome.state != TrialState::failed) return;
    SymptomTally& group = tally.symptoms[symptom_of(run.outcome)];
    ++group.runs;
    if (std::exchange(group.latest, host) == host) return;
    ++group.hosts;
    if (class_verdict(question, *version).outcome == Outcome::fail) ++group.refused_now;
    group.resource = std::max(group.resource, run.setup.resource);
    group.samples.add(host);
  }

  static void compare_speeds(const Member& member, const TrackRecord& own, const TrackRecord& rival,
                             bool of_real_jobs, ReleaseTally& tally) {
    if (&own == &rival || own.app != rival.app || own.setup->resource != rival.setup->resource) {
      return;
    }
    const std::optional<Flops> speed = own.speed(of_real_jobs);
    const std::optional<Flops> rivals_speed = rival.speed(of_real_jobs);
    if (!speed || !rivals_speed || !std::isnormal(speed->value / rivals_speed->value)) return;
    RivalTally& race = tally.rivals[{rival.version, of_real_jobs}];
    race.ratio.add(member, speed->value / rivals_speed->value);
    if (speed > rivals_speed) ++race.faster_on;
  }

  const Project* project_;
};

/// Counts one host alone, so that a list cannot disagree with its count.
HostTest counts_in_release(const Project& project, const AppVersion& version,
                           std::function<bool(ReleaseTally&)> counts) {
  return [&project, &version, counts = std::move(counts)](const Member& member) {
    if (member.circumstances.trials->empty()) return false;
    ReleasesTally tally(project);
    tally.add(member);
    return counts(tally.by_version[&version]);
  };
}

std::vector<FailureGroup> failure_groups_of(const Store& store, const AppVersion& version,
                                            const ReleaseTally& tally, const Scale& scale) {
  std::vector<FailureGroup> groups;
  groups.reserve(tally.symptoms.size());
  for (const auto& [symptom, sums] : tally.symptoms) {
    groups.push_back({symptom, scale(sums.runs), scale(sums.hosts), scale(sums.refused_now)});
  }
  std::ranges::stable_sort(groups, std::greater(), &FailureGroup::hosts);
  groups.resize(std::min(groups.size(), most_failure_groups));
  for (FailureGroup& group : groups) {
    const SymptomTally& sums = tally.symptoms.at(group.symptom);
    group.samples = sums.samples.describe(store, sums.resource);
    if (group.samples.empty()) continue;
    group.example = example_of(store, group.samples.front().id, version, group.symptom);
  }
  return groups;
}

std::vector<Rivalry> rivalries_of(const ReleaseTally& tally, const Scale& scale) {
  std::vector<Rivalry> rivals;
  rivals.reserve(tally.rivals.size());
  for (const auto& [key, race] : tally.rivals) {
    rivals.push_back({key_of(build_of(*key.first)), key.second, scale(race.ratio.count()),
                      scale(race.faster_on), race.ratio.value()});
  }
  std::ranges::stable_sort(rivals, std::greater(), &Rivalry::hosts);
  return rivals;
}

ReleaseState release_state_of(const Project& project, const App& app, const AppVersion& version,
                              const Experience& experience) {
  if (is_retired(app, version)) return ReleaseState::retired;
  if (experience.is_halted(version)) return ReleaseState::halted;
  if (is_from_history(project)) return ReleaseState::unknown;
  return version.rollout_percent ? ReleaseState::rollout : ReleaseState::live;
}

}  // namespace

std::optional<double> VersionFigures::success_rate() const {
  const std::uint64_t succeeded = trials.succeeded + jobs.succeeded;
  const std::uint64_t ended = succeeded + trials.failed + jobs.failed;
  if (ended == 0) return std::nullopt;
  return static_cast<double>(succeeded) / static_cast<double>(ended);
}

VersionsReport report_versions(const Store& store, const Project& project, Sweep sweep) {
  sweep.in_detail = true;
  ReleasesTally tallies(project);
  VersionsReport report{tally_fleet(store, sweep, tallies)};
  const Scale scale(report.extent);
  const Experience experience = load_experience(store);
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      ReleaseTally& tally = tallies.by_version[&version];
      const ReleaseState state = release_state_of(project, app, version, experience);
      if (state == ReleaseState::retired && tally.hosts == 0) continue;
      report.versions.push_back({.version = key_of(build_of(version)),
                                 .state = state,
                                 .rollout_percent = version.rollout_percent,
                                 .halt_reason = state == ReleaseState::halted
                                                    ? experience.last_halt_of(version)->reason
                                                    : std::string(),
                                 .chosen = scale(tally.chosen),
                                 .hosts = scale(tally.hosts),
                                 .failing_hosts = scale(tally.failing_hosts),
                                 .trials = tally.runs_of(false).figures(scale),
                                 .jobs = tally.runs_of(true).figures(scale),
                                 .failures = failure_groups_of(store, version, tally, scale),
                                 .rivals = rivalries_of(tally, scale)});
    }
  }
  return report;
}

HostTest has_track_record(const Project& project, const AppVersion& version, bool must_fail) {
  return counts_in_release(project, version, [=](const ReleaseTally& tally) {
    return (must_fail ? tally.failing_hosts : tally.hosts) > 0;
  });
}

HostTest has_symptom(const Project& project, const AppVersion& version, Symptom symptom,
                     bool must_be_refused) {
  auto counts = [symptom = std::move(symptom), must_be_refused](ReleaseTally& tally) {
    const SymptomTally& sums = tally.symptoms[symptom];
    return (must_be_refused ? sums.refused_now : sums.hosts) > 0;
  };
  return counts_in_release(project, version, std::move(counts));
}

HostTest has_timed_both(const Project& project, const AppVersion& version, const AppVersion& rival,
                        bool of_real_jobs, bool must_be_faster) {
  return counts_in_release(project, version, [=, &rival](ReleaseTally& tally) {
    const RivalTally& race = tally.rivals[{&rival, of_real_jobs}];
    return (must_be_faster ? race.faster_on : race.ratio.count()) > 0;
  });
}

}  // namespace hostfit::server
