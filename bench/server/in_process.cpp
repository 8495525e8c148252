// What the steps of a scheduler request cost, with no connection and no store.
#include <benchmark/benchmark.h>

#include <deque>

#include "decide/terms.hpp"
#include "formats/xml/tree.hpp"
#include "routes/boinc/boinc_reply.hpp"
#include "routes/boinc/survey_call.hpp"
#include "routes/bookkeeping.hpp"
#include "server/routes/fixtures.hpp"
#include "server/yardstick.hpp"

namespace hostfit::server {
namespace {

/// Times `step` on each of `cases`, and adds the cost of one as a multiple of T.
void measure(benchmark::State& state, const auto& cases, const auto& step) {
  const double before = yardstick();
  const double start = thread_cpu_seconds();
  while (state.KeepRunningBatch(std::ssize(cases))) {
    for (const auto& one : cases) benchmark::DoNotOptimize(step(one));
  }
  const double each = (thread_cpu_seconds() - start) / static_cast<double>(state.iterations());
  const double t = (before + yardstick()) / 2;
  state.counters["T_us"] = 1e6 * t;
  state.counters["in_T"] = each / t;
}

/// The part of reading that is tinyxml2's own: the two blocks that describe the machine.
void parse_needed_blocks(benchmark::State& state) {
  std::vector<std::pair<xml::Document, std::vector<xml::Block>>> cases;
  for (const std::string& text : requests()) {
    const xml::Document document(text, "");
    std::vector<xml::Block> blocks = xml::children_of(document, xml::root_of(document));
    std::erase_if(blocks, [](const xml::Block& block) {
      return block.name != "host_info" && block.name != "coprocs";
    });
    cases.emplace_back(document, std::move(blocks));
  }
  measure(state, cases, [](const auto& one) {
    for (const xml::Block& block : one.second) xml::Tree(one.first, block);
    return one.second.size();
  });
}

void read_request(benchmark::State& state) {
  measure(state, requests(),
          [](const std::string& text) { return read_scheduler_request(text, ""); });
}

/// On facts that are already derived. `in_T` is for one app and one resource.
void choose_version(benchmark::State& state) {
  const test::TestProject folder;
  folder.add_pulsar_search();
  const Project project = load_project(folder.path(), Dialect::corrected);
  std::vector<Host> hosts;
  for (const std::string& text : requests()) hosts.push_back(read_scheduler_request(text, "").host);
  std::deque<Question> questions;
  std::size_t choices = 0;
  for (const Host& host : hosts)
    choices += decide(questions.emplace_back(project, host)).rulings.size();
  measure(state, questions, [](const Question& one) { return decide(one).rulings.size(); });
  state.counters["in_T"].value *= static_cast<double>(hosts.size()) / static_cast<double>(choices);
}

/// Parse, select and write the reply, for a new host.
void whole_request(benchmark::State& state) {
  const test::TestProject folder;
  folder.add_pulsar_search();
  const std::shared_ptr<const Snapshot> snapshot = load_snapshot(folder.path());
  const Visit visit{.host_id = 1, .is_new = true};
  const ReplySettings settings{"http://127.0.0.1/", std::chrono::seconds(300), current_time()};
  measure(state, requests(), [&](const std::string& text) {
    const SchedulerRequest request = read_scheduler_request(text, "");
    const Project& project = snapshot->project;
    SurveyCall survey(*snapshot, request, visit.survey, settings.now);
    const WorkPlan plan = plan_work(project, request, with_draw(terms_of(request), project), visit,
                                    settings.now, survey, nullptr);
    return write_boinc_reply(*snapshot, request, visit.host_id, plan, settings);
  });
}

BENCHMARK(parse_needed_blocks)->Unit(benchmark::kMicrosecond)->Iterations(10'000);
BENCHMARK(read_request)->Unit(benchmark::kMicrosecond)->Iterations(10'000);
BENCHMARK(choose_version)->Iterations(200'000);
BENCHMARK(whole_request)->Unit(benchmark::kMicrosecond)->Iterations(5'000);

}  // namespace
}  // namespace hostfit::server
