#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "hostfit/plan_classes/engine.hpp"

// What the engine makes of what `detect` reports.
namespace hostfit::test {
namespace {

/// "driver: device" for the device that the class `name` chooses, or nothing.
std::string choice(const Host& host, const std::string& name, const std::string& conditions = "",
                   const Context& context = {}) {
  const ClassSet classes =
      conditions.empty() ? ClassSet::stock(Dialect::corrected)
                         : ClassSet::read("<plan_classes><plan_class><name>" + name + "</name>" +
                                              conditions + "</plan_class></plan_classes>",
                                          "test", Dialect::corrected);
  const Verdict verdict =
      evaluate(*classes.find(name), HostFacts(host, Dialect::corrected), context);
  if (verdict.outcome != Outcome::pass) return {};
  const std::string driver(to_string(driver_of(*verdict.opencl)));
  return driver + ": " + (verdict.gpu != nullptr ? verdict.gpu->name : "CPU");
}

TEST(Choice, ClassNamesACpuDriverInEitherSpelling) {
  const Host all = FakeMachine("three-vendors").detect({"--no-verify"});
  const Host without_intel = FakeMachine("three-vendors", {"amd"}).detect({"--no-verify"});

  for (const std::string name : {"opencl_cpu_intel", "opencl_intel_cpu", "opencl_intel_cpu_102"}) {
    EXPECT_EQ(choice(all, name), "intel: CPU");
    EXPECT_EQ(choice(without_intel, name), "");
  }
  EXPECT_EQ(choice(all, "opencl_nvidia"), "nvidia: GeForce GTX 680");
  EXPECT_EQ(choice(all, "opencl_intel_gpu_102"), "");
}

TEST(Choice, DriverThatFailedItsProofIsNeverChosen) {
  const Host host = FakeMachine("intel-runtime-2013-without-xeon").detect();

  EXPECT_EQ(choice(host, "opencl_cpu"), "amd: CPU");
  EXPECT_EQ(choice(host, "opencl_cpu_intel"), "");
}

TEST(Choice, GpusOnApplesPlatformServeTheirOwnVendorsClassesUntilTheyFail) {
  const FakeMachine machine("macbook-pro-2012");
  const Host listed = machine.detect({"--no-verify"});
  const Host tried = machine.detect();

  EXPECT_EQ(choice(listed, "opencl_intel_gpu_102"), "apple: HD Graphics 4000");
  EXPECT_EQ(choice(listed, "opencl_nvidia"), "apple: GeForce GT 650M");
  EXPECT_EQ(choice(tried, "opencl_nvidia"), "");
  EXPECT_EQ(choice(tried, "opencl_cpu"), "apple: CPU");
}

TEST(Choice, OlderPlatformHoldsANewerDeviceBack) {
  const Host host = FakeMachine("snow-leopard").detect({"--no-verify"});

  EXPECT_EQ(choice(host, "opencl_nvidia_100"), "apple: GeForce GT 330M");
  EXPECT_EQ(choice(host, "opencl_nvidia_101"), "");
}

TEST(Choice, HostWhoseCardNoDriverOffersGetsCpuWork) {
  const Host host = FakeMachine("xserve-gt120").detect();

  EXPECT_EQ(choice(host, "opencl_nvidia"), "");
  EXPECT_EQ(choice(host, "opencl_cpu"), "apple: CPU");
}

TEST(Choice, ImpossibleMemoryPassesNoFloor) {
  const Host host = FakeMachine("radeon-hd4850-absurd-memory").detect({"--no-verify"});
  const std::string any_radeon = "<gpu_type>amd</gpu_type><opencl/>";

  EXPECT_EQ(choice(host, "any", any_radeon), "amd: ATI RV770");
  EXPECT_EQ(choice(host, "big", any_radeon + "<min_gpu_ram_mb>4096</min_gpu_ram_mb>"), "");
}

TEST(Choice, CardServesOpenclClassesOnceItsDriverIsRegistered) {
  const auto replay = [](const std::string& name) {
    return FakeMachine().detect({"--from", source_path("tests/data/captures/" + name)});
  };
  EXPECT_EQ(choice(replay("h200-unregistered.json"), "opencl_nvidia"), "");
  EXPECT_EQ(choice(replay("h200-registered.json"), "opencl_nvidia"), "nvidia: NVIDIA H200");
}

TEST(Choice, FasterDriverWinsButAHiddenOneOnlyWhereItWillBeIsolated) {
  const Host host = FakeMachine("epyc-pocl-and-intel").detect();

  EXPECT_EQ(choice(host, "opencl_cpu"), "intel: CPU");
  EXPECT_EQ(choice(host, "opencl_cpu", "", {.isolates_driver = false}), "pocl: CPU");
}

TEST(Choice, DisturbedSpeedNeitherRanksDriversNorRefusesAHost) {
  Host host = FakeMachine("epyc-pocl-and-intel").detect({"--no-verify"});
  for (OpenclDevice& device : host.opencl_cpu_prop) {
    device.measured_flops = Flops{driver_of(device) == Driver::intel ? 20e9 : 60e9};
  }
  const std::string fast = "<opencl/><min_measured_flops>1e11</min_measured_flops>";
  EXPECT_EQ(choice(host, "opencl_cpu"), "pocl: CPU");
  EXPECT_EQ(choice(host, "fast", fast), "");

  for (OpenclDevice& device : host.opencl_cpu_prop) {
    device.measured_is_lower_bound = driver_of(device) == Driver::intel;
  }
  EXPECT_EQ(choice(host, "opencl_cpu"), "intel: CPU");
  EXPECT_EQ(choice(host, "fast", fast), "intel: CPU");
}

TEST(Choice, BusyCardIsRefusedOnlyASpeedAboveItsPeak) {
  Host host =
      FakeMachine().detect({"--from", source_path("tests/data/captures/h200-registered.json")});
  OpenclDevice& card = host.gpus.at(0).opencl.at(0);
  card.measured_flops = Flops{25e12};
  const auto choice_at = [&](const std::string& flops) {
    return choice(host, "fast",
                  "<gpu_type>nvidia</gpu_type><opencl/><min_measured_flops>" + flops +
                      "</min_measured_flops>");
  };
  EXPECT_EQ(choice_at("5e13"), "");

  card.measured_is_lower_bound = true;
  EXPECT_EQ(choice_at("5e13"), "nvidia: NVIDIA H200");
  EXPECT_EQ(choice_at("1e14"), "");
}

TEST(Choice, EachCardAndEachOfItsDriversIsJudgedOnItsOwn) {
  const Host geforces = FakeMachine("three-geforces").detect({"--no-verify"});
  const Host radeon = FakeMachine("radeon-7900xtx").detect({"--no-verify"});

  EXPECT_EQ(choice(geforces, "opencl_nvidia"), "nvidia: NVIDIA GeForce RTX 3090");
  EXPECT_EQ(
      choice(geforces, "older",
             "<gpu_type>nvidia</gpu_type><opencl/><max_nvidia_compcap>700</max_nvidia_compcap>"),
      "nvidia: NVIDIA GeForce GTX 1050");
  EXPECT_EQ(choice(radeon, "opencl_amd_300"), "mesa: Radeon RX 7900 XTX");
}

TEST(Choice, CrashingDriverDoesNotCostTheOthersTheirWork) {
  const FakeMachine machine("three-vendors", {"amd"});
  machine.add_driver("bad", "on load = crash\n");
  EXPECT_EQ(choice(machine.detect(), "opencl_cpu"), "amd: CPU");
}

}  // namespace
}  // namespace hostfit::test
