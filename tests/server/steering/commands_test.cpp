#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "boinc_db/served_loading.hpp"
#include "fleet/forecast.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "server/steering/boinc_project.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

class SteeringCommands : public testing::Test {
 protected:
  Finished command(std::vector<std::string> words) const {
    words.insert(words.begin(), program_path("hostfit-server"));
    words.push_back(folder.path());
    return run(std::move(words));
  }

  /// Each finding as "severity code".
  std::vector<std::string> linted(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"lint", "--json"});
    const std::string out = command(std::move(flags)).out;
    std::vector<std::string> findings;
    for (const std::string_view line : split(out, '\n')) {
      if (line.empty()) continue;
      const Json finding = Json::parse(line);
      findings.push_back(finding["severity"].get<std::string>() + ' ' +
                         finding["code"].get<std::string>());
    }
    return findings;
  }

  [[nodiscard]] std::string placed() const { return contents_of(folder / boinc_class_file); }

  BoincProject folder;
  TestFleet fleet;
};

TEST_F(SteeringCommands, DiffKnowsThatANewVersionHidesTheOneBeforeIt) {
  const BoincProject deployed;
  for (const BoincProject* side : {&deployed, &std::as_const(folder)}) {
    side->define(plan_class("any", ""));
    side->release("a/1.00", "any");
  }
  folder.release("a/1.01", "any", "<needs><cpu_feature>avx2</cpu_feature></needs>");
  fleet.add(modern_pc(), 3);
  fleet.add(pc("sse2"), 2);
  const auto losers = [&](const Loading& served) {
    save_served_loading(fleet.store, served);
    const Finished done = command({"diff", "--json", "--db", fleet.database(), deployed.path()});
    return Json::parse(done.out).at("lost");
  };
  const BoincListing listing{{{.name = "a", .versions = {{100, linux64, "any"}}}}};

  EXPECT_EQ(losers({}), 0);
  EXPECT_EQ(losers({.sent_by_boinc = true}), 2);
  EXPECT_EQ(losers({.sent_by_boinc = true, .database = std::make_shared<BoincListing>(listing)}),
            2);
}

TEST_F(SteeringCommands, InstallingKeepsTheRulesAndUninstallingGivesBoincItsFileBack) {
  folder.define(level_3_class);
  folder.release("a/1.00", "v3");
  const std::string own = placed();
  const Finished printed = command({"export-classes"});
  EXPECT_EQ(placed(), own);
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(command({"export-classes", "--install"}).status, 0);
    EXPECT_EQ(placed(), printed.out);
    EXPECT_EQ(contents_of(folder / hostfit_class_file), own);
  }
  folder.edit_rules(level_3_class + plan_class("added", ""));
  folder.release("a/1.01", "added");
  EXPECT_THAT(command({"export-classes", "--uninstall"}).err, HasSubstr("will not send a 1.01"));
  EXPECT_EQ(placed(), own);
  EXPECT_THAT(command({"export-classes", "--uninstall"}).err, HasSubstr("nothing was changed"));
  EXPECT_EQ(placed(), own);
}

