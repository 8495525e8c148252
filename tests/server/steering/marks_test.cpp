#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "catalog/publisher.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "server/steering/boinc_project.hpp"
#include "steering/steering.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

const std::string needs_avx2 = "<needs><cpu_feature>avx2</cpu_feature></needs>";

class Marking : public testing::Test {
 protected:
  std::vector<std::string> marked(const Host& host) const {
    const Project project = folder.read();
    return Steering(project).marks_for(Question(project, host, known)).classes;
  }

  std::vector<std::string> told(const Host& host, GatewayMode mode) const {
    const Project project = folder.read();
    const Question question(project, host, known);
    std::vector<std::string> messages;
    for (const NoWork& each :
         Steering(project).explain_no_work(question, question.resources(), mode)) {
      messages.push_back(each.message);
    }
    return messages;
  }

  BoincProject folder;
  Circumstances known;
};

TEST_F(Marking, EveryClassThatPassesIsMarkedAndNoOther) {
  folder.define(feature_class("sse2") + level_3_class);
  folder.release("a/1.00", "sse2");
  folder.release("a/1.00", "v3");
  EXPECT_THAT(marked(modern_pc()), UnorderedElementsAre("sse2", "v3"));
  EXPECT_THAT(marked(pc()), ElementsAre("sse2"));
}

TEST_F(Marking, TheNeedsOfTheHighestVersionDecideForItsClass) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c");
  folder.release("a/1.01", "c", needs_avx2);
  EXPECT_THAT(marked(modern_pc()), ElementsAre("c"));
  EXPECT_THAT(marked(pc()), IsEmpty());
  folder.list({{.name = "a", .versions = {{100, linux64, "c"}, {101, linux64, "c", true}}}});
  EXPECT_THAT(marked(pc()), ElementsAre("c"));
}

TEST_F(Marking, AVersionThatAHigherOneHidesIsNotCalledDeprecated) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c");
  folder.release("a/1.01", "c", needs_avx2);
  const Steering steering(folder.read());
  const Host host = pc();
  const AppVersion& hidden = steering.steered().apps[0].versions[1];
  EXPECT_THAT(why_withheld(Question(steering.steered(), host), hidden, {}).message,
              HasSubstr("only the highest version"));
}

TEST_F(Marking, AVersionForAnotherPlatformHasNoSay) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c");
  folder.release("a/1.00", "c", needs_avx2, "windows_x86_64");
  EXPECT_THAT(marked(pc()), ElementsAre("c"));
}

TEST_F(Marking, ANewClassWaitsUntilTheDatabaseShowsItsVersion) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c", needs_avx2);
  folder.list({{.name = "a"}});
  EXPECT_THAT(marked(pc()), IsEmpty());
  folder.list({{.name = "a", .versions = {{100, linux64, "c"}}}});
  EXPECT_THAT(marked(pc()), IsEmpty());
  EXPECT_THAT(marked(modern_pc()), ElementsAre("c"));
}

TEST_F(Marking, AClassThatNoVersionNamesIsJudgedByItsRules) {
  folder.define(level_3_class);
  EXPECT_THAT(marked(modern_pc()), ElementsAre("v3"));
  EXPECT_THAT(marked(pc()), IsEmpty());
}

TEST_F(Marking, WhatOnlyBoincKnowsWithholdsNoMark) {
  folder.define(plan_class("batches", "<min_batch>5</min_batch><user_id>9</user_id>") +
                plan_class("test", ""));
  folder.release("a/1.00", "batches");
  folder.release("a/1.01", "test", "<beta/>");
  // The volunteer may have changed this since the last request.
  known.account.project_preferences = {{"no_cpu", "1"}};
  EXPECT_THAT(marked(pc()), UnorderedElementsAre("batches", "test"));
}

TEST_F(Marking, AVersionThatKeepsFailingOnAHostLosesItsMark) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c");
  const Host host = pc();
  const Project project = folder.read();
  const VersionKey key{"a", 100, linux64, "c"};
  const SentVersion sent = Steering(project).judge_sent(Question(project, host), key);
  known.now = current_time();
  const std::vector<TrialRecord> jobs(4,
                                      {.version = key,
                                       .setup = sent.setup,
                                       .issued = known.now,
                                       .finished = known.now,
                                       .outcome = {.state = TrialState::failed, .exit_status = 1},
                                       .content_id = sent.content_id,
                                       .is_real_job = true});
  known.trials = jobs;
  EXPECT_THAT(marked(host), IsEmpty());
}

