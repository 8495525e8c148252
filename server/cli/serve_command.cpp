#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "boinc_db/location.hpp"
#include "boinc_db/served_loading.hpp"
#include "cli/commands.hpp"
#include "cli/database_watch.hpp"
#include "cli/inputs.hpp"
#include "cli/serve_options.hpp"
#include "cli/signals.hpp"
#include "cli/store_upkeep.hpp"
#include "decide/history.hpp"
#include "routes/log.hpp"
#include "routes/service.hpp"

namespace hostfit::server {
namespace {

constexpr std::chrono::milliseconds look_for_edits_every{500};
constexpr std::size_t requests_per_commit = 32;

/// Each connection, download and app file takes one.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string store_location(const ServeOptions& options) {
  if (!options.database.empty()) return options.database;
  return std::filesystem::path(options.project) / usual_store_file;
}

/// Refuses a store that cannot be written, since nothing could be acknowledged. A gateway starts
/// all the same, for otherwise BOINC's scheduler would be out of reach.
std::unique_ptr<Store> open_for_serving(const ServeOptions& options) {
  const std::string location = store_location(options);
  if (options.upstream) return std::make_unique<Store>(location, Store::Mode::create_when_possible);
  try {
    auto store = std::make_unique<Store>(location, Store::Mode::create);
    store->note_listening(current_time());
    return store;
  } catch (const ServiceError& error) {
    if (!options.database.empty()) throw;
    throw ServiceError(fmt::format(
        "{}; let this user write to that file and its folder, or name another place with --db",
        error.what()));
  }
}

/// What an earlier server left in the store. Each part is null when there is none.
struct LastServed {
  std::shared_ptr<const RuleFiles> rules;
  std::shared_ptr<const BoincListing> listing;
};

/// A restart must not let a typo take work from hosts, or keep a gateway down.
LastServed last_served(const ServeOptions& options) {
  if (!options.upstream && !options.boinc_db.reads) return {};
  try {
    const Store store(store_location(options), Store::Mode::existing);
    return {options.upstream ? served_rules(store) : nullptr, served_loading(store).database};
  } catch (const std::runtime_error&) {
    return {};  // There is no store yet, or its fault is told when it is opened for serving.
  }
}

/// A database that is out of reach must not keep a gateway from starting. `watch_database` meets
/// the same failure, and reports it.
std::shared_ptr<const BoincListing> first_listing(const ServeOptions& options,
                                                  const LastServed& last) {
  if (!options.boinc_db.reads) return nullptr;
  try {
    return read_boinc_listing(options.project);
  } catch (const ServiceError&) {
    return last.listing;
  } catch (const InputError&) {
    if (!last.rules) throw;
    return last.listing;
  }
}

LiveProject first_project(const ServeOptions& options) {
  const LastServed last = last_served(options);
  return LiveProject(
      options.project,
      {.sent_by_boinc = options.upstream.has_value(), .database = first_listing(options, last)},
      last.rules);
}

void follow_edits(const std::stop_token& stop, Signals& signals, LiveProject& project) {
  while (!stop.stop_requested()) {
    try {
      if (signals.wait_for_hangup(stop, look_for_edits_every)) {
        project.reload();
      } else if (!stop.stop_requested()) {
        project.reload_if_changed();
      }
    } catch (const std::exception& error) {
      LogEvent(LogLevel::error, "reload_refused").with("message", error.what()).write();
    }
  }
}

std::map<VersionKey, std::string> content_ids_of(const Project& project) {
  std::map<VersionKey, std::string> ids;
  for (const App& app : project.apps) {
    for (const AppVersion& version : app.versions) {
      if (!version.content_id.empty()) ids[key_of(build_of(version))] = version.content_id;
    }
  }
  return ids;
}

void announce(const std::string& url, const Store& store,
              const std::optional<gateway::GatewaySettings>& gateway) {
  LogEvent event(LogLevel::info, "started");
  event.with("url", url).with("store", store.name());
  if (gateway) {
    event.with("upstream", http::shown_url(gateway->upstream.url).value_or(""))
        .with("mode", gateway->mode == GatewayMode::steer ? "steer" : "watch");
  }
  event.write();
  fmt::print("listening on {}\n", url);
  std::fflush(stdout);
}

cli::ExitStatus serve(const ServeOptions& options) {
  Signals signals;
  http::Limits limits = limits_from(options);
  std::string public_url = public_url_from(options);
  const std::optional<gateway::GatewaySettings> gateway = gateway_from(options);
  const Policy policy{std::chrono::seconds(options.trial_seconds), options.registered_only};
  set_log_level(options.log_level);
  allow_all_descriptors();

  const bool reads_database = options.boinc_db.reads;
  LiveProject project = first_project(options);
  http::Listener listener = http::listen_on(options.listen);
  const std::string url = listener.origin + '/';
  const std::unique_ptr<Store> store = open_for_serving(options);
  if (!gateway) store->assume_contents(content_ids_of(project.snapshot()->project));
  // One thread answers all the hosts that wait, so that as many as possible share a commit.
  limits.host_threads = 1;
  limits.host_batch = requests_per_commit;
  {
    Service service(project, *store, policy, std::move(public_url), gateway);
    const std::jthread reloading(follow_edits, std::ref(signals), std::ref(project));
    const std::jthread upkeep(
        keep_store, std::ref(*store), std::cref(project),
        Upkeep{std::chrono::days(options.expire_days), gateway.has_value(), reads_database});
    std::jthread following;
    if (reads_database) {
      following =
          std::jthread(watch_database, std::ref(project), std::ref(*store), std::ref(service));
    }
    signals.finish_starting(limits.shutdown_grace);
    std::optional<http::Server> server(std::in_place, std::move(listener), limits, service);
    announce(url, *store, gateway);
    signals.wait_for_stop();
    LogEvent(LogLevel::info, "stopping").write();
    server.reset();
    signals.finish_serving();
  }
  LogEvent(LogLevel::info, "stopped").write();
  return cli::ExitStatus::done;
}

}  // namespace

void add_serve_command(cli::Program& program) {
  program.add("serve", "Run the web page, and a scheduler or a gateway to BOINC's",
              declare_serve_options, serve);
}

}  // namespace hostfit::server
