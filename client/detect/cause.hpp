#pragma once

#include <string>

#include "model/enum_names.hpp"

namespace hostfit::client {

/// Why a driver or one of its devices is of no use, where that is not simply the driver's fault.
enum class CauseKind {
  /// It loads into a C program, but not beside the libstdc++ that BOINC and C++ apps have loaded.
  /// The subject is that library, and `working` is the newer one with which the driver does load.
  old_cxx_library,
  /// For these three, the subject is a folder that the driver compiles in, and `variable` moves it.
  /// `working` is a folder with which the driver was seen to work, if one was at hand.
  folder_not_writable,
  folder_forbids_programs,
  folder_full,
  /// The device runs only programs that were built beforehand. The subject is its name.
  no_compiler,
  /// The driver can open no card, and says so with an error that seems to mean something else.
  opens_no_device,
  /// The loader never looks where the driver is registered: in `variable` if that is set, and
  /// otherwise in the folder that is the subject. Where the variable lacks only a final slash,
  /// `working` is the value with which the loader was seen to find the driver.
  not_read_by_loader,
  /// PoCL finds no `ld`. `working` is the folder with which in PATH it was seen to work, and is
  /// empty where none is installed.
  no_linker,
};

constexpr auto names_of(CauseKind /*tag*/) {
  return name_list("old_cxx_library", "folder_not_writable", "folder_forbids_programs",
                   "folder_full", "no_compiler", "opens_no_device", "not_read_by_loader",
                   "no_linker");
}

struct Cause {
  CauseKind kind = CauseKind::opens_no_device;
  std::string icd;  ///< The `DriverReport::icd` that it concerns.
  std::string subject;
  std::string variable;
  std::string working;
  std::string words;  ///< What the system or the driver itself said, if anything.
};

/// Whether it keeps BOINC's apps from running anything through a driver that is sound in itself.
inline bool stops_all_apps(const Cause& cause) {
  return cause.kind == CauseKind::old_cxx_library || cause.kind == CauseKind::folder_not_writable ||
         cause.kind == CauseKind::folder_forbids_programs || cause.kind == CauseKind::folder_full ||
         cause.kind == CauseKind::no_linker;
}

/// As `DriverReport::detail` gives it.
std::string describe(const Cause& cause);

}  // namespace hostfit::client
