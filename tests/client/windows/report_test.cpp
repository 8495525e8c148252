#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "client/report/mock_project.hpp"
#include "client/windows/wine.hpp"
#include "server/routes/test_server.hpp"
#include "support/json.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using namespace testing;

const Wine& wine() { return Wine::shared(); }

std::string fake_app() { return contents_of(windows_build("test-bin/fake-app.exe")); }

class WindowsReport : public MockProject {
 protected:
  Finished report_from_windows(const std::string& url, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {wine().program("hostfit"), "report", url, "--host", "host.json",
                                 "--download", downloads});
    // A port that comes round again must not meet an earlier test's key.
    fs::remove_all(wine().data_folder() / "projects");
    flags.insert(flags.begin(), "wine");
    launch = wine().within(launch);
    return run_client(flags);
  }

  /// How the fake app ends with that command line, as the project is told.
  report::TrialOutcome trial_with(const std::string& line, std::vector<std::string> flags = {}) {
    if (offer().files.empty()) add_file("mon appli 程序.exe", fake_app());
    offer().trial = {.name = "trial", .command_line = line};
    sign();
    flags.emplace_back("--run");
    const Finished done = report_from_windows(server.url(), flags);
    EXPECT_THAT(done.out, HasSubstr("The project was told")) << done.err;
    return reports().back().outcomes.at(0);
  }

  std::string downloads = "mes fichiers 文件";
  std::string mark = home.path().filename();
};

TEST_F(WindowsReport, ArgumentsArriveWholeAndNothingIsLeftBehind) {
  const report::TrialOutcome outcome = trial_with(R"(litter "two words" 'a"b' "in\a b\" "" é驱)");
  EXPECT_TRUE(outcome.success);
  EXPECT_EQ(outcome.stderr_tail, R"([litter][two words][a"b][in\a b\][][é驱])");
  EXPECT_THAT(files_in(home / "mes fichiers 文件"),
              ElementsAre(home / "mes fichiers 文件/mon appli 程序.exe"));
  EXPECT_TRUE(fs::is_empty(wine().profile() / "Temp"));
}

TEST_F(WindowsReport, ServerIsToldThatAnAppSeesEveryDriver) {
  report_from_windows(server.url(), {"--run"});
  EXPECT_TRUE(reports().at(0).shows_all_drivers);
}

TEST_F(WindowsReport, DownloadsMayLieOnANetworkShare) {
  downloads = wine().share(home.path()) + R"(\on\share)";
  EXPECT_TRUE(trial_with("plain").success);
  EXPECT_THAT(files_in(home / "on/share"), SizeIs(1));
}

TEST_F(WindowsReport, FailuresAreReportedWithWindowsOwnStatuses) {
  EXPECT_EQ(trial_with("fail").exit_status, 7);
  EXPECT_EQ(trial_with("crash").exit_status, static_cast<int>(0xc0000005));
}

TEST_F(WindowsReport, TrialAndItsChildrenEndAtTheTimeLimit) {
  EXPECT_TRUE(trial_with("spawn " + mark, {"--time-limit", "2"}).timed_out);
  EXPECT_TRUE(eventually([&] { return !Wine::runs(mark); }));
}

TEST_F(WindowsReport, ArgumentsCannotAddCommandsToABatchFile) {
  add_file("app.bat", "@echo [%~1] 1>&2\r\n");
  EXPECT_THAT(trial_with("'two words'").stderr_tail, HasSubstr("[two words]"));
  EXPECT_THAT(trial_with("a&echo").stderr_tail, HasSubstr("could not start"));
}

TEST_F(WindowsReport, FileWithAWrongSignatureIsNotRun) {
  char& digit = add_file("app.exe", fake_app()).signature.front();
  digit = digit == '0' ? '1' : '0';
  const Finished done = report_from_windows(server.url(), {"--run"});
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.err, HasSubstr("signature"));
}

