#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <optional>

#include "catalog/launcher.hpp"
#include "catalog/publisher.hpp"
#include "catalog/seal.hpp"
#include "catalog/signer.hpp"
#include "protocol/launching.hpp"
#include "protocol/signatures.hpp"
#include "server/catalog/project_folder.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using namespace server;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A project with both private keys and the version a/1.00/p, whose program is a_1.00_p.
class Publishing : public testing::Test {
 protected:
  Publishing() {
    static const BoincPrivateKey boinc_key = BoincPrivateKey::generate();
    folder.write("keys/code_sign_private", boinc_key.text());
    folder.write("keys/code_sign_public", boinc_key.public_key().text());
    folder.write("keys/ed25519_private.pem", SigningKey::generate().to_pem());
    folder.write("keys/account_secret", "secret");
    folder.add("a/1.00/p", "<trial/>");
  }

  void start() {
    publisher.emplace(folder.path());
    EXPECT_EQ(on_command(), "");
  }
  /// Why the edit was refused, or nothing.
  std::string by_itself() {
    publisher->look();
    try {
      served = publisher->next();
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }
  std::string on_command() {
    publisher->vouch();
    return by_itself();
  }

  [[nodiscard]] std::vector<std::string> sent() const {
    std::vector<std::string> found;
    for (const auto& [version, delivery] : served->deliveries) found.push_back(label_of(*version));
    std::ranges::sort(found);
    return found;
  }
  static std::string all_in(const std::vector<Diagnostic>& diagnostics) {
    std::string text;
    for (const Diagnostic& each : diagnostics) text += each.message + '\n';
    return text;
  }
  [[nodiscard]] std::string warnings() const { return all_in(served->project.warnings); }
  /// As every command but `serve` finds them, which must be as `serve` does.
  [[nodiscard]] std::string faults() const {
    const Project project = folder.load();
    EXPECT_EQ(project.faults, load_snapshot(folder.path())->project.faults);
    return all_in(project.faults);
  }

  void put_away(const std::string& key) const { fs::rename(folder / ("keys/" + key), safe / key); }
  Signing sign() const { return sign_project(folder.path(), folder / "keys"); }
  Signing sign_elsewhere() const { return sign_project(folder.path(), safe.path()); }
  void put_both_keys_away() const {
    put_away("code_sign_private");
    put_away("ed25519_private.pem");
    EXPECT_THAT(sign_elsewhere().faults, IsEmpty());
  }

  ProjectFolder folder;
  TempDir safe;
  std::string program = "apps/a/1.00/p/a_1.00_p";
  std::optional<Publisher> publisher;
  std::shared_ptr<const Snapshot> served;
};

TEST_F(Publishing, NewVersionWaitsForTheAdminsWordAndHoldsUpNoOtherEdit) {
  start();
  folder.write("apps/a/1.01/p/new", "half");
  folder.write("config.xml", "<config><max_ncpus>3</max_ncpus></config>");
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(sent(), ElementsAre("1.00 p"));
  EXPECT_EQ(served->project.settings.max_ncpus, 3U);
  EXPECT_EQ(publisher->waiting(), 1U);
  EXPECT_THAT(warnings(), HasSubstr("is not sent yet"));

  folder.write("apps/a/1.01/p/data", "");
  EXPECT_EQ(by_itself(), "");
  folder.write(
      "apps/a/1.01/p/version.xml",
      "<version><beta/><file><physical_name>new</physical_name><main_program/></file></version>");
  EXPECT_EQ(on_command(), "");
  EXPECT_TRUE(served->project.apps.at(0).versions.at(0).beta);
  EXPECT_THAT(sent(), ElementsAre("1.00 p", "1.01 p"));
  EXPECT_EQ(publisher->waiting(), 0U);
}

TEST_F(Publishing, FolderThatIsMovedIntoPlaceGoesOutByItself) {
  start();
  safe.write("1.01/p/one", "1");
  safe.write("q/two", "2");
  safe.write("b/1.02/p/three", "3");
  fs::rename(safe / "1.01", folder / "apps/a/1.01");
  fs::rename(safe / "q", folder / "apps/a/1.00/q");
  fs::rename(safe / "b", folder / "apps/b");
  folder.write("apps/a/1.010/p/copied", "4");
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(sent(), ElementsAre("1.00 p", "1.00 q", "1.01 p", "1.02 p"));
}

TEST_F(Publishing, CopyOfASignedVersionGoesOutOnceItIsWhole) {
  folder.add("a/1.01/p", "<beta/>");
  sign();
  fs::rename(folder / "apps/a/1.01/p", safe / "p");
  start();
  const auto copy = [&](const std::string& name, std::size_t bytes = std::string::npos) {
    folder.write("apps/a/1.01/p/" + name, contents_of(safe / ("p/" + name)).substr(0, bytes));
    EXPECT_EQ(by_itself(), "");
    return sent().size();
  };
  EXPECT_EQ(copy(std::string(seal_file)), 1U);
  EXPECT_EQ(copy("a_1.01_p", 4), 1U);
  EXPECT_EQ(copy("a_1.01_p"), 1U);
  EXPECT_EQ(copy("version.xml"), 2U);
}

TEST_F(Publishing, FileThatIsOpenForWritingIsNeitherSentNorSigned) {
  std::ofstream copy(folder / program, std::ios::app);
  start();
  EXPECT_THAT(sent(), IsEmpty());
  EXPECT_THAT(all_in(sign().faults), HasSubstr("still being written"));
  EXPECT_FALSE(fs::exists(folder / (program + ".sig")));
  copy << "rest" << std::flush;
  copy.close();
  EXPECT_EQ(on_command(), "");
  EXPECT_THAT(sent(), ElementsAre("1.00 p"));
}

TEST_F(Publishing, ChangeThatStockClientsWouldMissIsWarnedOf) {
  start();
  folder.write("apps/a/1.00/p/version.xml", "<version><beta/></version>");
  EXPECT_EQ(by_itself(), "");
  EXPECT_EQ(warnings(), "");
  folder.write("apps/a/1.00/p/version.xml", "<version><needs_network/></version>");
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(warnings(), HasSubstr("new version number"));

  sign();
  fs::rename(folder / program, folder / "apps/a/1.00/p/renamed");
  EXPECT_THAT(by_itself(), HasSubstr("is not as it was"));
  EXPECT_THAT(all_in(sign().warnings), HasSubstr("new version number"));
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(warnings(), HasSubstr("new version number"));
}

TEST_F(Publishing, ChangeIsWarnedOfEvenAfterARestartOrUnderANewNumber) {
  start();
  folder.write(program, "changed while no server ran");
  start();
  EXPECT_THAT(warnings(), HasSubstr("new version number"));
  fs::rename(folder / "apps/a/1.00", folder / "apps/a/1.01");
  folder.write("apps/a/1.01/p/a_1.00_p", "changed again");
  start();
  EXPECT_THAT(warnings(), testing::StartsWith("has new contents under its old name"));
}

TEST_F(Publishing, NewBoincKeySignsAllAndEveryFormerKeyLeadsToIt) {
  put_both_keys_away();
  const std::string first = contents_of(folder / "keys/code_sign_public");
  for (int times = 0; times < 2; ++times) {
    const Signing signing = sign_project(folder.path(), safe.path(), BoincKey::renewed);
    EXPECT_EQ(all_in(signing.faults) + all_in(signing.warnings), "");
  }
  start();
  EXPECT_THAT(sent(), ElementsAre("1.00 p"));
  EXPECT_NE(served->keys.boinc_public->text(), first);
  ASSERT_EQ(served->keys.key_changes.size(), 2U);
  EXPECT_EQ(served->keys.key_changes[0].old_key.text(), first);
  EXPECT_FALSE(served->keys.boinc_private);
}

TEST_F(Publishing, WhatVanishesIsNoGoodEdit) {
  folder.define("<plan_class><name>mt</name><min_ncpus>8</min_ncpus></plan_class>");
  folder.write("project.xml", "<boinc><app><name>a</name><beta/></app></boinc>");
  folder.write("config.xml", "<boinc/>");
  start();
  const std::vector<std::pair<std::string, std::string>> losses{
      {"plan_class_spec.xml", "plan_class_spec.xml: is gone"},
      {"project.xml", "project.xml: is gone"},
      {"config.xml", "config.xml: is gone"},
      {"apps/a/1.00/p/version.xml", "version.xml: is gone"},
      {"apps/a/1.00/p/a_1.00_p", "holds no program"},
      {"apps/a", "no version left"},
      {"apps", "no version left"},
      {"keys", "code_sign_public: is gone"},
      {"keys/ed25519_private.pem", "ed25519_private.pem: is gone"},
      {"keys/code_sign_private", "is not signed"}};
  for (const auto& [relative, why] : losses) {
    fs::rename(folder / relative, safe / "aside");
    EXPECT_THAT(by_itself(), HasSubstr(why));
    EXPECT_THAT(on_command(), HasSubstr(why));
    fs::rename(safe / "aside", folder / relative);
    EXPECT_EQ(by_itself(), "") << relative;
  }
}

TEST_F(Publishing, RetiredVersionCannotLoseItsVersionXmlButAWaitingOneCan) {
  folder.add("a/0.90/p", "<deprecated/>");
  start();
  folder.add("a/1.01/p", "<beta/>");
  EXPECT_EQ(by_itself(), "");
  fs::remove(folder / "apps/a/1.01/p/version.xml");
  EXPECT_EQ(on_command(), "");
  fs::remove(folder / "apps/a/0.90/p/version.xml");
  EXPECT_THAT(by_itself(), HasSubstr("version.xml: is gone"));
}

TEST_F(Publishing, NewFaultIsRefusedButAnOldOneHoldsUpNothing) {
  const std::string faulty =
      "<plan_class><name>bad</name><cpu_model_regex>(</cpu_model_regex></plan_class>";
  const std::string own = "<plan_class><name>own</name></plan_class>";
  folder.define(faulty + own);
  folder.add("a/1.00/p__own");
  folder.add("a/1.01/p", "<Beta/>");
  start();
  folder.define(faulty);
  EXPECT_THAT(by_itself(), HasSubstr("own"));
  folder.define(own + '\n' + faulty);
  folder.write("apps/a/1.01/p/version.xml", "<version><beta/></version>");
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(sent(), Contains("1.01 p"));
}

TEST_F(Publishing, NoFileIsReadTwiceWhateverElseIsEditedOrRefused) {
  const std::string large(1 << 20, 'x');
  for (const char* version : {"a/1.01/p", "a/1.01/q"}) {
    folder.write(std::string("apps/") + version + "/image", large);
  }
  start();
  folder.write("apps/a/1.02/p/next", large);
  folder.add("a/1.03/p__undefined");
  EXPECT_NE(on_command(), "");
  const std::uint64_t once = publisher->files().bytes_read();
  EXPECT_EQ(once / large.size(), 3U);

  EXPECT_NE(on_command(), "");
  folder.define("<plan_class><name>undefined</name></plan_class>");
  folder.write("apps/a/1.01/p/version.xml", "<version><beta/></version>");
  EXPECT_EQ(by_itself(), "");
  EXPECT_EQ(sent().size(), 5U);
  EXPECT_EQ(publisher->files().bytes_read(), once);
}

TEST_F(Publishing, FileThatFailsItsSignatureIsWithheldEvenWhereTheKeysAre) {
  EXPECT_THAT(sign().faults, IsEmpty());
  EXPECT_THAT(sign().written, IsEmpty());
  folder.write(program, "changed");
  EXPECT_THAT(faults(), HasSubstr("does not match its signature"));
  fs::remove(folder / (program + ".sig"));
  EXPECT_THAT(faults(), HasSubstr("is not as it was"));
  EXPECT_THAT(sign().faults, IsEmpty());
  EXPECT_EQ(faults(), "");
}

TEST_F(Publishing, OnlineKeySignsNothingThatTheOfflineOneHasNot) {
  put_away("code_sign_private");
  EXPECT_THAT(faults(), HasSubstr("is not signed with the project's BOINC key"));
  EXPECT_THAT(sign().faults, Not(IsEmpty()));
  EXPECT_EQ(read_seal(folder / "apps/a/1.00/p"), nullptr);
  EXPECT_THAT(sign_elsewhere().faults, IsEmpty());
  folder.write("apps/a/1.00/q/a_1.00_p", contents_of(folder / program));
  EXPECT_EQ(faults(), "");
}

TEST_F(Publishing, WithBothKeysAwayOnlyWhatDecidesWhoGetsAVersionCanChange) {
  folder.define("<plan_class><name>own</name><cmdline>-t {ncpus}</cmdline></plan_class>");
  folder.add("a/1.00/q__own");
  put_both_keys_away();
  folder.define(
      "<plan_class><name>own</name><min_ncpus>2</min_ncpus><cmdline>-t "
      "{ncpus}</cmdline></plan_class>");
  folder.write("apps/a/1.00/p/version.xml", "<version><trial/><beta/></version>");
  start();
  EXPECT_EQ(sent().size(), 2U);
  for (const auto& [version, delivery] : served->deliveries) {
    EXPECT_TRUE(report::is_signed_by(served->ed25519_public_key, delivery.description));
    EXPECT_EQ(delivery.launcher, launcher_name());
  }

  folder.define("<plan_class><name>own</name><cmdline>-x</cmdline></plan_class>");
  EXPECT_THAT(faults(), HasSubstr("arguments of its trial or class"));
  sign_elsewhere();
  folder.write("apps/a/1.00/p/version.xml",
               "<version><trial><command_line>-x</command_line></trial></version>");
  EXPECT_THAT(faults(), HasSubstr("arguments of its trial or class"));
  sign_elsewhere();
  fs::rename(folder / "apps/a/1.00", folder / "apps/a/2.00");
  EXPECT_THAT(faults(), HasSubstr("its name"));
  sign_elsewhere();
  const std::string seal = "apps/a/2.00/p/" + std::string(seal_file);
  folder.write(seal, replaced(contents_of(folder / seal), "\"-x\"", "\"-y\""));
  EXPECT_THAT(faults(), HasSubstr("not by the project's Ed25519 key"));
  folder.write(seal, "[]");
  EXPECT_THAT(faults(), HasSubstr("damaged"));
  fs::remove(folder / seal);
  EXPECT_THAT(faults(), HasSubstr("not signed with the project's Ed25519 key"));
}

TEST_F(Publishing, TrialWhoseLauncherIsUnsignedIsWithheld) {
  put_both_keys_away();
  fs::remove(signature_file_of(folder / "keys" / launcher_name()));
  EXPECT_THAT(faults(), HasSubstr("its launcher is unsigned"));
}

TEST_F(Publishing, SignedVersionIsWithheldWithoutItsVersionXml) {
  folder.add("a/1.01/p", "<beta/>");
  put_both_keys_away();
  fs::remove(folder / "apps/a/1.01/p/version.xml");
  EXPECT_THAT(faults(), HasSubstr("signed with a version.xml"));
}

TEST_F(Publishing, WaitingFolderTakesNoNameFromAServedVersion) {
  start();
  folder.write("apps/a/0.01/p/a_1.00_p", "other contents");
  EXPECT_EQ(by_itself(), "");
  EXPECT_THAT(sent(), ElementsAre("1.00 p"));
}

TEST_F(Publishing, FormerPrivateKeyThatIsLeftBehindIsWarnedOf) {
  sign_project(folder.path(), folder / "keys", BoincKey::renewed);
  put_both_keys_away();
  start();
  EXPECT_THAT(warnings(), HasSubstr("can lead BOINC clients to any new key"));
}

constexpr uid_t nobody = 65534;

TEST_F(Publishing, NewKeyBelongsToTheOldOnesOwner) {
  const fs::path key = folder / "keys/code_sign_private";
  if (chown(key.c_str(), nobody, nobody) != 0) GTEST_SKIP() << "only root can give a file away";
  sign_project(folder.path(), folder / "keys", BoincKey::renewed);
  struct stat status{};
  ASSERT_EQ(stat(key.c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, nobody);
}

TEST_F(Publishing, AnotherUsersNewFileNeedsMoreThanARestartOrSighup) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can play two users";
  fs::permissions(folder.path(), fs::perms::all);
  const auto sent_as_nobody = [&](bool restarts) {
    EXPECT_EQ(seteuid(nobody), 0);
    if (restarts) publisher.emplace(folder.path());
    EXPECT_EQ(on_command(), "");
    EXPECT_EQ(seteuid(0), 0);
    return sent().size();
  };
  EXPECT_EQ(sent_as_nobody(true), 1U);
  folder.write("apps/a/1.01/p/new", "perhaps half");
  EXPECT_EQ(sent_as_nobody(false), 1U);
  EXPECT_EQ(sent_as_nobody(true), 1U);
  sign();
  EXPECT_EQ(sent_as_nobody(false), 2U);
}

TEST_F(Publishing, AnotherProjectsKeySignsNothing) {
  safe.write("ed25519_private.pem", SigningKey::generate().to_pem());
  EXPECT_THAT([&] { sign_elsewhere(); },
              testing::ThrowsMessage<InputError>(HasSubstr("not the other half")));
}

TEST_F(Publishing, WindowsLauncherThatRunsUnverifiedFilesIsNotSent) {
  folder.add("a/1.00/windows_x86_64", "<trial/>");
  folder.write("keys/hostfit-launcher.exe", "MZ");
  start();
  EXPECT_THAT(faults(), HasSubstr("unsafe"));
  folder.write("keys/hostfit-launcher.exe", "MZ" + std::string(launching::unverified_message));
  EXPECT_EQ(by_itself(), "");
  EXPECT_EQ(faults(), "");
  fs::remove(folder / "keys/hostfit-launcher.exe");
  EXPECT_THAT(by_itself(), HasSubstr("would lose its launcher"));
}

}  // namespace
}  // namespace hostfit::test
