#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace hostfit::client {

struct HttpSettings {
  std::string ca_file;  ///< Empty for the system's certificates.
  std::chrono::seconds timeout{};
  int retries = 0;
};

// Both functions verify HTTPS, obey the usual proxy variables, and try again, with a back-off,
// after a failure that may pass. Then they throw `ServiceError`.

/// The body of the answer. Throws `InputError` when the server finds fault with the request.
std::string post_json(const HttpSettings& settings, const std::string& url,
                      const std::string& body);

/// Appends to `file` until it has `size` bytes, or the server has no more. `progress` is told how
/// many there are. Throws `InputError` when the file cannot be written.
void fetch_rest(const HttpSettings& settings, const std::string& url,
                const std::filesystem::path& file, std::uint64_t size,
                const std::function<void(std::uint64_t)>& progress);

}  // namespace hostfit::client
