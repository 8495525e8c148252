#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "harness/process.hpp"

namespace hostfit::test {

/// A path in the folder where scripts/build-windows built, which $HOSTFIT_WINDOWS_BUILD names.
std::filesystem::path windows_build(std::string_view relative);

/// Makes `library` a fake driver that follows `script`.
void install_fake_driver(const std::filesystem::path& library, std::string_view script);

/// A Windows installation under Wine, with the client's zip unpacked in it. All tests share it,
/// because it takes seconds to make. Its user's name, and so every folder that the client uses,
/// holds a space and letters of no one code page. Its OpenCL.dll is fixtures/fake_loader.cpp.
class Wine {
 public:
  static constexpr std::string_view user = "Zoë Жук";

  static const Wine& shared();

  /// What Windows programs call one of our files.
  static std::string path_of(const std::filesystem::path& path);
  /// Whether a process runs whose command line holds `mark`.
  static bool runs(std::string_view mark);

  /// Makes Wine's own OpenCL.dll the loader, which leads to PoCL on Linux and to no other driver.
  static Launch with_pocl(const TempDir& scratch);

  /// Where the zip is unpacked.
  [[nodiscard]] std::filesystem::path package() const;
  [[nodiscard]] std::string program(std::string_view name) const;
  [[nodiscard]] std::filesystem::path profile() const;
  /// The client's folder in the profile.
  [[nodiscard]] std::filesystem::path data_folder() const;

  /// Makes `folder` a network share, and gives its path. Wine looks no further than a link of its
  /// own.
  [[nodiscard]] std::string share(const std::filesystem::path& folder) const;

  /// `launch`, with the variables that make `wine` use this installation.
  [[nodiscard]] Launch within(Launch launch) const;
  [[nodiscard]] Process start(std::vector<std::string> words, const Launch& launch = {}) const;
  [[nodiscard]] Finished run(std::vector<std::string> words, const Launch& launch = {}) const;
  /// Carries out the body of a .reg file.
  void edit_registry(std::string_view lines) const;

 private:
  Wine();
  ~Wine();

  TempDir folder_;
  Process server_;
};

}  // namespace hostfit::test
