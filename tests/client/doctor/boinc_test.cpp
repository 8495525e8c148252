#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/doctor/staged_machine.hpp"
#include "detect/interpret.hpp"
#include "doctor/diagnosis.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string radeon_entry(int number, std::string_view name, double gigabytes = 8) {
  return fmt::format(
      "<ati_opencl><name>{}</name><vendor>AMD</vendor><global_mem_size>{:.0f}</global_mem_size>"
      "<opencl_device_version>OpenCL 2.0</opencl_device_version><device_num>{}</device_num>"
      "</ati_opencl>\n",
      name, gigabytes * 1e9, number);
}

/// A Radeon that works, and BOINC's service as Debian installs it, which has found the card.
class BoincService : public StagedMachine {
 protected:
  BoincService() {
    root.write("etc/passwd",
               "root:x:0:0::/root:/bin/sh\nboinc:x:103:106::/var/lib/boinc:/bin/false\n");
    root.write("etc/group", "root:x:0:\nvideo:x:44:boinc\nrender:x:105:\nboinc:x:106:\n");
    root.write("lib/systemd/system/boinc-client.service",
               "[Service]\nProtectHome=true\nUser=boinc\nWorkingDirectory=/var/lib/boinc\n");
    add_open_card("0000:03:00.0", "1002:747e", "amdgpu");
    add_gpu(add_driver("amdocl64.icd", "libamdocl64.so"), "AMD", "RX 7800");
    found(radeon_entry(0, "RX 7800"));
    std::filesystem::create_symlink(configure(""), root / "var/lib/boinc/cc_config.xml");
  }

  void add_open_card(const std::string& address, const std::string& ids,
                     const std::string& driver) {
    add_card(address, ids, driver);
    for (const auto& node : std::filesystem::recursive_directory_iterator(root / "dev")) {
      std::filesystem::permissions(node, std::filesystem::perms::all);
    }
  }
  void found(const std::string& devices) const {
    root.write("var/lib/boinc/coproc_info.xml", "<coprocs>\n" + devices + "</coprocs>\n");
  }
  std::filesystem::path write_config(std::string_view text) const {
    return root.write("etc/boinc-client/cc_config.xml", text);
  }
  std::filesystem::path configure(std::string_view options) const {
    return write_config(
        fmt::format("<cc_config>\n<options>\n{}\n</options>\n</cc_config>\n", options));
  }
  void keep_state(std::string_view rest, int radeons = 1) const {
    root.write("var/lib/boinc/client_state.xml",
               fmt::format("<client_state><host_info><domain_name>annbox</domain_name><coproc_ati>"
                           "<count>{}</count></coproc_ati></host_info>{}</client_state>",
                           radeons, rest));
  }
  void override_service(const std::string& lines) const {
    root.write("etc/systemd/system/boinc-client.service.d/override.conf", "[Service]\n" + lines);
  }
  static std::string project(std::string_view name, std::string_view rest = "") {
    return fmt::format(
        "<project><master_url>https://{}.example/</master_url><authenticator>secret"
        "</authenticator>{}</project>",
        name, rest);
  }
};

