#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "harness/property.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "store/import/export_record.hpp"
#include "store/import/export_splitter.hpp"
#include "store/store.hpp"

namespace hostfit::test {
namespace {

using namespace server;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Host exported(std::string_view elements) {
  return read_export_record(fmt::format("<host><id>1</id>{}</host>", elements)).host;
}

std::vector<Gpu> gpus_of(std::string_view groups) {
  return exported(fmt::format("<coprocs>{}</coprocs>", groups)).gpus;
}

/// Three lines.
std::string record(int id, std::string_view cpus = "4") {
  return fmt::format("<host><id>{}</id>\n<p_model>CPU {}</p_model><ncpus>{}</ncpus>\n</host>\n", id,
                     id * 7919, cpus);
}

/// "LINE:TEXT" or "LINE:FAULT" for each record, when the text arrives `piece` bytes at a time.
std::vector<std::string> split_export(std::string_view text, std::size_t piece) {
  ExportSplitter splitter({}, [&](std::string& more) {
    const std::string_view part = text.substr(0, piece);
    more += part;
    text.remove_prefix(part.size());
    return !part.empty();
  });
  std::vector<std::string> records;
  while (const auto found = splitter.next()) {
    records.push_back(fmt::format("{}:{}{}", found->line, found->text, found->fault));
  }
  return records;
}

TEST(ExportRecord, TheBracketedFormGivesEachKindOfGpu) {
  const Host host = exported(
      "<boinc_version>[BOINC|7.20.5]</boinc_version><vbox_version>7.0.1</vbox_version><coprocs>"
      "[CUDA|GeForce GTX 1080|2|8192MB|53554|300][CAL|Radeon &amp; Co|1|4096MB||200][new|a|b]"
      "[CAL|HD 4850|1|512MB|1.4.1734|0][apple_gpu|Apple M1|1|10923MB|3|102]"
      "[opencl_gpu|Mali-G52|1|2048MB|102]</coprocs>");

  EXPECT_EQ(host.client.version, Version::of(7, 20, 5));
  EXPECT_EQ(host.virtualbox_version, "7.0.1");
  ASSERT_EQ(host.gpus.size(), 5U);
  EXPECT_EQ(host.gpus[0].count, 2U);
  EXPECT_EQ(host.gpus[0].cuda, (CudaFacts{.driver_number = 53554, .memory = 8 * gibibyte}));
  EXPECT_EQ(host.gpus[0].opencl.at(0).device_version, "OpenCL 3.0");
  EXPECT_EQ(host.gpus[1].name, "Radeon & Co");
  EXPECT_FALSE(host.gpus[1].cal);
  EXPECT_EQ(host.gpus[2].cal.value().version, "1.4.1734");
  EXPECT_EQ(host.gpus[2].have_opencl, false);
  EXPECT_EQ(host.gpus[3].metal.value().level, 3U);
  EXPECT_EQ(resource_name(host.gpus[4]), "Mali-G52");
  EXPECT_EQ(host.gpus[4].opencl.at(0).device_version, "OpenCL 1.2");
}

TEST(ExportRecord, TheJsonFormGivesContainersVirtualBoxAndSettings) {
  const Host on_linux = exported(R"(<misc><![CDATA[{"docker": {"version": "4.9.3", "type": 2},
      "vbox": {"version": "7.0.1", "hw_accel": true, "hw_accel_enabled": false},
      "config": {"dont_use_docker": true, "dont_use_wsl": false}}]]></misc>)");
  EXPECT_EQ(on_linux.docker_version, "4.9.3");
  EXPECT_EQ(on_linux.container_engine, ContainerEngine::podman);
  EXPECT_EQ(on_linux.virtualbox_version, "7.0.1");
  EXPECT_TRUE(on_linux.cpu.vm_extensions_disabled);
  EXPECT_TRUE(on_linux.client.dont_use_docker);
  EXPECT_FALSE(on_linux.client.dont_use_wsl);

  const Host on_windows = exported(R"(<misc><![CDATA[{"docker": {"version": "5.2.5", "type": 2,
      "wsl_distro": "boinc-buda-runner", "boinc_buda_runner_version": 4}}]]></misc>)");
  EXPECT_THAT(
      on_windows.wsl,
      ElementsAre(WslDistro{.name = "boinc-buda-runner", .version = 4, .docker_version = "5.2.5"}));
}