TEST_F(Marking, AHostThatLosesAClassThroughAnotherAppIsToldSo) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "c");
  folder.release("b/1.00", "c", needs_avx2);
  folder.steer();
  EXPECT_THAT(marked(pc()), IsEmpty());
  EXPECT_THAT(told(pc(), GatewayMode::steer),
              ElementsAre(AllOf(HasSubstr("for a:"), HasSubstr("also that of b 1.00"),
                                HasSubstr("avx2"), HasSubstr("a plan class of its own")),
                          AllOf(HasSubstr("for b:"), HasSubstr("avx2"))));
}

TEST_F(Marking, ARuleIsBlamedOnlyWhenItWasAppliedAndLeftNothing) {
  folder.define(level_3_class + feature_class("avx2"));
  folder.release("a/1.00", "v3");
  // BOINC ignores that tag, and the marks too while it has its own file.
  EXPECT_THAT(told(pc(), GatewayMode::watch), IsEmpty());
  EXPECT_THAT(told(pc(), GatewayMode::steer), IsEmpty());
  folder.steer();
  EXPECT_THAT(told(pc(), GatewayMode::steer),
              ElementsAre(AllOf(HasSubstr("No cpu work for a"), HasSubstr("Way out"))));
  EXPECT_THAT(told(modern_pc(), GatewayMode::steer), IsEmpty());
  folder.release("a/0.99", "", needs_avx2);
  EXPECT_THAT(told(pc(), GatewayMode::steer), IsEmpty());
}

TEST_F(Marking, EveryRefusalHasAWayOutAndNamesTheReasonThatItMends) {
  folder.define(plan_class("odd", "<os_regex>Plan 9</os_regex>") +
                plan_class("late", "<min_core_client_version>80200</min_core_client_version>"));
  folder.release("a/1.01", "odd");
  folder.steer();
  Host host = pc();
  host.client.version = Version{{7, 20, 5}};
  EXPECT_THAT(told(host, GatewayMode::steer), ElementsAre(HasSubstr("Way out: ask the project")));
  folder.release("a/1.00", "late");
  EXPECT_THAT(told(host, GatewayMode::steer),
              ElementsAre(AllOf(HasSubstr("(odd): "), HasSubstr("(late): "),
                                Not(HasSubstr("Way out: ask the project")))));
}

TEST_F(Marking, WatchingExplainsBoincsOwnRulesUnlessSomeAreCode) {
  folder.define(feature_class("avx2"));
  folder.release("a/1.00", "avx2");
  EXPECT_THAT(told(pc(), GatewayMode::watch), ElementsAre(HasSubstr("avx2")));
  folder.release("a/1.00", "written_in_cpp");
  EXPECT_THAT(told(pc(), GatewayMode::watch), IsEmpty());
}

TEST_F(Marking, TheAppIsToldItsCpuDriverAfterBoincsWordsIfBothFit) {
  folder.define(
      plan_class("cl",
                 "<opencl/><opencl_driver>pocl</opencl_driver><max_threads>64</max_threads>"
                 "<cmdline>--driver {opencl_driver} -t {ncpus}</cmdline>"));
  folder.release("a/1.00", "cl");
  const Host host =
      read_host_file(source_path("tests/data/golden/hosts/linux-h200-epyc-two-cpu-drivers.xml"));
  const Project project = folder.read();
  const auto sent = [&](std::string boincs) {
    return Steering(project).judge_sent(Question(project, host), {"a", 100, linux64, "cl"},
                                        {std::move(boincs), 3});
  };
  EXPECT_EQ(sent("").command_line, "--driver pocl -t 3");
  EXPECT_EQ(sent("--x").command_line, "--x --driver pocl -t 3");
  EXPECT_EQ(sent(std::string(236, 'x')).command_line.size(), 255);
  EXPECT_TRUE(sent(std::string(237, 'x')).words_are_lost);
}

