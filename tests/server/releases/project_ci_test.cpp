#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "boinc_db/served_loading.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "hostfit/common/host_io.hpp"
#include "server/fleet/test_fleet.hpp"
#include "support/json.hpp"

// `test`, and the gates of `diff`.
namespace hostfit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ProjectCi : public testing::Test {
 protected:
  ProjectCi() {
    for (const ProjectFolder* side : {&deployed, &proposed}) {
      side->define(amd_class(2048));
      for (const char* variant : {"", "__mt", "__gpu"}) side->add("a/1.00/" + linux64 + variant);
      side->add("a/1.00/x86_64-apple-darwin");
    }
  }

  static Finished command(std::vector<std::string> words) {
    words.insert(words.begin(), program_path("hostfit-server"));
    return run(std::move(words));
  }
  [[nodiscard]] Finished gate(std::vector<std::string> flags) const {
    flags.insert(flags.begin(),
                 {"diff", "--db", fleet.database(), deployed.path(), proposed.path()});
    return command(std::move(flags));
  }
  /// Checks these expectations of a host with an AMD card of 1 GiB.
  [[nodiscard]] Finished check(const std::string& expectations) const {
    proposed.write("small.json", write_host_json(with_card(pc(), Vendor::amd, 1)));
    proposed.write("expectations.xml", "<expectations>\n<host><file>small.json</file>\n" +
                                           expectations + "</host></expectations>");
    return command({"test", proposed.path()});
  }

  TestFleet fleet;
  ProjectFolder deployed;
  ProjectFolder proposed;
};

TEST_F(ProjectCi, AnExpectationIsMetOnlyByWhatItSays) {
  for (const auto& [expectation, status] : std::vector<std::pair<std::string, int>>{
           {"<gets><app>a</app><version>1.00</version><plan_class>mt</plan_class></gets>", 0},
           {"<refused><resource>amd</resource><reason>min_gpu_ram_mb</reason></refused>", 0},
           {"<refused><plan_class>gpu</plan_class></refused>", 0},
           {"<gets><plan_class/></gets>", 1},
           {"<gets><version>1.01</version></gets>", 1},
           {"<gets><resource>amd</resource></gets>", 1},
           {"<refused><resource>amd</resource><reason>platform</reason></refused>", 1},
           {"<refused/>", 1},
           {"<refused><plan_class>mt</plan_class></refused>", 1},
           {"<refused><plan_class>typo</plan_class></refused>", 1},
           {"<refused><resource>typo</resource></refused>", 1},
           {"<refused><app>typo</app></refused>", 1},
           {"", 2},
           {"<get/>", 2},
           {"<gets>1.01</gets>", 2},
           {"<gets><class>gpu</class></gets>", 2},
           {"<gets><version>100</version></gets>", 2}}) {
    const Finished done = check(expectation);
    EXPECT_EQ(done.status, status) << expectation << done.out << done.err;
  }
  EXPECT_THAT(check("<gets><resource>amd</resource></gets>").out,
              AllOf(HasSubstr("expectations.xml:3: small.json"), HasSubstr("[min_gpu_ram_mb]")));
}

TEST_F(ProjectCi, WrittenAnswersHoldUntilTheRulesChangeAndKeepNoKey) {
  const std::string request = source_path("tests/data/golden/hosts/linux-three-vendors.xml");
  const std::filesystem::path file = proposed / "expectations.xml";
  ASSERT_EQ(check("<!-- by hand --><gets/>").status, 0);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(command({"test", "--write", proposed.path(), request}).status, 0);
  }
  EXPECT_THAT(command({"test", proposed.path()}).out, HasSubstr("met, on 2 hosts"));
  EXPECT_THAT(contents_of(proposed / "test-hosts/linux-three-vendors.json"),
              Not(HasSubstr("authenticator")));

  proposed.define(amd_class(65536));
  const Finished changed = command({"test", "--json", proposed.path()});
  EXPECT_EQ(changed.status, 1);
  EXPECT_EQ(parse_json(changed.out, "output").at("failed"), 1);

  EXPECT_EQ(command({"test", "--write", proposed.path()}).status, 0);
  EXPECT_EQ(command({"test", proposed.path()}).status, 0);
  EXPECT_THAT(contents_of(file),
              AllOf(HasSubstr("<!-- by hand --><gets/>"), HasSubstr("<reason>min_gpu_ram_mb<")));
}

