#pragma once

#include <string_view>

// What `hostfit-probe` tells its parent. Each answer is sent as soon as it is known, so that a
// crash loses only what would have followed: a key, a space, a value, and a NUL.
// Keys other than those below are the names of queries. Captures hold them all, so none may change.
namespace hostfit::probe {

/// Before a task: load no C++ library ahead of the driver.
inline constexpr std::string_view as_c_flag = "--as-c";

}  // namespace hostfit::probe

namespace hostfit::probe::key {

inline constexpr std::string_view started = "started";    ///< Always the first.
inline constexpr std::string_view platform = "platform";  ///< The next answers are a new one's.
inline constexpr std::string_view device = "device";      ///< Likewise.
inline constexpr std::string_view fault = "fault";        ///< Why the driver is of no use.
inline constexpr std::string_view no_loader = "no_loader";
inline constexpr std::string_view opening_loader = "opening_loader";    ///< With its name.
inline constexpr std::string_view loader_answered = "loader_answered";  ///< Follows that at once.
inline constexpr std::string_view done = "done";

inline constexpr std::string_view loader = "loader";
inline constexpr std::string_view loader_folder = "loader_folder";
inline constexpr std::string_view other_drivers = "other_drivers";  ///< Not the one asked for.
inline constexpr std::string_view no_card = "no_card";
inline constexpr std::string_view cxx_library = "cxx_library";
inline constexpr std::string_view file = "file";          ///< One that a proof has asked for.
inline constexpr std::string_view variable = "variable";  ///< Likewise.

inline constexpr std::string_view step = "step";  ///< The step of a proof that begins.
inline constexpr std::string_view error = "error";
inline constexpr std::string_view build_log = "build_log";
inline constexpr std::string_view verified = "verified";
inline constexpr std::string_view flops = "flops";
inline constexpr std::string_view double_flops = "double_flops";
inline constexpr std::string_view bandwidth = "bandwidth";
// Signs of other work on the device while `flops` was measured. A whole CPU is 100 percent.
inline constexpr std::string_view typical_flops = "typical_flops";
inline constexpr std::string_view launch_microseconds = "launch_microseconds";
inline constexpr std::string_view cpu_percent_used = "cpu_percent_used";
inline constexpr std::string_view cpu_percent_awaited = "cpu_percent_awaited";

inline constexpr std::string_view cuda_version = "cuda_version";
inline constexpr std::string_view driver_version = "driver_version";
inline constexpr std::string_view name = "name";
inline constexpr std::string_view uuid = "uuid";
inline constexpr std::string_view memory = "memory";
inline constexpr std::string_view free_memory = "free_memory";
inline constexpr std::string_view capability_major = "capability_major";
inline constexpr std::string_view capability_minor = "capability_minor";
inline constexpr std::string_view clock_khz = "clock_khz";
inline constexpr std::string_view multiprocessors = "multiprocessors";
inline constexpr std::string_view pci_address = "pci_address";
inline constexpr std::string_view compute_mode = "compute_mode";
inline constexpr std::string_view busy_percent = "busy_percent";

}  // namespace hostfit::probe::key
