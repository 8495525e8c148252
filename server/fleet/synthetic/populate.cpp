#include "fleet/synthetic/populate.hpp"

#include <fmt/format.h>

#include <set>

#include "decide/answer.hpp"
#include "fleet/synthetic/dice.hpp"
#include "fleet/synthetic/generator.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t hosts_per_transaction = 4000;
/// Enough to fill a chart, however large the fleet.
constexpr std::uint64_t hosts_with_trials = 4000;

/// Real failures gather on particular drivers, and so do these.
std::uint32_t failure_percent(const DeviceSetup& setup) {
  if (setup.driver_version.starts_with("2906.")) return 85;
  if (setup.driver == "mesa") return 45;
  return setup.driver.empty() ? 1 : 3;
}

TrialRecord make_trial(const SyntheticFleet& fleet, const Host& host, const Choice& choice,
                       synthetic::Dice& dice) {
  constexpr std::uint32_t failure_percent_of_bad_version = 80;
  const Build build = choice.build();
  const UnixTime now = current_time();
  TrialRecord trial{.version = key_of(build),
                    .setup = setup_of(host, choice.verdict),
                    .issued = now,
                    .finished = now,
                    .outcome = {.state = TrialState::succeeded},
                    .content_id = std::string(build.content_id)};
  if (dice.percent(build.number == fleet.failing_version ? failure_percent_of_bad_version
                                                         : failure_percent(trial.setup))) {
    trial.outcome = {
        .state = TrialState::failed, .exit_status = 1, .detail = "a synthetic failure"};
  }
  return trial;
}

/// A host tries what it is sent outside all rollouts, and then what its rollouts bring.
std::vector<TrialRecord> make_trials(const SyntheticFleet& fleet, const Host& host,
                                     std::uint64_t index) {
  synthetic::Dice dice(~fleet.seed, index);
  const auto id_in_new_store = static_cast<HostId>(index + 1);
  std::vector<TrialRecord> trials;
  std::set<const AppVersion*> tried;
  for (const HostId id : {HostId{0}, id_in_new_store}) {
    const Question question(*fleet.project, host, {.host_id = id});
    for (const Ruling& ruling : decide(question).rulings) {
      if (!ruling.choice || trials.size() == max_trials_per_host) continue;
      if (!tried.insert(ruling.choice->version).second) continue;
      trials.push_back(make_trial(fleet, host, *ruling.choice, dice));
      trials.back().name = fmt::format("synthetic_{}", trials.size() - 1);
    }
  }
  return trials;
}

ImportedHost make_record(const SyntheticFleet& fleet, std::uint64_t index) {
  // Identities that count up keep the store's index in order, which makes inserting fast.
  ImportedHost record{.identity = fmt::format("synthetic/{}/{:010}", fleet.seed, index),
                      .host = synthetic_host(fleet.seed, index),
                      .synthetic = true};
  if (fleet.project != nullptr && index < hosts_with_trials) {
    record.trials = make_trials(fleet, record.host, index);
  }
  return record;
}

}  // namespace

ImportCount populate(Store& store, const SyntheticFleet& fleet, const Progress& progress) {
  ImportCount total;
  std::vector<ImportedHost> batch;
  for (std::uint64_t index = 0; index < fleet.hosts;) {
    batch.clear();
    while (index < fleet.hosts && batch.size() < hosts_per_transaction) {
      batch.push_back(make_record(fleet, index++));
    }
    const ImportCount count = store.import_hosts(batch);
    total.added += count.added;
    total.updated += count.updated;
    total.unchanged += count.unchanged;
    if (progress) progress(index, fleet.hosts);
  }
  return total;
}

}  // namespace hostfit::server
