#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "catalog/rules.hpp"
#include "fleet/exclusions.hpp"
#include "fleet/json_output.hpp"
#include "protocol/crypto.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/routes.hpp"
#include "routes/page/sweep_desk.hpp"
#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::size_t failures_listed = 6;
constexpr std::size_t exclusions_listed = 10;

http::Response ask(const PageCall& call, const Inquiry& inquiry) {
  const Bulletin reply = call.desk.ask(inquiry, call.store.state());
  return http::json_response(
      200, fmt::format(R"({{"refining":{},"progress":{:.3f},"age_seconds":{},"answer":{}}})",
                       reply.refining, reply.progress, reply.age.count(),
                       reply.answer.empty() ? std::string_view("null") : reply.answer));
}

Json failures_to_json(const Store& store, const std::stop_token& stop) {
  std::int64_t successes = 0;
  std::int64_t failures = 0;
  Json worst = Json::array();
  for (const TrialCount& count : store.trial_counts(stop)) {
    successes += count.successes;
    failures += count.failures;
    if (count.failures == 0 || worst.size() == failures_listed) continue;
    Json& item = worst.emplace_back();
    add_trial_keys(item, count.version, count.setup);
    item["successes"] = count.successes;
    item["failures"] = count.failures;
    item["failing_hosts"] = count.failing_hosts;
  }
  Json exclusions = Json::array();
  for (const ProposedExclusion& proposal : propose_exclusions(store, {}, stop)) {
    if (exclusions.size() < exclusions_listed) exclusions.push_back(exclusion_json(proposal));
  }
  if (stop.stop_requested()) throw Cancelled();

  Json object = Json::object();
  object["successes"] = successes;
  object["failures"] = failures;
  object["worst"] = std::move(worst);
  object["exclusions"] = std::move(exclusions);
  return object;
}

/// What the draft does to the versions that hosts are sent or, without apps, to the verdicts.
Diff try_draft(Store& store, Project served, std::string_view draft, bool compare_classes,
               const Sweep& sweep) {
  if (compare_classes) served.apps.clear();
  const ClassSet classes = ClassSet::read(draft, class_file_name, served.dialect);
  return diff_fleet(store, served, with_classes(served, classes), sweep);
}

}  // namespace

http::Response get_fleet(const PageCall& call) {
  const FleetState state = call.store.state();
  Json object = Json::object();
  object["hosts"] = state.hosts;
  object["synthetic"] = state.synthetic_hosts;
  return answer(object);
}

http::Response get_census(const PageCall& call) {
  return ask(call, {.key = "census", .answer = [&store = call.store](const Sweep& sweep) {
                      return to_json_line(census_to_json(take_census(store, sweep)));
                    }});
}

http::Response get_coverage(const PageCall& call) {
  auto measure = [&store = call.store, project = call.project](const Sweep& sweep) {
    return to_json_line(coverage_to_json(measure_coverage(store, *project, sweep)));
  };
  return ask(call, {.key = "coverage", .project = call.project, .answer = std::move(measure)});
}

http::Response get_failures(const PageCall& call) {
  auto count = [&store = call.store](const Sweep& sweep) {
    return to_json_line(failures_to_json(store, sweep.stop));
  };
  return ask(call, {.key = "failures", .can_sample = false, .answer = std::move(count)});
}

http::Response post_diff(const PageCall& call) {
  const std::string_view compare = call.request.parameter("compare").value_or("versions");
  if (compare != "versions" && compare != "classes") {
    throw InputError(
        fmt::format("compare must be versions or classes, not {}", in_quotes(compare)));
  }
  const std::string_view draft = posted_classes(call);
  auto diff = [&store = call.store, project = call.project, text = std::string(draft),
               compare_classes = compare == "classes"](const Sweep& sweep) {
    return to_json_line(diff_to_json(try_draft(store, *project, text, compare_classes, sweep)));
  };
  return ask(call, {.key = fmt::format("diff {} {}", compare, sha256_hex(draft)),
                    .project = call.project,
                    .is_draft = true,
                    .answer = std::move(diff)});
}

}  // namespace hostfit::server::web
