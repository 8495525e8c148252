#include "fleet/coverage.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "catalog/rules.hpp"
#include "decide/answer.hpp"
#include "decide/bars.hpp"
#include "engine/build_needs.hpp"
#include "fleet/class_tally.hpp"
#include "fleet/gap_tally.hpp"
#include "fleet/hardware.hpp"
#include "fleet/walk.hpp"
#include "hostfit/plan_classes/inspection.hpp"

namespace hostfit::server {
namespace {

/// What one of a host's resources gets, from worst to best.
enum class Provision { no_build, refused, unknown, served };

struct Processor {
  std::string_view resource;
  Provision provision = Provision::no_build;
  Flops used;  ///< The most that any version can use of it.
};

/// One host's processors, each with the best that it has been offered so far.
class Offers {
 public:
  explicit Offers(const Question& question) : host_(question.host()) {
    for (const std::string_view resource : question.resources()) processors_.push_back({resource});
  }

  [[nodiscard]] const std::vector<Processor>& processors() const { return processors_; }
  [[nodiscard]] Provision best() const { return best_; }
  [[nodiscard]] bool is_idle() const { return best_ < Provision::unknown; }

  [[nodiscard]] Flops used() const {
    Flops total;
    for (const Processor& processor : processors_) total = total + processor.used;
    return total;
  }

  void note(std::string_view resource, Provision provision, Flops used = {}) {
    best_ = std::max(best_, provision);
    const auto found = std::ranges::find(processors_, resource, &Processor::resource);
    if (found == processors_.end()) return;
    found->provision = std::max(found->provision, provision);
    found->used = std::max(found->used, used);
  }

  void note(std::string_view resource, const Verdict& verdict) {
    if (verdict.outcome == Outcome::pass) {
      note(resource, Provision::served, capacity(host_, verdict));
    } else {
      note(resource, verdict.outcome == Outcome::unknown ? Provision::unknown : Provision::refused);
    }
  }

 private:
  const Host& host_;
  std::vector<Processor> processors_;
  Provision best_ = Provision::no_build;
};

struct ReachTally {
  Sum served;
  std::uint64_t unknown = 0;

  void add(Provision provision, Flops used) {
    if (provision == Provision::served) served.add(used);
    if (provision == Provision::unknown) ++unknown;
  }
  void merge(const ReachTally& other) {
    served.merge(other.served);
    unknown += other.unknown;
  }
};

class AppTally {
 public:
  explicit AppTally(const App& app)
      : app_(&app), able_(app.versions.size()), chosen_(app.versions.size()) {
    for (const AppVersion& version : app.versions) {
      lacking_.emplace_back(version.rules ? count_of_needs(*version.rules) : 0);
    }
  }

  void add(const Question& question, Offers& offers) {
    const Host& host = question.host();
    Provision best = is_anonymous(host) ? Provision::no_build : judge_versions(question, offers);
    Flops used;
    for (const Ruling& ruling : decide(question, {app_, 1}).rulings) {
      const std::optional<Choice>& choice = ruling.choice;
      if (!choice) continue;
      const Flops speed = capacity(host, choice->verdict);
      if (choice->version != nullptr) chosen_[choice->version - app_->versions.data()].add(speed);
      offers.note(ruling.resource, Provision::served, speed);
      best = Provision::served;
      used = used + speed;
    }
    reach_.add(best, used);
  }

  void merge(const AppTally& other) {
    reach_.merge(other.reach_);
    for (std::size_t at = 0; at < able_.size(); ++at) {
      able_[at].merge(other.able_[at]);
      chosen_[at].merge(other.chosen_[at]);
      std::ranges::transform(lacking_[at], other.lacking_[at], lacking_[at].begin(), std::plus());
    }
  }

  [[nodiscard]] AppCoverage coverage(const Scale& scale) const {
    AppCoverage coverage{app_->name, scale(reach_.served), scale(reach_.unknown)};
    for (std::size_t at = 0; at < able_.size(); ++at) {
      const AppVersion& version = app_->versions[at];
      coverage.versions.push_back({version.number, version.platform, version.plan_class,
                                   version.fault, scale(able_[at].served), scale(chosen_[at]),
                                   scale(able_[at].unknown), need_steps(at, scale)});
    }
    return coverage;
  }

 private:
  /// Counts who is able to run each version. Only a choice makes a host served.
  Provision judge_versions(const Question& question, Offers& offers) {
    const Host& host = question.host();
    Provision best = Provision::no_build;
    for (std::size_t at = 0; at < able_.size(); ++at) {
      const AppVersion& version = app_->versions[at];
      if (judge_platform({question, *app_, version}) == Outcome::fail) continue;
      const Verdict verdict = judge_version(question, *app_, version);
      if (verdict.outcome == Outcome::pass) able_[at].served.add(capacity(host, verdict));
      const bool unknown = verdict.outcome == Outcome::unknown;
      if (unknown) ++able_[at].unknown;
      if (verdict.outcome == Outcome::fail && !lacking_[at].empty()) blame_need(question, at);
      if (version.deprecated) continue;
      const Provision provision = unknown ? Provision::unknown : Provision::refused;
      offers.note(resource_of(question, version), provision);
      best = std::max(best, provision);
    }
    return best;
  }

  /// Counts the host against the first need that it lacks, if nothing but needs refuses it.
  void blame_need(const Question& question, std::size_t at) {
    const AppVersion& version = app_->versions[at];
    const auto need = first_lacking_need(*version.rules, question.facts(), question.context());
    if (need && judge_bars({question, *app_, version}, true) == Outcome::pass)
      ++lacking_[at][*need];
  }

