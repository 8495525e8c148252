#include "server/gateway/busy_host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "server/routes/fixtures.hpp"

namespace hostfit::test {
namespace {

std::string element_in(const std::string& xml, std::string_view tag) {
  return fmt::format("<{0}>{1}</{0}>", tag, first_of(xml, tag));
}

void set_element(std::string& xml, std::string_view tag, const auto& value) {
  xml = replaced(xml, element_in(xml, tag), fmt::format("<{0}>{1}</{0}>", tag, value));
}

}  // namespace

BusyHost::BusyHost(std::string_view key, int number) : request_(recorded_round("2-request.xml")) {
  request_ = replaced(request_, element_in(request_, "code_sign_key"), "");
  set_element(request_, "authenticator", key);
  set_element(request_, "host_cpid", fmt::format("{:016x}{:016x}", std::time(nullptr), number));
  // Else BOINC would take all these hosts for one.
  set_element(request_, "allow_multiple_clients", 1);
  for (const char* tag : {"work_req_seconds", "cpu_req_secs", "cpu_req_instances"}) {
    set_element(request_, tag, 0.001);
  }
}

std::string BusyHost::call(const std::string& scheduler_url) {
  const std::string recorded_result = element_in(request_, "result");
  std::string results;
  for (const std::string& result : results_) {
    std::string report = recorded_result;
    for (const char* tag : {"name", "version_num", "plan_class"}) {
      set_element(report, tag, first_of(result, tag));
    }
    results += report + '\n';
  }
  std::string request = replaced(request_, recorded_result, results);
  set_element(request, "hostid", id_);
  set_element(request, "rpc_seqno", calls_++);

  std::string reply = http_post(scheduler_url, request).body;
  if (const std::string id = first_of(reply, "hostid"); !id.empty()) id_ = id;
  for (const std::string& acknowledgement : all_of(reply, "result_ack")) {
    const std::string& name = acknowledged_.emplace_back(first_of(acknowledgement, "name"));
    std::erase_if(results_, [&](const auto& result) { return first_of(result, "name") == name; });
  }
  for (const std::string& job : all_of(reply, "result")) results_.push_back(job);
  return reply;
}

StandIn::Script scheduling() {
  return [recorded = recorded_round("1-reply.xml"),
          calls = 0](const server::http::Request& request) mutable {
    const std::string reply = replaced(recorded, "b305", fmt::format("job{}", ++calls));
    std::string news;
    if (first_of(request.body, "hostid") == "0") news = fmt::format("<hostid>{}</hostid>\n", calls);
    for (const std::string& result : all_of(request.body, "result")) {
      news += fmt::format("<result_ack>{}</result_ack>\n", element_in(result, "name"));
    }
    return replaced(reply, element_in(reply, "hostid"), news);
  };
}

}  // namespace hostfit::test
