#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "client/windows/wine.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;
using namespace testing;

constexpr std::string_view vendors_key = R"(HKEY_LOCAL_MACHINE\SOFTWARE\Khronos\OpenCL\Vendors)";
constexpr std::string_view control_set = R"(HKEY_LOCAL_MACHINE\System\CurrentControlSet)";

std::string gpu_script(std::string_view name, std::string_view more = {}) {
  return fmt::format(R"({}
    platform
      CL_PLATFORM_NAME = {}'s platform
      CL_PLATFORM_VENDOR = NVIDIA Corporation
      CL_PLATFORM_VERSION = OpenCL 3.0 CUDA 12.4
      device
        CL_DEVICE_TYPE = 4
        CL_DEVICE_NAME = {}
        CL_DEVICE_VENDOR = NVIDIA Corporation
        CL_DEVICE_VERSION = OpenCL 3.0 CUDA
        CL_DEVICE_MAX_COMPUTE_UNITS = 28
        CL_DEVICE_GLOBAL_MEM_SIZE = 12884901888
  )",
                     more, name, name);
}

std::string in_reg_file(const std::string& path) {
  return '"' + replaced(path, "\\", "\\\\") + '"';
}

/// A REG_MULTI_SZ, which is how most drivers write their DLL.
std::string as_list_of_strings(const std::string& path) {
  std::vector<int> bytes;
  for (const char16_t unit : fs::path(path).u16string() + u'\0' + u'\0') {
    bytes.insert(bytes.end(), {unit & 0xff, unit >> 8});
  }
  return fmt::format("hex(7):{:02x}", fmt::join(bytes, ","));
}

class WindowsClient : public Test {
 protected:
  void TearDown() override {
    wine().edit_registry(
        fmt::format("[-{0}]\n[-{1}\\Enum\\PCI]\n[-{1}\\Enum\\SWD]", vendors_key, control_set));
  }

  static const Wine& wine() { return Wine::shared(); }

  /// Puts a fake driver into the user's profile, and gives its Windows path.
  std::string install(const std::string& name, std::string_view script) {
    const fs::path file = wine().profile() / mark / "Pilote 驱动" / (name + ".dll");
    install_fake_driver(file, script);
    fs::copy_file(windows_build("test-bin/fake-app.exe"), file.string() + ".exe");
    return fmt::format(R"(C:\users\{}\{}\Pilote 驱动\{}.dll)", Wine::user, mark, name);
  }

  static void add_to_vendors(const std::vector<std::string>& libraries, int value = 0) {
    std::string lines = fmt::format("[{}]\n", vendors_key);
    for (const std::string& library : libraries) {
      lines += fmt::format("{}=dword:{:08x}\n", in_reg_file(library), value);
    }
    wine().edit_registry(lines);
  }

  /// Installs a device of the class `kind`, whose driver's key holds `values`.
  static void add_device(std::string_view id, std::string_view kind, std::string_view facts,
                         std::string_view values) {
    wine().edit_registry(fmt::format(R"([{0}\Enum\{1}]
"ClassGUID"="{2}"
"Driver"="{2}\\0042"
{3}
[-{0}\Control\Class\{2}\0042]
[{0}\Control\Class\{2}\0042]
{4})",
                                     control_set, id, kind, facts, values));
  }

  static void add_adapter(std::string_view values) {
    constexpr std::string_view facts = R"("DeviceDesc"="NVIDIA GeForce RTX 3060"
"HardwareID"="PCI\\VEN_10DE&DEV_2503&CC_030000"
"Service"="nvlddmkm")";
    add_device(R"(PCI\VEN_10DE&DEV_2503\4&2283F625&0&0019)",
               "{4D36E968-E325-11CE-BFC1-08002BE10318}", facts, values);
  }

  Finished hostfit(std::vector<std::string> words) {
    words.insert(words.begin(), wine().program("hostfit"));
    return wine().run(words, launch);
  }

  Host detect(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"detect", "--json"});
    const Finished done = hostfit(flags);
    EXPECT_EQ(done.status, 0) << done.err;
    return read_host(done.out, "detect's output");
  }

  static const DriverReport& report_on(const Host& host, const std::string& library) {
    const auto found = std::ranges::find(host.drivers, library, &DriverReport::library);
    return host.drivers.at(found - host.drivers.begin());
  }

  TempDir folder;
  std::string mark = folder.path().filename();  ///< In the command line of all that a test starts.
  Launch launch{.folder = folder.path()};
};

