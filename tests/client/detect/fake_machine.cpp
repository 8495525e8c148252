#include "client/detect/fake_machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/platforms.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::test {

namespace fs = std::filesystem;

FakeMachine::FakeMachine(std::string_view name, const std::vector<std::string>& only)
    : FakeMachine() {
  constexpr std::string_view mark = "\ndriver: ";
  const std::string text =
      contents_of(source_path(fmt::format("tests/data/machines/{}.txt", name)));
  for (std::size_t start = text.find(mark); start != std::string::npos;) {
    start += mark.size();
    const std::size_t end = text.find(mark, start);
    const std::string script = text.substr(start, end - start);
    const std::string driver = script.substr(0, script.find('\n'));
    if (only.empty() || std::ranges::count(only, driver) > 0) add_driver(driver, script);
    start = end;
  }
}

void FakeMachine::add_icd(const std::string& name, std::string_view text) const {
  folder.write("vendors/" + name + ".icd", text);
}

void FakeMachine::settle_cache() const {
  std::string text = contents_of(cache_file());
  constexpr std::string_view mark = "\"disturbed\"";
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
    text.replace(at, mark.size(), "\"settled\"");
  }
  write_file(cache_file(), text);
}

std::vector<std::string> FakeMachine::notes_of(const std::string& name,
                                               std::string_view kind) const {
  const std::string file = fmt::format("{}.{}", library_of(name), kind);
  const std::string text = fs::exists(file) ? contents_of(file) : "";
  const std::vector<std::string_view> lines = split_words(text);
  return {lines.begin(), lines.end()};
}

Host FakeMachine::detect(std::vector<std::string> flags) const {
  flags.insert(flags.begin(), {"detect", "--format", "json"});
  const Finished finished = hostfit(std::move(flags));
  if (finished.status != 0) throw std::runtime_error(finished.err);
  return read_host(finished.out, "detect's output");
}

std::string two_gpus(std::string_view lines, std::string_view first_lines) {
  return fmt::format(
      "CL_PLATFORM_NAME = Acme\nCL_DEVICE_TYPE = 4\nCL_DEVICE_GLOBAL_MEM_SIZE = 1073741824\n{}\n"
      "platform\ndevice\nCL_DEVICE_NAME = first\n{}\ndevice\nCL_DEVICE_NAME = second\n",
      lines, first_lines);
}

const DriverReport& report_of(const Host& host, std::string_view driver_name) {
  for (const DriverReport& report : host.drivers) {
    if (fs::path(report.icd).stem() == driver_name) return report;
  }
  throw std::runtime_error(fmt::format("no driver is called {}", driver_name));
}

const OpenclDevice& cpu_device(const Host& host, Driver driver) {
  const auto found = std::ranges::find(host.opencl_cpu_prop, driver, driver_of);
  if (found != host.opencl_cpu_prop.end()) return *found;
  throw std::runtime_error(fmt::format("{} offers no CPU", to_string(driver)));
}

testing::AssertionResult tells_of_crash(const Host& host, std::string_view text,
                                        std::string_view start) {
  const bool under_wine = os_named(host.os_name) == Os::windows;
  const std::string expected =
      std::string(start) +
      (under_wine ? "crashed (0xc0000005: access violation)" : "crashed (SIGSEGV)");
  // Wine and qemu print a line of their own at a crash, which follows as the driver's last words.
  const bool may_go_on = under_wine || HOSTFIT_EMULATED != 0;
  if (may_go_on ? text.starts_with(expected) : text == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" is not \"" << expected << '"';
}

bool is_running(const std::string& process_id) {
  // A dead process that nobody has reaped yet has no program.
  std::error_code ignored;
  return fs::exists("/proc/" + process_id + "/exe", ignored);
}

}  // namespace hostfit::test
