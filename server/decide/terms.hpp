#pragma once

#include <string_view>
#include <vector>

#include "catalog/project.hpp"
#include "records/request_terms.hpp"

// The terms of a host's client, from whatever the host sent.
namespace hostfit::server {

/// Whether the client that described the host can show an app one OpenCL driver alone.
bool could_isolate_driver(const Host& host);
bool has_hidden_driver(const Host& host);

/// Whether any of the project's versions has a class that needs a random draw.
bool draws_at_random(const Project& project);

/// A host as a file or a pasted text describes it.
struct Description {
  Host host;
  ClientTerms terms;  ///< Only a scheduler request tells any.
  std::vector<Diagnostic> notes;
};

/// `platforms`, unless blank, replaces the host's own: names with commas, the primary one first.
/// Throws `InputError`.
Description read_description(std::string_view text, std::string_view file,
                             std::string_view platforms = {});

}  // namespace hostfit::server
