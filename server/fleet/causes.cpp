#include "fleet/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "catalog/project_files.hpp"
#include "decide/ranking.hpp"
#include "decide/rollout.hpp"
#include "fleet/cause_search.hpp"
#include "fleet/proposals.hpp"
#include "fleet/track_records.hpp"
#include "fleet/walk.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

using VersionList = std::vector<const AppVersion*>;

bool is_among(const VersionList& versions, const AppVersion* version) {
  return std::ranges::count(versions, version) > 0;
}

/// One stored host, with its records of the project's versions.
class Patient {
 public:
  Patient(const Project& project, const Member& member)
      : question_(project, member.host, member.circumstances),
        records_(track_records_of(project, *member.circumstances.trials)) {}

  [[nodiscard]] const Question& question() const { return question_; }
  [[nodiscard]] const std::vector<TrackRecord>& records() const { return records_; }

  /// What it would run the version on now; empty when its platform or the rules refuse it.
  [[nodiscard]] std::optional<DeviceSetup> setup_for(const AppVersion& version) const {
    if (is_from_history(question_.project())) {
      const auto last =
          std::find_if(records_.rbegin(), records_.rend(),
                       [&](const TrackRecord& one) { return one.version == &version; });
      return last != records_.rend() ? std::optional(*last->setup) : std::nullopt;
    }
    if (!platform_rank(question_.host(), version.platform)) return std::nullopt;
    const Verdict verdict = class_verdict(question_, version);
    if (verdict.outcome != Outcome::pass) return std::nullopt;
    return setup_of(question_.host(), verdict);
  }

  /// Whether a higher version has taken this one's place on the host.
  [[nodiscard]] bool has_moved_on(const TrackRecord& record) const {
    const AppVersion& version = *record.version;
    if (replacement_of({question_, *record.app, version}) != nullptr) return true;
    return std::ranges::any_of(records_, [&](const TrackRecord& other) {
      return other.app == record.app && other.version->number > version.number &&
             other.version->plan_class == version.plan_class &&
             other.version->platform == version.platform && !other.fails() &&
             !is_retired(*other.app, *other.version);
    });
  }

 private:
  Question question_;
  std::vector<TrackRecord> records_;
};

class CohortTally {
 public:
  explicit CohortTally(const Project& project) : project_(&project) {}

  void add(const Member& member) {
    const std::span<const TrialRecord> history = *member.circumstances.trials;
    if (history.empty() || is_anonymous(member.host)) return;
    has_real_jobs |= std::ranges::any_of(history, &TrialRecord::is_real_job);
    const Patient patient(*project_, member);
    for (const TrackRecord& record : patient.records()) {
      if (!is_retired(*record.app, *record.version)) add_record(member, patient, record);
    }
  }

  void merge(const CohortTally& other) {
    has_real_jobs |= other.has_real_jobs;
    for (const auto& [version, cohorts] : other.by_version) {
      for (const auto& [profile, part] : cohorts) {
        Cohort& cohort = by_version[version][profile];
        cohort.working += part.working;
        cohort.failing.insert(cohort.failing.end(), part.failing.begin(), part.failing.end());
      }
    }
  }

  std::map<const AppVersion*, Cohorts> by_version;
  bool has_real_jobs = false;

 private:
  void add_record(const Member& member, const Patient& patient, const TrackRecord& record) {
    const std::optional<DeviceSetup> now = patient.setup_for(*record.version);
    if (record.fails() && (!now || patient.has_moved_on(record))) return;
    const DeviceSetup& setup = record.setup->resource.empty() && now ? *now : *record.setup;
    std::optional<HostProfile> profile = profile_of(member.host, setup);
    if (!profile) return;
    Cohort& cohort = by_version[record.version][std::move(*profile)];
    if (!record.fails()) {
      ++cohort.working;
      return;
    }
    // Only generated hosts have trials but no account.
    cohort.failing.push_back(
        {member.id,
         member.account.empty() ? std::to_string(member.id) : std::string(member.account),
         std::string(member.network), record.failures, symptom_of(record.last_failure->outcome),
         setup == *now});
  }

  const Project* project_;
};

/// A diagnosis that holds for one version, or for several of one class.
struct Case {
  Diagnosis diagnosis;
  VersionList versions;
  std::string resource;
  VersionList classmates;  ///< All that a condition in their class would touch, these included.
};

bool uses_opencl(const AppVersion& version) {
  if (!version.rules) return contains(version.plan_class, "opencl");
  return std::ranges::count(requirements(*version.rules), "opencl", &Requirement::tag) > 0;
}

/// A version that BOINC hides comes back when the higher one is deprecated or leaves the class.
bool may_be_sent_again(const App& app, const AppVersion& version) {
  return version.is_hidden ? version.fault.empty() : !is_retired(app, version);
}

