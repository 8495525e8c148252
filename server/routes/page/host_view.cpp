#include "routes/page/host_view.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "formats/json_record.hpp"
#include "hardware/arm.hpp"
#include "hardware/believed.hpp"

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
  object["name"] = gpu.name.empty() && !gpu.opencl.empty() ? gpu.opencl.front().name : gpu.name;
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

void add_version_keys(Json& object, const VersionKey& version) {
  object["app"] = version.app;
  object["version"] = version.number;
  object["platform"] = version.platform;
  object["plan_class"] = version.plan_class;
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
  return object;
}

Json row_to_json(const HostRecord& record) {
  Json object = Json::object();
  object["id"] = record.id;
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

void add_trial_keys(Json& object, const VersionKey& version, const DeviceSetup& setup) {
  add_version_keys(object, version);
  object["device"] = setup.device;
  object["driver"] = setup.driver;
  object["driver_version"] = setup.driver_version;
}

}  // namespace hostfit::server::web
