#include "routes/page/host_view.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "catalog/project.hpp"
#include "decide/answer_json.hpp"
#include "decide/outcomes.hpp"
#include "fleet/hardware.hpp"
#include "formats/json_record.hpp"
#include "hardware/arm.hpp"
#include "hardware/believed.hpp"
#include "model/finding_codes.hpp"

namespace hostfit::server::web {
namespace {

Json driver_to_json(const OpenclDevice& device) {
  Json object = Json::object();
  object["maker"] = to_string(driver_of(device));
  object["platform"] = device.platform_name;
  object["device"] = device.name;
  object["opencl_version"] = JsonForm::write(usable_opencl_version(device));
  object["driver_version"] = device.driver_version;
  object["memory"] = JsonForm::write(device.global_memory);
  object["compute_units"] = JsonForm::write(device.compute_units);
  object["measured_flops"] = JsonForm::write(device.measured_flops);
  object["measured_is_lower_bound"] = device.measured_is_lower_bound;
  object["available"] = device.available;
  object["hidden"] = device.hidden;
  object["verified"] = JsonForm::write(device.verified);
  object["failed_step"] = JsonForm::write(device.failed_step);
  object["error"] = device.error;
  object["build_log"] = device.build_log;
  object["extensions"] = device.extensions;
  return object;
}

Json drivers_to_json(const std::vector<OpenclDevice>& devices) {
  Json list = Json::array();
  for (const OpenclDevice& device : devices) list.push_back(driver_to_json(device));
  return list;
}

Json cpu_to_json(const Host& host) {
  Json object = Json::object();
  object["name"] = with_arm_core_named(host.cpu.model).value_or(host.cpu.model);
  object["count"] = JsonForm::write(host.cpu.count);
  object["physical_cores"] = JsonForm::write(host.cpu.physical_cores);
  object["fpops"] = JsonForm::write(believed_speed(host.cpu));
  object["features"] = host.cpu.features;
  object["drivers"] = drivers_to_json(host.opencl_cpu_prop);
  return object;
}

Json gpu_name_to_json(const Gpu& gpu) {
  Json object = Json::object();
  object["name"] = shown_name_of(gpu);
  object["resource"] = resource_name(gpu);
  object["count"] = gpu.count;
  return object;
}

Json cuda_to_json(const Gpu& gpu) {
  Json object = Json::object();
  object["cuda_version"] = JsonForm::write(believed_cuda_version(gpu));
  object["driver_number"] = JsonForm::write(believed_driver_number(gpu));
  const std::optional<Version> driver = believed_driver_version(&gpu, nullptr);
  const std::string& told = gpu.cuda->driver_version;
  // BOINC's number stops at .99, where OpenCL may tell the rest.
  object["driver_version"] =
      told.empty() && driver && driver->parts[1] > 99 ? to_string(*driver) : told;
  object["compute_capability"] = JsonForm::write(believed_capability(gpu));
  return object;
}

Json gpu_to_json(const Gpu& gpu) {
  Json object = gpu_name_to_json(gpu);
  object["memory"] = JsonForm::write(believed_memory(gpu));
  object["peak_flops"] = JsonForm::write(believed_peak(gpu));
  object["cuda"] = gpu.cuda ? cuda_to_json(gpu) : Json();
  object["cal_version"] = gpu.cal ? gpu.cal->version : "";
  object["metal_level"] = gpu.metal ? JsonForm::write(gpu.metal->level) : Json();
  object["boinc_numbers"] = gpu.boinc_numbers;
  object["unused"] = gpu.unused;
  object["excluded_apps"] = gpu.excluded_apps;
  object["drivers"] = drivers_to_json(gpu.opencl);
  return object;
}

Json broken_drivers_to_json(const Host& host) {
  Json list = Json::array();
  for (const DriverReport& driver : host.drivers) {
    if (driver.status == DriverStatus::ok) continue;
    Json& item = list.emplace_back();
    item["icd"] = driver.icd;
    item["status"] = to_string(driver.status);
    item["detail"] = driver.detail;
  }
  return list;
}

Json host_findings_to_json(const Host& host) {
  Json list = Json::array();
  for (const HostFinding& finding : host.findings) {
    const std::optional<FindingCode> code = finding_code_named(finding.code);
    list.push_back({{"code", finding.code},
                    {"title", code ? title_of(*code) : ""},
                    {"message", finding.message},
                    {"advice", finding.advice},
                    {"command", finding.command},
                    {"resources", finding.resources}});
  }
  return list;
}

Json trial_to_json(const TrialRecord& trial) {
  constexpr auto states =
      std::to_array<const char*>({"pending", "succeeded", "failed", "inconclusive"});
  Json object = Json::object();
  add_trial_keys(object, trial.version, trial.setup);
  object["time"] = trial.finished.value_or(trial.issued).time_since_epoch().count();
  object["state"] = states.at(static_cast<std::size_t>(trial.outcome.state));
  object["exit_status"] = trial.outcome.exit_status;
  object["measured_flops"] = JsonForm::write(trial.outcome.measured_flops);
  object["detail"] = trial.outcome.detail;
  object["is_real_job"] = trial.is_real_job;
  object["invalid"] = trial.outcome.invalid;
  object["forgiven"] = trial.forgiven;
  const bool is_inconclusive = trial.outcome.state == TrialState::inconclusive;
  object["not_started"] = is_inconclusive && trial.outcome.exit_status == status_not_started;
  object["not_downloaded"] = is_inconclusive && trial.outcome.exit_status == status_not_downloaded;
  return object;
}

}  // namespace

Json machine_to_json(const Host& host) {
  Json object = Json::object();
  object["source"] = to_string(host.source);
  object["platforms"] = host.platforms;
  object["os_name"] = host.os_name;
  object["os_version"] = host.os_version;
  object["memory"] = JsonForm::write(believed_memory(host));
  object["client_version"] = JsonForm::write(host.client.version);
  object["virtualbox_version"] = host.virtualbox_version;
  object["docker_version"] = host.docker_version;
  object["cpu"] = cpu_to_json(host);
  Json& gpus = object["gpus"] = Json::array();
  for (const Gpu& gpu : host.gpus) gpus.push_back(gpu_to_json(gpu));
  object["broken_drivers"] = broken_drivers_to_json(host);
  object["remarks"] = host.remarks;
  object["surveyed"] = host.surveyed;
  object["findings"] = host_findings_to_json(host);
  Json& libraries = object["libraries"] = Json::array();
  for (const LibraryReport& library : host.libraries) {
    libraries.push_back({{"name", library.name}, {"found", library.found}});
  }
  return object;
}

Json row_to_json(const HostRecord& record) {
  Json object = Json::object();
  object["id"] = record.id;
  object["boinc_id"] = record.boinc_id;
  object["source"] = to_string(record.host.source);
  object["synthetic"] = record.synthetic;
  object["os_name"] = record.host.os_name;
  object["cpu"] = with_arm_core_named(record.host.cpu.model).value_or(record.host.cpu.model);
  Json& gpus = object["gpus"] = Json::array();
  for (const Gpu& gpu : record.host.gpus) gpus.push_back(gpu_name_to_json(gpu));
  object["last_seen"] = record.last_seen.time_since_epoch().count();
  return object;
}

Json history_to_json(const HostRecord& record) {
  Json object = Json::object();
  object["id"] = record.id;
  object["synthetic"] = record.synthetic;
  object["boinc_id"] = record.boinc_id;
  object["imported"] = record.account.empty();
  object["network"] = record.network;
  object["first_seen"] = record.first_seen.time_since_epoch().count();
  object["last_seen"] = record.last_seen.time_since_epoch().count();
  Json& told = object["told"] = Json::array();
  for (const SelectionRecord& selection : record.selections) {
    Json& item = told.emplace_back();
    add_version_keys(item, selection.version);
    item["resource"] = selection.resource;
    item["reason"] = selection.reason;
  }
  Json& trials = object["trials"] = Json::array();
  for (const TrialRecord& trial : record.trials) trials.push_back(trial_to_json(trial));
  return object;
}

std::string searchable_names(const Host& host) {
  std::string names = fmt::format(" {} {} {} {} ", host.cpu.vendor,
                                  with_arm_core_named(host.cpu.model).value_or(host.cpu.model),
                                  host.os_name, host.os_version);
  const auto add_drivers = [&](const std::vector<OpenclDevice>& devices) {
    for (const OpenclDevice& device : devices) {
      names += fmt::format("{} {} driver {} ", device.platform_name, to_string(driver_of(device)),
                           device.driver_version);
    }
  };
  add_drivers(host.opencl_cpu_prop);
  for (const Gpu& gpu : host.gpus) {
    names += fmt::format("{} GPU {} × {} ", resource_name(gpu), gpu.count, shown_name_of(gpu));
    if (const std::optional<std::uint32_t> number = believed_driver_number(gpu)) {
      names += fmt::format("driver {}.{:02} ", *number / 100, *number % 100);
    }
    if (gpu.cuda) names += gpu.cuda->driver_version + ' ';
    add_drivers(gpu.opencl);
  }
  return names;
}

std::string path_of(const VersionKey& version) {
  return fmt::format("{}/{}/{}{}{}", version.app, version_text(version.number), version.platform,
                     version.plan_class.empty() ? "" : "__", version.plan_class);
}

void add_trial_keys(Json& object, const VersionKey& version, const DeviceSetup& setup) {
  add_version_keys(object, version);
  object["device"] = setup.device;
  object["driver"] = setup.driver;
  object["driver_version"] = setup.driver_version;
}

}  // namespace hostfit::server::web
