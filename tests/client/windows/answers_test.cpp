#include <gmock/gmock.h>

#include "detect/interpret.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/output.hpp"
#include "hostfit/plan_classes/engine.hpp"
#include "system/describe.hpp"
#include "system/windows/drivers.hpp"

// Machines that Wine cannot play, as the answers that Windows and their drivers would give.
namespace hostfit::client {
namespace {

using namespace testing;

class WindowsMachine : public Test {
 protected:
  void add_driver(const std::string& library, const std::string& maker,
                  std::vector<Answers> devices) {
    RawPlatform platform{{{"CL_PLATFORM_NAME", library}, {"CL_PLATFORM_VENDOR", maker}}};
    for (Answers& answers : devices) {
      answers.insert({{"CL_DEVICE_TYPE", "4"}, {"CL_DEVICE_VENDOR", maker}});
      platform.devices.push_back({std::move(answers)});
    }
    raw.drivers.push_back({library, library, {.platforms = {platform}}});
  }

  /// Microsoft's layer names itself as the vendor, and gives the card's maker by number.
  static Answers layered(const std::string& name, unsigned maker) {
    return {{"CL_DEVICE_NAME", name},
            {"CL_DEVICE_VENDOR_ID", std::to_string(maker)},
            {"CL_DEVICE_VERSION", "OpenCL 3.0 D3D12 Implementation"}};
  }

  [[nodiscard]] Detection detection() const {
    const std::shared_ptr<const System> system(new System(System::replay(answers)));
    Detection found = interpret(describe_system(*system), raw);
    found.system = system;
    return found;
  }

  [[nodiscard]] std::string doctor() const {
    const Detection found = detection();
    const Inspection inspection = inspect_system(*found.system);
    std::string text = findings_as_json(found.host, inspection.boinc, diagnose(found, inspection));
    for (const char* linux_word :
         {"sudo", ".icd", "OCL_ICD_VENDORS", "taskset", "RUSTICL", "PoCL"}) {
      EXPECT_THAT(text, Not(HasSubstr(linux_word)));
    }
    return text;
  }

  /// What a class with these tags makes of the host.
  static Verdict judge(const HostFacts& facts, const std::string& tags, Dialect dialect) {
    const ClassSet classes = ClassSet::read(
        "<plan_classes><plan_class><name>c</name>" + tags + "</plan_class></plan_classes>", "test",
        dialect);
    return evaluate(*classes.find("c"), facts, {});
  }

