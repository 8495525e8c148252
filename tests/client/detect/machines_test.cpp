#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"

// Machines from public reports, played by the fake driver through the real loader.
namespace hostfit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::SizeIs;

double teraflops(const std::optional<Flops>& speed) { return speed.value_or(Flops{}).value / 1e12; }

TEST(Machine, EveryCombinationOfThreeVendorsDriversIsReportedTruly) {
  for (unsigned mask = 0; mask < 8; ++mask) {
    const bool intel = (mask & 1U) != 0, amd = (mask & 2U) != 0, nvidia = (mask & 4U) != 0;
    const Host host = FakeMachine("three-vendors",
                                  {intel ? "intel" : "", amd ? "amd" : "", nvidia ? "nvidia" : ""})
                          .detect({"--no-verify"});

    SCOPED_TRACE(mask);
    EXPECT_EQ(std::ranges::count(host.opencl_cpu_prop, Driver::intel, driver_of), intel);
    EXPECT_EQ(std::ranges::count(host.opencl_cpu_prop, Driver::amd, driver_of), amd);
    EXPECT_THAT(host.opencl_cpu_prop, SizeIs(intel + amd));
    EXPECT_THAT(host.gpus, SizeIs(nvidia));
    EXPECT_THAT(host.drivers, SizeIs(intel + amd + nvidia));
    EXPECT_GT(host.cpu.count, 0U);
  }
}

TEST(Machine, DriverThatListsTheCpuButCannotUseItIsMarkedFailed) {
  const Host host = FakeMachine("intel-runtime-2013-without-xeon").detect();

  const OpenclDevice& intel = cpu_device(host, Driver::intel);
  EXPECT_EQ(intel.name, "Intel(R) Core(TM) i7-3770 CPU @ 3.40GHz");
  EXPECT_EQ(intel.verified, false);
  EXPECT_EQ(intel.failed_step, ProofStep::create_context);
  EXPECT_EQ(intel.error, "CL_DEVICE_NOT_AVAILABLE");
  EXPECT_EQ(driver_of(host.opencl_cpu_prop.front()), Driver::amd);
  EXPECT_EQ(host.opencl_cpu_prop.front().verified, true);
}

TEST(Machine, DevicesOnOnePlatformStandUnderTheirOwnVendorsWithTheStepThatFails) {
  const Host host = FakeMachine("macbook-pro-2012").detect();

  EXPECT_EQ(cpu_device(host, Driver::apple).verified, true);
  ASSERT_THAT(host.gpus, SizeIs(2));
  EXPECT_EQ(host.gpus[0].vendor, Vendor::intel);
  EXPECT_EQ(host.gpus[0].opencl[0].driver_version, "1.2(Aug 17 2014 20:29:07)");
  EXPECT_EQ(host.gpus[1].vendor, Vendor::nvidia);
  EXPECT_EQ(host.gpus[1].opencl[0].driver_version, "8.26.28 310.40.55b01");
  EXPECT_EQ(host.gpus[1].opencl[0].device_index, 2U);
  for (const Gpu& gpu : host.gpus) {
    EXPECT_EQ(gpu.opencl[0].failed_step, ProofStep::query_work_group);
    EXPECT_EQ(gpu.opencl[0].error, "CL_INVALID_DEVICE");
  }
}

TEST(Machine, FailedBuildsLogReachesTheVolunteer) {
  const FakeMachine machine("snow-leopard");
  const Gpu gpu = machine.detect().gpus.at(0);

  EXPECT_EQ(gpu.vendor, Vendor::nvidia);
  EXPECT_EQ(usable_opencl_version(gpu.opencl[0]), Version::of(1, 0));
  EXPECT_EQ(gpu.opencl[0].failed_step, ProofStep::build_program);
  EXPECT_THAT(machine.hostfit({"detect"}).out,
              HasSubstr("FAILS at build_program: CL_BUILD_PROGRAM_FAILURE\n"
                        "             | Error while compiling the ptx module"));
}

TEST(Machine, ImpossibleMemorySizeIsUnknownAndTheRemarkKeepsIt) {
  const Host host = FakeMachine("radeon-hd4850-absurd-memory").detect({"--no-verify"});

  EXPECT_EQ(host.gpus.at(0).opencl[0].global_memory, std::nullopt);
  EXPECT_DOUBLE_EQ(teraflops(host.gpus[0].peak_flops), 1.0);
  EXPECT_THAT(host.remarks, Contains(HasSubstr("18446744071562067968 bytes is impossible")));
}

TEST(Machine, DriverThatVanishesBesideAnotherIsReportedAsHidden) {
  const Host host = FakeMachine("epyc-pocl-and-intel").detect();

  ASSERT_THAT(host.opencl_cpu_prop, SizeIs(2));
  const OpenclDevice& intel = cpu_device(host, Driver::intel);
  EXPECT_EQ(intel.verified, true);
  EXPECT_TRUE(intel.hidden);
  EXPECT_EQ(intel.clock_mhz, std::nullopt);
  EXPECT_EQ(intel.peak_flops, std::nullopt);
  EXPECT_TRUE(report_of(host, "intel").hidden);
  EXPECT_FALSE(report_of(host, "pocl").hidden);
  EXPECT_EQ(vendor_of(cpu_device(host, Driver::pocl)), Vendor::amd);
}

