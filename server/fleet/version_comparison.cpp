#include <fmt/format.h>

#include <algorithm>

#include "decide/answer.hpp"
#include "decide/ranking.hpp"
#include "decide/setbacks.hpp"
#include "fleet/app_pair.hpp"
#include "fleet/comparison.hpp"
#include "fleet/hardware.hpp"

namespace hostfit::server {
namespace {

/// In place of a version's number: the host brings its own.
constexpr int own_build = -2;

/// What one resource of one host gets of one app, on both sides.
class Slot {
 public:
  /// A side that lacks the app has no ruling.
  Slot(const AppPair& pair, const Both<const Question*>& questions,
       const Both<const Ruling*>& rulings, std::string_view resource)
      : pair_(pair), questions_(questions), resource_(resource) {
    for (const Side side : {Side::before, Side::after}) {
      const App* app = pair.apps[side];
      if (rulings[side] == nullptr) continue;
      choices_[side] = rulings[side]->choice ? &*rulings[side]->choice : nullptr;
      undecided_[side] = rulings[side]->undecided;
      if (!choices_[side]) continue;
      const AppVersion* version = choices_[side]->version;
      places_[side] = version ? pair.places[side][version - app->versions.data()] : own_build;
    }
  }

  [[nodiscard]] bool has_choice() const { return choices_.before || choices_.after; }

  [[nodiscard]] std::optional<Difference> difference() const {
    const auto& [before, after] = choices_;
    // Whichever version it truly gets on one side, it surely gets none on the other.
    if (before && !after && !undecided_.after) return one_sided(Effect::lost, Side::before);
    if (after && !before && !undecided_.before) return one_sided(Effect::gained, Side::after);
    if (undecided_.before || undecided_.after) return doubt();
    if (!before) return std::nullopt;
    if (places_.before != places_.after || before->own != after->own) {
      return found(Effect::changed, places_, why_replaced(), after->verdict);
    }
    if (places_.after == own_build || !differ_in_usage(pair_.versions[places_.after].rules(),
                                                       {before->verdict, after->verdict})) {
      return std::nullopt;
    }
    return found(Effect::changed, places_, {Cause::Kind::usage}, after->verdict);
  }

 private:
  [[nodiscard]] const Host& host() const { return questions_.after->host(); }

  [[nodiscard]] Difference found(Effect effect, Both<int> places, Cause cause,
                                 const Verdict& verdict) const {
    return {{effect, 0, places, cause, std::string(resource_)}, capacity(host(), verdict)};
  }

  [[nodiscard]] Difference one_sided(Effect effect, Side chosen) const {
    const Cause cause = obstacle(places_[chosen], opposite(chosen)).value_or(Cause{});
    return found(effect, places_, cause, choices_[chosen]->verdict);
  }

  /// Why `side` cannot send the version, or does not know whether it can.
  [[nodiscard]] std::optional<Cause> obstacle(int place, Side side) const {
    if (pair_.apps[side] == nullptr) return Cause{Cause::Kind::absent, side};
    if (place == own_build) return std::nullopt;
    const AppVersion* version = pair_.versions[place].versions[side];
    if (version == nullptr) return Cause{Cause::Kind::absent, side};
    const Candidate candidate{*questions_[side], *pair_.apps[side], *version};
    const std::span<const Bar> all = bars();
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at].judge(candidate) == Outcome::pass) continue;
      return Cause{Cause::Kind::bar, side, static_cast<std::uint8_t>(at)};
    }
    const Question& question = candidate.question;
    const Verdict verdict = class_verdict(question, *version);
    if (verdict.outcome != Outcome::pass)
      return deciding_condition(*version->rules, question, side);
    const auto setback = question.history().standing(build_of(*version), verdict).setback();
    if (!setback) return std::nullopt;
    return Cause{Cause::Kind::setback, side, static_cast<std::uint8_t>(*setback)};
  }

  /// A rule that turns the old version away says most; then whatever let the new one in.
  [[nodiscard]] Cause why_replaced() const {
    const std::optional<Cause> went = obstacle(places_.before, Side::after);
    if (went && went->kind != Cause::Kind::absent) return *went;
    return obstacle(places_.after, Side::before).value_or(went.value_or(Cause{}));
  }

  /// The first version on `side` whose verdict for this resource is `wanted`.
  [[nodiscard]] std::optional<int> first_with(Outcome wanted, Side side, bool touched_only) const {
    for (const int place : pair_.places[side]) {
      if (touched_only && !pair_.versions[place].is_touched) continue;
      const AppVersion& version = *pair_.versions[place].versions[side];
      if (resource_of(*questions_[side], version) != resource_) continue;
      if (judge_version(*questions_[side], *pair_.apps[side], version).outcome == wanted)
        return place;
    }
    return std::nullopt;
  }

  /// A missing fact matters only if the host might run a version that the change touches.
  [[nodiscard]] std::optional<Difference> doubt() const {
    if (auto difference = unknown_version(true)) return difference;
    const bool touched = first_with(Outcome::pass, Side::after, true) ||
                         first_with(Outcome::pass, Side::before, true);
    return touched ? unknown_version(false) : std::nullopt;
  }

  [[nodiscard]] std::optional<Difference> unknown_version(bool touched_only) const {
    for (const Side side : {Side::after, Side::before}) {
      const std::optional<int> place = first_with(Outcome::unknown, side, touched_only);
      if (!place) continue;
      Both<int> places{ChangeKey::nothing, ChangeKey::nothing};
      Cause cause = obstacle(*place, side).value_or(Cause{});
      if (host().platforms.empty()) {
        // Every version on either side is equally in doubt, so such hosts make one group.
        cause.side = Side::after;
      } else {
        places[side] = *place;
      }
      return found(Effect::unknown, places, cause, {.usage = {.resource = resource_}});
    }
    return std::nullopt;
  }

  const AppPair& pair_;
  Both<const Question*> questions_;
  std::string_view resource_;
  Both<const Choice*> choices_;
  Both<bool> undecided_;
  Both<int> places_{ChangeKey::nothing, ChangeKey::nothing};
};

