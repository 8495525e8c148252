#include "workshop.hpp"

namespace hostfit::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

using Kernels = Workshop;

TEST_F(Kernels, FatBinariesGiveTheirCardsButEmptyOnesDoNot) {
  with_kernels("app", "no_kernel_zstd sm_80 special no_kernel_lz4 compute_80");
  EXPECT_THAT(needs("app"), Contains("cuda_code sm_80 sm_90a sm_100f compute_80@13.0"));
  with_kernels("app", "no_kernel_zstd");
  EXPECT_THAT(needs("app"), Not(Contains(StartsWith("cuda_code"))));
}

TEST_F(Kernels, ProgramThatCompilesKernelsNeedsNoCertainCard) {
  gcc("libnvrtc.so.12", "int compile(void) { return 0; }", "-shared");
  with_kernels("app", "sm_80", "int compile(void); int main(void) { return compile(); }",
               "libnvrtc.so.12");
  EXPECT_THAT(needs("app libnvrtc.so.12"), Contains("cuda_code sm_80?"));
}

TEST_F(Kernels, ShippedKernelsWidenTheCardsButAVendorsLibraryDoesNot) {
  with_kernels("libcufft.so.11", "compute_80", "int fft(void) { return 0; }", "-shared");
  with_kernels("app", "sm_80", "int fft(void); int main(void) { return fft(); }", "libcufft.so.11");
  folder.write("more.cubin", contents_of(source_path("tests/data/binaries/sm_86.cubin")));
  folder.write("more.ptx", ".version 7.0\n.target sm_52\n.address_size 64\n");
  EXPECT_THAT(needs("app libcufft.so.11"), Contains("cuda_code sm_80"));
  EXPECT_THAT(needs("app more.cubin more.ptx"), Contains("cuda_code sm_80 sm_86 compute_52"));
  gcc("plain", plain_main);
  EXPECT_THAT(needs("plain more.cubin"), Contains("cuda_code sm_86?"));
}

TEST_F(Kernels, RuntimeGivesTheLeastDriver) {
  for (const auto& [library, least] : std::vector<std::pair<std::string, std::string>>{
           {"libcudart.so.10.1", "10.1"}, {"libcudart.so.12", "12.0"}}) {
    gcc(library, "int launch(void) { return 0; }", "-shared");
    gcc("app", "int launch(void); int main(void) { return launch(); }", library);
    EXPECT_THAT(needs("app"), IsSupersetOf({"library " + library, "cuda_version " + least}));
  }
  // All that is read of a runtime that is linked in.
  with_kernels("app", "sm_80", R"(
    const char text[] = "CUDA driver version is insufficient for CUDA runtime version";
    int version(int* number) { *number = 12040; return 0; }
    int main(void) { return 0; })");
  EXPECT_THAT(needs("app"), Contains("cuda_version 12.0"));
}

TEST_F(Kernels, AmdCodeObjectsGiveTheirChips) {
  for (const std::string chip : {"gfx90a", "gfx10-3-generic"}) {
    cross("amdgcn-amd-amdhsa", chip, "__attribute__((amdgpu_kernel)) void k(void) {}",
          "-c -nogpulib -mcpu=" + chip);
  }
  gcc("app", R"(__asm__(".pushsection .hip_fatbin,\"a\"; .incbin \"gfx90a\";"
                        ".incbin \"gfx10-3-generic\"; .popsection");
                int main(void) { return 0; })");
  EXPECT_THAT(needs("app"), Contains("amd_code gfx10-3-generic gfx90a"));
  EXPECT_THAT(needs("gfx90a"), Contains("amd_code gfx90a?"));
  EXPECT_TRUE(AmdCode::parse("gfx10-3-generic")->suits(*GfxTarget::parse("gfx1036")));
  EXPECT_FALSE(AmdCode::parse("gfx10-3-generic")->suits(*GfxTarget::parse("gfx1010")));
}

bool suits(std::string_view code, int major, int minor) {
  return CudaCode::parse(code).value().suits(Version::of(major, minor));
}

TEST(CudaCode, AgreesWithWhatRanOnAnH100) {
  for (const auto* code : {"sm_90", "sm_90a", "compute_80", "compute_90a"}) {
    EXPECT_TRUE(suits(code, 9, 0)) << code;
  }
  for (const auto* code : {"sm_80", "sm_89", "sm_100f", "compute_100"}) {
    EXPECT_FALSE(suits(code, 9, 0)) << code;
  }
}

TEST(CudaCode, KeepsToItsGenerationUnlessItIsPlainPtx) {
  EXPECT_TRUE(suits("sm_80", 8, 9));
  EXPECT_FALSE(suits("sm_86", 8, 0));
  EXPECT_TRUE(suits("compute_100f", 10, 3));
  EXPECT_FALSE(suits("compute_100f", 12, 0));
  EXPECT_FALSE(suits("sm_100a", 10, 3));
  EXPECT_TRUE(suits("compute_50", 12, 0));
  EXPECT_EQ(cuda_for_ptx(Version::of(8, 7)), Version::of(12, 8));
  EXPECT_EQ(cuda_for_ptx(Version::of(6, 4)), Version::of(10, 1));
}

}  // namespace
}  // namespace hostfit::test
