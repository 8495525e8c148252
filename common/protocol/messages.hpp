#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/host.hpp"
#include "support/json.hpp"

// The two messages of POST /api/v1/report. docs/reporting.md describes them key by key.
namespace hostfit::report {

inline constexpr std::string_view route = "api/v1/report";
/// How much of the end of a trial's stderr is reported.
inline constexpr std::size_t max_stderr_bytes = 4096;
/// A host key is this many random bytes, in hex.
inline constexpr std::size_t host_key_bytes = 32;

inline constexpr std::size_t max_version_files = 4096;
// The limits of a reply. `write_reply` keeps to them, so a client reads whatever a server sends.
inline constexpr std::size_t max_reply_bytes = std::size_t{8} << 20U;
inline constexpr std::size_t max_reply_entries = 100'000;  ///< In all its lists together.

/// Whether it is one plain, visible name, as a client requires of the files that it fetches.
bool is_portable_name(std::string_view name);

/// Splits as BOINC does: at white space, except in a word that starts with a quote.
std::vector<std::string> split_command_line(std::string_view line);

struct TrialOutcome {
  std::string trial;  ///< `TrialOffer::name`.
  bool success = false;
  int exit_status = 0;  ///< 128 plus the signal, when one ended it.
  bool timed_out = false;
  double seconds = 0;
  std::string stderr_tail;
  /// The machine kept the program from starting, as a full disk does. The version is not at fault.
  bool local_fault = false;
  bool download_failed = false;  ///< The version's files could not be fetched, so nothing was run.

  bool operator==(const TrialOutcome&) const = default;
};

struct Request {
  std::string host_key;  ///< A secret: whoever knows it can overwrite the host's record.
  Host host;
  std::string app;  ///< Empty for every app.
  /// The client will run what it is offered, each program with its chosen driver alone.
  bool runs_trials = false;
  /// But its system cannot keep the other drivers from a program.
  bool shows_all_drivers = false;
  std::vector<TrialOutcome> outcomes;
  bool allows_beta = false;     ///< As BOINC's preference `allow_beta_work`.
  bool asks_for_retry = false;  ///< The volunteer wants versions that failed here tried again.

  bool operator==(const Request&) const = default;
};

struct Ground {
  std::string tag;
  std::string message;

  bool operator==(const Ground&) const = default;
};

/// A version that was passed over.
struct Rival {
  std::uint32_t version = 0;
  std::string platform;
  std::string plan_class;
  std::vector<Ground> reasons;

  bool operator==(const Rival&) const = default;
};

/// Names one device in ways that outlast a change in the order of platforms.
struct DeviceAddress {
  std::string name;
  std::string icd;
  std::string platform_name;
  std::optional<std::uint32_t> device_index;  ///< Among all its platform's devices.
  std::string uuid;
  std::optional<PciAddress> pci_address;

  bool operator==(const DeviceAddress&) const = default;
};

/// The address of a verdict's device. Either may be null; with both null there is none.
std::optional<DeviceAddress> address_of(const Gpu* gpu, const OpenclDevice* opencl);

struct OfferedFile {
  std::string name;
  std::string open_name;  ///< The name by which the app opens it, if that differs.
  std::string url;        ///< Absolute, or relative to the project's URL.
  std::uint64_t size = 0;
  std::string sha256;     ///< In hex.
  std::string signature;  ///< From `sign_offer`; empty when the project has no key.
  bool main_program = false;
  bool executable = false;

  bool operator==(const OfferedFile&) const = default;
};

/// Sent for every chosen version that has a `<trial>`, so that a volunteer can run it again.
struct TrialOffer {
  std::string name;          ///< Set only when a trial is due and its outcome is wanted.
  std::string command_line;  ///< The trial's own arguments. `Offer::cmdline` follows them.
  double time_limit_seconds = 0;

  bool operator==(const TrialOffer&) const = default;
};

/// The answer for one app and resource: a line of `select --json`, and what running it takes.
struct Offer {
  std::string app;
  std::string resource;
  std::optional<std::uint32_t> version;  ///< Without one, only the last three members are set.
  std::string platform;
  std::string plan_class;
  double avg_ncpus = 0;
  double gpu_usage = 0;
  Bytes gpu_ram;
  Bytes mem_usage;
  Flops projected_flops;
  Flops peak_flops;
  std::string cmdline;
  std::vector<std::string> devices;
  std::string opencl_driver;
  std::string opencl_platform;
  std::string opencl_device;
  std::optional<std::uint32_t> opencl_device_index;
  std::string device_uuid;
  std::optional<PciAddress> pci_address;
  std::optional<DeviceAddress> device;
  std::vector<OfferedFile> files;
  std::optional<TrialOffer> trial;
  std::vector<std::string> cmdline_forms;  ///< What `cmdline` may be, with placeholders unfilled.
  std::string signature;                   ///< Of the version as a whole; see signatures.hpp.
  std::vector<Ground> reasons;
  std::string way_out;
  std::vector<Rival> losers;

  bool operator==(const Offer&) const = default;
};

struct Reply {
  std::string project;     ///< Its name.
  std::string public_key;  ///< `SigningKey::public_key`; empty when the project has none.
  std::vector<Offer> selections;
  /// The trials whose outcomes need not be sent again, be they stored, repeated or unknown.
  std::vector<std::string> acknowledged;

  bool operator==(const Reply&) const = default;
};

/// Cuts the host down to what a server takes.
std::string write_request(Request request);
/// Throws `InputError`, also when the host or a well-formed host key is missing.
/// Cuts each outcome's stderr to its last `max_stderr_bytes`.
Request read_request(std::string_view text, std::string_view source = "the report");

Json offer_to_json(const Offer& offer);
/// Throws `InputError`.
Offer offer_from_json(const Json& json);
Json outcome_to_json(const TrialOutcome& outcome);

/// Leaves out the farthest losers and reasons of a reply that would pass its limits. Throws
/// `InputError` when that is not enough.
std::string write_reply(Reply reply);
/// Throws `InputError`, also when the JSON has no `selections`.
Reply read_reply(std::string_view text, std::string_view source);

/// The message of a refusal's body, `{"error": "…"}`; empty when it is anything else.
std::string read_refusal(std::string_view text);

}  // namespace hostfit::report