TEST_F(WindowsClient, NeedsOnlyDllsThatWindowsHas) {
  const std::vector<fs::path> programs = files_in(wine().package(), ".exe");
  EXPECT_THAT(programs, SizeIs(4));
  for (const fs::path& name : programs) {
    const std::string headers = run({"x86_64-w64-mingw32-objdump", "-p", name}).out;
    std::vector<std::string> libraries;
    for (const std::string_view line : split(headers, '\n')) {
      if (contains(line, "DLL Name:")) libraries.push_back(to_lower(split_words(line).back()));
    }
    EXPECT_THAT(libraries, Contains("kernel32.dll")) << name;
    EXPECT_THAT(libraries, Each(MatchesRegex("(advapi32|bcrypt|cfgmgr32|crypt32|kernel32|msvcrt|"
                                             "ntdll|setupapi|user32|ws2_32).dll")))
        << name;
  }
}

TEST_F(WindowsClient, ProgramTakenAloneFromTheZipBlamesNoDriver) {
  fs::copy(wine().program("hostfit"), folder.path());
  const Finished done = wine().run({folder / "hostfit.exe", "doctor"});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("hostfit-probe.exe: is missing; unpack the whole zip"));
}

TEST_F(WindowsClient, DescribesTheMachineAsTheLinuxClientDoes) {
  const Host host = detect({"--no-verify"});
  const Host native =
      read_host(run({program_path("hostfit"), "detect", "--no-verify", "--format", "json"},
                    {.environment = {{"OCL_ICD_VENDORS", folder.path()}}})
                    .out,
                "the Linux client's output");
  EXPECT_EQ(host.os_name, "Microsoft Windows 10");
  EXPECT_THAT(host.os_version, MatchesRegex(R"(.*x64 Edition, \(10\.00\.[0-9]{5}\.00\))"));
  EXPECT_THAT(hostfit({"detect", "--no-verify"}).out, HasSubstr("Microsoft Windows 10"));
  EXPECT_EQ(host.platforms.at(0), "windows_x86_64");
  EXPECT_EQ(host.cpu.vendor, native.cpu.vendor);
  EXPECT_THAT(host.cpu.model,
              StartsWith(native.cpu.model.substr(0, native.cpu.model.find(" Stepping"))));
  for (const std::string_view feature : split_words(
           "sse2 pni ssse3 sse4_1 sse4_2 sse4a popcnt aes pclmulqdq avx avx2 fma f16c bmi1 bmi2 "
           "abm movbe cx16 lahf_lm lm syscall rdrand adx sha_ni avx512f avx512bw avx512cd avx512dq "
           "avx512vl avx512_vnni avx512vbmi gfni vaes")) {
    EXPECT_EQ(contains_word(host.cpu.features, feature),
              contains_word(native.cpu.features, feature))
        << feature;
  }
  // Wine does not pass a control group's limits on.
  EXPECT_GE(host.cpu.count, native.cpu.count);
  EXPECT_GE(host.memory.value().value, 0.99 * native.memory.value().value);
}

TEST_F(WindowsClient, FindsVirtualBoxAndWsl2) {
  wine().edit_registry(R"([HKEY_LOCAL_MACHINE\SOFTWARE\Oracle\VirtualBox]
"Version"="%VER%"
"VersionExt"="7.0.14"
[HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Lxss\{1}]
"DistributionName"="Debian"
"Flags"=dword:0000000f
"State"=dword:00000001
[HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Lxss\{2}]
"DistributionName"="On WSL 1"
"Flags"=dword:00000007
"State"=dword:00000001)");
  const Host host = detect({"--no-verify"});
  EXPECT_EQ(host.virtualbox_version, "7.0.14");
  EXPECT_THAT(host.wsl, ElementsAre(Field(&WslDistro::name, "Debian")));
}

TEST_F(WindowsClient, ProvesTheDriversOfEachPlaceOnce) {
  const std::string of_adapter = install("adapter", gpu_script("Adapter"));
  add_adapter("\"OpenCLDriverName\"=" + in_reg_file(of_adapter));
  add_to_vendors(
      {install("vendor", gpu_script("Vendor", "on load = print")), to_lower(of_adapter)});
  add_to_vendors({install("off", gpu_script("Off"))}, 1);
  launch.environment["OCL_ICD_FILENAMES"] = install("variable", gpu_script("Variable"));
  const Host host = detect();
  EXPECT_THAT(host.drivers, SizeIs(3));
  ASSERT_THAT(host.gpus, ElementsAre(Field(&Gpu::name, "Variable"), Field(&Gpu::name, "Adapter"),
                                     Field(&Gpu::name, "Vendor")));
  for (const Gpu& gpu : host.gpus) EXPECT_EQ(gpu.opencl.at(0).verified, true) << gpu.name;
  EXPECT_EQ(host.gpus[1].opencl[0].icd, of_adapter);
  EXPECT_TRUE(host.cpu.fpops);
  EXPECT_TRUE(fs::exists(wine().data_folder() / "cache/proofs.json"));
}

