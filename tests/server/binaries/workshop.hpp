#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "binaries/needs.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "harness/process.hpp"
#include "support/text.hpp"

namespace hostfit::test {

inline constexpr std::string_view plain_main = "int main(void) { return 0; }";

/// A loop that compilers vectorise, in `main` itself.
inline constexpr std::string_view loop_in_main = R"(
  int a[4096];
  int main(int n, char** words) {
    for (int i = 0; i < 999 * n; ++i) a[i] = a[i] * a[i] + i;
    return a[1] != 1;
  })";

/// Compiles small programs, and reads what they need.
class Workshop : public testing::Test {
 protected:
  void SetUp() override {
#ifndef __x86_64__
    GTEST_SKIP() << "these tests compile and run x86-64 programs";
#endif
  }

  /// Builds with gcc and this machine's C library.
  void gcc(std::string_view name, std::string_view source, std::string_view flags = "") const {
    compile("gcc -O3", name, source, flags);
  }

  /// Builds for any target, without a C library.
  void cross(std::string_view target, std::string_view name, std::string_view source,
             std::string_view flags = "") const {
    compile("clang-22 -O2 -nostdlib -fuse-ld=lld --target=" + std::string(target), name, source,
            flags);
  }

  /// A program with the named fat binaries of tests/data/binaries, placed as nvcc places them.
  void with_kernels(std::string_view name, std::string_view fatbins,
                    std::string_view more = plain_main, std::string_view flags = "") const {
    std::string source = R"(__asm__(".pushsection .nv_fatbin,\"a\"\n")";
    for (const std::string_view each : split_words(fatbins)) {
      const auto file = source_path("tests/data/binaries") / (std::string(each) + ".fatbin");
      source += R"(".balign 8\n.incbin \")" + file.string() + R"(\"\n")";
    }
    gcc(name, source + R"(".popsection");)" + std::string(more), flags);
  }

  /// The first file is the main program. "a=b" is the file a, which programs open as b.
  [[nodiscard]] binaries::Needs read(std::string_view names, std::string_view platform = "") const {
    std::vector<binaries::ShippedFile> files;
    for (const std::string_view each : split_words(names)) {
      const std::vector<std::string_view> parts = split(each, '=');
      files.push_back(
          {std::string(parts.front()), std::string(parts.back()),
           std::make_shared<binaries::Binary>(binaries::read_binary(folder / parts[0]))});
    }
    return needs_of(files, 0, platform);
  }

  /// Such as "glibc 2.34", or "cpu_feature avx2?" for a need that is only possible.
  [[nodiscard]] std::vector<std::string> needs(std::string_view names,
                                               std::string_view platform = "") const {
    std::vector<std::string> all;
    for (const Need& need : read(names, platform).needs) {
      all.push_back(std::string(trim(std::string(traits_of(need.kind).name) + " " + need.value)) +
                    (need.certain ? "" : "?"));
    }
    return all;
  }

  TempDir folder;

 private:
  void compile(std::string_view compiler, std::string_view name, std::string_view source,
               std::string_view flags) const {
    std::filesystem::create_directories((folder / name).parent_path());
    folder.write("source.c", source);
    const std::string line =
        std::string(compiler) + " source.c -o " + std::string(name) + " " + std::string(flags);
    const std::vector<std::string_view> words = split_words(line);
    const Finished built = run({words.begin(), words.end()}, {.folder = folder.path()});
    EXPECT_EQ(built.status, 0) << line << "\n" << built.err;
    std::filesystem::remove(folder / "source.c");
  }
};

}  // namespace hostfit::test
