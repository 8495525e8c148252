#include "fleet/synthetic/generator.hpp"

#include <gmock/gmock.h>

#include <set>

#include "fleet/census.hpp"
#include "fleet/synthetic/populate.hpp"
#include "fleet/synthetic/tables.hpp"
#include "formats/host_codec.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/platforms.hpp"
#include "server/fleet/test_fleet.hpp"

namespace hostfit::test {
namespace {

using namespace server;

std::vector<std::string> labels_of(const std::vector<Count>& counts) {
  std::vector<std::string> labels;
  labels.reserve(counts.size());
  for (const Count& count : counts) labels.push_back(count.label);
  return labels;
}

// Any compiler and platform must give these sums. An edit of the generator's tables changes them.
TEST(Generator, ASeedGivesTheSameFleetEverywhere) {
  double memory = 0;
  double card_speed = 0;
  for (std::uint64_t index = 0; index < 500; ++index) {
    const Host host = synthetic_host(7, index);
    memory += host.memory->value;
    for (const Gpu& gpu : host.gpus) card_speed += gpu.peak_flops->value;
  }
  EXPECT_EQ(static_cast<std::uint64_t>(memory), 16'907'188'821'517U);
  EXPECT_EQ(static_cast<std::uint64_t>(card_speed), 4'112'799'272'039'972U);
}

TEST(Generator, NoTwoHostsAreAlikeWithinASeedOrAcrossSeeds) {
  std::set<std::string> hosts;
  for (std::uint64_t index = 0; index < 2000; ++index) {
    hosts.insert(encode_host(synthetic_host(index % 2, index / 2)));
  }
  EXPECT_EQ(hosts.size(), 2000U);
}

TEST(Generator, ItsHostsAreValidReportsWhosePlatformFitsTheirSystemAndCpu) {
  for (std::uint64_t index = 0; index < 200; ++index) {
    const Host host = synthetic_host(3, index);
    ASSERT_EQ(read_host(write_host_json(host), "host"), host) << index;
    ASSERT_EQ(infer_platforms(host).at(0), host.platforms.at(0)) << host.os_version;
  }
}

TEST(Generator, EveryCpuHasASystemAndItsBuiltInGpuIsInTheTable) {
  using namespace synthetic;
  for (const CpuModel& cpu : cpu_models()) {
    EXPECT_TRUE(std::ranges::any_of(os_releases(), [&](const OsRelease& os) {
      return os.machine == cpu.machine && os.first_cpu_year <= cpu.year &&
             cpu.year <= os.last_cpu_year;
    })) << cpu.name;
    if (cpu.built_in_gpu.empty()) continue;
    EXPECT_EQ(std::ranges::count(gpu_models(), cpu.built_in_gpu, &GpuModel::name), 1) << cpu.name;
  }
}

TEST(Generator, ASmallFleetFillsEveryChart) {
  using testing::IsSupersetOf;
  TestFleet fleet;
  populate(fleet.store, {.hosts = 2000});

  const Census census = take_census(fleet.store);

  EXPECT_EQ(census.extent.synthetic, 2000U);
  EXPECT_THAT(labels_of(census.sources), IsSupersetOf({"hostfit client", "stock BOINC client"}));
  EXPECT_THAT(labels_of(census.systems), IsSupersetOf({"Windows 11", "Linux", "macOS", "Android"}));
  EXPECT_THAT(labels_of(census.gpu_vendors),
              IsSupersetOf({"NVIDIA", "AMD", "Intel", "Apple", "other makers", "no GPU"}));
  EXPECT_THAT(labels_of(census.cpu_drivers), IsSupersetOf({"Intel", "AMD", "PoCL", "Apple"}));
  EXPECT_GE(census.opencl_versions.size(), 5U);
  EXPECT_FALSE(census.failed_proofs.empty());
  EXPECT_FALSE(census.failed_drivers.empty());
}

TEST(Generator, GeneratingAgainAddsOnlyTheHostsThatAreMissing) {
  TestFleet fleet;
  populate(fleet.store, {.hosts = 20});

  EXPECT_EQ(populate(fleet.store, {.hosts = 30}).added, 10);
  EXPECT_EQ(populate(fleet.store, {.hosts = 30, .seed = 2}).added, 30);
  EXPECT_TRUE(fleet.store.find_host(1)->synthetic);
}

TEST(Generator, WithAProjectAFewTrialsFail) {
  TestFleet fleet;
  const ProjectFolder folder;
  folder.add("app/1.00/windows_x86_64");
  folder.add("app/1.00/windows_x86_64__opencl_nvidia");
  const Project project = folder.load();

  populate(fleet.store, {.hosts = 500, .project = &project});

  std::int64_t successes = 0;
  std::int64_t failures = 0;
  for (const TrialCount& count : fleet.store.trial_counts()) {
    successes += count.successes;
    failures += count.failures;
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(successes, 10 * failures);
}

}  // namespace
}  // namespace hostfit::test
