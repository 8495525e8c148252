#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "catalog/keys/digest.hpp"
#include "catalog/keys/project_keys.hpp"
#include "catalog/launcher.hpp"
#include "harness/paths.hpp"
#include "server/routes/fixtures.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using server::BoincPrivateKey;
using server::BoincPublicKey;
using server::md5_hex;
using testing::HasSubstr;
using testing::Not;

std::string vector_file(std::string_view name) {
  return contents_of(source_path("tests/data/exchanges/signing") / name);
}

Finished init(const fs::path& folder) {
  return run({program_path("hostfit-server"), "init", folder});
}

std::map<fs::path, std::string> all_files(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::path& file : files_in(folder)) files[file] = contents_of(file);
  return files;
}

/// The signature that a reply gives a file, laid out as in a `.sig` file.
std::string signature_in(const std::string& reply, std::string_view name) {
  for (const std::string& file : all_of(reply, "file_info")) {
    if (first_of(file, "name") != name) continue;
    const std::string signature = first_of(file, "file_signature");
    return signature.empty() ? "" : signature.substr(1);
  }
  return "no such file";
}

TEST(BoincKey, VerifiesWhatBoincsToolsSignedAndNothingElse) {
  const BoincPublicKey key = BoincPublicKey::read(vector_file("boinc_made_public"), "key");
  const std::string md5 = md5_hex(vector_file("sample.txt"));
  const std::string signature = vector_file("sample.txt.boinc_made.sig");
  EXPECT_EQ(key.text(), vector_file("boinc_made_public"));
  EXPECT_EQ(key.verified(md5, signature), signature);
  EXPECT_FALSE(key.verified(md5_hex("other"), signature));
  EXPECT_FALSE(key.verified(md5, vector_file("sample.txt.sig")));
  EXPECT_FALSE(key.verified(md5, ""));
}

TEST(BoincKey, FilesSavedOnWindowsAreSentAsClientsNeedThem) {
  const auto mangled = [](const std::string& text) {
    return "\xEF\xBB\xBF" + replaced(replaced(text, "\n", " \r\n"), "a", "A");
  };
  const BoincPublicKey key = BoincPublicKey::read(mangled(vector_file("code_sign_public")), "key");
  EXPECT_EQ(key.text(), vector_file("code_sign_public"));
  EXPECT_EQ(
      key.verified(md5_hex(vector_file("sample.txt")), mangled(vector_file("sample.txt.sig"))),
      vector_file("sample.txt.sig"));
}

TEST(BoincKey, PrivateKeySurvivesItsFileAndADamagedOneIsRefused) {
  const BoincPrivateKey key = BoincPrivateKey::generate();
  std::string text = key.text();
  EXPECT_EQ(std::ranges::count(text, '\n'), 24);
  EXPECT_EQ(BoincPrivateKey::read(text, "key").sign(md5_hex("x")), key.sign(md5_hex("x")));
  EXPECT_THROW(BoincPrivateKey::read(key.public_key().text(), "key"), InputError);
  EXPECT_THROW(BoincPrivateKey::read(text.substr(0, 700), "key"), InputError);
  text[20] = text[20] == '0' ? '1' : '0';
  EXPECT_THROW(BoincPrivateKey::read(text, "key"), InputError);
}

TEST(Init, MakesAProjectThatHandsOutASignedTrial) {
  const TempDir parent;
  const fs::path folder = parent / "new/my project";
  ASSERT_EQ(init(folder).status, 0);
  for (const char* secret :
       {"code_sign_private", "ed25519_private.pem", "account_secret", "admin_token"}) {
    EXPECT_EQ(fs::status(folder / "keys" / secret).permissions(), fs::perms{0600}) << secret;
  }
  const TestServer server(folder);
  const std::string reply = BoincPeer().call(server);
  ASSERT_EQ(all_of(reply, "result").size(), 1) << reply;
  const BoincPublicKey key = BoincPublicKey::read(first_of(reply, "code_sign_key"), "reply");
  for (const std::string& file : all_of(reply, "file_info")) {
    const std::string bytes = http_get(first_of(file, "url")).body;
    EXPECT_EQ(std::to_string(bytes.size()), first_of(file, "nbytes"));
    EXPECT_TRUE(key.verified(md5_hex(bytes), first_of(file, "file_signature")));
  }
  EXPECT_THAT(server.log(), Not(HasSubstr("project_")));
}

TEST(Init, AddsOnlyWhatIsMissing) {
  const TestProject project;
  project.add("sum");
  const auto before = all_files(project.path());
  EXPECT_THAT(init(project.path()).out, HasSubstr("lacks nothing"));
  fs::remove(project.path() / "keys/code_sign_public");
  EXPECT_EQ(init(project.path()).status, 0);
  EXPECT_EQ(all_files(project.path()), before);
}

TEST(Init, RefusesHalvesThatDoNotBelongTogether) {
  const TestProject project;
  project.write("keys/code_sign_public", vector_file("boinc_made_public"));
  const Finished result = init(project.path());
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("code_sign_private: is not the other half"));
}

TEST(Signatures, BoincsOwnWorkWithThePublicKeyAlone) {
  const TestProject project(TestProject::Keys::none);
  const std::string version = fmt::format("apps/sum/1.00/{}/", linux_platform);
  project.write("keys/code_sign_public", vector_file("boinc_made_public"));
  project.write(version + "sample.txt", vector_file("sample.txt"));
  project.write(version + "sample.txt.sig", vector_file("sample.txt.boinc_made.sig"));
  EXPECT_THAT(init(project.path()).err, HasSubstr("The private key is not here"));
  EXPECT_FALSE(fs::exists(project.path() / "keys/code_sign_private"));

  const TestServer server(project.path());
  const std::string reply = BoincPeer().call(server);
  EXPECT_EQ(signature_in(reply, "sample.txt"), vector_file("sample.txt.boinc_made.sig"));
  EXPECT_EQ(all_of(reply, "file_info").size(), 1);
}

