#pragma once

#include <string>
#include <utility>

#include "catalog/rules.hpp"
#include "harness/files.hpp"
#include "server/catalog/project_folder.hpp"
#include "store/store.hpp"

// Small fleets whose every answer can be worked out by hand.
namespace hostfit::test {

inline const std::string linux64 = "x86_64-pc-linux-gnu";

/// Four CPUs of 2 GFLOPS each.
inline Host pc(std::string features = "sse2", std::string platform = linux64) {
  return {.source = Source::scheduler_request,
          .platforms = {std::move(platform)},
          .cpu = {.vendor = "GenuineIntel",
                  .model = "Test CPU",
                  .features = std::move(features),
                  .count = 4,
                  .fpops = Flops{2e9}},
          .memory = 16 * gibibyte,
          .os_name = "Linux Debian",
          .client = {.version = Version::of(8, 0, 2)}};
}

/// Adds a card of 1 TFLOPS.
inline Host with_card(Host host, Vendor vendor, double gibibytes, std::string opencl = "1.2") {
  const Bytes memory = gibibytes * gibibyte;
  host.gpus.push_back({.vendor = vendor,
                       .name = "Test card",
                       .peak_flops = Flops{1e12},
                       .available_memory = memory,
                       .have_opencl = true,
                       .opencl = {{.name = "Test card",
                                   .vendor = std::string(to_string(vendor)),
                                   .global_memory = memory,
                                   .platform_version = "OpenCL " + opencl,
                                   .device_version = "OpenCL " + std::move(opencl),
                                   .driver_version = "3000.1"}}});
  return host;
}

/// As a statistics export has it: without features.
inline Host exported_pc() {
  Host host = pc("");
  host.source = Source::statistics_export;
  return host;
}

inline std::string plan_class(const std::string& name, const std::string& tags) {
  return "<plan_class><name>" + name + "</name>" + tags + "</plan_class>\n";
}

inline std::string feature_class(const std::string& feature, const std::string& speed = "1") {
  return plan_class(feature, "<cpu_feature>" + feature + "</cpu_feature><projected_flops_scale>" +
                                 speed + "</projected_flops_scale>");
}

/// A class named "gpu".
inline std::string amd_class(int mebibytes, const std::string& more_tags = {}) {
  return plan_class("gpu", "<gpu_type>amd</gpu_type><opencl/><min_gpu_ram_mb>" +
                               std::to_string(mebibytes) + "</min_gpu_ram_mb>" + more_tags);
}

class TestFleet : public TempDir {
 public:
  [[nodiscard]] std::string database() const { return *this / "fleet.db"; }

  /// Hosts get the ids 1, 2, 3 and so on.
  void add(const Host& host, int copies = 1) {
    std::vector<server::ImportedHost> hosts;
    hosts.reserve(copies);
    for (int copy = 0; copy < copies; ++copy) hosts.push_back({std::to_string(++added_), host});
    store.import_hosts(hosts);
  }

  std::string class_file(const std::string& classes) {
    return write(std::to_string(++files_) + ".xml", "<plan_classes>" + classes + "</plan_classes>");
  }

  server::Project rules(const std::string& classes) {
    return server::load_rules(class_file(classes), Dialect::corrected);
  }

  server::Store store{database(), server::Store::Mode::create};

 private:
  int added_ = 1000;
  int files_ = 0;
};

}  // namespace hostfit::test
