#include "protocol/file_signature.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace hostfit::report {

// Each name follows its length, so no name can stand in for the lines after it.
std::string statement_of(const OfferedFile& file) {
  return fmt::format("hostfit-file-1\n{}:{}\n{}:{}\n{}\n{:d}{:d}\n{}", file.name.size(), file.name,
                     file.open_name.size(), file.open_name, file.size, file.main_program,
                     file.executable, to_lower(file.sha256));
}

bool is_signed_by(std::string_view public_key, const OfferedFile& file) {
  return verify_signature(public_key, statement_of(file), file.signature);
}

}  // namespace hostfit::report
