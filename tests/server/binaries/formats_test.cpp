#include <unistd.h>

#include <random>
#include <thread>

#include "hostfit/common/errors.hpp"
#include "workshop.hpp"

namespace hostfit::test {
namespace {

using binaries::Remark;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view helper_library = "int helper(void) { return 0; }";
constexpr std::string_view calls_helper = "int helper(void); int main(void) { return helper(); }";

class Formats : public Workshop {
 protected:
  /// A stand-in for a system's library, whose `function` has a symbol version.
  void versioned(const std::string& name, const std::string& function,
                 const std::string& version) const {
    folder.write("versions", version + " { global: *; };");
    cross("x86_64-linux-gnu", name, "int " + function + "(void) { return 0; }",
          "-shared -Wl,--version-script=versions,-soname," + name);
  }

  static std::string sample(std::string_view name) {
    return contents_of(source_path("tests/data/binaries") / name);
  }
};

TEST_F(Formats, ElfNamesItsMachineAndAbi) {
  for (const auto& [target, platform] : std::vector<std::pair<std::string, std::string>>{
           {"i686-linux-gnu", "i686-pc-linux-gnu"},
           {"x86_64-linux-gnux32", "x86_64-pc-linux-gnux32"},
           {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu"},
           {"armv7-linux-gnueabihf", "arm-unknown-linux-gnueabihf"},
           {"armv5-linux-gnueabi", "arm-unknown-linux-gnueabi"},
           {"aarch64-linux-android24", "aarch64-android-linux-gnu"},
           {"powerpc64-linux-gnu", "powerpc64-unknown-linux-gnu"},
           {"x86_64-freebsd13", "x86_64-pc-freebsd"}}) {
    cross(target, "app", plain_main, "-Wl,-e,main");
    EXPECT_THAT(needs("app"), Contains("machine " + platform)) << target;
  }
}

TEST_F(Formats, StaticProgramNeedsNoCLibraryAndMuslOneNeedsMusl) {
  cross("x86_64-linux-gnu", "static", plain_main, "-static -Wl,-e,main");
  EXPECT_THAT(needs("static"), ElementsAre("machine x86_64-pc-linux-gnu"));
  cross("x86_64-linux-musl", "musl", plain_main, "-Wl,-e,main");
  EXPECT_THAT(needs("musl"), ElementsAre("machine x86_64-pc-linux-gnu", "musl"));
  cross("x86_64-linux-gnu", "odd", plain_main, "-Wl,-e,main,-dynamic-linker,/opt/x/ld-linux.so.2");
  EXPECT_THAT(needs("odd"), Contains("library /opt/x/ld-linux.so.2"));
}

TEST_F(Formats, ShippedLibrariesAddTheirNeedsAndMeetOthers) {
  versioned("libc.so.6", "of_c", "GLIBC_2.28");
  versioned("libstdc++.so.6", "helper", "GLIBCXX_3.4.29");
  cross("x86_64-linux-gnu", "app", calls_helper, "-Wl,-e,main libstdc++.so.6");
  EXPECT_THAT(needs("app"), IsSupersetOf({"glibc 2.0", "libstdcxx 3.4.29"}));

  cross("x86_64-linux-gnu", "own_1.so", "int of_c(void); int helper(void) { return of_c(); }",
        "-shared -fPIC libc.so.6");
  EXPECT_THAT(needs("app own_1.so=libstdc++.so.6"),
              ElementsAre("machine x86_64-pc-linux-gnu", "glibc 2.28"));
  // Nothing links it under this name, but the program may open it.
  EXPECT_THAT(needs("app own_1.so"), IsSupersetOf({"glibc 2.0", "glibc 2.28?"}));
}

TEST_F(Formats, LibraryThatIsMissingOrForAnotherMachineIsANeed) {
  cross("x86_64-linux-gnu", "libgomp.so.1", helper_library, "-shared");
  cross("x86_64-linux-gnu", "app", calls_helper, "-Wl,-e,main libgomp.so.1");
  EXPECT_THAT(needs("app"), Contains("library libgomp.so.1"));
  EXPECT_THAT(needs("app libgomp.so.1"), Not(Contains(StartsWith("library"))));
  cross("aarch64-linux-gnu", "libgomp.so.1", helper_library, "-shared");
  EXPECT_THAT(needs("app libgomp.so.1"), Contains("library libgomp.so.1"));
  EXPECT_THAT(read("app libgomp.so.1").remarks,
              ElementsAre(Field(&Remark::kind, Remark::Kind::wrong_machine)));
}

TEST_F(Formats, WindowsProgramNeedsItsSubsystemItsFunctionsAndItsDlls) {
  const auto dll = [&](const std::string& name, const std::string& function) {
    cross("x86_64-windows-msvc", name + ".dll", "int " + function + "(void) { return 0; }",
          "-shared -Wl,-noentry,-export:" + function);
  };
  dll("KERNEL32", "CreateFile2");
  dll("Helper", "helper");
  dll("OpenCL", "clFlush");
  const std::string start = "-Wl,-entry:main -Xlinker -subsystem:console,6.1 ";
  cross("x86_64-windows-msvc", "a.exe", calls_helper, start + "Helper.lib");
  EXPECT_THAT(needs("a.exe"),
              ElementsAre("machine windows_x86_64", "windows 6.1", "library Helper.dll"));
  EXPECT_THAT(needs("a.exe Helper.dll=HELPER.DLL"),
              ElementsAre("machine windows_x86_64", "windows 6.1"));
  cross(
      "x86_64-windows-msvc", "b.exe",
      "int CreateFile2(void), clFlush(void); int main(void) { return CreateFile2() + clFlush(); }",
      start + "KERNEL32.lib OpenCL.lib");
  EXPECT_THAT(needs("b.exe"), ElementsAre("machine windows_x86_64", "windows 6.2", "opencl"));
}

TEST_F(Formats, FatMachOFileGivesEachMachineItsOwnNeeds) {
  cross("arm64-apple-macos13.3", "arm", plain_main);
  std::string fat = std::string("\xca\xfe\xba\xbe\0\0\0\2", 8);
  const auto put = [&](std::size_t number) {
    for (int shift = 24; shift >= 0; shift -= 8) fat += static_cast<char>(number >> shift);
  };
  const std::string intel = sample("sample.macho");
  const std::string arm = contents_of(folder / "arm");
  for (const std::size_t word : {0x1000007UL, 3UL, 48UL, intel.size(), 0UL, 0x100000cUL, 0UL,
                                 48 + intel.size(), arm.size(), 0UL}) {
    put(word);
  }
  folder.write("fat", fat + intel + arm);
  const std::string machines = "machine x86_64-apple-darwin arm64-apple-darwin";
  EXPECT_THAT(needs("fat", "arm64-apple-darwin"), ElementsAre(machines, "macos 13.3"));
  EXPECT_THAT(needs("fat", "x86_64-apple-darwin"),
              IsSupersetOf<std::string>(
                  {machines, "macos 11.0", "cpu_feature avx2", "library @rpath/helper.dylib"}));
}

TEST_F(Formats, WrapperNeedsWhatItsTasksNeed) {
  cross("x86_64-linux-gnu", "wrapper", plain_main, "-static -Wl,-e,main");
  folder.write("worker_1", sample("sample.elf"));
  folder.write("job_1.xml",
               "<job_desc><task><application>worker</application></task>\r\n"
               "<task><application>unpacked</application></task></job_desc>");
  const std::string_view files = "wrapper job_1.xml=job.xml worker_1=worker";
  EXPECT_THAT(needs(files), IsSupersetOf({"glibc 2.17", "cpu_feature avx2"}));
  EXPECT_THAT(read(files).remarks, ElementsAre(Field(&Remark::text, HasSubstr("unpacked"))));
  EXPECT_THAT(needs("wrapper worker_1"), IsSupersetOf({"glibc 2.17?", "cpu_feature avx2?"}));
  folder.write("vbox_job.xml", "<vbox_job/>");
  EXPECT_THAT(needs("wrapper vbox_job.xml job_1.xml=job.xml worker_1=worker"),
              ElementsAre("machine x86_64-pc-linux-gnu"));
}

TEST_F(Formats, ScriptNeedsItsInterpreterAndDataNothing) {
  folder.write("script", "#!/usr/bin/env -S python3 -u\nprint(1)\n");
  folder.write("empty", "");
  folder.write("text", "MZ is how this text starts, and it goes on for more than sixty-four bytes");
  folder.write("java", std::string("\xca\xfe\xba\xbe\0\0\0\x34 and so on", 18));
  EXPECT_THAT(needs("script empty text java"), ElementsAre("interpreter python3"));
  EXPECT_THAT(needs("text"), IsEmpty());
  EXPECT_THAT(needs("java"), IsEmpty());
  EXPECT_THAT(needs("empty"), ElementsAre("whole_file empty"));
  folder.write("script", "#!/bin/sh\r\ntrue\r\n");
  EXPECT_THAT(needs("script"), Contains("whole_file script"));
  folder.write("script", "#!/usr/bin/perl -w\r\n");
  EXPECT_THAT(needs("script"), Not(Contains("whole_file script")));
  EXPECT_THAT(read("script").remarks,
              ElementsAre(Field(&Remark::kind, Remark::Kind::not_a_program)));
  EXPECT_THROW(binaries::read_binary(folder.path()), InputError);
}

TEST_F(Formats, WhatIsPlainlyNoProgramRunsNowhereButIsGoodAsData) {
  cross("x86_64-linux-gnu", "libk.so", helper_library, "-shared");
  cross("x86_64-linux-gnu", "app", calls_helper, "-Wl,-e,main libk.so");
  gcc("object", plain_main, "-c");
  for (const std::string& bytes :
       {std::string("version https://git-lfs.github.com/spec/v1\n"), std::string(5000, '\0'),
        std::string("\037\213\010 packed"), std::string("PK\3\4 packed"),
        sample("sample.pe").substr(0, 40), contents_of(folder / "object")}) {
    folder.write("odd", bytes);
    EXPECT_THAT(needs("odd"), Contains("whole_file odd")) << bytes;
    EXPECT_THAT(needs("app odd=libk.so"), Contains("whole_file odd")) << bytes;
    EXPECT_EQ(needs("app libk.so odd"), needs("app libk.so")) << bytes;
  }
  folder.write("odd", "MZ, and text");
  EXPECT_THAT(needs("odd"), IsEmpty());
}

TEST_F(Formats, FileThatIsCutOffRunsNowhereUnlessOnlyItsTailIsLost) {
  for (const std::string_view name : {"sample.elf", "sample.pe", "sample.macho"}) {
    const std::string whole = sample(name);
    for (const std::size_t size : {std::size_t{70}, std::size_t{300}, whole.size() / 3}) {
      folder.write("app", whole.substr(0, size));
      EXPECT_THAT(needs("app"), Contains("whole_file app")) << name << " " << size;
    }
  }
  const std::string elf = sample("sample.elf");
  folder.write("app", elf.substr(0, elf.size() - 1));
  EXPECT_THAT(needs("app"), Not(Contains("whole_file app")));
  EXPECT_THAT(needs("app"), Contains("glibc 2.17"));
  EXPECT_THAT(read("app").remarks, ElementsAre(Field(&Remark::kind, Remark::Kind::flawed)));
}

TEST_F(Formats, DamagedFileIsSaidToBeAndRefusesNobody) {
  folder.write("app", "\177ELF" + std::string(200, 'x'));
  EXPECT_THAT(needs("app"), IsEmpty());
  EXPECT_THAT(read("app").remarks, ElementsAre(Field(&Remark::text, HasSubstr("damaged"))));

  std::mt19937 dice(14);
  std::size_t flawed = 0;
  for (const std::string_view name :
       {"sample.elf", "sample.pe", "sample.macho", "special.fatbin"}) {
    for (int round = 0; round < 100; ++round) {
      std::string bytes = sample(name);
      for (int each = 0; each < 6; ++each) bytes[dice() % 1200] = static_cast<char>(dice());
      folder.write("app", bytes);
      flawed += binaries::read_binary(folder / "app").flaws.size();
    }
  }
  EXPECT_GT(flawed, 20U);
}

TEST_F(Formats, FileThatShrinksWhileItIsReadIsSurvived) {
  gcc("whole", plain_main, "-static");
  for (int round = 0; round < 5; ++round) {
    const auto file = folder.write("app", contents_of(folder / "whole"));
    const std::jthread cutter([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2 * round + 1));
      std::filesystem::resize_file(file, 5000);
    });
    const binaries::Binary binary = binaries::read_binary(file);
    ASSERT_EQ(binary.format, binaries::Format::elf);
    EXPECT_TRUE(!binary.flaws.empty() || !binary.images.at(0).instruction_sets.empty());
  }
}

}  // namespace
}  // namespace hostfit::test
