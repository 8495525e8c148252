#include <fmt/core.h>

#include "binaries/emulation.hpp"
#include "workshop.hpp"

namespace hostfit::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

constexpr std::string_view two_kernels = R"(
  #include <stdlib.h>
  int a[4096];
  #define LOOP for (int i = 0; i < n; ++i) a[i] = a[i] * a[i] + i;
  __attribute__((target("avx2"), noinline)) void fast(int n) { LOOP }
  __attribute__((noinline)) void plain(int n) { LOOP }
)";

class Instructions : public Workshop {
 protected:
  [[nodiscard]] std::vector<std::string> features(std::string_view names, bool certain) const {
    std::vector<std::string> found;
    for (const Need& need : read(names).needs) {
      if (need.kind == NeedKind::cpu_feature && need.certain == certain) {
        found.push_back(need.value);
      }
    }
    return found;
  }

  [[nodiscard]] binaries::Emulated tried(std::vector<std::string> arguments = {}) const {
    return binaries::try_on_older_cpus(
        {.files = {{folder / "app", "app"}}, .arguments = std::move(arguments)}, read("app"));
  }
};

TEST_F(Instructions, ProgramBuiltForALevelNeedsItHoweverItIsLinked) {
  for (const std::string_view how :
       {"", "-s -no-pie", "-s -static", "-s -static-pie", "-fno-asynchronous-unwind-tables"}) {
    gcc("app", loop_in_main, fmt::format("-march=x86-64-v3 {}", how));
    EXPECT_THAT(features("app", true), IsSupersetOf({"avx2", "avx"})) << how;
    EXPECT_THAT(features("app", true), Not(Contains("avx512f"))) << how;
  }
  gcc("app", loop_in_main, "-march=x86-64-v2");
  EXPECT_THAT(features("app", true), ElementsAre("sse4_1"));
  gcc("app", loop_in_main, "-march=x86-64-v4");
  EXPECT_THAT(features("app", true), Contains("avx512f"));
}

TEST_F(Instructions, SoDoesOneForWindowsOrFor32Bits) {
  cross("x86_64-windows-msvc", "app", loop_in_main,
        "-march=x86-64-v3 -Wl,-entry:main,-subsystem:console");
  EXPECT_THAT(features("app", true), Contains("avx2"));
  cross("i686-linux-gnu", "app", loop_in_main, "-march=pentium4 -static -Wl,-e,main");
  EXPECT_THAT(features("app", true), Contains("sse2"));
}

TEST_F(Instructions, NoteOfTheLinkerIsBelieved) {
  gcc("app", plain_main, "-Wl,-z,x86-64-v2");
  EXPECT_THAT(features("app", true), IsSupersetOf({"sse4_2", "popcnt", "cx16"}));
  EXPECT_THAT(features("app", true), Not(Contains("avx")));
}

TEST_F(Instructions, FunctionThatEveryRunCallsCountsInTheProgramOrItsLibrary) {
  const std::string kernel =
      "int a[4096]; __attribute__((noinline)) void kernel(int n) {"
      "  for (int i = 0; i < n; ++i) a[i] = a[i] * a[i] + i; }";
  const std::string always = "void kernel(int); int main(int n) { kernel(n); return 0; }";
  gcc("app", kernel + always, "-march=x86-64-v3");
  EXPECT_THAT(features("app", true), Contains("avx2"));

  gcc("libk.so", kernel, "-march=x86-64-v3 -shared -fPIC");
  gcc("app", always, "libk.so");
  EXPECT_THAT(features("app libk.so", true), Contains("avx2"));
  gcc("app", "void kernel(int); int main(int n) { if (n > 1) kernel(n); return 0; }", "libk.so");
  EXPECT_THAT(features("app libk.so", true), IsEmpty());
  EXPECT_THAT(features("app libk.so", false), Contains("avx2"));
}

TEST_F(Instructions, WhatAProgramChoosesIsOnlyPossibleAndItRunsOnTheOldestCpu) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"__builtin_cpu_supports(\"avx2\") ? fast(n) : plain(n);", ""},
      {"__builtin_cpu_supports(\"avx2\") ? fast(n) : plain(n);", "-static"},
      {"if (n < 2) { plain(n); exit(0); } fast(n);", ""},
      {"if (n < 2) { plain(n); exit(0); } fast(n);", "-O0 -fno-asynchronous-unwind-tables"},
      {"if (n > 1) { fast(n); } return 0;", "-Os"},
      {"for (;;) { if (n < 2) exit(0); fast(n); }", ""},
      {"if (n > 1) __asm__(\"vpaddd %ymm0,%ymm0,%ymm0; vpor %ymm1,%ymm1,%ymm1; vzeroupper\");", ""},
      {"plain(n);", ""},
  };
  for (const auto& [body, flags] : cases) {
    gcc("app", fmt::format("{} int main(int n) {{ {} return 0; }}", two_kernels, body), flags);
    EXPECT_THAT(features("app", true), IsEmpty()) << body << flags;
    if (!contains(flags, "-O")) {
      EXPECT_THAT(features("app", false), Contains("avx2")) << body << flags;
    }
    EXPECT_EQ(run({"qemu-x86_64", "-cpu", "qemu64,-pni", folder / "app"}).status, 0) << body;
  }
}

TEST_F(Instructions, DataAndHintsDoNotCount) {
  gcc("app", R"(
    int main(int n) {
      __asm__("endbr64; prefetchw (%%rsp); tzcnt %0, %0; jmp 1f;"
              ".rept 8; .byte 0xc5, 0xfd, 0xfe, 0xc0; .endr; 1:" : "+r"(n));
      return n;
    }
    __asm__(".text; table: .rept 8; .byte 0xc5, 0xfd, 0xfe, 0xc0; .endr; .long 0");)");
  EXPECT_THAT(features("app", true), IsEmpty());
  EXPECT_THAT(features("app", false), IsEmpty());
}

TEST_F(Instructions, RunsSettleWhatTheFileLeavesOpen) {
  gcc("app", fmt::format("{} int main(int n) {{ n > 1 ? fast(4096) : plain(4096); return n > 2; }}",
                         two_kernels));
  EXPECT_THAT(tried().features, IsEmpty());
  EXPECT_EQ(tried().doubt, "");
  EXPECT_THAT(tried({"--fast"}).features, ElementsAre("avx2"));
  EXPECT_THAT(tried({"--fast", "--fail"}).doubt, HasSubstr("status 0"));
}

TEST_F(Instructions, RunThatDoesNotEndSettlesNothing) {
  gcc("app", "#include <unistd.h>\nint main(void) { return pause(); }");
  const binaries::Emulated result = binaries::try_on_older_cpus(
      {.files = {{folder / "app", "app"}}, .time_limit = std::chrono::seconds(1)}, read("app"));
  EXPECT_NE(result.doubt, "");
  EXPECT_THAT(result.runs.at(0).ending, HasSubstr("had not ended"));
}

}  // namespace
}  // namespace hostfit::test
