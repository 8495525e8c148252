// Windows's answers. A path may hold %VARIABLES%. Beside "exists" and "environment":
//
//   windows           the major version, the minor version and the build
//   registry PATH     the text of a value under HKEY_LOCAL_MACHINE
//   cpuid LEAF SUB    EAX, EBX, ECX and EDX, all in hex
//   xcr0              the registers that Windows saves for each thread, in hex
//   cpus              the CPUs and cores that we may use, all CPUs, and the largest cache's bytes
//   virtualization    something, when the firmware allows virtual machines
//   memory            the physical bytes, then those with the page files added
//   disk              the total and the free bytes where this process works
//   service           something, when this process runs in the session of services
//   wsl               the user's WSL 2 distributions, a line each
//   vendors           the Vendors key: "on" or "off" and a DLL, a line each
//   adapter-drivers   the DLLs that present devices register, a line each
//   d3d12-layer       the DLL of Microsoft's OpenCL on Direct3D 12
//   adapters          a line for each display controller, with tabs between its PCI address, its
//                     two ids, Device Manager's problem code, its kernel driver and its name
//
// ../boinc_files.hpp describes the verbs that start with "boinc-".
#include "system/machine.hpp"

#include <cpuid.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "system/boinc_files.hpp"
#include "system/windows/answers.hpp"
#include "system/windows/devices.hpp"
#include "system/windows/drivers.hpp"
#include "system/windows/registry.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;
using Answer = std::optional<std::string>;
using windows::RegistryKey;

/// One of Windows's functions that MinGW-w64 10 does not declare. Null where it is missing.
template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
  return win32::function_in<Function>(GetModuleHandleW(library), name);
}

Answer something_if(bool condition) { return condition ? Answer("yes") : std::nullopt; }

Answer path_exists(const std::string& path) {
  std::array<wchar_t, 4096> expanded{};
  ExpandEnvironmentStringsW(win32::wide(path).c_str(), expanded.data(), DWORD{expanded.size()});
  return something_if(GetFileAttributesW(expanded.data()) != INVALID_FILE_ATTRIBUTES);
}

Answer variable(const std::string& name) {
  std::string value = win32::variable(name);
  return value.empty() ? std::nullopt : Answer(std::move(value));
}

Answer registry_text(const std::string& path) {
  const std::size_t last = path.rfind('\\');
  return RegistryKey(HKEY_LOCAL_MACHINE, path.substr(0, last)).text(path.substr(last + 1));
}

Answer cpuid(const std::string& subject) {
  const auto [leaf, subleaf] = windows::numbers_in<2>(subject, 16);
  std::array<unsigned, 4> words{};
  __cpuid_count(static_cast<unsigned>(leaf), static_cast<unsigned>(subleaf), words[0], words[1],
                words[2], words[3]);
  return fmt::format("{:x} {:x} {:x} {:x}", words[0], words[1], words[2], words[3]);
}

Answer saved_registers() {
  constexpr unsigned enabled_by_system = 1U << 27U;
  const auto [eax, ebx, ecx] = windows::numbers_in<3>(*cpuid("1 0"), 16);
  if ((ecx & enabled_by_system) == 0) return std::nullopt;
  unsigned low = 0;
  __asm__("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return fmt::format("{:x}", low);
}

// GetVersionEx answers with the newest release that our manifest names.
Answer version() {
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  system_function<LONG(OSVERSIONINFOW*)>(L"ntdll", "RtlGetVersion")(&version);
  return fmt::format("{} {} {}", version.dwMajorVersion, version.dwMinorVersion,
                     version.dwBuildNumber);
}

/// CPUs come in groups of up to 64. An affinity mask holds a process to part of one group.
KAFFINITY allowed_of(const GROUP_AFFINITY& cpus) {
  DWORD_PTR ours = 0;
  DWORD_PTR all = 0;
  GROUP_AFFINITY home{};
  const bool is_held = GetProcessAffinityMask(GetCurrentProcess(), &ours, &all) && ours != all &&
                       GetThreadGroupAffinity(GetCurrentThread(), &home);
  if (!is_held) return cpus.Mask;
  return cpus.Group == home.Group ? cpus.Mask & ours : 0;
}

Answer cpus() {
  using Entry = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
  DWORD size = 0;
  GetLogicalProcessorInformationEx(RelationAll, nullptr, &size);
  std::vector<char> entries(size);
  if (!GetLogicalProcessorInformationEx(RelationAll, reinterpret_cast<Entry*>(entries.data()),
                                        &size)) {
    return std::nullopt;
  }
  int usable = 0;
  int cores = 0;
  int all = 0;
  DWORD cache = 0;
  for (DWORD at = 0; at < size;) {
    const Entry& entry = *reinterpret_cast<const Entry*>(&entries[at]);
    at += entry.Size;
    if (entry.Relationship == RelationCache) cache = std::max(cache, entry.Cache.CacheSize);
    if (entry.Relationship != RelationProcessorCore) continue;
    const int threads = std::popcount(allowed_of(entry.Processor.GroupMask[0]));
    usable += threads;
    cores += threads > 0 ? 1 : 0;
    all += std::popcount(entry.Processor.GroupMask[0].Mask);
  }
  return fmt::format("{} {} {} {}", usable, cores, all, cache);
}

Answer virtualization() {
  return something_if(IsProcessorFeaturePresent(PF_VIRT_FIRMWARE_ENABLED));
}

Answer memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  if (!GlobalMemoryStatusEx(&status)) return std::nullopt;
  return fmt::format("{} {}", status.ullTotalPhys, status.ullTotalPageFile);
}

