#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

namespace hostfit {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The file, or standard input for "-", as plain bytes. Null, with `errno` set, when it does not
/// open. Each operating system's folder defines this, and `write_file`.
File open_for_reading(const std::filesystem::path& path);

}  // namespace hostfit