TEST_F(WindowsReport, NamesThatWindowsWouldReadOtherwiseAreRefused) {
  for (const char* name : {"NUL", "com1.txt", "app.exe:stream", "C:app", "app.", "a?b"}) {
    offer().files.clear();
    add_file(name, "bytes");
    EXPECT_THAT(report_from_windows(server.url()).err, HasSubstr("not a plain file name")) << name;
  }
}

TEST_F(WindowsReport, BrokenDownloadIsResumedByteForByte) {
  const std::string content = "line\r\nline\n\x1a" + std::string(100, 'x');
  add_file("data", content);
  MockAnswer cut = answer(200, content);
  cut.bytes.resize(cut.bytes.size() - 50);
  file_answers = {cut};
  EXPECT_EQ(report_from_windows(server.url()).status, 0);
  EXPECT_EQ(contents_of(home / "mes fichiers 文件/data"), content);
  EXPECT_EQ(server.requests("download").back().header("Range"), "bytes=62-");
}

// Without --ca-file the check is Schannel's own, and Wine's Schannel makes none.
TEST_F(WindowsReport, HttpsTrustsOnlyTheNamedAuthorityAndOnlyForItsHost) {
  add_file("app", "program");
  for (const std::string name : {"autorité", "other"}) {
    const Finished made = run({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                               "/CN=localhost", "-addext", "subjectAltName=DNS:localhost",
                               "-keyout", name + ".key", "-out", name + ".pem"},
                              launch);
    ASSERT_EQ(made.status, 0) << made.err;
  }
  const MockServer secure([this](const MockRequest& request) { return respond(request); },
                          home.write("both.pem", contents_of(home / "autorité.pem") +
                                                     contents_of(home / "autorité.key")));
  const std::string url = replaced(secure.url(), "127.0.0.1", "localhost");
  EXPECT_EQ(report_from_windows(url, {"--ca-file", "other.pem"}).status, 3);
  EXPECT_EQ(report_from_windows(secure.url(), {"--ca-file", "autorité.pem"}).status, 3);
  EXPECT_THAT(secure.requests(), IsEmpty());
  const Finished done = report_from_windows(url, {"--ca-file", "autorité.pem"});
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(secure.requests("download"), SizeIs(1));
}

/// The Linux server, with the example project as built for Windows.
class WindowsMainJob : public Test {
 protected:
  WindowsMainJob() {
    fs::copy(windows_build("example-project"), project, fs::copy_options::recursive);
    init_project(project);
  }

  Finished report(const Launch& launch = {}) {
    const TestServer server(project);
    fs::remove_all(wine().data_folder() / "projects");
    return wine().run({wine().program("hostfit"), "report", server.url(), "--run", "--json"},
                      launch);
  }

  TempDir home;
  fs::path project = home / "project";
};

TEST_F(WindowsMainJob, MachineWithoutOpenclRunsABuildForItsCpu) {
  const Finished done = report();
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(Json::parse(done.out)["selections"][0]["platform"], "windows_x86_64");
  EXPECT_THAT(done.err, AllOf(HasSubstr("result correct"), HasSubstr("The project was told")));
}

TEST_F(WindowsMainJob, ServerTakesInACrashWithItsExceptionCode) {
  fs::remove_all(project / "apps/nbody/1.00");
  const std::string version = "project/apps/nbody/1.00/windows_x86_64/";
  home.write(version + "app.exe", fake_app());
  home.write(version + "version.xml",
             "<version><trial><command_line>crash</command_line></trial></version>");
  EXPECT_THAT(report().err,
              AllOf(HasSubstr("0xc0000005: access violation"), HasSubstr("The project was told")));
}

TEST_F(WindowsMainJob, PoclIsProvedAndRunsTheOpenclBuild) {
  const Finished done = report(Wine::with_pocl(home));
  ASSERT_EQ(done.status, 0) << done.err;
  Json chosen = Json::parse(done.out)["selections"][0];
  EXPECT_EQ(chosen["plan_class"], "opencl_cpu");
  EXPECT_EQ(chosen["opencl_driver"], "pocl");
  EXPECT_THAT(done.err,
              AllOf(HasSubstr("Portable Computing Language"), HasSubstr("result correct")));
}

}  // namespace
}  // namespace hostfit::test
