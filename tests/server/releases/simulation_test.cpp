#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fleet/synthetic/dice.hpp"
#include "releases/halt_rule.hpp"

// The halt rule on made-up rollouts. docs/performance.md quotes the table that this prints.
namespace hostfit::test {
namespace {

using namespace server;

/// How often a host fails with each version, in percent.
struct Scenario {
  std::uint32_t before;
  std::uint32_t after;
};

constexpr std::size_t rollouts_per_scenario = 200;
constexpr int hosts_before = 200;
constexpr int hosts_in_rollout = 500;

/// One host in five belongs to one of ten large accounts, and one in five to one of ten networks.
Voter draw_voter(synthetic::Dice& dice) {
  const auto draw = [&] {
    return static_cast<std::size_t>(dice.percent(20) ? dice.between(1, 10) : dice.next());
  };
  return {draw(), draw()};
}

/// How many hosts had reported when the rollout halted. The rule is asked after each of them.
std::optional<int> simulate_rollout(Scenario scenario, std::uint64_t seed) {
  synthetic::Dice dice(seed, (100 * scenario.before) + scenario.after);
  const auto hear = [&](Ballot& ballot, std::uint32_t percent) {
    const Voter voter = draw_voter(dice);
    ballot.add(voter, dice.percent(percent) ? 1 : 0);
  };
  Ballot before;
  for (int host = 0; host < hosts_before; ++host) hear(before, scenario.before);
  Ballot after;
  for (int host = 1; host <= hosts_in_rollout; ++host) {
    hear(after, scenario.after);
    if (calls_for_halt(after.polls(), before.polls())) return host;
  }
  return std::nullopt;
}

/// The delays of the rollouts that halted, the shortest first.
std::vector<int> halt_delays(Scenario scenario) {
  std::vector<int> delays;
  for (std::uint64_t seed = 0; seed < rollouts_per_scenario; ++seed) {
    if (const std::optional<int> delay = simulate_rollout(scenario, seed)) delays.push_back(*delay);
  }
  std::ranges::sort(delays);
  fmt::print("{:3}% -> {:3}%: {:3} of {} halted", scenario.before, scenario.after, delays.size(),
             rollouts_per_scenario);
  if (!delays.empty()) {
    fmt::print(", after {} hosts at the median and {} at most", delays[delays.size() / 2],
               delays.back());
  }
  fmt::print("\n");
  return delays;
}

TEST(HaltSimulation, AVersionThatIsNoWorseSeldomHalts) {
  std::size_t false_alarms = 0;
  for (const std::uint32_t percent : {1U, 5U, 10U, 20U, 50U}) {
    false_alarms += halt_delays({percent, percent}).size();
  }
  EXPECT_LE(false_alarms, 5 * rollouts_per_scenario / 100);
}

TEST(HaltSimulation, TheWorseAVersionIsTheSoonerItHalts) {
  struct Expected {
    Scenario scenario;
    int median_delay;
  };
  for (const auto& [scenario, median_delay] :
       {Expected{{2, 100}, 9}, {{2, 50}, 20}, {{2, 20}, 60}, {{20, 60}, 30}}) {
    const std::vector<int> delays = halt_delays(scenario);
    ASSERT_EQ(delays.size(), rollouts_per_scenario);
    EXPECT_LE(delays[delays.size() / 2], median_delay);
  }
  EXPECT_GT(halt_delays({2, 10}).size(), rollouts_per_scenario / 2);
}

}  // namespace
}  // namespace hostfit::test
