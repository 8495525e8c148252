#include <benchmark/benchmark.h>
#include <tinyxml2.h>

#include <filesystem>
#include <vector>

#include "engine/internals.hpp"
#include "hostfit/common/host_io.hpp"
#include "support/files.hpp"

// The engine's costs beside T, a bare tinyxml2 parse, over the recorded requests. In each row,
// `each` is the time for one request or one verdict.
namespace hostfit {
namespace {

struct Workload {
  std::vector<std::string> requests;
  std::vector<Host> hosts;
  std::vector<HostFacts> facts;
  std::vector<std::shared_ptr<const PlanClass>> classes;

  Workload() {
    const std::filesystem::path golden = HOSTFIT_GOLDEN_DIR;
    for (const auto& file : std::filesystem::directory_iterator(golden / "hosts")) {
      requests.push_back(read_file(file, max_host_bytes));
      hosts.push_back(read_host(requests.back(), file.path().string()));
    }
    for (const Host& host : hosts) facts.emplace_back(host, Dialect::corrected);
    const std::string rules =
        read_file(golden / "projects/pulsar-search/plan_class_spec.xml", max_class_file_bytes);
    const ClassSet set = ClassSet::read(rules, "pulsar-search", Dialect::corrected);
    for (const std::string& name : set.names()) classes.push_back(set.find(name));
  }
};

const Workload& workload() {
  static const Workload loaded;
  return loaded;
}

void report_each(benchmark::State& state, std::size_t count) {
  state.counters["each"] = {
      static_cast<double>(count),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void yardstick_t(benchmark::State& state) {
  const Workload& work = workload();
  while (state.KeepRunning()) {
    for (const std::string& request : work.requests) {
      tinyxml2::XMLDocument document;
      benchmark::DoNotOptimize(document.Parse(request.data(), request.size()));
    }
  }
  report_each(state, work.requests.size());
}

void derive_facts(benchmark::State& state) {
  const Workload& work = workload();
  while (state.KeepRunning()) {
    for (const Host& host : work.hosts)
      benchmark::DoNotOptimize(HostFacts(host, Dialect::corrected));
  }
  report_each(state, work.hosts.size());
}

void judge_all(benchmark::State& state, auto judge) {
  const Workload& work = workload();
  const Context context;
  while (state.KeepRunning()) {
    for (const HostFacts& facts : work.facts) {
      for (const auto& each : work.classes) benchmark::DoNotOptimize(judge(*each, facts, context));
    }
  }
  report_each(state, work.facts.size() * work.classes.size());
}

void verdict(benchmark::State& state) { judge_all(state, evaluate); }
void every_condition(benchmark::State& state) { judge_all(state, assess); }

BENCHMARK(yardstick_t);
BENCHMARK(derive_facts);
BENCHMARK(verdict);
BENCHMARK(every_condition);

}  // namespace
}  // namespace hostfit

BENCHMARK_MAIN();
