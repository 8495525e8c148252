#include <map>
#include <nlohmann/json.hpp>

#include "catalog/file_cache.hpp"
#include "support/json.hpp"
#include "workshop.hpp"

namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* old_linux = "linux-xeon-four-cpu-drivers";  // glibc 2.17, and no AVX2
constexpr const char* new_linux = "linux-h200-epyc-two-cpu-drivers";
constexpr const char* on_linux = "apps/a/1.00/x86_64-pc-linux-gnu";

class NeedCommands : public Workshop {
 protected:
  [[nodiscard]] Finished server(std::vector<std::string> words) const {
    words.insert(words.begin(), program_path("hostfit-server"));
    return run(std::move(words), {.folder = folder.path()});
  }

  static std::string host(std::string_view name) {
    return source_path("tests/data/golden/hosts") / (std::string(name) + ".xml");
  }

  /// sample.elf needs glibc 2.17 and AVX2.
  void put(const std::string& path, std::string_view sample) const {
    folder.write(path, contents_of(source_path("tests/data/binaries") / sample));
  }

  void describe(const std::string& version, const std::string& tags) const {
    folder.write(version + "/version.xml", "<version>" + tags + "</version>");
  }

  void define(const std::string& name, const std::string& tags) const {
    folder.write("plan_class_spec.xml", "<plan_classes><plan_class><name>" + name + "</name>" +
                                            tags + "</plan_class></plan_classes>");
  }

  /// The answer for the CPU.
  [[nodiscard]] Json choice(std::string_view name, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"select", "--json", ".", host(name)});
    const std::string out = server(std::move(flags)).out;
    return Json::parse(out.substr(0, out.find('\n')));
  }

  [[nodiscard]] std::string lint_codes() const {
    std::string codes;
    const std::string out = server({"lint", "--json", "."}).out;
    for (const std::string_view line : split(trim(out), '\n')) {
      if (!line.empty()) codes += Json::parse(line).at("code").get<std::string>() + " ";
    }
    return codes;
  }
};

TEST_F(NeedCommands, HostFallsBackToTheBuildThatItCanRun) {
  put("apps/a/2.00/x86_64-pc-linux-gnu/fast", "sample.elf");
  folder.write(std::string(on_linux) + "/slow", "a few bytes of text");
  EXPECT_EQ(choice(new_linux).at("version"), 200);
  const Json answer = choice(old_linux);
  EXPECT_EQ(answer.at("version"), 100);
  EXPECT_THAT(answer.at("losers").dump(), HasSubstr("this build needs the CPU feature avx2"));
  EXPECT_EQ(choice(old_linux, {"--boinc-exact"}).at("version"), 200);
  EXPECT_EQ(choice(new_linux).at("projected_flops"),
            choice(new_linux, {"--boinc-exact"}).at("projected_flops"));
}

TEST_F(NeedCommands, WrongEmptyAndCutOffFilesGoToNobodyAndLintSaysWhy) {
  const std::string file = std::string(on_linux) + "/app";
  const auto expect = [&](const char* reason, const char* code) {
    EXPECT_TRUE(choice(new_linux).at("version").is_null());
    EXPECT_THAT(choice(new_linux).at("reasons").dump(), HasSubstr(reason));
    EXPECT_THAT(lint_codes(), HasSubstr(code));
  };
  put(file, "sample.pe");
  expect("needs the platform windows_x86_64, and the host runs x86_64-pc-linux-gnu",
         "wrong-platform");
  cross("aarch64-linux-gnu", file, plain_main, "-static -Wl,-e,main");
  expect("aarch64", "wrong-platform");
  std::filesystem::resize_file(folder / file, 200);
  expect("cut off", "broken-program");
  folder.write(file, "version https://git-lfs.github.com/spec/v1\n");
  expect("a whole copy of app", "broken-program");
  folder.write(file, "");
  expect("empty", "broken-program");
  EXPECT_EQ(server({"needs", file}).status, 1);
}

TEST_F(NeedCommands, VersionXmlAddsReplacesAndWaivesNeeds) {
  put(std::string(on_linux) + "/app", "sample.elf");
  describe(on_linux, "<does_not_need><cpu_feature/></does_not_need>");
  EXPECT_EQ(choice(old_linux).at("version"), 100);
  describe(on_linux,
           "<does_not_need><cpu_feature/></does_not_need><needs><glibc>2.28</glibc></needs>");
  EXPECT_THAT(choice(old_linux).at("reasons").dump(),
              HasSubstr("this build needs glibc 2.28, and the host has 2.17"));
  describe(on_linux, "<needs><cpu_feature> FMA4 </cpu_feature></needs>");
  EXPECT_THAT(choice(new_linux).at("reasons").dump(), HasSubstr("fma4"));
  for (const auto& [tags, message] : std::vector<std::pair<std::string, std::string>>{
           {"<cpu_feature>axv2</cpu_feature>", "not a known CPU feature"},
           {"<glibc>217</glibc>", "a version such as 2.17"},
           {"<glibs>2.17</glibs>", "did you mean <glibc>?"},
           {"avx2", "a tag such as"}}) {
    describe(on_linux, "<needs>" + tags + "</needs>");
    EXPECT_THAT(server({"lint", "."}).out, HasSubstr(message));
  }
}

