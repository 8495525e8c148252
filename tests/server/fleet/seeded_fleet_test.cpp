// Fleet answers against plain loops over `evaluate` and `decide`, on a seeded fleet together with
// the recorded hosts, and with a project of seventeen classes.

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "decide/answer.hpp"
#include "fleet/census.hpp"
#include "fleet/coverage.hpp"
#include "fleet/diff.hpp"
#include "fleet/synthetic/generator.hpp"
#include "fleet/synthetic/populate.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "server/fleet/test_fleet.hpp"
#include "server/store/mariadb_server.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using namespace server;

/// What a host gets, and on what terms, by class or by app and resource.
using Grants = std::map<std::string, std::string>;

std::string terms_of(const Usage& usage) {
  std::ostringstream text;
  text.precision(17);
  text << usage.avg_ncpus << ' ' << usage.gpu_usage << ' ' << usage.mem_usage.value;
  return text.str();
}

Grants grants_of(const Project& project, const Host& host) {
  const HostFacts facts(host, project.dialect, project.settings);
  const Context context;
  Grants grants;
  for (const std::string& name :
       project.apps.empty() ? project.classes.names() : std::vector<std::string>()) {
    const Verdict verdict = evaluate(*project.classes.find(name), facts, context);
    if (verdict.outcome != Outcome::pass) continue;
    grants[name] = terms_of(verdict.usage) + std::to_string(verdict.usage.projected_flops.value);
  }
  const Question question(project, host);
  for (const Ruling& ruling : decide(question).rulings) {
    if (!ruling.choice) continue;
    grants[ruling.app->name + '/' + std::string(ruling.resource)] =
        ruling.choice->label() + '/' + terms_of(ruling.choice->verdict.usage);
  }
  return grants;
}

class SeededFleet : public testing::TestWithParam<Dialect> {
 protected:
  void SetUp() override {
    populate(fleet.store, {.hosts = generated, .seed = 11});
    for (std::uint64_t at = 0; at < generated; ++at) hosts.push_back(synthetic_host(11, at));
    for (const auto& file : files_in(source_path("tests/data/golden/hosts"))) {
      fleet.add(hosts.emplace_back(read_host_file(file)));
    }
    const std::filesystem::path recorded = source_path("tests/data/golden/projects/pulsar-search");
    std::string classes = contents_of(recorded / "plan_class_spec.xml");
    before.write("plan_class_spec.xml", classes);
    classes = replaced(classes, "<min_gpu_ram_mb>768<", "<min_gpu_ram_mb>5000<");
    classes = replaced(classes, "<min_gpu_ram_mb>4096<", "<min_gpu_ram_mb>1024<");
    classes = replaced(classes, "<min_ncpus>4<", "<min_ncpus>8<");
    classes = replaced(classes, "<max_threads>32<", "<max_threads>8<");
    classes = replaced(classes, "<projected_flops_scale>1.4<", "<projected_flops_scale>1.9<");
    after.write("plan_class_spec.xml", classes);
    add_versions(contents_of(recorded / "versions.tsv"));
  }

  void add_versions(const std::string& table) const {
    for (const std::string_view line : split(table, '\n')) {
      const std::vector<std::string_view> cells = split_words(line);
      if (cells.empty() || cells[0] == "app") continue;
      std::string name = std::string(cells[0]) + '/' + std::string(cells[1]) + '/';
      name += std::string(cells[2]) + (cells.size() > 3 ? "__" + std::string(cells[3]) : "");
      if (cells[2] != "arm64-apple-darwin") before.add(name);
      if (cells[1] != "1.15") after.add(name);
    }
  }

  void expect_plain_counts(const Project& old_rules, const Project& new_rules) const {
    std::array<std::uint64_t, 3> hosts_by_effect{};
    std::array<std::uint64_t, 3> grants_by_effect{};
    for (const Host& host : hosts) {
      const Grants was = grants_of(old_rules, host);
      const Grants is = grants_of(new_rules, host);
      std::array<std::uint64_t, 3> own{};
      for (const auto& [name, terms] : was) {
        own[0] += is.contains(name) ? 0 : 1;
        own[2] += is.contains(name) && is.at(name) != terms ? 1 : 0;
      }
      for (const auto& grant : is) own[1] += was.contains(grant.first) ? 0 : 1;
      for (std::size_t at = 0; at < own.size(); ++at) {
        hosts_by_effect[at] += own[at] > 0 ? 1 : 0;
        grants_by_effect[at] += own[at];
      }
    }

    const Diff diff = diff_fleet(fleet.store, old_rules, new_rules);

    EXPECT_THAT(hosts_by_effect, testing::Each(testing::Gt(0U)));
    EXPECT_THAT(hosts_by_effect, testing::ElementsAre(diff.lost, diff.gained, diff.changed));
    ASSERT_EQ(diff.unknown, 0U);
    std::array<std::uint64_t, 3> in_details{};
    for (const FleetChange& change : diff.changes) {
      in_details.at(static_cast<std::size_t>(change.effect)) += change.amount.hosts;
    }
    EXPECT_EQ(in_details, grants_by_effect);
  }

