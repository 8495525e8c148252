#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "decide/terms.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/judgement.hpp"
#include "routes/page/routes.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::int64_t hosts_per_page = 25;
constexpr std::size_t max_search_bytes = 200;
/// Far beyond any fleet, and small enough to multiply.
constexpr std::int64_t max_number = std::int64_t{1} << 53U;

std::int64_t positive_number(std::string_view name, std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < 1 || *number > max_number) {
    throw InputError(
        fmt::format("{} must be a whole number from 1, not {}", name, in_quotes(text)));
  }
  return *number;
}

}  // namespace

http::Response post_judge(const PageCall& call) {
  auto [host, terms, notes] = read_description(call.request.body, "report",
                                               call.request.parameter("platform").value_or(""));
  for (const Diagnostic& note : notes) host.remarks.push_back(to_string(note));
  return answer(judgement_to_json(Question(*call.project, host, {.terms = terms})));
}

http::Response get_hosts(const PageCall& call) {
  const std::string_view text = trim(call.request.parameter("q").value_or(""));
  if (text.size() > max_search_bytes) {
    throw InputError(fmt::format("the search is longer than {} bytes", max_search_bytes));
  }
  const std::int64_t page = positive_number("page", call.request.parameter("page").value_or("1"));
  const HostPage found = call.store.search(
      {.text = std::string(text), .offset = (page - 1) * hosts_per_page, .limit = hosts_per_page});

  Json object = Json::object();
  object["page"] = page;
  object["page_size"] = hosts_per_page;
  object["total"] = found.total;
  object["total_is_exact"] = found.total_is_exact;
  Json& rows = object["hosts"] = Json::array();
  for (const HostRecord& record : found.hosts) rows.push_back(row_to_json(record));
  return answer(object);
}

http::Response get_host(const PageCall& call) {
  const HostId id = positive_number("id", call.request.parameter("id").value_or(""));
  const std::optional<HostRecord> record = call.store.find_host(id);
  if (!record) return http::error_response(404, fmt::format("there is no host {}", id));
  const Question question(*call.project, record->host,
                          stored_circumstances(id, record->terms, record->trials, current_time()));
  Json object = judgement_to_json(question);
  object["history"] = history_to_json(*record);
  return answer(object);
}

}  // namespace hostfit::server::web