  [[nodiscard]] std::vector<FunnelStep> need_steps(std::size_t at, const Scale& scale) const {
    const std::vector<std::uint64_t>& lacking = lacking_[at];
    if (lacking.empty()) return {};
    const std::vector<Requirement> all = requirements(*app_->versions[at].rules);
    std::uint64_t remaining = std::reduce(lacking.begin(), lacking.end(), able_[at].served.hosts);
    std::vector<FunnelStep> steps;
    for (const Requirement& need : std::span(all).last(lacking.size())) {
      const std::uint64_t refused = lacking[steps.size()];
      remaining -= refused;
      steps.push_back({need.tag, need.text, scale(refused), 0, scale(remaining)});
    }
    return steps;
  }

  const App* app_;
  ReachTally reach_;
  std::vector<ReachTally> able_;
  std::vector<Sum> chosen_;
  std::vector<std::vector<std::uint64_t>> lacking_;  ///< For each version, and each of its needs.
};

class CoverageTally {
 public:
  explicit CoverageTally(const Project& project) : project_(&project) {
    for (const std::string& name : classes_in_use(project)) {
      classes_.emplace_back(project.classes, name);
    }
    for (const App& app : project.apps) apps_.emplace_back(app);
  }

  /// Counts the host for each class and app, and tells what its processors are offered.
  Offers judge(const Question& question) {
    Offers offers(question);
    for (ClassTally& tally : classes_) {
      const Verdict verdict = tally.add(question.facts(), question.context());
      if (apps_.empty()) offers.note(resource_of(tally.rules(), question.facts()), verdict);
    }
    for (AppTally& tally : apps_) tally.add(question, offers);
    return offers;
  }

  /// Why the processor gets no work, if that is known and a build could change it.
  [[nodiscard]] std::optional<GapKind> gap_of(const Host& host, const Processor& processor) const {
    // No build of the project's would reach a host that brings its own.
    if (processor.provision >= Provision::unknown || (!apps_.empty() && is_anonymous(host))) {
      return std::nullopt;
    }
    if (!has_working_driver(host, processor.resource)) return GapKind::no_driver;
    return processor.provision == Provision::refused ? GapKind::refused : GapKind::no_build;
  }

  void add(const Member& member) {
    const Host& host = member.host;
    const Question question(*project_, host, member.circumstances);
    const Offers offers = judge(question);
    everything_.add(capacity(host, cpu_resource) + gpu_capacity(host));
    reach_.add(offers.best(), offers.used());
    for (const Processor& processor : offers.processors()) {
      if (const std::optional<GapKind> kind = gap_of(host, processor)) {
        gaps_.add(member.id, host, processor.resource, *kind, offers.is_idle());
      }
    }
  }

  void merge(const CoverageTally& other) {
    everything_.merge(other.everything_);
    reach_.merge(other.reach_);
    gaps_.merge(other.gaps_);
    for (std::size_t at = 0; at < classes_.size(); ++at) classes_[at].merge(other.classes_[at]);
    for (std::size_t at = 0; at < apps_.size(); ++at) apps_[at].merge(other.apps_[at]);
  }

  [[nodiscard]] Coverage coverage(const Store& store, const Extent& extent) const {
    const Scale scale(extent);
    Coverage coverage{.extent = extent,
                      .flops = scale(everything_).flops,
                      .served = scale(reach_.served),
                      .unknown = scale(reach_.unknown),
                      .unserved = scale(everything_.hosts - reach_.served.hosts - reach_.unknown),
                      .gaps = gaps_.largest(store, scale),
                      .faults = faults_of(*project_)};
    for (const ClassTally& tally : classes_) {
      coverage.classes.push_back(tally.coverage(scale));
      std::ranges::move(tally.refusals(scale), std::back_inserter(coverage.refusals));
    }
    std::ranges::stable_sort(coverage.refusals, std::greater(), &Obstacle::hosts);
    for (const AppTally& tally : apps_) coverage.apps.push_back(tally.coverage(scale));
    return coverage;
  }

 private:
  const Project* project_;
  Sum everything_;
  ReachTally reach_;
  std::vector<ClassTally> classes_;
  std::vector<AppTally> apps_;
  GapTally gaps_;
};

}  // namespace

Coverage measure_coverage(const Store& store, const Project& project, const Sweep& sweep) {
  CoverageTally tally(project);
  const Extent extent = tally_fleet(store, sweep, tally);
  return tally.coverage(store, extent);
}

HostTest is_reached(const Project& project, Outcome outcome) {
  return [&project, outcome, tally = CoverageTally(project)](const Member& member) mutable {
    const Provision best = tally.judge(Question(project, member.host, member.circumstances)).best();
    if (best == Provision::served) return outcome == Outcome::pass;
    return outcome == (best == Provision::unknown ? Outcome::unknown : Outcome::fail);
  };
}

HostTest is_in_gap(const Project& project, std::string resource, GapKind kind, GapFigure figure,
                   LabelTest fits) {
  return [&project, resource = std::move(resource), kind, figure, fits = std::move(fits),
          tally = CoverageTally(project)](const Member& member) mutable {
    if (figure == GapFigure::platforms && !fits(gap_platform_of(member.host))) return false;
    if (figure == GapFigure::models && !fits(model_of(member.host, resource))) return false;
    const Question question(project, member.host, member.circumstances);
    const Offers offers = tally.judge(question);
    if (figure == GapFigure::idle && !offers.is_idle()) return false;
    return std::ranges::any_of(offers.processors(), [&](const Processor& processor) {
      return processor.resource == resource && tally.gap_of(member.host, processor) == kind;
    });
  };
}

}  // namespace hostfit::server
