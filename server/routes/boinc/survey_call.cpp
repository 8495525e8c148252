#include "routes/boinc/survey_call.hpp"

#include <algorithm>

#include "formats/xml/writer.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "survey/facts.hpp"

namespace hostfit::server {

SurveyCall::SurveyCall(const Snapshot& snapshot, const SchedulerRequest& request,
                       std::string_view stored_text, UnixTime now, const ResourceIsOff& is_off)
    : snapshot_(snapshot), request_(request), now_(now) {
  if (!snapshot.project.survey || is_anonymous(request.host)) return;
  const SurveyState before = read_survey_state(stored_text);
  step_ = step_survey(snapshot, request, before, now, is_off);
  has_changed_ = step_.state != before;
  if (step_.state.facts) surveyed_ = with_survey_facts(request.host, *step_.state.facts);
}

bool SurveyCall::holds(const Question& question, const Ruling& ruling) {
  const std::optional<std::chrono::seconds> wait = wait_for_survey(step_.state, question, ruling);
  if (wait && ruling.is_asked_for) wait_ = std::min(*wait, wait_.value_or(*wait));
  return wait.has_value();
}

void SurveyCall::add_to(KeptDecision& decision) const {
  if (has_changed_) decision.survey = write_survey_state(step_.state);
  decision.host = surveyed_;
}

std::string SurveyCall::acknowledgements() const {
  xml::Writer xml;
  for (const ReportedResult& result : request_.results) {
    if (!is_survey_job(result.name)) continue;
    xml.open("result_ack");
    xml.text("name", result.name);
    xml.close();
  }
  return xml.str();
}

std::vector<Message> SurveyCall::messages() const {
  std::vector<Message> lines;
  if (const std::optional<HostFinding>& finding = step_.finding) {
    lines.push_back({"The survey of this computer found a problem: " + finding->message, true});
    if (!finding->advice.empty()) lines.push_back({"Remedy: " + finding->advice, true});
    // Part of a command could do harm, so it has a line of its own and is never shortened.
    const Message command{"The command for that: " + finding->command, true};
    if (!finding->command.empty() && is_shown_whole(command)) lines.push_back(command);
  }
  if (!step_.jobs.empty()) {
    lines.push_back(
        {"Sending the hostfit survey, which takes a few seconds. It lists and tests this "
         "computer's "
         "drivers, so that the project sends only programs that can run here"});
  }
  if (wait_) lines.push_back({"Some work waits for the survey of this computer to finish"});
  return lines;
}

std::string SurveyCall::reply_xml(std::string_view project_url) const {
  std::string xml;
  if (!step_.jobs.empty()) {
    xml = write_survey_jobs(snapshot_, request_, step_, {.project_url = project_url, .now = now_});
  }
  for (const Message& message : messages()) xml += message_element(message);
  return xml;
}

}  // namespace hostfit::server
