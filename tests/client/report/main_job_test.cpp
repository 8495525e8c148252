#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"
#include "server/routes/test_server.hpp"
#include "support/json.hpp"

// The real client, the real server, the example project and PoCL.
namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class MainJob : public testing::Test {
 protected:
  MainJob() {
    fs::copy(build_path("example-project"), project, fs::copy_options::recursive);
    home.write("vendors/pocl.icd", contents_of("/etc/OpenCL/vendors/pocl.icd"));
    launch.environment = {{"XDG_STATE_HOME", home / "state"},
                          {"XDG_CACHE_HOME", home / "cache"},
                          {"OCL_ICD_VENDORS", home / "vendors"},
                          // Shared, so that PoCL compiles each kernel once for all tests.
                          {"POCL_CACHE_DIR", build_path("pocl-cache")},
                          {"no_proxy", "127.0.0.1"}};
  }

  TestServer start() { return TestServer(project, {"--db", home / "fleet.db"}); }

  Finished report(const TestServer& server, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {program_path("hostfit"), "report", server.url(), "--json"});
    return run(flags, launch);
  }

  [[nodiscard]] fs::path build_of(const std::string& plan_class) const {
    return files_in(project / "apps", "__" + plan_class).at(0);
  }

  TempDir home;
  fs::path project = home / "project";
  Launch launch;
};

Json cpu_selection(const Finished& done) { return Json::parse(done.out).at("selections").at(0); }

TEST_F(MainJob, OpenclCpuBuildIsChosenFetchedAndRunOnPoclEachTime) {
  init_project(project);
  const TestServer server = start();
  const Finished first = report(server, {"--run", "--download", home / "downloads"});
  ASSERT_EQ(first.status, 0) << first.err << server.log();
  Json chosen = cpu_selection(first);
  EXPECT_EQ(chosen["plan_class"], "opencl_cpu");
  EXPECT_EQ(chosen["opencl_driver"], "pocl");
  EXPECT_THAT(chosen["cmdline"].get<std::string>(), HasSubstr("--driver pocl"));
  EXPECT_EQ(contents_of(chosen["files"][0]["path"].get<std::string>()),
            contents_of(build_of("opencl_cpu")));
  EXPECT_THAT(first.err, HasSubstr("nbody: device: " + chosen["devices"][0].get<std::string>()));
  EXPECT_THAT(first.err, HasSubstr("result correct"));
  EXPECT_THAT(first.err, HasSubstr("The project was told"));

  const Finished second = report(server, {"--run", "--download", home / "downloads"});
  EXPECT_EQ(second.status, 0) << second.err;
  EXPECT_THAT(second.err, HasSubstr("result correct"));
}

TEST_F(MainJob, MachineWithoutOpenclRunsAnotherBuild) {
  fs::remove(home / "vendors/pocl.icd");
  init_project(project);
  const Finished done = report(start(), {"--run"});
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(cpu_selection(done)["plan_class"].get<std::string>(), testing::AnyOf("mt", ""));
  EXPECT_THAT(done.err, HasSubstr("result correct"));
}

TEST_F(MainJob, EachVendorsGpuGetsItsOwnBuild) {
  init_project(project);
  const fs::path host = source_path("tests/data/golden/hosts/linux-three-vendors.xml");
  const Finished done = report(start(), {"--host", host});
  ASSERT_EQ(done.status, 0) << done.err;
  Json answer = Json::parse(done.out);
  ASSERT_EQ(answer["selections"].size(), 4U);
  for (Json& selection : answer["selections"]) {
    if (selection["resource"] == "cpu") continue;
    EXPECT_EQ(selection["plan_class"], "opencl_" + selection["resource"].get<std::string>());
    EXPECT_TRUE(fs::exists(selection["files"][0]["path"].get<std::string>()));
  }
}

TEST_F(MainJob, BuildThatKeepsFailingGivesWayToOneThatWorks) {
  home.write(build_of("opencl_cpu").string(), "#!/bin/sh\nexit 1\n");
  init_project(project);
  const TestServer server = start();
  Finished done = report(server, {"--run", "--no-verify"});
  EXPECT_EQ(done.status, 1) << done.err;
  for (int tries = 0; done.status == 1 && tries < 5; ++tries) {
    done = report(server, {"--run", "--no-verify"});
  }
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_NE(cpu_selection(done)["plan_class"], "opencl_cpu");
}

