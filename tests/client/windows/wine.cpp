#include "client/windows/wine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "harness/paths.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view package_name = "hostfit-" HOSTFIT_VERSION "-windows-x64";
/// These parts of Wine would fetch add-ons, write menus, or wait in a debugger.
constexpr std::string_view unwanted_parts = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d";

void require(const Finished& step) {
  if (step.status != 0) throw std::runtime_error("cannot set Wine up: " + step.out + step.err);
}

}  // namespace

fs::path windows_build(std::string_view relative) {
  const char* const folder = std::getenv("HOSTFIT_WINDOWS_BUILD");
  if (folder == nullptr) throw std::runtime_error("run these tests with scripts/test-windows");
  return fs::path(folder) / relative;
}

void install_fake_driver(const fs::path& library, std::string_view script) {
  fs::create_directories(library.parent_path());
  write_file(library.string() + ".txt", script);
  fs::copy_file(windows_build("test-bin/fake-driver.dll"), library,
                fs::copy_options::skip_existing);
}

const Wine& Wine::shared() {
  static const Wine wine;
  return wine;
}

Wine::Wine() : server_({"wineserver", "--foreground", "--persistent=300"}, within({})) {
  // Or else wineboot would start a server of its own.
  eventually([this] { return test::run({"wineserver", "--kill=0"}, within({})).status == 0; });
  require(run({"wineboot", "--init"}));
  require(run({"winecfg", "/v", "win10"}));
  fs::copy_file(windows_build("test-bin/fake-loader.dll"),
                folder_ / "drive_c/windows/system32/opencl.dll",
                fs::copy_options::overwrite_existing);
  const fs::path zip = windows_build(fmt::format("packages/{}.zip", package_name));
  require(test::run({"cmake", "-E", "tar", "xf", zip}, {.folder = profile()}));
}

// It ends every Windows program as it goes.
Wine::~Wine() { server_.stop(SIGINT); }

Launch Wine::within(Launch launch) const {
  // Debian's Wine looks for its server in this folder. With another, it would start a second one,
  // which sees only as much of the registry as the first has saved so far.
  launch.environment["TMPDIR"] = fs::temp_directory_path();
  launch.environment.insert({{"WINEPREFIX", folder_.path()},
                             {"WINEDEBUG", "-all"},
                             {"WINEDLLOVERRIDES", fmt::format("opencl=n;{}", unwanted_parts)},
                             {"DISPLAY", ""},
                             {"USER", std::string(user)},
                             {"LC_ALL", "C.UTF-8"},
                             {"no_proxy", "127.0.0.1,localhost"}});
  return launch;
}

Launch Wine::with_pocl(const TempDir& scratch) {
  scratch.write("vendors/pocl.icd", contents_of("/etc/OpenCL/vendors/pocl.icd"));
  return {.environment = {{"WINEDLLOVERRIDES", fmt::format("opencl=b;{}", unwanted_parts)},
                          {"OCL_ICD_VENDORS", scratch / "vendors"},
                          {"POCL_CACHE_DIR", build_path("pocl-cache")}}};
}

std::string Wine::path_of(const fs::path& path) {
  return "Z:" + replaced(path.string(), "/", "\\");
}

bool Wine::runs(std::string_view mark) {
  return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::path& process) {
    std::string line;
    std::getline(std::ifstream(process / "cmdline"), line);
    return contains(line, mark);
  });
}

fs::path Wine::profile() const { return folder_ / "drive_c/users" / user; }

fs::path Wine::data_folder() const { return profile() / "AppData/Local/hostfit"; }

fs::path Wine::package() const { return profile() / package_name; }

std::string Wine::program(std::string_view name) const {
  return package() / fmt::format("{}.exe", name);
}

std::string Wine::share(const fs::path& folder) const {
  const fs::path shares = folder_ / "dosdevices/unc/localhost";
  fs::create_directories(shares);
  fs::create_directory_symlink(folder, shares / folder.filename());
  return R"(\\localhost\)" + folder.filename().string();
}

Process Wine::start(std::vector<std::string> words, const Launch& launch) const {
  words.insert(words.begin(), "wine");
  return Process(std::move(words), within(launch));
}

Finished Wine::run(std::vector<std::string> words, const Launch& launch) const {
  Process process = start(std::move(words), launch);
  return {process.wait(), process.out(), process.err()};
}

void Wine::edit_registry(std::string_view lines) const {
  const std::u16string text =
      fs::path(fmt::format("\ufeffWindows Registry Editor Version 5.00\n{}\n", lines)).u16string();
  const fs::path file =
      folder_.write("edit.reg", {reinterpret_cast<const char*>(text.data()), 2 * text.size()});
  require(run({"reg", "import", path_of(file)}));
}

}  // namespace hostfit::test
