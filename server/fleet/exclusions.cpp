#include "fleet/exclusions.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "hardware/believed.hpp"
#include "hostfit/plan_classes/engine.hpp"

namespace hostfit::server {
namespace {

/// A driver is bad on a model when this many hosts fail for each that works.
constexpr std::size_t failing_per_working = 3;
constexpr std::size_t models_to_blame_the_driver = 3;

/// The hosts that tried one class on one model with one driver version.
struct Evidence {
  std::vector<HostId> working;
  std::set<HostId> failing;
  // Of the failing ones:
  std::int64_t failures = 0;
  std::set<std::string> accounts;
  std::set<std::string> networks;
  std::set<std::string> models;
  std::set<VersionKey> versions;

  void add(const Evidence& other) {
    working.insert(working.end(), other.working.begin(), other.working.end());
    failing.insert(other.failing.begin(), other.failing.end());
    failures += other.failures;
    accounts.insert(other.accounts.begin(), other.accounts.end());
    networks.insert(other.networks.begin(), other.networks.end());
    models.insert(other.models.begin(), other.models.end());
    versions.insert(other.versions.begin(), other.versions.end());
  }
};

using ByDriverVersion = std::map<Version, Evidence>;
using ByModel = std::map<std::string, ByDriverVersion>;

struct ClassEvidence {
  std::map<std::pair<std::string, std::string>, ByModel> by_resource_and_maker;
  std::int64_t working_hosts = 0;
  HostId last_working_host = 0;
};

/// The number that `<exclude_driver>` would read.
std::optional<Version> driver_number(const DeviceSetup& setup) {
  const OpenclDevice device{.driver_version = setup.driver_version};
  return believed_driver_version(nullptr, &device);
}

/// As in `<exclude_driver>`, the range's end takes in all that starts with it.
bool covers(const ProposedExclusion& proposal, std::string_view model, const Version& driver) {
  Version start = driver;
  std::ranges::fill(std::span(start.parts).subspan(proposal.last_driver.length), 0);
  return (proposal.device.empty() || proposal.device == model) && driver >= proposal.first_driver &&
         start <= proposal.last_driver;
}

/// Sorts trials, which come host by host, into evidence. A host counts by its last trial of each
/// app on each setup, so a fault that a later version mended is forgotten.
class Collector {
 public:
  void add(const Store::TrialOwner& owner, const TrialRecord& trial) {
    if (owner.host != host_) {
      finish_host();
      host_ = owner.host;
      // Only generated hosts have trials but no account.
      account_ = owner.account.empty() ? std::to_string(host_) : std::string(owner.account);
      network_ = owner.network;
    }
    auto& failed =
        failed_since_success_[{trial.version.plan_class, trial.setup, trial.version.app}];
    if (trial.outcome.state == TrialState::failed) {
      failed.push_back(trial.version);
    } else {
      failed.clear();
    }
  }

  std::map<std::string, ClassEvidence> finish() {
    finish_host();
    return std::move(classes_);
  }

 private:
  void finish_host() {
    for (const auto& [key, failed] : failed_since_success_) {
      const auto& [plan_class, setup, app] = key;
      if (const std::optional<Version> driver = driver_number(setup)) {
        count(classes_[plan_class], setup, *driver, failed);
      }
    }
    failed_since_success_.clear();
  }

  void count(ClassEvidence& all, const DeviceSetup& setup, const Version& driver,
             const std::vector<VersionKey>& failed) const {
    Evidence& evidence =
        all.by_resource_and_maker[{setup.resource, setup.driver}][setup.device][driver];
    if (failed.empty()) {
      if (evidence.working.empty() || evidence.working.back() != host_) {
        evidence.working.push_back(host_);
      }
      if (std::exchange(all.last_working_host, host_) != host_) ++all.working_hosts;
      return;
    }
    evidence.failing.insert(host_);
    evidence.failures += std::ssize(failed);
    evidence.accounts.insert(account_);
    if (!network_.empty()) evidence.networks.insert(network_);
    evidence.models.insert(setup.device);
    evidence.versions.insert(failed.begin(), failed.end());
  }

