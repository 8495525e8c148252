#include "client/detect/fake_machine.hpp"

#include <fmt/format.h>

#include "client/windows/wine.hpp"

// The drivers are DLLs, named in OCL_ICD_FILENAMES. Wine's drive Z: holds all of our files, and is
// the current drive, so our paths serve as they are.
namespace hostfit::test {

namespace fs = std::filesystem;

FakeMachine::FakeMachine() {
  fs::create_directory(folder / "vendors");
  launch.folder = folder.path();
  launch.environment = {{"WINEPATH", Wine::path_of(folder / "lib")}};
}

void FakeMachine::add_driver(const std::string& name, std::string_view script) const {
  if (name == "cuda") {
    install_fake_driver(folder / "lib/nvcuda.dll", script);
    install_fake_driver(folder / "lib/nvml.dll", script);
    return;
  }
  install_fake_driver(library_of(name), script);
  add_icd(name, "Z:" + library_of(name));
}

std::string FakeMachine::library_of(const std::string& name) const {
  return folder / ("lib/" + name + ".dll");
}

// All machines share it. Their proofs stay apart, since each is kept under its driver's path.
fs::path FakeMachine::cache_file() const {
  return Wine::shared().data_folder() / "cache/proofs.json";
}

Finished FakeMachine::hostfit(std::vector<std::string> arguments) const {
  std::vector<std::string> libraries;
  for (const fs::path& icd : files_in(folder / "vendors")) libraries.push_back(contents_of(icd));
  Launch with_drivers = launch;
  with_drivers.environment["OCL_ICD_FILENAMES"] = fmt::to_string(fmt::join(libraries, ";"));
  arguments.insert(arguments.begin(), Wine::shared().program("hostfit"));
  return Wine::shared().run(std::move(arguments), with_drivers);
}

}  // namespace hostfit::test
