#include <array>

#include "fleet/synthetic/tables.hpp"

namespace hostfit::server::synthetic {
namespace {

constexpr FeatureSet x86_64{
    nullptr,
    "fpu vme de pse tsc msr pae mce cx8 apic sep mtrr pge mca cmov pat pse36 clflush mmx fxsr sse "
    "sse2 ht syscall nx lm pni cx16",
    "constant_tsc rep_good nopl cpuid aperfmperf monitor lahf_lm"};
constexpr FeatureSet core2{&x86_64, "dts acpi ss tm pbe ssse3 sse4_1 vmx tm2",
                           "arch_perfmon pebs bts dtes64 ds_cpl est xtpr pdcm dtherm"};
constexpr FeatureSet nehalem{&core2, "sse4_2 popcnt",
                             "rdtscp xtopology nonstop_tsc ssbd ibrs ibpb stibp tpr_shadow "
                             "flexpriority ept vpid ida flush_l1d"};
constexpr FeatureSet goldmont{&nehalem, "aes movbe rdrand fsgsbase smep",
                              "pclmulqdq xsave rdseed smap clflushopt sha_ni erms arat"};
constexpr FeatureSet sandy_bridge{&nehalem, "aes avx",
                                  "pclmulqdq pcid x2apic tsc_deadline_timer xsave xsaveopt arat"};
constexpr FeatureSet ivy_bridge{&sandy_bridge, "f16c rdrand fsgsbase smep", "cpuid_fault erms"};
constexpr FeatureSet haswell{&ivy_bridge, "fma movbe bmi1 avx2 bmi2",
                             "pdpe1gb sdbg abm ept_ad tsc_adjust invpcid md_clear"};
constexpr FeatureSet skylake{&haswell, "adx",
                             "art 3dnowprefetch rdseed smap clflushopt intel_pt xsavec xgetbv1 "
                             "xsaves hwp hwp_notify hwp_epp arch_capabilities"};
constexpr FeatureSet skylake_server{&skylake, "avx512f avx512dq avx512cd avx512bw avx512vl",
                                    "dca clwb pku ospke cqm rdt_a"};
constexpr FeatureSet tiger_lake{&skylake_server, "avx512ifma avx512vbmi",
                                "sha_ni umip avx512_vbmi2 gfni vaes vpclmulqdq avx512_vnni "
                                "avx512_bitalg avx512_vpopcntdq rdpid fsrm"};
constexpr FeatureSet alder_lake{&skylake, "",
                                "clwb sha_ni avx_vnni umip pku ospke waitpkg gfni vaes vpclmulqdq "
                                "rdpid movdiri movdir64b fsrm serialize arch_lbr ibt"};
constexpr FeatureSet k10{&x86_64, "popcnt svm sse4a osvw ibs skinit wdt page1gb rdtscp",
                         "mmxext fxsr_opt nonstop_tsc extd_apicid cmp_legacy extapic cr8_legacy "
                         "abm misalignsse 3dnowprefetch hw_pstate vmmcall npt lbrv nrip_save"};
constexpr FeatureSet amd_avx{&k10, "ssse3 fma sse4_1 sse4_2 aes f16c avx bmi1 tce topoext",
                             "pclmulqdq xsave perfctr_core perfctr_nb cpb arat tsc_scale "
                             "vmcb_clean flushbyasid decodeassists pausefilter pfthreshold"};
constexpr FeatureSet piledriver{&amd_avx, "xop fma4 tbm lwp", ""};
constexpr FeatureSet zen{&amd_avx, "movbe rdrand fsgsbase avx2 smep bmi2",
                         "rdseed adx smap clflushopt sha_ni xsaveopt xsavec xgetbv1 clzero irperf "
                         "xsaveerptr avic vgif overflow_recov succor smca ssbd ibpb"};
constexpr FeatureSet zen3{&zen, "", "clwb erms invpcid umip pku vaes vpclmulqdq rdpid rdpru fsrm"};
constexpr FeatureSet zen4{&zen3, "avx512f avx512dq avx512ifma avx512cd avx512bw avx512vl",
                          "avx512_bf16 avx512vbmi avx512_vbmi2 gfni avx512_vnni avx512_bitalg "
                          "avx512_vpopcntdq"};
constexpr FeatureSet armv7{
    nullptr, "half thumb fastmult vfp edsp neon vfpv3 tls vfpv4 idiva idivt vfpd32 lpae", ""};
constexpr FeatureSet armv8{nullptr, "fp asimd evtstrm crc32 cpuid", ""};
constexpr FeatureSet armv8_2{
    &armv8, "aes pmull sha1 sha2 atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp", ""};
constexpr FeatureSet unlisted{};

constexpr std::string_view intel_cpu = "GenuineIntel";
constexpr std::string_view amd_cpu = "AuthenticAMD";
using enum Machine;

// clang-format off
constexpr auto cpus = std::to_array<CpuModel>({
  {10, pc, 2008, intel_cpu, "Intel(R) Core(TM)2 Duo CPU E8400 @ 3.00GHz", "Family 6 Model 23", 2, 2, 3.0, &core2},
  {8, pc, 2009, intel_cpu, "Intel(R) Core(TM) i7 CPU 920 @ 2.67GHz", "Family 6 Model 26", 4, 8, 2.8, &nehalem},
  {22, pc, 2011, intel_cpu, "Intel(R) Core(TM) i5-2500K CPU @ 3.30GHz", "Family 6 Model 42", 4, 4, 3.6, &sandy_bridge},
  {14, pc, 2012, intel_cpu, "Intel(R) Xeon(R) CPU E5-2670 0 @ 2.60GHz", "Family 6 Model 45", 16, 32, 2.9, &sandy_bridge},
  {32, pc, 2012, intel_cpu, "Intel(R) Core(TM) i7-3770 CPU @ 3.40GHz", "Family 6 Model 58", 4, 8, 3.9, &ivy_bridge, "Intel(R) HD Graphics 4000"},
  {48, pc, 2014, intel_cpu, "Intel(R) Core(TM) i7-4790 CPU @ 3.60GHz", "Family 6 Model 60", 4, 8, 4.2, &haswell, "Intel(R) HD Graphics 4600"},
  {22, pc, 2016, intel_cpu, "Intel(R) Xeon(R) CPU E5-2680 v4 @ 2.40GHz", "Family 6 Model 79", 28, 56, 3.3, &haswell},
  {46, pc, 2015, intel_cpu, "Intel(R) Core(TM) i5-6500 CPU @ 3.20GHz", "Family 6 Model 94", 4, 4, 4.1, &skylake, "Intel(R) HD Graphics 530"},
  {14, pc, 2017, intel_cpu, "Intel(R) Celeron(R) J4105 CPU @ 1.50GHz", "Family 6 Model 122", 4, 4, 2.1, &goldmont, "Intel(R) UHD Graphics 600"},
  {50, pc, 2017, intel_cpu, "Intel(R) Core(TM) i7-8700 CPU @ 3.20GHz", "Family 6 Model 158", 6, 12, 4.7, &skylake, "Intel(R) UHD Graphics 630"},
  {10, pc, 2017, intel_cpu, "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz", "Family 6 Model 85", 40, 80, 3.6, &skylake_server},
  {42, pc, 2020, intel_cpu, "Intel(R) Core(TM) i5-10400 CPU @ 2.90GHz", "Family 6 Model 165", 6, 12, 4.6, &skylake, "Intel(R) UHD Graphics 630"},
  {40, pc, 2020, intel_cpu, "11th Gen Intel(R) Core(TM) i5-1135G7 @ 2.40GHz", "Family 6 Model 140", 4, 8, 4.3, &tiger_lake, "Intel(R) Iris(R) Xe Graphics"},
  {38, pc, 2022, intel_cpu, "12th Gen Intel(R) Core(TM) i5-12400F", "Family 6 Model 151", 6, 12, 5.0, &alder_lake},
  {42, pc, 2022, intel_cpu, "13th Gen Intel(R) Core(TM) i7-13700K", "Family 6 Model 183", 16, 24, 5.4, &alder_lake, "Intel(R) UHD Graphics 770"},
  {16, pc, 2023, intel_cpu, "Intel(R) N100", "Family 6 Model 190", 4, 4, 3.2, &alder_lake, "Intel(R) UHD Graphics"},
  {8, pc, 2010, amd_cpu, "AMD Phenom(tm) II X6 1090T Processor", "Family 16 Model 10", 6, 6, 2.9, &k10},
  {18, pc, 2012, amd_cpu, "AMD FX(tm)-8350 Eight-Core Processor", "Family 21 Model 2", 8, 8, 3.0, &piledriver},
  {30, pc, 2018, amd_cpu, "AMD Ryzen 7 2700X Eight-Core Processor", "Family 23 Model 8", 8, 16, 4.6, &zen},
  {56, pc, 2019, amd_cpu, "AMD Ryzen 5 3600 6-Core Processor", "Family 23 Model 113", 6, 12, 4.8, &zen},
  {8, pc, 2019, amd_cpu, "AMD EPYC 7702 64-Core Processor", "Family 23 Model 49", 64, 128, 3.8, &zen},
  {34, pc, 2021, amd_cpu, "AMD Ryzen 7 5700G with Radeon Graphics", "Family 25 Model 80", 8, 16, 5.2, &zen3, "AMD Radeon(TM) Graphics"},
  {52, pc, 2020, amd_cpu, "AMD Ryzen 9 5950X 16-Core Processor", "Family 25 Model 33", 16, 32, 5.5, &zen3},
  {44, pc, 2022, amd_cpu, "AMD Ryzen 9 7950X 16-Core Processor", "Family 25 Model 97", 16, 32, 6.3, &zen4},
  {16, pc, 2024, amd_cpu, "AMD Ryzen 7 9700X 8-Core Processor", "Family 26 Model 68", 8, 16, 7.0, &zen4},
  {8, intel_mac, 2014, intel_cpu, "Intel(R) Core(TM) i5-4690 CPU @ 3.50GHz", "x86 Family 6 Model 60", 4, 4, 4.2, &haswell, "Intel(R) HD Graphics 4600"},
  {14, intel_mac, 2018, intel_cpu, "Intel(R) Core(TM) i7-8700B CPU @ 3.20GHz", "x86 Family 6 Model 158", 6, 12, 5.0, &skylake, "Intel(R) UHD Graphics 630"},
  {18, apple_silicon, 2020, "Apple", "Apple M1", "", 8, 8, 4.0, &unlisted, "Apple M1"},
  {10, apple_silicon, 2023, "Apple", "Apple M2 Pro", "", 12, 12, 4.5, &unlisted, "Apple M2 Pro"},
  {12, apple_silicon, 2024, "Apple", "Apple M4", "", 10, 10, 5.6, &unlisted, "Apple M4"},
  {6, arm_board, 2015, "ARM", "ARMv7 Processor rev 5 (v7l)", "", 4, 4, 0.5, &armv7},
  {18, arm_board, 2019, "ARM", "BCM2835 [Impl 0x41 Arch 8 Variant 0x0 Part 0xd08 Rev 3]", "", 4, 4, 1.9, &armv8},
  {12, arm_board, 2023, "ARM", "BCM2712 [Impl 0x41 Arch 8 Variant 0x4 Part 0xd0b Rev 1]", "", 4, 4, 3.1, &armv8_2},
  {6, phone, 2014, "ARM", "ARMv7 Processor rev 1 (v7l)", "", 4, 4, 0.9, &armv7},
  {14, phone, 2020, "ARM", "AArch64 Processor rev 14 (aarch64)", "", 8, 8, 2.4, &armv8_2, "QUALCOMM Adreno(TM)"},
  {12, phone, 2022, "ARM", "AArch64 Processor rev 0 (aarch64)", "", 8, 8, 2.7, &armv8_2, "Mali-G710"},
});

constexpr std::string_view win32 = "windows_intelx86";
constexpr std::string_view win64 = "windows_x86_64";
constexpr std::string_view linux32 = "i686-pc-linux-gnu";
constexpr std::string_view linux64 = "x86_64-pc-linux-gnu";
constexpr std::string_view linux_arm = "arm-unknown-linux-gnueabihf";
constexpr std::string_view mac64 = "x86_64-apple-darwin";
constexpr std::string_view android_arm = "arm-android-linux-gnu";
using enum Os;

constexpr auto systems = std::to_array<OsRelease>({
  {20, windows, pc, 2000, 2010, "Microsoft Windows XP", "Professional x86 Edition, Service Pack 3, (05.01.2600.00)", win32},
  {15, windows, pc, 2000, 2012, "Microsoft Windows 7", "Home Premium x86 Edition, Service Pack 1, (06.01.7601.00)", win32},
  {55, windows, pc, 2000, 2015, "Microsoft Windows 7", "Professional x64 Edition, Service Pack 1, (06.01.7601.00)", win64, win32},
  {15, windows, pc, 2011, 2015, "Microsoft Windows 8.1", "Core x64 Edition, (06.03.9600.00)", win64, win32},
  {190, windows, pc, 2000, 2022, "Microsoft Windows 10", "Professional x64 Edition, (10.00.19045.00)", win64, win32},
  {80, windows, pc, 2000, 2021, "Microsoft Windows 10", "Core x64 Edition, (10.00.19044.00)", win64, win32},
  {150, windows, pc, 2017, 2030, "Microsoft Windows 11", "Professional x64 Edition, (10.00.22631.00)", win64, win32},
  {210, windows, pc, 2017, 2030, "Microsoft Windows 11", "Core x64 Edition, (10.00.26100.00)", win64, win32},
  {8, gnu_linux, pc, 2000, 2010, "Linux Debian", "Debian GNU/Linux 10 (buster) [4.19.0-{}-686-pae|libc 2.28]", linux32},
  {10, gnu_linux, pc, 2000, 2019, "Linux CentOS Linux", "CentOS Linux 7 (Core) [3.10.0-1160.{}.1.el7.x86_64|libc 2.17]", linux64, linux32},
  {14, gnu_linux, pc, 2000, 2019, "Linux Ubuntu", "Ubuntu 18.04.6 LTS [4.15.0-{}-generic|libc 2.27]", linux64, linux32},
  {24, gnu_linux, pc, 2000, 2021, "Linux Ubuntu", "Ubuntu 20.04.6 LTS [5.4.0-{}-generic|libc 2.31]", linux64, linux32},
  {52, gnu_linux, pc, 2000, 2030, "Linux Ubuntu", "Ubuntu 22.04.5 LTS [5.15.0-{}-generic|libc 2.35]", linux64, linux32},
  {50, gnu_linux, pc, 2000, 2030, "Linux Ubuntu", "Ubuntu 24.04.1 LTS [6.8.0-{}-generic|libc 2.39]", linux64},
  {40, gnu_linux, pc, 2000, 2030, "Linux Debian", "Debian GNU/Linux 12 (bookworm) [6.1.0-{}-amd64|libc 2.36]", linux64, linux32},
  {28, gnu_linux, pc, 2000, 2030, "Linux Linuxmint", "Linux Mint 21.3 [5.15.0-{}-generic|libc 2.35]", linux64, linux32},
  {12, gnu_linux, pc, 2012, 2030, "Linux Fedora Linux", "Fedora Linux 41 [6.12.{}-200.fc41.x86_64|libc 2.40]", linux64},
  {12, gnu_linux, pc, 2012, 2030, "Linux Arch Linux", "Arch Linux [6.12.{}-arch1-1|libc 2.40]", linux64, linux32},
  {4, freebsd, pc, 2000, 2030, "FreeBSD", "14.1-RELEASE-p{}", "x86_64-pc-freebsd"},
  {10, macos, intel_mac, 2000, 2030, "Darwin", "19.6.0", mac64},
  {10, macos, intel_mac, 2000, 2030, "Darwin", "20.6.0", mac64},
  {25, macos, intel_mac, 2018, 2030, "Darwin", "23.6.0", mac64},
  {4, macos, apple_silicon, 2000, 2021, "Darwin", "21.6.0", "arm64-apple-darwin", mac64},
  {10, macos, apple_silicon, 2000, 2023, "Darwin", "23.6.0", "arm64-apple-darwin", mac64},
  {20, macos, apple_silicon, 2000, 2030, "Darwin", "24.3.0", "arm64-apple-darwin", mac64},
  {10, gnu_linux, arm_board, 2000, 2015, "Linux Raspbian", "Raspbian GNU/Linux 11 (bullseye) [5.15.{}-v7+|libc 2.31]", linux_arm},
  {10, gnu_linux, arm_board, 2016, 2030, "Linux Debian", "Debian GNU/Linux 12 (bookworm) [6.6.{}+rpt-rpi-v8|libc 2.36]", "aarch64-unknown-linux-gnu", linux_arm},
  {10, android, phone, 2000, 2015, "Android", "3.4.{} (Android 6.0.1)", android_arm},
  {10, android, phone, 2016, 2021, "Android", "4.19.{}-perf (Android 11)", "aarch64-android-linux-gnu", android_arm},
  {15, android, phone, 2016, 2030, "Android", "5.10.{}-android13-4 (Android 14)", "aarch64-android-linux-gnu", android_arm},
});
// clang-format on

}  // namespace

std::span<const CpuModel> cpu_models() { return cpus; }
std::span<const OsRelease> os_releases() { return systems; }

}  // namespace hostfit::server::synthetic