TEST_F(BoincService, CardThatBoincUsesDrawsNoFinding) {
  keep_state(project("stars"));
  configure("<!-- <no_gpus>1</no_gpus> --><no_gpus>0</no_gpus><ncpus>-1</ncpus>");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(BoincService, IgnoredCardIsNamedWithItsLineAndOnlyThatElementGoes) {
  configure("<ignore_ati_dev>\r\n 0 </ignore_ati_dev><ignore_ati_dev>10</ignore_ati_dev>");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_ignores_gpu", "info boinc_ignores_gpu"));
  EXPECT_THAT(findings().at(0).message, AllOf(HasSubstr("AMD GPU 0 (RX 7800)"),
                                              HasSubstr("line 3 of /var/lib/boinc/cc_config.xml")));
  EXPECT_THAT(findings().at(0).resources, ElementsAre("amd"));
  configure("<ignore_ati_dev>\r\n 0 </ignore_ati_dev><ncpus>0</ncpus>");
  keep_state(project("stars"), 0);
  follow(Code::boinc_ignores_gpu);
  EXPECT_TRUE(std::filesystem::is_symlink(root / "var/lib/boinc/cc_config.xml"));
  EXPECT_THAT(test::contents_of(root / "etc/boinc-client/cc_config.xml"), HasSubstr("<ncpus>0"));
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_needs_restart"));
}

TEST_F(BoincService, SwitchThatHidesAllGpusIsTheOnlyFinding) {
  found("");
  for (const char* option : {"<no_gpus>1</no_gpus>", "<no_gpus/>", "<no_opencl> 1 </no_opencl>"}) {
    configure(option);
    EXPECT_THAT(verdicts(), ElementsAre("error boinc_gpus_off")) << option;
    follow(Code::boinc_gpus_off);
    EXPECT_THAT(verdicts(), ElementsAre("error boinc_misses_device")) << option;
  }
  override_service("ExecStart=\nExecStart=/usr/bin/boinc --no_gpus\n");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_gpus_off"));
}

TEST_F(BoincService, WhatBoincPassesOverInItsConfigurationIsPointedOut) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"\xef\xbb\xbf<cc_config></cc_config>", "byte order mark"},
           {"<options></options>", "does not start with <cc_config>"},
           {"<cc_config><use_all_gpus>1</use_all_gpus></cc_config>", "outside <options>"},
           {"<cc_config><options><use_all_gpu>1</use_all_gpu></options></cc_config>",
            "Write <use_all_gpus>"},
           {"<cc_config><options><use_all_gpus>true</use_all_gpus></options></cc_config>",
            "whole number"},
           {"<cc_config><options><exclude_gpu></exclude_gpu></options></cc_config>", "no <url>"},
           {"<cc_config><options></cc_config>", "</options>"}}) {
    write_config(text);
    EXPECT_THAT(words_of(Code::boinc_config_faulty), HasSubstr(words)) << text;
  }
}

// BOINC's client leaves the lesser card idle with each of these, however often it is restarted.
TEST_F(BoincService, OptionThatAnotherElementHidesFromBoincIsNotTakenForObeyed) {
  add_open_card("0000:04:00.0", "1002:73ff", "amdgpu");
  add_gpu(drivers.back(), "AMD", "RX 6600");
  found(radeon_entry(0, "RX 7800", 16) + radeon_entry(1, "RX 6600", 8));
  keep_state(project("stars"));
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"<log_flags><task>1</task><options>@</options>", "from <log_flags> on line 1"},
           {"<options>\n<ncpus>2<ncpus>@</options>", "from <ncpus> on line 2"},
           {"<options><max_file_xfers>1</max_file_xfer>@</options>", "from <max_file_xfers>"},
           {"<options><exclude_gpu><url>a.example</url>@</options>", "from <exclude_gpu>"},
           {"<log_flags><options>@</options></log_flags>", "stands inside <log_flags>"},
           {"<options><options>@</options></options>", "stands inside <options>"},
           {"<options><cc_config><options>@</options></cc_config></options>", "inside <cc_config>"},
           {"</cc_config><cc_config><options>@</options>", "follows the first </cc_config>"}}) {
    write_config("<cc_config>" + test::replaced(text, "@", "<use_all_gpus>1</use_all_gpus>") +
                 "</cc_config>");
    EXPECT_THAT(verdicts(),
                ElementsAre("error boinc_config_faulty", "error boinc_skips_lesser_gpu"))
        << text;
    EXPECT_THAT(words_of(Code::boinc_config_faulty), HasSubstr(words));
  }
  configure("<exclude_gpu/><proxy_info><use_http_proxy/></proxy_info><use_all_gpus/>");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_config_faulty", "error boinc_needs_restart"));

  write_config("<cc_config><options></options><!-- <options></options> --></cc_config>");
  EXPECT_THAT(words_of(Code::boinc_skips_lesser_gpu),
              AllOf(HasSubstr("Add <use_all_gpus>"), Not(HasSubstr("sudo sed"))));
}

TEST_F(BoincService, SecondOptionsElementTakesBackTheListsOfTheFirst) {
  configure("<ignore_ati_dev>0</ignore_ati_dev></options><options>");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_config_faulty"));
}