TEST_F(ProjectCi, ASmallPlatformOrResourceHasALimitOfItsOwn) {
  fleet.add(pc(), 96);
  fleet.add(pc("sse2", "x86_64-apple-darwin"), 2);
  fleet.add(with_card(pc(), Vendor::amd, 3), 2);
  proposed.add("a/1.00/x86_64-apple-darwin", "<deprecated/>");
  proposed.define(amd_class(4096));
  const auto limited = [&](const std::string& flag, const std::string& names) {
    return gate({"--max-lost-percent", "5", flag, names});
  };

  EXPECT_EQ(gate({"--max-lost-percent", "5"}).status, 0);
  EXPECT_EQ(limited("--platform", linux64).status, 0);
  EXPECT_EQ(limited("--resource", "cpu").status, 0);
  EXPECT_EQ(limited("--resource", "cpu,amd").status, 1);
  EXPECT_EQ(limited("--platform", "typo").status, 1);
  EXPECT_THAT(limited("--platform", "each").err, HasSubstr("x86_64-apple-darwin: 2 of 2 hosts"));
  EXPECT_EQ(gate({"--platform", "each"}).status, 2);
}

TEST_F(ProjectCi, FallingBackToASlowerBuildLosesSpeedThoughNoHost) {
  fleet.add(pc(), 4);
  EXPECT_EQ(gate({"--max-lost-speed-percent", "0"}).status, 0);
  proposed.add("a/1.00/" + linux64 + "__mt", "<deprecated/>");

  EXPECT_EQ(gate({"--max-lost-percent", "0"}).status, 0);
  EXPECT_EQ(gate({"--max-lost-speed-percent", "70"}).status, 1) << "one CPU of four is left";
  EXPECT_EQ(gate({"--max-lost-speed-percent", "80"}).status, 0);
}

TEST_F(ProjectCi, SilentHostsCanBeLeftOut) {
  fleet.add(pc(), 2);
  const server::ImportedHost silent{.identity = "silent",
                                    .host = pc(),
                                    .last_heard = server::current_time() - std::chrono::days(40)};
  fleet.store.import_hosts({&silent, 1});

  for (const char* name : {"fleet", "versions"}) {
    const Finished done =
        command({name, "--db", fleet.database(), "--active-days", "30", deployed.path()});
    EXPECT_THAT(done.out, HasSubstr("Fleet: 2 hosts"));
  }
  EXPECT_THAT(gate({"--active-days", "50"}).out, HasSubstr("Fleet: 3 hosts"));
}

TEST_F(ProjectCi, CommandsFindTheServersStoreAndLoadTheProjectAsItDid) {
  server::Store store(deployed / "hostfit.db", server::Store::Mode::create);
  const server::ImportedHost host{"one", pc()};
  store.import_hosts({&host, 1});
  deployed.write(
      "apps/a/1.01/" + linux64 + "__mt/version.xml",
      "<version><file><physical_name>only_boinc_has_it</physical_name></file></version>");
  const auto shown = [&] { return command({"versions", deployed.path()}).out; };
  const std::string chosen = "a 1.01 " + linux64 + " (mt): chosen for 1 host";

  EXPECT_THAT(shown(), Not(HasSubstr(chosen)));
  server::save_served_loading(store, {.sent_by_boinc = true});
  EXPECT_THAT(shown(), HasSubstr(chosen));
}

TEST_F(ProjectCi, TheExampleProjectPassesItsOwnCheck) {
  const std::filesystem::path example = build_path("example-project");
  if (!std::filesystem::exists(example / "check")) GTEST_SKIP() << "it was built without OpenCL";
  ASSERT_EQ(command({"import", "--db", fleet.database(), example / "test-hosts"}).status, 0);
  const std::string programs = std::filesystem::path(program_path("hostfit-server")).parent_path();

  const Finished done = run({example / "check", fleet.database(), example},
                            {.environment = {{"PATH", programs + ":/usr/bin:/bin"}}});

  EXPECT_EQ(done.status, 0) << done.out << done.err;
  EXPECT_THAT(done.out, HasSubstr("6 of 6 expectations met"));
}

}  // namespace
}  // namespace hostfit::test