TEST(ExportRecord, BracketsAndBarsInANameStayInIt) {
  for (const char* name : {"Intel(R) UHD Graphics 770 [0xa780]", "[A] B [C][D]", "A|B", "A ] B"}) {
    const std::vector<Gpu> gpus =
        gpus_of(fmt::format("[INTEL|{}|1|51170MB|22.53.25242.13|300][CUDA|T4|1|1MB|0|0]", name));
    ASSERT_EQ(gpus.size(), 2U) << name;
    EXPECT_EQ(gpus[0].name, name);
    EXPECT_EQ(gpus[0].opencl.at(0).global_memory, 51170 * mebibyte);
    EXPECT_EQ(gpus[0].opencl.at(0).driver_version, "22.53.25242.13");
    EXPECT_EQ(gpus[0].opencl.at(0).device_version, "OpenCL 3.0");
  }
}

TEST(ExportRecord, AGroupThatWasCutShortKeepsOnlyItsWholeFields) {
  const std::vector<Gpu> gpus = gpus_of("[INTEL|UHD 770 [0xa780][CUDA|T4|2|15360MB|535");

  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[0].name, "UHD 770 [0xa780]");
  EXPECT_EQ(gpus[0].opencl.at(0).global_memory, std::nullopt);
  EXPECT_EQ(gpus[1].cuda, CudaFacts{.memory = 15 * gibibyte});
  EXPECT_EQ(gpus[1].have_opencl, std::nullopt);
}

TEST(ExportRecord, UnescapedTextInTheJsonFormStaysText) {
  for (const char* name : {"The \"best\" GPU", "A\\B 27\"", "a\tb", "</host>]]x<b>"}) {
    const Host host = exported(
        fmt::format("<misc><![CDATA[{{\n\"gpus\": [{{\n\"type\": \"amd\",\n\"model\": \"{}\",\n"
                    "\"ram_mb\": 4096,\n\"opencl_version\": \"200\"\n}}],\n"
                    "\"vbox\": {{\"version\": \"7.1\"}}}}]]></misc>",
                    name));
    EXPECT_EQ(host.gpus.at(0).name, name);
    EXPECT_EQ(host.gpus.at(0).opencl.at(0).global_memory, 4 * gibibyte);
    EXPECT_EQ(host.virtualbox_version, "7.1");
  }
}

