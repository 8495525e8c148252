#include "formats/host_json.hpp"

#include "formats/host_fields.hpp"
#include "formats/host_limits.hpp"
#include "formats/json_record.hpp"
#include "hostfit/common/host_io.hpp"
#include "model/resources.hpp"
#include "support/text.hpp"

// A GPU's object also holds the keys of its best OpenCL driver, so that scripts can treat it like
// an `opencl_cpu_prop` entry. No fact stands twice: where card and driver share a key and
// disagree, the driver's value gets the prefix "opencl_".
namespace hostfit {
namespace {

constexpr const char* other_drivers_key = "other_drivers";
constexpr auto shared_keys = name_list("name", "uuid", "pci_address", "peak_flops");

bool is_shared(std::string_view key) {
  return std::ranges::find(shared_keys, key) != shared_keys.end();
}

void add_best_driver(Json& object, const OpenclDevice& driver) {
  visit_fields(driver, [&](const char* key, const auto& field) {
    Json value = JsonForm::write(field);
    if (!is_shared(key)) {
      JsonForm::put(object, key, std::move(value));
    } else if (object.contains(key) ? object[key] != value : !JsonForm::is_blank(value)) {
      object[std::string("opencl_") + key] = std::move(value);
    }
  });
}

/// A device that failed at a step which only a later release knows has failed all the same.
void keep_failure(const Json& object, OpenclDevice& device) {
  if (!device.failed_step && JsonForm::find(object, "failed_step") != nullptr) {
    device.verified = false;
  }
}

OpenclDevice read_best_driver(const Json& object, const JsonPath& path) {
  OpenclDevice driver;
  visit_fields(driver, [&](const char* key, auto& field) {
    const std::string own_key = std::string("opencl_") + key;
    JsonForm::read_key(object, object.contains(own_key) ? own_key.c_str() : key, field, path);
  });
  keep_failure(object, driver);
  return driver;
}

bool has_unknown_maker(const Json& gpu) {
  const Json* const maker = JsonForm::find(gpu, "maker");
  return maker != nullptr && !enum_from_name<Vendor>(to_lower(maker->get<std::string>()));
}

/// A later release may write names that this one lacks. Each becomes a remark.
void read_host_keys(const Json& json, Host& host, JsonPath path) {
  std::vector<std::string> unknown_names;
  path.most_entries = max_host_devices;
  path.unknown_names = &unknown_names;
  JsonForm::read<Host>(json, host, path);
  host.remarks.insert(host.remarks.end(), unknown_names.begin(), unknown_names.end());
}

void read_whole_host(const Json& json, Host& host, const JsonPath& path) {
  if (json.contains("hostfit_capture")) {
    path.fail(json, "a host but a capture; `hostfit detect --from FILE --format json` converts it");
  }
  if (!json.contains("opencl_cpu_prop") && !json.contains("gpus") && !json.contains("cpu")) {
    path.fail(json, R"(a host: one has the keys "cpu", "opencl_cpu_prop" and "gpus")");
  }
  read_host_keys(json, host, path);
}

}  // namespace

Json JsonForm::write(const Gpu& gpu) {
  Json object = {{"name", ""},
                 {"vendor", title_of_vendor(gpu.vendor)},
                 {"platform_vendor", ""},
                 {"driver_version", gpu.cuda ? gpu.cuda->driver_version : ""},
                 {"verified", nullptr}};
  visit_fields(gpu, [&](const char* key, const auto& field) {
    if constexpr (Like<std::remove_reference_t<decltype(field)>, std::vector<OpenclDevice>>) {
      object[key] = !field.empty();
    } else {
      put(object, key, write(field));
    }
  });
  if (gpu.opencl.empty()) return object;
  add_best_driver(object, gpu.opencl.front());
  object[other_drivers_key] = write(std::vector(gpu.opencl.begin() + 1, gpu.opencl.end()));
  return object;
}

void JsonForm::read(const Json& json, OpenclDevice& device, const JsonPath& path) {
  read<OpenclDevice>(json, device, path);
  keep_failure(json, device);
}

void JsonForm::read(const Json& json, Gpu& gpu, const JsonPath& path) {
  if (!json.is_object()) path.fail(json, "an object");
  OpenclDevice best = read_best_driver(json, path);
  gpu.vendor = vendor_of(best);
  bool has_opencl = !best.platform_vendor.empty();
  visit_fields(gpu, [&](const char* key, auto& field) {
    if constexpr (Like<std::remove_reference_t<decltype(field)>, std::vector<OpenclDevice>>) {
      read_key(json, key, has_opencl, path);
    } else {
      read_key(json, key, field, path);
    }
  });
  if (has_unknown_maker(json) && gpu.type.empty()) gpu.type = gpu.name;
  if (!has_opencl) return;
  if (const Json* const others = find(json, other_drivers_key)) {
    read(*others, gpu.opencl, {&path, other_drivers_key, 0, max_drivers_of_gpu - 1});
  }
  gpu.opencl.insert(gpu.opencl.begin(), std::move(best));
}

Json JsonForm::write(const Host& host) { return write<Host>(host); }

void JsonForm::read(const Json& json, Host& host, const JsonPath& path) {
  read_whole_host(json, host, path);
  hold_to_limits(host);
}

Json host_to_json(const Host& host) { return JsonForm::write(host); }

void update_host_from_json(Host& host, const Json& json) { read_host_keys(json, host, {}); }

Host read_host_json(std::string_view text, std::string_view file) {
  Host host;
  try {
    read_whole_host(parse_json(text, file), host, {});
  } catch (const JsonValueError& error) {
    throw error.located(text, file);
  }
  return host;
}

std::string write_host_json(const Host& host) {
  return to_json_indented(host_to_json(host)) + '\n';
}

}  // namespace hostfit
