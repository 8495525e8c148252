#include "fleet/coverage.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "fleet/census.hpp"
#include "server/fleet/test_fleet.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const FunnelStep& step_of(const ClassCoverage& coverage, std::string_view tag) {
  return coverage.funnel.at(std::ranges::find(coverage.funnel, tag, &FunnelStep::tag) -
                            coverage.funnel.begin());
}

TEST(Coverage, AClassReachesTheHostsThatPassWithTheSpeedOfWhatItUses) {
  TestFleet fleet;
  fleet.add(pc("sse2"), 3);
  fleet.add(with_card(pc("sse2 avx"), Vendor::amd, 8), 2);

  const Coverage coverage =
      measure_coverage(fleet.store, fleet.rules(feature_class("avx") + amd_class(4096)));

  ASSERT_EQ(coverage.classes.size(), 2U);
  EXPECT_EQ(coverage.classes[0].reached, (Amount{2, Flops{16e9}}));
  EXPECT_EQ(coverage.classes[0].refused, 3U);
  EXPECT_EQ(coverage.classes[1].reached, (Amount{2, Flops{2e12}}));
  EXPECT_EQ(coverage.served, (Amount{2, Flops{2016e9}}));
  EXPECT_EQ(coverage.unserved, 3U);
  EXPECT_EQ(coverage.flops, Flops{2040e9});
}

TEST(Coverage, TheFunnelCountsAHostOnceAndRefusalsCountEveryFailure) {
  TestFleet fleet;
  fleet.add(pc(), 7);
  fleet.add(with_card(pc(), Vendor::amd, 2, "2.0"), 4);
  fleet.add(with_card(pc(), Vendor::amd, 2, "1.2"), 2);
  fleet.add(with_card(pc(), Vendor::amd, 8, "2.0"));

  const Coverage coverage = measure_coverage(
      fleet.store, fleet.rules(amd_class(4096, "<min_opencl_version>200</min_opencl_version>")));

  const ClassCoverage& gpu = coverage.classes.at(0);
  EXPECT_EQ(step_of(gpu, "gpu_type").refused, 7U);
  EXPECT_EQ(step_of(gpu, "min_gpu_ram_mb").refused + step_of(gpu, "min_opencl_version").refused,
            6U);
  EXPECT_EQ(gpu.funnel.back().remaining, 1U);
  EXPECT_THAT(coverage.refusals,
              ElementsAre(FieldsAre("gpu", "min_gpu_ram_mb", HasSubstr("4096 MiB"), 6, 4),
                          FieldsAre("gpu", "min_opencl_version", HasSubstr("2.0"), 2, 0)));
}

TEST(Coverage, AVersionThatManyCanRunIsChosenOnlyWhereNoneIsFaster) {
  TestFleet fleet;
  fleet.add(pc("sse2"), 3);
  fleet.add(pc("sse2 avx"), 2);
  fleet.add(pc("sse2 avx", "windows_x86_64"));
  const ProjectFolder project;
  project.define(feature_class("avx", "2"));
  project.add("app/1.00/" + linux64);
  project.add("app/1.01/" + linux64 + "__avx");

  const Coverage coverage = measure_coverage(fleet.store, project.load());

  const AppCoverage& app = coverage.apps.at(0);
  EXPECT_EQ(app.served.hosts, 5U);
  EXPECT_EQ(app.versions.at(0).able.hosts, 2U);
  EXPECT_EQ(app.versions.at(0).chosen.hosts, 2U);
  EXPECT_EQ(app.versions.at(1).able.hosts, 5U);
  EXPECT_EQ(app.versions.at(1).chosen.hosts, 3U);
  EXPECT_EQ(coverage.classes.at(0).reached.hosts, 3U) << "a class knows no platform";
}

TEST(Coverage, AMissingFactIsCountedApartAndMakesNoGap) {
  TestFleet fleet;
  Host without_platform = exported_pc();
  without_platform.platforms.clear();
  fleet.add(exported_pc(), 2);
  fleet.add(without_platform);
  const ProjectFolder project;
  project.define(feature_class("avx"));
  project.add("app/1.00/" + linux64 + "__avx");

  const Coverage coverage = measure_coverage(fleet.store, project.load());

  EXPECT_EQ(coverage.unknown, 3U);
  EXPECT_EQ(coverage.served.hosts + coverage.unserved, 0U);
  EXPECT_EQ(coverage.classes.at(0).unknown, 3U);
  EXPECT_EQ(step_of(coverage.classes.at(0), "cpu_feature").unknown, 3U);
  EXPECT_EQ(coverage.apps.at(0).versions.at(0).unknown, 3U);
  EXPECT_THAT(coverage.refusals, IsEmpty());
  EXPECT_THAT(coverage.gaps, IsEmpty());
}

