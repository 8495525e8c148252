#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "formats/coproc_info.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "readings.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string paste_named(const std::string& name) {
  return contents_of(source_path("tests/data/pastes/" + name));
}

Host pasted_host(const std::string& text) { return read_host(text, "host"); }

/// A log of these messages, as the client's file has them.
std::string log_of(const std::vector<std::string>& messages) {
  std::string text;
  for (const std::string& each : messages) text += "02-Jan-2020 10:00:00 [---] " + each + "\n";
  return text;
}

std::string wrapped_at(std::string_view text, std::size_t width, bool at_spaces) {
  std::string wrapped;
  for (std::string_view line : split(text, '\n')) {
    while (line.size() > width) {
      const std::size_t end = at_spaces ? line.rfind(' ', width) : width;
      wrapped.append(line.substr(0, end)).append("\n");
      line.remove_prefix(at_spaces ? end + 1 : end);
    }
    wrapped.append(line).append("\n");
  }
  return wrapped;
}

constexpr std::string_view manager_stamp = "3/14/2026 9:05:12 PM |  | ";

TEST(EventLog, NotesAGpuThatIsExcludedForAProject) {
  const std::string line = "[Some project] Config: excluded GPU.  Type: ATI.  App: all.  Device: 1";
  std::vector<Diagnostic> notes;
  read_host(log_of({"No usable GPUs found"}) + "02-Jan-2020 10:00:00 " + line + '\n', "host",
            &notes);
  ASSERT_FALSE(notes.empty());
  EXPECT_THAT(to_string(notes.back()), testing::ContainsRegex("<exclude_gpu>.*ATI.*Device: 1"));
}

TEST(EventLog, GivesTheMachineItsCardsAndItsSettings) {
  const Host host = pasted_host(paste_named("log-windows-8.2.txt"));
  EXPECT_EQ(host.source, Source::event_log);
  EXPECT_EQ(host.whole_lists, (WholeLists{true, true, true, true}));
  EXPECT_THAT(host.platforms, ElementsAre("windows_x86_64", "windows_intelx86"));
  EXPECT_EQ(host.client.version, Version::of(8, 2, 4));
  EXPECT_EQ(host.cpu.count, 12U);
  EXPECT_EQ(host.cpu.vendor, "AuthenticAMD");
  EXPECT_EQ(host.os_name, "Microsoft Windows 11");
  EXPECT_EQ(host.os_version, "Professional x64 Edition, (10.00.26100.00)");
  EXPECT_NEAR(host.memory.value() / gibibyte, 31.12, 1e-6);
  EXPECT_EQ(host.preferences, (Preferences{58.34, 50, 90}));
  EXPECT_EQ(host.virtualbox_version, "7.1.8");
  EXPECT_THAT(host.wsl, ElementsAre(WslDistro{
                            .name = "boinc-buda-runner", .version = 2, .docker_version = "5.5.2"}));
  ASSERT_EQ(host.gpus.size(), 3U);
  EXPECT_EQ(host.gpus[0].cuda, (CudaFacts{.usable = true,
                                          .cuda_version = 12090,
                                          .driver_number = 57652,
                                          .compute_capability = Version::of(8, 9),
                                          .memory = 8 * gibibyte}));
  EXPECT_EQ(host.gpus[0].peak_flops, Flops{15.11e12});
  EXPECT_FALSE(host.gpus[0].unused);
  EXPECT_TRUE(host.gpus[1].unused);
  EXPECT_TRUE(host.gpus[2].unused);
  EXPECT_EQ(host.gpus[2].name, "AMD Radeon(TM) Graphics");
  EXPECT_EQ(host.gpus[2].opencl.at(0).driver_version, "3617.0 (PAL,LC)");
  EXPECT_EQ(host.gpus[2].opencl.at(0).device_version, "OpenCL 2.0 AMD-APP (3617.0)");
}

TEST(EventLog, ReadsWhatDebiansClientPrinted) {
  const Host host = pasted_host(paste_named("log-debian-7.20.txt"));
  EXPECT_EQ(host.whole_lists, (WholeLists{true, true, true, true}));
  EXPECT_THAT(host.platforms,
              ElementsAre("x86_64-pc-linux-gnu", "i686-pc-linux-gnu", "x86_64-pc-linux-musl"));
  EXPECT_EQ(host.os_version, "Debian GNU/Linux 12 (bookworm) [6.1.0-18-amd64|libc 2.36]");
  EXPECT_EQ(host.swap, std::nullopt);
  EXPECT_EQ(host.preferences, (Preferences{50, 50, 90}));
  ASSERT_EQ(host.opencl_cpu_prop.size(), 1U);
  EXPECT_EQ(driver_of(host.opencl_cpu_prop[0]), Driver::pocl);
}

