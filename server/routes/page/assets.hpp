#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "http/message.hpp"

// The files of the folder `page`, which the build puts into the program.
namespace hostfit::server::web {

struct EmbeddedFile {
  std::string_view name;  ///< Such as "views/hosts.js".
  std::string_view digest;
  std::string_view text;
};

/// Defined in the source that embed.cmake writes.
std::span<const EmbeddedFile> embedded_files();

/// The one HTML page, from which a BOINC client also learns where the scheduler is.
http::Response master_page(std::string_view project_name, std::string_view scheduler_url);

/// The script, style sheet or picture below /page/ that the request names, if there is one.
std::optional<http::Response> asset(const http::Request& request);

}  // namespace hostfit::server::web