VersionList versions_of_class(const Project& project, const std::string& plan_class) {
  VersionList found;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (version.plan_class == plan_class && may_be_sent_again(app, version)) {
        found.push_back(&version);
      }
    }
  }
  return found;
}

/// Versions that call for the same edit of one class make one case.
void add_case(std::vector<Case>& cases, Case fresh, const Project& project) {
  const std::optional<Suspect>& suspect = fresh.diagnosis.suspect;
  const std::string& plan_class = fresh.versions.front()->plan_class;
  if (suspect && !suspect->is_need() && !plan_class.empty()) {
    fresh.classmates = versions_of_class(project, plan_class);
    for (Case& known : cases) {
      if (known.classmates != fresh.classmates ||
          known.diagnosis.suspect->xml() != suspect->xml()) {
        continue;
      }
      if (!is_among(known.versions, fresh.versions.front())) {
        known.versions.push_back(fresh.versions.front());
      }
      std::vector<const FailingHost*>& hosts = known.diagnosis.hosts;
      hosts.insert(hosts.end(), fresh.diagnosis.hosts.begin(), fresh.diagnosis.hosts.end());
      return;
    }
  }
  cases.push_back(std::move(fresh));
}

std::vector<Case> cases_of(const Project& project, const CohortTally& tally,
                           CauseThresholds least) {
  std::vector<Case> cases;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      const auto found = tally.by_version.find(&version);
      if (found == tally.by_version.end()) continue;
      const Cohorts& cohorts = found->second;
      for (Diagnosis& diagnosis : diagnose(cohorts, uses_opencl(version), least)) {
        add_case(cases, {std::move(diagnosis), {&version}, cohorts.begin()->first.resource},
                 project);
      }
    }
  }
  return cases;
}

/// What the fleet's runs say of a project.
struct Inquest {
  /// Reads the whole fleet.
  Inquest(const Store& store, const Project& project, CauseThresholds least, Sweep sweep)
      : cohorts(project) {
    sweep.sample = 0;
    sweep.in_detail = true;
    tally_fleet(store, sweep, cohorts);
    cases = cases_of(project, cohorts, least);
    is_sent_by_boinc = cohorts.has_real_jobs || project.database ||
                       (!is_from_history(project) && is_there(project.folder / "cgi-bin"));
  }
  Inquest(const Inquest&) = delete;
  Inquest& operator=(const Inquest&) = delete;

  CohortTally cohorts;
  std::vector<Case> cases;  ///< They point into `cohorts`.
  bool is_sent_by_boinc = false;
};

/// Whom a condition would refuse.
struct Toll {
  std::int64_t refused = 0;
  std::int64_t left_without = 0;

  void operator+=(const Toll& other) {
    refused += other.refused;
    left_without += other.left_without;
  }
};

struct Consequences {
  Toll alone;   ///< When only the failing versions get the condition,
  Toll shared;  ///< and when their class does.
  std::int64_t working = 0;
  std::int64_t working_elsewhere = 0;
  std::int64_t working_with_classmates = 0;
};

class ConsequenceTally {
 public:
  ConsequenceTally(const Project& project, const std::vector<Case>& cases, bool is_sent_by_boinc)
      : of_cases(cases.size()),
        project_(&project),
        cases_(&cases),
        is_sent_by_boinc_(is_sent_by_boinc) {}

  void add(const Member& member) {
    if (is_anonymous(member.host)) return;
    const Patient patient(*project_, member);
    for (std::size_t at = 0; at < of_cases.size(); ++at) {
      const Case& one = (*cases_)[at];
      count_successes(patient, one, of_cases[at]);
      if (!one.diagnosis.suspect) continue;
      of_cases[at].alone += toll_on(patient, *one.diagnosis.suspect, one.versions);
      of_cases[at].shared += toll_on(patient, *one.diagnosis.suspect, one.classmates);
    }
  }

  void merge(const ConsequenceTally& other) {
    for (std::size_t at = 0; at < of_cases.size(); ++at) {
      const Consequences& part = other.of_cases[at];
      of_cases[at].alone += part.alone;
      of_cases[at].shared += part.shared;
      of_cases[at].working += part.working;
      of_cases[at].working_elsewhere += part.working_elsewhere;
      of_cases[at].working_with_classmates += part.working_with_classmates;
    }
  }

  std::vector<Consequences> of_cases;

 private:
  static void count_successes(const Patient& patient, const Case& one, Consequences& sums) {
    bool inside = false;
    bool outside = false;
    bool with_classmate = false;
    for (const TrackRecord& record : patient.records()) {
      const bool is_own = is_among(one.versions, record.version);
      if (record.fails() || (!is_own && !is_among(one.classmates, record.version))) continue;
      const std::optional<Suspect>& suspect = one.diagnosis.suspect;
      const bool caught = suspect && suspect->catches(patient.question().host(), *record.setup);
      inside |= is_own && caught;
      outside |= is_own && !caught;
      with_classmate |= !is_own && caught;
    }
    sums.working += inside ? 1 : 0;
    sums.working_elsewhere += outside && !inside ? 1 : 0;
    sums.working_with_classmates += with_classmate ? 1 : 0;
  }

