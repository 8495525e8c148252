#include "hostfit/plan_classes/lint.hpp"

#include "plan_classes/judging.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

using LintCases = std::vector<std::pair<std::string, std::string>>;

std::string tag(std::string_view name, const auto& value) {
  return fmt::format("<{0}>{1}</{0}>", name, value);
}

/// Each finding as "severity code fix | message".
std::string findings_on(const std::string& tags, Dialect dialect = Dialect::corrected) {
  std::string found;
  for (const LintFinding& each : lint_classes("\n\n" + class_file(tags), dialect)) {
    EXPECT_EQ(each.line, 3) << tags;
    if (each.code == "misleading-name" && tags != tag("gpu_type", "nvidia")) continue;
    found +=
        fmt::format("{} {} {} | {}\n", to_string(each.severity), each.code, each.fix, each.message);
  }
  return found;
}

void expect_findings(const LintCases& cases, Dialect dialect = Dialect::corrected) {
  for (const auto& [tags, expected] : cases)
    EXPECT_THAT(findings_on(tags, dialect), HasSubstr(expected)) << tags;
}

const std::string on_nvidia = "<gpu_type>nvidia</gpu_type>";
const std::string on_cuda = on_nvidia + "<cuda/>";

TEST(Lint, NamesEachKindOfMistakeWithItsLineAndFix) {
  expect_findings({
      {"<min_cpus>2</min_cpus>", "error unknown-tag did you mean <min_ncpus>?"},
      {"<os_regex>(a</os_regex>", "error bad-regex"},
      {"<opencl/><min_opencl_version>1.2</min_opencl_version>", "error bad-value write 102"},
      {"<opencl/><min_opencl_version>12</min_opencl_version>",
       "warning wrong-unit did you mean 102?"},
      {"<opencl/><min_opencl_version>120</min_opencl_version>", "warning wrong-unit write 102"},
      {"<opencl/><min_opencl_version>0102</min_opencl_version>", "error octal write 102"},
      {on_nvidia + "<min_gpu_ram_mb>4294967296</min_gpu_ram_mb>",
       "error wrong-unit did you mean 4096?"},
      {"<nthreads_cmdline/>", "warning threads"},
      {"<min_batch>3</min_batch><max_batch>2</max_batch>", "error min-above-max"},
      {on_nvidia + "<min_cuda_version>9000</min_cuda_version>", "warning no-effect"},
      {"<gpu_type>cuda</gpu_type>", "error no-host did you mean nvidia?"},
      {"<gpu_type>amd</gpu_type><opencl/><without_opencl/>", "error no-host"},
      {"<gpu_type>amd</gpu_type><min_driver_version>10040000</min_driver_version>",
       "warning driver-number"},
      {on_nvidia, "warning misleading-name"},
      {"<docker>", "error unclosed-tag write <docker/>"},
      {"<docker/", "error stray-tag mend its brackets"},
      {"<any_of>docker/><wsl/></any_of>", "error stray-tag mend its brackets"},
      {"<!-- <docker/>", "error unclosed-tag end it with -->"},
      {"<any_of><all_of><min_batch>3</min_batch><max_batch>2</max_batch></all_of></any_of>",
       "error min-above-max"},
      {"<docker/><none_of><docker/></none_of>", "error no-host"},
      {"<infeasible_random>1</infeasible_random>", "error no-host"},
      {on_nvidia + "<gpu_peak_flops_scale>0</gpu_peak_flops_scale>", "error no-host"},
      {"<gpu_type>fpga</gpu_type><min_driver_version>10000</min_driver_version>", "error no-host"},
      {"<cpu_feature>sse4</cpu_feature>", "error feature-spelling write sse4_1"},
      {"<any_of><max_threads>2</max_threads></any_of>", "error misplaced-tag"},
      {"<min_driver>1.2</min_driver>", "error no-effect"},
      {"<extends>nothing</extends>", "error bad-extends"},
      {"<cmdline>{cpus}</cmdline>", "warning placeholder"},
      {"</plan_class><plan_class><name>c</name>", "error duplicate-name"},
  });
}

TEST(Lint, SuggestsTheCpuFeatureThatWasMeant) {
  for (const auto& [word, fix] : LintCases{{"axv2", "avx2"},
                                           {"avx_2", "avx2"},
                                           {"SEE2", "sse2"},
                                           {"sse4-2", "sse4_2"},
                                           {"avx521f", "avx512f"},
                                           {"noen", "neon"},
                                           {"popcount", "popcnt"}}) {
    EXPECT_THAT(findings_on(tag("cpu_feature", word)),
                HasSubstr("error feature-spelling did you mean " + fix + "?"));
  }
  expect_findings(
      {{tag("cpu_feature", "quantum_mul"), "warning feature-spelling"},
       {tag("any_of", tag("cpu_feature", "aesni")), "error feature-spelling write aes"}});
}