TEST(Coverage, AnExportedHostWithoutASummaryMayHaveAnyGpu) {
  TestFleet fleet;
  Host without_summary = exported_pc();
  without_summary.client = {};
  fleet.add(without_summary, 2);
  fleet.add(exported_pc());

  const Coverage coverage = measure_coverage(fleet.store, fleet.rules(amd_class(512)));

  EXPECT_EQ(coverage.classes.at(0).unknown, 2U);
  EXPECT_EQ(coverage.classes.at(0).refused, 1U);
}

TEST(Coverage, AnExportedHostOfAnotherSystemLacksABuildAndIsNotRefused) {
  TestFleet fleet;
  Host mac = exported_pc();
  mac.platforms.clear();
  mac.os_name = "Darwin";
  fleet.add(mac, 2);
  const ProjectFolder project;
  project.add("app/1.00/" + linux64);

  const std::vector<Gap> gaps = measure_coverage(fleet.store, project.load()).gaps;

  ASSERT_EQ(gaps.size(), 1U);
  EXPECT_EQ(gaps[0].summary, "A CPU build would add 2 hosts");
  EXPECT_THAT(gaps[0].platforms, ElementsAre(Count{"macOS", 2}));
}

TEST(Coverage, GapsTellAMissingBuildFromARefusalAndFromABrokenDriver) {
  TestFleet fleet;
  Host broken = with_card(pc(), Vendor::intel, 4);
  broken.source = Source::hostfit;
  broken.gpus[0].opencl[0].verified = false;
  fleet.add(with_card(pc(), Vendor::intel, 4), 4);
  fleet.add(with_card(pc(), Vendor::amd, 1), 3);
  fleet.add(pc("", "arm64-apple-darwin"), 2);
  fleet.add(broken);
  fleet.add(with_card(pc(), Vendor::amd, 8));
  const ProjectFolder project;
  project.define(amd_class(4096));
  project.add("app/1.00/" + linux64);
  project.add("app/1.00/" + linux64 + "__gpu");

  const std::vector<Gap> gaps = measure_coverage(fleet.store, project.load()).gaps;

  ASSERT_EQ(gaps.size(), 4U);
  EXPECT_EQ(gaps[0].summary, "An Intel GPU build would add 4 hosts");
  EXPECT_EQ(gaps[0].amount.flops, Flops{4e12});
  EXPECT_EQ(gaps[0].idle_hosts, 0U);
  EXPECT_THAT(gaps[0].models, ElementsAre(Count{"Test card", 4}));
  EXPECT_EQ(gaps[1].summary, "Every AMD GPU build refuses 3 hosts");
  EXPECT_EQ(gaps[2].summary, "A CPU build would add 2 hosts");
  EXPECT_EQ(gaps[2].idle_hosts, 2U);
  EXPECT_THAT(gaps[2].platforms, ElementsAre(Count{"arm64-apple-darwin", 2}));
  EXPECT_EQ(gaps[3].summary, "The Intel GPU has no working driver on 1 host");
}

TEST(Coverage, AVersionWhoseClassDoesNotExistIsAFault) {
  TestFleet fleet;
  fleet.add(pc());
  const ProjectFolder project;
  project.add("app/1.00/" + linux64 + "__misspelt");

  const Coverage coverage = measure_coverage(fleet.store, project.load());

  EXPECT_THAT(coverage.faults, ElementsAre(HasSubstr("misspelt")));
  ASSERT_EQ(coverage.classes.size(), 1U) << "stock classes that no version names are left out";
  EXPECT_EQ(coverage.classes[0].refused, 1U);
}

