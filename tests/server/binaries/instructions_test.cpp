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

constexpr std::string_view unavoidable_loop = R"(
  int a[4096];
  int main(void) {
    for (int i = 0; i < 4096; ++i) a[i] = a[i] * a[i] + i;
    return a[1] != 1;
  })";

/// Four functions, whose names start with `name`, and one named `name` that calls them.
std::string sums(std::string_view name, std::string_view attribute = "") {
  std::string source;
  for (int each = 0; each < 4; ++each) {
    source += fmt::format(
        "__attribute__((noinline{2})) void {0}{1}(double* a, int n) {{"
        "  for (int i = 0; i < n; ++i) a[i] = a[i] * {1}.25 + i; }}",
        name, each, attribute);
  }
  return source + fmt::format(
                      "void {0}(int n) {{ static double a[99];"
                      "  {0}0(a, n); {0}1(a, n); {0}2(a, n); {0}3(a, n); }}",
                      name);
}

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
  gcc("app", unavoidable_loop, "-march=x86-64-v2");
  EXPECT_THAT(features("app", true), ElementsAre("sse4_1"));
  gcc("app", loop_in_main, "-march=x86-64-v4");
  EXPECT_THAT(features("app", true), Contains("avx512f"));
}

TEST_F(Instructions, SoDoesOneForWindowsOrFor32Bits) {
  cross("x86_64-windows-msvc", "app", loop_in_main,
        "-march=x86-64-v3 -Wl,-entry:main,-subsystem:console");
  EXPECT_THAT(features("app", true), Contains("avx2"));
  cross("i686-linux-gnu", "app", unavoidable_loop, "-march=pentium4 -static -Wl,-e,main");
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
  gcc("app", always, "libk.so -fno-plt");
  EXPECT_THAT(features("app libk.so", true), Contains("avx2"));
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

TEST_F(Instructions, NothingIsCertainAfterACallThatMayNotComeBack) {
  const std::string helper = R"(
    #include <unistd.h>
    #define OLD !__builtin_cpu_supports("avx2")
    __attribute__((noinline)) void finish_if(int old) { if (old) { plain(9); exit(0); } }
  )";
  for (const auto& [body, flags] : std::vector<std::pair<std::string_view, std::string_view>>{
           {R"(if (OLD) execv("/bin/true", words);)", ""},
           {R"(if (OLD) execv("/bin/true", words);)", "-static"},
           {R"(if (OLD) execv("/bin/true", words); for (int i = 0; i < n; ++i) a[i] *= 1.5;)",
            "-static -mavx2"},
           {"finish_if(OLD);", ""},
           {"finish_if(n < 2);", ""}}) {
    gcc("app",
        fmt::format("{}{} int main(int n, char** words) {{ {} fast(n); return 0; }}", two_kernels,
                    helper, body),
        flags);
    EXPECT_THAT(features("app", true), IsEmpty()) << body << flags;
    EXPECT_EQ(run({"qemu-x86_64", "-cpu", "core2duo", folder / "app"}).status, 0) << body;
  }
  gcc("app",
      fmt::format("{} int main(int n) {{ srand(n); fast(rand() % 9); return 0; }}", two_kernels));
  EXPECT_THAT(features("app", true), Contains("avx2"));
}

TEST_F(Instructions, GuardedInstructionsAreOnlyPossibleWhoeverAsksTheCpu) {
  const std::string guarded = R"(
    int bits(int has, int n) {
      if (has) __asm__ volatile("popcnt %0, %0; crc32 %0, %0" : "+r"(n));
      if (has > 1) __asm__ volatile("popcnt %0, %0; pxor %%xmm0, %%xmm0; pmulld %%xmm0, %%xmm0" : "+r"(n));
      return n;
    })";
  const std::string caller = "int bits(int, int); int main(int n) { return bits(n - 1, 0); }";
  gcc("app", guarded + caller);
  EXPECT_THAT(features("app", true), IsEmpty());
  gcc("libk.so", guarded, "-shared -fPIC");
  gcc("app", caller, "libk.so");
  EXPECT_THAT(features("app libk.so", true), IsEmpty());
  EXPECT_THAT(features("app libk.so", false), Contains("popcnt"));
}

TEST_F(Instructions, ProgramWithNoPlainerPathNeedsItsLevelThoughItMayReturnEarly) {
  const std::string main = "int main(int n) { if (n > 2) return 2; work(n); return 0; }";
  gcc("app", sums("work") + main, "-march=x86-64-v3");
  EXPECT_THAT(features("app", true), IsSupersetOf({"avx", "fma"}));
  gcc("app", sums("work", R"(, target("avx2,fma"))") + sums("slow") +
                 "int main(int n) { n > 1 ? work(n) : slow(n); return 0; }");
  EXPECT_THAT(features("app", true), IsEmpty());
}

TEST_F(Instructions, RunDisprovesANeedThatItWentWithout) {
  gcc("app", sums("work") + "int main(int n) { if (n > 1) work(50); return 0; }",
      "-march=x86-64-v3");
  const Finished said = run({program_path("hostfit-server"), "needs", "--try", folder / "app"});
  EXPECT_THAT(said.out, HasSubstr("<does_not_need>"));
  EXPECT_THAT(said.out, HasSubstr("<cpu_feature>fma</cpu_feature>"));
  EXPECT_THAT(tried({"--work"}).disproved, Not(Contains("fma")));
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