TEST_F(BoincService, ClientThatFoundTheCardNeedsNoChangeThoughItsVariablesAreUnknown) {
  std::filesystem::remove(root / "lib/systemd/system/boinc-client.service");
  drivers.clear();
  add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl");
  EXPECT_THAT(words_of(Code::rusticl_disabled), HasSubstr("needs no change"));
  found("");
  EXPECT_THAT(words_of(Code::rusticl_disabled),
              AllOf(HasSubstr("that starts BOINC"), HasSubstr("export RUSTICL_ENABLE=radeonsi")));
}

TEST_F(BoincService, JobTellsItsProjectOfNoOtherProject) {
  keep_state(project("stars") + project("primes"));
  configure("<exclude_gpu><url>https://primes.example/</url></exclude_gpu>");
  given["boinc-job"] = "/var/lib/boinc";
  Detection detection = interpret({}, {.drivers = {drivers.front()}});
  detection.system.reset(new System(System::live(root.path(), given)));
  const auto excludes = testing::Contains(testing::Field(&Finding::code, Code::boinc_excludes_gpu));
  EXPECT_THAT(diagnose_in_boinc_job(detection, "https://primes.example/"), excludes);
  EXPECT_THAT(diagnose_in_boinc_job(detection, "https://stars.example/"), Not(excludes));
}

TEST_F(BoincService, LesserCardIsUsedOnceTheRemedyIsFollowed) {
  add_open_card("0000:04:00.0", "1002:73ff", "amdgpu");
  add_gpu(drivers.back(), "AMD", "RX 6600");
  found(radeon_entry(0, "RX 7800", 16) + radeon_entry(1, "RX 6600", 12));
  EXPECT_THAT(verdicts(), IsEmpty());
  found(radeon_entry(0, "RX 7800", 16) + radeon_entry(1, "RX 6600", 8));
  for (const char* text :
       {"", "<cc_config><log_flags/></cc_config>",
        "<cc_config><options><use_all_gpus>0</use_all_gpus></options></cc_config>"}) {
    write_config(text);
    EXPECT_THAT(words_of(Code::boinc_skips_lesser_gpu), HasSubstr("AMD GPU 1 (RX 6600)"));
    follow(Code::boinc_skips_lesser_gpu);
    EXPECT_THAT(verdicts(), IsEmpty()) << text;
  }
}