TEST_F(NeedCommands, LintComparesTheClassWithTheFile) {
  const std::string file = std::string(on_linux) + "__c/app";
  put(file, "sample.elf");
  define("c", "");
  EXPECT_THAT(
      server({"lint", "."}).out,
      HasSubstr("<min_libc_version>217</min_libc_version><cpu_feature>avx2</cpu_feature>\n"));
  define("c", "<min_libc_version>217</min_libc_version><cpu_feature>avx2</cpu_feature>");
  EXPECT_EQ(lint_codes(), "");
  define("c", "<min_libc_version>231</min_libc_version><cpu_feature>avx512f</cpu_feature>");
  EXPECT_EQ(lint_codes(), "class-too-strict class-too-strict ");

  with_kernels(file, "sm_80", plain_main, "-static");
  define("c", "");
  EXPECT_EQ(lint_codes(), "gpu-program-in-cpu-class ");
  define("c", "<gpu_type>nvidia</gpu_type><cuda/>");
  EXPECT_THAT(server({"lint", "."}).out, HasSubstr("<min_nvidia_compcap>800</min_nvidia_compcap>"
                                                   "<max_nvidia_compcap>899</max_nvidia_compcap>"));
  put("apps/a/1.00/windows_x86_64/app.exe", "sample.pe");
  EXPECT_THAT(lint_codes(), HasSubstr("missing-library"));
}

TEST_F(NeedCommands, LintAsksMacsOnlyForWhatTheyList) {
  put("apps/a/1.00/x86_64-apple-darwin__c/app", "sample.macho");
  define("c", "");
  EXPECT_THAT(server({"lint", "."}).out,
              AllOf(HasSubstr("<cpu_feature>fma<"), Not(HasSubstr("<cpu_feature>avx2<"))));
  define("c", "<cpu_feature>fma</cpu_feature>");
  EXPECT_THAT(server({"lint", "."}).out, Not(HasSubstr("cpu_feature>")));
}

TEST_F(NeedCommands, LintWarnsOfFilesThatAHostWillNotFind) {
  const std::string version = on_linux;
  cross("x86_64-linux-gnu", version + "/k_1.so", "int k(void) { return 0; }",
        "-shared -Wl,-soname,libk.so");
  cross("x86_64-linux-gnu", version + "/app", "int k(void); int main(void) { return k(); }",
        "-Wl,-e,main " + version + "/k_1.so");
  const std::string files =
      "<file><physical_name>app</physical_name><main_program/></file>"
      "<file><physical_name>k_1.so</physical_name><logical_name>libk.so</logical_name>";
  describe(version, files + "</file>");
  EXPECT_THAT(server({"lint", "."}).out, HasSubstr("add <copy_file/>"));
  describe(version, files + "<copy_file/></file>");
  EXPECT_THAT(lint_codes(), Not(HasSubstr("missing-library")));
  folder.write(version + "/job.xml",
               "<job_desc><task><application>wroker</application></task></job_desc>");
  EXPECT_THAT(server({"lint", "."}).out, HasSubstr("wroker"));
}

TEST_F(NeedCommands, FleetDiffAndNeedsCountTheHostsThatANeedCosts) {
  ASSERT_EQ(server({"import", "--db", "f.db", host(old_linux), host(new_linux),
                    host("linux-alpine-musl-docker"), host("win10-wsl-refused")})
                .status,
            0);
  folder.write(std::string("before/") + on_linux + "/app", "text");
  put(std::string("after/") + on_linux + "/app", "sample.elf");
  const Json needs = Json::parse(server({"needs", "--json", "--db", "f.db", "after"}).out);
  std::map<std::string, int> lacking;
  for (const Json& need : needs.at("needs")) lacking[need.at("text")] = need.at("hosts_lacking");
  EXPECT_EQ(lacking.at("the CPU feature avx2"), 1);
  EXPECT_EQ(lacking.at("glibc 2.17"), 1);
  EXPECT_EQ(needs.at("hosts"), 3);

  const Json fleet = Json::parse(server({"fleet", "--json", "--db", "f.db", "after"}).out);
  EXPECT_THAT(fleet.dump(), AllOf(HasSubstr(R"(glibc 2.17","refused":1,"unknown":0,"remaining":2)"),
                                  HasSubstr(R"(avx2","refused":1,"unknown":0,"remaining":1)")));
  const Finished diff =
      server({"diff", "--db", "f.db", "--max-lost-percent", "0", "before", "after"});
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr("the CPU feature avx2"));
}

TEST_F(NeedCommands, OnlyTryRunsAProgram) {
  const std::string mark = folder / "ran";
  gcc(std::string(on_linux) + "/app",
      "#include <stdio.h>\nint main(int n, char** words) { return !fopen(words[1], \"w\"); }");
  describe(on_linux, "<trial><command_line>\"" + mark + "\"</command_line></trial>");
  EXPECT_THAT(server({"needs", ".", on_linux}).out,
              AllOf(HasSubstr("glibc 2."), Not(HasSubstr(" ran"))));
  EXPECT_EQ(server({"lint", "."}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(mark));
  EXPECT_THAT(server({"needs", "--try", "."}).out, HasSubstr("needed none of the CPU features"));
  EXPECT_TRUE(std::filesystem::exists(mark));
  EXPECT_EQ(server({"needs", "absent"}).status, 2);
}

TEST_F(NeedCommands, FileIsReadOnceForEachChange) {
  put("app", "sample.elf");
  hostfit::server::FileCache files;
  const auto first = files.binary(folder / "app");
  files.prune();
  EXPECT_EQ(files.binary(folder / "app"), first);
  put("app", "sample.pe");
  EXPECT_EQ(files.binary(folder / "app")->format, binaries::Format::pe);
}

}  // namespace
}  // namespace hostfit::test
