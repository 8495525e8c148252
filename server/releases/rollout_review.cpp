#include "releases/rollout_review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "decide/history.hpp"
#include "decide/ranking.hpp"
#include "decide/rollout.hpp"
#include "formats/host_codec.hpp"
#include "hostfit/common/errors.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

/// How a host fared with the highest version among the records that `counts` takes, from 0 (well)
/// to 1. Of trials only the first counts, since a failed one is repeated and a good one is not.
std::optional<double> failed_share(std::span<const TrialRecord> history, auto&& counts) {
  std::uint32_t number = 0;
  Poll runs;
  for (const TrialRecord& run : history) {
    const bool failed = run.outcome.state == TrialState::failed;
    if ((!failed && run.outcome.state != TrialState::succeeded) || !counts(run)) continue;
    if (run.version.number > number) runs = {};
    number = std::max(number, run.version.number);
    if (run.version.number < number || (!run.is_real_job && runs.votes > 0)) continue;
    ++runs.votes;
    if (failed) ++runs.failing;
  }
  return runs.votes > 0 ? std::optional(runs.rate()) : std::nullopt;
}

/// Whether the version's conditions keep it from the host today, as after a pasted proposal.
bool is_refused_now(const Project& project, const AppVersion& version, const ScannedHost& stored) {
  if (!version.rules || !version.fault.empty()) return false;
  Host host;
  try {
    decode_host(stored.report, host);
  } catch (const InputError&) {
    return false;  // `fleet` counts damaged records.
  }
  const Question question(
      project, host,
      stored_circumstances(stored.id, stored.terms, stored.trials, current_time(), nullptr));
  return class_verdict(question, version).outcome == Outcome::fail;
}

/// Gathers one kind of evidence on one version: first its own outcomes, then those before it.
class Inquiry {
 public:
  Inquiry(const Project& project, const AppVersion& version, std::vector<VersionKey> fallbacks,
          bool of_real_jobs, const HaltRecord* last_halt)
      : project_(&project),
        version_(&version),
        fallbacks_(std::move(fallbacks)),
        of_real_jobs_(of_real_jobs),
        resumed_(last_halt != nullptr ? last_halt->resumed : std::nullopt) {}

  [[nodiscard]] bool has_votes() const { return ballot_.polls().accounts.votes > 0; }

  void hear_of_version(const ScannedHost& host, Voter voter) {
    const auto counts = [&](const TrialRecord& run) {
      if (run.is_real_job != of_real_jobs_ || is_excused(run) ||
          !is_build(run.version, run.content_id, build_of(*version_))) {
        return false;
      }
      start_ = std::min(start_, run.issued);
      if (resource_.empty()) resource_ = run.setup.resource;
      return true;
    };
    const std::optional<double> share = failed_share(host.trials, counts);
    if (!share || (*share > 0 && is_refused_now(*project_, *version_, host))) return;
    ballot_.add(voter, *share);
    fresh_failures_.add(voter, *share > own_earlier_share(host.trials) ? *share : 0);
  }

  void hear_of_earlier(const ScannedHost& host, Voter voter) {
    for (Baseline& baseline : baselines_) {
      if (baseline.same_period && !of_real_jobs_) continue;
      if (const auto share = share_in(baseline, host.trials)) baseline.ballot.add(voter, *share);
    }
  }

  [[nodiscard]] RolloutEvidence evidence() const {
    const auto* const fit = std::ranges::find_if(
        baselines_, [](const Baseline& one) { return one.ballot.polls().can_be_compared(); });
    const Baseline& baseline = fit == baselines_.end() ? baselines_.back() : *fit;
    return {version_, of_real_jobs_, ballot_.polls(), baseline.ballot.polls(),
            fresh_failures_.polls()};
  }

 private:
  /// One way to read "the version before".
  struct Baseline {
    /// Jobs sent since the version's first. Then a bad batch fails on both sides, and on both the
    /// failures come back long before the successes.
    bool same_period = false;
    bool same_class = false;  ///< Behind the gateway, a rollout has a class of its own.
    Ballot ballot;
  };

  /// Resuming wipes the slate, but for the trials that succeeded. Those are not repeated, so
  /// without them only the hosts that had failed would be heard.
  [[nodiscard]] bool is_excused(const TrialRecord& run) const {
    if (!run.is_real_job && run.outcome.state == TrialState::succeeded) return false;
    return resumed_ && (run.issued < *resumed_ || end_time_of(run) <= *resumed_);
  }

  [[nodiscard]] bool belongs_to(const Baseline& baseline, const TrialRecord& run) const {
    const VersionKey& key = run.version;
    if (run.is_real_job != of_real_jobs_ || key.number >= version_->number ||
        key.app != version_->app || key.platform != version_->platform ||
        (baseline.same_period && run.issued < start_) ||
        (!fallbacks_.empty() && std::ranges::count(fallbacks_, key) == 0)) {
      return false;
    }
    return key.plan_class == version_->plan_class ||
           (!baseline.same_class && run.setup.resource == resource_);
  }

