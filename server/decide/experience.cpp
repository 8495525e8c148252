#include "decide/experience.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

namespace hostfit::server {
namespace {

std::size_t speed_hash(std::uint32_t number, std::string_view plan_class, std::string_view model) {
  const std::hash<std::string_view> hash;
  return hash(model) + (31 * hash(plan_class)) + number;
}

}  // namespace

Experience::Experience(std::vector<HaltRecord> halts, std::vector<LearnedSpeed> speeds)
    : halts_(std::move(halts)), speeds_(std::move(speeds)) {
  for (std::size_t place = 0; place < speeds_.size(); ++place) {
    const LearnedSpeed& speed = speeds_[place];
    speed_places_.emplace(speed_hash(speed.version.number, speed.version.plan_class, speed.model),
                          place);
  }
}

const HaltRecord* Experience::last_halt_of(const AppVersion& version) const {
  const Build build = build_of(version);
  const auto found = std::ranges::find_if(halts_, [&](const HaltRecord& halt) {
    return is_build(halt.version, halt.content_id, build);
  });
  return found == halts_.end() ? nullptr : &*found;
}

ExpectedSpeeds Experience::expected_speeds(const AppVersion& version, const Host& host,
                                           const Verdict& verdict) const {
  ExpectedSpeeds expected;
  if (speeds_.empty() || !(verdict.usage.peak_flops > Flops{})) return expected;
  const HardwareKind kind = kind_of(host, verdict);
  const auto [first, last] =
      speed_places_.equal_range(speed_hash(version.number, version.plan_class, kind.model));
  for (auto place = first; place != last; ++place) {
    const LearnedSpeed& speed = speeds_[place->second];
    if (speed.model != kind.model || speed.driver != kind.driver ||
        !is_build(speed.version, speed.content_id, build_of(version))) {
      continue;
    }
    (speed.of_real_jobs ? expected.real_job : expected.trial) =
        speed.share_of_peak * verdict.usage.peak_flops;
  }
  return expected;
}

}  // namespace hostfit::server