Answer disk_space() {
  ULARGE_INTEGER available{};
  ULARGE_INTEGER total{};
  if (!GetDiskFreeSpaceExW(nullptr, &available, &total, nullptr)) return std::nullopt;
  return fmt::format("{} {}", total.QuadPart, available.QuadPart);
}

Answer is_service() {
  DWORD session = 0;
  return something_if(ProcessIdToSessionId(GetCurrentProcessId(), &session) && session == 0);
}

Answer wsl_distributions() {
  constexpr DWORD installed = 1;
  constexpr DWORD runs_in_virtual_machine = 8;
  const RegistryKey all(HKEY_CURRENT_USER, R"(Software\Microsoft\Windows\CurrentVersion\Lxss)");
  std::string lines;
  for (const std::string& id : all.key_names()) {
    const RegistryKey one = all.open(id);
    const bool is_wsl2 = (one.number("Flags").value_or(0) & runs_in_virtual_machine) != 0;
    if (!is_wsl2 || one.number("State") != installed) continue;
    lines += one.text("DistributionName").value_or("") + '\n';
  }
  return lines;
}

Answer vendors() {
  const RegistryKey key(HKEY_LOCAL_MACHINE, windows::vendors_key);
  std::string lines;
  for (const std::string& library : key.value_names()) {
    lines += fmt::format("{} {}\n", key.number(library) == DWORD{0} ? "on" : "off", library);
  }
  return lines;
}

/// It comes from the Microsoft Store, and loaders look for that package by name.
Answer d3d12_layer() {
  const auto packages_of = system_function<LONG(PCWSTR, UINT32*, PWSTR*, UINT32*, PWSTR)>(
      L"kernel32", "GetPackagesByPackageFamily");
  const auto folder_of =
      system_function<LONG(PCWSTR, UINT32*, PWSTR)>(L"kernel32", "GetPackagePathByFullName");
  if (packages_of == nullptr || folder_of == nullptr) return std::nullopt;  // Under Wine.
  std::array<PWSTR, 16> names{};
  std::array<wchar_t, 4096> text{};
  std::array<wchar_t, 4096> folder{};
  UINT32 count = names.size();
  UINT32 text_length = text.size();
  UINT32 folder_length = folder.size();
  const bool found = packages_of(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, names.data(),
                                 &text_length, text.data()) == ERROR_SUCCESS &&
                     count > 0 &&
                     folder_of(names[0], &folder_length, folder.data()) == ERROR_SUCCESS;
  if (!found) return std::nullopt;
  return win32::narrow(folder.data()) + R"(\x64\OpenCLOn12.dll)";
}

struct Verb {
  std::string_view name;
  Answer (*answer)(const std::string&);
};

template <auto Function>
Answer plain(const std::string& /*subject*/) {
  return Function();
}

constexpr auto verbs = std::to_array<Verb>({
    {"exists", path_exists},
    {"environment", variable},
    {"registry", registry_text},
    {"cpuid", cpuid},
    {"xcr0", plain<saved_registers>},
    {"windows", plain<version>},
    {"cpus", plain<cpus>},
    {"virtualization", plain<virtualization>},
    {"memory", plain<memory>},
    {"disk", plain<disk_space>},
    {"service", plain<is_service>},
    {"wsl", plain<wsl_distributions>},
    {"vendors", plain<vendors>},
    {"adapter-drivers", plain<windows::list_adapter_drivers>},
    {"d3d12-layer", plain<d3d12_layer>},
    {"adapters", plain<windows::list_adapters>},
});

}  // namespace

std::optional<std::string> ask_machine(const fs::path& root, std::string_view verb,
                                       const std::string& subject) {
  const auto* row = std::ranges::find(verbs, verb, &Verb::name);
  return row != verbs.end() ? row->answer(subject) : ask_boinc_folder(root, verb, subject);
}

}  // namespace hostfit::client
