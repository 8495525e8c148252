#include <fmt/format.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "decide/terms.hpp"
#include "releases/experience.hpp"
#include "routes/live_project.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/judgement.hpp"
#include "routes/page/routes.hpp"
#include "steering/prospects.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::size_t max_search_bytes = 200;
/// Far beyond any fleet, and small enough to multiply.
constexpr std::int64_t max_number = std::int64_t{1} << 53U;

Json diagnostic_to_json(const Diagnostic& diagnostic) {
  return {{"line", diagnostic.line}, {"message", diagnostic.message}};
}

/// Judges the stored host that the query names, and adds what the store knows of it.
http::Response answer_for_host(
    const PageCall& call, const std::function<Json(const HostRecord&, const Question&)>& judge) {
  const HostId id = positive_number("id", call.request.parameter("id").value_or(""));
  const std::optional<HostRecord> record = call.store.find_host(id);
  if (!record) return http::error_response(404, fmt::format("there is no host {}", id));
  const Experience experience = load_experience(call.store);
  const Question question(
      *call.project, record->host,
      stored_circumstances(id, record->terms, record->trials, current_time(), &experience));
  Json object = judge(*record, question);
  object["history"] = history_to_json(*record);
  return answer(object);
}

}  // namespace

std::int64_t positive_number(std::string_view name, std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < 1 || *number > max_number) {
    throw InputError(
        fmt::format("{} must be a whole number from 1, not {}", name, in_quotes(text)));
  }
  return *number;
}

std::string_view search_text(const http::Request& request) {
  const std::string_view text = trim(request.parameter("q").value_or(""));
  if (text.size() > max_search_bytes) {
    throw InputError(fmt::format("the search is longer than {} bytes", max_search_bytes));
  }
  return text;
}

http::Response post_judge(const PageCall& call) {
  Description description;
  try {
    description = read_description(call.request.body, "report",
                                   call.request.parameter("platform").value_or(""));
  } catch (const InputError& error) {
    Json fault = diagnostic_to_json(error.diagnostic());
    fault["error"] = error.what();
    return http::json_response(400, to_json_line(fault));
  }
  const auto& [host, terms, notes] = description;
  Json object = judgement_to_json(
      Question(*call.project, host, {.terms = terms, .experience = call.experience}));
  Json& list = object["notes"] = Json::array();
  for (const Diagnostic& note : notes) list.push_back(diagnostic_to_json(note));
  return answer(object);
}

http::Response get_hosts(const PageCall& call) {
  const std::string_view text = search_text(call.request);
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
  return answer_for_host(call, [&](const HostRecord& record, const Question& question) {
    if (call.live == nullptr || !calls_through_gateway(record)) return judgement_to_json(question);
    const std::shared_ptr<const Steering> steering = call.live->steering();
    Json object = judgement_to_json(Question(steering->steered(), question));
    object["gateway"] = prospects_to_json(prospects_of(*steering, question));
    return object;
  });
}

http::Response post_draft_host(const PageCall& call) {
  const Project drafted = Draft(call).drafted();
  return answer_for_host(call, [&](const HostRecord& /*record*/, const Question& question) {
    return judgement_to_json(Question(drafted, question));
  });
}

}  // namespace hostfit::server::web