  std::map<std::string, ClassEvidence> classes_;
  HostId host_ = 0;
  std::string account_;
  std::string network_;
  std::map<std::tuple<std::string, DeviceSetup, std::string>, std::vector<VersionKey>>
      failed_since_success_;
};

struct Range {
  Version first;
  Version last;
  Evidence evidence;
};

/// The runs of bad versions that no other version interrupts.
std::vector<Range> bad_ranges(const ByDriverVersion& drivers, const auto& is_bad) {
  std::vector<Range> ranges;
  bool in_range = false;
  for (const auto& [driver, evidence] : drivers) {
    const bool continues = std::exchange(in_range, is_bad(driver, evidence));
    if (!in_range) continue;
    if (!continues) ranges.push_back({.first = driver});
    ranges.back().last = driver;
    ranges.back().evidence.add(evidence);
  }
  return ranges;
}

/// The proposals for one class, resource and maker of drivers, which `blank` names.
std::vector<ProposedExclusion> proposals_for(const ProposedExclusion& blank, const ByModel& models,
                                             ExclusionThresholds least) {
  std::vector<ProposedExclusion> proposals;
  const auto propose = [&](const std::string& model, const Range& range) {
    const Evidence& evidence = range.evidence;
    if (std::ssize(evidence.failing) < least.hosts) return;
    if (std::ssize(evidence.accounts) < least.accounts) return;
    ProposedExclusion& proposal = proposals.emplace_back(blank);
    proposal.device = model;
    proposal.first_driver = range.first;
    proposal.last_driver = range.last;
    proposal.versions.assign(evidence.versions.begin(), evidence.versions.end());
    proposal.failures = evidence.failures;
    proposal.hosts.assign(evidence.failing.begin(), evidence.failing.end());
    proposal.accounts = std::ssize(evidence.accounts);
    proposal.addresses = std::ssize(evidence.networks);
  };

  ByDriverVersion on_any_model;
  for (const auto& [model, drivers] : models) {
    for (const auto& [driver, evidence] : drivers) on_any_model[driver].add(evidence);
  }
  const auto never_works = [](const Version&, const Evidence& seen) {
    return seen.working.empty();
  };
  for (const Range& range : bad_ranges(on_any_model, never_works)) {
    if (range.evidence.models.size() >= models_to_blame_the_driver) propose({}, range);
  }

  const std::vector<ProposedExclusion> general = proposals;
  const auto mostly_fails = [&](const Version& driver, const Evidence& seen) {
    return seen.failing.size() >= failing_per_working * seen.working.size() &&
           std::ranges::none_of(general,
                                [&](const auto& wide) { return covers(wide, {}, driver); });
  };
  for (const auto& [model, drivers] : models) {
    if (model.empty()) continue;
    for (const Range& range : bad_ranges(drivers, mostly_fails)) propose(model, range);
  }
  return proposals;
}

/// The XML names no maker, so it also refuses another maker's driver that has such a number.
std::int64_t working_hosts_refused(const ProposedExclusion& proposal, const ClassEvidence& all) {
  std::set<HostId> hosts;
  for (const auto& [maker, models] : all.by_resource_and_maker) {
    for (const auto& [model, drivers] : models) {
      for (const auto& [driver, evidence] : drivers) {
        if (!covers(proposal, model, driver)) continue;
        hosts.insert(evidence.working.begin(), evidence.working.end());
      }
    }
  }
  return std::ssize(hosts);
}

}  // namespace

std::vector<ProposedExclusion> propose_exclusions(const Store& store,
                                                  ExclusionThresholds thresholds,
                                                  const std::stop_token& stop) {
  Collector collector;
  store.scan_trials([&](const auto& owner, const auto& trial) { collector.add(owner, trial); },
                    stop);
  std::vector<ProposedExclusion> proposals;
  for (const auto& [plan_class, all] : collector.finish()) {
    for (const auto& [key, models] : all.by_resource_and_maker) {
      const ProposedExclusion blank{
          .plan_class = plan_class, .resource = key.first, .driver = key.second};
      for (ProposedExclusion& proposal : proposals_for(blank, models, thresholds)) {
        proposal.working_hosts = working_hosts_refused(proposal, all);
        proposal.working_elsewhere = all.working_hosts - proposal.working_hosts;
        proposals.push_back(std::move(proposal));
      }
    }
  }
  std::ranges::sort(proposals, [](const ProposedExclusion& a, const ProposedExclusion& b) {
    return std::tie(b.accounts, a.plan_class, a.resource, a.driver, a.device, a.first_driver) <
           std::tie(a.accounts, b.plan_class, b.resource, b.driver, b.device, b.first_driver);
  });
  return proposals;
}

bool covers(const ProposedExclusion& proposal, const DeviceSetup& setup) {
  const std::optional<Version> driver = driver_number(setup);
  return driver && covers(proposal, setup.device, *driver);
}

}  // namespace hostfit::server
