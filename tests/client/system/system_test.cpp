#include "system/system.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "harness/files.hpp"
#include "support/files.hpp"
#include "system/describe.hpp"
#include "system/display_adapters.hpp"
#include "system/inspection.hpp"

namespace hostfit::client {
namespace {

using testing::HasSubstr;
using testing::Not;

/// 12 cores of two threads each, and 64 GiB.
class FakeRoot : public testing::Test {
 protected:
  FakeRoot() {
    std::string cpuinfo;
    for (int cpu = 0; cpu < 24; ++cpu) {
      cpuinfo += fmt::format("processor\t: {}\nphysical id\t: 0\ncore id\t: {}\n\n", cpu, cpu % 12);
    }
    root.write("proc/cpuinfo", cpuinfo + "Serial\t\t: 10000000c0ffee42\n");
    root.write("proc/meminfo", "MemTotal:       67108864 kB\nSwapTotal:       1048576 kB\n");
  }

  Host describe() const { return describe_system(System::live(root.path(), given)); }

  void install(std::string_view program, std::string_view script) const {
    const std::string path = fmt::format("usr/bin/{}", program);
    std::filesystem::permissions(root.write(path, fmt::format("#!/bin/sh\n{}\n", script)),
                                 world_executable);
  }

  test::TempDir root;
  SystemRecord given{{"affinity", "0-23"},
                     {"kernel machine", "x86_64"},
                     {"kernel release", "6.1.0-18-amd64"},
                     {"libc", "2.36"}};
};

TEST_F(FakeRoot, UnlimitedMachineOffersAllItHas) {
  root.write("sys/fs/cgroup/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/memory.max", "max\n");
  const Host host = describe();
  EXPECT_EQ(host.cpu.count, 24U);
  EXPECT_EQ(host.cpu.physical_cores, 12U);
  EXPECT_EQ(host.memory, 64 * gibibyte);
  EXPECT_EQ(host.swap, gibibyte);
}

TEST_F(FakeRoot, ContainerGetsTheLowerOfItsQuotaAndItsMask) {
  root.write("proc/self/cgroup", "0::/\n");
  root.write("sys/fs/cgroup/cpu.max", "600000 100000\n");
  EXPECT_EQ(describe().cpu.count, 6U);
  EXPECT_EQ(describe().cpu.physical_cores, 6U);

  given["affinity"] = "0,1,12,13";
  EXPECT_EQ(describe().cpu.count, 4U);
  EXPECT_EQ(describe().cpu.physical_cores, 2U);
}

TEST_F(FakeRoot, PartOfACpuIsRoundedDownButNeverToNone) {
  root.write("sys/fs/cgroup/cpu.max", "250000 100000\n");
  EXPECT_EQ(describe().cpu.count, 2U);
  root.write("sys/fs/cgroup/cpu.max", "10000 100000\n");
  EXPECT_EQ(describe().cpu.count, 1U);
}

TEST_F(FakeRoot, TightestOfNestedGroupsCounts) {
  root.write("proc/self/cgroup", "0::/work.slice/job.service\n");
  root.write("sys/fs/cgroup/work.slice/cpu.max", "300000 100000\n");
  root.write("sys/fs/cgroup/work.slice/job.service/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/work.slice/memory.max", "max\n");
  root.write("sys/fs/cgroup/work.slice/job.service/memory.max", "2147483648\n");
  EXPECT_EQ(describe().cpu.count, 3U);
  EXPECT_EQ(describe().memory, 2 * gibibyte);

  root.write("sys/fs/cgroup/work.slice/job.service/cpuset.cpus.effective", "4-5\n");
  EXPECT_EQ(describe().cpu.count, 2U);
}

TEST_F(FakeRoot, FirstVersionOfControlGroupsIsReadWhereItIsMounted) {
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc/job\n0::/\n");
  root.write("proc/self/mountinfo",
             "37 36 0:33 /docker/abc /groups/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
             "38 36 0:34 /docker/abc /groups/memory ro shared:9 - cgroup cgroup rw,memory\n");
  root.write("groups/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("groups/cpu,cpuacct/job/cpu.cfs_quota_us", "250000\n");
  root.write("groups/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n");
  root.write("groups/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(describe().cpu.count, 5U);
  EXPECT_EQ(describe().memory, 64 * gibibyte);

  root.write("groups/memory/memory.limit_in_bytes", "1073741824\n");
  EXPECT_EQ(describe().memory, gibibyte);
}

TEST_F(FakeRoot, OsIsNamedAsBoincNamesIt) {
  EXPECT_EQ(describe().os_name, "Linux");
  EXPECT_EQ(describe().os_version, "Linux [6.1.0-18-amd64|libc 2.36]");
  root.write("etc/os-release",
             "PRETTY_NAME=\"Debian GNU/Linux 12 (bookworm)\"\nNAME='Debian GNU/Linux'\n");
  EXPECT_EQ(describe().os_name, "Linux Debian");
  EXPECT_EQ(describe().os_version, "Debian GNU/Linux 12 (bookworm) [6.1.0-18-amd64|libc 2.36]");
}

TEST_F(FakeRoot, VirtualBoxWithoutItsKernelModuleIsUnusable) {
  EXPECT_EQ(describe().virtualbox_version, "");
  install("VBoxManage", "echo 'WARNING: something'; echo 7.0.14r161095");
  EXPECT_EQ(describe().virtualbox_version, "7.0.14r161095 unusable");
  root.write("dev/vboxdrv", "");
  EXPECT_EQ(describe().virtualbox_version, "7.0.14r161095");
}

TEST_F(FakeRoot, DockerCountsOnlyWithItsDaemonAndGivesWayToPodman) {
  install("docker", "echo 'Docker version 24.0.7, build afdd53b'");
  EXPECT_EQ(describe().container_engine, std::nullopt);
  root.write("var/run/docker.sock", "");
  EXPECT_EQ(describe().docker_version, "24.0.7");
  EXPECT_EQ(describe().container_engine, ContainerEngine::docker);
  install("podman", "echo 'podman version 5.2.2'");
  EXPECT_EQ(describe().docker_version, "5.2.2");
  EXPECT_EQ(describe().container_engine, ContainerEngine::podman);
}

TEST_F(FakeRoot, PodmanThatTellsOnlyItsVersionIsNotReported) {
  const auto with_info = [&](std::string_view info) {
    install("podman", fmt::format("[ $1 = --version ] && echo 'podman version 5.2.2' || {}", info));
    return describe().docker_version;
  };
  EXPECT_EQ(with_info("exit 125"), "");
  EXPECT_EQ(with_info("echo true 1"), "");
  EXPECT_EQ(with_info("echo true 2"), "5.2.2");
  EXPECT_EQ(with_info("echo false 0"), "5.2.2");
}

TEST_F(FakeRoot, RecordHoldsNoUuidThatAVariableNames) {
  given["environment CUDA_VISIBLE_DEVICES"] = "1,GPU-8932f937-d72c-4106-c12f-20bd9faed9f6,MIG-5c89";
  given["environment ROCR_VISIBLE_DEVICES"] = "GPU-4b2c1a9f8d3e6f7a";
  const SystemRecord record = capture_system(System::live(root.path(), given));
  EXPECT_EQ(record.at("environment CUDA_VISIBLE_DEVICES"), "1,UUID,UUID");
  EXPECT_EQ(record.at("environment ROCR_VISIBLE_DEVICES"), "UUID");
}

TEST_F(FakeRoot, ProgramThatHangsCostsOnlyItsOwnFact) {
  install("podman", "exec sleep 600");
  const Host host = describe();
  EXPECT_EQ(host.docker_version, "");
  EXPECT_EQ(host.cpu.count, 24U);
}

TEST_F(FakeRoot, DisplayAdaptersAreNamedOnlyOnRequest) {
  const std::string card = "sys/bus/pci/devices/0000:83:00.0/";
  root.write(card + "class", "0x030200\n");
  root.write(card + "vendor", "0x10de\n");
  root.write(card + "device", "0x13c0\n");
  root.write(card + "drm/renderD129/dev", "");
  std::filesystem::create_symlink("../../drivers/nvidia", root / (card + "driver"));
  root.write("sys/bus/pci/devices/0000:83:00.1/class", "0x040300\n");
  root.write("usr/share/hwdata/pci.ids",
             "1002  Other\n\t13c0  Wrong\n10de  Maker\n# Note\n\t0001  Old\n\t\t13c0 0001  Board\n"
             "\t13c0  Chip [Card]\n");

  const System system = System::live(root.path());
  const std::vector<DisplayAdapter> adapters = display_adapters(system);
  ASSERT_EQ(adapters.size(), 1U);
  EXPECT_EQ(to_string(adapters[0].address), "0000:83:00.0");
  EXPECT_EQ(adapters[0].kernel_driver, "nvidia");
  EXPECT_EQ(adapters[0].render_node, "/dev/dri/renderD129");
  EXPECT_EQ(adapters[0].device_name, "");
  EXPECT_EQ(named_display_adapters(system).at(0).vendor_name, "Maker");
  EXPECT_EQ(named_display_adapters(system).at(0).device_name, "Chip [Card]");
}

TEST_F(FakeRoot, LibraryForAnotherArchitectureIsNotTakenForTheDriver) {
  const auto is_found = [&](const Elf32_Ehdr& header) {
    root.write("usr/lib/some-linux-gnu/libnvidia-opencl.so.1",
               {reinterpret_cast<const char*>(&header), sizeof header});
    return !inspect_system(System::live(root.path())).installed.empty();
  };
  Elf32_Ehdr ours{};
  std::ifstream("/proc/self/exe").read(reinterpret_cast<char*>(&ours), sizeof ours);
  EXPECT_TRUE(is_found(ours));

  Elf32_Ehdr other_width = ours;
  other_width.e_ident[EI_CLASS] = sizeof(void*) == 8 ? ELFCLASS32 : ELFCLASS64;
  EXPECT_FALSE(is_found(other_width));
  Elf32_Ehdr other_machine = ours;
  other_machine.e_machine = EM_S390;
  EXPECT_FALSE(is_found(other_machine));
}

TEST_F(FakeRoot, RecordReplaysAlikeAndNamesNobody) {
  root.write("proc/self/cgroup", "0::/user.slice/carol-on-attic.scope\n");
  root.write("sys/fs/cgroup/user.slice/carol-on-attic.scope/cpu.max", "200000 100000\n");
  root.write("proc/self/mountinfo", "40 1 0:40 / /mnt rw - nfs 192.0.2.7:/carol rw\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n");
  root.write("proc/driver/nvidia/gpus/0000:01:00.0/information", "GPU UUID: GPU-c0ffee\nIRQ: 4\n");
  root.write("etc/ld.so.conf.d/own.conf", "/home/carol/lib\n");
  root.write("home/carol/lib/libpocl.so.2", "");

  const System system = System::live(root.path(), given);
  const SystemRecord record = capture_system(system);
  EXPECT_EQ(describe_system(System::replay(record)), describe_system(system));
  EXPECT_EQ(describe_system(System::replay(record)).cpu.count, 2U);
  EXPECT_EQ(inspect_system(System::replay(record)).installed.at(0).path,
            "/home/user/lib/libpocl.so.2");
  EXPECT_EQ(record.at("read /proc/driver/nvidia/gpus/0000:01:00.0/information"), "IRQ: 4\n");
  for (const auto& [question, answer] : record) {
    for (const char* secret : {"carol", "attic", "192.0.2.7", "c0ffee"}) {
      EXPECT_THAT(question + answer, Not(HasSubstr(secret)));
    }
  }
}

TEST(LiveSystem, PathsLoseTheUsersAndTheMachinesName) {
  std::array<char, 256> machine{};
  ASSERT_EQ(gethostname(machine.data(), machine.size() - 1), 0);
  ASSERT_EQ(setenv("LOGNAME", "nvidia", 1), 0);
  const System system = System::live();
  EXPECT_EQ(system.anonymous(fmt::format("/net/{}/nvidia/a.so: no '/home/dan/b'", machine.data())),
            "/net/user/user/a.so: no '/home/user/b'");
  EXPECT_EQ(system.anonymous("/etc/profiles/per-user/nvidia/a.so:/dev/shm/Nvidia"),
            "/etc/profiles/per-user/user/a.so:/dev/shm/user");
  EXPECT_EQ(system.anonymous("/tmp/of-nvidia2/envidia/nvidia.icd"), "/tmp/user/envidia/nvidia.icd");
  EXPECT_EQ(system.anonymous("/proc/driver/nvidia/gpus"), "/proc/driver/nvidia/gpus");
}

TEST(LiveSystem, ThisMachineIsDescribedWithinItsAffinityMask) {
  cpu_set_t before;
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const Host host = describe_system(System::live());
  sched_setaffinity(0, sizeof before, &before);

  EXPECT_EQ(host.cpu.count, 1U);
  EXPECT_GT(host.memory, mebibyte);
  EXPECT_GE(host.disk_total, host.disk_free);
  EXPECT_THAT(host.os_version, HasSubstr("|libc 2."));
  EXPECT_THAT(host.platforms.at(0), HasSubstr("-linux-"));
}

}  // namespace
}  // namespace hostfit::client
