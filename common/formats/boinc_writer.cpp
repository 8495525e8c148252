#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/boinc_reader.hpp"
#include "formats/boinc_values.hpp"
#include "formats/boinc_view.hpp"
#include "formats/host_json.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/resources.hpp"

namespace hostfit {
namespace boinc {
namespace {

void write_record(xml::Writer& out, const char* element, const auto& record) {
  out.open(element);
  write_tags(out, record);
  out.close();
}

void write_work(xml::Writer& out, const SchedulerRequest& request, std::string_view resource,
                const char* seconds_tag, const char* instances_tag) {
  const auto work = std::ranges::find(request.work, resource, &WorkRequest::resource);
  if (work == request.work.end()) return;
  out.real(seconds_tag, work->seconds);
  out.real(instances_tag, work->instances);
}

void write_coprocs(xml::Writer& out, const SchedulerRequest& request) {
  if (request.host.gpus.empty()) return;
  out.open("coprocs");
  for (const Gpu& gpu : request.host.gpus) {
    out.open(gpu_elements[static_cast<std::size_t>(gpu.vendor)]);
    write_tags(out, gpu);
    write_work(out, request, resource_name(gpu), "req_secs", "req_instances");
    if (!gpu.opencl.empty()) write_record(out, "coproc_opencl", gpu.opencl.front());
    out.close();
  }
  out.close();
}

void write_wsl(xml::Writer& out, const std::vector<WslDistro>& distros) {
  if (distros.empty()) return;
  out.open("wsl");
  for (const WslDistro& distro : distros) {
    out.open("distro");
    write_tags(out, distro);
    for (const WslGpu& gpu : distro.gpus) write_record(out, "wsl_gpu", gpu);
    out.close();
  }
  out.close();
}

void write_host_info(xml::Writer& out, const SchedulerRequest& request, const Json& extra_facts,
                     bool with_coprocs) {
  out.open("host_info");
  write(out, "host_cpid", request.host_cpid);
  write_tags(out, request.host);
  write_wsl(out, request.host.wsl);
  if (with_coprocs) write_coprocs(out, request);
  for (const OpenclDevice& device : request.host.opencl_cpu_prop) {
    out.open("opencl_cpu_prop");
    out.text("platform_vendor", device.platform_vendor);
    write_record(out, "opencl_cpu_info", device);
    out.close();
  }
  for (const auto& [name, value] : extra_facts.items()) {
    out.open(extra_fact_element);
    out.attribute("name", name);
    out.attribute("json", to_json_line(value));
    out.close();
  }
  out.close();
}

void write_platforms(xml::Writer& out, const std::vector<std::string>& platforms) {
  if (platforms.empty()) return;
  out.text("platform_name", platforms.front());
  for (std::size_t at = 1; at < platforms.size(); ++at) {
    out.open("alt_platform");
    out.text("name", platforms[at]);
    out.close();
  }
}

void write_own_versions(xml::Writer& out, const std::vector<OwnAppVersion>& versions) {
  if (versions.empty()) return;
  out.open("app_versions");
  for (const OwnAppVersion& own : versions) {
    out.open("app_version");
    write_tags(out, own);
    if (!own.coprocessor.empty()) {
      out.open("coproc");
      out.text("type", own.coprocessor);
      write(out, "count", own.coprocessor_count);
      out.close();
    }
    out.close();
  }
  out.close();
}

void write_results(xml::Writer& out, const SchedulerRequest& request) {
  for (const ReportedResult& result : request.results) {
    out.open("result");
    out.text("name", result.name);
    out.real("final_elapsed_time", result.elapsed_seconds);
    out.integer("exit_status", result.exit_status);
    out.integer("state", result.state);
    write(out, "platform", result.platform);
    write(out, "version_num", result.version);
    write(out, "plan_class", result.plan_class);
    write(out, "stderr_out", result.stderr_out);
    out.close();
  }
  out.open("other_results");
  for (const std::string& name : request.unfinished_results) {
    out.open("other_result");
    out.text("name", name);
    out.close();
  }
  out.close();
}

void write_preferences(xml::Writer& out, const SchedulerRequest& request) {
  out.open("working_global_preferences");
  out.open("global_preferences");
  write_tags(out, request.host.preferences);
  write(out, "disk_max_used_gb", request.disk.max_used_gb);
  write(out, "disk_max_used_pct", request.disk.max_used_pct);
  write(out, "disk_min_free_gb", request.disk.min_free_gb);
  out.close();
  out.close();
  if (!request.disk.used) return;
  out.open("disk_usage");
  write(out, "d_boinc_used_total", request.disk.used);
  out.close();
}

std::string bare_host_info(const SchedulerRequest& request, const Json& extra_facts) {
  xml::Writer out;
  write_host_info(out, request, extra_facts, /*with_coprocs=*/true);
  return out.str();
}

std::string whole_request(const SchedulerRequest& request, const Json& extra_facts) {
  xml::Writer out;
  out.open("scheduler_request");
  out.text("authenticator", request.authenticator);
  out.integer("hostid", request.host_id);
  out.integer("rpc_seqno", request.rpc_seqno);
  write_tags(out, request.host.client);
  write(out, "dont_send_work", request.dont_send_work);
  out.real("work_req_seconds", request.work_req_seconds);
  write_work(out, request, cpu_resource, "cpu_req_secs", "cpu_req_instances");
  write_platforms(out, request.host.platforms);
  if (!request.code_sign_key.empty())
    out.text("code_sign_key", '\n' + request.code_sign_key + '\n');
  write_preferences(out, request);
  write(out, "cross_project_id", request.cross_project_id);
  if (request.client_start_time != 0) {
    out.open("time_stats");
    out.real("client_start_time", request.client_start_time);
    out.close();
  }
  write_host_info(out, request, extra_facts, /*with_coprocs=*/false);
  write_coprocs(out, request);
  write_results(out, request);
  write_own_versions(out, request.host.client.own_versions);
  out.close();
  return out.str();
}

/// Writes the stock view, reads it back, and adds as extra facts whatever was lost on the way.
std::string write_whole(SchedulerRequest request,
                        std::string (*write_message)(const SchedulerRequest&, const Json&)) {
  Json lost = host_to_json(request.host);
  request.host = stock_view(std::move(request.host));
  const std::string stock = write_message(request, Json::object());
  const xml::Document document(stock, "the written host");
  const Json kept = host_to_json(read_message(document, xml::root_of(document), nullptr).host);
  for (const auto& [name, value] : kept.items()) {
    if (lost.value(name, Json()) == value) lost.erase(name);
  }
  return write_message(request, lost);
}

}  // namespace
}  // namespace boinc

std::string write_host_xml(const Host& host) {
  return boinc::write_whole({.host = host}, boinc::bare_host_info);
}

std::string write_scheduler_request(const SchedulerRequest& request) {
  return boinc::write_whole(request, boinc::whole_request);
}

}  // namespace hostfit