TEST(Lint, FindsRegexesThatMissWhatClientsSend) {
  expect_findings({
      {tag("cpu_vendor_regex", "intel"),
       "error regex-misses letter case counts, and they send \"GenuineIntel\""},
      {tag("cpu_vendor_regex", "Zilog"), "warning regex-misses most send GenuineIntel"},
      {tag("cpu_vendor_regex", "^Intel"), "regex-misses"},
      {tag("cpu_vendor_regex", "GenuineIntle"), "error regex-misses did you mean GenuineIntel?"},
      {tag("cpu_vendor_regex", "Ryzen"), "use <cpu_model_regex>"},
      {tag("cpu_model_regex", "AuthenticAMD"), "use <cpu_vendor_regex>"},
      {tag("cpu_model_regex", "xeon"), "warning regex-misses letter case"},
      {tag("cpu_model_regex", "Intel(R) Xeon"), "put \\ before each bracket"},
      {tag("os_regex", "Linux"), "does not say Linux on Ubuntu"},
      {tag("os_regex", "^.*linux.*$"), "does not say Linux on Ubuntu"},
      {tag("os_regex", "Windows"), "never says Windows"},
      {tag("os_regex", "ubuntu"), "letter case"},
      {tag("os_name_regex", "macOS"), "write Darwin"},
      {tag("os_name_regex", "^Windows"), "Microsoft Windows 11"},
      {tag("gpu_type_regex", "AMD"), "write ATI"},
      {on_nvidia + tag("device_name_regex", "geforce"), "letter case"},
  });
}

TEST(Lint, FindsNumbersInAnotherUnitOrEncoding) {
  expect_findings({
      {on_cuda + tag("min_cuda_version", 1210), "write 12010 for 12.1"},
      {on_cuda + tag("min_cuda_version", 1020), "write 10020 for 10.2"},
      {on_cuda + tag("min_cuda_version", 11800), "write 11080 for 11.8"},
      {on_cuda + tag("max_cuda_version", 12002), "write 12020 for 12.2"},
      {on_cuda + tag("min_cuda_version", 121), "did you mean 12010?"},
      {on_cuda + tag("min_cuda_version", 12), "did you mean 12000?"},
      {on_nvidia + tag("min_nvidia_compcap", 750), "write 705 for 7.5"},
      {on_nvidia + tag("min_nvidia_compcap", 120), "write 1200 for 12.0"},
      {on_nvidia + tag("min_nvidia_compcap", 8060), "error wrong-unit did you mean 806?"},
      {on_nvidia + tag("min_driver_version", 535104), "write 53599"},
      {on_nvidia + tag("min_driver_version", 525), "did you mean 52500?"},
      {on_nvidia + tag("min_driver", 52560), "error wrong-unit write 525.60"},
      {on_nvidia + tag("min_driver", "31.0.15.3623"), "nvidia-smi"},
      {on_nvidia + tag("min_gpu_ram_mb", 24), "did you mean 24576?"},
      {on_nvidia + tag("min_gpu_ram_mb", 4194304), "did you mean 4096?"},
      {tag("min_os_version", 120000), "write 210000 for macOS 12"},
      {tag("min_os_version", 101500), "write 190000 for macOS 10.15"},
      {tag("min_os_version", 100000), "write 1000000000 for Windows 10"},
      {tag("min_os_version", 19045), "write 1001904500"},
      {tag("min_os_version", 1100000000), "error wrong-unit write 1002200000"},
      {tag("min_android_version", 26), "write 80000 for Android 8.0"},
      {tag("min_libc_version", 2310), "error wrong-unit did you mean 231?"},
      {tag("min_core_client_version", 802000), "error wrong-unit did you mean 80200?"},
  });
}

TEST(Lint, FindsBoundsOnNvidiasCardsThatRuleEachOtherOut) {
  for (const std::string& tags : {
           tag("min_cuda_version", 12000) + tag("max_driver_version", 47099),
           tag("min_cuda_version", 12000) + tag("max_driver", 470),
           tag("max_cuda_version", 10020) + tag("min_driver", "525.60"),
           tag("min_driver", 550) + tag("max_driver_version", 53599),
           tag("min_cuda_version", 12000) + tag("max_nvidia_compcap", 307),
           tag("min_driver_version", 59000) + tag("max_nvidia_compcap", 601),
           tag("min_nvidia_compcap", 809) + tag("max_cuda_version", 11040),
           tag("min_nvidia_compcap", 1200) + tag("max_driver", 550),
           "<opencl/>" + tag("min_opencl_version", 300) + tag("max_driver", 390),
           "<opencl/>" + tag("min_opencl_version", 102) + tag("max_nvidia_compcap", 201),
       }) {
    EXPECT_THAT(findings_on(on_cuda + tags), HasSubstr("error no-host")) << tags;
  }
  expect_findings({{tag("extends", "cuda23") + tag("min_driver", 470), "error no-host"}});
}

