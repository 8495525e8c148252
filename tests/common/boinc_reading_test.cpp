#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/common/scheduler_request.hpp"

namespace hostfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string golden_text(const std::string& name) {
  return contents_of(source_path("tests/data/golden/hosts/" + name + ".xml"));
}

Host golden(const std::string& name) { return read_host(golden_text(name), name); }

TEST(Request, GivesTheHostItsGpusAndItsWork) {
  const SchedulerRequest request = read_scheduler_request(golden_text("linux-three-vendors"), "r");
  const Host& host = request.host;
  EXPECT_EQ(request.host_id, 25111);
  EXPECT_EQ(request.rpc_seqno, 122);
  EXPECT_EQ(host.client.version, Version::of(8, 0, 2));
  EXPECT_THAT(host.platforms, ElementsAre("x86_64-pc-linux-gnu", "i686-pc-linux-gnu"));
  EXPECT_EQ(host.cpu.count, 16U);
  EXPECT_EQ(host.memory, 32 * gibibyte);
  EXPECT_EQ(host.preferences.max_ncpus_pct, 99.9);
  ASSERT_EQ(host.opencl_cpu_prop.size(), 1U);
  EXPECT_EQ(host.opencl_cpu_prop[0].platform_vendor, "Intel(R) Corporation");
  ASSERT_EQ(host.gpus.size(), 3U);
  EXPECT_EQ(host.gpus[0].cuda->compute_capability, Version::of(7, 5));
  EXPECT_EQ(host.gpus[0].cuda->driver_number, 52560U);
  EXPECT_EQ(host.gpus[0].peak_flops, std::nullopt);
  EXPECT_EQ(host.gpus[1].cal->memory, 16368 * mebibyte);
  EXPECT_EQ(host.gpus[2].opencl[0].compute_units, 24U);
  EXPECT_THAT(request.work,
              ElementsAre(WorkRequest{"cpu", 43200, 16}, WorkRequest{"nvidia", 43200, 1},
                          WorkRequest{"amd", 43200, 1}, WorkRequest{"intel_gpu", 43200, 1}));
}

TEST(Request, SpaceBeforeATagsBracketIsNoPartOfItsName) {
  const std::string padded = replaced(golden_text("linux-three-vendors"), "<hostid>25111</hostid>",
                                      "<hostid >25111</hostid >");
  EXPECT_EQ(read_scheduler_request(padded, "r").host_id, 25111);
}

TEST(Request, MissingFactsAreUnknownAndNotZero) {
  const Host host = golden("facts-missing");
  EXPECT_EQ(host.cpu.count, std::nullopt);
  EXPECT_EQ(host.cpu.fpops, std::nullopt);
  EXPECT_EQ(host.memory, std::nullopt);
}

TEST(Request, ReadsWslOwnAppsAndOtherCoprocessors) {
  const Host windows = golden("win11-rtx4070-wsl-podman");
  ASSERT_EQ(windows.wsl.size(), 2U);
  EXPECT_EQ(windows.wsl[0].version, 4U);
  EXPECT_THAT(windows.wsl[0].gpus,
              ElementsAre(WslGpu{"nvidia", true, false}, WslGpu{"intel", false, true}));
  EXPECT_EQ(windows.wsl[1].libc_version, "2.35");

  const Host anonymous = golden("anonymous-platform-gtx970");
  ASSERT_EQ(anonymous.client.own_versions.size(), 5U);
  EXPECT_EQ(anonymous.client.own_versions[2].coprocessor, "NVIDIA");
  EXPECT_EQ(anonymous.client.own_versions[2].coprocessor_count, 0.5);

  const Host miner = golden("linux-fpga-and-asic");
  EXPECT_EQ(resource_name(miner.gpus.at(1)), "miner_asic");
  EXPECT_EQ(miner.gpus[1].count, 3U);
}

TEST(Request, AVenuesLimitsAreNotTheHosts) {
  const std::string text = golden_text("linux-client6-master-prefs-venue");
  EXPECT_EQ(read_host(text, "r").preferences, (Preferences{75, 40, 60}));

  std::vector<Diagnostic> notes;
  const Host host = read_host(replaced(text, "</venue>", ""), "r", &notes);
  EXPECT_EQ(host.cpu.count, 8U);
  EXPECT_EQ(host.preferences, Preferences{});
  ASSERT_EQ(notes.size(), 1U);
  EXPECT_EQ(to_string(notes[0]), "r:22: <venue> is not closed by </venue>");
}

