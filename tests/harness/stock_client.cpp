#include "harness/stock_client.hpp"

namespace hostfit::test {
namespace {

constexpr std::string_view client_config = R"(<cc_config>
<log_flags><unparsed_xml>1</unparsed_xml></log_flags>
<options><dont_contact_ref_site>1</dont_contact_ref_site></options>
</cc_config>
)";

/// So that a busy or nearly full machine does not hold the job back.
constexpr std::string_view client_preferences = R"(<global_preferences>
<run_if_user_active>1</run_if_user_active>
<run_gpu_if_user_active>1</run_gpu_if_user_active>
<run_on_batteries>1</run_on_batteries>
<suspend_cpu_usage>0</suspend_cpu_usage>
<disk_min_free_gb>0.01</disk_min_free_gb>
<disk_max_used_pct>100</disk_max_used_pct>
</global_preferences>
)";

}  // namespace

std::unique_ptr<Process> start_stock_client(const std::string& program, const TempDir& data,
                                            const std::vector<std::string>& flags, Launch launch) {
  data.write("cc_config.xml", client_config);
  data.write("global_prefs_override.xml", client_preferences);
  std::vector<std::string> line{program,
                                "--dir",
                                data.path(),
                                "--no_info_fetch",
                                "--skip_cpu_benchmarks",
                                "--suppress_net_info",
                                "--allow_multiple_clients",
                                "--no_priority_change",
                                "--sched_retry_delay_min",
                                "1",
                                "--sched_retry_delay_max",
                                "2"};
  line.insert(line.end(), flags.begin(), flags.end());
  for (const char* proxy : {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"}) {
    launch.environment[proxy] = "";
  }
  return std::make_unique<Process>(line, launch);
}

}  // namespace hostfit::test
