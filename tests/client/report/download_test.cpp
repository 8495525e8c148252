#include <fmt/format.h>

#include "client/report/mock_project.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string content = "a program that is forty bytes in length.";

/// A sound answer that ends after `count` bytes of the body.
MockAnswer cut_short(const std::string& body, std::size_t count) {
  MockAnswer whole = answer(200, body);
  whole.bytes.resize(whole.bytes.size() - body.size() + count);
  return whole;
}

class Download : public MockProject {
 protected:
  Download() { add_file("app", content); }

  void expect_success() {
    const Finished done = report();
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_THAT(downloaded(), ElementsAre("app"));
    EXPECT_EQ(contents_of(home / "downloads/app"), content);
  }

  void expect_refusal(const std::string& cause) {
    const Finished done = report();
    EXPECT_EQ(done.status, 3);
    EXPECT_THAT(done.err, HasSubstr(cause));
    EXPECT_THAT(downloaded(), IsEmpty());
  }

  /// Leaves the first ten bytes of `body` behind, and gives their file.
  fs::path interrupt(const std::string& body) {
    file_answers = {cut_short(body, 10)};
    EXPECT_EQ(report({"--retries", "0"}).status, 3);
    EXPECT_THAT(downloaded(), ElementsAre(testing::EndsWith(".part")));
    return home / "downloads" / downloaded().at(0);
  }
};

TEST_F(Download, EveryFileArrivesAndOnlyProgramsAreExecutable) {
  add_file("größe & more.dat", std::string(300'000, 'x'));
  add_file("empty", "");
  EXPECT_EQ(report().status, 0);
  EXPECT_THAT(downloaded(), ElementsAre("app", "empty", "größe & more.dat"));
  EXPECT_EQ(fs::status(home / "downloads/app").permissions(), fs::perms{0755});
  EXPECT_EQ(fs::status(home / "downloads/empty").permissions(), fs::perms{0644});
}

TEST_F(Download, GoodFileIsNotFetchedAgainButADamagedOneIs) {
  expect_success();
  EXPECT_THAT(report().out, HasSubstr("Already have"));
  EXPECT_EQ(server.requests("download").size(), 1U);
  home.write("downloads/app", std::string(content.size(), '?'));
  expect_success();
}

TEST_F(Download, WrongBytesAreThrownAway) {
  file_answers = {answer(200, std::string(content.size(), '?')), answer(200, "short"),
                  answer(200, content + "more"), answer(404)};
  expect_refusal("checksum");
  expect_refusal("checksum");
  expect_refusal("longer than the 40 bytes announced");
  expect_refusal("HTTP status 404");
}

TEST_F(Download, FailureLeavesTheOlderFileAsItWas) {
  home.write("downloads/app", "older");
  file_answers = {answer(200, "wrong")};
  EXPECT_EQ(report().status, 3);
  EXPECT_EQ(contents_of(home / "downloads/app"), "older");
}

TEST_F(Download, BrokenConnectionIsResumed) {
  file_answers = {cut_short(content, 10)};
  expect_success();
  EXPECT_EQ(server.requests("download").at(1).header("Range"), "bytes=10-");
}

TEST_F(Download, StalledConnectionIsResumed) {
  file_answers = {MockAnswer{cut_short(content, 10).bytes, true}};
  EXPECT_EQ(report({"--timeout", "2"}).status, 0);
  EXPECT_EQ(contents_of(home / "downloads/app"), content);
}

TEST_F(Download, NextRunResumesWhereTheLastGaveUp) {
  interrupt(content);
  expect_success();
  EXPECT_EQ(server.requests("download").at(1).header("Range"), "bytes=10-");
}

TEST_F(Download, ServerThatCannotResumeSendsItAll) {
  interrupt(content);
  file_answers = {answer(200, content)};
  expect_success();
}

TEST_F(Download, DamagedPartGetsAFreshStart) {
  interrupt(std::string(content.size(), '?'));
  expect_success();
}

TEST_F(Download, NameNeverLeavesTheFolder) {
  for (const std::string& name :
       {std::string("../escaped"), (home / "escaped").string(), std::string("sub/../../escaped"),
        std::string("..\\escaped"), std::string(".."), std::string(".profile"), std::string(),
        std::string("a\0b", 3), std::string("line\nbreak"), std::string(300, 'n')}) {
    program().name = name;
    sign();
    expect_refusal("not a plain file name");
  }
  EXPECT_FALSE(fs::exists(home / "escaped"));
  EXPECT_THAT(server.requests("download"), IsEmpty());
}

TEST_F(Download, LinksInTheFolderAreReplacedAndNeverFollowed) {
  const fs::path outside = home.write("outside", "mine");
  const fs::path part = interrupt(content);
  fs::remove(part);
  fs::create_symlink(outside, part);
  fs::create_symlink(outside, home / "downloads/app");
  expect_success();

  fs::remove(home / "downloads/app");
  fs::create_hard_link(outside, part);
  expect_success();
  EXPECT_EQ(contents_of(outside), "mine");
}

TEST_F(Download, OnlyHttpIsFetched) {
  const std::string local = "file://" + home.write("local", content).string();
  file_answers = {answer(302, "", "Location: " + local + "\r\n")};
  expect_refusal("cannot fetch");
  program().url = local;
  expect_refusal("not an http or https URL");
}

TEST_F(Download, FileLargerThanTheDiskIsRefusedAtOnce) {
  program().size = std::uint64_t{1} << 62U;
  sign();
  const Finished done = report();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("Make room there"));
  EXPECT_THAT(server.requests("download"), IsEmpty());
}

TEST_F(Download, TwoContentsUnderOneNameAreRefused) {
  add_file("app", "another");
  expect_refusal("one name to two different files");
}

TEST_F(Download, FaultInOneVersionCostsTheOthersNothing) {
  reply.selections.push_back(offer());
  program().name = "../first";
  sign();
  EXPECT_EQ(report().status, 3);
  EXPECT_THAT(downloaded(), ElementsAre("app"));
}

TEST_F(Download, FolderThatCannotBeMadeIsNamed) {
  home.write("downloads", "a file");
  const Finished done = report();
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("downloads: cannot make this folder"));
}

TEST_F(Download, ProgressBarIsDrawnOnATerminalOnly) {
  EXPECT_EQ(report().err, "");
  fs::remove(home / "downloads/app");
  launch.environment["TERM"] = "xterm";
  const std::string line = fmt::format("'{}'", fmt::join(command(server.url(), {}), "' '"));
  EXPECT_THAT(run_client({"script", "-qec", line, "/dev/null"}).out,
              HasSubstr("app [####################] 100%"));
}

}  // namespace
}  // namespace hostfit::test
