#include "process/sole_driver.hpp"

#include <cstdlib>
#include <fstream>
#include <string>

namespace hostfit::client {

namespace fs = std::filesystem;

bool is_the_loader(std::string_view library) {
  return fs::path(library).filename() == "libOpenCL.so.1";
}

bool SoleDriver::holds_for_apps() { return true; }

SoleDriver::SoleDriver(std::string_view library, ChildSpec& spec) {
  if (is_the_loader(library)) return;
  std::error_code error;
  // The child may start in another folder.
  const bool is_path = library.find('/') != std::string_view::npos;
  const std::string name = is_path ? fs::absolute(library, error).string() : std::string(library);
  spec.environment["OCL_ICD_FILENAMES"] = std::nullopt;

  std::string folder = fs::absolute(fs::temp_directory_path(error) / "hostfit-XXXXXX", error);
  if (mkdtemp(folder.data()) != nullptr) folder_ = folder;
  const fs::path icd = folder_ / "driver.icd";
  if (!folder_.empty() && std::ofstream(icd) << name << '\n' << std::flush) {
    // Older releases of Khronos's loader put the file name straight after this text.
    spec.environment["OCL_ICD_VENDORS"] = folder + '/';
    spec.scratch.insert(spec.scratch.end(), {icd, folder_});
  } else {
    // With nowhere to write, name the library: ocl-icd reads the first, Khronos's the second.
    spec.environment["OCL_ICD_VENDORS"] = name;
    spec.environment["OCL_ICD_FILENAMES"] = name;
  }
}

SoleDriver::~SoleDriver() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

}  // namespace hostfit::client
