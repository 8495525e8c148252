#include "client/doctor/staged_machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "detect/interpret.hpp"
#include "doctor/diagnosis.hpp"
#include "harness/process.hpp"
#include "system/describe.hpp"

namespace hostfit::client {
namespace {

/// Stands in for sudo. It runs only programs that it can keep within the staged root.
constexpr std::string_view rooted_sudo = R"(sudo() {
  for word; do shift; case $word in /*) word=$ROOT$word; esac; set -- "$@" "$word"; done
  case $1 in
    systemctl | ldconfig) ;;
    usermod) shift; /usr/sbin/usermod --prefix "$ROOT" "$@" ;;
    mkdir | tee | sed | mv | rm | ln | chmod) "$@" ;;
    *) return 1 ;;
  esac
}
)";

std::vector<Finding> examine(const std::shared_ptr<const System>& system, const RawMachine& raw) {
  Detection detection = interpret(describe_system(*system), raw);
  detection.system = system;
  return diagnose(detection, inspect_system(*system));
}

RawDevice& add_device(RawDriver& driver, Answers answers) {
  answers["CL_DEVICE_VERSION"] = "OpenCL 1.2";
  return driver.listing.platforms.back().devices.emplace_back(
      RawDevice{std::move(answers), {{"verified", ""}}});
}

}  // namespace

StagedMachine::StagedMachine() {
  for (const DriverVariable& variable : driver_variables) {
    const std::string name(variable.name);
    if (const char* const value = std::getenv(name.c_str())) hidden_variables_[name] = value;
    unsetenv(name.c_str());
  }
  root.write("etc/os-release", "ID=debian\n");
  root.write("usr/lib/x86_64-linux-gnu/libOpenCL.so.1", "");
  root.write("usr/share/misc/pci.ids",
             "10de  NVIDIA Corporation\n\t0656  G96 [GeForce GT 120]\n"
             "\t13c0  GM204 [GeForce GTX 980]\n\t2204  GA102 [GeForce RTX 3090]\n");
}

StagedMachine::~StagedMachine() {
  for (const auto& [name, value] : hidden_variables_) setenv(name.c_str(), value.c_str(), 1);
}

void StagedMachine::add_card(const std::string& address, const std::string& ids,
                             const std::string& driver) {
  const std::string folder = "sys/bus/pci/devices/" + address;
  root.write(folder + "/class", "0x030000\n");
  root.write(folder + "/vendor", "0x" + ids.substr(0, 4) + '\n');
  root.write(folder + "/device", "0x" + ids.substr(5) + '\n');
  if (driver.empty()) return;
  std::filesystem::create_symlink("../../drivers/" + driver, root / (folder + "/driver"));
  const int number = cards_++;
  root.write(fmt::format("{}/drm/renderD{}/dev", folder, 128 + number), "");
  root.write(fmt::format("dev/dri/renderD{}", 128 + number), "");
  if (driver == "amdgpu") root.write("dev/kfd", "");
  if (driver != "nvidia") return;
  root.write(fmt::format("proc/driver/nvidia/gpus/{}/information", address),
             fmt::format("Model: \t NVIDIA H200\nDevice Minor: \t {}\n", number));
  root.write(fmt::format("dev/nvidia{}", number), "");
  root.write("dev/nvidiactl", "");
  root.write("dev/nvidia-uvm", "");
}

RawDriver& StagedMachine::add_driver(const std::string& icd, const std::string& library,
                                     const std::string& platform) {
  root.write("etc/OpenCL/vendors/" + icd, library + '\n');
  RawDriver& driver = drivers.emplace_back(RawDriver{"/etc/OpenCL/vendors/" + icd, library});
  driver.listing.platforms.push_back({{{"CL_PLATFORM_NAME", platform}}});
  return driver;
}

RawDevice& StagedMachine::add_cpu(RawDriver& driver, const std::string& name) {
  return add_device(driver, {{"CL_DEVICE_TYPE", "2"}, {"CL_DEVICE_NAME", name}});
}

RawDevice& StagedMachine::add_gpu(RawDriver& driver, const std::string& vendor,
                                  const std::string& name) {
  return add_device(
      driver, {{"CL_DEVICE_TYPE", "4"}, {"CL_DEVICE_VENDOR", vendor}, {"CL_DEVICE_NAME", name}});
}

void StagedMachine::add_pocl() {
  add_cpu(add_driver("pocl.icd", "libpocl.so.2", "Portable Computing Language"), "cpu-haswell");
}

std::vector<Finding> StagedMachine::findings() const {
  RawMachine machine = raw;
  machine.drivers.assign(drivers.begin(), drivers.end());
  const std::shared_ptr<const System> live(new System(System::live(root.path(), given)));
  const std::shared_ptr<const System> replay(new System(System::replay(capture_system(*live))));
  std::vector<Finding> found = examine(live, machine);
  // A capture gives each project a number in place of its address.
  const std::vector<Finding> replayed = examine(replay, machine);
  const auto is_alike = [](const Finding& one, Finding other) {
    if (other.message.find("project-") != std::string::npos) other.message = one.message;
    return one == other;
  };
  EXPECT_TRUE(std::ranges::equal(found, replayed, is_alike));
  for (const Finding& finding : found) EXPECT_NE(finding.remedy.advice, "") << finding.message;
  return found;
}

std::vector<std::string> StagedMachine::verdicts() const {
  std::vector<std::string> lines;
  for (const Finding& finding : findings()) {
    lines.push_back(fmt::format("{} {}", to_string(finding.severity), to_string(finding.code)));
  }
  return lines;
}

std::string StagedMachine::words_of(Code code) const {
  std::string words;
  for (const Finding& finding : findings()) {
    if (finding.code != code) continue;
    words += fmt::format("{}\n{}\n{}\n{}\n", finding.message, finding.remedy.advice,
                         finding.remedy.command, finding.detail);
  }
  return words;
}

void StagedMachine::follow(Code code) const {
  int followed = 0;
  for (const Finding& finding : findings()) {
    if (finding.code != code) continue;
    const std::string& command = finding.remedy.command;
    ASSERT_THAT(command, testing::HasSubstr("sudo "));
    const test::Finished run = test::run({"/bin/sh", "-c", std::string(rooted_sudo) + command},
                                         {.environment = {{"ROOT", root.path()}}});
    EXPECT_EQ(run.status, 0) << command << '\n' << run.err;
    ++followed;
  }
  EXPECT_GT(followed, 0);
}

}  // namespace hostfit::client
