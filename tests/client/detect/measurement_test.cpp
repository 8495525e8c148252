#include <fmt/format.h>
#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "detect/disturbance.hpp"

namespace hostfit::test {
namespace {

using namespace std::chrono_literals;
using client::is_worth_measuring_again;
using client::was_disturbed;

/// An NVIDIA card with a peak of 256 GFLOPS, which the proof finds at this speed.
void set_card(const FakeMachine& machine, int gflops, int busy_percent) {
  machine.add_driver("nvidia", fmt::format(R"(platform
CL_PLATFORM_NAME = NVIDIA CUDA
CL_PLATFORM_VENDOR = NVIDIA Corporation
device
CL_DEVICE_TYPE = 4
CL_DEVICE_NAME = NVIDIA Card
CL_DEVICE_VENDOR = NVIDIA Corporation
CL_DEVICE_GLOBAL_MEM_SIZE = 1073741824
CL_DEVICE_MAX_COMPUTE_UNITS = 1
CL_DEVICE_MAX_CLOCK_FREQUENCY = 1000
CL_DEVICE_EXTENSIONS = cl_nv_device_attribute_query cl_khr_pci_bus_info
CL_DEVICE_PCI_BUS_INFO_KHR = 0 1 0 0
CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 8
CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 6
gflops = {}
)",
                                           gflops));
  machine.add_driver("cuda", fmt::format(R"(platform
device
name = NVIDIA Card
attribute 33 = 1
attribute 34 = 0
attribute 50 = 0
pci = 0000:01:00.0
busy percent = {}
)",
                                         busy_percent));
}

OpenclDevice first_card(const Host& host) { return host.gpus.at(0).opencl.at(0); }

TEST(Measurement, BusyCardsSpeedIsALowerBoundUntilABetterOneReplacesIt) {
  const FakeMachine machine;
  set_card(machine, 20, 100);
  const OpenclDevice busy = first_card(machine.detect());
  EXPECT_EQ(busy.verified, true);
  EXPECT_TRUE(busy.measured_is_lower_bound);
  EXPECT_THAT(machine.hostfit({"detect"}).out, testing::HasSubstr("works: at least "));
  EXPECT_EQ(machine.notes_of("nvidia", "contexts").size(), 1U) << "it is still busy";

  // Far above the peak, so that no load on the machine that runs the test can hold it below.
  set_card(machine, 5000, 0);
  const OpenclDevice idle = first_card(machine.detect());
  EXPECT_FALSE(idle.measured_is_lower_bound);
  EXPECT_GT(idle.measured_flops, busy.measured_flops);

  set_card(machine, 20, 100);
  const OpenclDevice again = first_card(machine.detect({"--refresh"}));
  EXPECT_EQ(again.measured_flops, idle.measured_flops);
  EXPECT_FALSE(again.measured_is_lower_bound);
}

TEST(Measurement, CpuDriverIsDisturbedByWaitingAndNotByLeavingProcessorsIdle) {
  const ListedDevice cpu{.kind = DeviceKind::cpu, .device = {.compute_units = 4}};
  const auto disturbed = [&](const char* typical, const char* used, const char* awaited) {
    const Answers proof{{"flops", "100"},
                        {"typical_flops", typical},
                        {"cpu_percent_used", used},
                        {"cpu_percent_awaited", awaited}};
    return was_disturbed(proof, cpu, {.capacity = 4});
  };
  EXPECT_FALSE(disturbed("97", "390", "5"));
  EXPECT_FALSE(disturbed("97", "100", "5"));
  EXPECT_TRUE(disturbed("97", "200", "200"));
  EXPECT_TRUE(disturbed("60", "390", "5"));
}

TEST(Measurement, MachineThatStaysBusyIsMeasuredEverMoreRarely) {
  const client::DeviceRivalry busy{.rivals = 8, .capacity = 8};
  EXPECT_FALSE(is_worth_measuring_again({1, 8, 1min}, busy));
  EXPECT_TRUE(is_worth_measuring_again({1, 8, 2min}, busy));
  EXPECT_FALSE(is_worth_measuring_again({500, 8, 1h}, busy));
  EXPECT_TRUE(is_worth_measuring_again({500, 8, 2h}, busy));
  EXPECT_FALSE(is_worth_measuring_again({1, 8, 1s}, {.rivals = 7, .capacity = 8}));
  EXPECT_TRUE(is_worth_measuring_again({500, 8, 1s}, {.rivals = 1, .capacity = 8}));
}

TEST(CachedProof, EndsWhenAnythingThatTheDriverReadsChanges) {
  FakeMachine machine;
  const std::string fault = "on clCreateContext = CL_OUT_OF_RESOURCES\n";
  const auto works = [&] {
    const bool verified = first_card(machine.detect()).verified.value();
    machine.settle_cache();
    return verified;
  };
  machine.add_driver("acme", two_gpus());
  EXPECT_TRUE(works());
  machine.add_driver("acme", two_gpus("", fault));
  EXPECT_FALSE(works()) << "a file changed";

  machine.add_driver(
      "acme", two_gpus("", fault + "faults need file = " + (machine.folder / "rc").string()));
  EXPECT_TRUE(works());
  machine.folder.write("rc", "");
  EXPECT_FALSE(works()) << "a file appeared";

  machine.add_driver("acme", two_gpus("", fault + "faults need variable = ACME_MODE"));
  EXPECT_TRUE(works());
  const std::size_t proofs = machine.notes_of("acme", "contexts").size();
  machine.launch.environment["UNRELATED"] = "1";
  EXPECT_TRUE(works());
  EXPECT_EQ(machine.notes_of("acme", "contexts").size(), proofs);
  machine.launch.environment["ACME_MODE"] = "1";
  EXPECT_FALSE(works()) << "a variable was set";
}

}  // namespace
}  // namespace hostfit::test
