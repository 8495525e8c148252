#include "fleet/diff.hpp"

#include <gmock/gmock.h>

#include "server/fleet/test_fleet.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Each change as "effect hosts tag".
std::vector<std::string> outline(const Diff& diff) {
  std::vector<std::string> lines;
  lines.reserve(diff.changes.size());
  for (const FleetChange& change : diff.changes) {
    lines.push_back(std::string(name_of(change.effect)) + ' ' +
                    std::to_string(change.amount.hosts) + ' ' + change.tag);
  }
  return lines;
}

class ClassDiff : public testing::Test {
 protected:
  Diff diff(const std::string& before, const std::string& after) {
    return diff_fleet(fleet.store, fleet.rules(before), fleet.rules(after));
  }

  TestFleet fleet;
};

TEST_F(ClassDiff, ARaisedLimitLosesTheHostsBetweenAndNamesBothLimits) {
  fleet.add(with_card(pc(), Vendor::amd, 1));
  fleet.add(with_card(pc(), Vendor::amd, 3), 4);
  fleet.add(with_card(pc(), Vendor::amd, 8));

  const Diff raised = diff(amd_class(2048), amd_class(4096));

  EXPECT_EQ(raised.lost, 4U);
  EXPECT_EQ(raised.unaffected, 2U);
  ASSERT_THAT(outline(raised), ElementsAre("lost 4 min_gpu_ram_mb"));
  const FleetChange& change = raised.changes[0];
  EXPECT_EQ(change.cause, "GPU memory: at least 2048 MiB -> at least 4096 MiB");
  EXPECT_EQ(change.amount.flops, Flops{4e12});
  EXPECT_THAT(change.samples, ElementsAre(SampleHost{2, "Linux, Test card, 3 GiB, driver 3000.1"},
                                          Field(&SampleHost::id, 3), Field(&SampleHost::id, 4)));

  const Diff lowered = diff(amd_class(4096), amd_class(2048));
  ASSERT_THAT(outline(lowered), ElementsAre("gained 4 min_gpu_ram_mb"));
  EXPECT_EQ(lowered.changes[0].cause, "GPU memory: at least 4096 MiB -> at least 2048 MiB");
}

TEST_F(ClassDiff, AHostCountsOnceHoweverManyClassesItLosesAndMayGainToo) {
  fleet.add(pc("sse2 avx fma"));

  const Diff result = diff(feature_class("sse2") + feature_class("avx"), feature_class("fma"));

  EXPECT_EQ(result.lost, 1U);
  EXPECT_EQ(result.gained, 1U);
  EXPECT_THAT(outline(result), ElementsAre("lost 1 removed", "lost 1 removed", "gained 1 added"));
}

TEST_F(ClassDiff, OtherUsageOrSpeedOrCommandLineIsAChange) {
  fleet.add(with_card(pc(), Vendor::amd, 8));
  const auto edited = [&](const std::string& tags) {
    return outline(diff(amd_class(512), amd_class(512, tags)));
  };

  EXPECT_THAT(edited("<ngpus>0.5</ngpus>"), ElementsAre("changed 1 usage"));
  EXPECT_THAT(edited("<cmdline>--fast</cmdline>"), ElementsAre("changed 1 usage"));
  EXPECT_THAT(outline(diff(feature_class("sse2", "1"), feature_class("sse2", "2"))),
              ElementsAre("changed 1 projected_flops"));
  EXPECT_THAT(edited("<min_opencl_version>101</min_opencl_version>"), IsEmpty());
}

TEST_F(ClassDiff, AMissingFactIsUnknownOnlyWhereTheClassWasEdited) {
  fleet.add(exported_pc(), 2);
  const std::string kept = feature_class("fma");
  const auto needing = [&](const std::string& feature) {
    return kept + plan_class("fast", "<cpu_feature>" + feature + "</cpu_feature>");
  };

  const Diff edited = diff(needing("avx"), needing("avx2"));

  EXPECT_EQ(edited.gained + edited.lost + edited.changed, 0U);
  EXPECT_THAT(outline(edited), ElementsAre("unknown 2 cpu_feature"));
  EXPECT_EQ(diff(needing("avx"), needing("avx")).unaffected, 2U);
}

