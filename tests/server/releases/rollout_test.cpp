#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <string>

#include "decide/grounds.hpp"
#include "decide/rollout.hpp"
#include "fleet/diff.hpp"
#include "releases/rollout_review.hpp"
#include "server/releases/calling_fleet.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::HasSubstr;

const TrialOutcome good_run{TrialState::succeeded};
const TrialOutcome bad_run{TrialState::failed, 1};

std::string share_tag(int percent) {
  return fmt::format("<rollout_percent>{}</rollout_percent>", percent);
}

class Rollout : public testing::Test, public CallingFleet {
 protected:
  Rollout() { release("1.00"); }

  /// The ids up to 2,000 that get the version.
  std::set<HostId> hosts_with(std::uint32_t number) const {
    std::set<HostId> ids;
    for (HostId id = 1; id <= 2000; ++id) {
      const Question question(project, host, {.host_id = id});
      if (decide(question).rulings.at(0).choice.value().number() == number) ids.insert(id);
    }
    return ids;
  }
};

TEST_F(Rollout, TheShareOnlyGrowsAndTheRestKeepTheVersionBefore) {
  std::set<HostId> earlier;
  for (const int percent : {0, 5, 50, 100}) {
    release("1.01", share_tag(percent));
    const std::set<HostId> ids = hosts_with(101);
    EXPECT_NEAR(static_cast<double>(ids.size()), 20 * percent, percent % 100 == 0 ? 0 : 60);
    EXPECT_TRUE(std::ranges::includes(ids, earlier));
    EXPECT_EQ(hosts_with(100).size(), 2000 - ids.size());
    earlier = ids;
  }
}

TEST_F(Rollout, EachReleaseDrawsItsOwnHostsAndTheDrawNeverChanges) {
  EXPECT_DOUBLE_EQ(place_in_rollout(1, {.app = "a", .number = 101}), 84.58078229959509);
  release("1.01", share_tag(10));
  release("1.02", share_tag(10));
  EXPECT_GT(hosts_with(101).size(), 150U);
}

TEST_F(Rollout, AClassGivesItsShareToVersionsWithoutTheirOwn) {
  folder.define(plan_class("next", share_tag(0)));
  release("1.01", "", "next");
  EXPECT_EQ(hosts_with(101).size(), 0U);
  release("1.01", share_tag(100), "next");
  EXPECT_EQ(hosts_with(101).size(), 2000U);
}

TEST_F(Rollout, AMisnamedShareDoesNotSendTheVersionToEveryHost) {
  for (const std::string tag : {"rollout", "rollout_pct", "Rollout_Share"}) {
    release("1.01", fmt::format("<{0}>10</{0}>", tag));
    EXPECT_EQ(hosts_with(101).size(), 0U) << tag;
    EXPECT_THAT(project.faults.at(0).message, HasSubstr("did you mean <rollout_percent>?"));
  }
}

TEST_F(Rollout, AHostFileIsOutsideItAndIsToldSo) {
  release("1.01", share_tag(99));
  const Question question(project, host);
  const Grounds grounds = grounds_of(question, decide(question).rulings.at(0));
  EXPECT_EQ(grounds.losers.at(0).reasons.at(0).tag, "rollout_percent");
  EXPECT_EQ(std::ranges::count(assumptions_of(question), "rollout_percent", &Reason::tag), 1);
}

TEST_F(Rollout, DiffCountsTheHostsThatAWiderShareAdds) {
  add(host, 2000);
  release("1.01", share_tag(10));
  const Project narrow = project;
  const std::size_t before = hosts_with(101).size();
  release("1.01", share_tag(30));
  const Diff diff = diff_fleet(store, narrow, project);
  EXPECT_EQ(diff.changed, hosts_with(101).size() - before);
  EXPECT_EQ(diff.lost, 0U);
  EXPECT_EQ(diff.changes.at(0).tag, "rollout_percent");
}

