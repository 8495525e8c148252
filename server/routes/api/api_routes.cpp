#include "routes/api/api_routes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "decide/answer_json.hpp"
#include "decide/terms.hpp"
#include "http/file_response.hpp"
#include "model/disclosure.hpp"
#include "routes/bookkeeping.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

std::vector<report::Ground> grounds_in_reply(const std::vector<Reason>& reasons) {
  std::vector<report::Ground> grounds;
  grounds.reserve(reasons.size());
  for (const Reason& reason : reasons) grounds.push_back({reason.tag, reason.message});
  return grounds;
}

report::Offer offer_of(const Ruling& ruling, const Grounds& grounds, const Call& call) {
  report::Offer offer{.app = ruling.app->name,
                      .resource = std::string(ruling.resource),
                      .devices = grounds.devices,
                      .reasons = grounds_in_reply(grounds.reasons),
                      .way_out = grounds.way_out};
  for (const Loser& loser : grounds.losers) {
    offer.losers.push_back(
        {loser.number, loser.platform, loser.plan_class, grounds_in_reply(loser.reasons)});
  }
  if (!ruling.choice) return offer;

  const Choice& choice = *ruling.choice;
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
  if (const OpenclDevice* const opencl = verdict.opencl) {
    offer.opencl_driver = to_string(driver_of(*opencl));
    offer.opencl_platform = platform_title_of(*opencl);
    offer.opencl_device = opencl->name;
    offer.opencl_device_index = opencl->device_index;
  }
  if (verdict.gpu != nullptr) {
    offer.device_uuid = verdict.gpu->uuid;
    offer.pci_address = verdict.gpu->pci_address;
  }
  if (choice.version == nullptr) return offer;

  call.snapshot.deliveries.at(choice.version).add_to(offer);
  if (const std::optional<Trial>& trial = choice.version->trial) {
    offer.trial = {.command_line = trial->command_line,
                   .time_limit_seconds = static_cast<double>(call.policy.trial_time_limit.count())};
  }
  return offer;
}

ClientTerms terms_of(const report::Request& request) {
  return {.isolates_driver = request.runs_trials && !request.shows_all_drivers,
          .takes_beta = request.allows_beta};
}

}  // namespace

http::Response answer_report(Call& call) {
  const report::Request request = report::read_request(call.request.body);
  const Project& project = call.snapshot.project;
  const std::span<const App> apps = apps_named(project, request.app);

  report::Reply reply{.project = project.name, .public_key = call.snapshot.ed25519_public_key};
  std::vector<ReportedOutcome> outcomes;
  for (const report::TrialOutcome& ran : request.outcomes) {
    outcomes.push_back({ran.trial, outcome_of_run(ran)});
    reply.acknowledged.push_back(ran.trial);
  }
  const Caller caller{
      .account_key = request.host_key,
      .key_names_host = true,
      .address = call.request.address,
      .terms = with_draw(terms_of(request), project),
      .may_join = !call.policy.registered_only || call.store.is_registered(request.host_key),
      .asks_for_retry = request.asks_for_retry};
  // The client reports what it ran before it asks again, so it holds no job.
  const std::optional<Errand> errand = request.runs_trials ? std::optional(Errand{}) : std::nullopt;

  // An older client sends more than is kept, and needs its own names for its devices back.
  Visit visit =
      call.store.check_in(caller, disclosed(request.host), outcomes, [&](const Visit& known) {
        Circumstances circumstances = stored_circumstances(
            known.host_id, caller.terms, known.trials, caller.time, call.experience);
        circumstances.errand = errand;
        const Question question(project, request.host, std::move(circumstances));
        const Answer answer = decide(question, apps);
        Bookkeeper books(question, answer);
        reply.selections.clear();
        for (const Ruling& ruling : answer.rulings) {
          const Grounds grounds = grounds_of(question, ruling);
          report::Offer& offer = reply.selections.emplace_back(offer_of(ruling, grounds, call));
          ruling.choice ? books.note_choice(ruling) : books.note_refusal(ruling, grounds);
          // The outcome of a host that the store does not keep could not be counted.
          if (ruling.sends_trial() && known.host_id != 0)
            offer.trial->name = books.send_trial(ruling);
        }
        return std::move(books).entries();
      });

  call.summary.host_id = visit.host_id;
  call.summary.recorded = std::move(visit.recorded);
  call.summary.trials_sent = std::ranges::count_if(reply.selections, [](const report::Offer& sent) {
    return sent.trial && !sent.trial->name.empty();
  });
  return http::json_response(200, report::write_reply(reply));
}

http::Response answer_select(Call& call) {
  const http::Request& request = call.request;
  const Description description =
      read_description(request.body, "request", request.parameter("platform").value_or(""));
  const Project& project = call.snapshot.project;
  const Question question(project, description.host,
                          {.terms = description.terms, .experience = call.experience});
  Json object = Json::object();
  object["selections"] =
      selections_to_json(question, apps_named(project, request.parameter("app").value_or("")));
  return http::json_response(200, to_json_line(object) + '\n');
}

http::Response answer_download(Call& call) {
  const std::string_view name = std::string_view(call.request.path).substr(download_folder.size());
  const auto found = call.snapshot.downloads.find(name);
  if (found == call.snapshot.downloads.end()) {
    return http::error_response(404, "the project has no file " + in_quotes(name));
  }
  const Download& download = found->second;
  const std::shared_ptr<const Descriptor> file = download.open();
  if (!file) {
    http::Response response = http::error_response(503, in_quotes(name) + " is being changed");
    response.headers.emplace_back("Retry-After", "2");
    return response;
  }
  return http::file_response(call.request, {file, 0, download.size()}, download.sha256());
}

}  // namespace hostfit::server
