#include "fleet/cause_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "fleet/wording.hpp"
#include "releases/halt_rule.hpp"

namespace hostfit::server {
namespace {

// Hosts choose their own names and error output, so each list of things to try has an end.
constexpr std::size_t most_symptoms = 16;
constexpr std::size_t most_suspects_named = 32;
constexpr std::size_t most_picks = 20;

struct Score {
  std::int64_t failing = 0;
  std::int64_t working = 0;

  void operator+=(const Score& other) {
    failing += other.failing;
    working += other.working;
  }
  [[nodiscard]] bool is_bad() const {
    return failing > 0 && failing >= failing_per_working * working;
  }
  [[nodiscard]] std::int64_t gain() const { return failing - working; }
  [[nodiscard]] Poll poll() const {
    return {static_cast<double>(failing + working), static_cast<double>(failing)};
  }
};

using FailingHosts = std::vector<const FailingHost*>;

/// A cohort, with only the failures that are being looked into.
struct OpenCohort {
  const HostProfile* profile = nullptr;
  std::int64_t working = 0;
  FailingHosts failing;

  [[nodiscard]] Score score() const { return {std::ssize(failing), working}; }
};

using OpenCohorts = std::vector<OpenCohort>;

struct Pick {
  Suspect suspect;
  Score score;
  FailingHosts hosts;
};

bool are_enough(const FailingHosts& hosts, CauseThresholds least) {
  std::set<HostId> ids;
  std::set<std::string_view> accounts;
  return std::ranges::any_of(hosts, [&](const FailingHost* host) {
    ids.insert(host->id);
    accounts.insert(host->account);
    return std::ssize(ids) >= least.hosts && std::ssize(accounts) >= least.accounts;
  });
}

Pick pick_of(const Suspect& suspect, const OpenCohorts& cohorts) {
  Pick pick{suspect};
  for (const OpenCohort& cohort : cohorts) {
    if (!suspect.catches(*cohort.profile)) continue;
    pick.score += cohort.score();
    pick.hosts.insert(pick.hosts.end(), cohort.failing.begin(), cohort.failing.end());
  }
  return pick;
}

/// The hosts that share a name or a driver version, with what else the failing ones have.
struct Namesakes {
  Score score;
  std::set<std::string_view> models;
  std::set<Version> drivers;
  bool is_plain_cpu = false;

  void add(const OpenCohort& cohort) {
    score += cohort.score();
    if (cohort.failing.empty()) return;
    models.insert(cohort.profile->model);
    if (cohort.profile->driver) drivers.insert(*cohort.profile->driver);
    is_plain_cpu = cohort.profile->driver_maker.empty();
  }
};

/// Collects the names and the ranges of drivers on which most hosts fail.
class Lineup {
 public:
  Lineup(const OpenCohorts& cohorts, bool uses_opencl) {
    for (const SuspectKind kind : {SuspectKind::model, SuspectKind::chip, SuspectKind::system_name,
                                   SuspectKind::cpu_vendor}) {
      add_names(cohorts, kind);
    }
    if (uses_opencl) add_names(cohorts, SuspectKind::driver_maker);
    add_ranges(cohorts);
  }

  [[nodiscard]] std::vector<Suspect> likeliest() && {
    std::ranges::stable_sort(found_, std::greater(), &std::pair<std::int64_t, Suspect>::first);
    found_.resize(std::min(found_.size(), most_suspects_named));
    std::vector<Suspect> suspects;
    suspects.reserve(found_.size());
    for (auto& [gain, suspect] : found_) suspects.push_back(std::move(suspect));
    return suspects;
  }

 private:
  using ByDriver = std::map<Version, Namesakes>;

  void add_names(const OpenCohorts& cohorts, SuspectKind kind) {
    std::map<std::string_view, Namesakes> by_name;
    for (const OpenCohort& cohort : cohorts) by_name[cohort.profile->name(kind)].add(cohort);
    for (const auto& [name, hosts] : by_name) {
      if (name.empty() || !hosts.score.is_bad()) continue;
      // With fewer versions of the driver, a later one may well work.
      const std::size_t drivers = hosts.drivers.size();
      if (kind == SuspectKind::driver_maker && drivers == 1) continue;
      if (kind == SuspectKind::model && (drivers == 1 || drivers == 2)) continue;
      if (kind == SuspectKind::model && hosts.score.working == 0) bad_models_.insert(name);
      found_.emplace_back(
          hosts.score.gain(),
          Suspect{.kind = kind,
                  .name = std::string(name),
                  .is_of_plain_cpu = kind == SuspectKind::model && hosts.is_plain_cpu});
    }
  }