TEST(Machine, CudaAndOpenclDescribeEachCardOnceAndLikeCardsStayApart) {
  const Host host = FakeMachine("three-geforces").detect({"--no-verify"});

  ASSERT_THAT(host.gpus, SizeIs(3));
  for (const Gpu& gpu : host.gpus) {
    ASSERT_THAT(gpu.opencl, SizeIs(1));
    EXPECT_EQ(gpu.opencl[0].uuid, gpu.uuid);
    EXPECT_EQ(gpu.opencl[0].device_index, gpu.pci_address.value().bus - 1);
    EXPECT_EQ(gpu.cuda.value().cuda_version, 12020U);
    EXPECT_EQ(gpu.cuda->driver_version, "535.104.05");
    EXPECT_EQ(gpu.cuda->driver_number, 53599U);
  }
  // CUDA offers a 32-bit program no more than it can address.
  const Bytes addressable{static_cast<double>(SIZE_MAX)};
  EXPECT_EQ(host.gpus[0].available_memory, std::min(23 * gibibyte, addressable));
  EXPECT_EQ(host.gpus[1].available_memory, std::min(20 * gibibyte, addressable));
  EXPECT_NEAR(teraflops(host.gpus[0].peak_flops), 35.6, 0.05);
  EXPECT_EQ(host.gpus[2].cuda->compute_capability, Version::of(6, 1));
}

TEST(Machine, NegativeBusNumberIsReadAsUnsigned) {
  const Host host = FakeMachine("gtx980-negative-bus").detect({"--no-verify"});

  ASSERT_THAT(host.gpus, SizeIs(1));
  EXPECT_EQ(host.gpus[0].pci_address, PciAddress::parse("83:00.0"));
  EXPECT_EQ(host.gpus[0].opencl.at(0).pci_address, host.gpus[0].pci_address);
  EXPECT_EQ(host.gpus[0].cuda.value().driver_number, 35239U) << "from OpenCL, for want of NVML";
}

TEST(Machine, ImpossibleClockLeavesOnlyTheMeasuredSpeed) {
  const Host host = FakeMachine("vega8-absurd-clock").detect();

  const Gpu& gpu = host.gpus.at(0);
  EXPECT_EQ(gpu.peak_flops, std::nullopt);
  EXPECT_EQ(gpu.opencl[0].clock_mhz, std::nullopt);
  EXPECT_GT(gpu.opencl[0].measured_flops, Flops{});
  EXPECT_THAT(host.remarks, Contains(HasSubstr("42949672 MHz is impossible")));
}

TEST(Machine, CardUnderThreeDriversIsOneGpuWithOnePeak) {
  const FakeMachine machine("radeon-7900xtx");
  const Host host = machine.detect({"--no-verify"});

  EXPECT_THAT(host.opencl_cpu_prop, SizeIs(1));
  ASSERT_THAT(host.gpus, SizeIs(1));
  const Gpu& gpu = host.gpus[0];
  EXPECT_EQ(gpu.name, "Radeon RX 7900 XTX");
  EXPECT_EQ(gpu.available_memory, Bytes{25'000'000.0 * 1024});
  ASSERT_THAT(gpu.opencl, SizeIs(3));
  EXPECT_EQ(usable_opencl_version(gpu.opencl[0]), Version::of(3, 0));
  for (const OpenclDevice& route : gpu.opencl) EXPECT_NEAR(teraflops(route.peak_flops), 56.6, 0.05);
  EXPECT_THAT(machine.hostfit({"detect", "--no-verify"}).out,
              testing::AllOf(HasSubstr("Clover, OpenCL 1.1"), HasSubstr("rusticl, OpenCL 3.0")));
}

TEST(Machine, GpuThatAnswersToOneTypeAtATimeIsFoundAndProved) {
  const Gpu gpu = FakeMachine("snapdragon").detect().gpus.at(0);

  EXPECT_EQ(gpu.type, "QUALCOMM Adreno(TM)");
  EXPECT_EQ(gpu.opencl[0].verified, true);
  EXPECT_EQ(usable_opencl_version(gpu.opencl[0]), Version::of(2, 0));
  EXPECT_THAT(gpu.opencl[0].platform_version, testing::EndsWith("Local Branch:  Remote Branch: "));
}

TEST(Machine, CardOnFiveIdenticalPlatformsIsCountedAndProvedOnce) {
  const FakeMachine machine("rocm-five-platforms");
  const Host host = machine.detect();

  EXPECT_THAT(host.opencl_cpu_prop, SizeIs(1));
  ASSERT_THAT(host.gpus, SizeIs(1));
  EXPECT_THAT(host.gpus[0].opencl, SizeIs(1));
  EXPECT_THAT(machine.notes_of("amd", "contexts"), SizeIs(1));
}

TEST(Machine, EmulatorsAndSoftwareRenderersAreNeitherGpusNorCpus) {
  const FakeMachine machine("emulators");
  const Host host = machine.detect();

  EXPECT_THAT(host.gpus, SizeIs(0));
  EXPECT_THAT(host.opencl_cpu_prop, SizeIs(1));
  EXPECT_THAT(machine.notes_of("rusticl", "contexts"), SizeIs(0));
  EXPECT_THAT(machine.hostfit({"detect"}).out, HasSubstr("is a software renderer, not a GPU"));
}

TEST(Machine, DriverThatLoadsButListsNothingIsNotCalledBroken) {
  const Host host = FakeMachine("radeon-denied-to-a-service").detect();

  EXPECT_EQ(report_of(host, "amd").status, DriverStatus::ok);
  EXPECT_EQ(report_of(host, "amd").detail, "offers no device");
}

}  // namespace
}  // namespace hostfit::test
