#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "client/detect/fake_machine.hpp"
#include "client/survey/listed_drivers.hpp"
#include "formats/survey_report.hpp"
#include "harness/paths.hpp"

// `hostfit survey` in a folder that is laid out as BOINC's client does it.
namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class SurveyJob : public testing::Test {
 protected:
  SurveyJob() {
    machine.add_driver("intel", failing_intel_cpu_driver());
    machine.add_driver("radeons", unlike_radeons());
    data.write("account_example.org_sum.xml",
               "<account><master_url>https://example.org/sum/</master_url></account>");
    let_boinc_find({{"Baffin", 3}, {"Ellesmere", 4}});
    fs::create_directories(data / "projects/example.org_sum");
    fs::create_directories(data / "slots/0");
    fs::create_symlink(program_path("hostfit-probe"), data / "slots/0/hostfit-probe");
    machine.launch.folder = data / "slots/0";
    machine.launch.environment["LD_LIBRARY_PATH"].insert(0,
                                                         "../../projects/example.org_sum:.:../..:");
  }

  /// With a `card`, it is a GPU job.
  std::optional<Host> survey(int card = -1, const std::string& libraries = "") {
    data.write("slots/0/init_data.xml",
               fmt::format(R"(<app_init_data>
<project_preferences><gpu_type>NVIDIA</gpu_type> R&D <b></project_preferences>
<project_dir>{}/projects/example.org_sum</project_dir>
<authenticator>the-secret-key</authenticator>
<gpu_type>{}</gpu_type>
<gpu_device_num>{}</gpu_device_num>
</app_init_data>)",
                           data.path().string(), card < 0 ? "" : "ATI", card));
    std::vector<std::string> arguments{"survey"};
    if (!libraries.empty()) arguments.push_back("--libraries=" + libraries);
    const Finished job = machine.hostfit(arguments);
    EXPECT_EQ(job.status, 0) << job.err;
    EXPECT_TRUE(fs::remove(data / "slots/0/boinc_finish_called"));
    output = job.err;
    return read_survey_report(output);
  }

  /// Each is a name and the gibibytes of memory, in the order of the client's numbers.
  void let_boinc_find(const std::vector<std::pair<std::string, std::uint64_t>>& cards) {
    std::string entries;
    for (int number = 0; const auto& [name, gibibytes] : cards) {
      entries += fmt::format(
          "<ati_opencl><name>{}</name><global_mem_size>{}</global_mem_size>"
          "<device_num>{}</device_num></ati_opencl>\n",
          name, gibibytes << 30U, number++);
    }
    data.write("coproc_info.xml", "<coprocs>\n" + entries + "</coprocs>\n");
  }

  void configure(const std::string& options) {
    data.write("cc_config.xml", "<cc_config><options>" + options + "</options></cc_config>\n");
  }

  FakeMachine machine;
  TempDir data;
  std::string output;
};

TEST_F(SurveyJob, OnTheCpuListsAllAndOpensNoGpu) {
  const Host host = survey().value();
  EXPECT_EQ(host.opencl_cpu_prop.at(0).failed_step, ProofStep::create_context);
  EXPECT_TRUE(host.cpu.physical_cores);
  ASSERT_EQ(host.gpus.size(), 2);
  EXPECT_THAT(machine.notes_of("radeons", "contexts"), IsEmpty());
  EXPECT_THAT(host.gpus[1].boinc_numbers, ElementsAre(1));
  EXPECT_EQ(host.client.project_url, "https://example.org/sum/");
  EXPECT_THAT(host.findings,
              testing::Contains(testing::Field(&HostFinding::code, "device_failing")));
}

TEST_F(SurveyJob, OnAGpuOpensOnlyTheCardThatItWasGiven) {
  const Host host = survey(1).value();
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).verified, std::nullopt);
  EXPECT_EQ(host.gpus.at(1).opencl.at(0).verified, true);
  EXPECT_EQ(machine.notes_of("radeons", "contexts").size(), 1U);
  EXPECT_THAT(machine.notes_of("intel", "contexts"), IsEmpty());
}

TEST_F(SurveyJob, NumbersCardsAsTheClientFoundThem) {
  let_boinc_find({{"Ellesmere", 4}, {"Baffin", 3}});
  const Host host = survey(1).value();
  EXPECT_THAT(host.gpus.at(1).boinc_numbers, ElementsAre(0));
  EXPECT_EQ(host.gpus.at(0).opencl.at(0).verified, true);
}

TEST_F(SurveyJob, OpensNoCardThatItCannotTellIsItsOwn) {
  fs::remove(data / "coproc_info.xml");
  ASSERT_TRUE(survey(0));
  EXPECT_THAT(machine.notes_of("radeons", "contexts"), IsEmpty());
}