TEST(Request, WorkingPreferencesCountUnlessTheyAreEmpty) {
  const auto percent = [](const std::string& working) {
    const std::string text =
        "<scheduler_request><host_info/><global_preferences><max_ncpus_pct>25</max_ncpus_pct>"
        "</global_preferences><working_global_preferences>" +
        working + "</working_global_preferences></scheduler_request>";
    return read_host(text, "r").preferences.max_ncpus_pct;
  };
  EXPECT_EQ(percent("\n"), 25);
  EXPECT_EQ(percent("<max_ncpus_pct>50</max_ncpus_pct>"), 50);
  EXPECT_EQ(percent("<global_preferences></global_preferences>"), std::nullopt);
}

TEST(Request, AWordInThePreferencesCostsOnlyThatValue) {
  std::vector<Diagnostic> notes;
  const Host host =
      read_host(replaced(golden_text("linux-three-vendors"), ">99.900000<", ">most<"), "r", &notes);
  EXPECT_EQ(host.preferences, (Preferences{std::nullopt, 50, 90}));
  ASSERT_EQ(notes.size(), 1U);
  EXPECT_THAT(notes[0].message, HasSubstr("<max_ncpus_pct> holds \"most\""));
}

TEST(Request, GpusInsideHostInfoAreNotARequestsOwn) {
  const std::string inside =
      "<host_info><coprocs><coproc_cuda><count>1</count></coproc_cuda></coprocs></host_info>";
  EXPECT_EQ(read_host(inside, "h").gpus.size(), 1U);
  EXPECT_THAT(read_host("<scheduler_request>" + inside + "</scheduler_request>", "r").gpus,
              IsEmpty());
}

TEST(Request, RawStderrEndsWhereTheClientEndsIt) {
  for (const char* client : {"client-7.20.5", "client-8.3.0"}) {
    const std::string text =
        contents_of(source_path("tests/data/exchanges") / client / "failures/2-request.xml");
    for (const std::string& saved : {text, replaced(text, "\n", "\r\n")}) {
      const SchedulerRequest request = read_scheduler_request(saved, "r");
      ASSERT_EQ(request.results.size(), 1U);
      EXPECT_EQ(request.results[0].name, "odd_stderr_0");
      EXPECT_EQ(request.results[0].state, 5);
      EXPECT_THAT(request.results[0].stderr_out,
                  HasSubstr("a<b & c ]]> </result> </stderr_out> é"));
      EXPECT_EQ(request.unfinished_results.size(), 3U);
    }
  }
}

TEST(Text, IsDecodedAsBoincDecodesIt) {
  const auto model = [](const std::string& written) {
    return read_host("<host_info><p_model>" + written + "</p_model></host_info>", "h").cpu.model;
  };
  EXPECT_EQ(model(" R&D & Co; a &amp; b "), "R&D & Co; a & b");
  EXPECT_EQ(model("&lt;&gt;&quot;&apos; &#195;&#169; &bogus;"), "<>\"' é &bogus;");
  EXPECT_EQ(model("clock < 2 GHz"), "clock < 2 GHz");
  EXPECT_EQ(model(std::string(1000, 'x')).size(), 1000U);
}

TEST(Numbers, BrokenBenchmarksAndOverflowsDoNotShutAHostOut) {
  const Host host = read_host(R"(<host_info><p_fpops>-nan</p_fpops><p_iops>1.#INF00</p_iops>
      <m_cache>-1.000000</m_cache><p_ncpus> 4.000000 </p_ncpus><coprocs><coproc_cuda><count>1</count>
      <available_ram>-2147483648.000000</available_ram><pci_info><bus_id>-125</bus_id></pci_info>
      <coproc_opencl><global_mem_size>18446744071562067968</global_mem_size></coproc_opencl>
      </coproc_cuda></coprocs></host_info>)",
                              "h");
  EXPECT_EQ(host.cpu, Cpu{.count = 4});
  EXPECT_EQ(host.gpus.at(0).available_memory, -2 * gibibyte);
  EXPECT_EQ(to_string(host.gpus[0].pci_address.value()), "0000:83:00.0");
  EXPECT_EQ(host.gpus[0].opencl.at(0).global_memory, Bytes{18446744071562067968.0});
}

