#include "survey/state.hpp"

#include "formats/host_codec.hpp"
#include "formats/json_record.hpp"
#include "support/text.hpp"

namespace hostfit::server {

void visit_fields(Like<SurveyPart> auto& part, auto&& field) {
  field("resource", part.resource);
  field("jobs", part.jobs);
  field("sent", part.sent);
  field("attempts", part.attempts);
  field("due", part.due);
  field("holds_until", part.holds_until);
  field("complete", part.is_complete);
  field("timed_out", part.timed_out);
}

void visit_fields(Like<SurveyState> auto& state, auto&& field) {
  field("setup", state.setup);
  field("cpu_drivers", state.cpu_drivers);
  field("parts", state.parts);
  field("libraries", state.libraries);
  field("system", state.system);
  field("client_start_time", state.client_start_time);
  field("version", state.version);
  field("jobs_sent", state.jobs_sent);
  field("day", state.day);
  field("rounds", state.rounds);
  field("told", state.told);
  field("told_after", state.told_after);
}

// A line of JSON, and then the facts. Every request reads them, so they are in the stored form of a
// host, which is far quicker to read than JSON.
SurveyState read_survey_state(std::string_view text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) return {};
  try {
    auto state = read_json<SurveyState>(text.substr(0, end), "survey");
    const std::optional<std::string> facts = from_hex(text.substr(end + 1));
    if (!facts) return {};
    if (!facts->empty()) decode_host(*facts, state.facts.emplace());
    return state;
  } catch (const InputError&) {
    return {};
  }
}

std::string write_survey_state(const SurveyState& state) {
  return to_json_line(JsonForm::write(state)) + '\n' +
         (state.facts ? to_hex(encode_host(*state.facts)) : "");
}

}  // namespace hostfit::server
