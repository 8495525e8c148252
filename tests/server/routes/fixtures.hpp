#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/scheduler_request.hpp"
#include "server/routes/test_server.hpp"
#include "support/descriptor.hpp"

namespace hostfit::test {

inline constexpr std::string_view linux_platform = "x86_64-pc-linux-gnu";
inline constexpr std::string_view with_trial = "<trial/>";

/// A project folder with keys and, at first, no apps.
class TestProject {
 public:
  enum class Keys { made, none };

  explicit TestProject(Keys keys = Keys::made);

  [[nodiscard]] std::filesystem::path path() const { return folder_.path(); }
  std::filesystem::path write(std::string_view relative, std::string_view bytes) const;
  /// `classes` is the inside of `<plan_classes>`.
  void set_classes(std::string_view classes) const;
  /// Adds a Linux version 1.00 that is one shell script, and returns its path. The script is
  /// named APP, or APP_CLASS. `tags` is the inside of its `<version>`.
  std::filesystem::path add(std::string_view app, std::string_view plan_class = {},
                            std::string_view tags = with_trial,
                            std::string_view script = "exit 0") const;
  /// Adds the classes and versions of the recorded project pulsar-search, each with a trial.
  void add_pulsar_search() const;

 private:
  TempDir folder_;
};

/// A `<plan_class>`.
std::string plan_class(std::string_view name, std::string_view tags);

/// What stands inside each `<tag>` of `xml`, as it is written.
std::vector<std::string> all_of(std::string_view xml, std::string_view tag);
/// The first of those, or nothing but an empty string.
std::string first_of(std::string_view xml, std::string_view tag);

/// A request that a real client sent, such as "success/1-request.xml".
std::string recorded_request(std::string_view name);

/// Plays a BOINC client without its waits: it keeps its id, its jobs and its unreported results.
class BoincPeer {
 public:
  /// It starts as the host of that recording, and wants a day's work for each resource.
  explicit BoincPeer(std::string_view recording = "success/1-request.xml");

  /// Returns the reply, after taking it in.
  std::string call(const TestServer& server);
  /// The same, but the reply never reaches the client.
  std::string call_and_lose_reply(const TestServer& server);
  /// Ends every job that it has.
  void finish(int exit_status, std::string_view error_output = {});

  SchedulerRequest request;
};

/// A TCP connection to a loopback port, for requests that no HTTP client would send.
class RawConnection {
 public:
  explicit RawConnection(int port);

  /// False when the server no longer listens.
  bool send(std::string_view bytes) const;
  [[nodiscard]] bool has_input() const;
  /// Reads until `ending` has come or, without one, until the server closes.
  [[nodiscard]] std::string receive(std::string_view ending = {}) const;

 private:
  Descriptor socket_;
};

/// Writes fullchain.pem and privkey.pem, a self-signed certificate for 127.0.0.1 and its key.
void make_certificate(const TempDir& folder);

/// A loopback port for a program that cannot pick its own.
int free_port();

/// The value of a line of /metrics, such as `hostfit_hosts`; -1 when there is none.
double metric(const TestServer& server, std::string_view sample);

}  // namespace hostfit::test