  /// More than one thread's turn.
  static constexpr std::uint64_t generated = 1200;
  TestFleet fleet;
  std::vector<Host> hosts;
  ProjectFolder before;
  ProjectFolder after;
};

TEST_P(SeededFleet, ADiffOfProjectsAgreesWithChoosingForEachHost) {
  expect_plain_counts(before.load(GetParam()), after.load(GetParam()));
}

TEST_P(SeededFleet, ADiffOfClassFilesAgreesWithEvaluatingEachHost) {
  expect_plain_counts(load_rules(before / "plan_class_spec.xml", GetParam()),
                      load_rules(after / "plan_class_spec.xml", GetParam()));
}

TEST_P(SeededFleet, CoverageAgreesWithEvaluatingAndChoosingForEachHost) {
  const Project project = before.load(GetParam());
  const Project classes = load_rules(before / "plan_class_spec.xml", GetParam());
  std::map<std::string, std::uint64_t> counts;
  std::uint64_t served = 0;
  for (const Host& host : hosts) {
    for (const auto& grant : grants_of(classes, host)) ++counts[grant.first];
    const Grants grants = grants_of(project, host);
    served += grants.empty() ? 0 : 1;
    if (is_anonymous(host)) continue;
    for (const auto& [slot, terms] : grants) {
      ++counts[std::string(split(slot, '/')[0]) + std::string(split(terms, '/')[0])];
    }
  }

  const Coverage coverage = measure_coverage(fleet.store, project);

  EXPECT_EQ(coverage.served.hosts, served);
  EXPECT_EQ(coverage.unserved, hosts.size() - served);
  ASSERT_EQ(coverage.classes.size(), 17U);
  for (const ClassCoverage& row : coverage.classes) {
    EXPECT_EQ(row.reached.hosts, counts[row.name]) << row.name;
    EXPECT_EQ(row.funnel.back().remaining, counts[row.name]) << row.name;
  }
  for (const AppCoverage& app : coverage.apps) {
    for (const VersionCoverage& row : app.versions) {
      const std::string name = app.name + label_of(row.version, row.platform, row.plan_class);
      EXPECT_EQ(row.chosen.hosts, counts[name]) << name;
      EXPECT_GE(row.able.hosts, row.chosen.hosts) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, SeededFleet, testing::Values(Dialect::corrected, Dialect::boinc_exact),
                         [](const testing::TestParamInfo<Dialect>& info) {
                           return info.param == Dialect::corrected ? "corrected" : "boinc_exact";
                         });

class SeededAnswers : public SeededFleet {};

TEST_F(SeededAnswers, AreTheSameOnAnyNumberOfThreads) {
  populate(fleet.store, {.hosts = 2000, .seed = 12});
  const Project old_rules = before.load();
  const Project new_rules = after.load();
  const Sweep parallel{.threads = 4};

  EXPECT_EQ(take_census(fleet.store), take_census(fleet.store, parallel));
  EXPECT_EQ(measure_coverage(fleet.store, old_rules),
            measure_coverage(fleet.store, old_rules, parallel));
  EXPECT_EQ(diff_fleet(fleet.store, old_rules, new_rules),
            diff_fleet(fleet.store, old_rules, new_rules, parallel));
}

TEST_F(SeededAnswers, AreTheSameFromMariadb) {
  TestFleet local;
  Store shared(MariadbServer::shared().new_database(), Store::Mode::create);
  populate(local.store, {.hosts = generated});
  populate(shared, {.hosts = generated});

  const Diff diff = diff_fleet(shared, before.load(), after.load(), {.threads = 2});

  EXPECT_GT(diff.lost, 0U);
  EXPECT_EQ(diff, diff_fleet(local.store, before.load(), after.load()));
}

}  // namespace
}  // namespace hostfit::test
