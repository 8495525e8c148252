#include "compiling/stock.hpp"

#include <algorithm>
#include <array>

#include "model/enum_names.hpp"
#include "support/text.hpp"

// BOINC's built-in classes, and hostfit's for each CPU driver, as the tags that they stand for.
namespace hostfit::engine {
namespace {

using Values = std::vector<TagValue>;
using Tags = std::optional<Values>;

Values operator+(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Values all_threads(double least_cpus) {
  return {{tags::min_ncpus, least_cpus},
          {tags::max_threads, 64},
          {tags::projected_flops_scale, 0.99},
          {tags::cmdline, "--nthreads {ncpus}"}};
}

Values gpu(std::string_view type, double ram, double cpu_frac, double scale) {
  return {{tags::stock_gpu_usage},
          {tags::gpu_type, type},
          {tags::gpu_ram_used_mb, ram},
          {tags::cpu_frac, cpu_frac},
          {tags::gpu_peak_flops_scale, scale}};
}

/// The digits that end a name are the least OpenCL version.
double version_in(std::string_view name) {
  const std::string_view digits = name.substr(name.find_last_not_of("0123456789") + 1);
  if (digits.empty()) return 0;
  return std::min<double>(parse_real(digits).value_or(INT32_MAX), INT32_MAX);
}

/// "opencl_cpu", with a driver before or after "cpu", and a version at the end.
std::optional<std::string_view> cpu_driver_in(std::string_view name) {
  if (contains(name, "opencl_cpu_intel") || name.starts_with("opencl_intel_cpu")) return "intel";
  std::vector<std::string_view> words = split(name, '_');
  if (parse_unsigned(words.back())) words.pop_back();
  if (words.size() > 3 || !name.starts_with("opencl_") || std::erase(words, "cpu") != 1) {
    return std::nullopt;
  }
  const std::string_view driver = words.size() == 2 ? words.back() : "any";
  constexpr auto drivers = names_of(Driver{});
  const bool known =
      driver == "any" || driver == "ati" || std::ranges::find(drivers, driver) != drivers.end();
  return known ? std::optional(driver) : std::nullopt;
}

Tags opencl_cpu(std::string_view name, Dialect dialect) {
  if (dialect == Dialect::boinc_exact) {
    if (!contains(name, "opencl_cpu_intel")) return std::nullopt;
    return Values{{tags::opencl}, {tags::stock_vendor_intel}} + all_threads(2);
  }
  const std::optional<std::string_view> driver = cpu_driver_in(name);
  if (!driver) return std::nullopt;
  Values values{{tags::opencl}, {tags::min_opencl_version, version_in(name)}};
  if (*driver != "any") values.emplace_back(tags::opencl_driver, *driver);
  return values + all_threads(*driver == "intel" ? 2 : 0);
}

Tags opencl_gpu(std::string_view name, Dialect dialect) {
  struct Row {
    std::string_view word;
    std::string_view start;
    std::string_view type;
    double cpu_frac;
    double scale;
  };
  constexpr auto rows = std::to_array<Row>({
      {"nvidia", "opencl_nvidia", "nvidia", 0.01, 0.14},
      {"amd", "opencl_ati", "amd", 0.01, 0.14},
      {"intel_gpu", "opencl_intel_gpu", "intel", 0.1, 0.2},
      {"apple_gpu", "opencl_apple_gpu", "apple_gpu", 0.1, 0.2},
  });
  const bool for_amd = dialect == Dialect::corrected &&
                       (name.starts_with("opencl_ati") || name.starts_with("opencl_amd"));
  const auto* const row = std::ranges::find_if(rows, [&](const Row& each) {
    return for_amd ? each.type == "amd" : contains(name, each.word);
  });
  if (row == rows.end() || !(for_amd || name.starts_with(row->start))) return std::nullopt;
  constexpr double ram = 256;
  return gpu(row->type, ram, row->cpu_frac, row->scale) +
         Values{{tags::opencl},
                {tags::stock_min_opencl_version, version_in(name)},
                {tags::stock_min_gpu_ram_mb, ram}};
}

Tags cal(std::string_view name, Dialect dialect) {
  struct Row {
    std::string_view name;
    double least_version;
    TagName libraries;
    double scale;
  };
  constexpr auto rows = std::to_array<Row>({
      {"ati", 10000000, tags::need_amd_libs, 0.20},
      {"ati13amd", 10030000, tags::need_amd_libs, 0.21},
      {"ati13ati", 10030186, tags::need_ati_libs, 0.22},
      {"ati14", 10040000, tags::need_ati_libs, 0.23},
  });
  const auto* const row = std::ranges::find(rows, name, &Row::name);
  if (row == rows.end()) {
    if (dialect == Dialect::corrected) return std::nullopt;
    return Values{{tags::gpu_type, "amd"}, {tags::stock_no_usage}};
  }
  constexpr double ram = 256;
  return gpu("amd", ram, 0.01, row->scale) +
         Values{{tags::min_gpu_free_ram_mb, ram},
                {tags::stock_min_cal_version, row->least_version},
                {row->libraries}};
}

Tags cuda(std::string_view name) {
  struct Row {
    std::string_view name;
    double least_capability;
    double most_capability;
    double least_cuda;
    double least_driver;
    double ram;
    double scale;
  };
  constexpr auto rows = std::to_array<Row>({
      {"cuda", 100, 199, 0, 17700, 256, 0.20},
      {"cuda23", 100, 199, 2030, 19038, 384, 0.21},
      {"cuda_fermi", 200, 0, 3000, 19500, 384, 0.22},
  });
  const auto* const row = std::ranges::find(rows, name, &Row::name);
  if (row == rows.end()) return std::nullopt;
  return gpu("nvidia", row->ram, 0.01, row->scale) +
         Values{{tags::cuda},
                {tags::stock_nvidia_version},
                {tags::min_nvidia_compcap, row->least_capability},
                {tags::max_nvidia_compcap, row->most_capability},
                {tags::stock_min_cuda_version, row->least_cuda},
                {tags::stock_min_driver_version, row->least_driver},
                {tags::min_gpu_free_ram_mb, row->ram},
                {tags::stock_min_mac_client, 61028}};
}

Values virtualbox(std::string_view name) {
  Values values{{tags::virtualbox}, {tags::min_vbox_version, 30200}};
  if (contains(name, "64")) values.emplace_back(tags::is64bit);
  if (contains(name, "64") || contains(name, "hwaccel"))
    values.emplace_back(tags::vm_accel_required);
  if (!contains(name, "mt")) return values;
  return values + Values{{tags::max_threads, 100'000},
                         {tags::projected_flops_scale, 0.99},
                         {tags::cmdline, "--nthreads {ncpus}.000000"},
                         {tags::stock_vbox_cmdline}};
}

/// The first pattern that fits decides, as in BOINC.
Tags tags_for(std::string_view name, Dialect dialect) {
  const bool exact = dialect == Dialect::boinc_exact;
  if (name == "mt") return all_threads(2);
  if (Tags values = opencl_cpu(name, dialect)) return values;
  if (name.starts_with("opencl")) return opencl_gpu(name, dialect);
  if (name.starts_with("ati")) return cal(name, dialect);
  if (contains(name, "cuda")) return cuda(name);
  if (name == "nci") return Values{{tags::avg_ncpus, 0.01}, {tags::projected_flops_scale, 101}};
  if (name == "sse3") {
    return Values{exact ? TagValue(tags::stock_pni) : TagValue(tags::cpu_feature, "pni"),
                  {tags::projected_flops_scale, 1.1}};
  }
  if (contains(name, "vbox")) return virtualbox(name);
  if (contains(name, "wsl")) return Values{TagValue(exact ? tags::stock_no_usage : tags::wsl)};
  return std::nullopt;
}

}  // namespace

std::optional<Definition> stock_definition(std::string_view name, Dialect dialect) {
  const Tags values = tags_for(name, dialect);
  return values ? std::optional(define(name, *values)) : std::nullopt;
}

std::vector<std::string> everyday_stock_names() {
  return {"mt",
          "nci",
          "sse3",
          "opencl_cpu",
          "opencl_cpu_intel",
          "opencl_cpu_amd",
          "opencl_cpu_pocl",
          "opencl_nvidia",
          "opencl_amd",
          "opencl_intel_gpu",
          "opencl_apple_gpu",
          "cuda_fermi",
          "ati14",
          "vbox32",
          "vbox64",
          "vbox64_mt",
          "wsl"};
}

}  // namespace hostfit::engine
