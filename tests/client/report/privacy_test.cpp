#include <nlohmann/json.hpp>

#include "client/report/mock_project.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/disclosure.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* first_uuid = "020c0705-5adc-28ce-600d-ec3057385c45";
constexpr const char* second_uuid = "7be1c3aa-11d0-4f0e-9a55-0123456789ab";

class Privacy : public MockProject {
 protected:
  Privacy() {
    const auto card = [](const char* uuid, const char* icd) {
      return Gpu{.vendor = Vendor::nvidia,
                 .name = "Card",
                 .uuid = uuid,
                 .opencl = {{.name = "Card",
                             .icd = icd,
                             .uuid = uuid,
                             .error = "cannot open /home/ada/kernels/a.cl",
                             .build_log = "/home/ada/.cache/a.cl:1: error"}}};
    };
    const Host host{
        .platforms = {"x86_64-pc-linux-gnu"},
        .os_name = "Linux",
        .gpus = {card(first_uuid, "/home/ada/old/x.icd"), card(second_uuid, "/home/ada/new/x.icd")},
        .drivers = {{.icd = "/home/ada/old/x.icd", .library = "/home/ada/old.so"},
                    {.icd = "/home/ada/new/x.icd",
                     .library = "/home/ada/new.so",
                     .detail = "reads /home/ada"}},
        .remarks = {"/home/ada/old/x.icd also stops any app"}};
    home.write("host.json", write_host_json(host));
    offer().trial = {"t1", "", 120};
  }
};

TEST_F(Privacy, NoRequestHoldsAUuidOrTheUsersName) {
  add_script(std::string("echo 'no /home/ada/in.dat on GPU-") + first_uuid + "' >&2; exit 1");
  report({"--run"});

  ASSERT_EQ(reports().size(), 2U);
  for (const MockRequest& request : server.requests(report::route)) {
    for (const char* secret : {"/ada", "020c0705", "7be1c3aa"}) {
      EXPECT_THAT(request.body, Not(HasSubstr(secret)));
    }
  }
  EXPECT_THAT(reports().back().outcomes.at(0).stderr_tail, HasSubstr("no .../in.dat on GPU-0000"));
}

TEST_F(Privacy, PathThatTheLimitOnErrorOutputCutsInTwoIsNotSent) {
  add_script("printf 'no /home/ada/in.dat %4083s' end >&2; exit 1");
  report({"--run"});
  const std::string sent = reports().back().outcomes.at(0).stderr_tail;
  EXPECT_THAT(sent, Not(HasSubstr("ada")));
  EXPECT_TRUE(sent.ends_with(" end"));
}

TEST_F(Privacy, ProgramStillGetsTheRealUuidAndDriverOfTheChosenCard) {
  add_script(R"(echo "$@" "$HOSTFIT_DEVICE_UUID"; cat "$OCL_ICD_VENDORS"/*)");
  report();
  const OpenclDevice sent = reports().at(0).host.gpus.at(1).opencl.at(0);
  offer().device = {.icd = sent.icd, .uuid = sent.uuid};
  offer().cmdline = "--gpu GPU-" + sent.uuid;
  offer().cmdline_forms = {"--gpu GPU-{device_uuid}"};
  sign();

  const std::string uuid = second_uuid;
  EXPECT_THAT(report({"--run"}).out,
              HasSubstr("| --gpu GPU-" + uuid + ' ' + uuid + "\n  | /home/ada/new.so\n"));
}

TEST_F(Privacy, DryRunPrintsTheRequestButForItsKeyAndLeavesNoTrace) {
  const Finished dry = report({"--dry-run", "--beta"});
  ASSERT_EQ(dry.status, 0) << dry.err;
  EXPECT_THAT(reports(), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(home / "state"));
  EXPECT_FALSE(std::filesystem::exists(home / "downloads"));

  report({"--beta"});
  Json real = Json::parse(server.requests(report::route).at(0).body);
  real["host_key"] = std::string(64, '0');
  EXPECT_EQ(Json::parse(dry.out), real);
}

TEST(DisclosedText, LosesPersonalFoldersAndUuidsAndNothingElse) {
  for (const auto& [text, disclosed] :
       {std::pair("open /home/ada/x/in.dat: denied", "open .../in.dat: denied"),
        {"HOME=/home/ada.byron", "HOME=..."},
        {R"(at C:\Users\Ann O'Hara\app.log)", "at .../app.log"},
        {"in /dev/shm/ada/a.cl, /etc/profiles/per-user/ada/b.so", "in .../a.cl, .../b.so"},
        {"id 020c07055adc28ce600dec3057385c45.", "id 00000000000000000000000000000000."},
        {"git 020c07055adc28ce600dec3057385c45020c0705",
         "git 020c07055adc28ce600dec3057385c45020c0705"},
        {"-I/srv/ada/include", "-I..."},
        {"GPU-8932f937,MIG-4f0e9a55-01", "GPU-00000000,MIG-00000000-00"},
        {"/usr/lib/libm.so.6 at https://example.org/a/b, 1/2 GPU-accelerated",
         "/usr/lib/libm.so.6 at https://example.org/a/b, 1/2 GPU-accelerated"}}) {
    EXPECT_EQ(disclosed_text(text), disclosed);
  }
}

}  // namespace
}  // namespace hostfit::test