TEST_F(WindowsClient, DriverOfASoftwareComponentIsFound) {
  const std::string library = install("component", gpu_script("Component"));
  add_adapter("");
  add_device(R"(SWD\DriverEnum\OpenCL)", "{5C4C3332-344D-483C-8739-259E934C9CC8}", "",
             "\"OpenCLDriverName\"=" + as_list_of_strings(library));
  EXPECT_THAT(detect({"--no-verify"}).drivers, ElementsAre(Field(&DriverReport::library, library)));
}

TEST_F(WindowsClient, BadDriversCostOnlyThemselves) {
  const std::string crashes = install("crashes", gpu_script("A", "on load = crash"));
  const std::string exits = install("exits", gpu_script("B", "on clGetDeviceIDs = exit"));
  const std::string fails =
      install("fails", gpu_script("C", "on clBuildProgram = CL_OUT_OF_RESOURCES"));
  const std::string text = Wine::path_of(folder.write("text.dll", std::string(4096, 'x')));
  const std::string gone = R"(C:\gone\driver.dll)";
  add_to_vendors({crashes, exits, fails, text, gone, install("sound", gpu_script("Sound"))});
  const Host host = detect();
  EXPECT_EQ(report_on(host, crashes).status, DriverStatus::crashed);
  EXPECT_THAT(report_on(host, crashes).detail, HasSubstr("access violation"));
  EXPECT_EQ(report_on(host, exits).status, DriverStatus::crashed);
  EXPECT_EQ(report_on(host, text).detail, text + " is no 64-bit DLL");
  EXPECT_EQ(report_on(host, gone).detail, gone + " does not exist");
  ASSERT_THAT(host.gpus, SizeIs(2));
  EXPECT_EQ(host.gpus[0].opencl.at(0).error, "CL_OUT_OF_RESOURCES");
  EXPECT_EQ(host.gpus[1].opencl.at(0).verified, true);
}

TEST_F(WindowsClient, DriverThatHangsIsEndedAtTheTimeLimit) {
  add_to_vendors({install("hangs", gpu_script("A", "on load = hang"))});
  EXPECT_EQ(detect({"--timeout", "1"}).drivers.at(0).status, DriverStatus::timeout);
}

TEST_F(WindowsClient, WhatADriverStartsEndsWithItsProbe) {
  add_to_vendors({install("starts", gpu_script("A", "on load = daemon"))});
  EXPECT_THAT(detect({"--no-verify"}).gpus, SizeIs(1));
  EXPECT_THAT(files_in(wine().profile() / mark, ".pids"), SizeIs(1));
  EXPECT_TRUE(eventually([&] { return !Wine::runs(mark); }));
}

TEST_F(WindowsClient, ProbeEndsWhenTheClientIsKilled) {
  add_to_vendors({install("hangs", gpu_script("A", "on load = hang"))});
  const Process client = wine().start({wine().program("hostfit"), "detect", "--timeout", "600"});
  ASSERT_TRUE(eventually([&] { return !files_in(wine().profile() / mark, ".pids").empty(); }));
  EXPECT_TRUE(Wine::runs(mark));
  kill(client.id(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return !Wine::runs(mark); }));
}

TEST_F(WindowsClient, DriverThatAnOldLoaderOverlooksIsMarkedHidden) {
  const std::string library = install("a", gpu_script("A"));
  add_adapter("\"OpenCLDriverName\"=" + in_reg_file(library));
  EXPECT_THAT(hostfit({"doctor", "--no-verify"}).out, HasSubstr("drivers_conflict"));
  EXPECT_TRUE(detect({"--no-verify"}).drivers.at(0).hidden);
  add_to_vendors({library});
  EXPECT_FALSE(detect({"--no-verify"}).drivers.at(0).hidden);
}

TEST_F(WindowsClient, LayerOverDirect3dNeitherDoublesNorDisplacesANativeDriver) {
  const std::string native = install("nvopencl64", gpu_script("GeForce RTX 3060", "gflops = 10"));
  const std::string layer = install("OpenCLOn12", R"(
    gflops = 100
    platform
      CL_PLATFORM_NAME = OpenCLOn12
      CL_PLATFORM_VENDOR = Microsoft
      CL_PLATFORM_VERSION = OpenCL 3.0 D3D12 Implementation
      CL_DEVICE_TYPE = 4
      CL_DEVICE_VENDOR = Microsoft
      CL_DEVICE_VERSION = OpenCL 3.0 D3D12 Implementation
      CL_DEVICE_MAX_COMPUTE_UNITS = 1
      CL_DEVICE_GLOBAL_MEM_SIZE = 12884901888
      device
        CL_DEVICE_NAME = NVIDIA GeForce RTX 3060
        CL_DEVICE_VENDOR_ID = 4318
      device
        CL_DEVICE_NAME = Microsoft Basic Render Driver
        CL_DEVICE_VENDOR_ID = 5140
  )");
  add_to_vendors({native});
  launch.environment["OCL_ICD_FILENAMES"] = layer;  // So it is listed first.
  const Host host = detect();
  ASSERT_THAT(host.gpus, ElementsAre(Field(&Gpu::vendor, Vendor::nvidia)));
  const std::vector<OpenclDevice>& routes = host.gpus[0].opencl;
  ASSERT_THAT(routes,
              ElementsAre(Field(&OpenclDevice::icd, native), Field(&OpenclDevice::icd, layer)));
  EXPECT_EQ(routes[1].verified, true);

  // Where OpenCL.dll overlooks the layer, the machine still has no problem.
  launch.environment.erase("OCL_ICD_FILENAMES");
  add_adapter("\"OpenCLDriverName\"=" + in_reg_file(layer));
  const Finished done = hostfit({"doctor"});
  EXPECT_EQ(done.status, 0) << done.out;
  EXPECT_THAT(done.out, HasSubstr("drivers_conflict"));
}

