#include <fmt/format.h>
#include <gmock/gmock.h>

#include "client/survey/listed_drivers.hpp"
#include "client/windows/wine.hpp"
#include "formats/survey_report.hpp"
#include "server/routes/fixtures.hpp"
#include "server/survey/stand_in_client.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using namespace testing;

/// Plays BOINC's client for Windows: it takes a job from the server, lays its files out, and
/// starts the main program in the job's slot.
class WindowsLauncher : public Test {
 protected:
  WindowsLauncher() {
    fs::copy(wine.program("hostfit-launcher"), project.path() / "keys");
    peer.request.host.platforms = {"windows_x86_64"};
  }

  void offer_fake_app(std::string_view command_line) const {
    const std::string folder = "apps/fake/1.00/windows_x86_64/";
    project.write(folder + "appli_é.exe", contents_of(windows_build("test-bin/fake-app.exe")));
    project.write(folder + "version.xml",
                  fmt::format("<version><trial><command_line>{}</command_line></trial></version>",
                              command_line));
  }

  /// Puts the file of a `<file_ref>` into the slot, and gives its path from the data folder.
  std::string stage(const TestServer& server, const std::string& reference) const {
    const std::string name = first_of(reference, "file_name");
    const std::string open_name = first_of(reference, "open_name");
    const std::string bytes = server.get("download/" + name).body;
    std::string path = "projects/localhost/" + name;
    home.write(fmt::format("{}/{}", data_folder, path), bytes);
    home.write((slot / (open_name.empty() ? name : open_name)).string(),
               contains(reference, "<copy_file/>")
                   ? bytes
                   : fmt::format("<soft_link>../../{}</soft_link>\r\n", path));
    return path;
  }

  Process start_job(std::chrono::seconds limit = patience) {
    const TestServer server(project.path(), {"--trial-seconds", std::to_string(limit.count())});
    const std::string reply = peer.call(server);
    std::string main_program;
    std::string init_data = "<app_init_data>\r\n<comm_obj_name>" + mark + "</comm_obj_name>\r\n";
    for (const std::string& name : all_of(first_of(reply, "app_version"), "file_name")) {
      init_data += fmt::format("<app_file>{}</app_file>\r\n", name);
    }
    // As where the server has put that list into the preferences.
    if (!verifies) init_data += "</project_preferences>\r\n";
    home.write((slot / "init_data.xml").string(), init_data + "</app_init_data>\r\n");
    for (const std::string& reference : all_of(reply, "file_ref")) {
      const std::string path = stage(server, reference);
      if (contains(reference, "<main_program/>")) main_program = path;
    }
    const std::string line = fmt::format("{} {} {}", main_program, first_of(reply, "command_line"),
                                         first_of(reply, "cmdline"));
    return wine.start(
        {windows_build("test-bin/fake-boinc.exe"), Wine::path_of(slot), line, "shm_" + mark},
        client_launch);
  }

  [[nodiscard]] std::string error_log() const {
    return fs::exists(slot / "stderr.txt") ? contents_of(slot / "stderr.txt") : "";
  }
  [[nodiscard]] bool finished() const { return fs::exists(slot / "boinc_finish_called"); }

  /// Returns once the launcher has taken it.
  void order(std::string_view message) const {
    const fs::path file = home / data_folder / "order";
    write_file(file, message);
    ASSERT_TRUE(eventually([&] { return !fs::exists(file); }));
  }

  bool verifies = true;
  static constexpr std::string_view data_folder = "Données 数据/BOINC";
  const Wine& wine = Wine::shared();
  TestProject project;
  BoincPeer peer;
  TempDir home;
  fs::path slot = home / data_folder / "slots/0";
  Launch client_launch{.folder = home / data_folder};
  std::string mark = home.path().filename();
};

TEST_F(WindowsLauncher, ExampleAppRunsToItsEnd) {
  const std::string version = "apps/nbody/1.00/windows_x86_64__mt";
  fs::create_directories(project.path() / version);
  fs::copy(windows_build("example-project/" + version), project.path() / version);
  EXPECT_EQ(start_job().wait(), 0) << error_log();
  EXPECT_THAT(error_log(), AllOf(HasSubstr("result correct"), HasSubstr("hostfit-trial:")));
  EXPECT_TRUE(finished());
}