  const std::string installation = R"(registry SOFTWARE\Microsoft\Windows NT\CurrentVersion\)";
  const std::string loader = R"(exists %SystemRoot%\System32\OpenCL.dll)";
  SystemRecord answers{{"windows", "10 0 22631"},
                       {installation + "ProductName", "Windows 10 Pro"},
                       {installation + "EditionID", "Professional"},
                       {loader, "yes"}};
  RawMachine raw;
};

TEST_F(WindowsMachine, ReleaseIsNamedByItsBuild) {
  EXPECT_EQ(detection().host.os_name, "Microsoft Windows 11");
  EXPECT_EQ(detection().host.os_version, "Professional x64 Edition, (10.00.22631.00)");
  answers["windows"] = "10 0 19045";
  EXPECT_EQ(detection().host.os_name, "Microsoft Windows 10");
  answers["windows"] = "10 0 26100";
  answers[installation + "ProductName"] = "Windows Server 2025 Datacenter";
  EXPECT_EQ(detection().host.os_name, "Microsoft Windows Server 2025");
  answers[installation + "EditionID"] = "ServerDatacenter";
  EXPECT_EQ(detection().host.os_version, "Datacenter x64 Edition, (10.00.26100.00)");
}

TEST_F(WindowsMachine, PlanClassesReadItsVersionAsBoincDoes) {
  const Host host = detection().host;
  for (const Dialect dialect : {Dialect::corrected, Dialect::boinc_exact}) {
    const auto passes = [&](const std::string& tags) {
      return judge(HostFacts(host, dialect), tags, dialect).outcome == Outcome::pass;
    };
    EXPECT_TRUE(passes("<min_os_version>1002263100</min_os_version>"));
    EXPECT_FALSE(passes("<min_os_version>1002263200</min_os_version>"));
    EXPECT_TRUE(passes(R"(<os_regex>x64 Edition, \(10\.00\.</os_regex>)"));
  }
}

TEST_F(WindowsMachine, LoaderStandsInOnlyWhereNoMakersDriverIsRegistered) {
  const auto registered = [&] { return windows::registered_libraries(System::replay(answers)); };
  answers["d3d12-layer"] = "OpenCLOn12.dll";
  EXPECT_THAT(registered(), ElementsAre("OpenCL.dll"));
  answers["vendors"] = "on amdocl64.dll\n";
  EXPECT_THAT(registered(), ElementsAre("amdocl64.dll", "OpenCLOn12.dll"));
}

TEST_F(WindowsMachine, Offers32BitProgramsOnlyWhereTheyRun) {
  EXPECT_THAT(detection().host.platforms, ElementsAre("windows_x86_64"));
  answers[R"(exists %SystemRoot%\SysWOW64\kernel32.dll)"] = "yes";
  EXPECT_THAT(detection().host.platforms, ElementsAre("windows_x86_64", "windows_intelx86"));
}

TEST_F(WindowsMachine, FeatureCountsOnlyWhenWindowsSavesItsRegisters) {
  answers.insert({{"cpuid 0 0", "7 68747541 444d4163 69746e65"},
                  {"cpuid 1 0", "a60f12 0 10401001 4000000"},
                  {"cpuid 7 0", "0 10020 0 0"},
                  {"cpuid d 1", "f 0 0 0"},  // Past the last leaf.
                  {"xcr0", "e7"}});
  const Cpu cpu = detection().host.cpu;
  EXPECT_EQ(cpu.vendor, "AuthenticAMD");
  EXPECT_THAT(cpu.model, EndsWith("[Family 25 Model 97 Stepping 2]"));
  EXPECT_EQ(cpu.features, "sse2 pni fma movbe avx avx2 avx512f");
  answers["xcr0"] = "7";
  EXPECT_EQ(detection().host.cpu.features, "sse2 pni fma movbe avx avx2");
  answers.erase("xcr0");
  EXPECT_EQ(detection().host.cpu.features, "sse2 pni movbe");
}

TEST_F(WindowsMachine, DamagedAnswersLeaveFactsUnknown) {
  for (const char* verb : {"cpus", "memory", "disk", "cpuid 0 0", "adapters", "vendors"}) {
    answers[verb] = "?\n\t";
  }
  const Host host = detection().host;
  EXPECT_EQ(host.cpu, Cpu{});
  EXPECT_FALSE(host.memory || host.swap || host.disk_free);
  EXPECT_THAT(doctor(), HasSubstr("no_opencl"));
}

TEST_F(WindowsMachine, LayerOverDirect3dNeverDoublesOrDisplacesANativeDriver) {
  Answers renderer = layered("Microsoft Basic Render Driver", 0x1414);
  renderer["CL_DEVICE_TYPE"] = "2";
  add_driver(
      "OpenCLOn12", "Microsoft",
      {layered("NVIDIA GeForce GTX 1060 6GB", 0x10de), layered("AMD Radeon(TM) Graphics", 0x1002),
       layered("NVIDIA GeForce GTX 1060 6GB", 0x10de), renderer});
  const Answers geforce{{"CL_DEVICE_NAME", "GeForce GTX 1060 6GB"}};
  add_driver("nvopencl64.dll", "NVIDIA Corporation", {geforce, geforce});
  add_driver("amdocl64.dll", "Advanced Micro Devices, Inc.", {{{"CL_DEVICE_NAME", "gfx90c"}}});
  const Host host = detection().host;
  EXPECT_THAT(host.opencl_cpu_prop, IsEmpty());
  ASSERT_THAT(host.gpus, SizeIs(3));
  for (const Gpu& gpu : host.gpus) {
    EXPECT_THAT(gpu.opencl, ElementsAre(_, Field(&OpenclDevice::icd, "OpenCLOn12"))) << gpu.name;
  }
  EXPECT_THAT(doctor(), AllOf(HasSubstr("several_drivers"), Not(HasSubstr("\"error\""))));
}

TEST_F(WindowsMachine, ServerChoosesTheNativeDriverEvenIfTheLayerMeasuredFaster) {
  add_driver("OpenCLOn12", "Microsoft", {layered("NVIDIA T400", 0x10de)});
  add_driver("nvopencl64.dll", "NVIDIA Corporation",
             {{{"CL_DEVICE_NAME", "NVIDIA T400"}, {"CL_DEVICE_VERSION", "OpenCL 3.0 CUDA"}}});
  Host host = detection().host;
  for (OpenclDevice& route : host.gpus.at(0).opencl) {
    route.verified = true;
    route.measured_flops = Flops{route.icd == "OpenCLOn12" ? 2e12 : 1e12};
  }
  const HostFacts facts(host, Dialect::corrected);
  const Verdict verdict = judge(facts, "<gpu_type>nvidia</gpu_type><opencl/>", Dialect::corrected);
  ASSERT_EQ(verdict.outcome, Outcome::pass);
  EXPECT_EQ(verdict.opencl->icd, "nvopencl64.dll");
}

TEST_F(WindowsMachine, LayerOverDirect3dServesACardThatHasNoOtherDriver) {
  add_driver("nvopencl64.dll", "NVIDIA Corporation", {{{"CL_DEVICE_NAME", "NVIDIA T400"}}});
  add_driver("OpenCLOn12", "Microsoft",
             {layered("Intel(R) UHD Graphics", 0x8086), layered("NVIDIA T400", 0x10de)});
  EXPECT_THAT(detection().host.gpus,
              ElementsAre(Field(&Gpu::vendor, Vendor::nvidia), Field(&Gpu::vendor, Vendor::intel)));
  EXPECT_THAT(doctor(), HasSubstr("Only Microsoft's layer over Direct3D offers Intel(R) UHD"));
}

TEST_F(WindowsMachine, DoctorSaysWhyNoDriverOffersACard) {
  const auto with = [&](const std::string& problem_and_driver) {
    answers["adapters"] = "0000:01:00.0\t10DE 2503\t" + problem_and_driver + "\tGeForce RTX 3060\n";
    return doctor();
  };
  EXPECT_THAT(with("0\tnvlddmkm"),
              AllOf(HasSubstr("(10de:2503 at 0000:01:00.0)"), HasSubstr("no_driver")));
  EXPECT_THAT(with("0\tBasicDisplay"), HasSubstr("its maker's driver is not installed"));
  EXPECT_THAT(with("14\tnvlddmkm"), HasSubstr("Restart Windows"));
  EXPECT_THAT(with("22\tnvlddmkm"), HasSubstr("Enable it"));
  EXPECT_THAT(with("43\tnvlddmkm"), HasSubstr("problem code 43"));
  add_driver("nvopencl64.dll", "NVIDIA Corporation", {});
  EXPECT_THAT(with("0\tnvlddmkm"), HasSubstr("not among the devices of nvopencl64.dll"));
  answers["service"] = "yes";
  EXPECT_THAT(with("0\tnvlddmkm"), HasSubstr("runs as a service"));
  answers["environment CUDA_VISIBLE_DEVICES"] = "-1";
  EXPECT_THAT(with("0\tnvlddmkm"), HasSubstr("hidden_by_variable"));
}

TEST_F(WindowsMachine, DoctorFindsBoincsFolderAndThatAServiceUsesNoGpu) {
  add_driver("nvopencl64.dll", "NVIDIA Corporation", {{{"CL_DEVICE_NAME", "NVIDIA T400"}}});
  answers[R"(registry SOFTWARE\Space Sciences Laboratory, U.C. Berkeley\BOINC Setup\DATADIR)"] =
      R"(D:\BOINC\)";
  answers[R"(exists D:\BOINC)"] = "yes";
  answers[R"(boinc-config D:\BOINC)"] = "ignore_nvidia_dev\t0\t3\n";
  EXPECT_THAT(doctor(), AllOf(HasSubstr(R"(line 3 of D:\\BOINC\\cc_config.xml)"),
                              Not(HasSubstr("sudo")), Not(HasSubstr("boinc_gpus_off"))));
  answers[R"(registry SYSTEM\CurrentControlSet\Services\BOINC\ImagePath)"] = "boinc.exe";
  EXPECT_THAT(doctor(), AllOf(HasSubstr("boinc_gpus_off"), HasSubstr("Service Install")));
}

TEST_F(WindowsMachine, DoctorNamesFaultsOfTheInstallation) {
  answers.insert({{"vendors", "off a b.dll\noff 100%.dll\n"},
                  {"exists a b.dll", "yes"},
                  {"exists 100%.dll", "yes"},
                  {"cpus", "2 1 8 0"}});
  raw.drivers = {{"x.dll", "x.dll", {DriverStatus::failed, "x.dll needs a DLL that is missing"}},
                 {"y.dll", "y.dll", {DriverStatus::crashed, "crashed"}}};
  EXPECT_THAT(
      doctor(),
      AllOf(HasSubstr("missing_dependency"), HasSubstr("driver_crashed"), HasSubstr("cpus_limited"),
            HasSubstr(R"(/v \"a b.dll\" /t REG_DWORD /d 0 /f)"), Not(HasSubstr(R"(/v \"100%)"))));
}

}  // namespace
}  // namespace hostfit::client