TEST(SavedFile, GivesTheCleanFilesResult) {
  const std::string clean = golden_text("linux-three-vendors");
  const Host expected = read_host(clean, "h");
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n\n"),
        "\n<?xml version=\"1.0\"?>\n<!-- <a> note -->\n" + clean + "\n\n\x03",
        replaced(clean, "<p_ncpus>", "<!-- </host_info> --><p_ncpus >\n"),
        replaced(clean, "\n", "")}) {
    EXPECT_TRUE(read_host(saved, "h") == expected) << saved.substr(0, 80);
  }
  EXPECT_TRUE(read_host("\xEF\xBB\xBF\r\n" + write_host_json(expected), "h") == expected);
}

TEST(RecordedFiles, AllRead) {
  for (const auto& file : files_in(source_path("tests/data/exchanges"), ".xml")) {
    if (!file.parent_path().parent_path().filename().string().starts_with("client-")) continue;
    const Host host = read_host_file(file);
    EXPECT_EQ(host.platforms.at(0), "x86_64-pc-linux-gnu") << file;
    EXPECT_GT(host.memory, gibibyte) << file;
    EXPECT_EQ(host.gpus.size(), file.parent_path().filename() == "gpus" ? 4U : 0U) << file;
  }
}

struct RealHost {
  std::string file;
  std::string platform;
  std::uint32_t cpus;
  std::size_t gpus;
};

TEST(RealFiles, AllReadWithTheRightPlatformAndDevices) {
  SKIP_WITHOUT_SHARED("corpus/requests");
  const std::vector<RealHost> expected = {
      {"android-arm64-state", "aarch64-android-linux-gnu", 8, 0},
      {"linux-alpine-ryzen-5950x-state", "x86_64-pc-linux-gnu", 32, 0},
      {"linux-amd-e350-request", "x86_64-pc-linux-gnu", 2, 0},
      {"linux-amd-e350-state", "x86_64-pc-linux-gnu", 2, 0},
      {"linux-amd-fx4100-gpu-state", "x86_64-pc-linux-gnu", 4, 1},
      {"linux-arm64-nvidia-gb10-hostinfo", "aarch64-unknown-linux-gnu", 20, 1},
      {"linux-core2-4400-state", "x86_64-pc-linux-gnu", 2, 0},
      {"linux-core2-e8500-state", "x86_64-pc-linux-gnu", 2, 0},
      {"linux-i3-2328m-rpc-state", "x86_64-pc-linux-gnu", 4, 0},
      {"linux-i5-2430m-state", "x86_64-pc-linux-gnu", 4, 0},
      {"linux-i5-4460-state", "x86_64-pc-linux-gnu", 4, 0},
      {"linux-i5-5200u-request", "x86_64-pc-linux-gnu", 4, 0},
      {"linux-i7-6700-gpus-state", "x86_64-pc-linux-gnu", 8, 1},
      {"linux-i7-6820hq-state", "x86_64-pc-linux-gnu", 8, 0},
      {"linux-pentium-earliest-request", "i686-pc-linux-gnu", 1, 0},
      {"linux-pentium4-state", "x86_64-pc-linux-gnu", 2, 0},
      {"linux-q6600-ati-hd4800-rpc-hostinfo", "x86_64-pc-linux-gnu", 4, 1},
      {"linux-raspberry-pi-state", "arm-unknown-linux-gnueabihf", 1, 0},
      {"linux-xeon-e5-2670-rpc-state", "x86_64-pc-linux-gnu", 32, 0},
      {"mac-i7-2675qm-rpc-state", "x86_64-apple-darwin", 8, 0},
      {"windows11-i7-6600u-intel-gpu-acct-mgr-request", "windows_x86_64", 4, 1},
      {"windows11-i9-12900k-nvidia-rpc-state", "windows_x86_64", 16, 1},
      {"windows2000-pentium-hostinfo", "windows_intelx86", 1, 0},
  };
  EXPECT_EQ(files_in(shared_path("corpus/requests")).size(), expected.size());
  for (const RealHost& real : expected) {
    SCOPED_TRACE(real.file);
    std::vector<Diagnostic> notes;
    const Host host = read_host_file(shared_path("corpus/requests") / (real.file + ".xml"), &notes);
    EXPECT_EQ(host.platforms.at(0), real.platform);
    EXPECT_EQ(host.cpu.count, real.cpus);
    EXPECT_EQ(host.gpus.size(), real.gpus);
    EXPECT_THAT(notes, IsEmpty());
    EXPECT_TRUE(read_host(write_host_xml(host), "again") == host);
  }
}

}  // namespace
}  // namespace hostfit::test
