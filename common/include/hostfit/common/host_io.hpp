// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"

namespace hostfit {

/// The largest description of a host that is read.
inline constexpr std::size_t max_host_bytes = std::size_t{16} << 20U;
/// The most GPUs, OpenCL CPU platforms, or entries of any other list, that one host may have.
inline constexpr std::size_t max_host_devices = 256;

/// Reads any BOINC message that holds a `<host_info>`, hostfit's JSON, or `clinfo` output.
/// Platforms are inferred when it names none. `file` names the text in messages. A fault that
/// leaves the host readable goes to `notes`; any other throws `InputError`.
Host read_host(std::string_view text, std::string_view file,
               std::vector<Diagnostic>* notes = nullptr);

/// The same for a file, or for standard input when `path` is "-".
Host read_host_file(const std::string& path, std::vector<Diagnostic>* notes = nullptr);

/// BOINC's `<host_info>`. What BOINC has no tag for rides along in elements that BOINC skips.
std::string write_host_xml(const Host& host);

std::string write_host_json(const Host& host);

}  // namespace hostfit
