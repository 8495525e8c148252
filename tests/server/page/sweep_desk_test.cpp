#include "routes/page/sweep_desk.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>

#include "catalog/project.hpp"
#include "harness/process.hpp"

namespace hostfit::server::web {
namespace {

using namespace std::chrono_literals;
using test::eventually;

constexpr FleetState small_fleet{.hosts = 10, .revision = 1};
constexpr FleetState large_fleet{.hosts = 1000, .revision = 1};
constexpr SweepPolicy patient{.sample = 100, .attention = 1h};

FleetState revised(FleetState fleet) {
  ++fleet.revision;
  return fleet;
}

/// Answers "sample N" or "all N", where N counts the calls of that kind.
struct CountingQuestion {
  std::atomic<int> samples = 0;
  std::atomic<int> sweeps = 0;
  Inquiry inquiry{.key = "count", .answer = [this](const Sweep& sweep) {
                    return sweep.sample > 0 ? "sample " + std::to_string(++samples)
                                            : "all " + std::to_string(++sweeps);
                  }};
};

/// A sweep of the whole fleet that ends only when it is told to stop.
struct EndlessQuestion {
  std::atomic<bool> started = false;
  std::atomic<bool> stopped = false;
  Inquiry inquiry{.key = "endless", .answer = [this](const Sweep& sweep) -> std::string {
                    if (sweep.sample > 0) return "sample";
                    while (!sweep.stop.stop_requested()) {
                      sweep.progress(1, 4);
                      started = true;
                      std::this_thread::sleep_for(1ms);
                    }
                    stopped = true;
                    throw Cancelled();
                  }};
};

bool settles_on(SweepDesk& desk, const Inquiry& inquiry, const FleetState& fleet,
                std::string_view answer) {
  return eventually([&] {
    const Bulletin reply = desk.ask(inquiry, fleet);
    return !reply.refining && reply.answer == answer;
  });
}

TEST(SweepDesk, SmallFleetIsCountedAtOnceAndAgainOnlyWhenItChanges) {
  CountingQuestion counting;
  SweepDesk desk(patient);

  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 1");
  EXPECT_FALSE(desk.ask(counting.inquiry, small_fleet).refining);
  EXPECT_EQ(desk.ask(counting.inquiry, revised(small_fleet)).answer, "all 2");
}

TEST(SweepDesk, LargeFleetGetsASampleFirstAndThenOneExactAnswer) {
  CountingQuestion counting;
  SweepDesk desk(patient);

  const Bulletin first = desk.ask(counting.inquiry, large_fleet);
  EXPECT_EQ(first.answer, "sample 1");
  EXPECT_TRUE(first.refining);
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  EXPECT_EQ(counting.samples, 1);
}

TEST(SweepDesk, QuestionThatCannotBeSampledHasNoAnswerAtFirst) {
  CountingQuestion counting;
  counting.inquiry.can_sample = false;
  SweepDesk desk(patient);

  EXPECT_EQ(desk.ask(counting.inquiry, large_fleet).answer, "");
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
}

TEST(SweepDesk, BusyFleetKeepsItsCountAndSaysHowOldItIs) {
  CountingQuestion counting;
  SweepDesk desk(patient);
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  const Bulletin reply = desk.ask(counting.inquiry, revised(large_fleet));
  EXPECT_EQ(reply.answer, "all 1");
  EXPECT_FALSE(reply.refining);
  EXPECT_GT(reply.age, 0s);
}

TEST(SweepDesk, ChangedFleetIsCountedAgainAfterTheRest) {
  CountingQuestion counting;
  SweepDesk desk({.sample = 100, .attention = 100ms, .rest_factor = 0});
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  EXPECT_TRUE(settles_on(desk, counting.inquiry, revised(large_fleet), "all 2"));
}

TEST(SweepDesk, CountOfAMuchSmallerFleetGivesWayToASample) {
  CountingQuestion counting;
  SweepDesk desk(patient);
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  EXPECT_EQ(desk.ask(counting.inquiry, {.hosts = 2000, .revision = 2}).answer, "sample 2");
}

TEST(SweepDesk, NewRulesGetANewAnswerAndOldOnesAreNotKeptAlive) {
  CountingQuestion counting;
  SweepDesk desk(patient);
  counting.inquiry.project = std::make_shared<const Project>();
  const std::weak_ptr<const Project> old_rules = counting.inquiry.project;
  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 1");

  counting.inquiry.project = std::make_shared<const Project>();
  EXPECT_TRUE(old_rules.expired());
  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 2");
}

TEST(SweepDesk, DraftsPushOutOnlyOlderDrafts) {
  CountingQuestion lasting;
  CountingQuestion drafts;
  drafts.inquiry.is_draft = true;
  SweepDesk desk({.sample = 100, .kept_drafts = 2});
  desk.ask(lasting.inquiry, small_fleet);
  for (const char* key : {"a", "b", "c", "c", "a"}) {
    drafts.inquiry.key = key;
    desk.ask(drafts.inquiry, small_fleet);
  }

  EXPECT_EQ(drafts.sweeps, 4);
  EXPECT_EQ(desk.ask(lasting.inquiry, small_fleet).answer, "all 1");
}

TEST(SweepDesk, SweepThatNobodyWaitsForGivesWayToAnother) {
  EndlessQuestion endless;
  CountingQuestion counting;
  SweepDesk desk({.sample = 100, .attention = 200ms});
  ASSERT_TRUE(eventually([&] { return desk.ask(endless.inquiry, large_fleet).progress == 0.25; }));

  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  EXPECT_TRUE(endless.stopped);
}

TEST(SweepDesk, StopsInTheMiddleOfASweep) {
  EndlessQuestion endless;
  {
    SweepDesk desk(patient);
    desk.ask(endless.inquiry, large_fleet);
    ASSERT_TRUE(eventually([&] { return endless.started.load(); }));
  }
  EXPECT_TRUE(endless.stopped);
}

TEST(SweepDesk, FailureOnTheWorkerReachesTheNextCallerOnceAndIsTriedAgain) {
  std::atomic<int> tries = 0;
  const Inquiry flaky{.key = "flaky", .can_sample = false, .answer = [&](const Sweep&) {
                        if (++tries == 1) throw ServiceError("the store is away");
                        return std::string("back");
                      }};
  SweepDesk desk(patient);

  EXPECT_THROW(settles_on(desk, flaky, large_fleet, "back"), ServiceError);
  EXPECT_TRUE(settles_on(desk, flaky, large_fleet, "back"));
}

TEST(SweepDesk, SlowSampleDoesNotReplaceTheExactAnswer) {
  std::latch sampling(1);
  std::latch counted(1);
  CountingQuestion counting;
  const Inquiry slow{.key = counting.inquiry.key, .answer = [&](const Sweep&) {
                       sampling.count_down();
                       counted.wait();
                       return std::string("late sample");
                     }};
  SweepDesk desk(patient);
  std::jthread latecomer([&] { desk.ask(slow, large_fleet); });
  sampling.wait();
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  counted.count_down();
  latecomer.join();

  EXPECT_EQ(desk.ask(counting.inquiry, large_fleet).answer, "all 1");
}

}  // namespace
}  // namespace hostfit::server::web