  [[nodiscard]] Toll toll_on(const Patient& patient, const Suspect& suspect,
                             const VersionList& touched) const {
    const Question& question = patient.question();
    for (const AppVersion* version : touched) {
      const std::optional<DeviceSetup> setup = patient.setup_for(*version);
      if (!setup || version->is_hidden || !suspect.catches(question.host(), *setup)) continue;
      if (is_from_history(*project_)) return {1, 0};
      const App& app = find_app(*project_, version->app);
      const bool has_other = std::ranges::any_of(app.versions, [&](const AppVersion& other) {
        if (is_among(touched, &other) || resource_of(question, other) != setup->resource) {
          return false;
        }
        // BOINC loads only the highest version of a class, and a need leaves the version in it.
        if (is_sent_by_boinc_ && other.plan_class == version->plan_class &&
            other.platform == version->platform) {
          return !suspect.is_need() && may_be_sent_again(app, other) &&
                 patient.setup_for(other).has_value();
        }
        return judge_version(question, app, other).outcome == Outcome::pass;
      });
      return {1, has_other ? 0 : 1};
    }
    return {};
  }

  const Project* project_;
  const std::vector<Case>* cases_;
  bool is_sent_by_boinc_;
};

std::vector<HostId> failing_hosts_of(const Case& one) {
  std::set<HostId> hosts;
  for (const FailingHost* host : one.diagnosis.hosts) hosts.insert(host->id);
  return {hosts.begin(), hosts.end()};
}

/// With the first host that has it.
std::pair<Symptom, HostId> commonest_symptom_of(const Case& one) {
  std::map<Symptom, std::set<HostId>> by_symptom;
  for (const FailingHost* host : one.diagnosis.hosts) by_symptom[host->symptom].insert(host->id);
  const auto& [symptom, with_it] = *std::ranges::max_element(
      by_symptom, {}, [](const auto& entry) { return entry.second.size(); });
  return {symptom, *with_it.begin()};
}

std::string name_of_case(const Case& one) {
  const AppVersion& first = *one.versions.front();
  const Diagnosis& diagnosis = one.diagnosis;
  const std::string mark = diagnosis.suspect ? diagnosis.suspect->words()
                           : !diagnosis.weak_spot.empty()
                               ? "weak spot"
                               : text_of(commonest_symptom_of(one).first);
  return fmt::format("{} {}: {}", first.app, label_of(first), mark);
}

void add_witnesses(const Store& store, const Case& one, FailureCause& cause) {
  std::set<std::string_view> accounts;
  std::set<std::string_view> networks;
  for (const FailingHost* host : one.diagnosis.hosts) {
    accounts.insert(host->account);
    if (!host->network.empty()) networks.insert(host->network);
    cause.failures += host->failures;
  }
  cause.hosts = failing_hosts_of(one);
  cause.accounts = std::ssize(accounts);
  cause.addresses = std::ssize(networks);
  const auto [symptom, witness] = commonest_symptom_of(one);
  cause.symptom = symptom;
  for (const AppVersion* version : one.versions) {
    cause.versions.push_back(key_of(build_of(*version)));
    if (cause.example.empty()) cause.example = example_of(store, witness, *version, symptom);
  }
}

std::string summary_of_case(const Case& one, const FailureCause& cause) {
  const AppVersion& first = *one.versions.front();
  const std::string subject =
      one.versions.size() == 1
          ? fmt::format("{} {} fails", first.app, label_of(first))
          : fmt::format("{} versions of the class {} fail", one.versions.size(), first.plan_class);
  const std::string symptom = text_of(cause.symptom);
  if (const std::optional<Suspect>& suspect = one.diagnosis.suspect) {
    return fmt::format("{} {}: {}", subject, suspect->words(), symptom);
  }
  if (!one.diagnosis.weak_spot.empty()) {
    return fmt::format("{} {}: {}", subject, one.diagnosis.weak_spot, symptom);
  }
  if (cause.working_elsewhere == 0) {
    return fmt::format("{} on every host that has run it: {}", subject, symptom);
  }
  return fmt::format("{} on {} and works on {}, and no condition tells them apart: {}", subject,
                     counted(cause.hosts.size(), "host"), with_commas(cause.working_elsewhere),
                     symptom);
}

