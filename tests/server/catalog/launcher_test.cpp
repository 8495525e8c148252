#include "catalog/launcher.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "harness/process.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// A job's working folder and its project's, as BOINC's client lays them out.
class ScriptLauncher : public testing::Test {
 protected:
  Process start(std::string_view script, std::chrono::seconds limit = patience) {
    data.write("projects/p/launcher", server::launcher_script());
    data.write("projects/p/my program", fmt::format("#!/bin/sh\n{}\n", script));
    data.write("slots/0/init_data.xml", "<app_init_data>\n" + listed + "</app_init_data>\n");
    data.write("slots/0/boinc_mmap_file", std::string(8192, '\0'));
    data.write("slots/0/" + server::launcher_link_name(limit),
               "<soft_link>../../projects/p/my program</soft_link>\n");
    return Process({"/bin/sh", "../../projects/p/launcher", "--name", "two words"},
                   {.folder = slot});
  }

  /// Returns once the launcher has taken it.
  void order(std::string_view message) const {
    const fs::path file = slot / "boinc_mmap_file";
    std::fstream channel(file);
    channel.seekp(1) << message << '\0' << std::flush;
    channel.seekp(0) << '\1' << std::flush;
    ASSERT_TRUE(eventually([&] { return contents_of(file).front() == '\0'; }));
  }

  [[nodiscard]] bool finished() const { return fs::exists(slot / "boinc_finish_called"); }

  /// The folder in /proc of the process whose id the program prints.
  static fs::path process_of(const Process& launcher) {
    EXPECT_TRUE(eventually([&] { return launcher.out().ends_with('\n'); }));
    return fs::path("/proc") / trim(launcher.out());
  }
  static bool ends(const fs::path& process) {
    return eventually([&] { return !fs::exists(process / "cwd"); });
  }

  TempDir data;
  fs::path slot = data / "slots/0";
  std::string listed =
      "</global_preferences>\n<app_file>launcher</app_file>\n<app_file>my program</app_file>\n";
};

TEST_F(ScriptLauncher, PassesArgumentsAndMakesTheFinishFile) {
  Process launcher = start(R"(echo "$#:$2" >&2)");
  EXPECT_EQ(launcher.wait(), 0);
  EXPECT_EQ(launcher.err(), "2:two words\n");
  EXPECT_TRUE(finished());
}

TEST_F(ScriptLauncher, PassesOnAFailure) {
  EXPECT_EQ(start("exit 3").wait(), 3);
  EXPECT_EQ(start("kill -s KILL $$").wait(), 137);
  EXPECT_FALSE(finished());
}

TEST_F(ScriptLauncher, RunsOnlyWhatTheClientItselfListedAsVerified) {
  for (const char* lines :
       {"", "<app_file>my program 2</app_file>\n",
        "<project_preferences>\n<app_file>my program</app_file>\n</project_preferences>\n",
        "<wu_name>\n<app_file>my program</app_file>\n</wu_name>\n</global_preferences>\n",
        "</global_preferences>\n<app_file>two lines\n<app_file>my program</app_file>\n"}) {
    listed = lines;
    EXPECT_EQ(start("true").wait(), 213) << lines;
  }
  listed = "<app_file>a</app_file>\n<app_file>my program</app_file>\n";
  data.write("projects/p/a</app_file>\n<app_file>my program", "a signed file");
  EXPECT_EQ(start("true").wait(), 213);
}

TEST_F(ScriptLauncher, RunsTheCopyInTheJobsFolderOnlyIfItIsOne) {
  data.write("slots/0/my program", "#!/bin/sh\nexit 9\n");
  EXPECT_EQ(start("exit 3").wait(), 3);
  data.write("slots/0/my program", "#!/bin/sh\necho \"$0\"\n");
  Process launcher = start("echo \"$0\"");
  EXPECT_EQ(launcher.wait(), 0);
  EXPECT_EQ(launcher.out(), "./my program\n");
}

TEST_F(ScriptLauncher, TakesNothingButDigitsForATimeLimit) {
  data.write("slots/0/hostfit_program.x[$(touch ran)]", "<soft_link>my program</soft_link>\n");
  EXPECT_EQ(start("true").wait(), 213);
}

TEST_F(ScriptLauncher, EndsTheProgramAndItsChildrenAtTheTimeLimit) {
  Process launcher = start("sleep 600 & echo $!; wait", std::chrono::seconds(2));
  EXPECT_EQ(launcher.wait(), 197);
  EXPECT_THAT(launcher.err(), HasSubstr("time limit of 2 s"));
  EXPECT_FALSE(finished());
  EXPECT_TRUE(ends(process_of(launcher)));
}

TEST_F(ScriptLauncher, HeedsSuspendResumeAndQuit) {
  Process launcher = start("sleep 600 & echo $!; wait");
  const fs::path child = process_of(launcher);
  const auto is_stopped = [&] { return contains(contents_of(child / "status"), "(stopped)"); };
  order("<suspend/>");
  EXPECT_TRUE(eventually(is_stopped));
  order("<reread_app_info/>");
  order("<resume/>");
  EXPECT_TRUE(eventually([&] { return !is_stopped(); }));
  order("<suspend/>");
  order("<quit/>");
  EXPECT_EQ(launcher.wait(), 0);
  EXPECT_FALSE(finished());
  EXPECT_TRUE(ends(child));

  EXPECT_EQ(start("true").wait(), 0);
  EXPECT_TRUE(finished());
}

TEST_F(ScriptLauncher, ProgramDoesNotOutliveItEvenWhileSuspended) {
  Process launcher = start("echo $$; exec sleep 600", std::chrono::seconds(600));
  const fs::path program = process_of(launcher);
  order("<suspend/>");
  launcher.stop(SIGKILL);
  EXPECT_TRUE(ends(program));
}

}  // namespace
}  // namespace hostfit::test