  void add_ranges(const OpenCohorts& cohorts) {
    std::map<std::pair<std::string_view, std::string_view>, ByDriver> by_maker_and_model;
    for (const OpenCohort& cohort : cohorts) {
      const HostProfile& profile = *cohort.profile;
      if (!profile.driver || (cohort.failing.empty() && cohort.working == 0)) continue;
      by_maker_and_model[{profile.driver_maker, ""}][*profile.driver].add(cohort);
      if (profile.model.empty() || bad_models_.contains(profile.model)) continue;
      by_maker_and_model[{profile.driver_maker, profile.model}][*profile.driver].add(cohort);
    }
    for (const auto& [key, drivers] : by_maker_and_model) add_runs(key.first, key.second, drivers);
  }

  /// The runs of bad versions that no other version interrupts.
  void add_runs(std::string_view maker, std::string_view model, const ByDriver& drivers) {
    const auto is_bad = [](const auto& entry) { return entry.second.score.is_bad(); };
    for (auto at = drivers.begin(); at != drivers.end();) {
      at = std::find_if(at, drivers.end(), is_bad);
      Suspect range{.name = std::string(model), .driver_maker = std::string(maker)};
      Namesakes all;
      for (; at != drivers.end() && is_bad(*at); ++at) {
        if (all.score.failing == 0) range.first_driver = at->first;
        range.last_driver = at->first;
        all.score += at->second.score;
        all.models.insert(at->second.models.begin(), at->second.models.end());
      }
      if (all.models.size() < (model.empty() ? 2U : 1U)) continue;
      found_.emplace_back(all.score.gain(), std::move(range));
    }
  }

  std::vector<std::pair<std::int64_t, Suspect>> found_;
  std::set<std::string_view> bad_models_;
};

bool is_to_be_expected(SuspectKind suspect, FailureKind failure) {
  switch (failure) {
    case FailureKind::missing_library:
    case FailureKind::missing_symbol:
      return suspect == SuspectKind::c_library || suspect == SuspectKind::system_version;
    case FailureKind::illegal_instruction:
      return suspect == SuspectKind::cpu_feature;
    case FailureKind::no_kernel_image:
      return suspect == SuspectKind::gpu_generation || suspect == SuspectKind::chip;
    case FailureKind::old_driver:
      return suspect == SuspectKind::gpu_interface;
    case FailureKind::memory:
      return suspect == SuspectKind::gpu_memory || suspect == SuspectKind::main_memory;
    case FailureKind::time:
      return suspect == SuspectKind::gpu_speed;
    default:
      return false;
  }
}

/// Among many suspects, some will fit any failures by chance. So the picks stand only while the
/// hosts that they leave clearly do better; until then, the weakest is dropped.
void drop_coincidences(std::vector<Pick>& picks, Score rest) {
  while (!picks.empty()) {
    Score caught;
    for (const Pick& pick : picks) caught += pick.score;
    const auto contrast = [&](const Pick& pick) {
      return surprise(pick.score.poll(), rest.poll());
    };
    const auto weakest = std::ranges::min_element(picks, {}, contrast);
    const bool leaves_working =
        rest.working >= std::min<std::int64_t>(3, (caught.failing + 9) / 10) &&
        rest.working >= std::max(rest.failing, caught.working);
    const bool is_clean_cut = rest.failing <= (rest.working >= failing_per_working ? 1 : 0) &&
                              std::ssize(picks) <= std::max<std::int64_t>(2, rest.working / 2);
    if (leaves_working && (is_clean_cut || contrast(*weakest) >= least_surprise)) return;
    rest += weakest->score;
    picks.erase(weakest);
  }
}

/// The trait whose hosts fail most clearly more often than the others, at twice their rate or more.
std::optional<Diagnosis> weak_spot_among(const OpenCohorts& cohorts,
                                         std::vector<Suspect> suspects) {
  Score all;
  for (const OpenCohort& cohort : cohorts) all += cohort.score();
  for (const SuspectKind kind : {SuspectKind::driver_maker, SuspectKind::model, SuspectKind::chip,
                                 SuspectKind::system_name, SuspectKind::cpu_vendor}) {
    std::map<std::string_view, std::int64_t> failing;
    for (const OpenCohort& one : cohorts) failing[one.profile->name(kind)] += one.score().failing;
    const auto most =
        std::ranges::max_element(failing, {}, [](const auto& one) { return one.second; });
    if (!most->first.empty()) suspects.push_back({.kind = kind, .name = std::string(most->first)});
  }
  std::optional<Diagnosis> found;
  double clearest = 2 * least_surprise;  // The best of many suspects has more luck than one.
  for (const Suspect& suspect : suspects) {
    Pick pick = pick_of(suspect, cohorts);
    const Score rest{all.failing - pick.score.failing, all.working - pick.score.working};
    if (rest.working == 0 || pick.score.poll().rate() <= 2 * rest.poll().rate()) continue;
    const double contrast = surprise(pick.score.poll(), rest.poll());
    if (contrast <= clearest) continue;
    clearest = contrast;
    const auto share = [](Score score) {
      return percent_text(score.failing, score.failing + score.working);
    };
    found = {.hosts = std::move(pick.hosts),
             .weak_spot = fmt::format("{} for {} of hosts, against {} of the others",
                                      suspect.words(), share(pick.score), share(rest))};
  }
  return found;
}

class CauseSearch {
 public:
  CauseSearch(const Cohorts& cohorts, bool uses_opencl, CauseThresholds least)
      : cohorts_(cohorts), uses_opencl_(uses_opencl), least_(least) {}

