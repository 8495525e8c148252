// Every golden host, with every hindrance, down every path that answers "what does it get?".

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "decide/answer.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "protocol/crypto.hpp"
#include "protocol/messages.hpp"
#include "server/routes/fixtures.hpp"
#include "support/text.hpp"

namespace hostfit::test::paths {
namespace {

enum class Hindrance { none, disk, paused, failed, hidden_driver, withheld, few_cpus, random };
enum class Client { boinc, hostfit };

/// What one host gets, each as "app version platform class".
using Grants = std::multiset<std::string>;

std::string grant(std::string_view app, std::uint64_t version, std::string_view platform,
                  std::string_view plan_class) {
  // A BOINC client is told some letters of a class's name in capitals.
  return fmt::format("{} {} {} {}", app, version, platform, to_lower(plan_class));
}

std::string grant_of(std::string_view app, const Json& entry) {
  return grant(app, entry.at("version"), entry.at("platform").get<std::string>(),
               entry.value("plan_class", ""));
}

Grants grants_in(const Json& selections) {
  Grants grants;
  for (const Json& entry : selections) {
    if (entry.value("version", Json()).is_null() || entry.at("version") == 0) continue;
    grants.insert(grant_of(entry.at("app").get<std::string>(), entry));
  }
  return grants;
}

Grants jobs_in(const std::string& reply) {
  Grants grants;
  const std::vector<std::string> workunits = all_of(reply, "workunit");
  const std::vector<std::string> jobs = all_of(reply, "result");
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    grants.insert(grant(first_of(workunits.at(at), "app_name"),
                        std::stoul(first_of(jobs[at], "version_num")),
                        first_of(jobs[at], "platform"), first_of(jobs[at], "plan_class")));
  }
  return grants;
}

std::vector<Json> json_lines(const std::string& text) {
  std::vector<Json> lines;
  for (const std::string_view line : split(trim(text), '\n')) lines.push_back(Json::parse(line));
  return lines;
}

/// One host, and what the server sent it at its last call.
struct Caller {
  std::string file;  ///< What it sent, as a HOST.
  Host host;
  Grants sent;
  Json selections;  ///< Only our own client gets these.
};

class EveryPath : public testing::TestWithParam<std::tuple<Client, Hindrance>> {
 protected:
  EveryPath() {
    project.add_pulsar_search();
    unhindered = server::load_project(project.path(), Dialect::corrected);
    for (const server::App& app : unhindered.apps) {
      for (const server::AppVersion& version : app.versions) hinder(version);
    }
    if (hindrance == Hindrance::few_cpus) {
      project.write("config.xml", "<boinc><config><max_ncpus>1</max_ncpus></config></boinc>");
    }
    if (hindrance == Hindrance::random) {
      project.write("plan_class_spec.xml",
                    replaced(contents_of(project.path() / "plan_class_spec.xml"), "</name>",
                             "</name><infeasible_random>0.5</infeasible_random>"));
    }
    serving.emplace(project.path());
    admin = {"Authorization: Bearer " +
             std::string(trim(contents_of(project.path() / "keys/admin_token")))};
  }

  void hinder(const server::AppVersion& version) const {
    if (version.plan_class.empty()) return;
    const std::filesystem::path folder = version.folder.lexically_relative(project.path());
    if (hindrance == Hindrance::withheld) project.write((folder / "README").string(), "Read me");
    if (hindrance == Hindrance::disk) resize_file(version.files.at(0).path, 5000);
  }

  void hinder(Host& host) const {
    if (hindrance == Hindrance::disk) host.disk_free = Bytes{1000};
    if (hindrance != Hindrance::hidden_driver) return;
    for (OpenclDevice& driver : host.opencl_cpu_prop) driver.hidden = true;
    for (Gpu& gpu : host.gpus) {
      for (OpenclDevice& driver : gpu.opencl) driver.hidden = true;
    }
  }

  [[nodiscard]] bool has_history() const {
    return hindrance == Hindrance::failed || hindrance == Hindrance::paused;
  }

