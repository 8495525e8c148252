#include "decide/rollout.hpp"

#include <algorithm>
#include <cstdint>

#include "decide/ranking.hpp"

namespace hostfit::server {
namespace {

/// SplitMix64's last step. Any change to it would move hosts out of rollouts that are under way.
constexpr std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

}  // namespace

double place_in_rollout(HostId host, const AppVersion& version) {
  // Each release draws anew, so that the same hosts do not bear the risk of every one.
  std::uint64_t release = version.number;
  for (const char letter : version.app) {
    release = scrambled(release + static_cast<unsigned char>(letter));
  }
  const std::uint64_t bits = scrambled(release + scrambled(static_cast<std::uint64_t>(host)));
  return static_cast<double>(bits >> 11U) * 0x1p-53 * 100;
}

bool is_in_rollout(HostId host, const AppVersion& version) {
  const double percent = version.rollout_percent.value_or(100);
  return percent >= 100 || (host != 0 && place_in_rollout(host, version) < percent);
}

bool is_stopped_by_halt(const Candidate& candidate) {
  const Question& question = candidate.question;
  const Experience& experience = question.experience();
  if (candidate.own != nullptr || !experience.is_halted(candidate.version)) return false;
  const std::string_view resource = resource_of(question, candidate.version);
  return std::ranges::any_of(candidate.app.versions, [&](const AppVersion& other) {
    if (experience.is_halted(other) || resource_of(question, other) != resource) return false;
    const std::optional<Contender> contender = contend({question, candidate.app, other});
    return contender && contender->speed > Flops{};
  });
}

bool is_withdrawn(const App& app, const AppVersion& version) {
  return version.deprecated || version.number < app.min_version;
}

bool is_retired(const App& app, const AppVersion& version) {
  return is_withdrawn(app, version) || !version.fault.empty();
}

bool is_partly_rolled_out(const AppVersion& version) {
  return version.rollout_percent.value_or(100) < 100;
}

bool has_rollout(const Project& project) {
  const auto is_rolled_out = [](const AppVersion& version) {
    return version.rollout_percent && !version.deprecated;
  };
  return std::ranges::any_of(project.apps, [&](const App& app) {
    return std::ranges::any_of(app.versions, is_rolled_out);
  });
}

}  // namespace hostfit::server
