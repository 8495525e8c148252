#include "cli/remarks.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "support/text.hpp"

namespace hostfit::server {
namespace {

void print_remark(std::string_view kind, std::string_view message) {
  fmt::print(stderr, "{}: {}\n", kind, printable(message));
}

}  // namespace

void print_note(std::string_view message) { print_remark("note", message); }
void print_warning(std::string_view message) { print_remark("warning", message); }
void print_error(std::string_view message) { print_remark("error", message); }

}  // namespace hostfit::server