  Caller call_as_boinc(SchedulerRequest request, const std::string& name) {
    BoincPeer peer;
    peer.request.host = std::move(request.host);
    peer.request.disk = {};
    if (hindrance == Hindrance::disk) {
      // It is the volunteer's limit that leaves so little, which only the request tells.
      peer.request.host.disk_free = gibibyte + Bytes{1000};
      peer.request.disk.min_free_gb = 1;
    }
    peer.request.host_cpid = name;
    peer.request.work = {{"cpu", 1e6}};
    for (const Gpu& gpu : peer.request.host.gpus) {
      peer.request.work.push_back({std::string(resource_name(gpu)), 1e6});
    }
    for (int round = 0; has_history() && round < server::failures_to_give_way; ++round) {
      peer.call(*serving);
      peer.finish(hindrance == Hindrance::failed ? 1 : -186);
    }
    const std::string text = write_scheduler_request(peer.request);
    return {files.write(name, text), peer.request.host, jobs_in(peer.call(*serving))};
  }

  Caller call_as_hostfit(Host host, const std::string& name) {
    host.source = Source::hostfit;
    report::Request request{.host_key = random_hex(report::host_key_bytes),
                            .host = host,
                            .runs_trials = true,
                            .shows_all_drivers = hindrance == Hindrance::hidden_driver};
    const auto send = [&] { return serving->post("api/v1/report", write_request(request)).body; };
    for (int round = 0; has_history() && round < server::failures_to_give_way; ++round) {
      const report::Reply reply = report::read_reply(send(), "reply");
      request.outcomes.clear();
      if (hindrance == Hindrance::paused) {
        // On another platform it is offered nothing, so its pending trials are lost.
        request.host.platforms = {"other"};
        send();
        request.host = host;
      }
      for (const report::Offer& offer : reply.selections) {
        if (offer.trial) request.outcomes.push_back({.trial = offer.trial->name, .exit_status = 1});
      }
    }
    const Json selections = Json::parse(send()).at("selections");
    return {files.write(name, write_host_json(host)), host, grants_in(selections), selections};
  }

  [[nodiscard]] Finished command(std::vector<std::string> words) const {
    words.insert(words.begin(), program_path("hostfit-server"));
    return run(std::move(words));
  }

  [[nodiscard]] Json page(const std::string& route) const {
    return Json::parse(serving->get("api/page/" + route, admin).body);
  }

  void expect_stored_paths_agree() const {
    for (std::size_t at = 0; at < callers.size(); ++at) {
      const Json shown = page(fmt::format("host?id={}", at + 1));
      EXPECT_EQ(grants_in(shown.at("selections")), callers[at].sent) << callers[at].file;
      // What it was told at an earlier call stays until it is told something else.
      if (!has_history()) {
        EXPECT_EQ(grants_in(shown.at("history").at("told")), callers[at].sent) << callers[at].file;
      }
    }
  }

  void expect_counts_agree(const Json& coverage) const {
    std::map<std::string, int> sent;
    std::map<std::string, int> counted;
    for (const Caller& caller : callers) {
      if (is_anonymous(caller.host)) continue;
      for (const std::string& version : caller.sent) ++sent[version];
    }
    for (const Json& app : coverage.at("apps")) {
      for (const Json& version : app.at("versions")) {
        const int hosts = version.at("chosen").at("hosts");
        if (hosts > 0) counted[grant_of(app.at("name").get<std::string>(), version)] = hosts;
      }
    }
    EXPECT_EQ(counted, sent);
    EXPECT_EQ(coverage.at("served").at("hosts"), served());
    EXPECT_EQ(coverage.at("unknown"), 0);
  }

  void expect_fleet_paths_agree() const {
    const std::string store = project.path() / "hostfit.db";
    expect_counts_agree(
        Json::parse(command({"fleet", "--json", "--db", store, project.path()}).out));
    Json shown;
    ASSERT_TRUE(eventually([&] {
      shown = page("coverage");
      return !shown.at("answer").is_null() && shown.at("refining") == false;
    }));
    expect_counts_agree(shown.at("answer"));

    const TempDir empty;
    create_directory(empty / "apps");
    const Finished diff = command({"diff", "--json", "--db", store, project.path(), empty.path()});
    EXPECT_EQ(Json::parse(diff.out).at("lost"), served());
  }

