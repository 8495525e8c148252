#include "report/session.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "detect/detect.hpp"
#include "detect/locations.hpp"
#include "host_or_capture.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/disclosure.hpp"
#include "process/sole_driver.hpp"
#include "protocol/crypto.hpp"
#include "report/download.hpp"
#include "report/local_fault.hpp"
#include "report/notices.hpp"
#include "report/os.hpp"
#include "report/output.hpp"
#include "report/project_memory.hpp"
#include "report/sent_host.hpp"
#include "report/trial.hpp"
#include "report/trust.hpp"
#include "report/url.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::client {
namespace {

namespace fs = std::filesystem;
using cli::ExitStatus;

/// Finds what it can before the drivers are probed or the server is asked.
void check_options(const ReportOptions& options) {
  if (options.no_download && (options.run || options.download)) {
    throw InputError("--no-download goes with neither --run nor --download");
  }
  if (options.download && options.download->empty()) throw InputError("--download needs a folder");
  if (options.trust_key && !is_public_key(trim(*options.trust_key))) {
    throw InputError("--trust-key needs an Ed25519 public key, as 64 hex digits");
  }
  if (options.ca_file && !fs::is_regular_file(*options.ca_file)) {
    throw InputError({*options.ca_file, 0, "is not a file of certificates"});
  }
}

Host describe_host(const ReportOptions& options) {
  if (options.host) {
    std::vector<Diagnostic> notes;
    const std::string& path = *options.host;
    Host host = read_host_or_capture(read_file(path, max_host_bytes),
                                     path == "-" ? "standard input" : path, &notes);
    for (const Diagnostic& note : notes) notice(to_string(note));
    return host;
  }
  // A project is never told that a device works on the strength of an earlier run.
  DetectOptions detection{.no_verify = options.no_verify, .recheck = true};
  if (options.driver_timeout) detection.timeout_seconds = *options.driver_timeout;
  Detection found = detect(detection);
  if (!found.probe_error.empty()) {
    throw InputError(fmt::format(
        "nothing was reported, since the drivers could not be asked: {}. `hostfit doctor` gives "
        "the remedy",
        printable(found.probe_error)));
  }
  return std::move(found.host);
}

/// What tells a HOST from this machine and from other HOSTs: a file's path, so that it stays one
/// host when it is edited, or else the content.
std::string identity_of(const ReportOptions& options, const Host& host) {
  if (!options.host) return {};
  std::error_code no_path;
  const fs::path file = fs::canonical(*options.host, no_path);
  return *options.host != "-" && fs::is_regular_file(file) ? file.string() : write_host_json(host);
}

fs::path download_folder(const ReportOptions& options, const ProjectMemory& memory) {
  if (options.download) return *options.download;
  const fs::path cache = cache_folder();
  return (cache.empty() ? state_folder() : cache) / "downloads" / memory.id();
}

/// All files share one folder, so a second content under one name would overwrite the first.
bool has_clashing_files(const report::Reply& reply) {
  std::map<std::string_view, std::string_view> checksums;
  for (const report::Offer& offer : reply.selections) {
    for (const report::OfferedFile& file : offer.files) {
      if (checksums.emplace(file.name, file.sha256).first->second != file.sha256) return true;
    }
  }
  return false;
}

/// An answer that makes no sense is the server's failure, not the user's.
report::Reply understand(std::string_view answer, const std::string& url) {
  try {
    report::Reply reply = report::read_reply(answer, url);
    reply.public_key = to_lower(reply.public_key);
    if (!reply.public_key.empty() && !is_public_key(reply.public_key)) {
      throw InputError("its \"public_key\" is not an Ed25519 key");
    }
    if (has_clashing_files(reply)) throw InputError("it gives one name to two different files");
    return reply;
  } catch (const InputError& error) {
    throw ServiceError("the server's answer cannot be used: " + printable(error.what()));
  }
}

/// All of a request but its key and its outcomes.
report::Request request_for(const ReportOptions& options, const SentHost& sent) {
  return {.host = sent.host(),
          .app = options.app.value_or(""),
          .runs_trials = options.run,
          .shows_all_drivers = !SoleDriver::holds_for_apps(),
          .allows_beta = options.beta,
          .asks_for_retry = options.try_again};
}

std::vector<report::TrialOutcome> unsent_outcomes(const ProjectMemory& memory,
                                                  const std::string& host_key) {
  std::vector<report::TrialOutcome> outcomes = memory.outcomes(host_key);
  for (report::TrialOutcome& outcome : outcomes) {
    outcome.stderr_tail = disclosed_text(outcome.stderr_tail);
  }
  return outcomes;
}

void print_request(const ReportOptions& options) {
  const std::string url = project_url(options.url);
  const Host host = describe_host(options);
  report::Request request = request_for(options, SentHost(host));
  if (ProjectMemory::exists(state_folder(), url)) {
    const ProjectMemory memory(state_folder(), url);
    request.outcomes = unsent_outcomes(memory, memory.host_key(identity_of(options, host)));
  }
  // The real key is a secret, and this output may be pasted anywhere.
  request.host_key.assign(2 * report::host_key_bytes, '0');
  const std::string text = report::write_request(std::move(request));
  fmt::print("{}\n", options.json ? text : to_json_indented(parse_json(text, {})));
  notice(
      fmt::format("nothing was sent. This would go to {}{}, with a random host_key that no "
                  "other project sees",
                  url, report::route));
}

class Session {
 public:
  explicit Session(const ReportOptions& options)
      : options_(options),
        url_(project_url(options.url)),
        http_{options.ca_file.value_or(""), std::chrono::seconds(options.timeout), options.retries},
        host_(describe_host(options)),
        sent_(host_),
        request_(request_for(options, sent_)),
        memory_(state_folder(), url_) {
    request_.host_key = memory_.host_key(identity_of(options, host_));
    if (options.no_download) return;
    downloads_ = full_path(download_folder(options, memory_));
    make_folder(downloads_);
  }

