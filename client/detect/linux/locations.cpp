#include "detect/locations.hpp"

#include <algorithm>
#include <cstdlib>

#include "process/child.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view icd_ending = ".icd";

DriverRegistration read_icd(const System& system, const fs::path& file) {
  const std::optional<std::string> text = system.read(file.string());
  if (!text) return {.icd = file, .fault = "the file cannot be read"};
  constexpr std::string_view line_ends("\r\n\0", 3);
  constexpr std::size_t longest_path = 4096;
  const std::string_view lines = trim(without_bom(*text));
  const std::string library(trim(lines.substr(0, lines.find_first_of(line_ends))));
  if (library.empty() || library.size() > longest_path) {
    return {.icd = file, .fault = "the file names no library"};
  }
  return {
      .icd = file, .library = library, .irregular = *text != library && *text != library + '\n'};
}

std::vector<DriverRegistration> named_by(const char* variable,
                                         std::vector<DriverRegistration> found) {
  for (DriverRegistration& registration : found) registration.variable = variable;
  return found;
}

/// OCL_ICD_VENDORS names a folder, an .icd file (in the usual folder, or anywhere) or a library.
std::vector<DriverRegistration> read_chosen(const System& system, const std::string& chosen,
                                            const fs::path& usual) {
  if (system.ask("list", chosen)) return registered_in(system, chosen);
  if (chosen.ends_with(icd_ending)) {
    const fs::path in_usual = usual / chosen;
    const bool is_usual = !contains(chosen, "/") && system.exists(in_usual.string());
    return {read_icd(system, is_usual ? in_usual : fs::path(chosen))};
  }
  // A folder that does not exist holds no drivers.
  if (!contains(fs::path(chosen).filename().string(), ".so") && !system.exists(chosen)) return {};
  return {{.icd = chosen, .library = chosen}};
}

std::vector<DriverRegistration> read_vendors(const System& system) {
  const std::string moved = system.environment("OPENCL_VENDOR_PATH").value_or("");
  const std::string usual = moved.empty() ? "/etc/OpenCL/vendors" : moved;
  const std::string chosen = system.environment("OCL_ICD_VENDORS").value_or("");
  if (!chosen.empty()) return named_by("OCL_ICD_VENDORS", read_chosen(system, chosen, usual));
  return named_by(moved.empty() ? "" : "OPENCL_VENDOR_PATH", registered_in(system, usual));
}

}  // namespace

std::vector<DriverRegistration> registered_in(const System& system, const std::string& folder) {
  std::vector<DriverRegistration> found;
  for (const std::string& name : system.list(folder)) {
    if (!name.ends_with(icd_ending)) continue;
    found.push_back(read_icd(system, fs::path(folder) / name));
    found.back().folder = plain_folder_name(folder);
  }
  return found;
}

std::vector<DriverRegistration> registered_drivers(const System& system) {
  std::vector<DriverRegistration> found = read_vendors(system);
  // Khronos's loader adds these, and Debian's ignores them. Which this one is, the probe finds out.
  const std::string extras = system.environment("OCL_ICD_FILENAMES").value_or("");
  for (const std::string_view name : split(extras, ':')) {
    const auto is_it = [&](const DriverRegistration& known) { return known.library == name; };
    if (name.empty() || std::ranges::any_of(found, is_it)) continue;
    found.push_back({.icd = std::string(name),
                     .library = std::string(name),
                     .irregular = true,
                     .variable = "OCL_ICD_FILENAMES"});
  }
  return found;
}

fs::path probe_program() { return own_executable().parent_path() / "hostfit-probe"; }

fs::path cache_folder() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? fs::path(value) : fs::path();
  };
  if (const fs::path cache = folder_in("XDG_CACHE_HOME"); !cache.empty()) return cache / "hostfit";
  const fs::path home = folder_in("HOME");
  return home.empty() ? home : home / ".cache/hostfit";
}

}  // namespace hostfit::client