TEST(Lint, FindsWhatNoMachineHas) {
  const std::string opencl = on_nvidia + "<opencl/>";
  const std::string avx2 = tag("cpu_feature", "avx2");
  const std::string on_apple = tag("gpu_type", "apple_gpu");
  expect_findings({
      {avx2 + tag("cpu_feature", "neon"), "different kinds of CPU"},
      {tag("min_x86_64_level", 3) + tag("cpu_feature", "asimd"), "different kinds of CPU"},
      {tag("os_name_regex", "^Linux$"), "misses \"Linux Ubuntu\""},
      {tag("os_name_regex", "Windows$"), "warning regex-misses remove the $"},
      {opencl + tag("opencl_extension", "fp64"),
       "error extension-spelling did you mean cl_khr_fp64?"},
      {opencl + tag("opencl_extension", "cl_khr_fp46"), "did you mean cl_khr_fp64?"},
      {opencl + tag("opencl_extension", "CL_KHR_FP16"), "did you mean cl_khr_fp16?"},
      {tag("gpu_type", "radeon"), "error no-host did you mean amd?"},
      {tag("gpu_type", "GeForce"), "error no-host did you mean nvidia?"},
      {opencl + tag("opencl_driver", "amd"), "error no-host name the driver"},
      {"<wsl/>" + tag("os_name_regex", "Linux"), "error no-host remove <os_name_regex>"},
      {on_apple + tag("min_metal_support", 30), "error wrong-unit did you mean 3?"},
  });
  for (const std::string& sound :
       {tag("cpu_feature", "aes") + tag("cpu_feature", "neon"),
        tag("any_of", avx2 + tag("cpu_feature", "neon")), tag("min_x86_64_level", 2) + avx2,
        tag("os_name_regex", "^Linux"), tag("os_name_regex", "^Darwin$"),
        opencl + tag("opencl_extension", "cl_khr_fp16"),
        opencl + tag("opencl_extension", "cl_amd_fp64"), opencl + tag("opencl_driver", "pocl"),
        "<wsl/>" + tag("os_name_regex", "Windows 11"), on_apple + tag("min_metal_support", 3)}) {
    EXPECT_EQ(findings_on(sound), "") << sound;
  }
}

TEST(Lint, IsQuietOnSoundClasses) {
  for (const std::string& tags : {
           std::string("<docker/> a note <!-- <wsl/> -->"),
           tag("extends", "ati14") + tag("min_driver_version", 10041000),
           tag("host_summary_regex", "CUDA\\|GeForce"),
           tag("cpu_vendor_regex", "Intel|AMD") +
               tag("cpu_model_regex", "i[357]-1[0-9]{4}|Xeon Gold"),
           tag("os_regex", "Linux Mint") + tag("os_name_regex", "Linux"),
           tag("os_regex", "Linux|Ubuntu"),
           tag("cpu_feature", "avx512_vp2intersect"),
           tag("cpu_feature", "asimdhp"),
           tag("min_os_version", 210000),
           tag("min_os_version", 20632),
           tag("min_os_version", 603960000),
           tag("max_os_version", 1099999999),
           on_cuda + tag("min_cuda_version", 11040) + tag("max_cuda_version", 11999) +
               tag("max_driver_version", 47099) + tag("max_nvidia_compcap", 399),
           on_cuda + tag("min_cuda_version", 13000) + tag("min_nvidia_compcap", 705) +
               tag("min_driver", "580.65"),
           on_nvidia + "<opencl/>" + tag("max_opencl_version", 101) + tag("min_driver", 390),
       }) {
    EXPECT_EQ(findings_on(tags), "") << tags;
  }
  EXPECT_THAT(lint_classes(class_file("<nthreads_cmdline/><max_threads>x</max_threads>")),
              testing::SizeIs(1));
}

TEST(Lint, KnowsEveryFeatureThatRecordedHostsReport) {
  for (const auto& file : files_in(source_path("tests/data/golden/hosts"))) {
    const Host host = read_host_file(file);
    for (const std::string_view word : split_words(host.cpu.features)) {
      if (word == "rdrandsyscall") continue;
      EXPECT_THAT(findings_on(tag("cpu_feature", word)), testing::Not(HasSubstr("error"))) << word;
    }
  }
}

