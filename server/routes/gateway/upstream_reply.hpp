#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/plan_classes/context.hpp"
#include "records/records.hpp"

// Reading and adding to the replies of BOINC's own scheduler.
namespace hostfit::server::gateway {

/// A place in a reply's text.
struct Stretch {
  std::size_t start = 0;
  std::size_t size = 0;
};

struct OfferedVersion {
  VersionKey key;
  std::string command_line;  ///< BOINC's own.
  std::optional<double> avg_ncpus;
  /// Its `<cmdline>` element, or else the empty place before its closing tag.
  Stretch command_line_place;
};

struct OfferedJob {
  std::string name;
  VersionKey version;
  double estimated_operations = 0;
};

/// What a `<scheduler_reply>` says.
struct UpstreamReply {
  int scheduler_version = 0;
  std::int64_t user_id = 0;  ///< 0 unless BOINC accepted the account.
  BoincHostId assigned_host_id = 0;
  /// Those of the host's venue. Nothing when they cannot be read.
  std::optional<ProjectPreferences> preferences;
  std::vector<std::string> acknowledged;  ///< Sorted.
  std::vector<OfferedVersion> versions;
  std::vector<OfferedJob> jobs;
  std::optional<double> next_call_seconds;
  Stretch end;  ///< The empty place before its closing tag.
};

/// Throws `InputError`.
UpstreamReply read_upstream_reply(std::string_view text);

/// What hostfit has to say in BOINC's reply.
struct Additions {
  struct CommandLine {
    Stretch place;
    std::string words;
  };

  std::vector<CommandLine> command_lines;
  std::string elements;                           ///< They go after all of BOINC's own.
  std::optional<std::chrono::seconds> next_call;  ///< Unless BOINC asks for an earlier one.
};

/// `reply` was read from `text`.
void add_to_reply(std::string& text, const UpstreamReply& reply, const Additions& additions);

}  // namespace hostfit::server::gateway