TEST(EventLog, IsTheSameFromEveryPlaceThatShowsIt) {
  const std::string log = paste_named("log-windows-8.2.txt");
  const Host clean = pasted_host(log);
  for (const std::string_view stamp :
       {"14-Mar-2026 21:05:12 [---] ", "14.3.2026 21.05.12||", "14/03/2026 21:05:12\t\t",
        "Mar 14 21:05:12 study boinc[812]: 14-Mar-2026 21:05:12 [---] ",
        "7: 14-Mar-2026 21:05:12 (low) [] ", "> Sat 14 Mar 2026 09:05:12 PM CET | | ",
        "3/14/2026 9:05:12 PM ", "3/14/2026 9:05:12 PM \\|  \\| ", ""}) {
    EXPECT_EQ(pasted_host(replaced(log, manager_stamp, stamp)), clean) << stamp;
  }
  EXPECT_EQ(pasted_host(replaced(log, "\n", " \r\n\r\n")), clean);
  EXPECT_EQ(pasted_host(replaced(log, "\n", " |\n")), clean);
  EXPECT_EQ(pasted_host(replaced(log, "GPU", "\x1b[01;31m\x1b[KGPU\x1b[m\x1b[K")), clean);
  EXPECT_EQ(pasted_host("OS: Linux: 6.1\n[code]" + log + "[/code]\nMemory: 2 GB free\n"), clean);
  EXPECT_EQ(pasted_host(paste_named("log-debian-7.20.txt") + log), clean);
  for (const std::size_t width : {80U, 97U, 120U}) {
    EXPECT_EQ(pasted_host(wrapped_at(log, width, false)), clean) << width;
  }
  EXPECT_EQ(pasted_host(wrapped_at(log, 72, true)), clean);

  std::string newest_first;
  for (const std::string_view line : split(log, '\n'))
    newest_first.insert(0, std::string(line) + "\n");
  EXPECT_EQ(pasted_host(newest_first), clean);
}

TEST(EventLog, GivesNoWrongFactWhereverItIsCutOff) {
  const std::string log = paste_named("log-windows-8.2.txt");
  const Host whole = pasted_host(log);
  const auto unknown_or = [](const auto& part, const auto& all) {
    return part == std::decay_t<decltype(part)>{} || part == all;
  };
  for (std::size_t size = log.find('\n'); size < log.size(); ++size) {
    SCOPED_TRACE(log.substr(size - 30, 30));
    const Host host = pasted_host(log.substr(0, size));
    const WholeLists lists = host.whole_lists.value();
    ASSERT_TRUE(
        unknown_or(host.cpu.model, whole.cpu.model) &&
        unknown_or(host.cpu.count, whole.cpu.count) &&
        unknown_or(host.cpu.vendor, whole.cpu.vendor) && unknown_or(host.os_name, whole.os_name) &&
        unknown_or(host.os_version, whole.os_version) && unknown_or(host.memory, whole.memory) &&
        unknown_or(host.virtualbox_version, whole.virtualbox_version));
    ASSERT_TRUE(!lists.cpu_features || host.cpu.features == whole.cpu.features);
    ASSERT_TRUE(host.cpu.features.empty() ||
                (whole.cpu.features + " ").starts_with(host.cpu.features + " "));
    ASSERT_TRUE(!lists.gpus || host.gpus == whole.gpus);
    ASSERT_TRUE(!lists.virtualisation || host.wsl == whole.wsl);
    for (std::size_t at = 0; at < host.gpus.size(); ++at) {
      const CudaFacts part = host.gpus[at].cuda.value_or(CudaFacts{});
      const CudaFacts all = whole.gpus.at(at).cuda.value_or(CudaFacts{});
      ASSERT_TRUE(unknown_or(host.gpus[at].name, whole.gpus[at].name) &&
                  unknown_or(part.memory, all.memory) &&
                  unknown_or(part.driver_number, all.driver_number) &&
                  unknown_or(part.compute_capability, all.compute_capability));
    }
  }
}