  std::vector<Diagnosis> run() && {
    const std::vector<Symptom> symptoms = telling_symptoms();
    for (const Symptom& symptom : symptoms) {
      believe_loader(symptom);
      find_traits(&symptom);
    }
    find_traits(nullptr);
    std::int64_t working = 0;
    for (const auto& [profile, cohort] : cohorts_) working += cohort.working;
    if (const FailingHosts rest = open_hosts(nullptr); std::ssize(rest) >= working) {
      conclude({.blame = Blame::build, .hosts = rest});
    }
    for (const Symptom& symptom : symptoms) {
      if (symptom.kind != FailureKind::missing_library &&
          symptom.kind != FailureKind::missing_symbol)
        continue;
      conclude({.blame = Blame::build, .hosts = open_hosts(&symptom)});
    }
    if (std::optional<Diagnosis> spot = weak_spot_among(open_cohorts(nullptr), bound_suspects())) {
      conclude(std::move(*spot));
    }
    for (const Symptom& symptom : symptoms) conclude({.hosts = open_hosts(&symptom)});
    return std::move(diagnoses_);
  }

 private:
  /// The commonest first. A crash or a bare error may have any cause, so those are left to the end.
  [[nodiscard]] std::vector<Symptom> telling_symptoms() const {
    std::map<Symptom, std::int64_t> counts;
    for (const FailingHost* host : open_hosts(nullptr)) ++counts[host->symptom];
    std::vector<Symptom> symptoms;
    for (const auto& [symptom, hosts] : counts) {
      if (hosts >= least_.hosts && symptom.kind < FailureKind::crash) symptoms.push_back(symptom);
    }
    std::ranges::stable_sort(symptoms, std::greater(),
                             [&](const Symptom& symptom) { return counts.at(symptom); });
    symptoms.resize(std::min(symptoms.size(), most_symptoms));
    return symptoms;
  }

  /// With the failures that have no diagnosis yet, and that symptom unless it is null.
  [[nodiscard]] OpenCohorts open_cohorts(const Symptom* symptom) const {
    OpenCohorts open;
    for (const auto& [profile, cohort] : cohorts_) {
      open.push_back({&profile, cohort.working});
      for (const FailingHost& host : cohort.failing) {
        if (explained_.contains(&host) || (symptom != nullptr && host.symptom != *symptom))
          continue;
        open.back().failing.push_back(&host);
      }
    }
    return open;
  }

