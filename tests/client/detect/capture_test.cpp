#include <gmock/gmock.h>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "replay/host_or_capture.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

Host replay(const std::string& name, std::vector<std::string> flags = {}) {
  flags.insert(flags.end(), {"--from", source_path("tests/data/captures/" + name + ".json")});
  return FakeMachine().detect(flags);
}

TEST(Capture, ReplaysAsTheMachineItCameFrom) {
  const FakeMachine machine("epyc-pocl-and-intel");
  machine.add_driver("crashing", "on load = CL_OUT_OF_RESOURCES\n");
  const std::string file = machine.folder / "machine.json";
  ASSERT_EQ(machine.hostfit({"detect"}).status, 0);
  machine.settle_cache();
  const Host live = machine.detect();
  ASSERT_EQ(machine.hostfit({"capture", file}).status, 0);

  const Host replayed = FakeMachine().detect({"--from", file});
  EXPECT_EQ(replayed.cpu, live.cpu);
  EXPECT_EQ(replayed.os_version, live.os_version);
  EXPECT_EQ(report_of(replayed, "crashing").detail, report_of(live, "crashing").detail);
  for (const Driver driver : {Driver::intel, Driver::pocl}) {
    OpenclDevice device = cpu_device(replayed, driver);
    device.icd = cpu_device(live, driver).icd;  // Its folder may bear the user's name.
    EXPECT_EQ(device, cpu_device(live, driver));
  }
}

TEST(Capture, HoldsNoUuidOrHomeFolderYetKeepsCardsApart) {
  FakeMachine machine("three-geforces");
  machine.add_icd("private", "/home/ada/lib/libgone.so\n");
  const Finished captured = machine.hostfit({"capture", "--no-verify", "-"});

  EXPECT_THAT(captured.out, Not(HasSubstr("/home/ada")));
  EXPECT_THAT(captured.out, Not(HasSubstr("172 0 0")));
  machine.launch.input = captured.out;
  const Host host = machine.detect({"--from", "-"});
  ASSERT_THAT(host.gpus, SizeIs(3));
  EXPECT_NE(host.gpus[0].uuid, host.gpus[1].uuid);
  for (const Gpu& gpu : host.gpus) EXPECT_EQ(gpu.uuid, gpu.opencl.at(0).uuid);
}

TEST(Capture, PastedAmongSentencesIsNotTakenForTheBoincFileInsideIt) {
  const FakeMachine machine("three-geforces");
  machine.folder.write("boinc/coproc_info.xml", "<coprocs>\n</coprocs>\n");
  const std::string capture =
      machine.hostfit({"capture", "--no-verify", "--boinc-dir", machine.folder / "boinc", "-"}).out;
  ASSERT_THAT(capture, HasSubstr("<coprocs>"));
  const Host host = read_host_or_capture(capture, "paste");
  ASSERT_THAT(host.gpus, SizeIs(3));

  EXPECT_EQ(read_host_or_capture("$ cat machine.json\n" + capture + "$ ", "paste"), host);
  EXPECT_THROW(read_host_or_capture("> " + replaced(capture, "\n", "\n> "), "paste"), InputError);
}

TEST(Capture, FileThatIsNoneIsRefusedWithItsCause) {
  const FakeMachine machine;
  for (const auto& [text, cause] :
       {std::pair(R"({"gpus": []})", "bad.json:1: is not a capture"),
        {"31-Dec-2025 [---] Starting BOINC client", "bad.json:1: is not a capture"},
        {"\xff\xfe{", "is marked as UTF-16LE"},
        {R"({"hostfit_capture": 99})", "needs a newer hostfit"},
        {"{\"hostfit_capture\": 1,\n\"drivers\": [{\"icd\": 7}]}", "bad.json:2: /drivers/0/icd"},
        {"{\"hostfit_capture\": 1,\n\n\"driv", "bad.json:3:"}}) {
    const Finished finished =
        machine.hostfit({"detect", "--from", machine.folder.write("bad.json", text)});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

// The next two files come from a real machine, in version 1 of the format, and never change.
TEST(CapturedMachine, H200IsOneGpuThatComesCloseToItsTruePeak) {
  const Host host = replay("h200-registered");

  ASSERT_THAT(host.gpus, SizeIs(1));
  const Gpu& gpu = host.gpus[0];
  EXPECT_NEAR(gpu.peak_flops.value().value, 66.9e12, 0.05e12);
  EXPECT_EQ(gpu.cuda.value().driver_version, "580.178.04");
  EXPECT_EQ(gpu.opencl.at(0).global_memory, Bytes{150'109'880'320});
  EXPECT_GT(gpu.opencl[0].measured_flops, 0.9 * *gpu.peak_flops);
  EXPECT_EQ(replay("h200-registered", {"--no-verify"}).gpus.at(0).opencl.at(0).verified,
            std::nullopt);
}

TEST(CapturedMachine, H200WithoutAnIcdFileIsKnownThroughCudaAlone) {
  const Gpu gpu = replay("h200-unregistered").gpus.at(0);

  EXPECT_EQ(gpu.cuda.value().compute_capability, Version::of(9, 0));
  EXPECT_THAT(gpu.opencl, SizeIs(0));
}

TEST(CapturedMachine, NvidiasOwnAddressQueriesAgreeWithKhronoss) {
  const FakeMachine machine;
  const std::string text =
      replaced(contents_of(source_path("tests/data/captures/h200-registered.json")),
               "CL_DEVICE_PCI_BUS_INFO_KHR", "unasked");
  const Host host = machine.detect({"--from", machine.folder.write("older.json", text)});

  EXPECT_EQ(host.gpus.at(0).opencl.at(0).pci_address,
            replay("h200-registered").gpus.at(0).opencl.at(0).pci_address);
}

TEST(DetectXml, OffersAStockServerFourCpuPlatformsAtMost) {
  const FakeMachine machine;
  for (const std::string name : {"a", "b", "c", "d", "e"}) {
    machine.add_driver(name, "platform\nCL_PLATFORM_VENDOR = " + name +
                                 "\ndevice\nCL_DEVICE_TYPE = 2\nCL_DEVICE_NAME = CPU\n");
  }
  const std::string xml = machine.hostfit({"detect", "--no-verify", "--format", "xml"}).out;

  std::size_t entries = 0;
  for (std::size_t at = 0; (at = xml.find("<opencl_cpu_prop>", at + 1)) != std::string::npos;) {
    ++entries;
  }
  EXPECT_EQ(entries, 4U);
  EXPECT_THAT(machine.detect({"--no-verify"}).opencl_cpu_prop, SizeIs(5));
}

}  // namespace
}  // namespace hostfit::test
