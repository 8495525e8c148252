#include "routes/gateway/request_edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "catalog/project.hpp"
#include "engine/exporting.hpp"
#include "formats/xml/gate.hpp"
#include "routes/gateway/splices.hpp"
#include "support/text.hpp"
#include "survey/step.hpp"

namespace hostfit::server::gateway {
namespace {

using Kind = xml::Tag::Kind;

constexpr auto job_elements =
    std::to_array<std::string_view>({"result", "other_result", "ip_result"});

std::string_view from_start_to_end(std::string_view first, std::string_view last) {
  return {std::to_address(first.begin()), std::to_address(last.end())};
}

std::string_view between(const xml::Tag& opening, const xml::Tag& closing) {
  return {std::to_address(opening.whole.end()), std::to_address(closing.whole.begin())};
}

std::optional<std::string> result_of(Splices& splices) {
  return splices.empty() ? std::nullopt : std::optional(splices.applied());
}

/// BOINC reads comments, CDATA and numbered characters in its own way, so none of them is left.
void write_without_marks(Splices& splices, std::string_view content) {
  const std::string words = xml::value_of(content);
  const std::string clean = without_marks(words);
  if (clean != words || contains(content, "<") || contains(content, "&#")) {
    splices.replace(content, xml::escape(clean));
  }
}

/// By plain search, since BOINC also reads an element that a job's output has smuggled in.
std::optional<std::string> without_marks_in(std::string_view request, std::string_view element) {
  const std::string opening = fmt::format("<{}", element);
  const std::string closing = fmt::format("</{}>", element);
  Splices splices(request);
  std::size_t next_closing = 0;
  for (std::size_t at = 0; (at = request.find(opening, at)) != std::string_view::npos;) {
    const std::size_t end_of_tag = request.find('>', at);
    if (end_of_tag == std::string_view::npos) break;
    at = end_of_tag + 1;
    if (next_closing < at) next_closing = std::min(request.find("</", at), request.size());
    // One that is not closed must not take the elements after it for its content.
    const bool is_closed = request.substr(next_closing).starts_with(closing);
    const std::string_view rest = request.substr(at);
    const std::string_view content = rest.substr(0, is_closed ? next_closing - at : rest.find('<'));
    write_without_marks(splices, content);
    at += content.size();
    // BOINC would read on, past the comment or into the CDATA.
    if (request.substr(at).starts_with("<!")) splices.insert_before(request.substr(at), closing);
  }
  return result_of(splices);
}

std::string features_element(std::string_view content, const Steer& steer) {
  return fmt::format(
      "<p_features>{}</p_features>",
      xml::escape(marked_features(xml::value_of(content), steer.marks, steer.scheduler_version)));
}

std::string other_results_of(std::span<const std::string> names) {
  std::string elements;
  for (const std::string& name : names) {
    elements += fmt::format("    <other_result>\n        <name>{}</name>\n    </other_result>\n",
                            xml::escape(name));
  }
  return elements;
}

}  // namespace

std::optional<std::string> without_own_jobs(std::string_view request) {
  if (!contains(request, survey_app_name)) return std::nullopt;
  Splices splices(request);
  xml::Scanner scanner(request);
  std::optional<xml::Tag> job;
  std::optional<bool> is_own;  // Known from the job's first name on.
  while (const std::optional<xml::Tag> tag = scanner.next()) {
    if (tag->kind == Kind::open && std::ranges::count(job_elements, tag->name) > 0) {
      job = tag;
      is_own.reset();
    } else if (job && !is_own && tag->kind == Kind::open && tag->name == "name") {
      is_own = is_survey_job(trim(scanner.rest().substr(0, scanner.rest().find('<'))));
    } else if (job && tag->kind == Kind::close && tag->name == job->name) {
      if (is_own.value_or(false)) splices.remove_lines(from_start_to_end(job->whole, tag->whole));
      job.reset();
    }
  }
  return result_of(splices);
}

std::optional<std::string> without_client_marks(std::string_view request) {
  std::optional<std::string> clean = without_marks_in(request, "p_features");
  std::optional<std::string> cleaner = without_marks_in(clean ? *clean : request, "p_model");
  return cleaner ? std::move(cleaner) : std::move(clean);
}

std::optional<std::string> with_marks(std::string_view request, const Steer& steer) {
  if (steer.marks.classes.empty() && steer.kept_jobs.empty()) return std::nullopt;
  Splices splices(request);
  // Reading every tag would cost as much as all the rest that is done with a request.
  const std::size_t start = std::min(request.find("<p_features"), request.find("</host_info"));
  xml::Scanner scanner(request.substr(std::min(start, request.size())));
  std::optional<xml::Tag> features;
  // The element and its content. Of several, BOINC believes the last.
  std::optional<std::pair<std::string_view, std::string_view>> last_features;
  std::optional<xml::Tag> end_of_host;
  std::optional<xml::Tag> end_of_jobs;
  while (const std::optional<xml::Tag> tag = scanner.next()) {
    if (tag->name == "host_info" && tag->kind == Kind::close) end_of_host = tag;
    if (tag->name == "other_results" && tag->kind == Kind::close) end_of_jobs = tag;
    if (tag->name != "p_features") continue;
    if (tag->kind == Kind::empty) last_features.emplace(tag->whole, "");
    if (tag->kind == Kind::close && features) {
      last_features.emplace(from_start_to_end(features->whole, tag->whole),
                            between(*features, *tag));
    }
    features = tag->kind == Kind::open ? tag : std::nullopt;
    if (!features && steer.kept_jobs.empty() && !contains(scanner.rest(), "<p_features")) break;
  }
  if (last_features) {
    splices.replace(last_features->first, features_element(last_features->second, steer));
  } else if (end_of_host) {
    splices.insert_before(end_of_host->whole, features_element("", steer) + '\n');
  }
  if (end_of_jobs) splices.insert_before(end_of_jobs->whole, other_results_of(steer.kept_jobs));
  return result_of(splices);
}

}  // namespace hostfit::server::gateway