std::string refusal_text_of(const FailureCause& cause, const Project& project) {
  const std::string refused = counted(cause.refused_hosts, "host");
  const std::string works =
      fmt::format("The version works on {} of them, and on {} besides.",
                  with_commas(cause.working_hosts), counted(cause.working_elsewhere, "host"));
  if (is_from_history(project)) {
    return fmt::format("The condition would refuse {} of those that have run it. {}", refused,
                       works);
  }
  return fmt::format(
      "The condition would refuse {}, and leave {} of them with no version for that processor. {}",
      refused, with_commas(cause.left_without), works);
}

/// Whether the condition may hold for the classmates too.
bool fits_class(const Case& one, const Consequences& sums) {
  return !one.classmates.empty() &&
         failing_per_working * sums.working_with_classmates <= std::ssize(failing_hosts_of(one));
}

std::int64_t figure_of(const Consequences& sums, bool is_shared, CauseFigure figure) {
  const Toll& toll = is_shared ? sums.shared : sums.alone;
  if (figure == CauseFigure::refused) return toll.refused;
  if (figure == CauseFigure::left_without) return toll.left_without;
  return figure == CauseFigure::working ? sums.working : sums.working_elsewhere;
}

void add_proposal(const Project& project, const Case& one, const Consequences& sums,
                  bool is_sent_by_boinc, FailureCause& cause) {
  const Suspect& suspect = *one.diagnosis.suspect;
  cause.trait = suspect.trait();
  if (suspect.kind == SuspectKind::driver_range) {
    cause.driver = suspect.driver_maker;
    cause.first_driver = to_string(suspect.first_driver);
    cause.last_driver = to_string(suspect.last_driver);
  }
  if (suspect.kind == SuspectKind::driver_range || suspect.kind == SuspectKind::model) {
    cause.device = suspect.name;
  }
  const bool is_shared = fits_class(one, sums);
  cause.proposal = proposal_for(suspect, project, *one.versions.front(),
                                {!is_shared && !suspect.is_need(), is_sent_by_boinc});
  cause.refused_hosts = figure_of(sums, is_shared, CauseFigure::refused);
  cause.left_without = figure_of(sums, is_shared, CauseFigure::left_without);
  cause.working_hosts = sums.working;
  cause.refusal_text = refusal_text_of(cause, project);
}

}  // namespace

std::vector<FailureCause> find_causes(const Store& store, const Project& project,
                                      CauseThresholds least, Sweep sweep) {
  const Inquest inquest(store, project, least, sweep);
  ConsequenceTally consequences(project, inquest.cases, inquest.is_sent_by_boinc);
  sweep.sample = 0;
  if (!inquest.cases.empty()) tally_fleet(store, sweep, consequences);

  std::vector<FailureCause> causes;
  for (std::size_t at = 0; at < inquest.cases.size(); ++at) {
    const Case& one = inquest.cases[at];
    const Consequences& sums = consequences.of_cases[at];
    FailureCause cause{.name = name_of_case(one),
                       .blame = one.diagnosis.blame,
                       .resource = one.resource,
                       .working_elsewhere = sums.working_elsewhere};
    add_witnesses(store, one, cause);
    cause.summary = summary_of_case(one, cause);
    cause.advice = advice_for(cause.symptom);
    if (cause.blame == Blame::build) {
      const std::string_view remedy = cause.advice;
      cause.advice = fmt::format("The build itself is at fault. {}",
                                 remedy.empty() ? "Mend it, or deprecate this version." : remedy);
    }
    if (cause.blame == Blame::unknown && cause.advice.empty()) {
      cause.advice = "No condition is proposed, since it would refuse too many hosts that work.";
    }
    if (one.diagnosis.suspect) add_proposal(project, one, sums, inquest.is_sent_by_boinc, cause);
    causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(causes, std::greater(), &FailureCause::accounts);
  return causes;
}

HostTest counts_for_cause(const Store& store, const Project& project, std::string_view name,
                          CauseFigure figure, const Sweep& sweep) {
  const auto inquest = std::make_shared<Inquest>(store, project, CauseThresholds{}, sweep);
  std::vector<Case>& cases = inquest->cases;
  std::erase_if(cases, [&](const Case& one) { return name_of_case(one) != name; });
  if (cases.empty()) return [](const Member&) { return false; };
  if (figure == CauseFigure::failing) {
    return [ids = failing_hosts_of(cases.front())](const Member& member) {
      return std::ranges::binary_search(ids, member.id);
    };
  }
  const ConsequenceTally blank(project, cases, inquest->is_sent_by_boinc);
  ConsequenceTally all = blank;
  Sweep whole = sweep;
  whole.sample = 0;
  tally_fleet(store, whole, all);
  const bool is_shared = fits_class(cases.front(), all.of_cases.front());
  // `blank` points into the inquest, which must therefore stay.
  return [inquest, blank, is_shared, figure](const Member& member) {
    ConsequenceTally own = blank;
    own.add(member);
    return figure_of(own.of_cases.front(), is_shared, figure) > 0;
  };
}

}  // namespace hostfit::server