TEST(EventLog, AListWithLinesLeftOutIsNotWhole) {
  const std::string log = paste_named("log-windows-8.2.txt");
  const std::string gap = replaced(log, "BOINC\n", "BOINC\n[...]\n");
  EXPECT_EQ(pasted_host(gap).whole_lists, (WholeLists{true, false, false, true}));
  const Host paged = pasted_host(replaced(log, "2 svm sse4a", ">\n" + std::string(manager_stamp)));
  EXPECT_FALSE(paged.whole_lists.value().cpu_features);
  EXPECT_THAT(paged.cpu.features, testing::EndsWith("lm avx"));
  const std::string longest = repeated("sse2 ", 200) + "avx";
  EXPECT_FALSE(
      pasted_host(log_of({"Processor features: " + longest})).whole_lists.value().cpu_features);

  const Host card = pasted_host(
      "CUDA: NVIDIA GPU 0: GeForce GTX 1080 (driver version 440.64, CUDA version 10.2, compute "
      "capability 6.1, 4096MB, 3974MB available, 9070 GFLOPS peak)");
  EXPECT_EQ(card.whole_lists, WholeLists{});
  EXPECT_EQ(card.gpus.at(0).have_opencl, std::nullopt);
  EXPECT_EQ(card.gpus.at(0).cuda.value().memory, std::nullopt) << "it may be capped";
}

TEST(EventLog, ReadsTheWordsOfOldClientsAndOtherSystems) {
  const Host old = pasted_host(log_of(
      {"Starting BOINC client version 6.10.58 for windows_intelx86", "Data directory: C:\\BOINC",
       "OS: Microsoft Windows 7: Ultimate x64 Edition, (06.01.7600.00)",
       "Local time is UTC -5 hours",
       ("NVIDIA GPU 0: GeForce GTX 260 (driver version 19562, CUDA version 3000, compute "
        "capability "
        "1.3, 896MB, 537 GFLOPS peak)"),
       ("ATI GPU 0: (not used) ATI Radeon HD 4700/4800 (RV740/RV770) (CAL version 1.4.556, 512MB, "
        "1000 GFLOPS peak)"),
       "Preferences:"}));
  EXPECT_THAT(old.platforms, ElementsAre("windows_x86_64", "windows_intelx86"));
  EXPECT_EQ(old.whole_lists, WholeLists{.gpus = true});
  EXPECT_EQ(old.gpus.at(0).cuda.value().driver_number, 19562U);
  EXPECT_EQ(old.gpus.at(0).cuda.value().cuda_version, 3000U);
  EXPECT_EQ(old.gpus.at(0).have_opencl, std::nullopt);
  EXPECT_EQ(old.gpus.at(1).name, "ATI Radeon HD 4700/4800 (RV740/RV770)");
  EXPECT_EQ(old.gpus.at(1).cal.value().version, "1.4.556");
  EXPECT_TRUE(old.gpus.at(1).unused);

  const Host mac = pasted_host(log_of(
      {"Starting BOINC client version 7.24.1 for arm64-apple-darwin",
       "OpenCL: Apple M1 0: Apple M1 (driver version 1.2 1.0, device version OpenCL 1.2, 10923MB, "
       "10923MB available, 64 GFLOPS peak)",
       "OS: Mac OS X 13.4 (Darwin 22.5.0)"}));
  EXPECT_EQ(mac.os_name + " " + mac.os_version, "Darwin 22.5.0");
  EXPECT_EQ(resource_name(mac.gpus.at(0)), "apple_gpu");
  EXPECT_EQ(driver_of(mac.gpus.at(0).opencl.at(0)), Driver::apple);

  for (const auto& [build, platform] : std::vector<std::pair<std::string, std::string>>{
           {"x86_64-suse-linux-gnu", "x86_64-pc-linux-gnu"},
           {"x86_64-alpine-linux-musl", "x86_64-pc-linux-musl"},
           {"aarch64-android-linux-gnu", "aarch64-android-linux-gnu"},
           {"arm-unknown-linux-gnueabi", "arm-unknown-linux-gnueabi"},
           {"windows_intelx86", "windows_intelx86"}}) {
    const Host host = pasted_host(log_of({"Starting BOINC client version 7.16.3 for " + build}));
    EXPECT_EQ(host.platforms.at(0), platform);
  }
}

TEST(EventLog, LaterLinesAloneSayWhatToPasteInstead) {
  EXPECT_THAT(error_for(log_of({"Suspending computation - computer is in use"})),
              HasSubstr("restart BOINC, and use the lines from"));
  EXPECT_THAT(error_for("Processor: 8 core Ryzen\nMemory: 16 GB\n"),
              HasSubstr("host:1: does not describe a computer"));
}

