#include "fleet/track_records.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "fleet/walk.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

void add_run(TrackRecord& record, const TrialRecord& run) {
  record.ends_with_failure = run.outcome.state == TrialState::failed;
  if (record.ends_with_failure) {
    ++record.failures;
    if (run.outcome.invalid) ++record.invalid_results;
    record.last_failure = &run;
    return;
  }
  ++record.successes;
  const std::optional<Flops>& speed = run.outcome.measured_flops;
  if (!(speed > Flops{})) return;
  if (run.is_real_job) {
    record.sum_of_job_speeds = record.sum_of_job_speeds + *speed;
    ++record.timed_jobs;
  } else {
    record.trial_speed = std::max(record.trial_speed, speed);
  }
}

/// The content of each version that was last sent to any host.
struct LatestContents {
  std::map<VersionKey, std::pair<UnixTime, std::string>> by_version;

  void note(const VersionKey& key, const std::pair<UnixTime, std::string>& sent) {
    std::pair<UnixTime, std::string>& latest = by_version[key];
    latest = std::max(latest, sent);
  }
  void add(const Member& member) {
    if (is_anonymous(member.host)) return;
    for (const TrialRecord& run : *member.circumstances.trials) {
      note(run.version, {run.issued, run.content_id});
    }
  }
  void merge(const LatestContents& other) {
    for (const auto& [key, sent] : other.by_version) note(key, sent);
  }
};

}  // namespace

bool TrackRecord::fails() const {
  // The validator lags, so the newest jobs of a host look good even when all will be rejected.
  if (invalid_results >= failures_to_give_way) return true;
  return failures >= successes && (ends_with_failure || invalid_results > 0);
}

std::optional<Flops> TrackRecord::speed(bool of_real_jobs) const {
  if (!of_real_jobs) return trial_speed;
  return timed_jobs > 0 ? std::optional(sum_of_job_speeds / timed_jobs) : std::nullopt;
}

std::vector<TrackRecord> track_records_of(const Project& project,
                                          std::span<const TrialRecord> history) {
  std::vector<TrackRecord> records;
  for (const TrialRecord& run : history) {
    const TrialState state = run.outcome.state;
    if (state != TrialState::succeeded && state != TrialState::failed) continue;
    const AppVersion* const version = find_version(project, run.version, run.content_id);
    if (version == nullptr) continue;
    // What is learned from BOINC's database alone names no device, and holds for any.
    const auto found = std::find_if(records.rbegin(), records.rend(), [&](const TrackRecord& one) {
      return one.version == version &&
             (*one.setup == run.setup || one.setup->resource.empty() || run.setup.resource.empty());
    });
    TrackRecord& record = found != records.rend()
                              ? *found
                              : records.emplace_back(TrackRecord{&find_app(project, version->app),
                                                                 version, &run.setup});
    if (record.setup->resource.empty()) record.setup = &run.setup;
    add_run(record, run);
  }
  return records;
}

Project project_of_history(const Store& store, const Sweep& sweep) {
  LatestContents contents;
  tally_fleet(store, sweep, contents);
  Project project{.classes = ClassSet::stock(Dialect::corrected)};
  for (const auto& [key, sent] : contents.by_version) {
    if (project.apps.empty() || project.apps.back().name != key.app) {
      project.apps.push_back({.name = key.app});
    }
    project.apps.back().versions.push_back({.app = key.app,
                                            .number = key.number,
                                            .platform = key.platform,
                                            .plan_class = key.plan_class,
                                            .content_id = sent.second});
  }
  for (App& app : project.apps) {
    std::ranges::stable_sort(app.versions, std::greater(), &AppVersion::number);
  }
  return project;
}

std::string example_of(const Store& store, HostId host, const AppVersion& version,
                       const Symptom& symptom) {
  constexpr std::size_t longest_example = 200;
  const std::optional<HostRecord> record = store.find_host(host);
  if (!record) return {};
  const auto run = std::ranges::find_if(record->trials, [&](const TrialRecord& one) {
    return one.outcome.state == TrialState::failed &&
           is_build(one.version, one.content_id, build_of(version)) &&
           symptom_of(one.outcome) == symptom;
  });
  if (run == record->trials.end()) return {};
  std::string_view output = trim(run->outcome.detail);
  output.remove_prefix(output.rfind('\n') + 1);
  return std::string(output.substr(0, longest_example));
}

}  // namespace hostfit::server
