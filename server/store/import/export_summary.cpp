#include "store/import/export_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "hostfit/common/errors.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// One vendor's cards, as both forms give them. What is missing is empty.
struct GpuSummary {
  Vendor vendor = Vendor::other;
  std::string maker;  ///< For `Vendor::other`.
  std::string model;
  std::string count;
  std::string mebibytes;
  std::string driver;
  std::string opencl;  ///< 102 for 1.2, and 0 without OpenCL.
};

std::optional<std::uint32_t> positive(std::string_view text) {
  const std::uint64_t number = parse_unsigned(text).value_or(0);
  if (number == 0 || number > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(number);
}

std::string_view opencl_vendor(const GpuSummary& summary) {
  switch (summary.vendor) {
    case Vendor::nvidia:
      return "NVIDIA";
    case Vendor::amd:
      return "AMD";
    case Vendor::intel:
      return "Intel";
    case Vendor::apple:
      return "Apple";
    case Vendor::other:
      break;
  }
  return summary.maker;
}

Gpu gpu_of(const GpuSummary& summary) {
  Gpu gpu{.vendor = summary.vendor,
          .type = summary.vendor == Vendor::other ? summary.model : "",
          .name = summary.model,
          .count = positive(summary.count).value_or(1)};
  std::optional<Bytes> memory;
  if (const double size = parse_real(summary.mebibytes).value_or(0); size != 0) {
    memory = size * mebibyte;
  }
  const std::optional<std::uint32_t> opencl = positive(summary.opencl);
  // BOINC learns of these cards through OpenCL alone.
  if (opencl || gpu.vendor == Vendor::intel || gpu.vendor == Vendor::other) {
    gpu.opencl.push_back(
        {.name = summary.model,
         .vendor = std::string(opencl_vendor(summary)),
         .global_memory = memory,
         .device_version = opencl ? fmt::format("OpenCL {}.{}", *opencl / 100, *opencl % 100) : "",
         .driver_version = gpu.vendor == Vendor::intel ? summary.driver : ""});
  }
  if (gpu.vendor != Vendor::other && (!gpu.opencl.empty() || !summary.opencl.empty())) {
    gpu.have_opencl = !gpu.opencl.empty();
  }

  if (gpu.vendor == Vendor::nvidia) {
    gpu.cuda = {.driver_number = positive(summary.driver), .memory = memory};
  } else if (gpu.vendor == Vendor::amd && (!summary.driver.empty() || !opencl)) {
    gpu.cal = {.version = summary.driver, .memory = memory};
  } else if (gpu.vendor == Vendor::apple) {
    gpu.metal = {.level = positive(summary.driver)};
  }
  return gpu;
}

/// Where the group that starts `text` ends: at a "]" that another group follows. Names of devices
/// hold brackets too, but none is followed by "[WORD|".
std::size_t end_of_group(std::string_view text) {
  for (std::size_t at = text.find(']'); at != npos; at = text.find(']', at + 1)) {
    const std::string_view rest = trim(text.substr(at + 1));
    if (rest.empty()) return at;
    if (!rest.starts_with('[')) continue;
    const std::size_t stop = rest.find_first_of("|[] ", 1);
    if (stop == npos || rest[stop] == '|') return at;
  }
  return npos;
}

/// `fields` are model, count, memory, driver (but not for other vendors) and OpenCL version.
GpuSummary summary_of_group(Vendor vendor, std::span<const std::string_view> fields) {
  GpuSummary summary{.vendor = vendor, .model = std::string(fields.front())};
  // A model may hold "|", so the memory's unit shows where it ends.
  std::size_t count_at = 1;
  while (count_at + 1 < fields.size() && !fields[count_at + 1].ends_with("MB")) ++count_at;
  if (count_at + 1 >= fields.size()) count_at = 1;
  for (const std::string_view part : fields.subspan(1, count_at - 1)) {
    summary.model.append(1, '|').append(part);
  }
  // BOINC itself ends a group at the first "]", be that the model's own.
  if (fields.size() == 1 && contains(summary.model, "[") && !contains(summary.model, "]")) {
    summary.model += ']';
  }

  const auto field = [&](std::size_t place) {
    return count_at + place < fields.size() ? fields[count_at + place] : std::string_view();
  };
  summary.count = field(0);
  summary.mebibytes = field(1).substr(0, field(1).rfind("MB"));
  if (vendor != Vendor::other) summary.driver = field(2);
  summary.opencl = field(vendor == Vendor::other ? 2 : 3);
  return summary;
}

void read_group(std::string_view name, std::span<const std::string_view> fields, Host& host) {
  constexpr auto gpu_groups =
      std::to_array<std::pair<std::string_view, Vendor>>({{"CUDA", Vendor::nvidia},
                                                          {"CAL", Vendor::amd},
                                                          {"INTEL", Vendor::intel},
                                                          {"apple_gpu", Vendor::apple},
                                                          {"opencl_gpu", Vendor::other}});
  for (const auto& [group, vendor] : gpu_groups) {
    if (equals_any_case(name, group)) host.gpus.push_back(gpu_of(summary_of_group(vendor, fields)));
  }
  if (equals_any_case(name, "BOINC")) host.client.version = Version::from_prefix(fields.front());
  if (equals_any_case(name, "docker")) host.docker_version = fields.front();
  if (equals_any_case(name, "vbox")) {
    // The version, whether the CPU has the extensions, and whether they are on.
    host.virtualbox_version = fields.front();
    host.cpu.vm_extensions_disabled = fields.size() > 2 && fields[2] == "0";
  }
}

/// Whether a quote that `rest` follows is the end of a string, and not a part of it.
bool ends_string(std::string_view rest) {
  rest = trim(rest);
  if (rest.starts_with(',')) return trim(rest.substr(1)).starts_with('"');
  return rest.empty() || rest.starts_with(':') || rest.starts_with('}');
}

std::string with_strings_escaped(std::string_view text) {
  std::string json;
  for (std::size_t start = text.find('"'); start != npos; start = text.find('"')) {
    std::size_t end = text.find('"', start + 1);
    while (end != npos && !ends_string(text.substr(end + 1))) end = text.find('"', end + 1);
    if (end == npos) break;
    json.append(text.substr(0, start))
        .append(to_json_line(std::string(text.substr(start + 1, end - start - 1))));
    text.remove_prefix(end + 1);
  }
  return json.append(text);
}

Json parse_summary(std::string_view text) {
  try {
    return parse_json(text, {});
  } catch (const InputError&) {
    return parse_json(with_strings_escaped(trim(text)), {});
  }
}

/// Null unless `object` has that key.
const Json& member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

std::string text_of(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() || value.is_boolean() ? value.dump() : std::string();
}

GpuSummary summary_of_json(const Json& gpu) {
  if (!gpu.is_object()) throw InputError("has an entry of \"gpus\" that is not an object");
  GpuSummary summary{.maker = text_of(gpu, "type"),
                     .model = text_of(gpu, "model"),
                     .count = text_of(gpu, "count"),
                     .mebibytes = text_of(gpu, "ram_mb"),
                     .driver = text_of(gpu, "driver_version"),
                     .opencl = text_of(gpu, "opencl_version")};
  for (const Vendor vendor : {Vendor::nvidia, Vendor::amd, Vendor::intel, Vendor::apple}) {
    if (equals_any_case(summary.maker, to_string(vendor))) summary.vendor = vendor;
  }
  return summary;
}

void read_docker(const Json& docker, Host& host) {
  const std::string engine = text_of(docker, "type");
  if (engine == "1") host.container_engine = ContainerEngine::docker;
  if (engine == "2") host.container_engine = ContainerEngine::podman;
  // On Windows it is inside a WSL distro, and only that one is named.
  const std::string distro = text_of(docker, "wsl_distro");
  if (distro.empty()) {
    host.docker_version = text_of(docker, "version");
  } else {
    host.wsl.push_back({.name = distro,
                        .version = positive(text_of(docker, "boinc_buda_runner_version")),
                        .docker_version = text_of(docker, "version")});
  }
}

}  // namespace