std::string label_at(const AppPair& pair, int place) {
  if (place == ChangeKey::nothing) return {};
  return place == own_build ? "the volunteer's own build" : label_of(pair.versions[place].either());
}

void describe_bar(const Cause& cause, std::string_view version, FleetChange& change) {
  change.tag = cause.kind == Cause::Kind::bar ? std::string(bars()[cause.index].tag)
                                              : std::string(tag_of(Setback{cause.index}));
  if (change.effect == Effect::unknown) {
    change.cause = fmt::format("the source cannot settle: {}", change.tag);
  } else {
    change.cause = fmt::format("{} is {} held back by {}", version,
                               cause.side == Side::after ? "now" : "no longer", change.tag);
  }
}

Answer answer_for(const Question& question, const App* app) {
  return app != nullptr ? decide(question, {app, 1}) : Answer{};
}

const Ruling* ruling_on(const Answer& answer, std::string_view resource) {
  const auto found = std::ranges::find(answer.rulings, resource, &Ruling::resource);
  return found == answer.rulings.end() ? nullptr : &*found;
}

class VersionComparison : public Comparison {
 public:
  explicit VersionComparison(const Both<const Project*>& projects)
      : pairs_(touched_apps(projects)) {}

  bool compare(const Both<const Question*>& questions,
               std::vector<Difference>& differences) const override {
    bool gets_any = false;
    for (std::size_t subject = 0; subject < pairs_.size(); ++subject) {
      const AppPair& pair = pairs_[subject];
      const Both<Answer> answers{answer_for(*questions.before, pair.apps.before),
                                 answer_for(*questions.after, pair.apps.after)};
      for (const std::string_view resource : questions.after->resources()) {
        const Slot slot(pair, questions,
                        {ruling_on(answers.before, resource), ruling_on(answers.after, resource)},
                        resource);
        gets_any |= slot.has_choice();
        std::optional<Difference> difference = slot.difference();
        if (!difference) continue;
        difference->key.subject = subject;
        differences.push_back(std::move(*difference));
      }
    }
    return gets_any;
  }

  void describe(const ChangeKey& key, FleetChange& change) const override {
    const AppPair& pair = pairs_[key.subject];
    change.app = pair.name;
    change.before = label_at(pair, key.version.before);
    change.after = label_at(pair, key.version.after);
    // One side turns away the version that the other side chose, or has doubts about its own.
    const Side side = key.cause.side;
    const int place = key.version[key.effect == Effect::unknown ? side : opposite(side)];
    const std::string version = place < 0 ? "" : version_text(pair.versions[place].either().number);
    if (key.cause.kind == Cause::Kind::absent) {
      change.tag = side == Side::before ? "added" : "removed";
      change.cause = fmt::format("{} was {}", pair.apps[side] ? version : "the app", change.tag);
    } else if (key.cause.kind == Cause::Kind::bar || key.cause.kind == Cause::Kind::setback) {
      describe_bar(key.cause, version, change);
    } else if (key.cause.kind == Cause::Kind::ranking) {
      change.tag = "ranking";
      change.cause = "the versions rank differently";
    } else {
      describe_rule_change(pair.versions[place].rules(), key.cause, change);
    }
  }

 private:
  std::vector<AppPair> pairs_;
};

}  // namespace

std::unique_ptr<Comparison> compare_versions(const Both<const Project*>& projects) {
  return std::make_unique<VersionComparison>(projects);
}

}  // namespace hostfit::server
