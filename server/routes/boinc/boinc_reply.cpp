#include "routes/boinc/boinc_reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "catalog/launcher.hpp"
#include "formats/xml/gate.hpp"
#include "formats/xml/writer.hpp"
#include "model/resources.hpp"
#include "protocol/crypto.hpp"
#include "routes/boinc/client_terms.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

using namespace std::chrono_literals;

constexpr int scheduler_version = 803;
/// A client silently drops a message of more than about 1,020 bytes.
constexpr std::size_t max_message_bytes = 900;
constexpr std::chrono::days time_to_report{7};
/// The client's own time limit is only a backstop, and it ignores one below 120 s.
constexpr std::chrono::seconds backstop_margin = 180s;
/// Only drivers that hang, one after another, make a survey take minutes.
constexpr std::chrono::seconds longest_survey = 30min;
constexpr Bytes least_memory = 64 * mebibyte;
constexpr Bytes scratch_space = 256 * mebibyte;

/// A client tells versions apart by their classes, and guesses at an interface from letters such as
/// "ati", which another coprocessor's name may hold.
std::string survey_class_for(std::string_view resource) {
  return find_resource(resource) != nullptr ? fmt::format("survey_{}", resource)
                                            : fmt::format("survey_{:.8}", sha256_hex(resource));
}

/// Writes all of a reply but its messages.
class ReplyWriter {
 public:
  ReplyWriter(const Snapshot& snapshot, const SchedulerRequest& request,
              const ReplySettings& settings)
      : snapshot_(snapshot), request_(request), settings_(settings) {}

  void header(HostId host_id) {
    xml_.integer("scheduler_version", scheduler_version);
    xml_.text("project_name", snapshot_.project.name);
    xml_.empty("dont_use_dcf");
    xml_.integer("request_delay", 1);
    if (settings_.next_call) xml_.integer("next_rpc_delay", settings_.next_call->count());
    // Each time that a client sees its id, it starts counting its requests afresh.
    if (host_id != request_.host_id) xml_.integer("hostid", host_id);
    for (const ReportedResult& result : request_.results) {
      xml_.open("result_ack");
      xml_.text("name", result.name);
      xml_.close();
    }
  }

  /// False when the client holds a key from which it cannot be led to the project's.
  bool signing_key() {
    const std::optional<BoincPublicKey>& key = snapshot_.keys.boinc_public;
    const std::string& held = request_.code_sign_key;
    if (!key || key->is_written_in(held)) return true;
    if (!held.empty()) {
      const std::vector<KeyChange>& changes = snapshot_.keys.key_changes;
      const auto change = std::ranges::find_if(
          changes, [&](const KeyChange& from) { return from.old_key.is_written_in(held); });
      if (change == changes.end()) return false;
      xml_.lines("code_sign_key_signature", change->signature);
    }
    xml_.lines("code_sign_key", key->text());
    return true;
  }

  void assignment(const Assignment& assignment) {
    app(*assignment.app);
    const Terms terms = terms_of(assignment);
    const AppVersion* const version = assignment.choice.version;
    const Delivery* const delivery = version ? &snapshot_.deliveries.at(version) : nullptr;
    if (delivery != nullptr) {
      if (!delivery->launcher.empty()) file_info({.name = delivery->launcher, .executable = true});
      for (const AppFile& file : version->files) file_info(file);
      app_version(assignment.choice, *delivery, terms);
    }
    if (assignment.trial_name.empty()) return;
    workunit(assignment, delivery, terms);
    result(assignment.trial_name, assignment.choice, terms, time_to_report);
  }

  void survey(const SurveyStep& step) {
    const AppVersion& version = *step.version;
    app(snapshot_.project.survey.value());
    for (const AppFile& file : version.files) file_info(file);
    std::string_view resource;
    for (const SurveyJob& job : step.jobs) {
      const Choice choice = survey_choice(version, job.resource);
      const Terms terms{.plan_class = survey_class_for(job.resource),
                        .job_arguments = step.arguments,
                        .flops = 1e9};
      if (std::exchange(resource, job.resource) != job.resource) {
        app_version(choice, snapshot_.deliveries.at(&version), terms);
      }
      open_workunit(job.name, version.app, choice, terms, longest_survey);
      xml_.close();
      result(job.name, choice, terms, survey_deadline);
    }
  }

