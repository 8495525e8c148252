#include "binaries/known_libraries.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace hostfit::binaries {
namespace {

/// The C library's parts, and what BOINC's own client cannot start without.
constexpr std::string_view linux_libraries =
    "libc.so libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1 "
    "libresolv.so.2 libanl.so.1 libnsl.so.1 libgcc_s.so.1 libstdc++.so.6 libz.so.1";
constexpr std::string_view android_libraries =
    "libc.so libm.so libdl.so liblog.so libz.so libstdc++.so libandroid.so libEGL.so libGLESv2.so";
constexpr std::string_view freebsd_libraries =
    "libc.so.7 libm.so.5 libthr.so.3 librt.so.1 libc++.so.1 libcxxrt.so.1 libgcc_s.so.1 libz.so.6 "
    "libutil.so.9 libdl.so.1 libexecinfo.so.1";
constexpr std::string_view windows_libraries =
    "activeds advapi32 advpack authz avicap32 avifil32 avrt bcrypt bcryptprimitives cabinet "
    "cfgmgr32 combase comctl32 comdlg32 credui crypt32 cryptbase cryptnet cryptui d2d1 d3d10 "
    "d3d10_1 d3d11 d3d12 d3d9 d3dcompiler_47 dbgeng dbghelp dcomp ddraw dhcpcsvc dinput dinput8 "
    "dnsapi dsound dwmapi dwrite dxgi dxva2 gdi32 gdiplus glu32 hid httpapi imagehlp imm32 "
    "iphlpapi kernel32 kernelbase ktmw32 lz32 mf mfplat mfreadwrite mlang mpr msacm32 mscms "
    "mscoree msi msimg32 msvcp60 msvcrt msvfw32 mswsock ncrypt netapi32 newdev normaliz ntdll "
    "ntdsapi odbc32 odbccp32 ole32 oleacc oleaut32 oledlg opengl32 pdh powrprof propsys psapi "
    "rasapi32 rpcrt4 rstrtmgr sechost secur32 sensapi setupapi shcore shell32 shfolder shlwapi "
    "sspicli tdh urlmon user32 userenv usp10 uxtheme version wevtapi windowscodecs winhttp wininet "
    "winmm winscard winspool wintrust winusb wlanapi wldap32 ws2_32 wsock32 wtsapi32 xmllite "
    "d3dxof loadperf mapi32 msdmo mspatcha nsi riched20 rtworkq snmpapi sxs webservices win32u";

bool starts_with_any(std::string_view name, std::string_view starts) {
  return std::ranges::any_of(split_words(starts),
                             [&](auto each) { return name.starts_with(each); });
}

/// "cublas" for "libcublas.so.12", and "cublas64_12" for "CUBLAS64_12.dll".
std::string stem_of(std::string_view name) {
  name = base_name(name);
  if (name.starts_with("lib")) name.remove_prefix(3);
  return to_lower(name.substr(0, name.find('.')));
}

LibraryKind kind_of_dll(std::string_view name) {
  const std::string stem = to_lower(name.substr(0, name.rfind('.')));
  if (stem == "ucrtbase" || stem.starts_with("api-ms-win-crt-")) {
    return LibraryKind::universal_runtime;
  }
  return contains_word(windows_libraries, stem) || starts_with_any(stem, "api-ms-win- ext-ms-")
             ? LibraryKind::of_system
             : LibraryKind::other;
}

bool is_of_system(std::string_view name, Os os) {
  switch (os) {
    case Os::gnu_linux:
      return contains_word(linux_libraries, name) ||
             starts_with_any(name, "ld-linux ld64.so. ld.so. libc.musl-");
    case Os::android:
      return contains_word(android_libraries, name);
    case Os::freebsd:
      return contains_word(freebsd_libraries, name);
    case Os::macos:
      return starts_with_any(name, "/usr/lib/ /System/Library/");
    default:
      return starts_with_any(name, "libc.so libm.so libpthread.so");
  }
}

}  // namespace

std::string_view base_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

LibraryKind kind_of_library(std::string_view name, Os os) {
  const std::string stem = stem_of(name);
  if (stem == "opencl") return LibraryKind::opencl;
  if (stem == "cuda" || stem == "nvcuda" || stem == "nvidia-ml" || stem == "nvml") {
    return LibraryKind::cuda_driver;
  }
  if (os == Os::windows) return kind_of_dll(name);
  return is_of_system(name, os) ? LibraryKind::of_system : LibraryKind::other;
}

bool is_usual_loader(std::string_view path) {
  const std::string_view folder = path.substr(0, path.size() - base_name(path).size());
  return contains_word(
      "/lib/ /lib64/ /libx32/ /usr/lib/ /usr/lib64/ /usr/lib/amd64/ /libexec/ "
      "/usr/libexec/ /system/bin/",
      folder);
}

std::optional<Version> windows_with_library(std::string_view name) {
  const std::string stem = stem_of(name);
  if (stem == "d3d12") return Version::of(10, 0);
  if (stem == "shcore" || stem == "combase") return Version::of(6, 2);
  if (stem == "bcrypt" || stem == "dwmapi") return Version::of(6, 0);
  return std::nullopt;
}

std::optional<Version> cuda_runtime_in_name(std::string_view name) {
  name = base_name(name);
  for (const std::string_view start : {"libcudart.so.", "libcudart."}) {
    if (name.starts_with(start)) return Version::from_prefix(name.substr(start.size()));
  }
  const std::string stem = stem_of(name);
  if (!starts_with_any(stem, "cudart64_ cudart32_")) return std::nullopt;
  const std::optional<Version> digits = Version::from_prefix(stem.substr(stem.find('_') + 1));
  if (!digits) return std::nullopt;
  // "80" is 8.0 and "110" is 11.0, but from 12 on the name has the major version alone.
  const std::uint32_t number = digits->parts[0];
  return number < 30 ? Version::of(number, 0) : Version::of(number / 10, number % 10);
}

bool is_kernel_compiler(std::string_view name) {
  return starts_with_any(stem_of(name), "nvrtc hiprtc nvjitlink");
}

bool is_gpu_vendors_library(std::string_view name) {
  return starts_with_any(stem_of(name),
                         "cublas cudart cudnn cufft curand cusolver cusparse cutensor nccl npp "
                         "nvjpeg nvrtc nvjitlink amdhip hipblas hipfft hiprand rocblas rocfft "
                         "rocrand rocsolver rocsparse");
}

}  // namespace hostfit::binaries
