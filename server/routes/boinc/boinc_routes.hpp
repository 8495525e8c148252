#pragma once

#include "routes/call.hpp"

// The routes that BOINC's client calls. It shows nothing of an HTTP error but the status, so a
// refusal is a 200 that holds the reason. Each may throw `InputError` and `ServiceError`.
namespace hostfit::server {

/// POST /cgi.
http::Response answer_scheduler_request(Call& call);

http::Response answer_project_config(Call& call);
http::Response answer_account_lookup(Call& call);
http::Response answer_account_creation(Call& call);

/// How the last three say that a later try may work.
http::Response account_back_off(std::string_view message);

}  // namespace hostfit::server
