#include "routes/bookkeeping.hpp"

#include <fmt/core.h>

#include <random>

#include "decide/terms.hpp"
#include "protocol/crypto.hpp"

namespace hostfit::server {
namespace {

/// Neither a draw nor a trial's name need be secret: an outcome counts only from its own host.
std::mt19937_64& dice() {
  thread_local std::mt19937_64 random(std::stoull(random_hex(8), nullptr, 16));
  return random;
}

}  // namespace

ClientTerms with_draw(ClientTerms terms, const Project& project) {
  if (draws_at_random(project)) terms.random_draw = std::uniform_real_distribution<>()(dice());
  return terms;
}

Bookkeeper::Bookkeeper(const Question& question, const Answer& answer) : question_(question) {
  for (const TrialRecord* trial : answer.lost_trials) entries_.lost_trials.push_back(trial->name);
}

std::string Bookkeeper::send_trial(const Ruling& ruling) {
  if (ruling.pending != nullptr) return ruling.pending->name;
  const Build build = ruling.choice->build();
  entries_.new_trials.push_back({.name = fmt::format("trial_{:016x}", dice()()),
                                 .version = key_of(build),
                                 .setup = setup_of(question_.host(), ruling.choice->verdict),
                                 .issued = question_.circumstances().now,
                                 .content_id = std::string(build.content_id)});
  return entries_.new_trials.back().name;
}

void Bookkeeper::note_choice(const Ruling& ruling) {
  entries_.selections.push_back({key_of(ruling.choice->build()), std::string(ruling.resource)});
}

void Bookkeeper::note_refusal(const Ruling& ruling, const Grounds& grounds) {
  entries_.selections.push_back(
      {{.app = ruling.app->name}, std::string(ruling.resource), grounds.reasons.at(0).message});
}

}  // namespace hostfit::server