TEST_F(SurveyJob, TellsWhichCardsTheClientKeepsFromTheProject) {
  const auto exclusion = [](std::string_view url, int card, std::string_view more = "") {
    return fmt::format("<exclude_gpu><url>{}</url><device_num>{}</device_num>{}</exclude_gpu>", url,
                       card, more);
  };
  configure(exclusion("http://EXAMPLE.org/sum", 0, "<app>big</app>") +
            exclusion("https://example.org/other/", 1) +
            exclusion("https://example.org/sum/", 1, "<type>NVIDIA</type>"));
  Host host = survey().value();
  EXPECT_THAT(host.gpus.at(0).excluded_apps, ElementsAre("big"));
  EXPECT_THAT(output, Not(HasSubstr("/other")));
  EXPECT_FALSE(host.gpus.at(0).unused || host.gpus.at(1).unused);

  configure(exclusion("https://example.org/sum/", 1));
  EXPECT_TRUE(survey().value().gpus.at(1).unused);

  configure("");
  let_boinc_find({{"Baffin", 2}, {"Ellesmere", 4}});
  host = survey().value();
  EXPECT_TRUE(host.gpus.at(0).unused);
  EXPECT_FALSE(host.gpus.at(1).unused);

  // The client was started while cc_config.xml still had <use_all_gpus>.
  data.write("client_state.xml", "<coproc_ati><count>2</count></coproc_ati>");
  EXPECT_FALSE(survey().value().gpus.at(0).unused);
}

TEST_F(SurveyJob, FindsTheSystemsLibrariesAndNotTheProjects) {
  const std::string library = contents_of(machine.library_of("intel"));
  data.write("projects/example.org_sum/libshipped.so.1", library);
  data.write("libvolunteers.so.1", library);
  const Host host = survey(-1,
                           "libm.so.6,libshipped.so.1,libvolunteers.so.1,/etc/passwd,"
                           "GLIBCXX_3.4.2,GLIBCXX_3.4.999")
                        .value();
  EXPECT_THAT(
      host.libraries,
      ElementsAre(LibraryReport{"libm.so.6", true}, LibraryReport{"libshipped.so.1", false},
                  LibraryReport{"libvolunteers.so.1", true}, LibraryReport{"GLIBCXX_3.4.2", true},
                  LibraryReport{"GLIBCXX_3.4.999", false}));
}

TEST_F(SurveyJob, DisclosesNoFolderOrKeyAndKeepsNoCache) {
  machine.add_icd("gone", (machine.folder / "private/libgone.so").string());
  ASSERT_TRUE(survey());
  EXPECT_THAT(output, HasSubstr("gone"));
  for (const std::string& secret :
       {machine.folder.path().string(), data.path().string(), std::string("the-secret-key")}) {
    EXPECT_THAT(output, Not(HasSubstr(secret)));
  }
  EXPECT_FALSE(fs::exists(machine.folder / "cache"));
}

TEST_F(SurveyJob, EndsWellWithoutAReportWhenItCannotWork) {
  fs::remove(data / "slots/0/hostfit-probe");
  EXPECT_EQ(survey(), std::nullopt);
  EXPECT_THAT(output, HasSubstr("there is no report, because"));
}

TEST_F(SurveyJob, ByHandPointsToTheOtherCommands) {
  const Finished job = machine.hostfit({"survey"});
  EXPECT_EQ(job.status, 2);
  EXPECT_THAT(job.err, HasSubstr("hostfit doctor"));
}

TEST(SurveyReport, PassesThroughBoincUnchangedAndFitsForAnyMachine) {
  Host host;
  const OpenclDevice device{.name = "]]></stderr_out> R&D \xc3\xa9\n",
                            .extensions = std::string(4000, 'e'),
                            .platform_vendor = "vendor"};
  host.gpus.assign(32, {.name = "card", .opencl = {device}});
  const std::string line = write_survey_report(host);
  EXPECT_TRUE(std::ranges::all_of(line.substr(0, line.size() - 1), [](unsigned char c) {
    return c >= ' ' && c < 127 && c != '<' && c != '>' && c != '&';
  }));
  EXPECT_EQ(read_survey_report("<stderr_txt>\r\n" + line + "</stderr_txt>").value().gpus,
            host.gpus);

  host.gpus.resize(250, host.gpus[0]);
  host.opencl_cpu_prop = {device};
  EXPECT_LE(write_survey_report(host).size(), max_survey_report_bytes);
  EXPECT_EQ(read_survey_report(write_survey_report(host)).value().opencl_cpu_prop.size(), 1);
}

}  // namespace
}  // namespace hostfit::test