  [[nodiscard]] const std::string& str() const { return xml_.str(); }

 private:
  /// A whole card, so that no other job shares it and two jobs get different ones.
  [[nodiscard]] Choice survey_choice(const AppVersion& version, std::string_view resource) const {
    Choice choice{.version = &version, .verdict = {.usage = {resource, 1}}};
    for (const Gpu& gpu : request_.host.gpus) {
      if (resource_name(gpu) != resource) continue;
      constexpr double cpus_of_gpu_job = 0.1;
      choice.verdict = {.usage = {resource, cpus_of_gpu_job, 1}, .gpu = &gpu};
    }
    return choice;
  }

  void app(const App& app) {
    if (!apps_.insert(&app).second) return;
    xml_.open("app");
    xml_.text("name", app.name);
    xml_.text("user_friendly_name", app.friendly_name);
    xml_.close();
  }

  void file_info(const AppFile& file) {
    const Download& download = snapshot_.downloads.at(file.name);
    if (!files_.insert(&download).second) return;
    xml_.open("file_info");
    xml_.text("name", file.name);
    for (const std::string& mirror : file.mirrors) xml_.text("url", mirror);
    xml_.text("url", std::string(settings_.project_url) + download.url);
    if (file.executable) xml_.empty("executable");
    if (!download.boinc_signature.empty()) {
      xml_.lines("file_signature", download.boinc_signature);
    }
    xml_.integer("nbytes", static_cast<std::int64_t>(download.size()));
    xml_.close();
  }

  struct FileRef {
    std::string_view name;
    std::string_view open_name;
    bool main_program = false;
    bool copy_file = false;
  };

  void file_ref(const FileRef& ref) {
    xml_.open("file_ref");
    xml_.text("file_name", ref.name);
    if (!ref.open_name.empty()) xml_.text("open_name", ref.open_name);
    if (ref.main_program) xml_.empty("main_program");
    if (ref.copy_file) xml_.empty("copy_file");
    xml_.close();
  }

  void usage(const Verdict& verdict) {
    xml_.real("avg_ncpus", verdict.usage.avg_ncpus);
    if (verdict.gpu == nullptr || verdict.usage.resource == "cpu") return;
    xml_.open("coproc");
    xml_.text("type", coprocessor_type(*verdict.gpu, request_.host));
    xml_.real("count", verdict.usage.gpu_usage);
    xml_.close();
    // Later clients do not know the tag.
    if (verdict.usage.gpu_ram > Bytes{} && request_.host.client.version < Version::of(8, 1)) {
      xml_.real("gpu_ram", verdict.usage.gpu_ram.value);
    }
  }

  void app_version(const Choice& choice, const Delivery& delivery, const Terms& terms) {
    const AppVersion& version = *choice.version;
    const bool launched = !delivery.launcher.empty();
    xml_.open("app_version");
    xml_.text("app_name", version.app);
    version_key(choice, terms);
    xml_.text("api_version", delivery.api_version);
    usage(choice.verdict);
    xml_.real("flops", terms.flops);
    if (!terms.version_arguments.empty()) xml_.text("cmdline", terms.version_arguments);
    if (!version.file_prefix.empty() && !launched) xml_.text("file_prefix", version.file_prefix);
    if (version.dont_throttle) xml_.empty("dont_throttle");
    if (version.needs_network) xml_.empty("needs_network");
    if (version.is_wrapper) xml_.empty("is_wrapper");
    if (launched) file_ref({.name = delivery.launcher, .main_program = true});
    for (const AppFile& file : version.files) {
      // An ordinary program cannot follow BOINC's links, so it gets copies.
      file_ref(
          {file.name, file.open_name, file.main_program && !launched, file.copy_file || launched});
    }
    xml_.close();
  }

  void version_key(const Choice& choice, const Terms& terms) {
    xml_.integer("version_num", choice.number());
    xml_.text("platform", choice.platform());
    if (!terms.plan_class.empty()) xml_.text("plan_class", terms.plan_class);
  }

