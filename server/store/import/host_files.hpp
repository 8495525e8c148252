#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/scheduler_request.hpp"
#include "store/store.hpp"

namespace hostfit::server {

/// The name of the first XML element; empty when the text does not start as XML.
std::string_view first_element(std::string_view text);

/// Reads the HOST files of one import, and works out which describe the same machine.
class HostFileReader {
 public:
  /// Empty when a later request of the same host has been read. Throws `InputError`.
  std::optional<ImportedHost> read(std::string_view text, const std::string& path,
                                   std::vector<Diagnostic>& notes);

 private:
  /// One host's files, by their request number. Two with one number come from a copied data folder.
  using Requests = std::map<std::int64_t, std::vector<std::string>>;

  std::optional<std::string> identify(const SchedulerRequest& request, const std::string& file);

  std::map<std::string, Requests> requests_by_host_;
};

}  // namespace hostfit::server
