#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"
#include "hostfit/common/scheduler_request.hpp"

// How large a host and a request may be, in whatever format they come. Facts past a limit are
// refused, since a cut fact would be a wrong one. Messages and logs are only shortened. Hosts that
// are already stored are not held to these limits.
namespace hostfit {

/// A name, version or path. BOINC keeps 255 bytes.
inline constexpr std::size_t max_text_bytes = 1024;
/// CPU features, OpenCL extensions, or a signing key. Real ones have up to 2 KiB.
inline constexpr std::size_t max_long_text_bytes = std::size_t{16} << 10U;
/// All those texts of one host.
inline constexpr std::size_t max_all_texts_bytes = std::size_t{512} << 10U;

/// A build log. An error, a driver's detail and a remark are shortened to `max_text_bytes`.
inline constexpr std::size_t max_log_bytes = std::size_t{8} << 10U;
/// All those messages of one host. Past it, each gets an equal share.
inline constexpr std::size_t max_all_messages_bytes = std::size_t{64} << 10U;

// Any other list may have `max_host_devices` entries.
inline constexpr std::size_t max_drivers_of_gpu = 16;
/// The entries of all the lists of one host.
inline constexpr std::size_t max_all_entries = 1024;

/// A client reports a result until it is acknowledged, so the rest come with its next request.
inline constexpr std::size_t max_results = 10'000;
inline constexpr std::size_t max_unfinished_results = 100'000;
/// A client sends the last 63 KiB.
inline constexpr std::size_t max_job_output_bytes = std::size_t{256} << 10U;

/// Makes a host that was just read fit for use: its messages are shortened, and no-break spaces in
/// its facts become plain ones. Throws `InputError` for facts past a limit, which names `file` and,
/// where it can be found, the line of `source`.
void hold_to_limits(Host& host, std::string_view source = {}, std::string_view file = {});
/// The same for a request. Results that no client could have are left out, with a note.
void hold_to_limits(SchedulerRequest& request, std::string_view source, std::string_view file,
                    std::vector<Diagnostic>* notes);

/// For a host that we describe ourselves: cuts off whatever `hold_to_limits` would refuse.
void cut_to_limits(Host& host);

}  // namespace hostfit