TEST_F(MainJob, ProjectWithoutKeysRunsNothing) {
  const Finished done = report(start(), {"--run", "--no-verify"});
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.err, HasSubstr("unsigned"));
  EXPECT_FALSE(cpu_selection(done).contains("run"));
}

TEST_F(MainJob, UnknownAppIsBadInputAndListsTheRealOnes) {
  const Finished done = report(start(), {"--app", "nobody", "--no-verify"});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("nbody"));
}

TEST_F(MainJob, ExampleAppRefusesAnyDeviceButTheOneItWasGiven) {
  const Finished wrong_driver = run({build_of("opencl_cpu"), "--driver", "intel"}, launch);
  EXPECT_EQ(wrong_driver.status, 1);
  EXPECT_THAT(wrong_driver.err, HasSubstr("no OpenCL driver \"intel\""));
  EXPECT_EQ(run({build_of("opencl_nvidia")}, launch).status, 1);

  launch.environment["HOSTFIT_OPENCL_PLATFORM"] = "Portable Computing Language";
  launch.environment["HOSTFIT_OPENCL_DEVICE_INDEX"] = "7";
  EXPECT_THAT(run({build_of("opencl_cpu")}, launch).err, HasSubstr("device 7"));
}

// The fake driver computes nothing, so the app gets as far as its own check, and fails that.
TEST_F(MainJob, GpuBuildRunsOnTheVeryCardThatWasChosen) {
  const FakeMachine machine("three-geforces");
  for (const auto& [name, value] : machine.launch.environment) launch.environment[name] = value;
  init_project(project);
  const Finished done = report(start(), {"--run", "--no-verify"});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.err, HasSubstr("nbody: device: NVIDIA GeForce RTX 3090"));
  EXPECT_THAT(done.err, HasSubstr("nbody: wrong result"));
}

TEST_F(MainJob, CpuBuildFindsADriverThatHostfitHasNoNameFor) {
  const FakeMachine machine;
  machine.add_driver("acme",
                     "platform\nCL_PLATFORM_NAME = Acme\nCL_PLATFORM_VENDOR = Acme\n"
                     "device\nCL_DEVICE_TYPE = 2\nCL_DEVICE_NAME = Acme CPU\n");
  EXPECT_THAT(run({build_of("opencl_cpu"), "--driver", "other"}, machine.launch).err,
              HasSubstr("nbody: device: Acme CPU"));
}

TEST_F(MainJob, GpuBuildTakesTheCardThatAStockClientPicked) {
  const FakeMachine machine("three-geforces");
  launch = machine.launch;
  launch.folder = home.path();
  EXPECT_THAT(run({build_of("opencl_nvidia")}, launch).err, HasSubstr("GTX 1050"));
  home.write("init_data.xml", "<app_init_data>\n<gpu_opencl_dev_index>1</gpu_opencl_dev_index>\n");
  EXPECT_THAT(run({build_of("opencl_nvidia")}, launch).err, HasSubstr("RTX 3090"));
  EXPECT_THAT(run({build_of("opencl_amd")}, launch).err, HasSubstr("no OpenCL driver offers"));
}

TEST_F(MainJob, DemoDoesItAllAndLeavesNothingBehind) {
  fs::create_directory(home / "tmp");
  launch.environment["HOSTFIT_BUILD_DIR"] = build_path("");
  launch.environment["HOSTFIT_DEMO_HOSTS"] = "500";
  launch.environment["TMPDIR"] = home / "tmp";
  const Finished done = run({source_path("scripts/demo")}, launch);
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, HasSubstr("(mt) was halted at"));
  EXPECT_THAT(done.out, HasSubstr("(OpenCL, Portable Computing Language)"));
  EXPECT_THAT(done.out, HasSubstr("result correct"));
  EXPECT_TRUE(fs::is_empty(home / "tmp"));
}

}  // namespace
}  // namespace hostfit::test
