#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hostfit/common/host.hpp"

// What a survey job prints, which reaches the server inside the job's error output.
namespace hostfit {

/// What a report starts with. It changes when servers could no longer read what follows.
inline constexpr std::string_view survey_mark = "hostfit_survey_report_1 ";

/// A BOINC client reports 63 KiB of that output, and a few other lines need room too.
inline constexpr std::size_t max_survey_report_bytes = std::size_t{60} << 10U;

/// One line, which holds the host's drivers, devices, physical cores, libraries and findings. It is
/// ASCII without markup, so BOINC's client passes it on unchanged. A host that would not fit loses
/// its last findings and then its GPUs. Throws `InputError` when even that is not enough.
std::string write_survey_report(const Host& host);

/// The last report in a job's output. Empty when there is none, or it is damaged or too large.
std::optional<Host> read_survey_report(std::string_view job_output);

/// Whether a survey can be asked about a library of this name. A path is never asked about.
bool is_plain_library_name(std::string_view name);

/// A name that starts so stands for a version of libstdc++, such as "GLIBCXX_3.4.29".
inline constexpr std::string_view libstdcxx_prefix = "GLIBCXX_";

}  // namespace hostfit
