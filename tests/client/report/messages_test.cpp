#include "protocol/messages.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "protocol/signatures.hpp"
#include "protocol/trial_timing.hpp"
#include "support/text.hpp"

namespace hostfit::report {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string host_key(64, 'a');

OfferedFile sample_file() {
  return {"app_1.08", "app", "download/app_1.08", 3, sha256_hex("abc"), "", true, true};
}

TEST(ReportMessages, RequestSurvivesTheWire) {
  const Request request{
      host_key,
      read_host_file(test::source_path("tests/data/golden/hosts/linux-three-vendors.xml")),
      "search",
      true,
      true,
      {{"t1", false, 124, true, 1.5, "line \"one\"\n\x01"}}};
  EXPECT_EQ(read_request(write_request(request)), request);
}

TEST(ReportMessages, ReplySurvivesTheWire) {
  const Offer chosen{
      .app = "search",
      .resource = "nvidia",
      .version = 108,
      .platform = "x86_64-pc-linux-gnu",
      .avg_ncpus = 0.1,
      .gpu_usage = 1,
      .gpu_ram = gibibyte,
      .projected_flops = {1e12},
      .devices = {"GTX"},
      .opencl_driver = "nvidia",
      .device = DeviceAddress{"GTX", "nvidia.icd", "CUDA", 1, "ab", PciAddress{0, 3}},
      .files = {sample_file()},
      .trial = TrialOffer{"t1", "--short", 120},
      .losers = {{107, "x86_64-pc-linux-gnu", "cuda", {{"cuda", "no CUDA"}}}}};
  const Offer refused{
      .app = "search", .resource = "cpu", .reasons = {{"tag", "why"}}, .way_out = "upgrade"};
  const Reply reply{"Project", std::string(64, 'b'), {chosen, refused}, {"t0"}};
  EXPECT_EQ(read_reply(write_reply(reply), "reply"), reply);
}

TEST(ReportMessages, KeysThatScriptsCountOnStayWhenEmpty) {
  EXPECT_TRUE(offer_to_json({}).at("version").is_null());
  const Json chosen = offer_to_json({.version = 1, .losers = {Rival{}}});
  EXPECT_EQ(chosen.at("losers").at(0).at("plan_class"), "");
  EXPECT_EQ(chosen.at("plan_class"), "");
  EXPECT_EQ(chosen.at("cmdline"), "");
}

TEST(ReportMessages, ReplyWithVeryManyLosersStaysReadable) {
  const Reply reply{.selections = {{.losers = std::vector<Rival>(1000)}}};
  EXPECT_EQ(read_reply(write_reply(reply), "reply").selections.at(0).losers.size(), 256U);
}

TEST(ReportMessages, EveryListOfAReplyMayBeLong) {
  const std::vector<Ground> reasons(300, {"tag", "why"});
  Reply reply{.selections = std::vector<Offer>(300)};
  reply.selections[0] = {.version = 1,
                         .devices = std::vector<std::string>(300, "card"),
                         .files = std::vector(max_version_files, sample_file())};
  reply.selections[1] = {.reasons = reasons, .losers = {{.reasons = reasons}}};
  const Reply read = read_reply(write_reply(reply), "reply");
  ASSERT_EQ(read.selections.size(), 300U);
  EXPECT_EQ(read.selections[0].files, reply.selections[0].files);
  EXPECT_EQ(read.selections[1].reasons.size(), 256U);
}

TEST(ReportMessages, AReplyPastItsLimitsLosesExplanationsOrIsNotSent) {
  const Ground wordy{"tag", std::string(40'000, 'x')};
  const Reply reply{.selections = {{.reasons = std::vector(256, wordy)}}};
  const std::string text = write_reply(reply);
  EXPECT_LE(text.size(), max_reply_bytes);
  EXPECT_EQ(read_reply(text, "reply").selections.at(0).reasons.at(0), wordy);
  EXPECT_THROW(write_reply({.project = std::string(max_reply_bytes, 'x')}), InputError);
}

TEST(ReportMessages, BadRequestIsRefusedWithItsCause) {
  const std::string with_host = R"({"host": {"cpu": {}, "opencl_cpu_prop": [], "gpus": []})";
  const std::pair<std::string, std::string> cases[] = {
      {"[]", "not an object"},
      {"{}", "\"host\" is missing"},
      {with_host + "}", "\"host_key\" must be 64 hex digits"},
      {with_host + R"(, "host_key": "short"})", "\"host_key\" must be 64 hex digits"},
      {with_host + ",\n\"outcomes\": [{\"seconds\": \"many\"}]}", ":2: /outcomes/0/seconds"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { read_request(one.first); }, ThrowsMessage<InputError>(HasSubstr(one.second)));
  }
}

TEST(ReportMessages, OnlyTheEndOfALongStderrIsKept) {
  const Request sent{.host_key = host_key,
                     .outcomes = {{.stderr_tail = std::string(9000, 'x') + "end"}}};
  const std::string kept = read_request(write_request(sent)).outcomes.at(0).stderr_tail;
  EXPECT_EQ(kept.size(), max_stderr_bytes);
  EXPECT_TRUE(kept.ends_with("end"));
}

TEST(Crypto, Sha256GivesThePublishedDigestForTextAndFiles) {
  EXPECT_EQ(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const test::TempDir folder;
  EXPECT_EQ(sha256_of_file(folder.write("million", std::string(1'000'000, 'a'))),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  EXPECT_THROW(sha256_of_file(folder / "absent"), InputError);
  EXPECT_THROW(sha256_of_file(folder.path()), InputError);
}

TEST(Crypto, Ed25519AcceptsTheSecondVectorOfRfc8032) {
  const std::string key = "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c";
  const std::string signature =
      "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
      "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00";
  EXPECT_TRUE(verify_signature(key, "r", signature));
  EXPECT_FALSE(verify_signature(key, "s", signature));
  EXPECT_FALSE(verify_signature(key, "r", ""));
  EXPECT_FALSE(verify_signature("", "r", signature));
  EXPECT_FALSE(verify_signature("not hex", "r", signature));
}

TEST(Crypto, KeyIsReadBackHoweverAnEditorSavedIt) {
  const SigningKey key = SigningKey::generate();
  const std::string pem = key.to_pem();
  for (const std::string& text : {pem, "\xEF\xBB\xBF" + pem, test::replaced(pem, "\n", "\r\n"),
                                  "\n\n" + pem + "\n", std::string(trim(pem))}) {
    EXPECT_EQ(SigningKey::from_pem(text, "key").public_key(), key.public_key());
  }
  EXPECT_THAT([&] { SigningKey::from_pem(pem.substr(0, 40), "key.pem"); },
              ThrowsMessage<InputError>(HasSubstr("key.pem")));
}

TEST(FileSignature, CoversAllButTheUrl) {
  const SigningKey key = SigningKey::generate();
  OfferedFile file = sample_file();
  file.signature = key.sign(statement_of(file));
  file.url = "mirror/app";
  EXPECT_TRUE(is_signed_by(key.public_key(), file));
  EXPECT_FALSE(is_signed_by(SigningKey::generate().public_key(), file));

  std::vector<OfferedFile> forged(6, file);
  forged[0].name = "other";
  forged[1].open_name = "libc.so.6";
  forged[2].size = 4;
  forged[3].sha256 = sha256_hex("abd");
  forged[4].main_program = false;
  forged[5].executable = false;
  for (const OfferedFile& one : forged) EXPECT_FALSE(is_signed_by(key.public_key(), one));
}

TEST(Signatures, AreOfTheDocumentedTexts) {
  const std::string file = "hostfit-file-1\n8:app_1.08\n3:app\n3\n11\n" + sha256_hex("abc");
  EXPECT_EQ(statement_of(sample_file()), file);
  const Offer offer{.app = "search",
                    .version = 108,
                    .platform = "x86_64-pc-linux-gnu",
                    .plan_class = "mt",
                    .files = {sample_file()},
                    .trial = TrialOffer{"t1", "--short", 120},
                    .cmdline_forms = {"--nthreads {ncpus}"}};
  EXPECT_EQ(statement_of(offer),
            "hostfit-version-1\n6:search\n108\n19:x86_64-pc-linux-gnu\n2:mt\n7:--short\n1\n"
            "18:--nthreads {ncpus}\n101:" +
                file + "\n");
}

TEST(TrialTiming, LastLineGivesOperationsOverSeconds) {
  EXPECT_EQ(read_trial_speed("hostfit-trial: flops=1.2e9 seconds=0.5"), Flops{2.4e9});
  EXPECT_EQ(read_trial_speed("hostfit-trial: flops=1 seconds=1\n"
                             "12:00 hostfit-trial:  seconds=2 new=1 flops=8e+09\r\nbye\n"),
            Flops{4e9});
}

TEST(TrialTiming, NonsenseGivesNoSpeed) {
  for (const std::string figures :
       {"", "flops=1e9", "flops=1e9\nseconds=1", "flops=1e9 seconds=0", "flops=-1 seconds=-1",
        "flops=nan seconds=1", "flops=inf seconds=1", "flops=1e300 seconds=1e-300",
        "flops=1e9 seconds=0,5"}) {
    EXPECT_EQ(read_trial_speed("hostfit-trial: " + figures), std::nullopt) << figures;
  }
  EXPECT_EQ(read_trial_speed("flops=1e9 seconds=1"), std::nullopt);
}

}  // namespace
}  // namespace hostfit::report