TEST_F(Rollout, DiffOfTwoClassFilesCountsTheShare) {
  add(host, 2000);
  const Diff diff = diff_fleet(store, rules(plan_class("next", share_tag(10))),
                               rules(plan_class("next", share_tag(30))));
  EXPECT_NEAR(static_cast<double>(diff.gained), 400, 60);
  EXPECT_EQ(diff.lost, 0U);
  EXPECT_EQ(diff.changes.at(0).cause, "its rollout: 10% -> 30% of hosts");
}

class Halting : public testing::Test, public CallingFleet {
 protected:
  Halting() { release("1.00"); }

  void run_trials(int first, int count, const TrialOutcome& outcome) {
    for (int id = first; id < first + count; ++id) {
      run_trial({id}, [&](const std::string&) { return outcome; });
    }
  }

  void run_jobs(int first, int count, std::uint32_t number, const TrialOutcome& outcome) {
    for (int id = first; id < first + count; ++id) {
      run_job({id}, number, number == 100 ? "" : "next", outcome);
    }
  }

  void release_in_own_class() {
    folder.define(plan_class("next", share_tag(100)));
    release("1.01", "", "next");
  }

  bool halts() {
    halt_failing_rollouts(store, project, now);
    return load_experience(store).is_halted(project.apps.at(0).versions.at(0));
  }

  void resume() {
    HaltRecord halt = store.halts().at(0);
    halt.resumed = now;
    store.save_halt(halt);
    now += std::chrono::seconds(1);
  }
};

TEST_F(Halting, EightFailingAccountsOnEightNetworksSendHostsBack) {
  run_trials(1, 10, good_run);
  release("1.01", share_tag(100));
  run_trials(1, 7, bad_run);
  EXPECT_FALSE(halts());
  run_trials(8, 1, bad_run);
  EXPECT_TRUE(halts());
  EXPECT_EQ(
      store.halts().at(0).reason,
      "its trials failed for 100% of 8 accounts on 8 networks, against 0% for the version before");
  EXPECT_EQ(chosen({1}), "1.00");
  EXPECT_EQ(chosen({99}), "1.00");
}

TEST_F(Halting, ManyHostsOfOneAccountOrOnOneNetworkCannotHaltIt) {
  release("1.01", share_tag(100));
  const auto fail = [](const std::string&) { return bad_run; };
  for (int id = 1; id <= 20; ++id) run_trial({.host = id, .account = 1}, fail);
  EXPECT_FALSE(halts());
  store.delete_account(store.find_host(1).value().account);
  for (int id = 21; id <= 40; ++id) run_trial({.host = id, .network = 1}, fail);
  EXPECT_FALSE(halts());
}

TEST_F(Halting, FailuresThatTheVersionBeforeHadTooDoNotHaltIt) {
  run_trials(1, 10, bad_run);
  run_trials(11, 10, good_run);
  release("1.01", share_tag(100));
  run_trials(1, 10, bad_run);
  run_trials(11, 10, good_run);
  run_trials(1, 10, bad_run);
  EXPECT_FALSE(halts());
}

TEST_F(Halting, HostsThatFailEveryVersionCannotHaltItByCallingFirst) {
  run_trials(1, 10, bad_run);
  run_trials(11, 40, good_run);
  release("1.01", share_tag(100));
  run_trials(1, 10, bad_run);
  EXPECT_FALSE(halts());
  run_trials(11, 8, bad_run);
  EXPECT_TRUE(halts());
}

TEST_F(Halting, AHaltedOrWithdrawnVersionDoesNotExcuseTheNext) {
  run_trials(1, 10, good_run);
  release("1.01");
  run_trials(1, 10, bad_run);
  release("1.01", "<deprecated/>");
  for (const char* number : {"1.02", "1.03"}) {
    release(number, share_tag(100));
    run_trials(1, 10, bad_run);
    EXPECT_TRUE(halts()) << number;
  }
  EXPECT_EQ(chosen({1}), "1.00");
}

TEST_F(Halting, LocalFaultsAndVersionsOutsideARolloutDoNotCount) {
  release("1.01", share_tag(100));
  run_trials(1, 10, {TrialState::inconclusive, status_not_started});
  EXPECT_FALSE(halts());
  release("1.02");
  run_trials(1, 10, bad_run);
  EXPECT_FALSE(halts());
}

