#include <gmock/gmock.h>

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "releases/like_hosts.hpp"
#include "server/releases/calling_fleet.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::ElementsAre;
using testing::IsEmpty;

/// The classes project 4 GFLOPS for "first", 3 for "second" and 0.2 for "hopeless".
class Speed : public testing::Test, public CallingFleet {
 protected:
  Speed() {
    const auto scaled = [](const std::string& name, const std::string& scale) {
      return plan_class(name, "<projected_flops_scale>" + scale + "</projected_flops_scale>");
    };
    folder.define(scaled("first", "2") + scaled("second", "1.5") + scaled("hopeless", "0.1"));
    for (const char* name : {"first", "second", "hopeless"}) release("1.00", "", name);
  }

  /// Runs trials until none is due. One with no speed in `gigaflops` fails.
  std::vector<std::string> run_all(Volunteer volunteer,
                                   const std::map<std::string, double>& gigaflops) {
    const auto outcome = [&](const std::string& label) {
      const auto speed = gigaflops.find(label.substr(label.find(' ') + 1));
      if (speed == gigaflops.end()) return TrialOutcome{TrialState::failed, 1};
      return TrialOutcome{TrialState::succeeded, 0, Flops{speed->second * 1e9}};
    };
    std::vector<std::string> tried;
    while (tried.size() < 10) {
      const std::string label = run_trial(volunteer, outcome);
      if (label.empty()) break;
      tried.push_back(label);
    }
    return tried;
  }

  void learn() { save_speeds(store, learn_speeds(store, project)); }

  const std::map<std::string, double> true_speeds{{"first", 10}, {"second", 30}};
};

TEST_F(Speed, EachPlausibleRivalIsTriedOnceAndTheFastestStays) {
  EXPECT_THAT(run_all({1}, true_speeds), ElementsAre("1.00 first", "1.00 second"));
  EXPECT_EQ(chosen({1}), "1.00 second");
  run_all({2}, {{"first", 30}, {"second", 10}});
  EXPECT_EQ(chosen({2}), "1.00 first");
}

TEST_F(Speed, ARivalThatFailsIsNotTriedAgain) {
  EXPECT_THAT(run_all({1}, {{"first", 10}}), ElementsAre("1.00 first", "1.00 second"));
  EXPECT_EQ(chosen({1}), "1.00 first");
}

TEST_F(Speed, ANewReleaseOfTheFastestBuildTakesItsPlaceOrGivesItBack) {
  run_all({1}, true_speeds);
  release("1.01", "", "second");
  EXPECT_EQ(chosen({1}), "1.01 second");
  EXPECT_THAT(run_all({1}, {}), ElementsAre("1.01 second", "1.01 second", "1.01 second"));
  EXPECT_EQ(chosen({1}), "1.00 second");
}

TEST_F(Speed, ThreeAccountsInformTheFirstChoiceOfALikeHostOnly) {
  for (const int id : {1, 2}) run_all({id}, true_speeds);
  learn();
  EXPECT_EQ(chosen({10}), "1.00 first");
  run_all({3}, true_speeds);
  learn();
  EXPECT_THAT(run_all({10}, true_speeds), ElementsAre("1.00 second", "1.00 first"));
  host.cpu.model = "Another CPU";
  EXPECT_EQ(chosen({11}), "1.00 first");
}

TEST_F(Speed, NoSingleAccountSwaysOtherHosts) {
  for (int id = 100; id < 110; ++id) {
    run_all({.host = id, .account = 100}, {{"first", 1e6}, {"second", 1e-6}});
  }
  EXPECT_THAT(learn_speeds(store, project), IsEmpty());
  for (const int id : {1, 2}) run_all({id}, true_speeds);
  learn();
  EXPECT_EQ(chosen({10}), "1.00 second");
}

TEST_F(Speed, ATimingFarBelowThatOfLikeHostsIsRepeatedOnceAfterADay) {
  run_all({8}, {{"first", 10}, {"second", 5}});
  run_all({9}, {{"first", 10}, {"second", 5}});
  for (const int id : {1, 2, 3}) run_all({id}, true_speeds);
  learn();
  EXPECT_THAT(run_all({8}, true_speeds), IsEmpty());
  now += std::chrono::days(1);
  EXPECT_THAT(run_all({8}, true_speeds), ElementsAre("1.00 second"));
  EXPECT_EQ(chosen({8}), "1.00 second");
  EXPECT_THAT(run_all({9}, {{"second", 5}}), ElementsAre("1.00 second"));
  now += std::chrono::days(1);
  EXPECT_THAT(run_all({9}, true_speeds), IsEmpty());
}

TEST_F(Speed, RealJobsAreComparedOnlyWithRealJobs) {
  const auto lasting = [](double seconds) {
    return TrialOutcome{.state = TrialState::succeeded, .elapsed_seconds = seconds};
  };
  run_job({1}, 100, "first", lasting(1e6));
  EXPECT_EQ(chosen({1}), "1.00 first");
  for (const int id : {1, 2, 3}) {
    run_job({id}, 100, "first", lasting(1e6));
    run_job({id}, 100, "second", lasting(5e5));
  }
  EXPECT_EQ(chosen({1}), "1.00 second");
  learn();
  EXPECT_EQ(chosen({10}), "1.00 second");
}

}  // namespace
}  // namespace hostfit::test