TEST_F(ClassDiff, ADemandForProofLosesStockClientsSinceTheyNeverSendOne) {
  fleet.add(with_card(pc(), Vendor::amd, 8));

  EXPECT_THAT(outline(diff(amd_class(512), amd_class(512, "<require_proof/>"))),
              ElementsAre("lost 1 require_proof"));
}

TEST_F(ClassDiff, AClassThatBecomesFaultyLosesItsHostsAndSaysWhy) {
  fleet.add(pc(), 2);

  const Diff result = diff(plan_class("a", "<os_regex>.</os_regex>") + plan_class("b", ""),
                           plan_class("a", "") + plan_class("b", "<os_regex>(</os_regex>"));

  EXPECT_THAT(result.old_faults, IsEmpty());
  EXPECT_THAT(result.new_faults, ElementsAre(HasSubstr("os_regex")));
  EXPECT_THAT(outline(result), testing::Contains("lost 2 faulty_class"));
}

class ProjectDiff : public testing::Test {
 protected:
  void add_to_both(const std::string& version) const {
    before.add(version);
    after.add(version);
  }
  [[nodiscard]] Diff diff() const { return diff_fleet(fleet.store, before.load(), after.load()); }

  const std::string plain = "app/1.00/" + linux64;
  TestFleet fleet;
  ProjectFolder before;
  ProjectFolder after;
};

TEST_F(ProjectDiff, AHostThatFallsBackToAnotherVersionChangesAndLosesNothing) {
  fleet.add(pc("avx"), 2);
  fleet.add(pc("avx avx2"));
  add_to_both(plain);
  add_to_both(plain + "__avx");
  before.define(feature_class("avx", "2"));
  after.define(replaced(feature_class("avx", "2"), "<cpu_feature>avx", "<cpu_feature>avx2"));

  const Diff result = diff();

  EXPECT_EQ(result.lost, 0U);
  ASSERT_THAT(outline(result), ElementsAre("changed 2 cpu_feature"));
  EXPECT_EQ(result.changes[0].app, "app");
  EXPECT_EQ(result.changes[0].before, "1.00 x86_64-pc-linux-gnu (avx)");
  EXPECT_EQ(result.changes[0].after, "1.00 x86_64-pc-linux-gnu");
}

TEST_F(ProjectDiff, LosingTheGpuVersionIsALossThoughTheCpuKeepsItsWork) {
  fleet.add(with_card(pc(), Vendor::amd, 8));
  add_to_both(plain);
  before.define(amd_class(512));
  after.define(amd_class(512));
  before.add(plain + "__gpu");
  after.add(plain + "__gpu", "<deprecated/>");

  const Diff result = diff();

  ASSERT_THAT(outline(result), ElementsAre("lost 1 deprecated"));
  EXPECT_EQ(result.changes[0].resource, "amd");
}

TEST_F(ProjectDiff, VersionsAndAppsThatComeAndGoAreTheCause) {
  fleet.add(pc(), 3);
  fleet.add(pc("", "windows_x86_64"), 2);
  before.add(plain);
  before.add("old/2.00/" + linux64);
  after.add("app/1.01/" + linux64);
  after.add("app/1.01/windows_x86_64");

  const Diff result = diff();

  ASSERT_THAT(outline(result), ElementsAre("lost 3 removed", "gained 2 added", "changed 3 added"));
  EXPECT_EQ(result.changes[0].cause, "the app was removed");
  EXPECT_EQ(result.changes[2].cause, "1.01 was added");
}

