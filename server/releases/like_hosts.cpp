#include "releases/like_hosts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "decide/ranking.hpp"
#include "formats/host_codec.hpp"
#include "hostfit/common/errors.hpp"
#include "releases/witnesses.hpp"

namespace hostfit::server {
namespace {

struct SpeedSample {
  Voter voter;
  double share_of_peak = 0;
};

/// The lower of the middle two, so that it is a sample that somebody gave.
SpeedSample median_of(std::span<SpeedSample> samples) {
  const auto middle = samples.begin() + ((std::ssize(samples) - 1) / 2);
  std::ranges::nth_element(samples, middle, {}, [](const SpeedSample& sample) {
    return std::pair(sample.share_of_peak, sample.voter.network);
  });
  return *middle;
}

/// One sample for each account, or for each network.
std::vector<SpeedSample> one_for_each(std::vector<SpeedSample> samples, std::size_t Voter::* kind) {
  const auto voter_of = [&](const SpeedSample& sample) { return sample.voter.*kind; };
  std::ranges::sort(samples, {}, voter_of);
  std::vector<SpeedSample> medians;
  for (auto first = samples.begin(); first != samples.end();) {
    const auto last =
        std::ranges::upper_bound(first, samples.end(), voter_of(*first), {}, voter_of);
    medians.push_back(median_of({first, last}));
    first = last;
  }
  return medians;
}

/// Keeps eight bits, so that the stored figure does not change with every new trial.
double coarse(double share) {
  const int shift = std::ilogb(share) - 7;
  return std::scalbn(std::round(std::scalbn(share, -shift)), shift);
}

bool is_timed(const TrialRecord& run) {
  return run.outcome.state == TrialState::succeeded && run.outcome.measured_flops > Flops{};
}

class SpeedSamples {
 public:
  explicit SpeedSamples(const Project& project) : project_(project) {}

  void add(const ScannedHost& stored, Voter voter) {
    if (std::ranges::none_of(stored.trials, is_timed)) return;
    try {
      decode_host(stored.report, host_);
    } catch (const InputError&) {
      return;  // `fleet` counts damaged records.
    }
    // A volunteer's own build may bear the name of one of the project's.
    if (is_anonymous(host_)) return;
    const Question question(
        project_, host_,
        stored_circumstances(stored.id, stored.terms, stored.trials, now_, nullptr));
    std::vector<const AppVersion*> seen;
    for (const TrialRecord& run : stored.trials) {
      const AppVersion* const version =
          is_timed(run) ? find_version(project_, run.version, run.content_id) : nullptr;
      if (version == nullptr || std::ranges::count(seen, version) > 0) continue;
      seen.push_back(version);
      add_version(question, *version, voter);
    }
  }

  [[nodiscard]] std::vector<LearnedSpeed> speeds() && {
    std::vector<LearnedSpeed> learned;
    for (auto& [group, samples] : groups_) {
      std::vector<SpeedSample> accounts = one_for_each(std::move(samples), &Voter::account);
      if (accounts.size() < least_accounts_for_speed) continue;
      std::vector<SpeedSample> networks = one_for_each(accounts, &Voter::network);
      const SpeedSample median =
          median_of(networks.size() < least_accounts_for_speed ? accounts : networks);
      const auto& [version, model, driver, of_real_jobs] = group;
      learned.push_back({key_of(build_of(*version)), version->content_id, model, driver,
                         of_real_jobs, coarse(median.share_of_peak)});
    }
    std::ranges::stable_sort(learned, {}, &LearnedSpeed::version);
    return learned;
  }

 private:
  void add_version(const Question& question, const AppVersion& version, Voter voter) {
    const Verdict verdict = class_verdict(question, version);
    if (verdict.outcome != Outcome::pass) return;
    const Standing standing = question.history().standing(build_of(version), verdict);
    const HardwareKind kind = kind_of(host_, verdict);
    for (const bool of_real_jobs : {false, true}) {
      const std::optional<Flops> speed = of_real_jobs ? standing.job_speed : standing.trial_speed;
      const double share = speed ? speed->value / verdict.usage.peak_flops.value : 0;
      if (!std::isnormal(share) || share < 0 || kind.model.empty()) continue;
      groups_[{&version, std::string(kind.model), std::string(kind.driver), of_real_jobs}]
          .push_back({voter, share});
    }
  }

  using Group = std::tuple<const AppVersion*, std::string, std::string, bool>;

  const Project& project_;
  UnixTime now_ = current_time();
  Host host_;
  std::map<Group, std::vector<SpeedSample>> groups_;
};

}  // namespace

std::vector<LearnedSpeed> learn_speeds(const Store& store, const Project& project,
                                       const std::stop_token& stop) {
  SpeedSamples samples(project);
  scan_witnesses(store, stop, std::bind_front(&SpeedSamples::add, &samples));
  return std::move(samples).speeds();
}

}  // namespace hostfit::server