  [[nodiscard]] std::optional<double> share_in(const Baseline& baseline,
                                               std::span<const TrialRecord> history) const {
    return failed_share(history, [&](const TrialRecord& run) { return belongs_to(baseline, run); });
  }

  [[nodiscard]] double own_earlier_share(std::span<const TrialRecord> history) const {
    for (const Baseline& baseline : baselines_) {
      if (baseline.same_period) continue;
      if (const auto share = share_in(baseline, history)) return *share;
    }
    return 0;
  }

  const Project* project_;
  const AppVersion* version_;
  std::vector<VersionKey> fallbacks_;
  bool of_real_jobs_;
  std::optional<UnixTime> resumed_;
  Ballot ballot_;
  Ballot fresh_failures_;
  UnixTime start_ = UnixTime::max();
  std::string resource_;
  /// The fairest first.
  std::array<Baseline, 4> baselines_{{{true, true}, {true, false}, {false, true}, {false, false}}};
};

/// The earlier versions to which hosts could go back. One that was halted or withdrawn for its own
/// failures must not excuse those of the next.
std::vector<VersionKey> fallbacks_of(const App& app, const AppVersion& version,
                                     const Experience& experience) {
  std::vector<VersionKey> keys;
  for (const AppVersion& other : app.versions) {
    if (other.number < version.number && other.platform == version.platform &&
        !is_retired(app, other) && !experience.is_halted(other)) {
      keys.push_back(key_of(build_of(other)));
    }
  }
  return keys;
}

std::vector<Inquiry> inquiries_into(const Project& project, const Experience& experience) {
  std::vector<Inquiry> inquiries;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!version.rollout_percent || is_withdrawn(app, version) || experience.is_halted(version)) {
        continue;
      }
      for (const bool of_real_jobs : {false, true}) {
        inquiries.emplace_back(project, version, fallbacks_of(app, version, experience),
                               of_real_jobs, experience.last_halt_of(version));
      }
    }
  }
  return inquiries;
}

}  // namespace

std::string evidence_text(const RolloutEvidence& evidence) {
  const auto& [accounts, networks] = evidence.polls;
  const std::string before = evidence.before.can_be_compared()
                                 ? fmt::format("against {:.0f}% for the version before",
                                               100 * evidence.before.accounts.rate())
                                 : "and little is known of the version before";
  return fmt::format("its {} failed for {:.0f}% of {} on {}, {}",
                     evidence.of_real_jobs ? "jobs" : "trials", 100 * accounts.rate(),
                     counted(static_cast<std::uint64_t>(accounts.votes), "account"),
                     counted(static_cast<std::uint64_t>(networks.votes), "network"), before);
}

std::vector<RolloutEvidence> review_rollouts(const Store& store, const Project& project,
                                             const Experience& experience,
                                             const std::stop_token& stop) {
  std::vector<Inquiry> inquiries = inquiries_into(project, experience);
  const auto hear_all = [&](auto hear) {
    if (inquiries.empty()) return;
    scan_witnesses(store, stop, [&](const ScannedHost& host, Voter voter) {
      for (Inquiry& inquiry : inquiries) (inquiry.*hear)(host, voter);
    });
  };
  hear_all(&Inquiry::hear_of_version);
  std::erase_if(inquiries, [](const Inquiry& inquiry) { return !inquiry.has_votes(); });
  hear_all(&Inquiry::hear_of_earlier);
  if (stop.stop_requested()) return {};
  std::vector<RolloutEvidence> found(inquiries.size());
  std::ranges::transform(inquiries, found.begin(), &Inquiry::evidence);
  return found;
}

void halt_failing_rollouts(Store& store, const Project& project, UnixTime now,
                           const std::stop_token& stop) {
  const Experience known(store.halts(), {});
  for (const RolloutEvidence& evidence : review_rollouts(store, project, known, stop)) {
    if (!calls_for_halt(evidence.polls, evidence.before) || !evidence.fresh.have_enough_failing()) {
      continue;
    }
    const AppVersion& version = *evidence.version;
    // Another server may have halted it during the review, and the admin may even have resumed it.
    const Experience latest(store.halts(), {});
    const HaltRecord* const was = known.last_halt_of(version);
    const HaltRecord* const is = latest.last_halt_of(version);
    if (is != nullptr && (was == nullptr || *was != *is)) continue;
    store.save_halt({.version = key_of(build_of(version)),
                     .content_id = version.content_id,
                     .since = now,
                     .reason = evidence_text(evidence)});
  }
}

}  // namespace hostfit::server
