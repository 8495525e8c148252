// The hosts behind a count, which the query names.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "catalog/rules.hpp"
#include "fleet/causes.hpp"
#include "fleet/census.hpp"
#include "fleet/coverage.hpp"
#include "fleet/findings.hpp"
#include "fleet/groups.hpp"
#include "fleet/versions.hpp"
#include "protocol/crypto.hpp"
#include "routes/page/host_view.hpp"
#include "routes/page/routes.hpp"
#include "routes/page/sweep_desk.hpp"
#include "support/text.hpp"

namespace hostfit::server::web {
namespace {

constexpr std::size_t most_hosts_listed = 10'000;

/// What the query of a group says.
struct GroupQuery {
  const http::Request& request;
  const Project& project;

  [[nodiscard]] std::string text(std::string_view name) const {
    return std::string(request.parameter(name).value_or(""));
  }

  /// A step or a need. The query counts them from 1.
  [[nodiscard]] std::size_t place(std::string_view name) const {
    return static_cast<std::size_t>(positive_number(name, request.parameter(name).value_or("1")) -
                                    1);
  }

  [[nodiscard]] std::size_t choice(std::string_view name,
                                   std::span<const std::string_view> choices) const {
    const auto found = std::ranges::find(choices, text(name));
    if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
    throw InputError(fmt::format("{} must be one of {}, not {}", name, fmt::join(choices, ", "),
                                 in_quotes(text(name))));
  }

  template <class Enum>
  [[nodiscard]] Enum figure(std::string_view name = "is") const {
    return static_cast<Enum>(choice(name, names_of(Enum{})));
  }

  /// Whether the query asks for this part of the group, and not for all of it.
  [[nodiscard]] bool is_only(std::string_view part) const {
    return request.parameter("is") && choice("is", std::array{part}) == 0;
  }

  /// Takes the one `label`, or else all but the `labels`, which are a JSON list.
  [[nodiscard]] LabelTest label_test() const {
    if (!request.parameter("labels")) {
      return [wanted = text("label")](std::string_view label) { return label == wanted; };
    }
    return [listed = parse_json(text("labels"), "labels")](std::string_view label) {
      return std::count(listed.begin(), listed.end(), Json(label)) == 0;
    };
  }

  [[nodiscard]] Outcome outcome() const {
    constexpr std::array outcomes{Outcome::pass, Outcome::fail, Outcome::unknown};
    return outcomes.at(choice("is", name_list("pass", "fail", "unknown")));
  }

  [[nodiscard]] const AppVersion& version() const { return version_at(project, text("version")); }

