// The store's speed on a large fleet: store-speed DB HOSTS
// DB must be new. The fleet is imported from a gzipped export of generated hosts.
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include <chrono>
#include <ctime>
#include <filesystem>

#include "fleet/synthetic/generator.hpp"
#include "formats/xml/gate.hpp"
#include "store/import/import.hpp"
#include "support/text.hpp"

namespace {

using namespace hostfit;
using namespace hostfit::server;

constexpr std::uint64_t seed = 1;

void measure(std::string_view what, std::int64_t times, const auto& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const std::clock_t cpu_start = std::clock();
  for (std::int64_t n = 0; n < times; ++n) work(n);
  const std::chrono::duration<double, std::milli> wall = Clock::now() - start;
  const double cpu = 1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const auto count = static_cast<double>(times);
  fmt::print("{:<32}{:>12.3f} ms{:>12.3f} ms of CPU\n", what, wall.count() / count, cpu / count);
}

std::string export_record(std::int64_t id) {
  const Host host = synthetic_host(seed, id);
  std::string groups = "[BOINC|7.24.1]";
  for (const Gpu& gpu : host.gpus) {
    groups += fmt::format("[{}|{}|1|8192MB|53554|300]",
                          gpu.vendor == Vendor::nvidia ? "CUDA" : "INTEL", gpu.name);
  }
  std::string record = fmt::format(
      "<host>\n<id>{}</id>\n<p_vendor>{}</p_vendor>\n<p_model>{}</p_model>\n<os_name>{}</os_name>\n"
      "<os_version>{}</os_version>\n<coprocs>{}</coprocs>\n<ncpus>8</ncpus>\n",
      id, xml::escape(host.cpu.vendor), xml::escape(host.cpu.model), xml::escape(host.os_name),
      xml::escape(host.os_version), xml::escape(groups));
  for (const std::string_view tag : split_words(
           "userid total_credit expavg_credit expavg_time create_time rpc_time timezone p_fpops "
           "p_iops p_membw m_nbytes m_cache m_swap d_total d_free n_bwup n_bwdown avg_turnaround "
           "credit_per_cpu_sec host_cpid")) {
    record += fmt::format("  <{0}>{1}.000000</{0}>\n", tag, id * 7919);
  }
  return record + "</host>\n";
}

void measure_import(Store& store, std::int64_t hosts) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / fmt::format("hostfit-export-{}.gz", getpid());
  gzFile out = gzopen(file.c_str(), "wbx1");
  for (std::int64_t id = 1; id <= hosts; ++id) gzputs(out, export_record(id).c_str());
  gzclose(out);

  const ImportObserver observer{
      [](const Diagnostic& problem) { fmt::print(stderr, "{}\n", to_string(problem)); },
      [](std::int64_t, double) {}};
  const std::vector<ImportFile> files{{file.string()}};
  measure("import", 1, [&](std::int64_t) { import_files(store, files, observer); });
  std::filesystem::remove(file);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} hosts; peak memory {} MiB\n", store.state().hosts, usage.ru_maxrss / 1024);
}

void measure_requests(Store& store) {
  constexpr std::int64_t callers = 5000;
  std::vector<Host> hosts(callers);
  for (std::int64_t n = 0; n < callers; ++n) hosts[n] = synthetic_host(seed, n);
  std::vector<HostId> ids(callers);
  const auto decide = [](const Visit&) {
    return KeptDecision{{{{"app", 108, "x86_64-pc-linux-gnu", "mt"}, "cpu"}}};
  };
  const auto request = [&](std::int64_t n) {
    const std::string key = std::to_string(n);
    const Caller caller{
        .account_key = key, .host_id = ids[n], .host_cpid = key, .address = "192.0.2.7"};
    hosts[n].disk_free = Bytes{static_cast<double>(ids[n] + 1)};
    ids[n] = store.check_in(caller, hosts[n], {}, decide).host_id;
  };
  measure("request of a new host", callers, request);
  measure("request with a changed report", callers,
          [&](std::int64_t n) { request(n * 7919 % callers); });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<std::int64_t> hosts = argc == 3 ? parse_integer(argv[2]) : std::nullopt;
  if (!hosts) throw InputError("usage: store-speed DB HOSTS");
  Store store(argv[1], Store::Mode::create);
  if (store.state().hosts > 0) throw InputError("the database must be new");
  measure_import(store, *hosts);
  measure_requests(store);

  const HostId last = store.state().last_id;
  measure("scan", 3, [&](std::int64_t) { store.scan_hosts(1, last, [](const ScannedHost&) {}); });
  for (const char* text : {"", "windows", "radeon linux", "ryzen intel darwin", "#77"}) {
    const auto search = [&](std::int64_t) { std::ignore = store.search({text}); };
    measure(fmt::format("search \"{}\"", text), 3, search);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
