#include "store/import/host_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "formats/xml/gate.hpp"
#include "host_or_capture.hpp"
#include "model/platforms.hpp"
#include "records/request_terms.hpp"
#include "store/rows.hpp"
#include "support/text.hpp"

namespace hostfit::server {

std::string_view first_element(std::string_view text) {
  text = trim(without_bom(text));
  const auto tag = text.starts_with('<') ? xml::Scanner(text).next() : std::nullopt;
  return tag ? tag->name : std::string_view();
}

std::optional<ImportedHost> HostFileReader::read(std::string_view text, const std::string& path,
                                                 std::vector<Diagnostic>& notes) {
  // A moved folder adds nothing, while like machines that were saved under two names stay two.
  const std::string file = hash_of({"file", std::filesystem::path(path).filename().native(), text});
  if (first_element(text) != "scheduler_request") {
    return ImportedHost{"file/" + file, read_host_or_capture(text, path, &notes)};
  }
  SchedulerRequest request = read_scheduler_request(text, path, &notes);
  if (request.host.platforms.empty()) request.host.platforms = infer_platforms(request.host);
  const std::optional<std::string> identity = identify(request, file);
  if (!identity) return std::nullopt;
  const ClientTerms terms = terms_of(request);
  return ImportedHost{.identity = *identity,
                      .host = std::move(request.host),
                      .terms = terms,
                      .boinc_id = std::max<BoincHostId>(request.host_id, 0)};
}

std::optional<std::string> HostFileReader::identify(const SchedulerRequest& request,
                                                    const std::string& file) {
  if (request.host_id <= 0 && request.host_cpid.empty()) return "file/" + file;
  const std::string name = hash_of(
      {"request", request.authenticator, std::to_string(request.host_id), request.host_cpid});
  Requests& files = requests_by_host_[name];
  std::vector<std::string>& alike = files[request.rpc_seqno];
  const std::size_t copy = std::ranges::find(alike, file) - alike.begin();
  if (copy == alike.size()) alike.push_back(file);

  const bool outdated = std::any_of(files.upper_bound(request.rpc_seqno), files.end(),
                                    [&](const auto& later) { return later.second.size() > copy; });
  if (outdated) return std::nullopt;
  return fmt::format("request/{}/{}", name, copy);
}

}  // namespace hostfit::server
