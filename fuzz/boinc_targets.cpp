// What a stock client or BOINC's own scheduler hands to the survey and the gateway.
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "formats/survey_report.hpp"
#include "hostfit/common/errors.hpp"
#include "routes/gateway/request_edits.hpp"
#include "routes/gateway/upstream_reply.hpp"
#include "survey/facts.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

void feed_upstream_reply(std::string_view input) {
  namespace gateway = server::gateway;
  const gateway::UpstreamReply reply = gateway::read_upstream_reply(input);
  gateway::Additions additions{.elements = "<message priority=\"low\">added</message>\n",
                               .next_call = std::chrono::seconds(60)};
  for (const gateway::OfferedVersion& version : reply.versions) {
    additions.command_lines.push_back({version.command_line_place, "--added"});
  }
  std::string text(input);
  gateway::add_to_reply(text, reply, additions);
  require(text.find(additions.elements) != std::string::npos, "a reply keeps what is added to it");
}

void feed_edited_request(std::string_view input) {
  namespace gateway = server::gateway;
  const std::optional<std::string> shorter = gateway::without_own_jobs(input);
  require(!shorter || shorter->size() <= input.size(), "taking jobs out adds nothing");
  const std::string unmarked = gateway::without_client_marks(input).value_or(std::string(input));
  require(!gateway::without_client_marks(unmarked), "no mark of a client's own is left");
  const server::Marks marks{.classes = {"mt"}};
  const std::vector<std::string> kept_jobs{"job"};
  gateway::with_marks(unmarked, {.marks = marks, .scheduler_version = 803, .kept_jobs = kept_jobs});
}

void feed_survey_report(std::string_view input) {
  const std::optional<Host> report = read_survey_report(input);
  if (!report) throw InputError("holds no report");
  Host facts;
  for (const std::string_view resource : {"cpu", "nvidia"}) {
    server::add_report(facts, *report, resource);
    server::untested_devices(facts, resource);
  }
  const Host stock{.source = Source::scheduler_request,
                   .gpus = {{.vendor = Vendor::nvidia, .count = 2, .opencl = {{.name = "Card"}}}}};
  require(!server::with_survey_facts(stock, facts).gpus.empty(), "a survey takes away no GPU");
}

}  // namespace

std::vector<Target> boinc_targets() {
  return {
      {"upstream_reply", feed_upstream_reply, {"tests/data/exchanges/scheduler-8.3.0"}},
      {"edited_request", feed_edited_request, {"tests/data/exchanges/client-8.3.0"}},
      {"survey_report", feed_survey_report},
  };
}

}  // namespace hostfit::fuzz
