#pragma once

#include <map>
#include <string>

#include "protocol/messages.hpp"

namespace hostfit::client {

/// A host as a project gets to know it. Its UUIDs stay here: the project sees a counter in the
/// place of each, and what it answers is put back into the host's own words.
class SentHost {
 public:
  explicit SentHost(const Host& own);

  [[nodiscard]] const Host& host() const { return sent_; }

  /// The offer with the real UUID of its device, and the full path of its driver's file.
  [[nodiscard]] report::Offer restored(report::Offer offer) const;

 private:
  std::string stand_in_for(const std::string& uuid);

  Host sent_;
  std::map<std::string, std::string> uuids_;  ///< The real ones, by their stand-ins.
  std::map<std::string, std::string> icds_;   ///< The real ones, by the names that were sent.
};

}  // namespace hostfit::client