  [[nodiscard]] FailingHosts open_hosts(const Symptom* symptom) const {
    FailingHosts hosts;
    for (const OpenCohort& cohort : open_cohorts(symptom)) {
      hosts.insert(hosts.end(), cohort.failing.begin(), cohort.failing.end());
    }
    return hosts;
  }

  void conclude(Diagnosis diagnosis) {
    if (!are_enough(diagnosis.hosts, least_)) return;
    explained_.insert(diagnosis.hosts.begin(), diagnosis.hosts.end());
    if (std::ranges::any_of(diagnosis.hosts, &FailingHost::is_as_then)) {
      diagnoses_.push_back(std::move(diagnosis));
    }
  }

  /// A loader that misses GLIBC_2.34 has named the bound, so no host need have worked.
  void believe_loader(const Symptom& symptom) {
    const std::vector<UsualBound>& bounds = usual_bounds();
    const auto named = std::ranges::find_if(bounds, [&](const UsualBound& bound) {
      return bound.kind == SuspectKind::c_library &&
             symptom.subject == std::string(glibc_symbol_prefix) + bound.value;
    });
    if (named == bounds.end()) return;
    const Suspect suspect{named->kind, static_cast<std::size_t>(named - bounds.begin())};
    Pick pick = pick_of(suspect, open_cohorts(&symptom));
    if (pick.score.is_bad()) conclude({Blame::hosts, suspect, std::move(pick.hosts)});
  }

  [[nodiscard]] std::vector<Suspect> bound_suspects() const {
    std::vector<Suspect> suspects;
    const std::vector<UsualBound>& bounds = usual_bounds();
    const auto unused = uses_opencl_ ? UsualBound::Interface::cuda : UsualBound::Interface::opencl;
    for (std::size_t at = 0; at < bounds.size(); ++at) {
      if (bounds[at].interface != unused) suspects.push_back({bounds[at].kind, at});
    }
    return suspects;
  }

  [[nodiscard]] std::optional<Pick> best_pick(const OpenCohorts& open, FailureKind failure) const {
    std::vector<Suspect> suspects = Lineup(open, uses_opencl_).likeliest();
    std::ranges::move(bound_suspects(), std::back_inserter(suspects));
    const auto rank = [&](const Pick& pick) {
      const SuspectKind kind = pick.suspect.kind;
      return std::tuple(-pick.score.gain(), !is_to_be_expected(kind, failure), kind);
    };
    Score all;
    for (const OpenCohort& cohort : open) all += cohort.score();
    std::optional<Pick> best;
    for (const Suspect& suspect : suspects) {
      Pick pick = pick_of(suspect, open);
      if (!pick.score.is_bad() || 2 * pick.score.working > all.working) continue;
      if ((!best || rank(pick) < rank(*best)) && are_enough(pick.hosts, least_)) {
        best = std::move(pick);
      }
    }
    return best;
  }

  void find_traits(const Symptom* symptom) {
    OpenCohorts open = open_cohorts(symptom);
    std::vector<Pick> picks;
    while (picks.size() < most_picks) {
      std::optional<Pick> pick =
          best_pick(open, symptom != nullptr ? symptom->kind : FailureKind::other);
      if (!pick) break;
      std::erase_if(open,
                    [&](const OpenCohort& one) { return pick->suspect.catches(*one.profile); });
      picks.push_back(std::move(*pick));
    }
    Score rest;
    for (const OpenCohort& cohort : open) rest += cohort.score();
    drop_coincidences(picks, rest);
    for (const Pick& pick : picks) {
      // Whatever else these hosts printed, the same condition refuses them.
      conclude({Blame::hosts, pick.suspect, pick_of(pick.suspect, open_cohorts(nullptr)).hosts});
    }
  }

  const Cohorts& cohorts_;
  bool uses_opencl_;
  CauseThresholds least_;
  std::set<const FailingHost*> explained_;
  std::vector<Diagnosis> diagnoses_;
};

}  // namespace

std::vector<Diagnosis> diagnose(const Cohorts& cohorts, bool uses_opencl, CauseThresholds least) {
  return CauseSearch(cohorts, uses_opencl, least).run();
}

}  // namespace hostfit::server
