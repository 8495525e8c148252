#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "http/message.hpp"

namespace hostfit::server::http {

/// In gzip's format, made quickly rather than small.
std::string gzipped(std::string_view bytes);

/// Unpacks gzip's or zlib's format. Nothing when the bytes are damaged, or hold more than `most`.
std::optional<std::string> inflated(std::string_view bytes, std::size_t most);

/// Whether the caller's Accept-Encoding allows gzip.
bool accepts_gzip(const Request& request);

}  // namespace hostfit::server::http
