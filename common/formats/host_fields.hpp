#pragma once

#include "formats/record.hpp"
#include "hostfit/common/host.hpp"

// Every field of a host, with its JSON key. The JSON and the stored form both come from these
// lists. The stored form goes by position: add a field at the end of its list, and never remove
// or move one.
namespace hostfit {

void visit_fields(Like<OpenclDevice> auto& device, auto&& field) {
  field("name", device.name);
  field("vendor", device.vendor);
  field("vendor_id", device.vendor_id);
  field("platform_name", device.platform_name);
  field("platform_vendor", device.platform_vendor);
  field("platform_version", device.platform_version);
  field("device_version", device.device_version);
  field("driver_version", device.driver_version);
  field("icd", device.icd);
  field("device_index", device.device_index);
  field("uuid", device.uuid);
  field("pci_address", device.pci_address);
  field("hidden", device.hidden);
  field("available", device.available);
  field("peak_flops", device.peak_flops);
  field("verified", device.verified);
  field("failed_step", device.failed_step);
  field("error", device.error);
  field("build_log", device.build_log);
  field("measured_flops", device.measured_flops);
  field("measured_double_flops", device.measured_double_flops);
  field("measured_bandwidth", device.measured_bandwidth);
  field("compute_units", device.compute_units);
  field("clock_mhz", device.clock_mhz);
  field("global_memory", device.global_memory);
  field("local_memory", device.local_memory);
  field("half_fp_config", device.half_fp_config);
  field("single_fp_config", device.single_fp_config);
  field("double_fp_config", device.double_fp_config);
  field("endian_little", device.endian_little);
  field("execution_capabilities", device.execution_capabilities);
  field("nv_compute_capability", device.nv_compute_capability);
  field("amd_simd_per_compute_unit", device.amd_simd_per_compute_unit);
  field("amd_simd_width", device.amd_simd_width);
  field("amd_simd_instruction_width", device.amd_simd_instruction_width);
  field("extensions", device.extensions);
  field("measured_is_lower_bound", device.measured_is_lower_bound);
}

void visit_fields(Like<CudaFacts> auto& cuda, auto&& field) {
  field("usable", cuda.usable);
  field("cuda_version", cuda.cuda_version);
  field("driver_number", cuda.driver_number);
  field("driver_version", cuda.driver_version);
  field("compute_capability", cuda.compute_capability);
  field("memory", cuda.memory);
  field("clock_khz", cuda.clock_khz);
  field("multiprocessors", cuda.multiprocessors);
}

void visit_fields(Like<CalFacts> auto& cal, auto&& field) {
  field("usable", cal.usable);
  field("version", cal.version);
  field("target", cal.target);
  field("memory", cal.memory);
  field("clock_mhz", cal.clock_mhz);
  field("wavefront_size", cal.wavefront_size);
  field("simd_count", cal.simd_count);
  field("ati_libraries", cal.ati_libraries);
  field("amd_libraries", cal.amd_libraries);
}

void visit_fields(Like<MetalFacts> auto& metal, auto&& field) {
  field("usable", metal.usable);
  field("level", metal.level);
  field("cores", metal.cores);
}

void visit_fields(Like<Gpu> auto& gpu, auto&& field) {
  field("name", gpu.name);
  field("maker", gpu.vendor);
  field("type", gpu.type);
  field("count", gpu.count);
  field("uuid", gpu.uuid);
  field("pci_address", gpu.pci_address);
  field("peak_flops", gpu.peak_flops);
  field("available_memory", gpu.available_memory);
  field("have_opencl", gpu.have_opencl);
  field("cuda", gpu.cuda);
  field("cal", gpu.cal);
  field("metal", gpu.metal);
  field("opencl", gpu.opencl);
  field("boinc_numbers", gpu.boinc_numbers);
  field("unused", gpu.unused);
  field("excluded_apps", gpu.excluded_apps);
}

void visit_fields(Like<Cpu> auto& cpu, auto&& field) {
  field("vendor", cpu.vendor);
  field("model", cpu.model);
  field("count", cpu.count);
  field("physical_cores", cpu.physical_cores);
  field("fpops", cpu.fpops);
  field("iops", cpu.iops);
  field("cache", cpu.cache);
  field("vm_extensions_disabled", cpu.vm_extensions_disabled);
  field("features", cpu.features);
}

void visit_fields(Like<WslGpu> auto& gpu, auto&& field) {
  field("name", gpu.name);
  field("has_cuda", gpu.has_cuda);
  field("has_opencl", gpu.has_opencl);
}

void visit_fields(Like<WslDistro> auto& distro, auto&& field) {
  field("name", distro.name);
  field("version", distro.version);
  field("disallowed", distro.disallowed);
  field("libc_version", distro.libc_version);
  field("docker_version", distro.docker_version);
  field("gpus", distro.gpus);
}

void visit_fields(Like<DriverReport> auto& driver, auto&& field) {
  field("icd", driver.icd);
  field("library", driver.library);
  field("status", driver.status);
  field("detail", driver.detail);
  field("hidden", driver.hidden);
}

void visit_fields(Like<Preferences> auto& preferences, auto&& field) {
  field("max_ncpus_pct", preferences.max_ncpus_pct);
  field("ram_max_used_busy_pct", preferences.ram_max_used_busy_pct);
  field("ram_max_used_idle_pct", preferences.ram_max_used_idle_pct);
}

void visit_fields(Like<OwnAppVersion> auto& own, auto&& field) {
  field("app", own.app);
  field("version", own.version);
  field("platform", own.platform);
  field("plan_class", own.plan_class);
  field("avg_ncpus", own.avg_ncpus);
  field("flops", own.flops);
  field("coprocessor", own.coprocessor);
  field("coprocessor_count", own.coprocessor_count);
}

void visit_fields(Like<BoincClient> auto& client, auto&& field) {
  field("version", client.version);
  field("knows_plan_classes", client.knows_plan_classes);
  field("dont_use_wsl", client.dont_use_wsl);
  field("dont_use_docker", client.dont_use_docker);
  field("own_versions", client.own_versions);
  field("project_url", client.project_url);
}

void visit_fields(Like<LibraryReport> auto& library, auto&& field) {
  field("name", library.name);
  field("found", library.found);
}

void visit_fields(Like<HostFinding> auto& finding, auto&& field) {
  field("code", finding.code);
  field("message", finding.message);
  field("advice", finding.advice);
  field("command", finding.command);
  field("resources", finding.resources);
}

void visit_fields(Like<WholeLists> auto& whole, auto&& field) {
  field("cpu_features", whole.cpu_features);
  field("gpus", whole.gpus);
  field("other_devices", whole.other_devices);
  field("virtualisation", whole.virtualisation);
}

void visit_fields(Like<Host> auto& host, auto&& field) {
  field("source", host.source);
  field("platforms", host.platforms);
  field("os_name", host.os_name);
  field("os_version", host.os_version);
  field("cpu", host.cpu);
  field("memory", host.memory);
  field("swap", host.swap);
  field("disk_total", host.disk_total);
  field("disk_free", host.disk_free);
  field("virtualbox_version", host.virtualbox_version);
  field("docker_version", host.docker_version);
  field("container_engine", host.container_engine);
  field("wsl", host.wsl);
  field("opencl_cpu_prop", host.opencl_cpu_prop);
  field("gpus", host.gpus);
  field("drivers", host.drivers);
  field("preferences", host.preferences);
  field("client", host.client);
  field("remarks", host.remarks);
  field("whole_lists", host.whole_lists);
  field("surveyed", host.surveyed);
  field("libraries", host.libraries);
  field("findings", host.findings);
}

}  // namespace hostfit