  /// These paths get a host's description alone.
  void expect_described_paths_agree() const {
    std::vector<std::string> select{"select", "--json", project.path()};
    std::vector<std::string> check{"check", "--json", "--project", project.path()};
    for (const Caller& caller : callers) {
      select.push_back(caller.file);
      check.push_back(caller.file);
    }
    const std::string imported = project.path() / "imported.db";
    EXPECT_EQ(command({"import", "--db", imported, files.path()}).status, 0);
    const Finished fleet = command({"fleet", "--json", "--db", imported, project.path()});
    EXPECT_EQ(Json::parse(fleet.out).at("served").at("hosts"), served());

    std::map<std::string, Json> selected;
    for (Json& line : json_lines(command(select).out)) {
      const std::string file = line.at("host");
      line.erase("host");
      selected[file].push_back(line);
    }
    std::map<std::string, Json> checked;
    for (Json& line : json_lines(command(check).out)) {
      checked[line.at("host")][line.at("class").get<std::string>()] = line;
    }
    for (const Caller& caller : callers) {
      SCOPED_TRACE(caller.file);
      const Json& lines = selected[caller.file];
      const std::string text = contents_of(caller.file);
      EXPECT_EQ(grants_in(lines), caller.sent);
      EXPECT_EQ(Json::parse(serving->post("api/v1/select", text).body).at("selections"), lines);
      const Json judged = Json::parse(serving->post("api/page/judge", text).body);
      EXPECT_EQ(grants_in(judged.at("selections")), caller.sent);
      if (!is_anonymous(caller.host)) expect_check_agrees(lines, checked[caller.file]);
      if (client == Client::hostfit) expect_same_keys(lines, caller.selections);
    }
  }

  static void expect_check_agrees(const Json& selections, const Json& verdicts) {
    for (const Json& selection : selections) {
      const std::string name = selection.value("plan_class", "");
      if (name.empty()) continue;
      for (const char* key : {"resource", "avg_ncpus", "gpu_usage", "cmdline", "devices"}) {
        EXPECT_EQ(verdicts.at(name).value(key, Json()), selection.at(key)) << name << ' ' << key;
      }
    }
  }

  /// A report has each key of `select --json`, but may leave out one that is empty or 0.
  static void expect_same_keys(const Json& selected, const Json& reported) {
    ASSERT_EQ(selected.size(), reported.size());
    for (std::size_t at = 0; at < selected.size(); ++at) {
      for (const auto& [key, value] : selected[at].items()) {
        if (key == "assumed" || key == "undecided" || value.empty()) continue;
        EXPECT_EQ(reported[at].value(key, Json()), value) << key;
      }
    }
  }

  [[nodiscard]] std::int64_t served() const {
    return std::ranges::count_if(callers, [](const Caller& one) { return !one.sent.empty(); });
  }

  [[nodiscard]] Grants unhindered_grants(const Host& host) const {
    const server::Question question(unhindered, host, {.terms = {.isolates_driver = true}});
    Grants grants;
    for (const server::Ruling& ruling : decide(question).rulings) {
      if (const auto& choice = ruling.choice) {
        grants.insert(
            grant(ruling.app->name, choice->number(), choice->platform(), choice->plan_class()));
      }
    }
    return grants;
  }

  const Client client = std::get<Client>(GetParam());
  const Hindrance hindrance = std::get<Hindrance>(GetParam());
  TestProject project;
  server::Project unhindered;
  std::optional<TestServer> serving;
  HttpHeaders admin;
  TempDir files;
  std::vector<Caller> callers;
};

TEST_P(EveryPath, GivesTheAnswerThatTheHostWasSent) {
  int hindered = 0;
  for (const std::filesystem::path& file : files_in(source_path("tests/data/golden/hosts"))) {
    std::vector<Diagnostic> notes;
    SchedulerRequest request = read_scheduler_request(contents_of(file), file.string(), &notes);
    hinder(request.host);
    const Caller& caller = callers.emplace_back(
        client == Client::boinc ? call_as_boinc(request, file.filename())
                                : call_as_hostfit(request.host, file.filename()));
    if (caller.sent != unhindered_grants(caller.host)) ++hindered;
  }
  EXPECT_EQ(hindered == 0, hindrance == Hindrance::none) << hindered;
  EXPECT_GT(served(), 0);

  expect_stored_paths_agree();
  expect_fleet_paths_agree();
  // A description holds no trials and no draw, nor our client's word that it shows all drivers.
  const bool needs_terms = hindrance == Hindrance::random ||
                           (hindrance == Hindrance::hidden_driver && client == Client::hostfit);
  if (!has_history() && !needs_terms) expect_described_paths_agree();
}

INSTANTIATE_TEST_SUITE_P(
    Golden, EveryPath,
    testing::Combine(testing::Values(Client::boinc, Client::hostfit),
                     testing::Values(Hindrance::none, Hindrance::disk, Hindrance::paused,
                                     Hindrance::failed, Hindrance::hidden_driver,
                                     Hindrance::withheld, Hindrance::few_cpus, Hindrance::random)));

}  // namespace
}  // namespace hostfit::test::paths
