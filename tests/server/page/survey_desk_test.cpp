#include "routes/page/survey_desk.hpp"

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
constexpr SurveyPolicy patient{.sample = 100, .attention = 1h};

FleetState revised(FleetState fleet) {
  ++fleet.revision;
  return fleet;
}

/// Answers "sample N" or "all N", where N counts the calls of that kind.
struct CountingQuestion {
  std::atomic<int> samples = 0;
  std::atomic<int> surveys = 0;
  Inquiry inquiry{.key = "count", .answer = [this](const Survey& survey) {
                    return survey.sample > 0 ? "sample " + std::to_string(++samples)
                                             : "all " + std::to_string(++surveys);
                  }};
};

/// A survey of the whole fleet that ends only when it is told to stop.
struct EndlessQuestion {
  std::atomic<bool> started = false;
  std::atomic<bool> stopped = false;
  Inquiry inquiry{.key = "endless", .answer = [this](const Survey& survey) -> std::string {
                    if (survey.sample > 0) return "sample";
                    while (!survey.stop.stop_requested()) {
                      survey.progress(1, 4);
                      started = true;
                      std::this_thread::sleep_for(1ms);
                    }
                    stopped = true;
                    throw Cancelled();
                  }};
};

bool settles_on(SurveyDesk& desk, const Inquiry& inquiry, const FleetState& fleet,
                std::string_view answer) {
  return eventually([&] {
    const Reply reply = desk.ask(inquiry, fleet);
    return !reply.refining && reply.answer == answer;
  });
}

TEST(SurveyDesk, SmallFleetIsCountedAtOnceAndAgainOnlyWhenItChanges) {
  CountingQuestion counting;
  SurveyDesk desk(patient);

  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 1");
  EXPECT_FALSE(desk.ask(counting.inquiry, small_fleet).refining);
  EXPECT_EQ(desk.ask(counting.inquiry, revised(small_fleet)).answer, "all 2");
}

TEST(SurveyDesk, LargeFleetGetsASampleFirstAndThenOneExactAnswer) {
  CountingQuestion counting;
  SurveyDesk desk(patient);

  const Reply first = desk.ask(counting.inquiry, large_fleet);
  EXPECT_EQ(first.answer, "sample 1");
  EXPECT_TRUE(first.refining);
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  EXPECT_EQ(counting.samples, 1);
}

TEST(SurveyDesk, QuestionThatCannotBeSampledHasNoAnswerAtFirst) {
  CountingQuestion counting;
  counting.inquiry.can_sample = false;
  SurveyDesk desk(patient);

  EXPECT_EQ(desk.ask(counting.inquiry, large_fleet).answer, "");
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
}

TEST(SurveyDesk, BusyFleetKeepsItsCountAndSaysHowOldItIs) {
  CountingQuestion counting;
  SurveyDesk desk(patient);
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  const Reply reply = desk.ask(counting.inquiry, revised(large_fleet));
  EXPECT_EQ(reply.answer, "all 1");
  EXPECT_FALSE(reply.refining);
  EXPECT_GT(reply.age, 0s);
}

TEST(SurveyDesk, ChangedFleetIsCountedAgainAfterTheRest) {
  CountingQuestion counting;
  SurveyDesk desk({.sample = 100, .attention = 100ms, .rest_factor = 0});
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  EXPECT_TRUE(settles_on(desk, counting.inquiry, revised(large_fleet), "all 2"));
}

TEST(SurveyDesk, CountOfAMuchSmallerFleetGivesWayToASample) {
  CountingQuestion counting;
  SurveyDesk desk(patient);
  ASSERT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));

  EXPECT_EQ(desk.ask(counting.inquiry, {.hosts = 2000, .revision = 2}).answer, "sample 2");
}

TEST(SurveyDesk, NewRulesGetANewAnswerAndOldOnesAreNotKeptAlive) {
  CountingQuestion counting;
  SurveyDesk desk(patient);
  counting.inquiry.project = std::make_shared<const Project>();
  const std::weak_ptr<const Project> old_rules = counting.inquiry.project;
  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 1");

  counting.inquiry.project = std::make_shared<const Project>();
  EXPECT_TRUE(old_rules.expired());
  EXPECT_EQ(desk.ask(counting.inquiry, small_fleet).answer, "all 2");
}

TEST(SurveyDesk, DraftsPushOutOnlyOlderDrafts) {
  CountingQuestion lasting;
  CountingQuestion drafts;
  drafts.inquiry.is_draft = true;
  SurveyDesk desk({.sample = 100, .kept_drafts = 2});
  desk.ask(lasting.inquiry, small_fleet);
  for (const char* key : {"a", "b", "c", "c", "a"}) {
    drafts.inquiry.key = key;
    desk.ask(drafts.inquiry, small_fleet);
  }

  EXPECT_EQ(drafts.surveys, 4);
  EXPECT_EQ(desk.ask(lasting.inquiry, small_fleet).answer, "all 1");
}

TEST(SurveyDesk, SurveyThatNobodyWaitsForGivesWayToAnother) {
  EndlessQuestion endless;
  CountingQuestion counting;
  SurveyDesk desk({.sample = 100, .attention = 200ms});
  ASSERT_TRUE(eventually([&] { return desk.ask(endless.inquiry, large_fleet).progress == 0.25; }));

  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  EXPECT_TRUE(endless.stopped);
}

TEST(SurveyDesk, StopsInTheMiddleOfASurvey) {
  EndlessQuestion endless;
  {
    SurveyDesk desk(patient);
    desk.ask(endless.inquiry, large_fleet);
    ASSERT_TRUE(eventually([&] { return endless.started.load(); }));
  }
  EXPECT_TRUE(endless.stopped);
}

TEST(SurveyDesk, FailureOnTheWorkerReachesTheNextCallerOnceAndIsTriedAgain) {
  std::atomic<int> tries = 0;
  const Inquiry flaky{.key = "flaky", .can_sample = false, .answer = [&](const Survey&) {
                        if (++tries == 1) throw ServiceError("the store is away");
                        return std::string("back");
                      }};
  SurveyDesk desk(patient);

  EXPECT_THROW(settles_on(desk, flaky, large_fleet, "back"), ServiceError);
  EXPECT_TRUE(settles_on(desk, flaky, large_fleet, "back"));
}

TEST(SurveyDesk, SlowSampleDoesNotReplaceTheExactAnswer) {
  std::latch sampling(1);
  std::latch counted(1);
  CountingQuestion counting;
  const Inquiry slow{.key = counting.inquiry.key, .answer = [&](const Survey&) {
                       sampling.count_down();
                       counted.wait();
                       return std::string("late sample");
                     }};
  SurveyDesk desk(patient);
  std::jthread latecomer([&] { desk.ask(slow, large_fleet); });
  sampling.wait();
  EXPECT_TRUE(settles_on(desk, counting.inquiry, large_fleet, "all 1"));
  counted.count_down();
  latecomer.join();

  EXPECT_EQ(desk.ask(counting.inquiry, large_fleet).answer, "all 1");
}

}  // namespace
}  // namespace hostfit::server::web
