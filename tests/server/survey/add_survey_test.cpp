#include <gmock/gmock.h>

#include "catalog/snapshot.hpp"
#include "server/routes/fixtures.hpp"
#include "server/survey/stand_in_client.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class AddSurvey : public testing::Test {
 protected:
  std::string archive(const std::string& name, const std::string& edition = "") {
    write_stand_in_client(work, edition);
    work.write("client/LICENSE.txt", "ours");
    work.write("client/licenses/fmt.txt", "theirs");
    work.write("client/hostfit-report", "not wanted");
    EXPECT_EQ(run({"tar", "czf", work / name, "-C", work.path(), "client"}).status, 0);
    return work / name;
  }

  [[nodiscard]] std::vector<server::AppVersion> versions() const {
    const auto snapshot = server::load_snapshot(project.path());
    return snapshot->project.survey ? snapshot->project.survey->versions
                                    : std::vector<server::AppVersion>{};
  }

  TestProject project;
  TempDir work;
};

TEST_F(AddSurvey, TakesTheProgramsAndLicencesFromAnArchive) {
  const Finished added = add_survey(project.path(), {archive("client.tar.gz")});
  ASSERT_EQ(added.status, 0) << added.err;
  EXPECT_THAT(added.out, HasSubstr("added the survey for x86_64-pc-linux-gnu"));
  const std::vector<server::AppVersion> found = versions();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].fault, "");
  ASSERT_EQ(found[0].files.size(), 3);
  EXPECT_TRUE(found[0].files[0].main_program);
  EXPECT_EQ(found[0].files[1].open_name, "hostfit-probe");
  EXPECT_THAT(contents_of(found[0].files[2].path),
              testing::AllOf(HasSubstr("ours"), HasSubstr("theirs")));
}

TEST_F(AddSurvey, OnlyAnotherClientGetsANewNumberAndReplacesTheOld) {
  add_survey(project.path(), {archive("first.tar.gz")});
  const std::string first_name = versions().at(0).files.at(0).name;
  EXPECT_THAT(add_survey(project.path(), {archive("same.tar.gz")}).out, HasSubstr("kept"));
  EXPECT_EQ(versions().at(0).number, 100);

  add_survey(project.path(), {archive("second.tar.gz", "later")});
  const std::vector<server::AppVersion> found = versions();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].number, 101);
  EXPECT_NE(found[0].files.at(0).name, first_name);
}

TEST_F(AddSurvey, RefusesWhatIsNoWholeClientAndChangesNothing) {
  const std::string good = archive("good.tar.gz");
  const std::string bytes = contents_of(good);
  work.write("old/hostfit", contents_of("/bin/true"));
  work.write("old/hostfit-probe", contents_of("/bin/true"));
  work.write("script/hostfit", "#!/bin/sh\n");
  work.write("script/hostfit-probe", "#!/bin/sh\n");
  work.write("lone/hostfit", contents_of("/bin/true"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {work.write("cut.tar.gz", bytes.substr(0, bytes.size() / 2)), "cannot be read as a whole"},
      {work.write("page.zip", "<html>Not found</html>"), "cannot be read as a whole"},
      {work / "absent.zip", "does not exist"},
      {work / "old", "a release that has no survey"},
      {work / "script", "is not a whole program"},
      {work / "lone", "holds no hostfit-probe"},
      {good, "is a second client for"},
  };
  for (const auto& [client, message] : cases) {
    const Finished refused = add_survey(project.path(), {good, client});
    EXPECT_EQ(refused.status, 2) << client;
    EXPECT_THAT(refused.err, HasSubstr(message));
    EXPECT_FALSE(fs::exists(project.path() / "survey"));
  }
  EXPECT_THAT(add_survey(work / "old", {good}).err, HasSubstr("is not a project"));
}

TEST_F(AddSurvey, IsSignedLikeAnyAppFileWhereTheKeysAre) {
  fs::create_directory(work / "keys");
  for (const std::string_view name : {server::key_file::boinc_private, server::key_file::ed25519}) {
    fs::rename(project.path() / "keys" / name, work / "keys" / name);
  }
  EXPECT_THAT(add_survey(project.path(), {archive("client.tar.gz")}).out,
              HasSubstr("hostfit-server sign"));
  EXPECT_THAT(BoincPeer().call(TestServer(project.path())), Not(HasSubstr("hostfit_survey")));

  const Finished signing =
      run({program_path("hostfit-server"), "sign", "--keys", work / "keys", project.path()});
  ASSERT_EQ(signing.status, 0) << signing.err;
  EXPECT_EQ(all_of(BoincPeer().call(TestServer(project.path())), "file_signature").size(), 3);
}

TEST_F(AddSurvey, ReachesARunningServerAndCanBeTakenAway) {
  project.add("sum");
  const TestServer server(project.path());
  int hosts = 0;
  const auto is_offered = [&] {
    BoincPeer peer;
    peer.request.authenticator = "account " + std::to_string(++hosts);
    return contains(peer.call(server), "<app_name>hostfit_survey<");
  };
  add_survey(project.path(), {archive("client.tar.gz")});
  EXPECT_TRUE(eventually(is_offered)) << server.log();
  fs::remove_all(project.path() / "survey");
  EXPECT_TRUE(eventually([&] { return !is_offered(); })) << server.log();
}

TEST_F(AddSurvey, IsNoAppOfTheProject) {
  project.add("sum");
  const std::string host = work.write("host.xml", recorded_request("success/1-request.xml"));
  const auto selection = [&] {
    return run({program_path("hostfit-server"), "select", project.path(), host}).out;
  };
  const std::string before = selection();
  ASSERT_THAT(before, HasSubstr("sum"));
  add_survey(project.path(), {archive("client.tar.gz")});
  EXPECT_EQ(selection(), before);
}

}  // namespace
}  // namespace hostfit::test
