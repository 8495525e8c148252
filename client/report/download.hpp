#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "protocol/messages.hpp"
#include "report/http.hpp"

namespace hostfit::client {

/// Whether a name from the server stays in whatever folder it is put, and is no hidden file.
bool is_plain_file_name(std::string_view name);

/// Whether `path` is a real file, and no link, with the content that was announced.
bool has_content_of(const std::filesystem::path& path, const report::OfferedFile& file);

/// Puts a file into `folder`, whole or not at all. An interrupted download stays behind under a
/// hidden name, and is resumed. Returns false when the file was already there.
bool download(const HttpSettings& settings, const std::string& project_url,
              const report::OfferedFile& file, const std::filesystem::path& folder);

}  // namespace hostfit::client