TEST(Boinccmd, GivesEachMakersBestCardAndNoWholeList) {
  const std::string output = paste_named("boinccmd.txt");
  const Host host = pasted_host("$ boinccmd --get_host_info\n" + output);
  EXPECT_EQ(host.source, Source::boinccmd);
  EXPECT_EQ(host.whole_lists, WholeLists{});
  EXPECT_EQ(host.platforms.at(0), "x86_64-pc-linux-gnu");
  EXPECT_EQ(host.cpu.count, 2U);
  EXPECT_EQ(host.memory, Bytes{25273536512});
  ASSERT_EQ(host.gpus.size(), 3U);
  EXPECT_EQ(host.gpus[0].count, 2U);
  EXPECT_EQ(host.gpus[0].opencl.at(0).global_memory, 5928 * mebibyte);
  EXPECT_EQ(host.gpus[1].cal.value().usable, false);
  EXPECT_EQ(host.gpus[2].name, "Intel(R) UHD Graphics 630");

  EXPECT_EQ(pasted_host(output.substr(0, output.find("536512"))).memory, std::nullopt);
  EXPECT_THAT(pasted_host(replaced(output, "AuthenticAMD", "ARM")).platforms, testing::IsEmpty());
  EXPECT_THAT(error_for(output + output), HasSubstr("host:26: a second computer starts here"));
}

TEST(CoprocInfoFile, JoinsACardsEntriesAndKeepsTheWarnings) {
  const std::string text = paste_named("coproc_info.xml");
  const CoprocInfo info = read_coproc_info(text, "coproc_info.xml");
  ASSERT_EQ(info.host.gpus.size(), 2U);
  EXPECT_EQ(info.host.gpus[0].have_opencl, true);
  EXPECT_EQ(info.host.gpus[0].opencl.at(0).driver_version, "535.183.01");
  EXPECT_EQ(info.host.gpus[1].peak_flops, Flops{9856e9});
  EXPECT_THAT(info.host.gpus[1].boinc_numbers, ElementsAre(0U));
  EXPECT_THAT(info.warnings,
              ElementsAre("NVIDIA library reports 1 GPU", testing::EndsWith("< 1.4 & too old")));

  const Host host = pasted_host(text);
  EXPECT_EQ(host.whole_lists, (WholeLists{.gpus = true, .other_devices = true}));
  EXPECT_THAT(host.remarks.at(1), testing::Not(HasSubstr("/home/ann")));
  EXPECT_EQ(pasted_host("$ cat coproc_info.xml\n" + text + "$ \n"), host);
  EXPECT_THAT(error_for(text.substr(0, 900)), HasSubstr("is cut short"));
}

TEST(BoincText, FilesAreFoundBetweenPromptsAndSentences) {
  const std::string request =
      contents_of(source_path("tests/data/exchanges/client-8.3.0/gpus/1-request.xml"));
  const std::string state = "<client_state>" + host_info_with("<p_ncpus>6</p_ncpus>");
  for (const std::string& text :
       {request, state + "</client_state>", write_host_json(pasted_host(request))}) {
    EXPECT_EQ(pasted_host("Here it is:\n$ cat file\n" + text + "\nThanks!\n"), pasted_host(text));
  }
  EXPECT_THAT(error_for("$ cat file\n" + state), HasSubstr("is cut short"));
  EXPECT_THAT(error_for("6</p_ncpus><coprocs></coprocs></host_info>"),
              HasSubstr("does not describe a computer"));
}

TEST(BoincText, PastesKeepAllTheyKnowAsJson) {
  for (const auto& file : files_in(source_path("tests/data/pastes"))) {
    const Host host = read_host_file(file.string());
    EXPECT_EQ(pasted_host(write_host_json(host)), host) << file;
  }
}

TEST(BoincText, ReadsVolunteersOwnFiles) {
  SKIP_WITHOUT_SHARED("corpus/recent");
  const auto read = [](const std::string& name) {
    return read_host_file(shared_path("corpus/" + name).string());
  };
  const Host windows = read("recent/log-windows-8.0.2-rtx3060-radeon-startup.txt");
  EXPECT_EQ(windows.whole_lists, (WholeLists{.gpus = true, .other_devices = true}));
  EXPECT_EQ(windows.gpus.size(), 2U);
  const Host old = read("recent/log-linux-6.10-core2-startup.txt");
  EXPECT_EQ(old.whole_lists, (WholeLists{.cpu_features = true, .gpus = true}));
  EXPECT_EQ(old.cpu.cache, 6 * mebibyte);
  EXPECT_EQ(read("recent/coproc_info-no-gpu.xml").remarks.size(), 3U);
  const Host rig = read("projects/coproc_info-8-nvidia.xml");
  EXPECT_EQ(rig.gpus.size(), 8U);
  for (const Gpu& gpu : rig.gpus) EXPECT_EQ(gpu.opencl.at(0).name, gpu.name);
}

}  // namespace
}  // namespace hostfit::test