TEST_F(Marking, OnlyAnAppThatIsBoundToItsVersionsHasJobsThatMustNotBeResent) {
  folder.define(plan_class("c", ""));
  folder.list({{.name = "bound", .homogeneous_app_version = true}, {.name = "free"}});
  const Steering steering(folder.read());
  EXPECT_TRUE(steering.must_not_be_resent({"bound", 100, linux64, "c"}, {}));
  EXPECT_FALSE(steering.must_not_be_resent({"bound", 100, linux64, "c"}, {.classes = {"c"}}));
  EXPECT_FALSE(steering.must_not_be_resent({"free", 100, linux64, "c"}, {}));
}

TEST(MarkedFeatures, LoseTheMarksThatTheClientSent) {
  const std::string forged = "sse2 " + mark_of("v3") + " HOSTFIT_ABC x" + mark_of("v3");
  EXPECT_EQ(marked_features(forged, {.classes = {"c"}}, 803), mark_of("c") + " sse2 x");
}

TEST(MarkedFeatures, FitAnOldSchedulerAndKeepTheWordsThatItLooksFor) {
  std::string features;
  for (int word = 0; word < 300; ++word) features += "feature ";
  const std::string text = marked_features(features + "svm pni", {.classes = {"c"}}, 719);
  EXPECT_LT(text.size(), 1024);
  for (const std::string& word : {mark_of("c"), std::string("svm"), std::string("pni")}) {
    EXPECT_TRUE(contains_word(text, word)) << word;
  }
  EXPECT_FALSE(contains(text, "vmx"));
}

// An exported file outlives the release that wrote it.
TEST(MarkedFeatures, AMarkNeverChanges) { EXPECT_EQ(mark_of("a"), "hostfit_e40c292c"); }

TEST(GatewayCatalog, NeedsNoUsableKeyAndKeepsUpWithANewVersionThatHasAFault) {
  const BoincProject folder;
  folder.write("keys/code_sign_private", "Salted__ and encrypted");
  folder.define(plan_class("old", "") + plan_class("new", ""));
  folder.release("a/1.00", "old", "<beta>0</beta>");
  Publisher publisher(folder.path(), {.sent_by_boinc = true});
  publisher.next();

  folder.release("a/1.01", "new", "<rollout_percent>five</rollout_percent>");
  const std::shared_ptr<const Snapshot> snapshot = publisher.next();
  const Host host = pc();
  EXPECT_THAT(Steering(snapshot->project).marks_for(Question(snapshot->project, host)).classes,
              ElementsAre("old"));

  folder.release("a/1.00", "old", "<Beta/>");
  EXPECT_THROW(publisher.next(), InputError);
}

TEST(GatewayCatalog, KeepsUpWithBoincWhileAnyEditIsRefused) {
  const std::string described = "apps/a/1.00/" + linux64 + "__plain/version.xml";
  const Host host = pc();
  for (const std::string& broken : std::to_array<std::string>(
           {"hostfit_classes.xml", "config.xml", "project.xml", described})) {
    const BoincProject folder;
    folder.define(plan_class("plain", "") + plan_class("shared", ""));
    folder.release("a/1.00", "plain", "<beta>0</beta>");
    folder.release("a/1.00", "shared");
    Publisher publisher(folder.path(), {.sent_by_boinc = true});
    publisher.next();
    const auto marked = [&] {
      EXPECT_THROW(publisher.next(), InputError) << broken;
      const std::shared_ptr<const Snapshot> kept = publisher.next_without_edit();
      return Steering(kept->project).marks_for(Question(kept->project, host)).classes;
    };

    folder.write(broken, "<cut><short>");
    EXPECT_THAT(marked(), UnorderedElementsAre("plain", "shared")) << broken;
    folder.release("a/1.01", "shared", "<rollout_percent>0</rollout_percent>");
    EXPECT_THAT(marked(), ElementsAre("plain")) << broken;

    const ListedApp listed{
        .name = "a",
        .versions = {
            {100, linux64, "plain"}, {100, linux64, "shared"}, {101, linux64, "shared", true}}};
    publisher.set_database(std::make_shared<BoincListing>(BoincListing{{listed}}));
    EXPECT_THAT(marked(), UnorderedElementsAre("plain", "shared")) << broken;
  }
}