TEST_F(SteeringCommands, AProjectWithoutAFileGetsBoincsBuiltInClassesBackThoughItsRulesAreBroken) {
  folder.release("a/1.00", "mt");
  EXPECT_THAT(command({"export-classes", "--install"}).err, HasSubstr("stock classes: mt"));
  EXPECT_THAT(placed(), HasSubstr(mark_of("mt")));
  folder.write(hostfit_class_file, "<plan_cla");
  EXPECT_EQ(command({"export-classes", "--uninstall"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(folder / boinc_class_file));
}

TEST_F(SteeringCommands, AFileThatTheShellEmptiedDoesNotReplaceTheKeptOne) {
  folder.define(level_3_class);
  const std::string own = placed();
  folder.steer();
  folder.write(boinc_class_file, "");
  EXPECT_EQ(command({"export-classes", "--install"}).status, 0);
  EXPECT_EQ(command({"export-classes", "--uninstall"}).status, 0);
  EXPECT_EQ(placed(), own);
}

TEST_F(SteeringCommands, AnExportThatWasPlacedByHandIsNeitherTakenForRulesNorRemovedOnAGuess) {
  folder.define(level_3_class);
  const std::string exported = command({"export-classes"}).out;
  folder.write(boinc_class_file, exported);
  const Finished again = command({"export-classes", "--install"});
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("holds no rules"));
  EXPECT_THAT(linted({"--boinc-exact"}), ElementsAre("error bad-file"));
  EXPECT_EQ(command({"export-classes", "--uninstall"}).status, 2);
  EXPECT_EQ(placed(), exported);
}

TEST_F(SteeringCommands, ARefusedExportPrintsAndChangesNothing) {
  folder.release("a/1.00", "written_in_cpp");
  for (const Finished& done :
       {command({"export-classes"}), command({"export-classes", "--install"})}) {
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(done.out, "");
    EXPECT_THAT(done.err, AllOf(HasSubstr("written_in_cpp"), HasSubstr("a 1.00")));
  }
  EXPECT_THAT(files_in(folder.path(), ".xml"), IsEmpty());
}

TEST_F(SteeringCommands, LintNamesWhatCannotBeSteeredAndFailsOnlyAProjectThatSteers) {
  folder.define(plan_class("c", ""));
  folder.release("a/1.00", "");
  folder.release("a/1.00", "c");
  folder.release("b/1.00", "c", "<needs><cpu_feature>avx2</cpu_feature></needs>");
  folder.release("b/1.00", "opencl_cpu");
  folder.release("b/1.00", "opencl_cpu_pocl");
  EXPECT_THAT(linted({"--steer"}),
              UnorderedElementsAre("warning cannot-steer", "warning shared-class",
                                   "warning driver-not-told"));
  EXPECT_THAT(linted(), Not(testing::Contains(HasSubstr("cannot-steer"))));
  EXPECT_THAT(linted({"--boinc-exact"}), testing::Contains("note cannot-steer"));
}

TEST_F(SteeringCommands, LintLetsASteeredProjectUseEveryTagAndFindsDrift) {
  folder.write("cgi-bin/cgi", "x");
  folder.define(level_3_class);
  folder.release("a/1.00", "v3");
  EXPECT_EQ(command({"lint"}).status, 1);
  folder.steer();
  EXPECT_THAT(linted(), IsEmpty());
  folder.release("a/1.00", "mt");
  EXPECT_THAT(linted(), ElementsAre("error drift"));
}

TEST_F(SteeringCommands, LintAsksForAClassOfItsOwnForARollout) {
  const std::string rollout = "<rollout_percent>10</rollout_percent>";
  folder.define(plan_class("c", "") + plan_class("d", ""));
  folder.release("a/1.00", "c");
  folder.release("a/1.01", "d", rollout);
  EXPECT_THAT(linted({"--steer"}), IsEmpty());
  folder.release("a/1.01", "c", rollout);
  EXPECT_THAT(linted({"--steer"}), ElementsAre("error rollout-needs-class"));
  EXPECT_THAT(linted(), ElementsAre("note rollout-needs-class"));
  EXPECT_EQ(command({"lint", "--strict"}).status, 0);
}

TEST_F(SteeringCommands, LintWarnsWhenTheHostsOutsideARolloutHaveNoVersionLeft) {
  const std::string warning = "warning rollout-strands-hosts";
  folder.define(plan_class("c", "") + plan_class("d", "") +
                plan_class("gpu", "<gpu_type>nvidia</gpu_type><cuda/>"));
  folder.release("a/1.01", "d", "<rollout_percent>10</rollout_percent>");
  EXPECT_THAT(linted(), Not(Contains(warning))) << "a first version has nothing to lose";
  folder.release("a/1.00", "c", "<deprecated/>");
  folder.release("a/1.00", "gpu");
  EXPECT_THAT(linted(), Contains(warning));
  folder.release("a/0.99", "c");
  EXPECT_THAT(linted(), Not(Contains(warning)));
  folder.write("project.xml",
               "<boinc><app><name>a</name><min_version>101</min_version></app></boinc>");
  EXPECT_THAT(linted(), Contains(warning));
  folder.release("a/1.01", "d", "<rollout_percent>100</rollout_percent>");
  EXPECT_THAT(linted(), Not(Contains(warning)));
}

TEST_F(SteeringCommands, CompareShowsWhoWouldLoseWhatAndWhy) {
  folder.define(level_3_class + feature_class("sse2"));
  folder.release("a/1.00", "sse2");
  folder.release("a/1.01", "v3");
  fleet.add(modern_pc(), 4);
  fleet.add(pc(), 2);
  fleet.add(pc("mmx"));
  fleet.add(exported_pc());
  const std::vector<std::string> compare{"compare", "--json", "--db", fleet.database()};
  const Json forecast = Json::parse(command(compare).out);
  EXPECT_EQ(forecast["withheld"], 3);
  EXPECT_EQ(forecast["stranded"], 1);
  EXPECT_EQ(forecast["unaffected"], 4);
  EXPECT_EQ(forecast["not_judged"], 1);
  ASSERT_EQ(forecast["changes"].size(), 1);
  EXPECT_EQ(forecast["changes"][0]["tag"], "min_x86_64_level");
  EXPECT_EQ(forecast["changes"][0]["left_without"], 1);
  EXPECT_THAT(command({"compare", "--db", fleet.database()}).out,
              HasSubstr("3 hosts  a 1.01 x86_64-pc-linux-gnu (v3)"));

  folder.steer();
  EXPECT_EQ(Json::parse(command(compare).out), forecast);
  std::filesystem::create_symlink(fleet.database(), folder / "hostfit.db");
  EXPECT_EQ(Json::parse(command({"compare", "--json"}).out), forecast);
}

TEST_F(SteeringCommands, AForecastHasEachKindOfChangeAndTheJobsThatBearItOut) {
  folder.define(feature_class("avx2") + plan_class("words", ""));
  folder.edit_rules(plan_class("avx2", "") + plan_class("words", "<cmdline>-t {ncpus}</cmdline>"));
  for (const char* name : {"avx2", "words", "written_in_cpp"}) folder.release("a/1.00", name);
  folder.release("a/1.00", "", "<needs><cpu_feature>avx2</cpu_feature></needs>");
  const TrialRecord job{.name = "job",
                        .version = {"a", 100, linux64, "written_in_cpp"},
                        .issued = current_time(),
                        .finished = current_time(),
                        .outcome = {.state = TrialState::succeeded},
                        .is_real_job = true};
  fleet.store.import_hosts(std::vector<ImportedHost>{{"host", pc(), false, {job}}});

  const Forecast forecast = forecast_steering(fleet.store, folder.read());
  std::vector<std::string> changes;
  changes.reserve(forecast.changes.size());
  for (const SteeringChange& change : forecast.changes) {
    changes.push_back(std::string(name_of(change.effect)) + ' ' + change.version);
  }
  ASSERT_THAT(changes,
              ElementsAre("withheld 1.00 " + linux64 + " (written_in_cpp)",
                          "offered 1.00 " + linux64 + " (avx2)",
                          "told 1.00 " + linux64 + " (words)", "unsteerable 1.00 " + linux64));
  EXPECT_EQ(forecast.changes[0].succeeded_jobs, 1);
  EXPECT_THAT(forecast.changes[2].reason, HasSubstr("`-t 1`"));
  EXPECT_EQ(forecast.objections.size(), 1);
}

}  // namespace
}  // namespace hostfit::test
