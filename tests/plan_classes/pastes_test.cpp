#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "judging.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;

std::string text_of_paste(const std::string& name) {
  return contents_of(source_path("tests/data/pastes/" + name));
}

void expect_outcomes(const std::string& paste,
                     const std::vector<std::pair<std::string, Outcome>>& cases) {
  const Host host = read_host(paste, "paste");
  for (const auto& [rules, outcome] : cases) {
    const Answer answer = ask(rules, host);
    EXPECT_EQ(to_string(answer.outcome), to_string(outcome)) << rules << "\n" << answer.why;
  }
}

std::string for_nvidia(const std::string& tags) { return "<gpu_type>nvidia</gpu_type>" + tags; }

TEST(PastedHosts, AWholeLogSettlesAllThatItPrints) {
  expect_outcomes(text_of_paste("log-windows-8.2.txt"),
                  {{for_nvidia("<cuda/><min_cuda_version>12000</min_cuda_version>"), Outcome::pass},
                   {for_nvidia("<max_nvidia_compcap>601</max_nvidia_compcap>"), Outcome::fail},
                   {for_nvidia("<min_gpu_ram_mb>8000</min_gpu_ram_mb>"), Outcome::pass},
                   {for_nvidia("<min_gpu_ram_mb>8192</min_gpu_ram_mb>"), Outcome::unknown},
                   {for_nvidia("<opencl/><double_precision_fp/>"), Outcome::unknown},
                   {for_nvidia("<opencl/><opencl_driver>nvidia</opencl_driver>"), Outcome::pass},
                   {"<gpu_type>intel</gpu_type>", Outcome::fail},
                   {"<opencl/>", Outcome::fail},
                   {"<cpu_feature>avx512f</cpu_feature>", Outcome::fail},
                   {"<min_ncpus>7</min_ncpus>", Outcome::pass},
                   {"<min_ncpus>8</min_ncpus>", Outcome::fail},
                   {"<docker/>", Outcome::pass}});
  expect_outcomes(text_of_paste("log-debian-7.20.txt"),
                  {{"<virtualbox/><is64bit/>", Outcome::fail}, {"<opencl/>", Outcome::pass}});
}

TEST(PastedHosts, WhatAPasteLacksIsUnknown) {
  const std::string log = text_of_paste("log-windows-8.2.txt");
  expect_outcomes(log.substr(0, log.find(" svm")),
                  {{"<cpu_feature>avx</cpu_feature>", Outcome::pass},
                   {"<cpu_feature>bmi2</cpu_feature>", Outcome::unknown},
                   {"<min_x86_64_level>2</min_x86_64_level>", Outcome::pass},
                   {"<min_x86_64_level>3</min_x86_64_level>", Outcome::unknown},
                   {"<min_os_version>601000000</min_os_version>", Outcome::unknown},
                   {"<virtualbox/><is64bit/>", Outcome::unknown},
                   {"<host_summary_regex>vbox</host_summary_regex>", Outcome::unknown},
                   {"<docker/>", Outcome::unknown}});
  expect_outcomes(log.substr(0, log.find("OpenCL")),
                  {{for_nvidia("<opencl/><opencl_driver>nvidia</opencl_driver>"), Outcome::unknown},
                   {"<gpu_type>amd</gpu_type>", Outcome::unknown}});
  expect_outcomes(text_of_paste("boinccmd.txt"),
                  {{for_nvidia("<cuda/><min_gpu_ram_mb>5000</min_gpu_ram_mb>"), Outcome::pass},
                   {"<cpu_feature>avx</cpu_feature>", Outcome::unknown},
                   {"<opencl/>", Outcome::unknown}});
  expect_outcomes(text_of_paste("coproc_info.xml"),
                  {{"<gpu_type>amd</gpu_type><opencl/><double_precision_fp/>", Outcome::pass},
                   {"<gpu_type>intel</gpu_type>", Outcome::fail},
                   {"<min_ncpus>2</min_ncpus>", Outcome::unknown}});
}

TEST(PastedHosts, ACardThatBoincIgnoresIsNotCalledMissing) {
  const Host host = read_host(text_of_paste("log-windows-8.2.txt"), "paste");
  const Answer answer = ask("<gpu_type>amd</gpu_type><opencl/>", host);
  EXPECT_EQ(answer.why, "gpu_type: an AMD GPU is there, but BOINC does not use it\n");
  EXPECT_THAT(answer.way_out, HasSubstr("remove the entry in BOINC's cc_config.xml"));
}

TEST(SoftwareRenderer, IsNoDriverForTheCpu) {
  Host host = read_host(text_of_paste("coproc_info.xml"), "paste");
  EXPECT_EQ(ask("<opencl/>", host).why, "opencl: an OpenCL driver for the CPU is missing\n");
  EXPECT_TRUE(ask("<opencl/>", host, Dialect::boinc_exact).passes());
  // The way out tries a driver whose device has the CPU's name.
  host = recorded_host("anonymous-platform-gtx970");
  host.gpus.clear();
  host.opencl_cpu_prop.clear();
  host.cpu.model = "llvmpipe";
  EXPECT_EQ(ask("<opencl/>", host).way_out, "");
}

}  // namespace
}  // namespace hostfit::test
