#include <gmock/gmock.h>

#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "terminal/progress_bar.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Finished server(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program_path("hostfit-server"));
  return run(std::move(arguments));
}

TEST(CommandLine, ASlipIsNamedWithWhatWasProbablyMeant) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"chek", "host.xml"}, "there is no command \"chek\"; did you mean check?"},
      {{"help"}, "the commands are init, check, "},
      {{"check", "--clas=mt", "host.xml"}, "there is no flag --clas; did you mean --class?"},
      {{"fleet", "--bd", "fleet.db", "project"}, "there is no flag --bd"},
      {{"check"}, "hostfit-server check: HOST is required\nSee `hostfit-server check --help`."},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished done = server(arguments);
    EXPECT_EQ(done.status, 2) << message;
    EXPECT_THAT(done.err, HasSubstr(message));
    EXPECT_EQ(done.out, "");
  }
}

TEST(ManualPage, ShowsWhatIsRequiredWhatRepeatsAndTheDefaults) {
  EXPECT_THAT(server({"--man-page"}).out,
              AllOf(HasSubstr(R"(import \-\-db DB [OPTIONS] PATH...)"), HasSubstr(" [PROJECT]\n"),
                    HasSubstr("Default: 127.0.0.1:8080."), HasSubstr("Or set HOSTFIT_DB.")));
}

TEST(Completion, OffersCommandsFlagsAndChoicesInBash) {
  const std::string script = server({"--bash-completion"}).out + R"sh(
    offer() { COMP_WORDS=(x "$@"); COMP_CWORD=$#; _hostfit_server x "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"; }
    offer ex; offer check --cl; offer serve --log-level w; offer check host)sh";
  EXPECT_EQ(run({"bash", "-c", script}).out,
            "explain export-classes exclusions\n--classes --class\nwarning\n\n");
}

TEST(ProgressLine, ShowsTheShareAndFitsTheTerminal) {
  EXPECT_EQ(cli::progress_line("app", 0.25, "1 KiB of 4 KiB", 80),
            "app [#####...............]  25% 1 KiB of 4 KiB");
  for (const std::size_t columns : {0, 10, 50, 79}) {
    EXPECT_EQ(cli::progress_line(std::string(200, 'n'), 7, "9 hosts", columns).size(), columns);
  }
}

}  // namespace
}  // namespace hostfit::test
