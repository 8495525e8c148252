#pragma once

#include <string_view>

namespace hostfit::engine {

/// The name of a tag that code refers to. A string does not convert to one, so a misspelt name
/// does not compile.
struct TagName {
  constexpr TagName() = default;
  constexpr explicit TagName(std::string_view name) : text(name) {}
  constexpr operator std::string_view() const { return text; }

  std::string_view text;
};

// A tag is listed here once code outside its row refers to it. The row then uses this name too.
namespace tags {

#define HOSTFIT_TAG(name) \
  inline constexpr TagName name { #name }
HOSTFIT_TAG(all_of);
HOSTFIT_TAG(any_cpu_driver);
HOSTFIT_TAG(any_gpu);
HOSTFIT_TAG(any_gpu_by_regex);
HOSTFIT_TAG(any_of);
HOSTFIT_TAG(avg_ncpus);
HOSTFIT_TAG(build_amd_code);
HOSTFIT_TAG(build_cpu_feature);
HOSTFIT_TAG(build_cuda);
HOSTFIT_TAG(build_cuda_code);
HOSTFIT_TAG(build_cuda_version);
HOSTFIT_TAG(build_file);
HOSTFIT_TAG(build_glibc);
HOSTFIT_TAG(build_library);
HOSTFIT_TAG(build_machine);
HOSTFIT_TAG(build_macos);
HOSTFIT_TAG(build_musl);
HOSTFIT_TAG(build_nvidia_driver);
HOSTFIT_TAG(build_opencl);
HOSTFIT_TAG(build_ptx);
HOSTFIT_TAG(build_windows);
HOSTFIT_TAG(cal);
HOSTFIT_TAG(cmdline);
HOSTFIT_TAG(cpu_feature);
HOSTFIT_TAG(cpu_frac);
HOSTFIT_TAG(cpu_model_regex);
HOSTFIT_TAG(cpu_vendor_regex);
HOSTFIT_TAG(cuda);
HOSTFIT_TAG(device_name_regex);
HOSTFIT_TAG(docker);
HOSTFIT_TAG(docker_in_boinc_distro);
HOSTFIT_TAG(exclude_driver);
HOSTFIT_TAG(exclude_opencl_driver);
HOSTFIT_TAG(extends);
HOSTFIT_TAG(fault);
HOSTFIT_TAG(from);
HOSTFIT_TAG(function);
HOSTFIT_TAG(gpu_in_wsl);
HOSTFIT_TAG(gpu_peak_flops_scale);
HOSTFIT_TAG(gpu_ram_used_mb);
HOSTFIT_TAG(gpu_type);
HOSTFIT_TAG(gpu_type_regex);
HOSTFIT_TAG(gpu_utilization_tag);
HOSTFIT_TAG(infeasible_random);
HOSTFIT_TAG(is64bit);
HOSTFIT_TAG(job_fits_card);
HOSTFIT_TAG(max_android_version);
HOSTFIT_TAG(max_nvidia_compcap);
HOSTFIT_TAG(max_opencl_version);
HOSTFIT_TAG(max_threads);
HOSTFIT_TAG(mem_usage_base_mb);
HOSTFIT_TAG(mem_usage_per_cpu_mb);
HOSTFIT_TAG(min_android_version);
HOSTFIT_TAG(min_boinc_wsl_distro_version);
HOSTFIT_TAG(min_cal_target);
HOSTFIT_TAG(min_core_client_version);
HOSTFIT_TAG(min_cuda_version);
HOSTFIT_TAG(min_driver_version);
HOSTFIT_TAG(min_gpu_free_ram_mb);
HOSTFIT_TAG(min_gpu_ram_mb);
HOSTFIT_TAG(min_libc_version);
HOSTFIT_TAG(min_metal_support);
HOSTFIT_TAG(min_ncpus);
HOSTFIT_TAG(min_nvidia_compcap);
HOSTFIT_TAG(min_opencl_version);
HOSTFIT_TAG(min_usable_ram_mb);
HOSTFIT_TAG(min_vbox_version);
HOSTFIT_TAG(name);
HOSTFIT_TAG(need_amd_libs);
HOSTFIT_TAG(need_ati_libs);
HOSTFIT_TAG(ngpus);
HOSTFIT_TAG(none_of);
HOSTFIT_TAG(nthreads_cmdline);
HOSTFIT_TAG(opencl);
HOSTFIT_TAG(opencl_driver);
HOSTFIT_TAG(os_name_regex);
HOSTFIT_TAG(os_regex);
HOSTFIT_TAG(platform_width);
HOSTFIT_TAG(prefer_opencl_driver);
HOSTFIT_TAG(project_preference);
HOSTFIT_TAG(project_prefs_default_true);
HOSTFIT_TAG(project_prefs_regex);
HOSTFIT_TAG(project_prefs_tag);
HOSTFIT_TAG(projected_flops_scale);
HOSTFIT_TAG(readable_cal_version);
HOSTFIT_TAG(reason);
HOSTFIT_TAG(refusal_message);
HOSTFIT_TAG(rollout_percent);
HOSTFIT_TAG(stock_gpu_usage);
HOSTFIT_TAG(stock_min_cal_version);
HOSTFIT_TAG(stock_min_cuda_version);
HOSTFIT_TAG(stock_min_driver_version);
HOSTFIT_TAG(stock_min_gpu_ram_mb);
HOSTFIT_TAG(stock_min_mac_client);
HOSTFIT_TAG(stock_min_opencl_version);
HOSTFIT_TAG(stock_no_usage);
HOSTFIT_TAG(stock_nvidia_version);
HOSTFIT_TAG(stock_pni);
HOSTFIT_TAG(stock_vbox_cmdline);
HOSTFIT_TAG(stock_vendor_intel);
HOSTFIT_TAG(threads_fit_memory);
HOSTFIT_TAG(to);
HOSTFIT_TAG(virtualbox);
HOSTFIT_TAG(vm_accel_required);
HOSTFIT_TAG(without_opencl);
HOSTFIT_TAG(working_driver);
HOSTFIT_TAG(wsl);
HOSTFIT_TAG(wsl_libc);
#undef HOSTFIT_TAG

}  // namespace tags
}  // namespace hostfit::engine