void read_bracketed_summary(std::string_view text, Host& host) {
  for (std::size_t start = text.find('['); start != npos; start = text.find('[')) {
    text.remove_prefix(start + 1);
    const std::size_t end = end_of_group(text);
    std::vector<std::string_view> fields = split(text.substr(0, end), '|');
    // Without its "]", the last field may be only the start of a figure.
    if (end == npos && fields.size() > 2) fields.pop_back();
    if (fields.size() > 1) read_group(fields.front(), std::span(fields).subspan(1), host);
    text.remove_prefix(std::min(end, text.size()));
  }
}

void read_json_summary(std::string_view text, Host& host) {
  if (trim(text).empty()) return;
  const Json summary = parse_summary(text);
  const Json& gpus = member(summary, "gpus");
  if (!summary.is_object()) throw InputError("is not a JSON object");
  if (!gpus.is_array() && !gpus.is_null()) throw InputError("has \"gpus\" that is not a list");
  for (const Json& gpu : gpus) host.gpus.push_back(gpu_of(summary_of_json(gpu)));

  host.client.version = Version::from_prefix(text_of(summary, "client_version"));
  const Json& vbox = member(summary, "vbox");
  host.virtualbox_version = text_of(vbox, "version");
  host.cpu.vm_extensions_disabled = text_of(vbox, "hw_accel_enabled") == "false";
  read_docker(member(summary, "docker"), host);
  const Json& config = member(summary, "config");
  host.client.dont_use_docker = text_of(config, "dont_use_docker") == "true";
  host.client.dont_use_wsl = text_of(config, "dont_use_wsl") == "true";
}

}  // namespace hostfit::server
