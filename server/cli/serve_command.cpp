#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/serve_options.hpp"
#include "routes/log.hpp"
#include "routes/service.hpp"
#include "store/mariadb_url.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr timespec look_for_edits_every{.tv_nsec = 500'000'000};
constexpr http::Clock::duration expire_every = 1h;
constexpr std::size_t requests_per_commit = 32;

/// Where the store is: `--db`, else the project's folder, else a folder that ends with the object.
class StoreLocation {
 public:
  explicit StoreLocation(const ServeOptions& options) : text_(options.database) {
    if (!text_.empty()) return;
    const fs::path file = fs::path(options.project) / "hostfit.db";
    const auto is_writable = [](const fs::path& path) { return access(path.c_str(), W_OK) == 0; };
    if (is_writable(options.project) && (!fs::exists(file) || is_writable(file))) {
      text_ = file;
      return;
    }
    std::string folder = fs::temp_directory_path() / "hostfit-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) {
      throw ServiceError("neither the project nor the temporary folder can hold a store; use --db");
    }
    temporary_folder_ = folder;
    text_ = temporary_folder_ / file.filename();
    LogEvent(LogLevel::warning, "temporary_store")
        .with("message",
              "the project's folder is read-only, so hosts, accounts and outcomes are lost when "
              "the server stops; name a lasting store with --db")
        .write();
  }
  StoreLocation(const StoreLocation&) = delete;
  StoreLocation& operator=(const StoreLocation&) = delete;
  ~StoreLocation() {
    std::error_code ignored;
    if (!temporary_folder_.empty()) fs::remove_all(temporary_folder_, ignored);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  fs::path temporary_folder_;
};

/// Blocked before any thread starts, so that only `keep_house` ever receives them.
sigset_t block_signals() {
  // A full disk or a closed pipe must fail one write, not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// Each connection, download and app file takes one.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void expire_hosts(Store& store, std::chrono::days silence) {
  try {
    const std::int64_t count = store.expire_hosts(current_time() - silence);
    if (count > 0) LogEvent(LogLevel::info, "hosts_expired").with("count", count).write();
  } catch (const ServiceError& error) {
    LogEvent(LogLevel::error, "store_failed").with("message", error.what()).write();
  }
}

/// Reloads and expires until a signal says to stop.
void keep_house(const sigset_t& signals, LiveProject& project, Store& store, int expire_days) {
  for (http::Clock::time_point next_expiry = http::Clock::now();;) {
    if (expire_days > 0 && http::Clock::now() >= next_expiry) {
      expire_hosts(store, std::chrono::days(expire_days));
      next_expiry = http::Clock::now() + expire_every;
    }
    const int signal = sigtimedwait(&signals, nullptr, &look_for_edits_every);
    if (signal == SIGINT || signal == SIGTERM) return;
    if (signal == SIGHUP) {
      project.reload();
    } else {
      project.reload_if_changed();
    }
  }
}

cli::ExitStatus serve(const ServeOptions& options) {
  http::Limits limits = limits_from(options);
  std::string public_url = public_url_from(options);
  const Policy policy{std::chrono::seconds(options.trial_seconds), options.registered_only};
  set_log_level(options.log_level);
  allow_all_descriptors();

  LiveProject project(options.project);
  http::Listener listener = http::listen_on(options.listen);
  const std::string url = listener.origin + '/';
  const sigset_t signals = block_signals();
  const StoreLocation location(options);
  Store store(location.text(), Store::Mode::create);
  if (!sql::is_database_url(location.text())) {
    // SQLite takes one writer at a time, so further threads would only wake each other.
    limits.host_threads = 1;
    limits.host_batch = requests_per_commit;
  }
  Service service(project, store, policy, std::move(public_url));
  {
    const http::Server server(std::move(listener), limits, service);
    LogEvent(LogLevel::info, "started").with("url", url).with("store", store.name()).write();
    fmt::print("listening on {}\n", url);
    std::fflush(stdout);
    keep_house(signals, project, store, options.expire_days);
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