// The survey has no launcher, and so must make the files that the client reads by itself.
TEST_F(WindowsLauncher, SurveyLeavesItsReportWhereTheClientReadsIt) {
  offer_fake_app("");
  ASSERT_EQ(add_survey(project.path(), {wine.package()}).status, 0);
  const fs::path driver = home / "drivers/intel.dll";
  install_fake_driver(driver, failing_intel_cpu_driver() + unlike_radeons());
  home.write(fmt::format("{}/coproc_info.xml", data_folder),
             "<coprocs><ati_opencl><name>Ellesmere</name></ati_opencl></coprocs>");
  client_launch.environment["OCL_ICD_FILENAMES"] = Wine::path_of(driver);

  EXPECT_EQ(start_job().wait(), 0) << error_log();
  EXPECT_TRUE(finished());
  const std::optional<Host> host = read_survey_report(error_log());
  ASSERT_TRUE(host) << error_log();
  EXPECT_EQ(host->opencl_cpu_prop.at(0).failed_step, ProofStep::create_context);
  EXPECT_THAT(host->gpus.at(1).boinc_numbers, ElementsAre(0));
  EXPECT_THAT(host->findings, Contains(Field(&HostFinding::code, "device_failing")));
  EXPECT_THAT(error_log(), Not(HasSubstr(mark)));
}

TEST_F(WindowsLauncher, PassesArgumentsAsTheClientWroteThem) {
  offer_fake_app(R"(--name "two wörds")");
  EXPECT_EQ(start_job().wait(), 0);
  EXPECT_EQ(error_log(), "[--name][two wörds]");
}

TEST_F(WindowsLauncher, PassesOnAFailure) {
  offer_fake_app("fail");
  EXPECT_EQ(start_job().wait(), 7);
  EXPECT_FALSE(finished());
}

TEST_F(WindowsLauncher, EndsTheProgramAndItsChildrenAtTheTimeLimit) {
  offer_fake_app("spawn " + mark);
  EXPECT_EQ(start_job(std::chrono::seconds(2)).wait(), 197);
  EXPECT_THAT(error_log(), HasSubstr("time limit of 2 s"));
  EXPECT_FALSE(finished());
  EXPECT_TRUE(eventually([&] { return !Wine::runs(mark); }));
}

TEST_F(WindowsLauncher, RunsNothingThatTheClientHasNotVerified) {
  offer_fake_app("plain");
  verifies = false;
  EXPECT_EQ(start_job().wait(), 213);
  EXPECT_THAT(error_log(), Not(HasSubstr("[plain]")));
}

TEST_F(WindowsLauncher, HeedsSuspendResumeAndQuit) {
  offer_fake_app("tick " + mark);
  Process client = start_job(std::chrono::seconds(600));
  ASSERT_TRUE(eventually([&] { return error_log().ends_with('.'); }));
  for (int times = 0; times < 2; ++times) order("<suspend/>");
  const std::string held = error_log();
  for (int times = 0; times < 3; ++times) order("<reread_app_info/>");
  EXPECT_EQ(error_log(), held);
  order("<resume/>");
  EXPECT_TRUE(eventually([&] { return error_log() != held; }));
  write_file(home / data_folder / "order", "<quit/>");
  EXPECT_EQ(client.wait(), 0);
  EXPECT_FALSE(finished());
}

// Wine runs any call whatever Windows it is set to, so this looks for the later calls that
// toolchains and our own code are likely to bring in.
TEST_F(WindowsLauncher, ImportsNoneOfTheUsualCallsThatWindows7Lacks) {
  const std::string headers =
      run({"x86_64-w64-mingw32-objdump", "-p", wine.program("hostfit-launcher")}).out;
  ASSERT_THAT(headers, HasSubstr("AssignProcessToJobObject"));
  for (const std::string_view line : split(headers, '\n')) {
    if (!contains(line, "DLL Name:")) continue;
    EXPECT_THAT(to_lower(split_words(line).back()), AnyOf("kernel32.dll", "msvcrt.dll"));
  }
  for (const char* call : {"CreateFile2", "CopyFile2", "GetSystemTimePreciseAsFileTime",
                           "GetTempPath2", "GetOverlappedResultEx", "SetThreadDescription",
                           "SetProcessInformation", "IsWow64Process2"}) {
    EXPECT_FALSE(contains(headers, call)) << call;
  }
}

TEST_F(WindowsLauncher, NothingOutlivesTheClient) {
  offer_fake_app("spawn " + mark);
  const Process client = start_job(std::chrono::seconds(600));
  ASSERT_TRUE(eventually([&] { return error_log().ends_with("spawned"); }));
  kill(client.id(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return !Wine::runs(mark); }));
}

}  // namespace
}  // namespace hostfit::test