  [[nodiscard]] std::string plan_class() const {
    std::string name = text("class");
    if (std::ranges::count(classes_in_use(project), name) > 0) return name;
    throw InputError(fmt::format("the project has no class {}", in_quotes(name)));
  }
};

/// Every word must be part of what the list shows of the host or of its drivers, or else name a
/// class that the host passes.
HostTest matches_words(const GroupQuery& query) {
  const std::string text = to_lower(search_text(query.request));
  const std::vector<std::string> classes = classes_in_use(query.project);
  std::vector<std::pair<std::string, HostTest>> words;
  for (const std::string_view word : split_words(text)) {
    const auto named = std::ranges::find_if(
        classes, [&](const std::string& name) { return equals_any_case(name, word); });
    if (named == classes.end()) {
      words.emplace_back(word, nullptr);
    } else {
      // A class may be called "ati" or "mt", which many a longer word holds.
      words.emplace_back(fmt::format(" {} ", word),
                         has_verdict(query.project, *named, Outcome::pass));
    }
  }
  return [words = std::move(words)](const Member& member) {
    const std::string names = to_lower(searchable_names(member.host));
    return std::ranges::all_of(words, [&](const auto& word) {
      return contains(names, word.first) || (word.second && word.second(member));
    });
  };
}

HostTest failed_on_setup(const GroupQuery& query) {
  return has_failure([version = query.text("version"), device = query.text("device"),
                      driver = query.text("driver"),
                      release = query.text("driver_version")](const TrialRecord& run) {
    return run.setup.device == device && run.setup.driver == driver &&
           run.setup.driver_version == release && path_of(run.version) == version;
  });
}

HostTest failed_with_symptom(const GroupQuery& query) {
  return has_symptom(query.project, query.version(),
                     {query.figure<FailureKind>("kind"), query.text("subject")},
                     query.is_only("refused"));
}

HostTest ran_version(const GroupQuery& query) {
  const bool must_fail = query.choice("is", name_list("ran", "fails")) == 1;
  return has_track_record(query.project, query.version(), must_fail);
}

HostTest ran_rival_too(const GroupQuery& query) {
  const bool of_real_jobs = query.choice("runs", name_list("trials", "jobs")) == 1;
  return has_timed_both(query.project, query.version(),
                        version_at(query.project, query.text("rival")), of_real_jobs,
                        query.is_only("faster"));
}

HostTest has_named_finding(const GroupQuery& query) {
  const std::string name = query.text("code");
  const std::optional<FindingCode> code = finding_code_named(name);
  if (!code && !name.empty()) {
    throw InputError(fmt::format("there is no finding called {}", in_quotes(name)));
  }
  return has_finding(query.project, code, query.is_only("gain"));
}

HostTest is_in_named_gap(const GroupQuery& query) {
  const GapFigure figure =
      query.request.parameter("part") ? query.figure<GapFigure>("part") : GapFigure::all;
  return is_in_gap(query.project, query.text("resource"), query.figure<GapKind>(), figure,
                   query.label_test());
}

/// Tells the one row of a diff that the query names. Null when it names none.
std::function<bool(const FleetChange&)> named_change(const GroupQuery& query) {
  if (query.text("cause").empty()) return nullptr;
  return [app = query.text("app"), resource = query.text("resource"), before = query.text("before"),
          after = query.text("after"), cause = query.text("cause")](const FleetChange& change) {
    return change.app == app && change.resource == resource && change.before == before &&
           change.after == after && change.cause == cause;
  };
}

struct GroupKind {
  std::string_view name;
  HostTest (*test)(const GroupQuery&);
  bool in_detail = false;
};

constexpr auto group_kinds = std::to_array<GroupKind>({
    {"words", matches_words},
    {"reach", [](const GroupQuery& q) { return is_reached(q.project, q.outcome()); }},
    {"gap", is_in_named_gap},
    {"class",
     [](const GroupQuery& q) { return has_verdict(q.project, q.plan_class(), q.outcome()); }},
    {"step",
     [](const GroupQuery& q) {
       return is_at_step(q.project, q.plan_class(), q.place("step"), q.figure<StepFigure>());
     }},
    {"version",
     [](const GroupQuery& q) {
       return stands_with_version(q.project, q.version(), q.figure<VersionFigure>(),
                                  q.place("need"));
     }},
    {"census", [](const GroupQuery& q) { return is_in_chart(q.text("chart"), q.label_test()); }},
    {"failure", failed_on_setup},
    {"symptom", failed_with_symptom, true},
    {"record", ran_version},
    {"rivalry", ran_rival_too},
    {"finding", has_named_finding},
    {"surveyed",
     [](const GroupQuery&) -> HostTest { return [](const Member& m) { return m.host.surveyed; }; }},
    {"synthetic", [](const GroupQuery&) -> HostTest { return &Member::synthetic; }, true},
    {"all", [](const GroupQuery&) -> HostTest { return [](const Member&) { return true; }; }},
});

/// The hosts whose id, ours or BOINC's, the search is.
std::vector<HostId> hosts_numbered(const Store& store, std::string_view search) {
  const std::optional<std::int64_t> number = parse_integer(search);
  if (!number || *number < 1) return {};
  std::vector<HostId> ids = store.hosts_with_boinc_id(*number);
  std::erase(ids, *number);
  if (store.find_host(*number)) ids.insert(ids.begin(), *number);
  return ids;
}

std::string group_to_json(const HostGroup& group) {
  Json object = extent_to_json(group.extent);
  object["total"] = group.hosts;
  object["ids"] = group.newest;
  return to_json_line(object);
}

std::string key_of_group(const http::Request& request) {
  Json fields = Json::array();
  for (const auto& [name, value] : request.query) {
    if (name != "page") fields.push_back(Json::array({name, value}));
  }
  return fmt::format("group {} {}", to_json_line(fields), sha256_hex(request.body));
}

/// Asks for the whole group, and answers with one page of it. The hosts `first` lead the list.
http::Response list_group(const PageCall& call, std::function<HostGroup(const Sweep&)> find,
                          std::vector<HostId> first = {}, bool can_sample = true) {
  const std::int64_t page = positive_number("page", call.request.parameter("page").value_or("1"));
  auto count = [find = std::move(find)](const Sweep& sweep) { return group_to_json(find(sweep)); };
  Bulletin bulletin = call.desk.ask({.key = key_of_group(call.request),
                                     .project = call.project,
                                     .can_sample = can_sample,
                                     .is_draft = true,
                                     .answer = std::move(count)},
                                    call.store.state());
  if (bulletin.answer.empty()) return answer_with(bulletin);
  Json group = Json::parse(bulletin.answer);
  auto ids = group["ids"].get<std::vector<HostId>>();
  const std::size_t repeated =
      std::erase_if(ids, [&](HostId id) { return std::ranges::count(first, id) > 0; });
  ids.insert(ids.begin(), first.begin(), first.end());
  group.erase("ids");
  group["total"] = group["total"].get<std::uint64_t>() + first.size() - repeated;
  group["listed"] = ids.size();
  group["page"] = page;
  group["page_size"] = hosts_per_page;
  Json rows = Json::array();
  const std::int64_t end = std::min<std::int64_t>(page * hosts_per_page, std::ssize(ids));
  for (std::int64_t at = (page - 1) * hosts_per_page; at < end; ++at) {
    const std::optional<HostRecord> record =
        call.store.find_host(ids[static_cast<std::size_t>(at)]);
    if (record) rows.push_back(row_to_json(*record));
  }
  group["rows"] = std::move(rows);
  bulletin.answer = to_json_line(group);
  return answer_with(bulletin);
}

http::Response list_cause(const PageCall& call, const GroupQuery& query) {
  auto find = [&store = call.store, project = call.project, name = query.text("name"),
               figure = query.figure<CauseFigure>()](const Sweep& sweep) {
    return find_group(store, counts_for_cause(store, *project, name, figure, sweep),
                      most_hosts_listed, sweep);
  };
  return list_group(call, std::move(find), {}, /*can_sample=*/false);
}

}  // namespace

http::Response get_group(const PageCall& call) {
  const GroupQuery query{call.request, *call.project};
  if (query.text("of") == "cause") return list_cause(call, query);
  const auto* const kind = std::ranges::find(group_kinds, query.text("of"), &GroupKind::name);
  if (kind == group_kinds.end()) {
    throw InputError(
        fmt::format("there is no group of hosts called {}", in_quotes(query.text("of"))));
  }
  // The test refers to the project, which may be reloaded before the sweep is done.
  auto find = [&store = call.store, kept = call.project, kind,
               test = kind->test(query)](Sweep sweep) {
    sweep.in_detail = kind->in_detail;
    return find_group(store, test, most_hosts_listed, sweep);
  };
  return list_group(call, std::move(find), hosts_numbered(call.store, search_text(call.request)));
}

http::Response post_draft_group(const PageCall& call) {
  const GroupQuery query{call.request, *call.project};
  auto find = [&store = call.store, draft = Draft(call), effect = query.figure<Effect>(),
               fits = named_change(query)](const Sweep& sweep) {
    const Project drafted = draft.drafted();
    return find_group(store, feels_effect(draft.served(), drafted, draft.basis(), effect, fits),
                      most_hosts_listed, sweep);
  };
  return list_group(call, std::move(find));
}

}  // namespace hostfit::server::web
