#include "client/detect/fake_machine.hpp"

#include "harness/paths.hpp"

namespace hostfit::test {

namespace fs = std::filesystem;

FakeMachine::FakeMachine() {
  fs::create_directory(folder / "vendors");
  fs::create_directory(folder / "tmp");
  launch.environment = {{"OCL_ICD_VENDORS", folder / "vendors"},
                        {"OCL_ICD_FILENAMES", ""},
                        {"CUDA_VISIBLE_DEVICES", "-1"},
                        {"LD_LIBRARY_PATH", folder / "lib"},
                        {"TMPDIR", folder / "tmp"},
                        {"XDG_CACHE_HOME", folder / "cache"}};
}

void FakeMachine::add_driver(const std::string& name, std::string_view script) const {
  const auto install = [&](const std::string& library) {
    folder.write(library + ".txt", script);
    fs::copy_file(HOSTFIT_FAKE_DRIVER, library, fs::copy_options::skip_existing);
  };
  if (name == "cuda") {
    install(folder / "lib/libcuda.so.1");
    install(folder / "lib/libnvidia-ml.so.1");
    return;
  }
  install(library_of(name));
  add_icd(name, library_of(name) + '\n');
}

std::string FakeMachine::library_of(const std::string& name) const {
  return folder / ("lib/fake-" + name + ".so");
}

fs::path FakeMachine::cache_file() const { return folder / "cache/hostfit/proofs.json"; }

Finished FakeMachine::hostfit(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program_path("hostfit"));
  return run(std::move(arguments), launch);
}

}  // namespace hostfit::test
