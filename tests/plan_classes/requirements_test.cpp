#include <string>
#include <utility>
#include <vector>

#include "hostfit/plan_classes/inspection.hpp"
#include "judging.hpp"

namespace hostfit::test {
namespace {

std::string element_of(const std::string& name, const std::string& inside) {
  return "<" + name + ">" + inside + "</" + name + ">";
}

TEST(Requirements, UseTheWordsThatVolunteersKnow) {
  const std::string cuda = "<gpu_type>nvidia</gpu_type><cuda/>";
  const std::string sse3 = element_of("cpu_feature", "pni");
  const std::string avx512 = element_of("cpu_feature", "avx512f");
  const std::vector<std::pair<std::string, std::string>> cases{
      {element_of("min_os_version", "220000"), "macOS 13 or later"},
      {element_of("min_os_version", "51000"), "Linux kernel 5.10.0 or later"},
      {element_of("min_os_version", "1001904500"), "Windows 10 (build 19045) or later"},
      {element_of("min_os_version", "1002200000"), "Windows 11 or later"},
      {element_of("max_os_version", "601000000"), "Windows 7 or earlier"},
      {cuda + element_of("min_nvidia_compcap", "500"),
       "a GeForce GTX 750, or the 900 series and later (compute capability 5.0)"},
      {cuda + element_of("min_nvidia_compcap", "600"),
       "the GeForce 10 series and later (compute capability 6.0)"},
      {cuda + element_of("max_nvidia_compcap", "699"),
       "the GeForce 10 series and earlier (compute capability 6.99 at most)"},
      {cuda + element_of("min_cuda_version", "12000"), "NVIDIA driver 525 or later (CUDA 12.0)"},
      {cuda + element_of("min_driver_version", "52560"), "driver 525.60 or later"},
      {element_of("min_x86_64_level", "3"), "a CPU with AVX2 (x86-64 level 3)"},
      {sse3, "a CPU with SSE3"},
      {element_of("none_of", sse3 + avx512), "neither a CPU with SSE3 nor a CPU with AVX-512F"},
      {element_of("any_of", avx512 + element_of("all_of", sse3 + element_of("min_ncpus", "8"))),
       "either a CPU with AVX-512F, or (both a CPU with SSE3 and a machine with at least 8 CPUs)"},
  };
  for (const auto& [tags, words] : cases) {
    const auto plan_class = ClassSet::read(class_file(tags), "f.xml", Dialect::corrected).find("c");
    EXPECT_THAT(requirements(*plan_class),
                testing::Contains(testing::Field(&Requirement::text, words)))
        << requirements(*plan_class).back().text;
  }
}

TEST(Requirements, ReasonsUseThemToo) {
  const Host mac{.cpu = {.features = "sse2"}, .os_name = "Darwin", .os_version = "21.6.0"};
  EXPECT_EQ(
      ask(element_of("min_os_version", "220000"), mac).why,
      "min_os_version: OS version is macOS 12 (Darwin 21.6.0); it must be macOS 13 or later\n");
  EXPECT_EQ(ask(element_of("cpu_feature", "pni"), mac).why,
            "cpu_feature: CPU feature SSE3 (pni) is missing\n");
}

}  // namespace
}  // namespace hostfit::test
