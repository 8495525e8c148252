// A public header: code written against it keeps working in every later release.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hostfit/common/errors.hpp"
#include "hostfit/common/host.hpp"

namespace hostfit {

/// Work that a client wants for one resource.
struct WorkRequest {
  std::string resource;  ///< "cpu", or a `resource_name`.
  double seconds = 0;
  double instances = 0;

  bool operator==(const WorkRequest&) const = default;
};

/// A finished job.
struct ReportedResult {
  std::string name;
  int state = 0;
  int exit_status = 0;
  double elapsed_seconds = 0;
  std::string platform;
  std::uint32_t version = 0;
  std::string plan_class;
  std::string stderr_out;  ///< The raw text, with the client's own tags in it.

  bool operator==(const ReportedResult&) const = default;
};

/// The volunteer's limits on the disk space of all projects together, and what they use now.
struct DiskBudget {
  std::optional<double> max_used_gb;
  std::optional<double> max_used_pct;
  std::optional<double> min_free_gb;
  std::optional<Bytes> used;

  bool operator==(const DiskBudget&) const = default;
};

/// A BOINC client's `<scheduler_request>`.
struct SchedulerRequest {
  Host host;
  std::string authenticator;
  std::int64_t host_id = 0;  ///< 0 until the server assigns one.
  std::int64_t rpc_seqno = 0;
  std::string host_cpid;
  std::string cross_project_id;
  std::string code_sign_key;
  bool dont_send_work = false;
  double work_req_seconds = 0;    ///< The only figure that old clients send.
  std::vector<WorkRequest> work;  ///< The resources whose seconds or instances are not 0.
  std::vector<ReportedResult> results;
  std::vector<std::string> unfinished_results;
  DiskBudget disk;
  double client_start_time = 0;  ///< In Unix seconds, by the host's clock; 0 if it does not say.

  bool operator==(const SchedulerRequest&) const = default;
};

/// Reads a request; `file` names it in messages. A fault in a part that the host's description
/// does not depend on goes to `notes`; any other throws `InputError`.
SchedulerRequest read_scheduler_request(std::string_view text, std::string_view file,
                                        std::vector<Diagnostic>* notes = nullptr);

std::string write_scheduler_request(const SchedulerRequest& request);

}  // namespace hostfit