TEST_F(ProjectDiff, ANewSpeedMattersOnlyWhereItChangesTheRanking) {
  fleet.add(pc("avx fma"), 2);
  fleet.add(pc("fma"));
  add_to_both(plain + "__avx");
  add_to_both(plain + "__fma");
  before.define(feature_class("avx", "3") + feature_class("fma", "2"));
  after.define(feature_class("avx", "3") + feature_class("fma", "4"));

  EXPECT_THAT(outline(diff()), ElementsAre("changed 2 ranking"));
}

TEST_F(ProjectDiff, ASettingIsAChangeToo) {
  fleet.add(pc());
  add_to_both(plain + "__mt");
  after.write("config.xml", "<boinc><config><max_ncpus>2</max_ncpus></config></boinc>");

  EXPECT_THAT(outline(diff()), ElementsAre("changed 1 usage"));
}

TEST_F(ProjectDiff, AMissingFactIsUnknownOnlyWhereATouchedVersionMightRun) {
  Host on_windows = exported_pc();
  on_windows.platforms = {"windows_x86_64"};
  Host without_platform = exported_pc();
  without_platform.platforms.clear();
  fleet.add(exported_pc(), 3);
  fleet.add(on_windows, 2);
  fleet.add(without_platform);
  before.define(feature_class("avx", "2"));
  after.define(feature_class("avx", "2"));
  add_to_both(plain);
  add_to_both("app/1.00/windows_x86_64__avx");
  after.add(plain + "__avx");

  const Diff result = diff();

  EXPECT_THAT(outline(result), ElementsAre("unknown 3 cpu_feature", "unknown 1 platform"));
  EXPECT_EQ(result.unaffected, 2U);
}

TEST_F(ProjectDiff, HostsWithoutAPlatformMakeOneGroupWhicheverSideHasTheirVersion) {
  Host host = exported_pc();
  host.platforms.clear();
  fleet.add(host, 2);
  host.os_name = "Microsoft Windows 11";
  fleet.add(host);
  before.add("app/1.00/windows_x86_64");
  after.add(plain);

  EXPECT_THAT(outline(diff()), ElementsAre("unknown 3 platform"));
}

TEST_F(ProjectDiff, ALossIsNotClaimedWhileAnotherVersionMightStillRun) {
  fleet.add(exported_pc());
  before.define(feature_class("avx"));
  after.define(feature_class("avx"));
  add_to_both(plain + "__avx");
  before.add(plain);
  before.add("old/1.00/" + linux64);

  EXPECT_THAT(outline(diff()), UnorderedElementsAre("lost 1 removed", "unknown 1 cpu_feature"));
}

TEST_F(ProjectDiff, AHostWithItsOwnBuildsMindsOnlyWhetherTheAppExists) {
  Host host = pc("", std::string(anonymous_platform));
  host.client.own_versions = {{.app = "app", .version = 100}, {.app = "old", .version = 100}};
  fleet.add(host);
  before.add(plain);
  before.add("old/1.00/" + linux64);
  after.add("app/2.00/" + linux64);

  const Diff result = diff();

  ASSERT_THAT(outline(result), ElementsAre("lost 1 removed"));
  EXPECT_EQ(result.changes[0].app, "old");
}

TEST_F(ProjectDiff, AClassFileBesideAProjectStandsInForItsOwn) {
  fleet.add(with_card(pc(), Vendor::amd, 3));
  before.define(amd_class(2048) + plan_class("broken", "<os_regex>(</os_regex>"));
  before.add(plain + "__gpu");

  const auto [old_side, new_side] =
      load_sides(before.path(), fleet.class_file(amd_class(4096)), Dialect::corrected);
  const Diff result = diff_fleet(fleet.store, old_side, new_side);

  EXPECT_TRUE(result.compares_versions);
  EXPECT_THAT(outline(result), ElementsAre("lost 1 min_gpu_ram_mb"));
  EXPECT_EQ(result.old_faults.size(), 1U);
  EXPECT_THAT(result.new_faults, IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
