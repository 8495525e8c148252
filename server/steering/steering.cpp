#include "steering/steering.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "catalog/boinc_listing.hpp"
#include "catalog/project_files.hpp"
#include "decide/answer.hpp"
#include "decide/preferences.hpp"
#include "decide/ranking.hpp"
#include "decide/rollout.hpp"
#include "steering/class_export.hpp"
#include "steering/loaded_versions.hpp"
#include "steering/views.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

/// What a BOINC client keeps of a version's command line.
constexpr std::size_t max_command_line_bytes = 255;

/// Whether BOINC, by what is known of the account and its database, would not send the version.
bool boinc_holds_back(const Question& question, const App& app, const AppVersion& version) {
  const bool knows_account = !question.context().project_preferences.empty();
  if ((version.beta || app.beta) && knows_account && !takes_beta(question)) return true;
  const BoincListing* const database = question.project().database.get();
  if (database == nullptr || (!version.min_client && !version.max_client)) return false;
  const ListedVersion* const row = find_listed(*database, version);
  const Version client = question.host().client.version.value_or(Version{});
  return row != nullptr && (client < client_version_of(row->min_client) ||
                            (row->max_client != 0 && client > client_version_of(row->max_client)));
}

/// Whether nothing that is left to BOINC can keep the version from a host that has its mark.
bool is_sure_to_be_sent(const Question& question, const App& app, const AppVersion& version) {
  const Project& project = question.project();
  if (!project.database || app.homogeneous_app_version || app.beta || version.beta ||
      boinc_holds_back(question, app, version)) {
    return false;
  }
  const std::shared_ptr<const PlanClass> whole = project.classes.find(version.plan_class);
  return hostfit_part_of(whole) == whole;
}

const AppVersion* version_with_key(const App& app, const VersionKey& key) {
  const auto found = std::ranges::find_if(app.versions, [&](const AppVersion& version) {
    return version.number == key.number && version.platform == key.platform &&
           version.plan_class == key.plan_class;
  });
  return found == app.versions.end() ? nullptr : &*found;
}

void add_words(SentVersion& sent, const std::string& words) {
  std::string& line = sent.command_line;
  // A scheduler that still has its built-in classes may have said the same.
  if (words.empty() || line.ends_with(words)) return;
  const std::string whole = trim(line).empty() ? words : line + ' ' + words;
  sent.words_are_lost = whole.size() > max_command_line_bytes;
  if (!sent.words_are_lost) line = whole;
}

}  // namespace

/// Judges versions for one host, leaving it to BOINC whether the account takes beta versions and
/// which resources it allows. Those preferences are unknown at a first request, and may have
/// changed since the last.
class VersionJudge {
 public:
  VersionJudge(const Project& steered, const Question& question) : question_(steered, question) {}

  [[nodiscard]] const Question& question() const { return question_; }

  bool passes(const App& app, const AppVersion& version) {
    const bool preferences_matter =
        version.beta || app.beta || preference_against(question_, resource_of(question_, version));
    const Question& asked = preferences_matter ? taking_all() : question_;
    return judge_version(asked, app, version).outcome == Outcome::pass;
  }

 private:
  const Question& taking_all() {
    if (taking_all_) return *taking_all_;
    Circumstances circumstances = question_.circumstances();
    circumstances.terms.takes_beta = true;
    circumstances.terms.project_preferences.reset();
    circumstances.account.project_preferences.clear();
    return taking_all_.emplace(question_.project(), question_.host(), std::move(circumstances));
  }

  Question question_;
  std::optional<Question> taking_all_;
};

/// Decides class after class for one host.
class Steering::Marker {
 public:
  Marker(const Project& steered, const Question& question) : judge_(steered, question) {}

  // Only the likeliest versions of a class decide. A beta version or a retired one must not keep
  // the class from a host for which BOINC would choose another.
  void consider(const std::string& name, const SteeredClass& steered) {
    Likelihood likeliest = Likelihood::never;
    for (const Member& member : steered.members) likeliest = std::max(likeliest, chance_of(member));
    if (likeliest == Likelihood::never) {
      // BOINC may know a version that the project does not show, or a Docker variant.
      const Question& question = judge_.question();
      const Verdict verdict = evaluate(*steered.rules, question.facts(), question.context());
      if (verdict.outcome == Outcome::pass) spare_.push_back(name);
      return;
    }
    // BOINC may load such a version before the database is read again, and nobody has judged it.
    if (likeliest == Likelihood::unlisted) return;
    Conflict found{};
    for (const Member& member : steered.members) {
      if (chance_of(member) != likeliest) continue;
      (passes(member) ? found.passing : found.refused) = member.version;
    }
    if (found.refused == nullptr) {
      (likeliest == Likelihood::retired ? spare_ : marks_.classes).push_back(name);
    } else if (found.passing != nullptr && likeliest == Likelihood::live) {
      marks_.conflicts.push_back(found);
    }
  }