TEST_F(BoincService, CardThatBoincCountsTwiceMayBeIgnoredOnce) {
  add_gpu(add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl"), "AMD", "RX 7800");
  found(radeon_entry(0, "RX 7800") + radeon_entry(1, "RX 7800"));
  EXPECT_THAT(words_of(Code::several_drivers), HasSubstr("<ignore_ati_dev>1</ignore_ati_dev>"));
  configure("<ignore_ati_dev>1</ignore_ati_dev>");
  EXPECT_THAT(verdicts(), ElementsAre("info several_drivers"));
}

TEST_F(BoincService, BoincsOwnUserIsPutInTheNodesGroup) {
  if (chown((root / "dev/kfd").c_str(), 0, 105) != 0) GTEST_SKIP() << "only root gives files away";
  chmod((root / "dev/kfd").c_str(), 0660);
  found("");
  EXPECT_THAT(verdicts(), ElementsAre("error no_permission"));
  EXPECT_THAT(words_of(Code::no_permission),
              AllOf(HasSubstr("usermod -aG render boinc"), Not(HasSubstr("$USER"))));

  root.write("proc/77/comm", "boinc\n");
  root.write("proc/77/cgroup", "0::/system.slice/boinc-client.service\n");
  root.write("proc/77/status",
             "Uid:\t103\t103\t103\t103\nGid:\t106\t106\t106\t106\nGroups:\t44 \n");
  follow(Code::no_permission);
  EXPECT_THAT(words_of(Code::no_permission), HasSubstr("only since BOINC started"));
  std::filesystem::remove_all(root / "proc/77");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_misses_device"));
}

TEST_F(BoincService, SandboxIsOpenedForTheCardAndNoListIsStarted) {
  found("");
  override_service("PrivateDevices=true\n");
  EXPECT_THAT(words_of(Code::device_not_in_sandbox), Not(HasSubstr("DeviceAllow")));
  follow(Code::device_not_in_sandbox);
  override_service("PrivateDevices=true\nDeviceAllow=char-drm rw\n");
  EXPECT_THAT(words_of(Code::device_not_in_sandbox),
              AllOf(HasSubstr("DeviceAllow=/dev/kfd rw"), Not(HasSubstr("renderD"))));
  follow(Code::device_not_in_sandbox);
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_misses_device"));
}

TEST_F(BoincService, DriverInAHomeFolderIsHiddenFromTheService) {
  found("");
  drivers.back().library = "/home/user/rocm/libamdocl64.so";
  EXPECT_THAT(words_of(Code::device_not_in_sandbox), HasSubstr("ProtectHome"));
}

TEST_F(BoincService, ServicesOwnVariablesAreReadAndMended) {
  found("");
  override_service("Environment=\"ROCR_VISIBLE_DEVICES=1\" \\\n OCL_ICD_VENDORS=/opt/vendors\n");
  EXPECT_THAT(verdicts(), ElementsAre("error hidden_by_variable", "error hidden_by_variable"));
  follow(Code::hidden_by_variable);
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_misses_device"));
  given["environment HSA_OVERRIDE_GFX_VERSION"] = "11.0.0";
  follow(Code::boinc_misses_device);
  EXPECT_THAT(words_of(Code::boinc_misses_device), Not(HasSubstr("HSA_OVERRIDE")));
}

TEST_F(BoincService, RusticlIsSwitchedOnForTheServiceEvenWhereAFileSetsIt) {
  drivers.clear();
  add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl");
  found("");
  override_service("EnvironmentFile=-/etc/default/boinc\n");
  root.write("etc/default/boinc", "RUSTICL_ENABLE=iris");
  EXPECT_THAT(words_of(Code::rusticl_disabled),
              AllOf(HasSubstr("iris,radeonsi"), Not(HasSubstr("export"))));
  follow(Code::rusticl_disabled);
  found(radeon_entry(0, "RX 7800"));
  EXPECT_THAT(verdicts(), testing::Contains("info rusticl_disabled"));
  EXPECT_THAT(words_of(Code::rusticl_disabled), HasSubstr("export RUSTICL_ENABLE=radeonsi"));
}

TEST_F(BoincService, CudaIsGivenTheNameThatBoincLooksFor) {
  root.write("usr/lib/libcuda.so.1", "");
  raw.cuda.emplace().platforms.push_back({{}, {{{{"name", "NVIDIA T400"}}}}});
  follow(Code::boinc_misses_device);
  EXPECT_TRUE(std::filesystem::exists(root / "usr/lib/libcuda.so"));
}

TEST_F(BoincService, ExclusionsAndSuspensionsAreNamed) {
  keep_state(project("stars") + "<user_gpu_request>3</user_gpu_request>");
  configure(
      "<exclude_gpu><url>http://stars.example</url><type>ATI</type></exclude_gpu>\n"
      "<exclude_gpu><url>http://stars.example</url><type>AMD</type></exclude_gpu>");
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_excludes_gpu", "error boinc_suspended",
                                      "info boinc_config_faulty"));
}

TEST_F(BoincService, GpuThatNoProjectMayUseIsAProblem) {
  const std::string shy = project("stars", "<no_rsc_pref>ATI</no_rsc_pref>");
  keep_state(shy + project("primes"));
  EXPECT_THAT(verdicts(), ElementsAre("info boinc_asks_no_work"));
  keep_state(shy);
  EXPECT_THAT(verdicts(), ElementsAre("error boinc_asks_no_work"));
}

TEST_F(BoincService, CaptureHoldsNoKeyHostNameProjectOrOtherVariable) {
  keep_state(project("stars"));
  configure(
      "<proxy_info><http_user_passwd>secret</http_user_passwd></proxy_info>"
      "<exclude_gpu><url>https://stars.example/</url><app>stars_gpu</app></exclude_gpu>");
  override_service("Environment=http_proxy=secret CUDA_VISIBLE_DEVICES=GPU-8932f937\n");
  const SystemRecord record = capture_system(System::live(root.path(), given));
  EXPECT_THAT(record.at("boinc-config /var/lib/boinc"), HasSubstr("project-1"));
  for (const auto& [question, answer] : record) {
    EXPECT_THAT(answer, Not(testing::ContainsRegex("secret|annbox|stars|8932"))) << question;
  }
}

}  // namespace
}  // namespace hostfit::client
