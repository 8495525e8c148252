#include "decide/answer_json.hpp"

#include <nlohmann/json.hpp>

namespace hostfit::server {
namespace {

void add_device_keys(Json& object, const Verdict& verdict) {
  const OpenclDevice* const opencl = verdict.opencl;
  if (opencl != nullptr) {
    object["opencl_driver"] = to_string(driver_of(*opencl));
    const std::string& platform = platform_title_of(*opencl);
    if (!platform.empty()) object["opencl_platform"] = platform;
    object["opencl_device"] = opencl->name;
    if (opencl->device_index) object["opencl_device_index"] = *opencl->device_index;
  }
  const Gpu* const gpu = verdict.gpu;
  if (gpu != nullptr && !gpu->uuid.empty()) object["device_uuid"] = gpu->uuid;
  if (gpu != nullptr && gpu->pci_address) object["pci_address"] = to_string(*gpu->pci_address);
}

Json loser_to_json(const Loser& loser) {
  Json object = Json::object();
  object["version"] = loser.number;
  object["platform"] = loser.platform;
  object["plan_class"] = loser.plan_class;
  object["reasons"] = reasons_to_json(loser.reasons);
  return object;
}

}  // namespace

const std::string& platform_title_of(const OpenclDevice& device) {
  return device.platform_name.empty() ? device.platform_vendor : device.platform_name;
}

void add_usage_keys(Json& object, const Verdict& verdict, const std::string& cmdline,
                    const std::vector<std::string>& devices) {
  const Usage& usage = verdict.usage;
  object["resource"] = usage.resource;
  object["avg_ncpus"] = usage.avg_ncpus;
  object["gpu_usage"] = usage.gpu_usage;
  object["gpu_ram"] = usage.gpu_ram.value;
  object["mem_usage"] = usage.mem_usage.value;
  object["projected_flops"] = usage.projected_flops.value;
  object["peak_flops"] = usage.peak_flops.value;
  object["cmdline"] = cmdline;
  object["devices"] = devices;
  add_device_keys(object, verdict);
}

void add_version_keys(Json& object, const VersionKey& version) {
  object["app"] = version.app;
  object["version"] = version.number;
  object["platform"] = version.platform;
  object["plan_class"] = version.plan_class;
}

Json reasons_to_json(const std::vector<Reason>& reasons) {
  Json list = Json::array();
  for (const Reason& reason : reasons) {
    list.push_back({{"tag", reason.tag}, {"message", reason.message}});
  }
  return list;
}

Json ruling_to_json(const Ruling& ruling, const Grounds& grounds) {
  Json object = Json::object();
  object["app"] = ruling.app->name;
  object["resource"] = ruling.resource;
  if (const std::optional<Choice>& choice = ruling.choice) {
    object["version"] = choice->number();
    object["platform"] = choice->platform();
    object["plan_class"] = choice->plan_class();
    add_usage_keys(object, choice->verdict, choice->command_line(), grounds.devices);
  } else {
    object["version"] = nullptr;
    object["reasons"] = reasons_to_json(grounds.reasons);
    if (!grounds.way_out.empty()) object["way_out"] = grounds.way_out;
  }
  if (ruling.undecided) object["undecided"] = true;
  Json& losers = object["losers"] = Json::array();
  for (const Loser& loser : grounds.losers) losers.push_back(loser_to_json(loser));
  return object;
}

Json selections_to_json(const Question& question, std::span<const App> apps) {
  const Json assumed = reasons_to_json(assumptions_of(question));
  Json list = Json::array();
  for (const Ruling& ruling : decide(question, apps).rulings) {
    list.emplace_back(ruling_to_json(ruling, grounds_of(question, ruling)))["assumed"] = assumed;
  }
  return list;
}

Json findings_to_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"tag", finding.tag},
                    {"subject", finding.subject},
                    {"need", finding.need},
                    {"have", finding.have},
                    {"outcome", to_string(finding.outcome)}});
  }
  return list;
}

}  // namespace hostfit::server