TEST_F(WindowsClient, NoDriverCountsWithoutALoader) {
  add_to_vendors({install("a", gpu_script("A"))});
  launch.environment["WINEDLLOVERRIDES"] = "opencl=d";
  EXPECT_THAT(detect().gpus, IsEmpty());
  const Json findings = Json::parse(hostfit({"doctor", "--json"}).out).at("findings");
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].at("code"), "no_loader");
}

TEST_F(WindowsClient, MachineWithNoDriverHasNoProblem) {
  const Finished done = hostfit({"doctor"});
  EXPECT_EQ(done.status, 0);
  EXPECT_THAT(done.out, HasSubstr("no_opencl"));
}

TEST_F(WindowsClient, DoctorNamesTheCardAndItsCommandMendsTheRegistry) {
  add_adapter("");
  add_to_vendors({R"(C:\Program Files\Gone\gone.dll)"});
  const Finished done = hostfit({"doctor", "--json"});
  EXPECT_EQ(done.status, 1);
  const Json findings = Json::parse(done.out).at("findings");
  EXPECT_EQ(findings.at(0).at("code"), "icd_points_nowhere");
  EXPECT_EQ(findings.at(1).at("code"), "no_driver");
  EXPECT_THAT(findings[1].at("message").get<std::string>(),
              HasSubstr("NVIDIA GeForce RTX 3060 (10de:2503"));

  const fs::path script = folder.write("mend.bat", findings[0].at("command").get<std::string>());
  EXPECT_EQ(wine().run({"cmd", "/c", Wine::path_of(script)}).status, 0);
  EXPECT_THAT(hostfit({"doctor"}).out, Not(HasSubstr("icd_points_nowhere")));
}

TEST_F(WindowsClient, CaptureNamesNobodyAndReplaysAlikeOnBothSystems) {
  add_adapter("");
  add_to_vendors({install("a", gpu_script("A", "on clCreateContext = crash"))});
  const std::string name = "ma machine 机器 𠮷.json";
  // A path that starts with a slash is no flag.
  ASSERT_EQ(hostfit({"capture", folder / name}).status, 0);
  EXPECT_THAT(contents_of(folder / name),
              AllOf(HasSubstr("Pilote 驱动"), Not(HasSubstr("Zoë")), Not(HasSubstr("2283F625"))));
  for (const char* command : {"detect", "doctor"}) {
    const Finished on_windows = hostfit({command, "--from", name});
    EXPECT_THAT(on_windows.out, HasSubstr("access violation")) << on_windows.err;
    EXPECT_EQ(on_windows.out, run({program_path("hostfit"), command, "--from", name}, launch).out);
  }
}

TEST_F(WindowsClient, FileIsReplacedOnceAnotherProgramLetsGoOfIt) {
  const Process scanner =
      wine().start({windows_build("test-bin/fake-app.exe"), "hold", "c.json"}, launch);
  ASSERT_TRUE(eventually([&] { return fs::exists(folder / "c.json"); }));
  const Finished done = hostfit({"capture", "--no-verify", "c.json"});
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(contents_of(folder / "c.json"), HasSubstr("cpuid"));
}

TEST_F(WindowsClient, CaptureFromLinuxReplays) {
  launch.environment["OCL_ICD_VENDORS"] = folder.path();
  ASSERT_EQ(run({program_path("hostfit"), "capture", "--no-verify", "c.json"}, launch).status, 0);
  EXPECT_THAT(detect({"--from", folder / "c.json"}).os_name, StartsWith("Linux"));
  launch.input = contents_of(folder / "c.json");
  EXPECT_THAT(detect({"--from", "-"}).os_name, StartsWith("Linux"));
}

}  // namespace
}  // namespace hostfit::test