TEST_F(Halting, AHostWithNothingElseKeepsTheHaltedVersion) {
  folder.define(plan_class("avx", "<cpu_feature>avx</cpu_feature>"));
  release("1.00", "<deprecated/>");
  release("1.00", "", "avx");
  release("1.01", share_tag(100));
  run_trials(1, 8, bad_run);
  ASSERT_TRUE(halts());
  EXPECT_EQ(chosen({20}), "1.01");
  host = pc("sse2 avx");
  EXPECT_EQ(chosen({21}), "1.00 avx");
}

TEST_F(Halting, AResumedVersionHaltsAgainOnlyOnNewFailures) {
  release("1.01", share_tag(100));
  run_trials(1, 8, bad_run);
  ASSERT_TRUE(halts());
  resume();
  EXPECT_FALSE(halts());
  EXPECT_EQ(chosen({20}), "1.01");
  run_trials(1, 8, bad_run);
  EXPECT_TRUE(halts());
}

TEST_F(Halting, FailuresOnHostsThatTheVersionNowRefusesDoNotCount) {
  run_trials(1, 10, good_run);
  release("1.01", share_tag(100));
  host.os_version = "Debian [5.10.0|libc 2.31]";
  run_trials(1, 7, bad_run);
  release("1.01", share_tag(100) + "<needs><glibc>2.34</glibc></needs>");
  host.os_version = "Debian [6.1.0|libc 2.36]";
  run_trials(8, 7, bad_run);
  EXPECT_FALSE(halts());
  run_trials(15, 1, bad_run);
  EXPECT_TRUE(halts());
}

TEST_F(Halting, AVersionBelowTheAppsLeastIsNoLongerReportedAsHalted) {
  release("1.01", share_tag(100));
  run_trials(1, 8, bad_run);
  ASSERT_TRUE(halts());
  EXPECT_EQ(halted_versions(project, load_experience(store)).size(), 1U);
  folder.write("project.xml",
               "<boinc><app><name>a</name><min_version>102</min_version></app></boinc>");
  release("1.02");
  EXPECT_EQ(halted_versions(project, load_experience(store)).size(), 0U);
}

TEST_F(Halting, MendedFilesEndTheHalt) {
  release("1.01", share_tag(100));
  run_trials(1, 8, bad_run);
  ASSERT_TRUE(halts());
  folder.write(
      std::filesystem::relative(project.apps.at(0).versions.at(0).files.at(0).path, folder.path())
          .string(),
      "mended");
  project = folder.load(Dialect::corrected, {.content_ids = true});
  EXPECT_FALSE(halts());
  EXPECT_EQ(chosen({1}), "1.01");
}

TEST_F(Halting, RealJobsHaltAVersionInAClassOfItsOwn) {
  release_in_own_class();
  run_jobs(1, 10, 100, good_run);
  run_jobs(11, 8, 101, bad_run);
  EXPECT_TRUE(halts());
  EXPECT_THAT(store.halts().at(0).reason, HasSubstr("its jobs failed for 100% of 8 accounts"));
  EXPECT_EQ(chosen({30}), "1.00");
}

TEST_F(Halting, FailuresThatComeBackBeforeAnySuccessAreHeldAgainstTheirLike) {
  release_in_own_class();
  job_length = std::chrono::hours(5);
  run_jobs(1, 30, 100, good_run);
  job_length = {};
  run_jobs(31, 10, 100, bad_run);
  run_jobs(41, 10, 101, bad_run);
  EXPECT_FALSE(halts());
}

TEST_F(Halting, ABadBatchOfJobsThatFailsBothVersionsHaltsNeither) {
  release_in_own_class();
  run_jobs(1, 30, 100, good_run);
  now += std::chrono::hours(1);
  run_jobs(1, 6, 100, bad_run);
  run_jobs(31, 10, 101, bad_run);
  EXPECT_FALSE(halts());
}

}  // namespace
}  // namespace hostfit::test
