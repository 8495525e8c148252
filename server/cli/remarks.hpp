#pragma once

#include <string_view>

// What a command says on stderr beside its answer. A message may hold a user's text.
namespace hostfit::server {

void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);

}  // namespace hostfit::server
