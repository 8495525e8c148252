#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// What `System` needs of each operating system's folder.
namespace hostfit::client {

/// Every system answers "exists" and "environment". No answer may hold a serial number or an
/// address.
std::optional<std::string> ask_machine(const std::filesystem::path& root, std::string_view verb,
                                       const std::string& subject);

/// `text` with every path in it freed of the user's and the machine's name.
std::string without_private_names(std::string_view text);

}  // namespace hostfit::client
