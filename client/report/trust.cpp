#include "report/trust.hpp"

#include <fmt/format.h>

#include "hostfit/common/errors.hpp"
#include "protocol/file_signature.hpp"
#include "support/text.hpp"

namespace hostfit::client {

void require_signatures(const ProjectKeys& keys, const report::Offer& offer) {
  if (keys.offered.empty()) {
    throw ServiceError(fmt::format(
        "the project's signing key has changed: it was {}, and now its files are unsigned",
        keys.pinned));
  }
  if (keys.offered != keys.pinned) {
    throw ServiceError(fmt::format(
        "the project's signing key has changed, so somebody may be posing as the project.\n"
        "  It was {}. Ask the project whether its key is now\n"
        "  {}, and if so, add --trust-key {}",
        keys.pinned, keys.offered, keys.offered));
  }
  for (const report::OfferedFile& file : offer.files) {
    if (!report::is_signed_by(keys.pinned, file)) {
      throw ServiceError(
          fmt::format("{} lacks a good signature by the project's key", in_quotes(file.name)));
    }
  }
}

}  // namespace hostfit::client