  ExitStatus run() {
    if (options_.trust_key) memory_.pin_key(to_lower(trim(*options_.trust_key)));
    const report::Reply reply = post();
    keys_ = {memory_.pin_first_key(reply.public_key), reply.public_key};
    if (!options_.json) say(choices_to_text(url_, reply));

    std::vector<Delivery> deliveries;
    deliveries.reserve(reply.selections.size());
    for (const report::Offer& offer : reply.selections) deliveries.push_back(deliver(offer));
    if (has_new_outcomes_) post_outcomes(reply);
    if (options_.json) fmt::print("{}", report_to_json(url_, reply, deliveries));
    return status_;
  }

 private:
  /// With --json, stdout is kept for the JSON.
  void say(std::string_view text) const {
    fmt::print(options_.json ? stderr : stdout, "{}", text);
    std::fflush(stdout);
  }

  void fail(ExitStatus status) { status_ = std::max(status_, status); }

  /// Sends the host, with every outcome that is not yet acknowledged.
  report::Reply post() {
    request_.outcomes = unsent_outcomes(memory_, request_.host_key);
    const std::string url = url_ + std::string(report::route);
    report::Reply reply = understand(post_json(http_, url, report::write_request(request_)), url);
    memory_.forget_outcomes(request_.host_key, reply.acknowledged);
    // Or the failures of this very run would be forgiven too.
    request_.asks_for_retry = false;
    for (report::Offer& offer : reply.selections) offer = sent_.restored(std::move(offer));
    return reply;
  }

  /// A fault in one version costs the others nothing.
  Delivery deliver(const report::Offer& offer) {
    Delivery delivery;
    if (offer.files.empty() || options_.no_download) return delivery;
    try {
      say(fmt::format("\n{}\n", title_of(offer)));
      if (keys_.signs()) require_signatures(keys_, offer);
      fetch_all(offer, delivery);
      if (options_.run) delivery.run = try_out(offer);
    } catch (const LocalFault& fault) {
      report::TrialOutcome outcome = outcome_without_run(offer, fault.what());
      outcome.local_fault = true;
      keep(outcome);
      delivery.error = fault.what();
      notice(fmt::format("{}: {} This does not count against the version.", title_of(offer),
                         fault.what()));
      fail(ExitStatus::bad_input);
    } catch (const ServiceError& error) {
      delivery.error = error.what();
      notice(fmt::format("{}: {}", title_of(offer), error.what()));
      fail(ExitStatus::service_failure);
    }
    return delivery;
  }

  /// The project hears of a download that fails, so that it can offer another version.
  void fetch_all(const report::Offer& offer, Delivery& delivery) {
    try {
      for (const report::OfferedFile& file : offer.files) delivery.paths.push_back(fetch(file));
    } catch (const LocalFault&) {
      throw;
    } catch (const ServiceError& error) {
      report::TrialOutcome outcome = outcome_without_run(offer, error.what());
      outcome.download_failed = true;
      keep(outcome);
      throw;
    }
  }

  /// Keeps an outcome that the project has asked for.
  void keep(const report::TrialOutcome& outcome) {
    if (outcome.trial.empty() || !options_.run) return;
    memory_.keep_outcome(request_.host_key, outcome);
    has_new_outcomes_ = true;
  }

  fs::path fetch(const report::OfferedFile& file) {
    const bool fresh = download(http_, url_, file, downloads_);
    fs::path path = downloads_ / file.name;
    say(fmt::format("  {} {} ({}, {})\n", fresh ? "Fetched" : "Already have", path.string(),
                    to_string(Bytes{static_cast<double>(file.size)}),
                    keys_.signs() ? "signed" : "unsigned"));
    return path;
  }

  report::TrialOutcome try_out(const report::Offer& offer) {
    const report::Offer vetted = vetted_for_running(keys_, offer, host_);
    say("  Running it\n");
    const ChildResult result =
        run_offer(vetted, host_, downloads_, std::optional<Seconds>(options_.time_limit));
    report::TrialOutcome outcome = outcome_of(offer, result);
    keep(outcome);
    say(run_to_text(result));
    if (!outcome.success) fail(ExitStatus::findings);
    return outcome;
  }

  void post_outcomes(const report::Reply& before) {
    try {
      const report::Reply after = post();
      say("\nThe project was told how it went.\n" + changes_to_text(before, after));
    } catch (const std::runtime_error& error) {
      notice(fmt::format("{}; the outcome is kept for the next report", error.what()));
      fail(ExitStatus::service_failure);
    }
  }

  const ReportOptions& options_;
  std::string url_;
  HttpSettings http_;
  Host host_;
  SentHost sent_;
  report::Request request_;
  ProjectMemory memory_;
  fs::path downloads_;
  ProjectKeys keys_;
  bool has_new_outcomes_ = false;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus run_report(const ReportOptions& options) {
  check_options(options);
  if (!options.dry_run) return Session(options).run();
  print_request(options);
  return ExitStatus::done;
}

}  // namespace hostfit::client