TEST(ExportRecord, ABadOneSaysWhy) {
  for (const auto& [elements, cause] : std::map<std::string, std::string>{
           {"<ncpus>four</ncpus>", "four"},
           {"<p_model>Xeon<ncpus>4</ncpus>", "<p_model> is never closed"},
           {"<misc>{\"gpus\": 3}</misc>", "<misc> has \"gpus\" that is not a list"},
           {"<misc><![CDATA[{\"gpus\": []]></misc>", "<misc>"}}) {
    EXPECT_THAT([text = elements] { exported(text); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(ExportRecord, TheSameIdInAnotherProjectIsAnotherHost) {
  const auto identity = [](std::string_view created, std::string_view credit) {
    return read_export_record(fmt::format("<host><id>5</id><create_time>{}</create_time>"
                                          "<total_credit>{}</total_credit></host>",
                                          created, credit))
        .identity;
  };
  EXPECT_EQ(identity("1000", "1"), identity("1000", "2"));
  EXPECT_NE(identity("1000", "1"), identity("2000", "1"));
}

TEST(ExportSplitter, AFaultCostsOnlyItsOwnRecord) {
  const std::string text =
      "<hosts><!-- <host> -->\n<host>a\n<host><![CDATA[</host>]]></host>\n</host>\n"
      "<host><![CDATA[cut\n <host>b</host><host>" +
      std::string(2 * max_export_record_bytes, '\n') + "</host><host>c";

  EXPECT_THAT(
      split_export(text, 4096),
      ElementsAre("2:<host> is never closed", "3:<host><![CDATA[</host>]]></host>",
                  "4:</host> closes no <host>", "5:<host> is never closed", "6:<host>b</host>",
                  "6:<host> is larger than the limit of 1 MiB", "2097158:<host> is never closed"));
}

TEST(ExportSplitter, HowTheTextArrivesMakesNoDifference) {
  check_property([] {
    std::string text;
    for (const char* part : *rc::gen::container<std::vector<const char*>>(rc::gen::element(
             +"<host>", +"</host>", +"\n", +"<![CDATA[", +"]]>", +"<", +"text", +"<host_cpid>"))) {
      text += part;
    }
    RC_ASSERT(split_export(text, *rc::gen::inRange(1, 20)) == split_export(text, text.size()));
  });
}

class Commands : public testing::Test {
 protected:
  Finished command(const std::string& name, std::vector<std::string> arguments,
                   const Launch& launch = {}) {
    arguments.insert(arguments.begin(), {program_path("hostfit-server"), name, "--db", database});
    return run(arguments, launch);
  }

  [[nodiscard]] std::int64_t hosts() const {
    return Store(database, Store::Mode::existing).state().hosts;
  }
  [[nodiscard]] Host host(HostId id) const {
    return Store(database, Store::Mode::existing).find_host(id).value().host;
  }
  static std::string gzipped(const std::string& text) { return run({"gzip"}, {.input = text}).out; }

  TempDir folder;
  std::string database = folder / "fleet.db";
};

using Import = Commands;
using Delete = Commands;

TEST_F(Import, ARecordedExportLeavesWhatItLacksUnknown) {
  const std::string text = contents_of(source_path("tests/data/exchanges/export/host-8.3.xml"));
  const Finished done = command("import", {folder.write("host.gz", gzipped(text))});

  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(done.out, "2 added, 0 updated, 0 unchanged, 0 skipped. The fleet has 2 hosts.\n");
  EXPECT_THAT(done.err, IsEmpty());
  const Host first = host(1);
  EXPECT_EQ(first.source, Source::statistics_export);
  EXPECT_EQ(first.cpu.count, 2U);
  EXPECT_EQ(first.memory, Bytes{25273532416});
  EXPECT_EQ(first.client.version, Version::of(8, 3, 0));
  EXPECT_THAT(first.cpu.features, IsEmpty());
  ASSERT_EQ(first.gpus.size(), 4U);
  EXPECT_EQ(first.gpus[0].cuda, CudaFacts{.memory = 4 * gibibyte});
  EXPECT_EQ(first.gpus[0].peak_flops, std::nullopt);
  EXPECT_EQ(first.gpus[2].opencl.at(0).driver_version, "22.43");
  EXPECT_EQ(resource_name(first.gpus[3]), "Mali-G52");
  EXPECT_THAT(first.gpus[3].opencl.at(0).driver_version, IsEmpty());

  const std::string saved_on_windows = "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
  EXPECT_EQ(command("import", {"--json", "-"}, {.input = saved_on_windows}).out,
            "{\"added\":0,\"updated\":0,\"unchanged\":2,\"skipped\":0,\"hosts\":2}\n");
}

TEST_F(Import, HostsThatHaveLongBeenSilentCanBeLeftOut) {
  const auto heard = [](int id, int days_ago) {
    const UnixTime time = current_time() - std::chrono::days(days_ago);
    return fmt::format("<host><id>{}</id><rpc_time>{}</rpc_time></host>\n", id,
                       time.time_since_epoch().count());
  };
  const std::string text = "<hosts>\n" + heard(7, 29) + heard(8, 31) + record(9) + "</hosts>\n";
  const Finished done = command("import", {"--active-days", "30", "-"}, {.input = text});

  EXPECT_EQ(
      done.out,
      "2 added, 0 updated, 0 unchanged, 0 skipped, 1 left out as silent. The fleet has 2 hosts.\n");
  EXPECT_THAT(done.err, HasSubstr("could not judge 1 host"));
  const Store store(database, Store::Mode::existing);
  EXPECT_THAT(store.hosts_with_boinc_id(7), ElementsAre(1));
  EXPECT_THAT(store.hosts_with_boinc_id(8), IsEmpty());
}

TEST_F(Import, RealRecordsWithoutARootAreRead) {
  SKIP_WITHOUT_SHARED("corpus/projects");
  command("import", {shared_path("corpus/projects/host-export-atlas.xml"),
                     shared_path("corpus/projects/host-export-gpugrid.xml")});

  EXPECT_EQ(host(1).virtualbox_version, "4.3.20r96996");
  EXPECT_EQ(host(2).client.version, Version::of(7, 17, 0));
  EXPECT_EQ(host(2).gpus.at(0).cuda,
            (CudaFacts{.driver_number = 44332, .memory = 4095 * mebibyte}));
}

TEST_F(Import, ABadRecordIsReportedWithItsLineAndTheRestAreKept) {
  const std::string file = folder.write(
      "host.xml", "<hosts>\n" + record(1) + record(2, "fo\x1bur") + record(3) + "</hosts>\n");
  const Finished done = command("import", {file});

  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.err, AllOf(StartsWith(file + ":6: "), HasSubstr("ncpus"),
                              testing::Not(HasSubstr("\x1b"))));
  EXPECT_THAT(done.out, StartsWith("2 added, 0 updated, 0 unchanged, 1 skipped."));
}

TEST_F(Import, ACutOffExportKeepsWhatWasReadAndTheWholeOneAddsTheRest) {
  std::string text = "<hosts>\n";
  for (int id = 1; id <= 5000; ++id) text += record(id);
  const std::string whole = gzipped(text + "</hosts>\n");

  for (const std::string& cut : {whole.substr(0, whole.size() / 2), text.substr(0, 200'000)}) {
    const Finished done = command("import", {folder.write("cut", cut)});
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.err, AllOf(HasSubstr("is cut short"), HasSubstr("are kept")));
    EXPECT_THAT(hosts(), AllOf(testing::Gt(2000), testing::Lt(5000)));
  }
  EXPECT_EQ(command("import", {folder.write("host.gz", whole)}).status, 0);
  EXPECT_EQ(hosts(), 5000);
}

TEST_F(Import, AnExportInAnotherEncodingGivesTheSameHosts) {
  const auto export_of = [](std::string_view model) {
    std::string text = "<hosts>\n";
    for (int id = 1; id <= 1000; ++id) {
      text += fmt::format("<host><id>{}</id><p_model>{}</p_model></host>\n", id, model);
    }
    return text + "</hosts>\n";
  };
  const std::string latin = export_of("Core\xae");
  std::string utf16 = "\xff\xfe";
  for (const char byte : latin) utf16.append({byte, '\0'});
  ASSERT_EQ(command("import", {folder.write("plain", export_of("Core®"))}).status, 0);

  for (const std::string& bytes :
       {gzipped(utf16), R"(<?xml version="1.0" encoding="ISO-8859-1"?>)" + latin}) {
    EXPECT_THAT(command("import", {folder.write("other", bytes)}).out, HasSubstr("1000 unchanged"));
  }
}

TEST_F(Import, AFolderOfHostFilesIsReadAsEachFileIsAndOnlyOnce) {
  const std::filesystem::path recorded = source_path("tests/data/golden/hosts");
  const std::vector<std::filesystem::path> files = files_in(recorded);
  std::filesystem::copy(recorded, folder / "moved");

  EXPECT_EQ(command("import", {recorded}).status, 0);
  EXPECT_EQ(command("import", {folder.path(), recorded}).status, 0);

  ASSERT_EQ(hosts(), std::ssize(files));
  for (HostId id = 1; id <= std::ssize(files); ++id) {
    EXPECT_TRUE(host(id) == read_host_file(files[id - 1])) << files[id - 1];
  }
}

TEST_F(Import, SavedRequestsOfOneHostGiveItsLatestAndRepliesArePassedOver) {
  const auto request = [](int id, int number, std::string_view cpu) {
    return write_scheduler_request({.host = {.cpu = {.model = std::string(cpu)}},
                                    .authenticator = "key",
                                    .host_id = id,
                                    .rpc_seqno = number});
  };
  folder.write("saved/10_0_sched_request.xml", request(7, 2, "Latest"));
  folder.write("saved/11_0_sched_request.xml", request(8, 1, "Other"));
  folder.write("saved/12_0_sched_request.xml", request(8, 1, "Copied folder"));
  folder.write("saved/9_0_sched_request.xml", request(7, 1, "Earlier"));
  folder.write("saved/9_0_sched_reply.xml", "");
  folder.write("saved/9_0_sched.log", "a log");
  folder.write("saved/sched_reply_000009", "Content-type: text/xml\n\n<scheduler_reply>\n");
  const Finished done = command("import", {folder / "saved"});

  EXPECT_THAT(done.err, IsEmpty());
  EXPECT_EQ(hosts(), 3);
  EXPECT_EQ(host(1).cpu.model, "Latest");
}

TEST_F(Import, NothingToImportIsBadInput) {
  const Finished missing = command("import", {folder / "missing"});
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("missing: cannot open"));
  EXPECT_EQ(command("import", {folder.path()}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(database));

  const Finished prose = command("import", {folder.write("notes.txt", "hello")});
  EXPECT_EQ(prose.status, 2);
  EXPECT_THAT(prose.err, HasSubstr("notes.txt:1: "));
}

TEST_F(Import, ATerminalShowsProgress) {
  const std::string line = fmt::format("'{}' import --db '{}' '{}'", program_path("hostfit-server"),
                                       database, folder.write("host.xml", record(1)).string());

  EXPECT_THAT(run({"script", "--quiet", "--command", line, "/dev/null"}).out,
              AllOf(HasSubstr("##] 100%"), HasSubstr("1 added")));
}

TEST_F(Delete, EachWayOfNamingDeletesThatAndNoMore) {
  {
    Store store(database, Store::Mode::create);
    store.register_account("cy@example.org", "cy");
    for (const char* key : {"ann", "ann", "ann", "bob", "cy", "silent"}) {
      store.check_in({.account_key = key, .time = current_time() - std::chrono::days(10)}, {}, {},
                     [](const Visit&) { return KeptDecision{}; });
    }
  }
  command("import", {folder.write("host.xml", record(1))});

  EXPECT_EQ(command("delete", {}).status, 2);
  EXPECT_EQ(command("delete", {"--host", "1", "--imported"}).status, 2);
  EXPECT_EQ(command("delete", {"--account-of", "7"}).status, 2);
  EXPECT_EQ(command("delete", {"--host", "1"}).out, "Deleted host 1.\n");
  EXPECT_THAT(command("delete", {"--host", "1"}).err, HasSubstr("there is no host 1"));
  EXPECT_EQ(command("delete", {"--account-of", "2"}).out, "Deleted the account and its 2 hosts.\n");
  EXPECT_EQ(command("delete", {"--key-file", "-"}, {.input = "bob\r\n"}).status, 0);
  EXPECT_EQ(command("delete", {"--email", "Cy@example.org"}).status, 0);
  EXPECT_EQ(command("delete", {"--silent-days", "11"}).out, "Deleted 0 hosts.\n");
  EXPECT_EQ(command("delete", {"--silent-days", "9"}).out, "Deleted 1 host.\n");
  EXPECT_EQ(command("delete", {"--imported"}).out, "Deleted 1 host.\n");
  EXPECT_EQ(hosts(), 0);
}

}  // namespace
}  // namespace hostfit::test