TEST(Census, CountsAHostOnceForEachLabel) {
  TestFleet fleet;
  Host failing = with_card(with_card(pc(), Vendor::amd, 8, "2.0"), Vendor::amd, 4);
  failing.gpus[0].opencl[0].verified = false;
  failing.gpus[0].opencl[0].failed_step = ProofStep::build_program;
  failing.gpus[0].opencl[0].error = "CL_BUILD_PROGRAM_FAILURE";
  failing.drivers.push_back({.icd = "/etc/OpenCL/vendors/x.icd", .status = DriverStatus::crashed});
  fleet.add(pc(), 3);
  fleet.add(failing, 2);
  fleet.add(exported_pc());

  const Census census = take_census(fleet.store);

  EXPECT_THAT(census.systems, ElementsAre(Count{"Linux", 6}));
  EXPECT_THAT(census.gpu_vendors, ElementsAre(Count{"no GPU", 4}, Count{"AMD", 2}));
  EXPECT_THAT(census.gpu_drivers, ElementsAre(Count{"AMD 3000", 2}));
  EXPECT_THAT(census.opencl_versions,
              ElementsAre(Count{"no OpenCL", 3}, Count{"OpenCL 1.2", 2}, Count{"unknown", 1}));
  EXPECT_THAT(census.failed_proofs,
              ElementsAre(Count{"AMD on a GPU: build_program, CL_BUILD_PROGRAM_FAILURE", 2}));
  EXPECT_THAT(census.failed_drivers, ElementsAre(Count{"x.icd: crashed", 2}));
  EXPECT_EQ(census.gpu_flops, Flops{4e12});
}

TEST(Census, OtherCountsAHostWithSeveralRareCardsOnce) {
  const auto with_cards = [](const std::vector<std::string>& names) {
    Host host = pc();
    for (const std::string& name : names) {
      host = with_card(host, Vendor::amd, 8);
      host.gpus.back().name = name;
    }
    return host;
  };
  TestFleet fleet;
  for (int model = 0; model < 12; ++model) fleet.add(with_cards({std::to_string(model)}), 3);
  fleet.add(with_cards({"rare", "0", "odd", "other"}));
  fleet.add(with_cards({"1", "odd", "odd"}));

  const std::vector<Count> models = take_census(fleet.store, {.threads = 2}).gpu_models;

  ASSERT_EQ(models.size(), 13);
  EXPECT_EQ(models.front(), (Count{"0", 4}));
  EXPECT_EQ(models.back(), (Count{"other", 2}));
}

TEST(Census, AnAbsurdSpeedWeighsNothing) {
  TestFleet fleet;
  fleet.add(with_card(pc(), Vendor::amd, 8));
  for (const double speed : {1e30, -1e12, std::numeric_limits<double>::quiet_NaN()}) {
    Host host = with_card(pc(), Vendor::amd, 8);
    host.cpu.fpops = host.gpus[0].peak_flops = Flops{speed};
    fleet.add(host);
  }

  const Census census = take_census(fleet.store);

  EXPECT_EQ(census.cpu_flops, Flops{8e9});
  EXPECT_EQ(census.gpu_flops, Flops{1e12});
}

TEST(Sweep, ASampleIsSpreadOverTheWholeFleetAndScaledUp) {
  TestFleet fleet;
  fleet.add(pc(), 750);
  fleet.add(pc("", "windows_x86_64"), 250);

  const Census census = take_census(fleet.store, {.sample = 100});

  EXPECT_EQ(census.extent, (Extent{.hosts = 1000, .examined = 100, .estimate = true}));
  EXPECT_THAT(census.platforms, ElementsAre(Count{linux64, 750}, Count{"windows_x86_64", 250}));
  EXPECT_FALSE(take_census(fleet.store, {.sample = 1000}).extent.estimate);
}

TEST(Sweep, ASampleIsFoundAmongTheHolesThatDeletedHostsLeft) {
  TestFleet fleet;
  fleet.add(pc(), 2000);
  fleet.store.delete_imported_hosts();
  fleet.add(pc(), 40);

  const Census census = take_census(fleet.store, {.sample = 10});

  EXPECT_GE(census.extent.examined, 5U);
  EXPECT_THAT(census.systems, ElementsAre(Count{"Linux", 40}));
}

TEST(Sweep, StopsSoonAfterItIsCancelled) {
  TestFleet fleet;
  fleet.add(pc(), 3000);
  std::stop_source source;
  std::uint64_t examined = 0;
  const auto cancel = [&](std::uint64_t done, std::uint64_t /*total*/) {
    examined = done;
    source.request_stop();
  };

  EXPECT_THROW(take_census(fleet.store, {.stop = source.get_token(), .progress = cancel}),
               Cancelled);
  EXPECT_LT(examined, 2000U);
}

}  // namespace
}  // namespace hostfit::test
