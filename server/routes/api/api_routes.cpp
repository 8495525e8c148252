#include "routes/api/api_routes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "decide/learned_query.hpp"
#include "decide/selection_output.hpp"
#include "hostfit/common/host_io.hpp"
#include "http/file_response.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::vector<report::Ground> grounds_of(const std::vector<Reason>& reasons) {
  std::vector<report::Ground> grounds;
  grounds.reserve(reasons.size());
  for (const Reason& reason : reasons) grounds.push_back({reason.tag, reason.message});
  return grounds;
}

report::Offer offer_of(const Selection& selection, const Call& call) {
  report::Offer offer{.app = selection.app->name,
                      .resource = selection.resource,
                      .devices = selection.devices,
                      .reasons = grounds_of(selection.reasons),
                      .way_out = selection.way_out};
  for (const Loser& loser : selection.losers) {
    offer.losers.push_back(
        {loser.number, loser.platform, loser.plan_class, grounds_of(loser.reasons)});
  }
  if (!selection.choice) return offer;

  const Choice& choice = *selection.choice;
  const Verdict& verdict = choice.verdict;
  offer.version = choice.number();
  offer.platform = choice.platform();
  offer.plan_class = choice.plan_class();
  offer.avg_ncpus = verdict.usage.avg_ncpus;
  offer.gpu_usage = verdict.usage.gpu_usage;
  offer.gpu_ram = verdict.usage.gpu_ram;
  offer.mem_usage = verdict.usage.mem_usage;
  offer.projected_flops = verdict.usage.projected_flops;
  offer.peak_flops = verdict.usage.peak_flops;
  offer.cmdline = choice.command_line();
  offer.device = report::address_of(verdict.gpu, verdict.opencl);
  if (verdict.opencl != nullptr) offer.opencl_driver = to_string(driver_of(*verdict.opencl));
  if (choice.version == nullptr) return offer;

  offer.files = call.snapshot.deliveries.at(choice.version).files;
  if (const std::optional<Trial>& trial = choice.version->trial) {
    offer.trial = {.command_line = trial->command_line,
                   .time_limit_seconds = static_cast<double>(call.policy.trial_time_limit.count())};
  }
  return offer;
}

/// The name of the trial whose outcome is wanted, if any.
std::string trial_for(const Choice& choice, const TrialHistory& history, UnixTime now,
                      Decision& decision) {
  if (const TrialRecord* pending = history.pending(*choice.version, choice.verdict)) {
    return pending->name;
  }
  const std::optional<TrialRecord> due = history.due_trial(*choice.version, choice.verdict, now);
  return due ? decision.new_trials.emplace_back(*due).name : "";
}

/// The client reports what it ran before it asks again, so what is not offered now is over.
std::vector<std::string> trials_left_behind(const Visit& visit, const report::Request& request,
                                            const std::vector<report::Offer>& offers) {
  std::vector<std::string> names;
  for (const TrialRecord& trial : visit.trials) {
    const auto offers_it = [&](const report::Offer& offer) {
      return offer.trial && offer.trial->name == trial.name;
    };
    const bool was_asked_about = request.app.empty() || request.app == trial.version.app;
    if (trial.outcome.state == TrialState::pending && was_asked_about &&
        std::ranges::none_of(offers, offers_it)) {
      names.push_back(trial.name);
    }
  }
  return names;
}

}  // namespace

http::Response answer_report(Call& call) {
  const report::Request request = report::read_request(call.request.body);
  const Project& project = call.snapshot.project;
  if (!request.app.empty()) find_app(project, request.app);

  report::Reply reply{.project = project.name, .public_key = call.snapshot.ed25519_public_key};
  std::vector<ReportedOutcome> outcomes;
  for (const report::TrialOutcome& ran : request.outcomes) {
    outcomes.push_back({ran.trial, outcome_of_run(ran.success, ran.exit_status, ran.stderr_tail)});
    reply.acknowledged.push_back(ran.trial);
  }
  const HostFacts facts(request.host, project.dialect, project.settings);
  const Context context{.isolates_driver = request.runs_trials && !request.shows_all_drivers};
  const Caller caller{
      .account_key = request.host_key, .key_names_host = true, .address = call.request.address};

  Visit visit = call.store.check_in(caller, request.host, outcomes, [&](const Visit& known) {
    const TrialHistory history(request.host, known.trials);
    const Query query = learned_query(project, facts, context, history);
    Decision decision;
    reply.selections.clear();
    for (const Selection& selection : select_all(query, request.app)) {
      decision.selections.push_back(record_of(selection));
      report::Offer& offer = reply.selections.emplace_back(offer_of(selection, call));
      if (offer.trial && request.runs_trials) {
        offer.trial->name = trial_for(*selection.choice, history, caller.time, decision);
      }
    }
    if (request.runs_trials) {
      decision.lost_trials = trials_left_behind(known, request, reply.selections);
    }
    return decision;
  });

  call.summary.host_id = visit.host_id;
  call.summary.recorded = std::move(visit.recorded);
  call.summary.trials_sent = std::ranges::count_if(reply.selections, [](const report::Offer& sent) {
    return sent.trial && !sent.trial->name.empty();
  });
  return http::json_response(200, report::write_reply(reply));
}

http::Response answer_select(Call& call) {
  Host host = read_host(call.request.body, "request");
  if (const auto platform = call.request.parameter("platform")) {
    host.platforms = {std::string(*platform)};
  }
  const Project& project = call.snapshot.project;
  const HostFacts facts(host, project.dialect, project.settings);
  const Context context;
  Json answer = Json::object();
  Json& selections = answer["selections"] = Json::array();
  for (const Selection& selection :
       select_all({project, facts, context}, call.request.parameter("app").value_or(""))) {
    selections.push_back(selection_to_json(selection));
  }
  return http::json_response(200, to_json_line(answer) + '\n');
}

http::Response answer_download(Call& call) {
  const std::string_view name = std::string_view(call.request.path).substr(download_folder.size());
  const auto found = call.snapshot.downloads.find(name);
  if (found == call.snapshot.downloads.end()) {
    return http::error_response(404, "the project has no file " + in_quotes(name));
  }
  const std::shared_ptr<const OpenFile>& file = found->second.file;
  if (file->was_overwritten()) {
    http::Response response = http::error_response(503, in_quotes(name) + " is being changed");
    response.headers.emplace_back("Retry-After", "2");
    return response;
  }
  return http::file_response(call.request, {{file, &file->descriptor}, 0, file->stamp.size},
                             file->sha256);
}

}  // namespace hostfit::server