  // BOINC prefers the version of which it has timings, so it might never send the one in rollout.
  void make_way_for_rollouts(const Steering& steering) {
    const Question& question = judge_.question();
    if (!question.project().database || !has_rollout(question.project())) return;
    for (const Ruling& ruling : decide(question).rulings) {
      const AppVersion* const chosen = ruling.choice ? ruling.choice->version : nullptr;
      if (chosen == nullptr || !chosen->rollout_percent || !marks_.has(chosen->plan_class) ||
          !is_sure_to_be_sent(question, *ruling.app, *chosen)) {
        continue;
      }
      const auto can_be_spared = [&](const Member& member) {
        return chance_of(member) == Likelihood::never ||
               (member.app == ruling.app && member.version->number < chosen->number &&
                resource_of(question, *member.version) == ruling.resource);
      };
      std::erase_if(marks_.classes, [&](const std::string& name) {
        return std::ranges::all_of(steering.classes_.at(name).members, can_be_spared);
      });
    }
  }

  Marks finish() {
    marks_.classes.insert(marks_.classes.end(), spare_.begin(), spare_.end());
    return std::move(marks_);
  }

 private:
  enum class Likelihood { never, unlisted, retired, held_back, live };

  [[nodiscard]] Likelihood chance_of(const Member& member) const {
    const Question& question = judge_.question();
    if (!platform_rank(question.host(), member.version->platform)) return Likelihood::never;
    if (member.is_unlisted) return Likelihood::unlisted;
    if (!member.is_loaded) return Likelihood::retired;
    return boinc_holds_back(question, *member.app, *member.version) ? Likelihood::held_back
                                                                    : Likelihood::live;
  }

  bool passes(const Member& member) {
    if (member.is_loaded) return judge_.passes(*member.app, *member.version);
    return class_verdict(judge_.question(), *member.version).outcome == Outcome::pass;
  }

  VersionJudge judge_;
  Marks marks_;
  std::vector<std::string> spare_;
};

bool Marks::has(std::string_view plan_class) const {
  return std::ranges::find(classes, plan_class) != classes.end();
}

Steering::Steering(const Project& project)
    : loaded_(as_boinc_loads(project)),
      steered_(steered_view(project)),
      unsteered_(unsteered_view(project)) {
  const ClassExport exported = export_classes(project);
  for (const std::string& name : exported.names) {
    classes_[name].rules = hostfit_part_of(project.classes.find(name));
  }
  for (std::size_t index = 0; index < project.apps.size(); ++index) {
    const App& app = steered_.apps[index];
    const std::vector<bool> loaded = loaded_by_boinc(project, project.apps[index]);
    for (std::size_t place = 0; place < loaded.size(); ++place) {
      const AppVersion& version = app.versions[place];
      const auto steered = classes_.find(version.plan_class);
      if (steered == classes_.end()) continue;
      const bool is_unlisted =
          project.database && find_listed(*project.database, version) == nullptr;
      if (loaded[place] || is_unlisted || app.homogeneous_app_version) {
        steered->second.members.push_back({&app, &version, loaded[place], is_unlisted});
      }
    }
  }
  steering_drift_ = exported.objections();
  std::ranges::move(drift_from(exported, project), std::back_inserter(steering_drift_));
  if (has_export_in_place(project)) {
    watching_drift_.emplace_back(
        "BOINC sends no version that has a class, because plan_class_spec.xml is the exported file "
        "and no host is marked; serve with --steer, or run `hostfit-server export-classes "
        "--uninstall PROJECT`.");
  }
}

Marks Steering::marks_for(const Question& question) const {
  if (is_anonymous(question.host())) return {};
  Marker marker(steered_, question);
  for (const auto& [name, steered] : classes_) marker.consider(name, steered);
  marker.make_way_for_rollouts(*this);
  return marker.finish();
}

SentVersion Steering::judge_sent(const Question& question, const VersionKey& key,
                                 const SentUsage& usage) const {
  VersionJudge judge(steered_, question);
  const auto app = std::ranges::find(steered_.apps, key.app, &App::name);
  const AppVersion* version = app != steered_.apps.end() ? version_with_key(*app, key) : nullptr;
  SentVersion sent{.is_known = version != nullptr, .command_line = usage.command_line};
  AppVersion unknown{.plan_class = key.plan_class};
  if (version == nullptr) {
    if (!key.plan_class.empty())
      unknown.rules = hostfit_part_of(steered_.classes.find(key.plan_class));
    version = &unknown;
  }
  sent.content_id = version->content_id;
  Verdict verdict = class_verdict(judge.question(), *version);
  if (verdict.outcome != Outcome::pass) {
    sent.setup.resource = resource_of(judge.question(), *version);
    return sent;
  }
  sent.passes = !sent.is_known || version->deprecated || judge.passes(*app, *version);
  sent.setup = setup_of(question.host(), verdict);
  // The app must be told the CPUs that BOINC has set aside for it.
  verdict.usage.avg_ncpus = usage.avg_ncpus.value_or(verdict.usage.avg_ncpus);
  if (version->rules) add_words(sent, words_beyond_boinc(*version->rules, verdict));
  return sent;
}

bool Steering::must_not_be_resent(const VersionKey& key, const Marks& marks) const {
  if (key.plan_class.empty() || marks.has(key.plan_class)) return false;
  const auto app = std::ranges::find(steered_.apps, key.app, &App::name);
  return app != steered_.apps.end() && app->homogeneous_app_version;
}

const std::vector<std::string>& Steering::drift(GatewayMode mode) const {
  return mode == GatewayMode::steer ? steering_drift_ : watching_drift_;
}

}  // namespace hostfit::server
