#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "client/detect/fake_machine.hpp"
#include "harness/paths.hpp"

namespace hostfit::test {
namespace {

TEST(ContainerEngines, DetectAsksAgainOnlyAfterAChangeOrARefusal) {
  FakeMachine machine;
  const std::string calls = machine.folder / "calls";
  const auto install = [&](const std::string& info) {
    machine.folder.write("bin/podman",
                         "#!/bin/sh\n[ $1 = --version ] && exec /bin/echo podman version 5.2.2\n"
                         "printf x >>'" +
                             calls + "'\n" + info + '\n');
    std::filesystem::permissions(machine.folder / "bin/podman", std::filesystem::perms::owner_all);
  };
  machine.launch.environment["PATH"] = machine.folder / "bin";
  const auto has_podman = [&] { return machine.detect({"--no-verify"}).docker_version == "5.2.2"; };

  install("echo true 2");
  EXPECT_TRUE(has_podman());
  EXPECT_TRUE(has_podman());
  EXPECT_EQ(contents_of(calls), "x");
  EXPECT_EQ(machine.hostfit({"doctor", "--no-verify"}).err, "");
  EXPECT_EQ(contents_of(calls), "xx");

  install("exit 125");
  EXPECT_FALSE(has_podman());
  EXPECT_FALSE(has_podman());
  EXPECT_EQ(contents_of(calls), "xxxx");
}

}  // namespace
}  // namespace hostfit::test