  void open_workunit(std::string_view name, std::string_view app, const Choice& choice,
                     const Terms& terms, std::chrono::seconds time_limit) {
    const double file_bytes =
        choice.version != nullptr ? static_cast<double>(choice.version->download_bytes) : 0;
    xml_.open("workunit");
    xml_.text("name", name);
    xml_.text("app_name", app);
    if (!terms.job_arguments.empty()) xml_.text("command_line", terms.job_arguments);
    xml_.real("rsc_fpops_est", terms.flops * expected_trial_seconds);
    xml_.real("rsc_fpops_bound", terms.flops * static_cast<double>(time_limit.count()));
    xml_.real("rsc_memory_bound", std::max(choice.verdict.usage.mem_usage, least_memory).value);
    xml_.real("rsc_disk_bound", file_bytes + scratch_space.value);
  }

  void workunit(const Assignment& assignment, const Delivery* delivery, const Terms& terms) {
    open_workunit(assignment.trial_name, assignment.app->name, assignment.choice, terms,
                  settings_.trial_time_limit + backstop_margin);
    if (delivery != nullptr && !delivery->launcher.empty()) {
      const auto program =
          std::ranges::find_if(delivery->description.files, &report::OfferedFile::main_program);
      file_ref({program->name, launcher_link_name(settings_.trial_time_limit)});
    }
    xml_.close();
  }

  void result(std::string_view name, const Choice& choice, const Terms& terms,
              std::chrono::seconds deadline) {
    xml_.open("result");
    xml_.text("name", name);
    xml_.text("wu_name", name);
    xml_.integer("report_deadline", (settings_.now + deadline).time_since_epoch().count());
    version_key(choice, terms);
    xml_.empty("report_immediately");
    xml_.close();
  }

  const Snapshot& snapshot_;
  const SchedulerRequest& request_;
  const ReplySettings& settings_;
  xml::Writer xml_;
  std::set<const App*> apps_;
  std::set<const Download*> files_;
};

}  // namespace

std::string message_element(const Message& message) {
  std::string text = xml::escape(printable(message.text));
  if (text.size() > max_message_bytes) {
    // At a space, which is never inside a character or an entity.
    const std::size_t space = text.rfind(' ', max_message_bytes);
    text.replace(space == std::string::npos ? 0 : space, std::string::npos, " ...");
  }
  // By hand, because the client reads an attribute only in double quotes.
  return fmt::format("<message priority=\"{}\">{}</message>\n",
                     message.is_notice ? "notice" : "low", text);
}

bool is_shown_whole(const Message& message) {
  return xml::escape(printable(message.text)).size() <= max_message_bytes;
}

std::string write_survey_jobs(const Snapshot& snapshot, const SchedulerRequest& request,
                              const SurveyStep& step, const ReplySettings& settings) {
  ReplyWriter writer(snapshot, request, settings);
  writer.survey(step);
  return writer.str();
}

std::string write_boinc_reply(const Snapshot& snapshot, const SchedulerRequest& request,
                              HostId host_id, const WorkPlan& plan, const ReplySettings& settings) {
  ReplyWriter writer(snapshot, request, settings);
  writer.header(host_id);
  const bool key_fits = writer.signing_key();
  bool all_signed = true;
  for (const Assignment& assignment : plan.assignments) {
    writer.assignment(assignment);
    const AppVersion* const version = assignment.choice.version;
    if (version != nullptr && !snapshot.deliveries.at(version).signed_for_boinc) all_signed = false;
  }
  std::string messages;
  for (const Message& message : plan.messages) messages += message_element(message);
  if (!all_signed) {
    messages += message_element({"The project's files are unsigned, so BOINC will not run them"});
  } else if (!key_fits && !plan.assignments.empty()) {
    messages += message_element(
        {"The project's signing key has changed; remove the project and add it again", true});
  }
  return "<scheduler_reply>\n" + writer.str() + settings.more + messages + "</scheduler_reply>\n";
}

std::string write_boinc_refusal(std::string_view message, std::chrono::seconds delay,
                                bool project_is_down) {
  return fmt::format(
      "<scheduler_reply>\n{}<request_delay>{}</request_delay>\n{}</scheduler_reply>\n",
      message_element({std::string(message)}), delay.count(),
      project_is_down ? "<project_is_down/>\n" : "");
}

}  // namespace hostfit::server
