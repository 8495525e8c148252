#include "decide/verdict_output.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::server {
namespace {

void add_device_keys(Json& object, const Verdict& verdict) {
  const OpenclDevice* const opencl = verdict.opencl;
  if (opencl != nullptr) {
    object["opencl_driver"] = to_string(driver_of(*opencl));
    const std::string& platform =
        opencl->platform_name.empty() ? opencl->platform_vendor : opencl->platform_name;
    if (!platform.empty()) object["opencl_platform"] = platform;
    object["opencl_device"] = opencl->name;
    if (opencl->device_index) object["opencl_device_index"] = *opencl->device_index;
  }
  const Gpu* const gpu = verdict.gpu;
  if (gpu != nullptr && !gpu->uuid.empty()) object["device_uuid"] = gpu->uuid;
  if (gpu != nullptr && gpu->pci_address) object["pci_address"] = to_string(*gpu->pci_address);
}

}  // namespace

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

Json reasons_to_json(const std::vector<Reason>& reasons) {
  Json list = Json::array();
  for (const Reason& reason : reasons) {
    list.push_back({{"tag", reason.tag}, {"message", reason.message}});
  }
  return list;
}

std::string usage_to_text(const Verdict& verdict, const std::string& cmdline,
                          const std::vector<std::string>& devices) {
  const Usage& usage = verdict.usage;
  std::string text = fmt::format("{}: ", usage.resource);
  if (usage.gpu_usage != 0) text += share_of(usage.gpu_usage, "GPU") + " + ";
  text += fmt::format("{}, {}", share_of(usage.avg_ncpus, "CPU"), to_string(usage.projected_flops));
  if (!devices.empty() && (verdict.gpu != nullptr || verdict.opencl != nullptr)) {
    text += ", on " + devices.front();
  }
  if (verdict.opencl != nullptr) {
    text += fmt::format(" through the {} driver", to_string(driver_of(*verdict.opencl)));
  }
  if (verdict.gpu != nullptr && devices.size() > 1) {
    text += fmt::format(" (or {})", fmt::join(devices.begin() + 1, devices.end(), ", "));
  }
  if (!cmdline.empty()) text += fmt::format(", with `{}`", trim(cmdline));
  return printable(text);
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
