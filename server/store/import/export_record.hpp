#pragma once

#include <string_view>

#include "store/store.hpp"

namespace hostfit::server {

/// Reads one `<host>` of BOINC's statistics export. What an export never carries, such as CPU
/// features, stays unknown. Throws `InputError`, whose line counts from the record's first.
ImportedHost read_export_record(std::string_view text);

}  // namespace hostfit::server
