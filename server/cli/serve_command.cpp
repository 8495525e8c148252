#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <thread>

#include "cli/commands.hpp"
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

/// Refuses a store that cannot be written, since nothing could be acknowledged.
std::unique_ptr<Store> open_for_serving(const ServeOptions& options) {
  const std::string usual = std::filesystem::path(options.project) / "hostfit.db";
  try {
    auto store = std::make_unique<Store>(options.database.empty() ? usual : options.database,
                                         Store::Mode::create);
    store->note_listening(current_time());
    return store;
  } catch (const ServiceError& error) {
    if (!options.database.empty()) throw;
    throw ServiceError(fmt::format(
        "{}; let this user write to that file and its folder, or name another place with --db",
        error.what()));
  }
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

cli::ExitStatus serve(const ServeOptions& options) {
  Signals signals;
  http::Limits limits = limits_from(options);
  std::string public_url = public_url_from(options);
  const Policy policy{std::chrono::seconds(options.trial_seconds), options.registered_only};
  set_log_level(options.log_level);
  allow_all_descriptors();

  LiveProject project(options.project);
  http::Listener listener = http::listen_on(options.listen);
  const std::string url = listener.origin + '/';
  const std::unique_ptr<Store> store = open_for_serving(options);
  store->assume_contents(content_ids_of(project.snapshot()->project));
  // One thread answers all the hosts that wait, so that as many as possible share a commit.
  limits.host_threads = 1;
  limits.host_batch = requests_per_commit;
  Service service(project, *store, policy, std::move(public_url));
  {
    const std::jthread reloading(follow_edits, std::ref(signals), std::ref(project));
    const std::jthread upkeep(keep_store, std::ref(*store), std::chrono::days(options.expire_days));
    signals.finish_starting();
    const http::Server server(std::move(listener), limits, service);
    LogEvent(LogLevel::info, "started").with("url", url).with("store", store->name()).write();
    fmt::print("listening on {}\n", url);
    std::fflush(stdout);
    signals.wait_for_stop();
    LogEvent(LogLevel::info, "stopping").write();
  }
  LogEvent(LogLevel::info, "stopped").write();
  return cli::ExitStatus::done;
}

}  // namespace

void add_serve_command(cli::Program& program) {
  program.add("serve", "Run the scheduler and the web page", declare_serve_options, serve);
}

}  // namespace hostfit::server