TEST(LintForBoinc, SaysWhatItsSchedulerWouldDo) {
  const std::string avx = tag("cpu_feature", "avx");
  expect_findings(
      {
          {tag("extends", "opencl_nvidia"), "send this NVIDIA GPU build as a CPU app"},
          {tag("extends", "opencl_nvidia"), "into the class: <gpu_type>nvidia</gpu_type>"},
          {tag("extends", "mt"), "apply neither the conditions nor the usage of \"mt\""},
          {tag("none_of", avx), "require just what this group rules out"},
          {tag("any_of", avx + "<docker/>"), "require all of them"},
          {on_nvidia + tag("min_driver", 525), "send the app to hosts that fail this condition"},
          {tag("opencl_driver", "pocl"), "would not even ask for OpenCL"},
          {tag("cmdline", "-x"), "pass the app none of these arguments"},
          {tag("refusal_message", "No."), "warning boinc-ignores"},
          {tag("host_summary_regex", "x"), "up to server release 1.4"},
          {tag("gpu_type", "apple"), "send this Apple GPU build as a CPU app"},
          {tag("gpu_type", "fpga") + "<opencl/>", "never counts OpenCL"},
          {tag("gpu_type", "intel") + tag("min_gpu_ram_mb", 256), "refuse every host"},
          {on_nvidia + tag("ngpus", -1) + tag("gpu_ram_used_mb", 500), "nearly the whole card"},
          {tag("cpu_feature", "AVX2"), "error feature-spelling write avx2"},
          {tag("min_batch", "1<!-- x -->6"), "drop or cut this <min_batch>"},
          {tag("cpu_model_regex", "&#x58;eon"), "leave \"&#x58;\" as it stands"},
          {tag("os_regex", "("), "refuses every class of the file"},
      },
      Dialect::boinc_exact);
  EXPECT_THAT(lint_classes("\xEF\xBB\xBF" + class_file(""), Dialect::boinc_exact).at(0).message,
              HasSubstr("byte-order mark"));
}

TEST(LintForBoinc, ItsTagsForAStockClassJudgeAlikeOrItSaysWhatIsLost) {
  std::vector<Host> hosts;
  for (const auto& file : files_in(source_path("tests/data/golden/hosts")))
    hosts.push_back(read_host_file(file));
  const auto fix_for = [](const char* name) {
    for (const LintFinding& each :
         lint_classes(class_file(tag("extends", name)), Dialect::boinc_exact)) {
      if (each.code == "boinc-ignores") return each.fix;
    }
    return std::string();
  };
  for (const char* name : {"mt",
                           "nci",
                           "sse3",
                           "opencl_cpu",
                           "opencl_cpu_102",
                           "opencl_cpu_intel",
                           "opencl_cpu_amd",
                           "opencl_cpu_pocl",
                           "opencl_nvidia",
                           "opencl_amd",
                           "opencl_intel_gpu",
                           "opencl_apple_gpu",
                           "cuda",
                           "cuda23",
                           "cuda_fermi",
                           "ati",
                           "ati13amd",
                           "ati13ati",
                           "ati14",
                           "vbox32",
                           "vbox32_hwaccel",
                           "vbox64",
                           "vbox64_mt",
                           "wsl"}) {
    const std::string fix = fix_for(name);
    if (contains(fix, "is then lost: ")) continue;
    ASSERT_THAT(fix, HasSubstr("into the class: <")) << name;
    for (const Host& host : hosts) {
      const Answer stock = ask(name, host);
      const Answer pasted = ask(fix.substr(fix.find('<')), host);
      ASSERT_EQ(pasted.outcome, stock.outcome) << name;
      EXPECT_EQ(pasted.usage.avg_ncpus, stock.usage.avg_ncpus) << name;
      if (stock.passes()) {
        EXPECT_EQ(trim(pasted.cmdline), trim(stock.cmdline)) << name;
      }
    }
  }
  EXPECT_THAT(fix_for("mt"), testing::EndsWith("<nthreads_cmdline/>"));
  EXPECT_THAT(fix_for("vbox64_mt"), HasSubstr("<nthreads_cmdline/>"));
  EXPECT_THAT(fix_for("opencl_cpu_intel"), HasSubstr("lost: opencl_driver \"intel\""));
}

TEST(LintForBoinc, IsQuietOnWhatBothReadAlike) {
  for (const std::string& tags :
       {on_cuda + tag("min_cuda_version", 12000) + tag("min_gpu_ram_mb", 2048),
        tag("min_ncpus", "<!-- a -->2 <!-- b -->") + tag("max_threads", 8)}) {
    EXPECT_EQ(findings_on(tags, Dialect::boinc_exact), "") << tags;
  }
  const std::string example =
      contents_of(source_path("tests/data/golden/projects/virtual-lab/plan_class_spec.xml"));
  EXPECT_THAT(lint_classes(example, Dialect::boinc_exact), IsEmpty());
}

}  // namespace
}  // namespace hostfit::test
