#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"
#include "system/display_adapters.hpp"

namespace hostfit::client {

/// "a, b and c".
std::string in_words(const std::vector<std::string>& items);

/// One word for a shell, whatever a file's name holds.
std::string shell_word(std::string_view text);

/// "NVIDIA GM204 [GeForce GTX 980] (10de:13c0 at 0000:83:00.0)".
std::string title_of(const DisplayAdapter& adapter);

/// The driver's file, and the library in it.
std::string title_of(const DriverReport& driver);

/// "rusticl (/etc/OpenCL/vendors/rusticl.icd)".
std::string driver_title(const OpenclDevice& device);

std::string_view file_name(std::string_view path);
/// Whether `path` is `folder`, or something below it.
bool lies_in(std::string_view path, std::string_view folder);

/// Adds the item, unless it is empty or there already.
void add_once(std::vector<std::string>& items, std::string_view item);

}  // namespace hostfit::client
