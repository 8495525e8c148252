#include <fmt/format.h>
#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "support/files.hpp"

namespace hostfit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::SizeIs;

struct ProofCase {
  std::string lines;
  ProofStep step;
  std::string error;
  DriverStatus status = DriverStatus::ok;
};

class ProofFault : public testing::TestWithParam<ProofCase> {};

TEST_P(ProofFault, KeepsItsStepAndSparesTheDriversOtherDevice) {
  const FakeMachine machine;
  machine.add_driver("acme", two_gpus("", GetParam().lines));
  const bool hangs = GetParam().status == DriverStatus::timeout;
  const Host host = machine.detect({"--timeout", hangs ? "4" : "100"});

  const OpenclDevice& first = host.gpus.at(0).opencl.at(0);
  EXPECT_EQ(first.verified, false);
  EXPECT_EQ(first.failed_step, GetParam().step);
  EXPECT_THAT(first.error, HasSubstr(GetParam().error));
  if (GetParam().error == "crashed") {
    EXPECT_TRUE(tells_of_crash(host, first.error));
  }
  EXPECT_EQ(first.measured_flops, std::nullopt);
  EXPECT_EQ(host.gpus.at(1).opencl.at(0).verified, true);
  EXPECT_EQ(report_of(host, "acme").status, GetParam().status);
}

INSTANTIATE_TEST_SUITE_P(
    EachStep, ProofFault,
    testing::Values(ProofCase{"on clCreateContext = crash", ProofStep::create_context, "crashed",
                              DriverStatus::crashed},
                    ProofCase{"on clCreateCommandQueue = CL_OUT_OF_RESOURCES",
                              ProofStep::create_queue, "CL_OUT_OF_RESOURCES"},
                    ProofCase{"on clBuildProgram = exit", ProofStep::build_program, "exited",
                              DriverStatus::crashed},
                    ProofCase{"on clCreateKernel = CL_INVALID_KERNEL_NAME",
                              ProofStep::create_kernel, "CL_INVALID_KERNEL_NAME"},
                    ProofCase{"on clFinish = hang", ProofStep::run_kernel, "timeout",
                              DriverStatus::timeout},
                    ProofCase{"computes nothing = yes", ProofStep::check_result, "wrong result"}));

TEST(Proof, DriverWithHalfAnApiIsListedButNotProved) {
  const FakeMachine machine;
  machine.add_driver("acme", two_gpus("lists only = yes"));
  const Host host = machine.detect();

  ASSERT_THAT(host.gpus, SizeIs(2));
  EXPECT_EQ(host.gpus[1].opencl.at(0).failed_step, ProofStep::create_context);
}

TEST(Proof, LostBandwidthFigureCostsNeitherTheProofNorTheOtherFigures) {
  const FakeMachine machine;
  machine.add_driver("acme",
                     two_gpus("CL_DEVICE_DOUBLE_FP_CONFIG = 63", "on sweep = CL_MAP_FAILURE"));
  const Host host = machine.detect();

  const OpenclDevice& first = host.gpus.at(0).opencl.at(0);
  EXPECT_EQ(first.verified, true);
  EXPECT_EQ(first.measured_bandwidth, std::nullopt);
  EXPECT_GT(first.measured_double_flops, Flops{});
  EXPECT_THAT(host.remarks, Contains("first: a measurement is missing: CL_MAP_FAILURE"));
}

TEST(ProofCache, HoldsUntilTheDriverChangesAndNeverHoldsAFailure) {
  const FakeMachine machine;
  const auto proofs_by = [&](const std::vector<std::string>& flags) {
    const std::size_t before = machine.notes_of("acme", "contexts").size();
    EXPECT_THAT(machine.detect(flags).gpus, SizeIs(2));
    if (std::filesystem::exists(machine.cache_file())) machine.settle_cache();
    return machine.notes_of("acme", "contexts").size() - before;
  };
  machine.add_driver("acme", two_gpus("", "computes nothing = yes"));
  EXPECT_EQ(proofs_by({"--no-verify"}), 0U);
  EXPECT_EQ(proofs_by({}), 2U);
  EXPECT_EQ(proofs_by({}), 1U) << "the failure is tried again";

  machine.add_driver("acme", two_gpus());
  EXPECT_GE(proofs_by({}), 1U);
  EXPECT_EQ(proofs_by({}), 0U);
  EXPECT_EQ(machine.detect({"--no-verify"}).gpus.at(0).opencl.at(0).verified, std::nullopt);
  EXPECT_EQ(proofs_by({"--refresh"}), 2U);

  machine.add_driver("acme", two_gpus("", "CL_DRIVER_VERSION = 2.0"));
  EXPECT_GE(proofs_by({}), 1U);

  const std::string cache = contents_of(machine.cache_file());
  write_file(machine.cache_file(), replaced(cache, "\"time\": ", "\"time\": -"));
  EXPECT_EQ(proofs_by({}), 2U) << "too old";
  write_file(machine.cache_file(), cache.substr(0, cache.size() / 2));
  EXPECT_EQ(proofs_by({}), 2U) << "damaged";
}

TEST(ProofCache, HidesNoNewFaultFromTheDoctor) {
  const FakeMachine machine;
  machine.add_driver("acme", two_gpus());
  EXPECT_EQ(machine.detect().gpus.at(0).opencl.at(0).verified, true);

  machine.add_driver("acme", two_gpus("", "computes nothing = yes"));
  EXPECT_THAT(machine.hostfit({"doctor"}).out, HasSubstr("check_result"));
  EXPECT_EQ(machine.detect().gpus.at(0).opencl.at(0).verified, false);
}

TEST(ProofCache, SpeedsOfAnotherCpuAreNotTakenForThisOnes) {
  const FakeMachine machine("three-vendors", {"amd"});
  const Cpu cpu = machine.detect().cpu;
  machine.settle_cache();
  const std::filesystem::path file = machine.cache_file();
  const std::string cache = contents_of(file);
  const auto with_cache = [&](const std::string& text) {
    write_file(file, text);
    return machine.detect().cpu.fpops;
  };
  const auto proofs = [&] { return machine.notes_of("amd", "contexts").size(); };

  EXPECT_EQ(with_cache(cache), cpu.fpops);
  EXPECT_EQ(proofs(), 1U);
  with_cache(replaced(cache, "cpu|" + cpu.model, "cpu|Another"));
  EXPECT_THAT(contents_of(file), HasSubstr("cpu|" + cpu.model));
  with_cache(replaced(cache, fmt::format("|{} x ", cpu.count.value_or(0)), "|9999 x "));
  EXPECT_EQ(proofs(), 2U);
}

}  // namespace
}  // namespace hostfit::test