TEST(Init, MakesNoEd25519KeyInPlaceOfOneThatHasLeft) {
  const TestProject project;
  for (const char* key : {"code_sign_private", "ed25519_private.pem", "ed25519_public"}) {
    fs::remove(project.path() / "keys" / key);
  }
  EXPECT_THAT(init(project.path()).err, HasSubstr("adds its public half"));
  EXPECT_FALSE(fs::exists(project.path() / "keys/ed25519_private.pem"));
}

TEST(Signatures, LauncherStaysSignedWhenThePrivateKeyLeavesTheServer) {
  const TestProject project;
  const fs::path program = project.add("sum");
  project.write(program.string() + ".sig", server::load_keys(project.path() / "keys")
                                               .boinc_private->sign(md5_hex(contents_of(program))));
  fs::remove(project.path() / "keys/code_sign_private");
  const TestServer server(project.path());
  const std::string reply = BoincPeer().call(server);
  EXPECT_EQ(signature_in(reply, server::launcher_name()).size(), 262);
  EXPECT_EQ(signature_in(reply, "sum").size(), 262);
}

TEST(Signatures, WithBothKeysElsewhereSignedVersionsRunAndAChangedOneGoesToNobody) {
  const TestProject project;
  const fs::path program = project.add(
      "sum", "mt", "<trial><command_line>-q</command_line></trial>", R"(echo "got $*")");
  const TempDir safe;
  for (const char* key : {"code_sign_private", "ed25519_private.pem"}) {
    fs::rename(project.path() / "keys" / key, safe / key);
  }
  const std::string hostfit_server = program_path("hostfit-server");
  EXPECT_EQ(run({hostfit_server, "sign", project.path()}).status, 2);
  ASSERT_EQ(run({hostfit_server, "sign", project.path(), "--keys", safe.path()}).status, 0);
  EXPECT_THAT(init(project.path()).out, HasSubstr("lacks nothing"));

  const TempDir home;
  const auto try_out = [&](const TestServer& server) {
    return run({program_path("hostfit"), "report", server.url(), "--run", "--host",
                source_path("tests/data/exchanges/client-7.20.5/success/1-request.xml")},
               {.environment = {{"XDG_STATE_HOME", home.path()},
                                {"XDG_CACHE_HOME", home.path()},
                                {"no_proxy", "127.0.0.1"}}});
  };
  {
    const TestServer server(project.path());
    const Finished done = try_out(server);
    EXPECT_THAT(done.out, HasSubstr("| got -q --nthreads ")) << done.err;
    EXPECT_THAT(all_of(BoincPeer().call(server), "file_signature"), testing::SizeIs(2));
    EXPECT_THAT(server.log(), Not(HasSubstr("project_")));
  }
  project.write(program.string(), "#!/bin/sh\necho got changed\n");
  EXPECT_EQ(run({hostfit_server, "lint", project.path()}).status, 1);
  const TestServer server(project.path());
  EXPECT_THAT(try_out(server).out, HasSubstr("does not match its signature"));
  EXPECT_THAT(BoincPeer().call(server), Not(HasSubstr("<file_info>")));
  EXPECT_EQ(server.get("download/sum_mt").status, 404);
}

TEST(Signatures, APipeInPlaceOfOneIsNeverOpened) {
  const TestProject project;
  ASSERT_EQ(mkfifo((project.add("sum").string() + ".sig").c_str(), 0600), 0);
  const TestServer server(project.path());
  EXPECT_NE(signature_in(BoincPeer().call(server), "sum"), "");
}

TEST(Signatures, ProjectWithoutKeysServesUnsignedFilesAndSaysSo) {
  const TestProject project(TestProject::Keys::none);
  project.add("sum");
  const TestServer server(project.path());
  const std::string reply = BoincPeer().call(server);
  EXPECT_EQ(signature_in(reply, "sum"), "");
  EXPECT_THAT(reply, HasSubstr("files are unsigned"));
  EXPECT_EQ(server.get("download/sum").status, 200);
  EXPECT_THAT(server.log(), HasSubstr("files are served unsigned"));
}

TEST(Signatures, ClientIsLedFromAnOldKeyToTheNewOne) {
  const TestProject project;
  project.add("sum");
  const BoincPrivateKey old_key = BoincPrivateKey::generate();
  const std::string new_key = contents_of(project.path() / "keys/code_sign_public");
  const std::string signature = old_key.sign(md5_hex(trim(new_key)));
  project.write("keys/old_key_0", old_key.public_key().text());
  project.write("keys/signature_0", signature);
  const TestServer server(project.path());

  BoincPeer led;
  led.request.code_sign_key = old_key.public_key().text();
  const std::string reply = led.call(server);
  EXPECT_EQ(first_of(reply, "code_sign_key"), '\n' + new_key);
  EXPECT_EQ(first_of(reply, "code_sign_key_signature"), '\n' + signature);

  BoincPeer stranded;
  stranded.request.code_sign_key = vector_file("boinc_made_public");
  EXPECT_THAT(stranded.call(server), testing::AllOf(HasSubstr("signing key has changed"),
                                                    Not(HasSubstr("code_sign_key"))));
}

}  // namespace
}  // namespace hostfit::test