// An admin makes a version's folder by hand, and the gateway sees each step.
TEST(GatewayCatalog, AVersionThatWasSeenHalfMadeIsWithheldForItsFault) {
  const Host host = pc();
  for (const bool has_database : {false, true}) {
    for (const bool rules_are_broken : {false, true}) {
      SCOPED_TRACE(testing::Message()
                   << "database " << has_database << ", broken rules " << rules_are_broken);
      const BoincProject folder;
      folder.define(plan_class("old", "") + plan_class("new", ""));
      folder.release("a/1.00", "old");
      Publisher publisher(folder.path(), {.sent_by_boinc = true});
      const auto list = [&](std::vector<ListedVersion> versions) {
        if (!has_database) return;
        const ListedApp app{.name = "a", .versions = std::move(versions)};
        publisher.set_database(std::make_shared<BoincListing>(BoincListing{{app}}));
      };
      list({{100, linux64, "old"}});
      std::filesystem::create_directories(folder / ("apps/a/1.01/" + linux64 + "__new"));
      if (has_database) folder.release("a/1.01", "new");
      publisher.next();

      if (rules_are_broken) folder.edit_rules("<cut><short>");
      folder.release("a/1.01", "new", "<rollout_percent>5%</rollout_percent>");
      list({{100, linux64, "old"}, {101, linux64, "new"}});
      const std::shared_ptr<const Snapshot> snapshot =
          rules_are_broken ? publisher.next_without_edit() : publisher.next();
      const Project& project = snapshot->project;
      EXPECT_THAT(Steering(project).marks_for(Question(project, host)).classes, ElementsAre("old"));
      EXPECT_EQ(project.apps.at(0).versions.at(0).fault, "line 2 of its version.xml is wrong");
    }
  }
}

TEST_F(Marking, AHostInARolloutLosesTheVersionBeforeOnceBoincIsSureToSendTheNewOne) {
  const auto define = [&](const std::string& tags) {
    folder.define(plan_class("old", "") + plan_class("next", tags));
  };
  define("<rollout_percent>100</rollout_percent>");
  folder.release("a/1.00", "old");
  folder.release("a/1.01", "next");
  EXPECT_THAT(marked(pc()), UnorderedElementsAre("old", "next")) << "the database is unknown";
  ListedApp listed{.name = "a", .versions = {{100, linux64, "old"}}};
  folder.list({listed});
  EXPECT_THAT(marked(pc()), ElementsAre("old"));
  listed.versions.push_back({101, linux64, "next"});
  folder.list({listed});
  EXPECT_THAT(marked(pc()), ElementsAre("next"));

  define("<rollout_percent>0</rollout_percent>");
  EXPECT_THAT(marked(pc()), ElementsAre("old"));
  define("<rollout_percent>100</rollout_percent><min_batch>7</min_batch>");
  EXPECT_THAT(marked(pc()), UnorderedElementsAre("old", "next"));

  define("<rollout_percent>100</rollout_percent>");
  folder.release("b/1.00", "old");
  folder.list({listed, {.name = "b", .versions = {{100, linux64, "old"}}}});
  EXPECT_THAT(marked(pc()), UnorderedElementsAre("old", "next"));
}

TEST(GatewayCatalog, TheDatabaseOverrulesTheFolders) {
  BoincProject folder;
  folder.release("a/1.00", "", "<beta/>");
  folder.release("a/1.01", "");
  folder.release("gone/1.00", "");
  const std::vector<ListedApp> apps{
      {.name = "a", .versions = {{100, linux64, "", false, false, 716}, {102, linux64, "mt"}}},
      {.name = "gone", .deprecated = true}};
  folder.list(apps);
  const Project project = folder.read();
  ASSERT_EQ(project.apps.size(), 1);
  const std::vector<AppVersion>& versions = project.apps[0].versions;
  ASSERT_EQ(versions.size(), 3);
  EXPECT_TRUE(versions[0].folder.empty());
  EXPECT_TRUE(versions[1].deprecated);
  EXPECT_FALSE(versions[2].beta);
  EXPECT_EQ(versions[2].min_client, Version::of(7, 16, 0));

  // hostfit's own scheduler can send only what has a folder.
  const Project own = folder.load(
      Dialect::corrected, {.database = std::make_shared<const BoincListing>(BoincListing{apps})});
  EXPECT_EQ(own.apps[0].versions.size(), 2);
}

}  // namespace
}  // namespace hostfit::test
