#pragma once

#include "routes/call.hpp"

// The routes that hostfit's own client and scripts call. Each may throw `InputError`, and the
// first also `ServiceError`.
namespace hostfit::server {

/// POST /api/v1/report.
http::Response answer_report(Call& call);

/// POST /api/v1/select, which stores nothing.
http::Response answer_select(Call& call);

inline constexpr std::string_view download_folder = "/download/";

/// GET /download/NAME. A name is only ever looked up in the snapshot, never used as a path.
http::Response answer_download(Call& call);

}  // namespace hostfit::server
